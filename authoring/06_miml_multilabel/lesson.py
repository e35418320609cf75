# %% [markdown]
# # 6. Many labels for one image
#
# Is a sunset over the sea an image of a sunset, or of the sea? It is both, so it cannot be filed
# in one class folder. In a **multi-label** data set the images lie together, and a table says
# what is in each.
#
# By the end you will be able to turn such a table into labels that a model can use, join it to the
# images in three ways, say what each costs, and split rows that arrive sorted.
#
# We use the layout of MIML, a set of 2,000 natural scenes collected by Zhi-Hua Zhou and Min-Ling
# Zhang. The scenes that come with the course are generated. If you have the real ones, register
# them with `tfcourse data add`, and set `DATA` to the name that it prints.

# %%
import tfcourse

tfcourse.setup()

import time
from pathlib import Path

import numpy as np
import pandas as pd
import tensorflow as tf

from tfcourse import datasets
from tfcourse.figures import multilabel as draw
from tfcourse.figures.images import grid
from tfcourse.showing import expected_error

DATA = None  # The generated scenes. Or the name under which `tfcourse data` lists your MIML.

# %% [markdown]
# ## Two ways to write the labels
#
# Beside the folder `images` lie two CSV files, which say the same thing.

# %%
root = datasets.scenes(DATA)

for name in ("miml_labels_1.csv", "miml_labels_2.csv"):
    print(name, *(root / name).read_text(encoding="utf-8").splitlines()[:4], sep="\n    ")

# %% [markdown]
# The first has a column for each label. The second lists the labels by name, in quotes when there
# is a comma among them. Those quotes are a good reason never to cut a CSV line at its commas
# yourself. We let pandas read both: a table of labels is small, even when its images are not.

# %%
flags = pd.read_csv(root / "miml_labels_1.csv")
lists = pd.read_csv(root / "miml_labels_2.csv")

class_names = list(flags.columns[1:])
labels = flags[class_names].to_numpy("float32")

print(class_names)
print(labels[:3])
print("shape:", labels.shape)

# %% [markdown]
# ## Multi-hot labels
#
# One integer cannot name two classes. Instead each image gets a vector with a place for every
# class, holding 1 where the class is present and 0 where it is not. That is a **multi-hot** label.
# We make it float32, because a model will compare it with its own five probabilities.
#
# The first file holds these vectors already. To make one from the second, compare every listed name
# with every class. Indexing with `[:, None]` stands the names up as a column, and comparing a
# column with a row gives a whole table.

# %%
listed = tf.strings.split("sunset,desert", ",")

print((listed[:, None] == class_names).numpy())

# %% [markdown]
# A class is present if there is a `True` anywhere in its column, which is what `reduce_any` asks.
# (`reduce_all` would ask whether they are all `True`.)

# %%
def to_multi_hot(text):
    matches = tf.strings.split(text, ",")[:, None] == class_names
    return tf.cast(tf.reduce_any(matches, axis=0), tf.float32)


from_lists = np.stack(
    list(
        tf.data.Dataset.from_tensor_slices(list(lists["labels"]))
        .map(to_multi_hot)
        .as_numpy_iterator()
    )
)
print("the two files agree:", np.array_equal(from_lists, labels))

# %% [markdown]
# To get back to names, the habit from single labels is `argmax`. **Predict:** what does it make of
# a desert at sunset?

# %%
label = to_multi_hot("desert,sunset")

print("argmax:      ", class_names[tf.argmax(label)])
print("boolean_mask:", tf.boolean_mask(class_names, label == 1).numpy())

# %% [markdown]
# `argmax` gives one place, so it loses every label but the first. `boolean_mask` keeps the items
# for which the mask is true, however many they are. `reduce_join` then makes one string of them.

# %%
def to_names(label):
    names = tf.boolean_mask(class_names, label == 1)
    return tf.strings.reduce_join(names, separator=", ").numpy().decode()


to_names(label)

# %% [markdown]
# ## Which labels go together?
#
# Multi-hot labels are easy to count. Their sum is the number of images with each label. And the
# table times its own transpose counts every *pair*, as a product of flags is 1 only when both are.

# %%
together = (labels.T @ labels).astype(int)

print("images with each label:       ", *labels.sum(axis=0).astype(int))
print("images with 1, 2 and 3 labels:", *np.bincount(labels.sum(axis=1).astype(int))[1:])

# %%
draw.co_occurrence(together, class_names)

# %% [markdown]
# The labels are not independent, and some pairs are rare. A model will have little to go on for
# those, however good the pipeline is.
#
# ## First join: ask pandas for each file
#
# Now each image must meet its row. The way that comes to mind first is to list the files, as in
# the last chapter, and look each one up in the table.

# %%
def look_up(file_name):
    row = flags[flags["Filenames"] == file_name]
    return row[class_names].to_numpy("float32")[0]


look_up(flags["Filenames"][1])

# %% [markdown]
# That is ordinary Python, which needs a real string, and inside `map` there is only a traced
# tensor. `tf.py_function(function, inputs, dtype)` is the way out. It puts a step into the pipeline
# that calls back into Python for every element, with tensors that do have a `.numpy()`. A file with
# no row would make the lookup fail, so we list only those that have one.

# %%
def label_by_pandas(path):
    def in_python(path):
        return look_up(Path(path.numpy().decode()).name)

    return tf.py_function(in_python, [path], tf.float32)


has_row = set(flags["Filenames"])
in_folder = sorted(path.name for path in (root / "images").iterdir() if path.name in has_row)

files = tf.data.Dataset.from_tensor_slices([str(root / "images" / name) for name in in_folder])
looked_up = files.map(label_by_pandas)

print(*looked_up.take(2).as_numpy_iterator())
print(looked_up.element_spec)

# %% [markdown]
# The labels are right, but look at the spec. We told TensorFlow the dtype, and it cannot see into
# Python to learn the shape. That does no harm until something asks for the shape, as Keras does
# with some of its training options:

# %%
with expected_error():
    looked_up.batch(32).element_spec.shape.as_list()

# %% [markdown]
# That message, or one about an "unknown rank", arrives far from the `py_function` that caused it.
# So state the shape straight away. `tf.ensure_shape` records it, and also checks each element
# against it.

# %%
def shaped_label_by_pandas(path):
    return tf.ensure_shape(label_by_pandas(path), [len(class_names)])


files.map(shaped_label_by_pandas).batch(32).element_spec

# %% [markdown]
# ## Second join: do it beforehand
#
# We began with the files, and so had to search for their rows. Begin with the *table*, and there is
# nothing to search for: each row has its file's name in it. Given a tuple, `from_tensor_slices`
# cuts both columns in step.

# %%
paths = [str(root / "images" / name) for name in flags["Filenames"]]

rows = tf.data.Dataset.from_tensor_slices((paths, labels))
rows.element_spec

# %% [markdown]
# It matters that the paths come from the table. A tempting short cut is to take them from the
# folder, and set them beside the table's labels. **Predict:** 1.jpg is first in both. What is
# second?

# %%
true_labels = flags.set_index("Filenames").loc[in_folder].to_numpy()

print("folder:", *in_folder[:5])
print("table: ", *flags["Filenames"][:5])
print(f"wrong labels: {(true_labels != labels).any(axis=1).mean():.0%}")

# %% [markdown]
# Names sort as text, so `10.jpg` comes before `2.jpg`. Most images would get another's label, and
# nothing would raise an error. Join by name, never by position.
#
# ## Third join: a lookup table
#
# Sometimes the files do come first: they may be a stream of new uploads, say. Then use a lookup
# table, as for the exchange rates in chapter 2. Its values must be scalars, so it maps a name to a
# row number, and `tf.gather` fetches that row.

# %%
row_of = tf.lookup.StaticHashTable(
    tf.lookup.KeyValueTensorInitializer(list(flags["Filenames"]), tf.range(len(flags))),
    default_value=-1,
)


def label_by_table(path):
    row = row_of.lookup(tf.strings.regex_replace(path, r".*[/\\]", ""))
    return tf.gather(labels, row)


print(*files.map(label_by_table).take(2).as_numpy_iterator())
print(files.map(label_by_table).element_spec)

# %% [markdown]
# The labels are the same, and the shape is known. Mind the default. `gather` refuses -1, so a file
# that is missing from the table raises an error; with 0, it would quietly get the first row's
# label.
#
# ## What each join costs
#
# Add the images, and time one pass of each pipeline. **Predict:** decoding a JPEG is real work,
# and finding a row is next to none. Can the join matter?

# %%
def load(path, size):
    image = tf.io.decode_image(tf.io.read_file(path), channels=3, expand_animations=False)
    return tf.image.resize(image, [size, size]) / 255


joins = {
    "pandas in py_function": files.map(lambda path: (load(path, 32), shaped_label_by_pandas(path))),
    "lookup table": files.map(lambda path: (load(path, 32), label_by_table(path))),
    "joined beforehand": rows.map(lambda path, label: (load(path, 32), label)),
}

# %%
def images_a_second(examples):
    start = time.perf_counter()
    count = sum(len(images) for images, _ in examples.batch(32))
    return count / (time.perf_counter() - start)


draw.join_speeds({name: images_a_second(examples) for name, examples in joins.items()})

# %% [markdown]
# It matters more than everything else together. pandas searches the whole table and builds two new
# ones for every image, and Python runs one such call at a time, however many cores there are. The
# other two pipelines never leave TensorFlow, though the lookup table still has a name to cut out
# and find for each image.
#
# Keep `py_function` for work that only a Python library can do. If the answer can be worked out
# before the pipeline starts, work it out then.
#
# ## Decode less
#
# With the join out of the way, most of the time goes into decoding pixels that `resize` then throws
# away. A JPEG can be decoded straight to a half, a quarter or an eighth of its height and width,
# which is less work. `decode_jpeg` calls that the `ratio`.

# %%
photo = str(datasets.path("photos") / "cat.jpg")

for ratio in (1, 2, 4, 8):
    print(f"ratio={ratio}:", tf.io.decode_jpeg(tf.io.read_file(photo), ratio=ratio).shape)

# %% [markdown]
# Even an eighth of this photograph is more than the 32 pixels that we want. But images come in all
# sizes and formats, so let each file choose. `is_jpeg` and `extract_jpeg_shape` look only at a
# file's first bytes, and AutoGraph takes care of the `if`, as in chapter 2.

# %% tags=["definitions"]
def load_small(path, size):
    encoded = tf.io.read_file(path)
    if tf.io.is_jpeg(encoded) and tf.reduce_min(tf.io.extract_jpeg_shape(encoded)[:2]) >= 8 * size:
        image = tf.io.decode_jpeg(encoded, channels=3, ratio=8)
    else:
        image = tf.io.decode_image(encoded, channels=3, expand_animations=False)
    return tf.image.resize(image, [size, size]) / 255

# %% [markdown]
# **Predict:** a generated scene is about 100 pixels high. What would become of it without the `if`?

# %%
def load_eighth(path, size):
    image = tf.io.decode_jpeg(tf.io.read_file(path), channels=3, ratio=8)
    return tf.image.resize(image, [size, size]) / 255


def three_ways(path):
    return load(path, 32), load_eighth(path, 32), load_small(path, 32)


scene = str(datasets.path("scenes") / "images" / "300.jpg")
large, small = tf.data.Dataset.from_tensor_slices([photo, scene]).map(three_ways)

grid(
    "Decoding at an eighth suits a large image, and blurs a small one",
    [*large, *small],
    ["load", "load_eighth", "load_small"] * 2,
    columns=3,
    row_names=["large file", "small file"],
)

# %% [markdown]
# An eighth of the scene is too few pixels, and `resize` can only stretch them. The cat has pixels
# to spare. It even comes out smoother, because the decoder averages each block of pixels, where
# `resize` picks a few and skips the rest. So the result does differ from `load`'s: use the same
# loader to train a model and to predict with it.
#
# The whole file must still be read, so the saving is modest. Two settings save a little more, and
# chapter 8 has much to say about both. `num_parallel_calls` lets `map` work on several elements at
# once. With `autotune` off, TensorFlow does not adjust the pipeline while it runs: on so short a
# pass, the adjusting costs more than it saves. (`len(rows)` is the cardinality as a Python integer.
# Where that is unknown, `len` raises an error.)

# %% tags=["definitions"]
def quick_batches(rows, loader):
    options = tf.data.Options()
    options.autotune.enabled = False
    return (
        rows
        .shuffle(len(rows))
        .map(loader, num_parallel_calls=8)
        .batch(32)
        .with_options(options)
    )

# %%
quick = quick_batches(rows, lambda path, label: (load_small(path, 32), label))

print(sum(len(images) for images, _ in quick), "images in", len(quick), "batches")

# %% [markdown]
# Every image is there. The [timings on the real MIML](../docs/performance.md) set this pipeline
# beside `py_function`, and nearly all of its lead comes from staying out of Python. From here on we
# want larger images, and go back to `load`.
#
# ## Try it on ten examples
#
# Before you trust a pipeline with everything, run it on ten elements and look at them.

# %%
for _, label in rows.take(10):
    print(to_names(label))

# %% [markdown]
# Ten deserts. The rows are sorted by label, so the first ten say nothing about the rest. Take ten
# from all over instead.

# %%
ten = list(
    rows.shuffle(len(rows), seed=4)
    .take(10)
    .map(lambda path, label: (load(path, 96), label))
)

captions = [f"{to_names(label)}\n{label.numpy().astype(int)}" for _, label in ten]
grid("Each image has a 1 for everything that is in it", [image for image, _ in ten], captions, 5)

# %% [markdown]
# ## Split sorted rows
#
# That sorting has a second consequence. **Predict:** if we train on the first 80% of the rows and
# test on the rest, what is in the test set?

# %%
cut = int(0.8 * len(rows))


def label_counts(part):
    total = part.reduce(tf.zeros(len(class_names)), lambda so_far, row: so_far + row[1])
    return dict(zip(class_names, total.numpy().astype(int).tolist(), strict=True))


print("train:", label_counts(rows.take(cut)))
print("test: ", label_counts(rows.skip(cut)))

# %% [markdown]
# Every test image has trees in it, and the model would have met trees only as an extra in other
# scenes. Nothing leaks, and the score would still mean nothing.
#
# Shuffle once before the cut, as in the last chapter. Paths and labels are one element by now, so
# they stay together.

# %%
mixed = rows.shuffle(len(rows), seed=1, reshuffle_each_iteration=False)

print("train:", label_counts(mixed.take(cut)))
print("test: ", label_counts(mixed.skip(cut)))

# %%
mixed_labels = np.stack([label for _, label in mixed.as_numpy_iterator()])

draw.rows_and_cut({"As in the file": labels, "Shuffled once": mixed_labels}, class_names, cut)

# %% [markdown]
# Here, then, is the whole pipeline. The training set gets a second shuffle, which does change with
# every epoch.

# %%
def load_row(path, label):
    return load(path, 96), label


train = (
    mixed.take(cut)
    .shuffle(cut)
    .map(load_row)
    .batch(32)
)
test = (
    mixed.skip(cut)
    .map(load_row)
    .batch(32)
)

for name, part in [("train", train), ("test", test)]:
    images, batch_labels = next(iter(part))
    print(f"{name}: {len(part)} batches, images {images.shape}, labels {batch_labels.shape}")

# %% [markdown]
# In chapter 13 a model learns from batches like these.
#
# ## Recap
#
# | To | Write |
# |---|---|
# | Go from names to multi-hot | `tf.reduce_any(names[:, None] == class_names, axis=0)`, then cast |
# | Go back to names | `tf.boolean_mask(class_names, label == 1)` |
# | Join a table to its files | `from_tensor_slices((paths, labels))`, both from the table |
# | Find a row inside `map` | `StaticHashTable` for its number, then `tf.gather` |
# | Make a small image from a large JPEG | `tf.io.decode_jpeg(encoded, channels=3, ratio=8)` |
# | Call Python inside `map` | `tf.py_function`, then `tf.ensure_shape` |
#
# - Join by name, and beforehand if you can.
# - `py_function` is slow and loses shapes.
# - Look at how the rows are ordered before you sample or split them.
#
# Now try [the exercises](../exercises/06_miml_multilabel.ipynb). In
# [the next chapter](07_tfrecords.ipynb) images and labels go into one file, and need no joining.
