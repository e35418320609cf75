"""Checks and hints for chapter 08."""

from pathlib import Path

import numpy as np

from tfcourse.chapters import _shards
from tfcourse.checking import (
    Answer,
    Mistake,
    Observed,
    Rng,
    Source,
    Spec,
    exercise,
    expect,
    expect_elements,
    images,
    reworded,
    shuffles,
)
from tfcourse.checking.batches import expect_batch_sizes, grouped
from tfcourse.checking.caches import expect_cache_survives_restart
from tfcourse.checking.feedback import Unattempted
from tfcourse.doctor.stages import BATCHES


@exercise(
    hints=[
        "Three stages: decode, batch, and work ahead. One of them takes an extra argument.",
        "`map` takes `num_parallel_calls`, and `prefetch` takes how many elements to keep ready. "
        "`tf.data.AUTOTUNE` serves for both.",
        "`pngs.map(tf.io.decode_png, num_parallel_calls=...)`, then `.batch(...)`, then "
        "`.prefetch(...)`.",
    ]
)
def decode_ahead(answer: Answer, rng: Rng) -> None:
    for count, shape, batch_size in ((5, (12, 16), 2), (23, (10, 9), int(rng.integers(4, 8)))):
        originals = images.landscapes(rng, count, shape)
        given = f"{count} PNG files, batch_size={batch_size}"
        pngs = Source([images.encode(original) for original in originals])
        not_paths = "The elements are the files' bytes, not their paths. Leave out `read_file`."
        with reworded({"can't decode byte 0x89": not_paths}):
            got = answer.dataset(pngs, batch_size, spec=Spec("uint8", (None, None, None, None)))
        expect(
            not any(stage.traits.get("unordered") for stage in got.stages),
            "With `deterministic=False` the images may come in any order. Keep theirs.",
            given=given,
        )
        expect_batch_sizes([len(batch) for batch in got.elements], count, batch_size, given=given)
        expect_elements(got, list(map(np.array, grouped(originals, batch_size))), given=given)
        chain = " → ".join(stage.kind for stage in got.stages)
        decoding = [s for s in got.stages if s.calls_python or s.decodes_images]
        expect(
            any(stage.settings.get("num_parallel_calls") not in (None, 1) for stage in decoding),
            "The images are right, but they are decoded one at a time. The stage that decodes "
            "needs to work on several at once.",
            given=given,
            yours=chain,
        )
        last = got.stages[-1]
        expect(
            last.kind == "prefetch" and last.number("buffer_size") != 0,
            "The images are right, but no finished batch is kept ready. What should the last "
            "stage be?",
            given=given,
            yours=chain,
        )


def _maps_see_batches(got: Observed) -> bool:
    batched = False
    for stage in got.stages:
        if stage.kind == "map" and not batched:
            return False
        batched = stage.kind in BATCHES or (batched and stage.kind != "unbatch")
    return batched


@exercise(
    hints=[
        "Swap the two stages. The function then gets a table, with a week in each row.",
        "`tf.reduce_mean` takes an `axis`. With `keepdims=True` the result keeps that axis, with "
        "length 1, so it lines up with the table.",
        "After `batch`, subtract `tf.reduce_mean(batch, axis=1, keepdims=True)`.",
    ]
)
def centre_weeks(answer: Answer, rng: Rng) -> None:
    example = np.array([range(1, 8), [9] * 7], np.float32)
    for weeks, batch_size in ((example, 2), (rng.integers(0, 99, (17, 7)).astype(np.float32), 7)):
        unaligned = (
            "The means do not line up with the weeks. To subtract one from each row of a table, "
            "they have to stand in a column."
        )
        with reworded({"Incompatible shapes": unaligned}):
            got = answer.dataset(Source(weeks), batch_size, spec=Spec("float32", (None, 7)))
        expect_batch_sizes([len(batch) for batch in got.elements], len(weeks), batch_size)
        batches = [np.array(batch) for batch in grouped(list(weeks), batch_size)]
        expected = [batch - batch.mean(axis=1, keepdims=True) for batch in batches]
        expect_elements(
            got,
            expected,
            mistakes={
                "That subtracts the mean of the whole batch. Each week needs its own.": [
                    batch - batch.mean() for batch in batches
                ],
                "That subtracts each weekday's mean over the batch: the other axis.": [
                    batch - batch.mean(axis=0) for batch in batches
                ],
            },
            atol=1e-3,
        )
        expect(
            _maps_see_batches(got),
            "The values are right, but the arithmetic still runs once for each week. Batch first.",
            yours=" → ".join(stage.kind for stage in got.stages),
        )
        expect(
            not any("While" in op for stage in got.find("map") for op in stage.ops),
            "The values are right, but your function loops over the weeks of each batch. One "
            "subtraction can do the whole table.",
        )


@exercise(
    hints=[
        "Ask of each stage: should its work be done once and remembered, or anew in every epoch?",
        "A cache replays what reached it, in the same order, and is thrown away unless it is read "
        "to its end.",
        "`take`, then `cache`, then `shuffle`.",
    ]
)
def cached_sample(answer: Answer, rng: Rng) -> None:
    many = int(rng.integers(1100, 1300))
    for items, count in ((list(range(100)), 4), (rng.permutation(many + 50).tolist(), many)):
        got = answer.dataset(Source(items), count, spec=Spec(None, ()), epochs=3)
        expect(
            all(set(epoch) <= set(items[:count]) for epoch in got.epochs),
            "These are not the first `count` items. Choose them before anything is shuffled.",
            yours=got.elements,
        )
        shuffles.expect_each_once(got.epochs, items[:count])
        expect(
            not any(got.reads[1:]),
            "Later passes read `items` again. A cache is kept only if it is read to its end."
            if got.find("cache")
            else "Later passes read `items` again: nothing remembers them.",
            reads_in_each_pass=got.reads,
        )
    shuffles.expect_new_order(got.epochs, items[:count])
    shuffles.expect_well_mixed(got.elements, items[:count])


@exercise(
    hints=[
        "If a cache's files exist they are replayed, whatever the code before them now says.",
        "`cache(path)` takes the start of a file name, as a `str`. Different contents need "
        "different names.",
        'Put the rate in the name, as in `f"{folder}/rate-{rate}"`. Or cache before you multiply.',
    ]
)
def cached_rupees(answer: Answer, rng: Rng) -> None:
    # Low enough that float32 can tell it from a rate that differs only in the seventh digit.
    drawn = float(rng.integers(10, 20))
    for amounts, rates in (
        ([1.0, 2.0], [72.0, 72.5, 72.0]),
        ((rng.integers(1, 400, 9) / 4).tolist(), [drawn, drawn + 0.00004, drawn]),
    ):
        folder = answer.folder()
        for call, rate in enumerate(rates):
            got = answer.dataset(Source(amounts), rate, folder, spec=Spec(None, ()))
            stale = f"These are the values for the earlier rate, {rates[0]}: the cache is stale."
            expect_elements(
                got,
                [amount * rate for amount in amounts],
                mistakes={stale: [amount * rates[0] for amount in amounts]},
            )
            expect(
                answer.files(folder),
                "After a whole pass there is no file inside `folder`. Give `cache` a path to a "
                "name in that folder.",
            )
            expect(
                rate not in rates[:call] or got.total_reads == 0,
                "This rate has been cached before, yet `amounts` was read again. The same rate "
                "must lead to the same cache, and that must still be there.",
            )
    expect_cache_survives_restart(answer, Source(amounts), rate, folder)


@exercise(
    hints=[
        "Load, resize and round each image to uint8, as in the lesson. Then write it beside its "
        "label. Shuffling the paths first will make the next exercise easy.",
        "One byte cannot hold a label of 300. An Example's int64 feature can, and so can the "
        "eight bytes of `np.int64(label).tobytes()` after the pixels.",
        "Slice `(paths, labels)`, shuffle, map to `(pixels, label)` and `batch(64)`. For each "
        "batch open a new file in `folder`, and write each image's bytes and then its label's.",
    ]
)
def pack_images(answer: Answer, rng: Rng) -> None:
    def contents(paths: list[str], labels: list[int], size: int) -> dict[str, bytes]:
        return answer.files(_shards.pack(answer, paths, labels, size))

    originals, files = _shards.image_files(rng, 139)
    paths, labels = _shards.save(answer, files), rng.permutation(139).tolist()
    folder = _shards.pack(answer, paths, labels, 48)
    written = [file for file in answer.files(folder).values() if file]
    given = "139 images, size=48"
    expect(written, "Nothing was written inside `folder`.", given=given)
    expect(len(written) < 139, "That is a file for each image. A shard holds many.", given=given)
    _shards.expect_contents(answer, folder, originals, labels, 48)
    expect(
        sum(map(len, contents(paths, labels, 8).values())) < 0.9 * sum(map(len, written)),
        "The shards are about as large at size 8 as at size 48. They should hold the pixels "
        "themselves, resized to `size`.",
        given=given,
    )

    # Whatever the format, other labels must give other bytes.
    copies, given = paths[:1] * 21, "21 copies of one image, all with one label"
    with_44 = contents(copies, [44] * 21, 8)
    expect(any(with_44.values()), "A last, short shard must be written too.", given=given)
    for label, cause in (
        (45, "The labels are not stored"),
        (300, "One byte is too small for a label"),
        (65_580, "Two bytes are too few for a label"),
    ):
        same = f"{cause}: the labels 44 and {label:,} give the very same shards."
        expect(contents(copies, [label] * 21, 8) != with_44, same, given=given)


def _packed(answer: Answer, paths: list[str], labels: list[int], size: int) -> str:
    try:
        return _shards.pack(answer, paths, labels, size)
    except Unattempted:
        raise Unattempted(
            "This check reads what your own `pack_images` writes. Write that first, and run its "
            "cell."
        ) from None
    except Mistake as mistake:
        cause = f"Your `pack_images`, which this check runs first, failed. {mistake.cause}"
        raise Mistake(cause, given=None, **mistake.rows) from None


def _round_trip(
    answer: Answer, files: list[bytes], labels: list[int], size: int, batch_size: int
) -> tuple[str, Observed]:
    """Pack the files, delete them, and read two epochs back."""
    paths = _shards.save(answer, files)
    folder, originals = _packed(answer, paths, labels, size), Path(paths[0]).parent
    written = sum(map(bool, answer.files(folder).values()))
    wrote = f"Given {len(files):,} images, your `pack_images` wrote"
    expect(written, f"{wrote} nothing inside `folder`. Is a short shard written too?", given=None)
    expect(
        written < max(len(files), 100), f"{wrote} a file for each. A shard holds many.", given=None
    )
    answer.run(str(originals), via="shards.remove")
    spec = (Spec("float32", (None, size, size, 3)), Spec("int64", (None,)))
    try:
        got = answer.dataset(folder, size, batch_size, spec=spec, epochs=2)
    except Mistake as mistake:
        expect(
            originals.name not in mistake.cause,
            "Your dataset opens the original files, which are gone. The shards must hold the "
            "pixels themselves.",
        )
        raise
    given = f"{len(files):,} packed images, batch_size={batch_size}"
    for epoch in got.epochs:
        expect_batch_sizes([len(batch) for batch, _ in epoch], len(files), batch_size, given=given)
    return folder, got


def _expect_right_pairs(answer: Answer, rng: Rng) -> Observed:
    originals, files = _shards.image_files(rng, 10)
    labels = [0, 0, 1, 1, 255, 256, 300, 301, int(rng.integers(400, 999)), 70_000]
    folder, got = _round_trip(answer, files, labels, 48, 4)
    for epoch in got.epochs:
        found = [image for batch, _ in epoch for image in batch]
        places = images.expect_images(found, originals, 48)
        shuffles.expect_each_once([places], range(10), given="10 packed images, numbered from 0")
        got_labels = shuffles.flatten(batch for _, batch in epoch)
        _shards.expect_in_step(got_labels, [labels[p] for p in places], given="10 packed images")

    for batch, _ in answer.value(folder, 48, 4, via="shards.after_wiping"):
        expect(
            not any(images.resembles(batch[0], original) for original in originals),
            "Your dataset gives the images even after the shards are wiped, so it holds them all "
            "somewhere else: in a list, a tensor or a `cache`. Stream them in every pass.",
        )
    return got


def _expect_shuffled(answer: Answer, rng: Rng) -> tuple[str, Observed]:
    """Four classes share the same images, so a label and an image tell which image it is."""
    originals, files = _shards.image_files(rng, 257)
    items = [(label, place) for label in range(4) for place in range(257)]
    folder, got = _round_trip(answer, files * 4, [label for label, _ in items], 16, 32)
    found = [image for epoch in got.epochs for batch, _ in epoch for image in batch]
    distinct = {image.tobytes(): image for image in found}
    place_of = dict(zip(distinct, images.closest([*distinct.values()], originals), strict=True))
    epochs = [
        [
            [(int(label), place_of[image.tobytes()]) for image, label in zip(*batch, strict=True)]
            for batch in epoch
        ]
        for epoch in got.epochs
    ]
    given = "1,028 images packed in order of class, shown as (label, image)"
    shuffles.expect_each_once([sum(epoch, []) for epoch in epochs], items, given=given)
    _shards.expect_mixed(epochs, given=given)
    return folder, got


def _packed_copies(answer: Answer, rng: Rng, count: int) -> str:
    """A folder with `count` copies of one image, packed at size 4."""
    paths = _shards.save(answer, _shards.image_files(rng, 1)[1])
    return _packed(answer, paths * count, [0] * count, 4)


def _expect_read_as_needed(answer: Answer, rng: Rng, folder: str, buffered: int) -> None:
    """A reader that loads whole files does not load them all before its first batch."""
    if answer.value(folder, 16, 32, via="shards.read_ahead") < 1028:
        return
    # So few may be held. Leave room for a shard and some batches beside the largest allowance.
    count = _shards.MOST_BUFFERED + buffered + 2000
    expect(
        answer.value(_packed_copies(answer, rng, count), 4, 32, via="shards.read_ahead") < count,
        f"Your dataset had read all {count:,} images by the time it gave its first batch, so "
        "memory grows with the data. Read a shard only when its turn comes, and keep shards small.",
        given=None,
    )


@exercise(
    hints=[
        "Undo your packing step by step. Shuffle twice: the list of shards, then the records.",
        "Read with `FixedLengthRecordDataset` or `TFRecordDataset`, whichever fits what you wrote. "
        "On a batch of bare records, `tf.strings.substr(records, start, length)` cuts out the "
        "labels' bytes, and `tf.io.decode_raw(..., tf.int64)[:, 0]` makes numbers of them.",
        "List the shards, shuffle them, read them, `shuffle(256)`, `batch`, then one `map` that "
        "decodes, reshapes to `[-1, size, size, 3]` and scales. If the classes are poorly mixed, "
        "shuffle in `pack_images`.",
    ],
    seconds=10,
)
def packed_batches(answer: Answer, rng: Rng) -> None:
    for_few = _shards.images_buffered(_expect_right_pairs(answer, rng), 10)
    folder, got = _expect_shuffled(answer, rng)
    buffered = _shards.images_buffered(got, 1028)
    if for_few < 1028 <= buffered <= _shards.MOST_BUFFERED:
        # The buffer grows with the data. Only more data can show whether it ever stops.
        count = _shards.MOST_BUFFERED + 1
        many = _packed_copies(answer, rng, count)
        buffered = _shards.images_buffered(answer.dataset(many, 4, 32, epochs=0), count)
    expect(
        buffered <= _shards.MOST_BUFFERED,
        "Your shuffle buffer can hold more than 10,000 images, so memory grows with the data. "
        "Give it a small, fixed size.",
        given=None,
    )
    expect(
        all(stage.number("batch_size") <= _shards.MOST_BUFFERED for stage in got.stages),
        "A `batch` in your pipeline gathers more than 10,000 images in memory. Keep it small.",
        given=None,
    )
    if _shards.loads_files(got):
        _expect_read_as_needed(answer, rng, folder, buffered)
