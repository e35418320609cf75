"""Figures for chapter 04."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

import numpy as np
from matplotlib.figure import Figure

from tfcourse.figures.style import BLUE, PALE, PALETTE, canvas, colour_key, shown, tile
from tfcourse.figures.tiles import batch_rows, label_rows

Batches = Sequence[np.ndarray]


@shown
def speed_by_size(per_second: Mapping[int, float]) -> tuple[Figure, str]:
    gain = max(per_second.values()) / per_second[1]
    title = f"The same arithmetic runs up to {gain:.0f} times as fast in batches"
    figure, axes = canvas(title, height=2.9)
    bars = axes.bar([str(size) for size in per_second], list(per_second.values()), color=BLUE)
    axes.bar_label(bars, fmt="{:,.0f}", padding=2)
    axes.set(xlabel="Batch size", ylabel="Digits a second")
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.margins(y=0.12)
    return figure, "Bar chart of digits a second for each batch size. Batches are far faster."


@shown
def padding(batches: Batches, filler: int) -> tuple[Figure, str]:
    title = "Each batch is padded to the length of its own longest row"
    widths = [batch.shape[1] for batch in batches]
    figure, panels = canvas(title, height=2.4, ncols=len(batches), width_ratios=widths)
    first = 1
    for number, (axes, batch) in enumerate(zip(panels, batches, strict=True), 1):
        for (row, column), item in np.ndenumerate(batch):
            colour = PALE if item == filler else BLUE
            tile(axes, column, len(batch) - 1 - row, item, colour, size=(0.9, 0.84))
        label_rows(axes, [f"basket {first + row}" for row in range(len(batch))], batch.shape[1])
        axes.set(title=f"batch {number}: shape {batch.shape}", xlabel="Products, then padding")
        first += len(batch)
    return figure, f"Diagram of batches of baskets, with the padding in grey. {title}."


def _epochs(items: np.ndarray) -> list[int]:
    """An element's epoch is how often it has come before."""
    counters: dict[int, Iterator[int]] = defaultdict(count)
    return [next(counters[item]) for item in items]


@shown
def by_epoch(streams: Mapping[str, Batches]) -> tuple[Figure, str]:
    title = "With repeat before batch, a batch can straddle two epochs"
    figure, axes = canvas(title, height=2.3)
    batch_rows(axes, streams, lambda items: [PALETTE[epoch] for epoch in _epochs(items)])
    epochs = 1 + max(max(_epochs(np.concatenate(batches))) for batches in streams.values())
    colour_key(figure, {f"epoch {number + 1}": PALETTE[number] for number in range(epochs)})
    return figure, f"Diagram of batches coloured by epoch. {title}."


@shown
def batch_mates(runs: Mapping[str, Sequence[Batches]], size: int) -> tuple[Figure, str]:
    """`runs` maps a pipeline's name to its epochs over 0, 1, 2 and so on, in batches of `size`."""
    title = "Only a shuffle before batch gives an element new batch-mates"
    figure, panels = canvas(title, height=2.9, ncols=len(runs))
    for axes, (name, epochs) in zip(panels, runs.items(), strict=True):
        rows = {f"epoch {number}": batches for number, batches in enumerate(epochs, 1)}
        batch_rows(axes, rows, lambda items: [PALETTE[item // size] for item in items])
        axes.set_title(name)
    starts = range(0, sum(map(len, epochs[0])), size)
    colour_key(figure, {f"elements {n} to {n + size - 1}": PALETTE[n // size] for n in starts})
    return figure, f"Diagram of three epochs of batches from two pipelines. {title}."
