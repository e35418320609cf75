"""The outcome of a check."""

from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["passed", "failed", "unattempted"]

WHY_ENDLESS = (
    "Look for a loop that never ends, or a filter that passes nothing from an endless dataset."
)
RETURNED_NONE = "Your function returned None. Is a `return` missing?"


class Mistake(Exception):
    """Ends a check. `rows` are shown above the cause, each under its keyword: `yours=[1, 2]`.

    A `given` row is added from the last call, unless there is one. `guess` says that the cause
    only describes the symptom, so a finding of the doctor's may be added to it.
    """

    def __init__(self, cause: str, *, guess: bool = False, **rows: Any) -> None:
        super().__init__(cause)
        self.cause = cause
        self.guess = guess
        self.rows = {label.replace("_", " "): value for label, value in rows.items()}


def wrong_kind(result: object, wanted: str, found: str = "") -> Mistake:
    """`found` describes the result, where the name of its type would not."""
    if result is None:
        return Mistake(f"Your function returned None, not {wanted}. Is a `return` missing?")
    found = found or f"a `{type(result).__name__}`"
    return Mistake(f"Your function returned {found}, not {wanted}.")


class Unattempted(Exception):
    """Ends the check of an answer that is still the stub."""


@dataclass(frozen=True)
class Row:
    """One labelled line of evidence: cells in columns, or images with a caption as the cell."""

    label: str
    cells: list[str]
    images: list[str] = field(default_factory=list)  # PNG, base64
    marked: int | None = None  # the first cell that is wrong


@dataclass(frozen=True)
class Verdict:
    """Plain data throughout, so that it can be stored as JSON."""

    exercise: str
    status: Status
    cause: str = ""
    rows: list[Row] = field(default_factory=list)
    # Set when the check itself raised on an answer of a form it did not foresee.
    unforeseen: str = ""
