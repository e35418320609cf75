"""Lesson 13's own cells on the real MIML: `python -m benchmarks.transfer MIML [--download]`."""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.cells import Names, run_cells

LESSON = "13_training"


def lesson_on(folder: Path | str) -> Names:
    """The lesson's three sets and its functions, with `DATA` set to `folder`."""
    return run_cells(LESSON, "definitions", {"__name__": "__main__", "DATA": folder})


def frozen_vgg16(lesson: Names, size: int) -> dict[str, np.ndarray]:
    """The test scores of the lesson's transfer learning section, with the real weights."""
    lesson["keras"].utils.set_random_seed(1)
    names = run_cells(LESSON, "transfer", lesson | {"DOWNLOAD_VGG16": True, "VGG_SIZE": size})
    return _scores(lesson, names["head"], names["features"](lesson["test_rows"]))


def from_scratch(lesson: Names, model: Any) -> dict[str, np.ndarray]:
    """The test scores of `model` at its best epoch on the validation set."""
    train, validation, test = (
        lesson["scenes"](lesson[f"{part}_rows"], model.input_shape[1]).cache()
        for part in ("train", "validation", "test")
    )
    model.fit(
        train.shuffle(len(train), seed=1).batch(32),
        validation_data=validation.batch(32),
        epochs=40,
        callbacks=[lesson["keras"].callbacks.EarlyStopping(patience=8, restore_best_weights=True)],
        shuffle=False,
        verbose=0,
    )
    return _scores(lesson, model, test)


def _scores(lesson: Names, model: Any, examples: Any) -> dict[str, np.ndarray]:
    return lesson["scores"](*lesson["one_pass"](model, examples.batch(32)))


def _deeper_model(keras: Any, labels: int) -> Any:
    keras.utils.set_random_seed(1)
    layers = keras.layers
    model = keras.Sequential(
        [
            keras.Input((64, 64, 3)),
            layers.Rescaling(4, offset=-2),
            layers.RandomFlip("horizontal"),
            *(layers.Conv2D(width, 3, 2, "same", activation="relu") for width in (16, 32, 64, 96)),
            layers.GlobalAveragePooling2D(),
            layers.Dropout(0.3),
            layers.Dense(labels, activation="sigmoid"),
        ]
    )
    model.compile(keras.optimizers.Adam(0.003), "binary_crossentropy")
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("miml", help="the name or folder of your copy of MIML")
    parser.add_argument("--download", action="store_true", help="fetch VGG16's weights (553 MB)")
    args = parser.parse_args()
    lesson = lesson_on(args.miml)
    if not lesson["extras"].available("weights"):
        sys.exit(1)
    if not (args.download or lesson["pretrained"].is_downloaded()):
        sys.exit("VGG16's weights are not on this computer. Add --download to fetch them (553 MB).")
    labels = lesson["class_names"]
    runs = {
        "Small model, 32 px": lambda: from_scratch(lesson, lesson["small_model"]()),
        "Deeper model, 64 px": lambda: from_scratch(
            lesson, _deeper_model(lesson["keras"], len(labels))
        ),
        "Frozen VGG16, 64 px": lambda: frozen_vgg16(lesson, 64),
        "Frozen VGG16, 128 px": lambda: frozen_vgg16(lesson, 128),
    }
    print(f"| Model | Score | {' | '.join(labels)} | Mean |\n{'|---' * (len(labels) + 3)}|")
    for model, run in runs.items():
        for place, (score, values) in enumerate(run().items()):
            cells = " | ".join(f"{value:.2f}" for value in [*values, values.mean()])
            print(f"| {'' if place else model} | {score} | {cells} |", flush=True)
    print(f"\n{time.process_time():.0f} s of processor time")


if __name__ == "__main__":
    main()
