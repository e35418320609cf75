import csv
import hashlib
import io
import random
import uuid
from pathlib import Path

import numpy as np
import tensorflow as tf
from PIL import Image

from tests.answers import right, wrong

Dataset = tf.data.Dataset


def resized(examples, size, divisor=255):
    return examples.map(lambda image, label: (tf.image.resize(image, [size] * 2) / divisor, label))


@right("scoring_batches")
def _(examples, size, batch_size):
    return resized(examples.batch(batch_size), size).cache().prefetch(1)


@right("scoring_batches")
def _(examples, size, batch_size):
    def prepare(image, label):
        image = tf.image.convert_image_dtype(image, tf.float32)
        return tf.image.resize(image, [size, size], "area"), label

    return examples.map(prepare, num_parallel_calls=2).batch(batch_size)


@wrong("scoring_batches", says="no batch at all")
def _(examples, size, batch_size):
    return resized(examples, size).batch(batch_size, drop_remainder=True)


@wrong("scoring_batches", says="never shuffled")
def _(examples, size, batch_size):
    return resized(examples.shuffle(99, reshuffle_each_iteration=False), size).batch(batch_size)


@wrong("scoring_batches", says="still in 0..255")
def _(examples, size, batch_size):
    return resized(examples, size, 1).batch(batch_size)


@wrong("scoring_batches", says="short last batch")
def _(examples, size, batch_size):
    return resized(examples, size).batch(min(batch_size, len(examples)), drop_remainder=True)


def whole(batches):
    return next(batches.unbatch().batch(1000).as_numpy_iterator(), ([], []))


def sound_but(
    enough=lambda found, count: found == count,
    in_range=lambda images: images.min() >= 0 and images.max() <= 1,
    labelled=lambda labels: labels.sum(axis=1).min() >= 1,
    fresh=lambda first, second: (first != second).any(),
):
    def test(batches, count):
        images, labels = whole(batches)
        assert len(images) and enough(len(images), count)
        assert in_range(images) and labelled(labels) and fresh(images, whole(batches)[0])

    return test


right("assert_sound")(sound_but())


@right("assert_sound")
def _(batches, count):
    passes = [list(batches.as_numpy_iterator()) for _ in range(2)]
    np.testing.assert_equal(sum(len(labels) for _, labels in passes[0]), count)
    for images, labels in passes[0]:
        if np.isnan(images).any() or (np.clip(images, 0, 1) != images).any():
            raise AssertionError("pixels")
        np.testing.assert_array_less(0, labels.max(axis=1))
    assert not np.array_equal(passes[0][0][0], passes[1][0][0])
    return True


wrong("assert_sound", says="too many")(sound_but(enough=lambda found, count: found >= count))
wrong("assert_sound", says="NaN")(sound_but(in_range=lambda x: not (abs(x - 0.5) > 0.5).any()))
wrong("assert_sound", says="below 0")(sound_but(in_range=lambda x: x.max() <= 1))
wrong("assert_sound", says="above 1")(sound_but(in_range=lambda x: x[:8].max() <= 1))
wrong("assert_sound", says="rejects a sound")(sound_but(in_range=lambda x: x.max() < 1))
wrong("assert_sound", says="all be dark")(sound_but(in_range=lambda x: 0.5 < x.max() <= 1))
wrong("assert_sound", says="no label")(sound_but(labelled=lambda labels: labels.any()))
wrong("assert_sound", says="same order")(sound_but(fresh=lambda first, second: True))


@wrong("assert_sound", says="returned False")
def _(batches, count):
    return len(whole(batches)[0]) == count


def thumbnails(images, size):
    return images.map(lambda image: tf.image.resize(image, [size, size]) / 255)


@right("cached_thumbnails")
def _(images, version, size, folder):
    return thumbnails(images.cache(f"{folder}/{version}"), size)


@right("cached_thumbnails")
def _(images, version, size, folder):
    place = Path(folder, hashlib.sha256(repr((version, size)).encode()).hexdigest())
    if not place.exists():
        np.save(place.with_suffix(".npy"), list(thumbnails(images, size).as_numpy_iterator()))
        place.touch()
    return Dataset.from_tensor_slices(np.load(place.with_suffix(".npy")))


@wrong("cached_thumbnails", says="when `size` does")
def _(images, version, size, folder):
    return thumbnails(images, size).cache(f"{folder}/{version}")


@wrong("cached_thumbnails", says="when `version` does")
def _(images, version, size, folder):
    return thumbnails(images, size).cache(f"{folder}/{size}")


@wrong("cached_thumbnails", says="spell one path")
def _(images, version, size, folder):
    return thumbnails(images, size).cache(f"{folder}/{version}{size}")


@wrong("cached_thumbnails", says="read again")
def _(images, version, size, folder):
    return thumbnails(images, size).cache()


@wrong("cached_thumbnails", says="read again")
def _(images, version, size, folder):
    return thumbnails(images, size).cache(f"{folder}/{uuid.uuid4()}")


@wrong("cached_thumbnails", says="restart")
def _(images, version, size, folder):
    return thumbnails(images, size).cache(f"{folder}/{hash((version, size))}")


def flipped(examples, flip=tf.image.stateless_random_flip_left_right):
    seeds = Dataset.random(2, rerandomize_each_iteration=True).batch(2)
    return Dataset.zip(examples, seeds).map(lambda pair, seed: (flip(pair[0], seed), pair[1]))


@right("mirrored_batches")
def _(images, labels, count, batch_size):
    return flipped(Dataset.zip(images.cache(), labels).shuffle(count).batch(batch_size))


@right("mirrored_batches")
def _(images, labels, count, batch_size):
    held = Dataset.from_tensor_slices(next(iter(Dataset.zip(images, labels).batch(count))))
    return flipped(held).shuffle(held.cardinality()).batch(batch_size).prefetch(2)


@wrong("mirrored_batches", says="another's label")
def _(images, labels, count, batch_size):
    apart = Dataset.zip(images.cache().shuffle(count, seed=1), labels.shuffle(count, seed=2))
    return flipped(apart).batch(batch_size)


@wrong("mirrored_batches", says="same images are mirrored")
def _(images, labels, count, batch_size):
    return flipped(Dataset.zip(images, labels)).cache().shuffle(count).batch(batch_size)


@wrong("mirrored_batches", says="same order")
def _(images, labels, count, batch_size):
    return flipped(Dataset.zip(images, labels).shuffle(count).cache()).batch(batch_size)


@wrong("mirrored_batches", says="read again")
def _(images, labels, count, batch_size):
    return flipped(Dataset.zip(images, labels).shuffle(count)).batch(batch_size)


@wrong("mirrored_batches", says="coin of its own")
def _(images, labels, count, batch_size):
    return Dataset.zip(images, labels).cache().shuffle(count).batch(batch_size)


@wrong("mirrored_batches", says="mirrored whole")
def _(images, labels, count, batch_size):
    batches = Dataset.zip(images, labels).cache().shuffle(count).batch(batch_size).enumerate()
    return batches.map(lambda n, b: (tf.where(n % 2 == 0, b[0][:, :, ::-1], b[0]), b[1]))


@wrong("mirrored_batches", says="repeats its seeds")
def _(images, labels, count, batch_size):
    flip = tf.image.stateless_random_flip_left_right
    seeded = Dataset.zip(images.cache(), labels, Dataset.random(1).batch(2))
    return seeded.map(lambda x, y, seed: (flip(x, seed), y)).shuffle(count).batch(batch_size)


@wrong("mirrored_batches", says="neither the image")
def _(images, labels, count, batch_size):
    examples = Dataset.zip(images, labels).cache().shuffle(count)
    return flipped(examples, tf.image.stateless_random_flip_up_down).batch(batch_size)


@right("mirrored_batches")
def _(images, labels, count, batch_size):
    examples = Dataset.zip(images, labels).cache()
    return flipped(examples.shuffle(max(count, 100_000))).batch(batch_size)


@wrong("mirrored_batches", says="100,000 cannot fully shuffle")
def _(images, labels, count, batch_size):
    return flipped(Dataset.zip(images, labels).cache().shuffle(100_000)).batch(batch_size)


@wrong("mirrored_batches", says="cannot fully shuffle")
def _(images, labels, count, batch_size):
    return flipped(Dataset.zip(images, labels).cache().shuffle(100)).batch(batch_size)


def table(raw):
    with Path(raw, "labels.csv").open(encoding="utf-8", newline="") as file:
        return {row["Filenames"]: row["labels"].split(",") for row in csv.DictReader(file)}


def decodes(path):
    try:
        return Image.open(io.BytesIO(path.read_bytes())).load() is not None
    except OSError:
        return False


def opens(path):
    return path.is_file() and path.read_bytes().startswith(b"\xff\xd8")


def in_colour(path):
    return decodes(path) and Image.open(io.BytesIO(path.read_bytes())).mode == "RGB"


def usable(raw, names=None, is_good=decodes, key=Path.read_bytes):
    firsts = {}
    for name in names or table(raw):
        if is_good(path := Path(raw, "images", name)):
            firsts.setdefault(key(path), name)
    return list(firsts.values())


right("usable_scenes")(usable)


@right("usable_scenes")
def _(raw):
    return tuple(usable(raw, key=lambda path: hashlib.md5(path.read_bytes()).digest()))


@wrong("usable_scenes", says="cut short")
def _(raw):
    return usable(raw, is_good=opens)


@wrong("usable_scenes", says="same bytes")
def _(raw):
    return usable(raw, key=str)


@wrong("usable_scenes", says="is missing")
def _(raw):
    return usable(raw, key=lambda path: path.stat().st_size)


@wrong("usable_scenes", says="It is grey")
def _(raw):
    return usable(raw, is_good=in_colour)


@wrong("usable_scenes", says="keep the first")
def _(raw):
    return usable(raw, list(table(raw))[::-1])[::-1]


@wrong("usable_scenes", says="no row in the table")
def _(raw):
    paths = sorted(Path(raw, "images").iterdir(), key=lambda path: int(path.stem))
    return usable(raw, [path.name for path in paths])


@wrong("usable_scenes", says="table's order")
def _(raw):
    return sorted(usable(raw))


@wrong("usable_scenes", says="not paths")
def _(raw):
    return [str(Path(raw, "images", name)) for name in usable(raw)]


def rows_of(raw, class_names, names=None):
    labels = table(raw)
    return [
        (Path(raw, "images", name).read_bytes(), [c in labels[name] for c in class_names])
        for name in names or usable(raw)
    ]


def packed(rows, shards, count=3):
    """Records of five bytes of label, and then the JPEG."""
    paths = [f"{shards}/{shard}.tfrec" for shard in range(count)]
    for shard, path in enumerate(paths):
        with tf.io.TFRecordWriter(path) as writer:
            for file, label in rows[shard::count]:
                writer.write(bytes(label) + file)
    return tf.data.TFRecordDataset(paths)


def unpacked(records, size, divisor=255):
    def parse(record):
        image = tf.io.decode_jpeg(tf.strings.substr(record, 5, -1), channels=3)
        label = tf.io.decode_raw(tf.strings.substr(record, 0, 5), tf.uint8)
        return tf.image.resize(image, [size, size]) / divisor, tf.cast(label, tf.float32)

    return records.map(parse).map(lambda image, label: (image, tf.ensure_shape(label, [5])))


@right("scene_pipeline")
def _(raw, shards, class_names, size, batch_size):
    rows = rows_of(raw, class_names)
    random.Random(0).shuffle(rows)
    return unpacked(packed(rows, shards), size).cache().shuffle(len(rows)).batch(batch_size)


@right("scene_pipeline")
def _(raw, shards, class_names, size, batch_size):
    def shrunk(file):
        small = io.BytesIO()
        Image.open(io.BytesIO(file)).convert("RGB").resize((size, size)).save(small, "JPEG")
        return small.getvalue()

    rows = [(shrunk(file), label) for file, label in rows_of(raw, class_names)]
    packed(rows, shards, 2)
    files = Dataset.list_files(f"{shards}/*.tfrec")
    records = files.interleave(tf.data.TFRecordDataset, cycle_length=2).shuffle(1000)
    return unpacked(records, size).batch(batch_size).prefetch(2)


@right("scene_pipeline")
def _(raw, shards, class_names, size, batch_size):
    def without_shapes(*batch):
        return tuple(tf.io.parse_tensor(tf.io.serialize_tensor(part), tf.float32) for part in batch)

    return pipeline(rows_of(raw, class_names), shards, size, batch_size).map(without_shapes)


def pipeline(rows, shards, size, batch_size, buffer=1000, count=3, divisor=255):
    return unpacked(packed(rows, shards, count).shuffle(buffer), size, divisor).batch(batch_size)


@wrong("scene_pipeline", says="same bytes")
def _(raw, shards, class_names, size, batch_size):
    return pipeline(rows_of(raw, class_names, usable(raw, key=str)), shards, size, batch_size)


@wrong("scene_pipeline", says="It is grey")
def _(raw, shards, class_names, size, batch_size):
    names = usable(raw, is_good=in_colour)
    return pipeline(rows_of(raw, class_names, names), shards, size, batch_size)


@wrong("scene_pipeline", says="alphabetical")
def _(raw, shards, class_names, size, batch_size):
    return pipeline(rows_of(raw, sorted(class_names)), shards, size, batch_size)


@wrong("scene_pipeline", says="by name")
def _(raw, shards, class_names, size, batch_size):
    files, labels = zip(*rows_of(raw, class_names), strict=True)
    return pipeline(list(zip(files, labels[::-1], strict=True)), shards, size, batch_size)


@wrong("scene_pipeline", says="still in 0..255")
def _(raw, shards, class_names, size, batch_size):
    return pipeline(rows_of(raw, class_names), shards, size, batch_size, divisor=1)


@wrong("scene_pipeline", says="two or more shards")
def _(raw, shards, class_names, size, batch_size):
    return pipeline(rows_of(raw, class_names), shards, size, batch_size, count=1)


@wrong("scene_pipeline", says="held in memory")
def _(raw, shards, class_names, size, batch_size):
    records = list(packed(rows_of(raw, class_names), shards).as_numpy_iterator())
    return unpacked(Dataset.from_tensor_slices(records).shuffle(1000), size).batch(batch_size)


@wrong("scene_pipeline", says="`raw` deleted")
def _(raw, shards, class_names, size, batch_size):
    packed(rows_of(raw, class_names), shards)
    paths = Dataset.from_tensor_slices([f"{raw}/images/{name}" for name in usable(raw)])
    return unpacked(paths.map(tf.io.read_file), size).batch(batch_size)


@wrong("scene_pipeline", says="short last batch")
def _(raw, shards, class_names, size, batch_size):
    records = packed(rows_of(raw, class_names), shards).shuffle(1000)
    return unpacked(records, size).batch(batch_size, drop_remainder=True)


@wrong("scene_pipeline", says="buffer")
def _(raw, shards, class_names, size, batch_size):
    return pipeline(rows_of(raw, class_names), shards, size, batch_size, buffer=32)


@wrong("scene_pipeline", says="cannot fully shuffle 1,000")
def _(raw, shards, class_names, size, batch_size):
    return pipeline(rows_of(raw, class_names), shards, size, batch_size, buffer=500)
