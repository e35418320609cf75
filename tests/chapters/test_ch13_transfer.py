"""Lesson 13's transfer learning cells with the real VGG16 weights, on part of the real MIML."""

import os

import pytest
import tensorflow as tf

from benchmarks.cells import run_cells
from benchmarks.transfer import LESSON, frozen_vgg16, lesson_on
from tfcourse import pretrained
from tfcourse.errors import CourseError

hub = pytest.importorskip("huggingface_hub", reason='needs the "weights" extra')
pytest.importorskip("safetensors", reason='needs the "weights" extra')


@pytest.fixture
def lesson():
    """Runs the lesson's definitions, and afterwards clears the global seed that its cells set."""
    yield lesson_on
    tf.random.set_seed(None)


@pytest.fixture
def empty_cache(monkeypatch):
    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda *args: None)


def test_real_weights_beat_random_ones_on_miml(real_data, lesson, monkeypatch):
    asked = os.environ.get("CI") == "true" or os.environ.get("TFCOURSE_DOWNLOAD_WEIGHTS") == "1"
    if not (asked or pretrained.is_downloaded()):
        pytest.skip("set TFCOURSE_DOWNLOAD_WEIGHTS=1 to fetch VGG16's weights (553 MB)")
    names = lesson(real_data / "miml_dataset")
    names |= {"train_rows": names["train_rows"][:300], "test_rows": names["test_rows"][:200]}
    real = frozen_vgg16(names, 64)["F1"]

    vgg16 = pretrained.vgg16
    monkeypatch.setattr(pretrained, "vgg16", lambda pretrained: vgg16(pretrained=False))
    random = frozen_vgg16(names, 64)["F1"]
    assert real.mean() > max(0.65, random.mean() + 0.1)


def test_with_the_setting_off_nothing_is_downloaded(lesson, empty_cache, monkeypatch):
    monkeypatch.setattr(hub, "hf_hub_download", lambda *args: pytest.fail("downloaded unasked"))
    names = run_cells(
        LESSON, "transfer", lesson("scenes") | {"DOWNLOAD_VGG16": False, "VGG_SIZE": 32}
    )
    assert int(names["images_seen"]) == len(names["rows"])


def test_a_failed_download_names_its_cause(empty_cache, monkeypatch):
    def offline(*args):
        raise hub.errors.LocalEntryNotFoundError("no connection")

    monkeypatch.setattr(hub, "hf_hub_download", offline)
    with pytest.raises(CourseError, match="Could not download timm/vgg16.*no connection"):
        pretrained.vgg16(pretrained=True)


def test_a_damaged_file_is_named(tmp_path, monkeypatch):
    file = tmp_path / "model.safetensors"
    file.write_bytes(b"<html>Not found</html>")
    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda *args: str(file))
    with pytest.raises(CourseError, match="model.safetensors is damaged"):
        pretrained.vgg16(pretrained=True)
