"""Chapter 06's solutions on the real MIML scenes, and what its lesson claims."""

import shutil

import keras
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from PIL import Image

from benchmarks.cells import run_cells
from tests.chapters.lessons import printed_after_lesson
from tests.course import solution
from tfcourse import datasets
from tfcourse.datasets.miml import FLAG_FILE, LABELS, LIST_FILE, read_labels, write_labels

CHAPTER = "06_miml_multilabel"


def assert_published_counts(labels):
    labels = np.stack(list(labels))
    assert labels.sum(axis=0).tolist() == [409, 458, 580, 465, 560]
    assert np.bincount(labels.sum(axis=1).astype(int)).tolist() == [0, 1543, 442, 15]


@pytest.fixture
def miml(real_data):
    return real_data / "miml_dataset"


@pytest.fixture(scope="module")
def load_small():
    return run_cells(CHAPTER, "definitions", {"tf": tf})["load_small"]


def test_the_file_of_flags_gives_the_published_counts(miml):
    rows = list(solution(CHAPTER, "flag_rows")(str(miml / FLAG_FILE)).as_numpy_iterator())
    assert_published_counts(label for _, label in rows)
    assert {path.decode() for path, _ in rows} == set(map(str, miml.glob("images/*.jpg")))


def test_the_file_of_lists_gives_the_published_counts(miml):
    to_multi_hot = solution(CHAPTER, "tags_to_multi_hot")
    listed = tf.data.Dataset.from_tensor_slices(list(pd.read_csv(miml / LIST_FILE)["labels"]))
    assert_published_counts(listed.map(lambda tags: to_multi_hot(tags, list(LABELS))))


def test_the_split_loads_every_real_scene(miml):
    train, test = solution(CHAPTER, "split_scenes")(str(miml), list(LABELS), 8)
    assert (len(train), len(test)) == (1600, 400)
    batches = train.concatenate(test).batch(500)
    assert_published_counts(np.concatenate([labels for _, labels in batches]))


def test_load_small_keeps_every_real_scene_close_to_a_full_decode(miml, load_small):
    def difference(path):
        whole = tf.io.decode_jpeg(tf.io.read_file(path), channels=3)
        smooth = tf.image.resize(whole, [32, 32], antialias=True) / 255
        plain = tf.image.resize(whole, [32, 32]) / 255
        small = load_small(path, 32)
        return tf.reduce_mean(abs(small - smooth)), tf.reduce_mean(abs(plain - smooth))

    files = tf.data.Dataset.list_files(str(miml / "images" / "*.jpg"), shuffle=False)
    [(small, plain)] = files.map(difference).batch(2000).as_numpy_iterator()
    assert (small <= plain).all()
    assert (small < plain).sum() > 1000


@pytest.mark.parametrize("kind", ["PNG", "GIF", "BMP"])
def test_load_small_reads_other_formats_inside_map(kind, tmp_path, load_small):
    path = tmp_path / "1.jpg"
    Image.new("RGB", (300, 300), "red").save(path, kind)
    [image] = tf.data.Dataset.from_tensors(str(path)).map(lambda path: load_small(path, 32))
    np.testing.assert_array_equal(image, np.tile([1, 0, 0], (32, 32, 1)))


def test_a_keras_training_option_asks_for_the_shape_that_py_function_lost():
    def example(number):
        return [1.0], tf.py_function(lambda: tf.constant([1.0, 0.0]), [], tf.float32)

    model = keras.Sequential([keras.Input([1]), keras.layers.Dense(2)])
    model.compile("sgd", "mse", steps_per_execution=2)
    with pytest.raises(ValueError, match="unknown (TensorShape|rank)"):
        model.fit(tf.data.Dataset.range(4).map(example).batch(2), verbose=0, shuffle=False)


def test_the_lesson_passes_over_images_that_have_no_row(tmp_path, monkeypatch):
    scenes = datasets.path("scenes")
    labels = dict([*read_labels(scenes / FLAG_FILE).items()][::25])
    write_labels(tmp_path, labels)
    (tmp_path / "images").mkdir()
    for name in [*labels, "2.jpg"]:
        shutil.copy(scenes / "images" / name, tmp_path / "images")
    (tmp_path / "images" / "._1.jpg").write_bytes(b"Not an image.")
    monkeypatch.setenv("TFCOURSE_SCENES", str(tmp_path))

    assert printed_after_lesson(CHAPTER, "print(len(files), len(rows))") == "40 40\n"
