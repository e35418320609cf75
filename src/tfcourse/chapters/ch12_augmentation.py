"""Checks and hints for chapter 12. Each test of chance refuses a right answer under 1 in 10^7."""

from itertools import combinations
from typing import Any

import numpy as np

from tfcourse.checking import (
    Answer,
    Rng,
    Source,
    Spec,
    Tensor,
    exercise,
    expect,
    expect_value,
    given_as,
    images,
    reworded,
    same,
)
from tfcourse.checking.sampling import is_plausible

_IMAGE = Spec("float32", (None, None, 3))
_UNSEEDED = "augmentation.unseeded"
_REPEATED = 30
_FROZEN = (
    "Every epoch gets the same draws. Look for a global seed, a `seed=` on a stateful operation, "
    "seeds that are the same on every pass, or a `cache` after the augmentation."
)
_NOT_FROM_SEED = (
    "The same seed gave two different results. Use a `stateless_` operation, and give it `seed`."
)

# Errors that TensorFlow words obscurely, by a part of its message or of the general explanation.
_CROP_ERRORS = {
    r"Incompatible shapes: \[3\] vs. \[2\]": "A crop's size needs a number for every axis of the "
    "image, the channels included."
}
_ZIP_ERRORS = {
    "more parameters than the element has": "The mapped function has too many parameters. After "
    "`zip` it gets two arguments: the whole `(image, label)`, and the seed."
}
_BATCH_ERRORS = {
    r"convert elements of \[None": "Inside `map`, `.shape` holds None for the size of the batch. "
    "Use `tf.shape`, or -1 in a `reshape`."
}


def _photos(rng: Rng, count: int, shape: tuple[int, int] = (12, 18)) -> np.ndarray:
    return np.stack(images.landscapes(rng, count, shape)) / np.float32(255)


def _seeds(rng: Rng, count: int) -> np.ndarray:
    """`count` seeds, and then the first few again."""
    seeds = rng.integers(2**31, size=(count, 2))
    return np.concatenate([seeds, seeds[:_REPEATED]])


def _is_about_half(choices: np.ndarray) -> bool:
    return is_plausible(int(choices.sum()), len(choices), 0.5)


def _in_words(choices: np.ndarray) -> list[str]:
    return ["mirrored" if choice else "as it was" for choice in choices]


def _expect_a_coin(choices: np.ndarray) -> None:
    expect(
        0 < choices.sum() < len(choices),
        f"{'Every' if choices[0] else 'No'} image is mirrored. Each needs a draw of its own: "
        "NumPy draws only once, while `map` traces, and one seed always gives one choice.",
    )
    expect(
        _is_about_half(choices),
        f"{choices.sum()} of {len(choices)} images are mirrored. The chance should be one half.",
    )


def _expect_count(epoch: list[Any], given: np.ndarray) -> None:
    expect(len(epoch) == len(given), f"An epoch has {len(epoch)} images, not {len(given)}.")


def _mirrorings(epochs: list[list[np.ndarray]], originals: np.ndarray) -> np.ndarray:
    """Which images are mirrored in each epoch, once they are seen to be fair and fresh choices."""
    choices = np.zeros((len(epochs), len(originals)), bool)
    for epoch, mirrored in zip(epochs, choices, strict=True):
        _expect_count(epoch, originals)
        for place, (yours, original) in enumerate(zip(epoch, originals, strict=True)):
            mirrored[place] = same(yours, original[:, ::-1], atol=1e-5)
            if not mirrored[place]:
                expect_value(
                    yours,
                    original,
                    atol=1e-5,
                    mistakes={
                        "The image is upside down. Mirror it left to right only.": original[::-1],
                        "The image is mirrored, but upside down as well.": original[::-1, ::-1],
                    },
                    otherwise="Each image should stay in its place, mirrored or as it was.",
                    given=original,
                )
        _expect_a_coin(mirrored)
    for first, second in combinations(range(len(epochs)), 2):
        shown: dict[str, Any] = {f"epoch_{n + 1}": _in_words(choices[n]) for n in (first, second)}
        changed = choices[first] != choices[second]
        expect(changed.any(), _FROZEN, **shown)
        expect(_is_about_half(changed), "One epoch's choices follow from another's.", **shown)
    _expect_a_coin(choices.ravel())
    return choices


def _place_of(patch: Any, image: np.ndarray, size: int) -> tuple[int, int]:
    shown = {"given": image, "yours": patch}
    expect(
        isinstance(patch, np.ndarray) and patch.shape == (size, size, 3),
        f"The patch should be a tensor of shape {[size, size, 3]}.",
        **shown,
    )
    windows = np.lib.stride_tricks.sliding_window_view(image, patch.shape)[:, :, 0]
    places = np.argwhere(np.abs(windows - patch).max(axis=(2, 3, 4)) < 1e-5)
    expect(len(places), "This is not a patch of the image with its pixels unchanged.", **shown)
    return int(places[0, 0]), int(places[0, 1])


@exercise(
    hints=[
        "The seed must be the only source of chance, so you need a stateless operation.",
        "`tf.image.stateless_random_crop` takes the image, the shape of the patch, and the seed.",
        "The shape has three numbers: `[size, size, 3]`.",
    ]
)
@reworded(_CROP_ERRORS)
def seeded_patch(answer: Answer, rng: Rng) -> None:
    [image] = _photos(rng, 1, (24, 32))
    _place_of(answer.value(Tensor(image), Tensor(np.array([1, 2])), 16), image, 16)

    size = int(rng.integers(9, 15))
    [image], seeds = _photos(rng, 1, (size + 1, size + 3)), _seeds(rng, 150)
    got = answer.mapped(Source((np.stack([image] * len(seeds)), seeds)), size)
    places = [_place_of(patch, image, size) for patch in got.elements]
    shown = {"given": image, "top_and_left": places}
    expect(len(set(places)) > 1, "Every seed gives the same place. Let `seed` decide.", **shown)
    expect(places[-_REPEATED:] == places[:_REPEATED], _NOT_FROM_SEED, **shown)
    tops, lefts = map(set, zip(*places, strict=True))
    expect(
        (len(tops), len(lefts)) == (2, 4),
        "The patch never reaches some edge of the image. An upper limit of a draw is left out.",
        **shown,
    )
    expect(
        len(set(places)) == 8,
        "Some places never come up: the row and the column move together. Two draws from one seed "
        "are not independent.",
        **shown,
    )


def _amounts(epoch: list[np.ndarray], originals: np.ndarray) -> np.ndarray:
    """What was added to each image, read off its most middling value, which is never clipped."""
    _expect_count(epoch, originals)
    amounts = []
    for yours, original in zip(epoch, originals, strict=True):
        expect(yours.shape == original.shape, "Keep each image's shape.", yours=yours)
        amounts.append((yours - original).flat[np.abs(original - 0.5).argmin()])
    return np.array(amounts, float)


@exercise(
    hints=[
        "When does the NumPy call run, and how often? And what is 0.95 + 0.2?",
        "`tf.random.uniform([], low, high)` draws one number for each element. "
        "`tf.clip_by_value` keeps values within limits.",
        "Map a function that returns `tf.clip_by_value(image + amount, 0, 1)`, with `amount` drawn "
        "by TensorFlow inside that function.",
    ]
)
def vary_brightness(answer: Answer, rng: Rng) -> None:
    originals = _photos(rng, 70)
    # Black and white corners, so that any amount needs clipping.
    originals[:, 0, 0], originals[:, -1, -1] = 0, 1
    for most in (0.2, int(rng.integers(4, 9)) / 100):
        got = answer.dataset(Source(originals), most, via=_UNSEEDED, spec=_IMAGE, epochs=2)
        first, second = (_amounts(epoch, originals) for epoch in got.epochs)
        shown = {"given": f"{len(originals)} images, most={most}", "amounts": first.round(3)}
        expect(np.abs(first).max() > 1e-5, "The images are unchanged.", **shown)
        expect(
            np.ptp(first) > 1e-5,
            "Every image gets the same amount. It was drawn once: Python and NumPy run only while "
            "`map` traces the function.",
            **shown,
        )
        for yours, original, amount in zip(got.elements, originals, first, strict=True):
            moved = np.float32(original + amount)
            expect_value(
                yours,
                moved.clip(0, 1),
                atol=1e-4,
                mistakes={"Some values have left 0..1. Clip them.": moved},
                otherwise="Add one amount to all of an image's values, then clip to 0..1.",
                given=original,
            )
        expect(
            -most - 1e-5 <= first.min() < -most / 2 and most / 2 < first.max() <= most + 1e-5,
            f"The amounts should spread from {-most} to {most}, but yours run from "
            f"{first.min():.2f} to {first.max():.2f}.",
            **shown,
        )
        expect(not np.allclose(first, second, atol=1e-5), _FROZEN, **shown)

    greys = np.full((1000, 2, 2, 3), 0.5, np.float32)
    got = answer.dataset(Source(greys), 0.4, via=_UNSEEDED, spec=_IMAGE)
    amounts = _amounts(got.elements, greys)
    for kind, among in (("within 0.2 of zero", np.abs(amounts) < 0.2), ("positive", amounts > 0)):
        expect(
            _is_about_half(among),
            f"The amounts are not drawn evenly: {among.mean():.0%} are {kind}, not about half.",
            given=f"{len(greys):,} images, most=0.4",
            amounts=amounts.round(3),
        )


@exercise(
    hints=[
        "Give every element a seed of its own, from a stream that changes with each pass but "
        "follows from `seed`.",
        "`Dataset.random(seed, rerandomize_each_iteration=True).batch(2)` is that stream. "
        "`tf.image.stateless_random_flip_left_right` uses one seed.",
        "Zip `examples` with the seeds. The mapped function then gets `(image, label)` as its "
        "first argument and the seed as its second.",
    ]
)
@reworded(_ZIP_ERRORS)
def mirror_repeatably(answer: Answer, rng: Rng) -> None:
    originals = _photos(rng, 140)
    labels = rng.integers(10, size=len(originals))

    def run(seed: int, epochs: int) -> np.ndarray:
        spec = (_IMAGE, Spec("int64", ()))
        source = Source((originals, labels))
        got = answer.dataset(source, seed, via=_UNSEEDED, spec=spec, epochs=epochs)
        choices = _mirrorings([[image for image, _ in epoch] for epoch in got.epochs], originals)
        yours = [label for _, label in got.elements]
        expect_value(yours, labels.tolist(), otherwise="Leave the labels as they are.")
        return choices

    first, again = run(1, epochs=3), run(1, epochs=2)
    expect(
        np.array_equal(first[:2], again),
        "Two runs with the same seed made different choices. All the chance must come from `seed`.",
    )
    expect(
        not np.array_equal(first[:1], run(int(rng.integers(2, 1000)), epochs=1)),
        "Another seed made the very same choices. Use the `seed` that you are given.",
    )


@exercise(
    hints=[
        "Where is the layer made, and how often? And which stages run again once a cache is full?",
        "Make the layer before `map`, and only call it inside. Nothing before `cache` runs twice.",
        "With `mirror` made once, return `images.cache()` followed by a `map` that calls it.",
    ]
)
def cache_and_mirror(answer: Answer, rng: Rng) -> None:
    for originals, epochs in ((_photos(rng, 140), 3), (_photos(rng, 60, (16, 12)), 1)):
        got = answer.dataset(Source(originals), via=_UNSEEDED, spec=_IMAGE, epochs=epochs)
        _mirrorings(got.epochs, originals)
        expect(
            got.total_reads <= len(originals),
            "`images` is read more than once. Keep what the first epoch read, for the later ones.",
            reads_in_each_epoch=got.reads,
        )


def _expect_blend(got: Any, batch: tuple[np.ndarray, ...]) -> None:
    *parts, weights = batch
    expect(
        isinstance(got, tuple | list)
        and len(got) == 2
        and all(isinstance(part, np.ndarray) for part in got),
        "Return two tensors, `(images, labels)`.",
    )
    for name, yours, part in reversed([*zip(("images", "labels"), got, parts, strict=True)]):
        own = weights.reshape(-1, *[1] * (part.ndim - 1))
        partner = np.roll(part, -1, axis=0)
        mistakes = {
            f"The {name} are not blended. Blend both, with the same weights.": part,
            "The shares are swapped: a weight is the share that an example keeps of itself.": (
                own * partner + (1 - own) * part
            ),
            "Each example is blended with the one before it, not the next.": (
                own * part + (1 - own) * np.roll(part, 1, axis=0)
            ),
            "The partner is the next example, not the one opposite in the reversed batch.": (
                own * part + (1 - own) * part[::-1]
            ),
        }
        if part.shape[-1] == len(weights):
            cause = (
                f"The weights met the last axis of the {name}, not the first. Give them axes of "
                "size 1, so that each lines up with its example."
            )
            mistakes[cause] = weights * part + (1 - weights) * partner
        expect_value(
            list(yours),
            list(own * part + (1 - own) * partner),
            atol=1e-5,
            mistakes={cause: list(wrong) for cause, wrong in mistakes.items()},
            otherwise=f"The {name} are not each `weight` of their own and the rest of the next.",
            given=list(part),
            weights=weights,
        )


@exercise(
    hints=[
        "Make a copy of the batch that is moved along by one. Then it is one sum for the images, "
        "and the same sum for the labels.",
        "`tf.roll(batch, -1, axis=0)` puts the next example in each place. `weights[:, None]` has "
        "the shape `[n, 1]`, which lines up with the labels.",
        "Use `own * batch + (1 - own) * partners` twice. For the images, `own` is "
        "`weights[:, None, None, None]`.",
    ]
)
@reworded(_BATCH_ERRORS)
def blend_with_next(answer: Answer, rng: Rng) -> None:
    example = (_photos(rng, 3), np.eye(3, dtype=np.float32), np.array([0.75, 0.5, 1], np.float32))
    _expect_blend(answer.value(*map(Tensor, example)), example)

    labels = np.eye(5, dtype=np.float32)[np.resize(rng.permutation(5), 9)]
    columns = (_photos(rng, 9), labels, rng.integers(1, 16, 9).astype(np.float32) / 16)
    got = answer.dataset(Source(columns), 4, via="augmentation.on_batches")
    for start, batch in zip((0, 4, 8), got.elements, strict=True):
        _expect_blend(batch, tuple(column[start : start + 4] for column in columns))


def _pair_is_mirrored(pair: Any, pixels: np.ndarray, mask: np.ndarray, size: int) -> bool:
    """Whether both are, once the image and the mask are seen to be right and in step."""
    image, yours = pair
    mirrored = images.closest([image], [pixels, pixels[:, ::-1]]) == [1]
    given = pixels / np.float32(255)
    images.expect_image(image, pixels[:, ::-1] if mirrored else pixels, size, given=given)

    expected = images.nearest(mask[:, ::-1] if mirrored else mask, size, size)
    shade = 255 // mask.max()
    shown = {"given": given, "your_image": image}
    shown |= {"expected": np.uint8(expected * shade), "yours": np.uint8(yours.clip(0) * shade)}
    gained = np.setdiff1d(yours, mask).tolist()
    expect(
        not gained,
        f"The mask has gained the classes {gained[:8]}. Class numbers must not be averaged.",
        **shown,
    )
    expect(
        np.mean(yours == expected[:, ::-1]) < 0.9,
        "One of the image and the mask is mirrored, and the other is not. They need one choice.",
        **shown,
    )
    expect(np.mean(yours == expected) > 0.9, "The mask no longer fits its image.", **shown)
    return mirrored


@exercise(
    hints=[
        "Two things can go wrong: class numbers that get averaged, and two flips that disagree.",
        '`tf.image.resize` has `method="nearest"`. Two stateless flips with the same seed make the '
        "same choice.",
        "Resize the image as usual and the mask by nearest. Then pass each, with `seed`, to "
        "`tf.image.stateless_random_flip_left_right`.",
    ]
)
def mirror_with_mask(answer: Answer, rng: Rng) -> None:
    others = [0, *rng.permutation([3, 7, 12])[:2]]
    for classes, size, count in (([0, 4, 9], 48, 1), (others, int(rng.integers(33, 40)), 320)):
        [pixels] = images.landscapes(rng, 1, (20, 30))
        mask = np.full((20, 30, 1), classes[0], np.int32)
        mask[12:], mask[:9, :11] = classes[1:]
        seeds = _seeds(rng, count)
        given = pixels / np.float32(255)
        copies = (np.stack([part] * len(seeds)) for part in (given, mask))
        spec = (Spec("float32", (size, size, 3)), Spec(None, (size, size, 1)))
        with given_as(given):
            got = answer.mapped(Source((*copies, seeds)), size, spec=spec)
            expect(
                got.spec[1].dtype == "int32",
                f"The mask should stay int32, but yours is {got.spec[1].dtype}. By default "
                "`resize` averages neighbouring pixels, which makes fractions of class numbers.",
            )
        # A right answer gives only two different pairs, so each is judged once.
        keys = [b"".join(part.tobytes() for part in pair) for pair in got.elements]
        distinct = dict(zip(keys, got.elements, strict=True))
        judged = {key: _pair_is_mirrored(p, pixels, mask, size) for key, p in distinct.items()}
        choices = np.array([judged[key] for key in keys])
    with given_as(given):
        _expect_a_coin(choices[:count])
        expect(np.array_equal(choices[count:], choices[:_REPEATED]), _NOT_FROM_SEED)
