"""Checks and hints for chapter 16."""

from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from tfcourse.chapters import _raw_scenes as raw_scenes
from tfcourse.chapters.ch13_training import f1_scores
from tfcourse.checking import (
    Answer,
    Mistake,
    Observed,
    Rng,
    Source,
    Spec,
    exercise,
    expect,
    expect_value,
    given_as,
    images,
    same,
)
from tfcourse.checking.batches import expect_batch_sizes, expect_training_epochs
from tfcourse.checking.buffers import (
    MOST_IN_MEMORY,
    expect_full_buffer,
    expect_room,
    largest_buffer,
)
from tfcourse.checking.caches import expect_cache_survives_restart
from tfcourse.checking.describe import kind_of
from tfcourse.datasets import dirty, miml

TARGET_F1 = 0.8
MOST_SCENES = 1000
_IMAGE_BATCHES = (Spec("float32", (None, None, None, 3)), Spec(None, (None,)))


def _stack(rng: Rng, count: int) -> np.ndarray:
    return np.stack(images.landscapes(rng, count, (40, 56)))


@exercise(
    hints=[
        "Ask the lesson's questions. Is every example there? Are the values in range? Should the "
        "order of this set ever change?",
        "Look at `drop_remainder`, at what `convert_image_dtype` does to floats, and at `shuffle`.",
        "Take out the `shuffle` and the `drop_remainder`, and use "
        "`tf.image.resize(image, [size, size]) / 255`.",
    ]
)
def scoring_batches(answer: Answer, rng: Rng) -> None:
    for count, size, batch_size in ((20, 16, 32), (int(rng.integers(13, 16)), 20, 4)):
        originals = _stack(rng, count)
        with given_as(f"{count} images labelled from 0 up, size={size}, batch_size={batch_size}"):
            source = Source((originals, np.arange(count)))
            got = answer.dataset(source, size, batch_size, spec=_IMAGE_BATCHES, epochs=2)
            for batches in got.epochs:
                expect_batch_sizes([len(labels) for _, labels in batches], count, batch_size)
                pixels, labels = (np.concatenate(part) for part in zip(*batches, strict=True))
                expect_value(
                    labels.tolist(),
                    list(range(count)),
                    otherwise="The labels are not in the order given. Data for scoring is never "
                    "shuffled, so that predictions line up with labels.",
                )
                for image, original in zip(pixels, originals, strict=True):
                    images.expect_image(image, original, size)


def _changed(array: np.ndarray, place: Any, value: float) -> np.ndarray:
    copy = array.copy()
    copy[place] = value
    return copy


@exercise(
    hints=[
        "Gather two whole passes into arrays. Then write one `assert` for each line of the list.",
        "`np.concatenate` joins batches. Any comparison with NaN is false, so assert what must be "
        "true rather than look for what is wrong.",
        "Assert `len(images) == count`, `((images >= 0) & (images <= 1)).all()`, "
        "`labels.any(axis=1).all()` and `not np.array_equal(images, images_again)`.",
    ]
)
def assert_sound(answer: Answer, rng: Rng) -> None:
    def verdict(story: str, pixels: Any, labels: Any, count: int, fresh: bool = True) -> Any:
        rows = Source((pixels, labels), known_length=False, fuse=False)
        with given_as(f"{story}, count={count}"):
            return answer.value(rows, count, fresh, via="capstone.objection")

    for count, brightest in ((20, 1), (8 * int(rng.integers(5, 7)), 0.25)):
        pixels = brightest * rng.random((count, 4, 4, 3), np.float32)
        pixels[0, 0, 0] = [0, brightest, 0]
        labels = np.maximum(np.eye(5)[rng.integers(0, 5, count)], rng.random((count, 5)) < 0.2)
        labels = labels.astype(np.float32)
        story = f"{count} sound examples in batches of 8, with pixels from 0 to {brightest}"
        got = verdict(story, pixels, labels, count)
        expect(
            not got["raised"],
            "Your test rejects a sound pipeline. Pixels of exactly 0 and 1 are in range, the "
            "images may all be dark, a scene may have several labels, the last batch may be "
            "short, and the length may be unknown.",
            given=f"{story}, count={count}",
            your_message=got.get("message") or None,
        )
    # The probe's buffer of 20 keeps the last example out of the first two batches.
    faults: dict[str, tuple[Any, ...]] = {
        "one example too few": (pixels[1:], labels[1:], count),
        "one example too many": (pixels, labels, count - 1),
        "no batches at all": (pixels[:0], labels[:0], count),
        "one pixel above 1": (_changed(pixels, (-1, 2, 3, 1), 1.01), labels, count),
        "one pixel below 0": (_changed(pixels, (0, 1, 2, 0), -0.01), labels, count),
        "one pixel that is NaN": (_changed(pixels, (-1, 3, 0, 2), np.nan), labels, count),
        "one scene with no label": (pixels, _changed(labels, -1, 0), count),
        "the same order on every pass": (pixels, labels, count, False),
    }
    for fault, case in faults.items():
        story = f"batches of 8 with {fault}"
        got = verdict(story, *case)
        expect(
            got["raised"],
            "Your test returned False. It should raise `AssertionError`, as `assert` does."
            if got.get("returned_false")
            else f"Your test lets through a pipeline with {fault}.",
            given=f"{story}, count={case[2]}",
        )


@exercise(
    hints=[
        "A file cache is found by its path alone. What decides what is in this one?",
        "Both `version` and `size` belong in the path, with something between them.",
        'Cache at `str(Path(folder) / f"thumbnails-{version}-{size}")`.',
    ]
)
def cached_thumbnails(answer: Answer, rng: Rng) -> None:
    def thumbnails(originals: np.ndarray, version: str, size: int, folder: str) -> Observed:
        got = answer.dataset(Source(originals), version, size, folder, spec=Spec("float32"))
        expect(len(got.elements) == 4, f"Yours has {len(got.elements)} thumbnails, not 4.")
        for image, original in zip(got.elements, originals, strict=True):
            images.expect_image(image, original, size)
        return got

    folder = answer.folder()
    old, new = np.split(_stack(rng, 8), 2)
    for_size = "The cache must change when `size` does."
    calls = [
        (old, "v1", 16, ""),
        (old, "v1", 24, for_size),
        (new, "v2", 24, "The cache must change when `version` does."),
        (old, "v1", 112, for_size),
        (new, "v11", 12, "Run together, two settings can spell one path: put a mark between them."),
    ]
    for place, (originals, version, size, cure) in enumerate(calls):
        story = ", then ".join(str(call[1:3]) for call in calls[: place + 1])
        with given_as(f"one folder, and (version, size) of {story}"):
            try:
                thumbnails(originals, version, size, folder)
            except Mistake as mistake:
                if not place:
                    raise
                # If the same call works in an empty folder, the fault is a stale cache.
                thumbnails(originals, version, size, answer.folder())
                cause = f"The last call found an earlier call's thumbnails. {cure}"
                mistake.rows.pop("given", None)
                raise Mistake(cause, **mistake.rows) from None
    with given_as("('v1', 16) again, after other calls"):
        again = thumbnails(old, "v1", 16, folder)
        expect(
            again.total_reads == 0,
            "The images were read again, though this version and size had been made before. "
            "Keep a cache on disk for each, under a path that is the same every time.",
        )
        expect(answer.files(folder), "There is no cache in `folder`.")
        expect_cache_survives_restart(answer, Source(old), "v1", 16, folder)


def _mirrored(got: Observed, originals: np.ndarray) -> list[list[np.ndarray]]:
    """For each batch of each epoch, which of its images are mirrored."""

    def is_mirrored(image: np.ndarray, label: int) -> bool:
        mirrored = same(image, originals[label, :, ::-1])
        if not (mirrored or same(image, originals[label])):
            known = any(same(image, p) or same(image, p[:, ::-1]) for p in originals)
            expect(
                False,
                "This image came with another's label. Two shuffles draw two orders: join "
                "images and labels first."
                if known
                else "This is neither the image given nor its mirror image, left to right.",
                expected=originals[label],
                yours=image,
            )
        return mirrored

    return [
        [np.array(list(map(is_mirrored, *batch))) for batch in batches] for batches in got.epochs
    ]


def _expect_fresh_flips(got: Observed, originals: np.ndarray, size: int) -> None:
    count = len(originals)
    ids = [[labels.tolist() for _, labels in batches] for batches in got.epochs]
    expect(
        all(0 <= label < count for epoch in ids for batch in epoch for label in batch),
        "The labels should be those given.",
    )
    flips = _mirrored(got, originals)
    expect_training_epochs(ids, list(range(count)), size)
    flipped = [
        sorted(np.concatenate(labels)[np.concatenate(marks)].tolist())
        for labels, marks in zip(ids, flips, strict=True)
    ]
    expect(
        0 < len(flipped[0]) < count,
        f"{'All' if flipped[0] else 'None'} of the images are mirrored. Each should toss a coin "
        "of its own.",
    )
    expect(
        any(0 < marks.sum() < len(marks) for marks in flips[0]),
        "Each batch is mirrored whole or not at all. Each image should toss a coin of its own.",
    )
    expect(
        0.1 < len(flipped[0]) / count < 0.9,
        f"{len(flipped[0])} of {count} images are mirrored. Each should toss a coin of its own.",
    )
    expect(
        flipped[0] != flipped[1],
        "The same images are mirrored in every epoch. A draw made before `cache` is made once, "
        "and `Dataset.random` repeats its seeds without `rerandomize_each_iteration=True`.",
        mirrored_in_epoch_1=flipped[0],
        mirrored_in_epoch_2=flipped[1],
    )
    expect(
        got.total_reads < 2 * count,
        "The images are read again in every epoch. Keep the `cache`, but before all that is "
        "random.",
    )


@exercise(
    hints=[
        "Try `diagnose` on it. What must stay together, what may happen once, and what must happen "
        "in every epoch?",
        "`zip` before any `shuffle`. `cache` before anything random. `shuffle` before `batch`.",
        "Zip `images` with `labels`, `cache`, `shuffle(count)`, zip that with `seeds`, "
        "`map(flip)`, and `batch`.",
    ]
)
def mirrored_batches(answer: Answer, rng: Rng) -> None:
    def observe(originals: np.ndarray, size: int, epochs: int) -> Observed:
        count = len(originals)
        labels = Source(np.arange(count), fuse=False)
        spec = (Spec("uint8", (None, None, None, 3)), Spec(None, (None,)))
        return answer.dataset(Source(originals), labels, count, size, spec=spec, epochs=epochs)

    seen = []
    for count, size in ((50, 8), (int(rng.integers(61, 66)), 6)):
        originals = np.stack(images.landscapes(rng, count, (12, 16)))
        with given_as(f"{count} images labelled from 0 up, batch_size={size}"):
            seen.append(observe(originals, size, epochs=2))
            _expect_fresh_flips(seen[-1], originals, size)
    with given_as("a larger dataset"):
        expect_full_buffer(
            seen[0],
            seen[1],
            count,
            lambda many: observe(np.zeros((many, 1, 1, 3), "uint8"), 6, 0),
            MOST_IN_MEMORY,
        )


def _described(scenes: list[dirty.Scene]) -> str:
    faults = [
        f"{name} ({scene.fault})" for name, scene in dirty.named(scenes).items() if scene.fault
    ]
    listed = f", among them {', '.join(faults)}" if len(faults) < 10 else ", some of them faulty"
    return f"a raw folder of {len(scenes)} scenes{listed}"


def _expect_usable_names(answer: Answer, scenes: list[dirty.Scene]) -> None:
    got = answer.value(answer.folder(dirty.as_files(scenes)))
    got = got.tolist() if isinstance(got, np.ndarray) else got
    expect(
        isinstance(got, list | tuple) and all(isinstance(name, str) for name in got),
        f"Your function returned {kind_of(got)}, not a list of file names as strings.",
    )
    by_name = dirty.named(scenes)
    expected = [name for name, scene in by_name.items() if scene.usable]
    rows = {"expected": expected, "yours": list(got)}
    for name in got:
        expect(name == PureWindowsPath(name).name, "Return the names alone, not paths.", **rows)
        expect(name in by_name, f"There is no scene named {name!r}.", **rows)
    for name, scene in by_name.items():
        if scene.usable:
            expect(name in got, f"{name} {raw_scenes.why_lost(scene, scenes)}", **rows)
        else:
            expect(name not in got, f"{name} {raw_scenes.KEPT_WRONGLY[str(scene.fault)]}", **rows)
    expect_value(list(got), expected, otherwise="Give each name once, in the table's order.")


@exercise(
    hints=[
        "Go down the table, and give each row three chances to be turned away.",
        "`Path.is_file()` finds a missing file, and `tf.io.decode_image` raises "
        "`tf.errors.InvalidArgumentError` for a broken one. A set can remember bytes.",
        "For each name: skip it if there is no file, if its bytes are in `seen`, or if decoding "
        "raises. Otherwise add the bytes to `seen` and keep the name.",
    ]
)
def usable_scenes(answer: Answer, rng: Rng) -> None:
    first, second, third, fourth = raw_scenes.distinct_scenes(rng, 4)
    spoilt = zip(
        (second, third, first, fourth), ("no file", "web page", "copy", "grey"), strict=True
    )
    example = [first, *(dirty.with_fault(scene, fault) for scene, fault in spoilt)]
    drawn = dirty.spoil(raw_scenes.distinct_scenes(rng, 20), rng, each=1)
    for scenes in (example, raw_scenes.with_two_of_one_size(drawn)):
        with given_as(_described(scenes)):
            _expect_usable_names(answer, scenes)


def _pipeline_arguments(answer: Answer, scenes: list[dirty.Scene]) -> tuple[str, str]:
    return answer.folder(dirty.as_files(scenes)), answer.folder()


@exercise(
    hints=[
        "Three jobs, as in the lesson: choose the usable rows, write them to shards, and read the "
        "shards back. Get each right on its own before you join them.",
        "Write each scene as an `Example`: the resized uint8 pixels as bytes, and the multi-hot "
        "label as a `FloatList`. Close the writers before you read.",
        "Deal `usable[shard::4]` to four `TFRecordWriter`s. Then `TFRecordDataset(paths)`, "
        "`shuffle(1000)`, `batch`, and a `map` that parses, reshapes and divides by 255.",
    ],
    seconds=60,
)
def scene_pipeline(answer: Answer, rng: Rng) -> None:
    names = rng.permutation(miml.LABELS).tolist()
    names = names[::-1] if names == sorted(names) else names
    scenes = dirty.spoil(raw_scenes.distinct_scenes(rng, 15), rng, each=1)
    with given_as(f"{_described(scenes)}; class_names={names}, size=32, batch_size=4"):
        few = answer.dataset(
            *_pipeline_arguments(answer, scenes),
            names,
            32,
            4,
            via="capstone.from_shards_alone",
            spec=(Spec("float32", (None, 32, 32, 3)), Spec("float32", (None, 5))),
        )
        raw_scenes.expect_usable_scenes(few, scenes, names, 32, 4)

    pool, size = raw_scenes.tiny_scenes(), raw_scenes.TINY
    drawn = rng.permutation(len(pool))
    unseen = [pool[place] for place in drawn[:200]]
    scenes = dirty.spoil([pool[place] for place in sorted(drawn[200:520])], rng, each=4)
    with given_as(f"{_described(scenes)}; class_names={names}, size={size}, batch_size=32"):
        got, predictions = answer.value(
            np.array([images.decode(scene.file) for scene in unseen], np.float32) / 255,
            *_pipeline_arguments(answer, scenes),
            names,
            size,
            32,
            via="capstone.trained",
            epochs=2,
        )
        raw_scenes.expect_usable_scenes(got, scenes, names, size, 32)
        # A buffer that is the same for both is fixed, and must hold the most that may be given.
        is_fixed = largest_buffer(few) == largest_buffer(got)
        expect_room(got, MOST_SCENES if is_fixed else sum(scene.usable for scene in scenes))
        score = f1_scores(raw_scenes.multi_hot(unseen, names), predictions > 0.5).mean()
        expect(
            score > TARGET_F1,
            f"The model trained on your batches has a mean F1 of {score:.2f} on unseen scenes, "
            f"and must beat {TARGET_F1}. Look at a batch: are the pixels in 0..1, and unchanged?",
            a_batch=got.elements[0][0],
        )
