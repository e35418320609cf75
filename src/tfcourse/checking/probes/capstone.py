"""Probes that put a learner's tests and pipelines to work."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tfcourse.checking.feedback import Mistake
from tfcourse.doctor import watchdog

EPOCHS = 10


def objection(function: Callable[..., Any], rows: tf.data.Dataset, count: int, fresh: bool) -> Any:
    """Whether a test of a pipeline raises AssertionError. `fresh` gives each pass a new order."""
    shuffled = rows.shuffle(20, seed=1, reshuffle_each_iteration=fresh)
    try:
        result = function(watchdog.untuned(shuffled.batch(8)), count)
    except AssertionError as error:
        return {"raised": True, "message": str(error)}
    return {"raised": False, "returned_false": result is False}


def _gives_an_element(batches: tf.data.Dataset) -> bool:
    return next(watchdog.elements(batches), None) is not None


def from_shards_alone(function: Callable[..., Any], raw: str, shards: str, *extra: Any) -> Any:
    """The answer's dataset with `raw` deleted, once it is seen to need the files in `shards`."""
    batches = function(raw, shards, *extra)
    if not isinstance(batches, tf.data.Dataset):
        return batches
    files = [path for path in Path(shards).rglob("*") if path.is_file() and path.stat().st_size]
    if len(files) < 2:
        raise Mistake(f"There should be two or more shards in `shards`, but it has {len(files)}.")
    shutil.rmtree(raw)
    contents = {path: path.read_bytes() for path in files}
    for path in files:
        path.unlink()
    try:
        if _gives_an_element(batches):
            raise Mistake(
                "Your dataset still gives batches with the shards taken away, so its images are "
                "held in memory. Read them from the shards."
            )
    except tf.errors.OpError:
        pass
    for path, content in contents.items():
        path.write_bytes(content)
    try:
        _gives_an_element(batches)
    except tf.errors.NotFoundError:
        raise Mistake(
            "Your dataset needs a file that is not in `shards`. It must work with `raw` deleted."
        ) from None
    return batches


def predictions_after_training(batches: tf.data.Dataset, unseen: np.ndarray, labels: int) -> Any:
    """Train the fixed model on `batches`. It is seeded layer by layer, to set no global seed."""

    def seeded(seed: int) -> dict[str, Any]:
        return {"kernel_initializer": keras.initializers.GlorotUniform(seed)}

    model = keras.Sequential(
        [
            keras.Input(unseen.shape[1:]),
            keras.layers.Rescaling(4, offset=-2),
            keras.layers.Conv2D(24, 3, strides=2, activation="relu", **seeded(1)),
            keras.layers.Flatten(),
            keras.layers.Dense(labels, activation="sigmoid", **seeded(2)),
        ]
    )
    model.compile(keras.optimizers.Adam(0.005), "binary_crossentropy")
    # `fit` would trace the step three times, which takes longer than the training.
    model.optimizer.build(model.trainable_variables)
    # The model's shapes, as the answer's dataset need not know its own.
    spec = (tf.TensorSpec(model.input_shape), tf.TensorSpec(model.output_shape))
    step = tf.function(model.train_step, input_signature=[spec], autograph=False)
    for _ in range(EPOCHS):
        for batch in watchdog.elements(batches):
            step(batch)
    return model(unseen)


def trained(
    function: Callable[..., Any],
    unseen: np.ndarray,
    raw: str,
    shards: str,
    names: list[str],
    *extra: Any,
) -> Any:
    """The answer's dataset, and what a model trained on it says of the `unseen` images."""
    batches = function(raw, shards, names, *extra)
    return batches, predictions_after_training(batches, unseen, len(names))
