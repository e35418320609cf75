"""The plain data that passes between a check and the observer of an answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tfcourse.doctor.stages import Stage


@dataclass(frozen=True)
class Source:
    """An argument that reaches the answer as a dataset.

    `columns` is what `from_tensor_slices` takes: a list or array, or a tuple or dict of them.
    Rows of unequal length become elements of shape [None]. The fuse counts reads and ends an
    endless pipeline; turn it off only where state is not allowed, as in an iterator checkpoint.
    """

    columns: Any
    known_length: bool = True
    endless: bool = False
    fuse: bool = True

    @classmethod
    def of_pairs(cls, pairs: Sequence[tuple[Any, Any]]) -> "Source":
        return cls(([first for first, _ in pairs], [second for _, second in pairs]))


@dataclass(frozen=True)
class Tensor:
    """An argument that reaches the answer as a tensor."""

    value: Any


@dataclass(frozen=True)
class Spec:
    """One component of an element. In an expected spec, None stands for "any"."""

    dtype: str | None = None
    shape: tuple[int | None, ...] | None = None
    kind: str | None = "tensor"  # or "ragged", "sparse", "dataset"


@dataclass(frozen=True)
class Opaque:
    """Something an answer returned that is not plain data, known by its type's name alone."""

    type_name: str


@dataclass(frozen=True)
class Observed:
    """What a dataset did.

    Scalars are Python numbers or bytes, other tensors are arrays, ragged ones nested lists.
    """

    epochs: list[list[Any]]
    spec: Any
    cardinality: int
    stages: list[Stage]  # a supplied source is one stage, of the kind "source"
    reads: list[int]  # elements drawn from the supplied sources, in each epoch
    reads_to_build: int  # and while the answer's function ran

    @property
    def elements(self) -> list[Any]:
        return self.epochs[0]

    @property
    def total_reads(self) -> int:
        return self.reads_to_build + sum(self.reads)

    def find(self, kind: str) -> list[Stage]:
        return [stage for stage in self.stages if stage.kind == kind]


@dataclass(frozen=True)
class Call:
    """Call the function named `exercise`, directly or through a probe, and observe the result."""

    exercise: str
    args: tuple[Any, ...]
    seconds: float
    via: str | None = None
    epochs: int = 1
    take: int | None = None
    limit: int | None = None


@dataclass(frozen=True)
class NameParameters:
    """The reply lists the names of the positional parameters of the function named `exercise`."""

    exercise: str


@dataclass(frozen=True)
class WriteFiles:
    """Make a new scratch folder with these files. The reply is its path."""

    files: dict[str, bytes]


@dataclass(frozen=True)
class ReadFiles:
    """The reply maps each file below `folder` to its bytes."""

    folder: str


@dataclass(frozen=True)
class ClearFiles:
    """Remove the scratch folders."""


@dataclass(frozen=True)
class Failure:
    """The reply when there is nothing to observe.

    `kind` is "unattempted", "error", "endless", or "stuck" if the code is running still.
    """

    kind: str
    message: str
    line: str = ""
