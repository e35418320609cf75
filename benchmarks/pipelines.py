"""Chapters 06 and 08's own code beside other ways to load images, as markdown tables.

    python -m benchmarks.pipelines DATA

DATA holds `flowers/` (a folder per class) and `miml_dataset/`. Every method runs in processes of
its own, on files that the system has already cached, and gives shuffled float32 batches of 32.
It needs torch and psutil.
"""

import argparse
import csv
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np
import psutil
from PIL import Image

from benchmarks.cells import run_cells
from tfcourse import quiet
from tfcourse.datasets import folders

AUTHORING = Path(__file__).parents[1] / "authoring"
BATCH = 32
EPOCHS = 10
# The methods take turns this many times, and each figure is the median.
ROUNDS = 5
# A method stops early once it has taken this long, and its ten epochs are then estimated.
ENOUGH_SECONDS = 8
SIZES = {"flowers": 96, "miml_dataset": 32}


@dataclass
class Job:
    root: Path
    paths: list[str]
    labels: list[int]  # For MIML, an image's five flags as the bits of one number.
    size: int
    scratch: Path


def make_job(root: Path, times: int, scratch: Path) -> Job:
    """`times` lists every file that many times, to stand for a larger data set."""
    if root.name == "flowers":
        classes = folders.survey(root).classes.values()
        rows = [(path, label) for label, paths in enumerate(classes) for path in paths]
    else:
        with (root / "miml_labels_1.csv").open(encoding="utf-8", newline="") as file:
            table = list(csv.reader(file))[1:]
        rows = [(root / "images" / name, int("".join(flags), 2)) for name, *flags in table]
    rows *= times
    paths, labels = [str(path) for path, _ in rows], [label for _, label in rows]
    return Job(root, paths, labels, SIZES[root.name], scratch)


class TensorFlowMethods:
    """Making one does the imports and TensorFlow's first op, so that no method is timed on them."""

    def __init__(self, job: Job) -> None:
        quiet.import_tensorflow()
        import keras
        import pandas
        import tensorflow as tf

        self.job, self.tf, self.keras, self.pandas = job, tf, keras, pandas
        self.solutions = {
            name: value
            for chapter in ("06_miml_multilabel", "08_performance")
            for name, value in runpy.run_path(str(AUTHORING / chapter / "exercises.py")).items()
        }
        self.lesson_06 = run_cells("06_miml_multilabel", "definitions", {"tf": tf})
        list(tf.data.Dataset.range(2).map(lambda number: number + 1).batch(2))

    def _resized(self, path: Any) -> Any:
        tf, size = self.tf, self.job.size
        return tf.image.resize(tf.io.decode_jpeg(tf.io.read_file(path), channels=3), [size, size])

    def _rows(self) -> Any:
        return self.tf.data.Dataset.from_tensor_slices((self.job.paths, self.job.labels))

    def _usual_stages(self, rows: Any, load: Callable[..., Any]) -> Any:
        tuned = self.tf.data.AUTOTUNE
        return rows.shuffle(len(rows)).map(load, tuned).batch(BATCH).prefetch(tuned)

    def usual(self) -> Any:
        def load(path: Any, label: Any) -> Any:
            return self._resized(path) / 255, label

        return self._usual_stages(self._rows(), load)

    def _joined_beforehand(self) -> tuple[Any, Callable[..., Any]]:
        def load(path: Any, label: Any) -> Any:
            return self.lesson_06["load_small"](path, self.job.size), label

        return self.solutions["flag_rows"](str(self.job.root / "miml_labels_1.csv")), load

    def chapter_06(self) -> Any:
        return self.lesson_06["quick_batches"](*self._joined_beforehand())

    def chapter_06_autotuned(self) -> Any:
        return self._usual_stages(*self._joined_beforehand())

    def _pandas_look_up(self) -> Callable[[Any], Any]:
        if self.job.root.name == "flowers":
            names = [Path(path).name for path in self.job.paths]
            table = self.pandas.DataFrame({"Filenames": names, "label": self.job.labels})
        else:
            table = self.pandas.read_csv(self.job.root / "miml_labels_1.csv")

        columns = list(table.columns[1:])

        def look_up(name: Any) -> Any:
            return table[table["Filenames"] == name][columns].to_numpy("float32")[0]

        return look_up

    def _loaded_in_python(self) -> tuple[Any, Callable[..., Any]]:
        """The way of MIML tutorials: all of the loading in Python, and a tensor given to pandas."""
        tf, look_up = self.tf, self._pandas_look_up()

        def in_python(path: Any) -> Any:
            return self._resized(path) / 255, look_up(tf.strings.split(path, os.sep)[-1])

        def load(path: Any, _: Any) -> Any:
            return tuple(tf.py_function(in_python, [path], [tf.float32] * 2))

        return self._rows(), load

    def all_in_py_function(self) -> Any:
        return self._usual_stages(*self._loaded_in_python())

    def all_in_py_function_untuned(self) -> Any:
        return self.lesson_06["quick_batches"](*self._loaded_in_python())

    def py_function(self) -> Any:
        """The least that can go into Python: the lookup alone, given a `str`."""
        look_up = self._pandas_look_up()

        def in_python(path: Any) -> Any:
            return look_up(Path(path.numpy().decode()).name)

        def load(path: Any, _: Any) -> Any:
            label = self.tf.py_function(in_python, [path], self.tf.float32)
            return self._resized(path) / 255, label

        return self._usual_stages(self._rows(), load)

    def _cached(self, filename: str, buffer_size: int) -> Any:
        """Caches uint8, which is both smaller and faster than float32 on disk."""
        tf, tuned = self.tf, self.tf.data.AUTOTUNE
        return (
            self._rows()
            .shuffle(len(self.job.paths))
            .map(lambda path, y: (tf.cast(tf.round(self._resized(path)), tf.uint8), y), tuned)
            .cache(filename)
            .shuffle(buffer_size)
            .batch(BATCH)
            .map(lambda images, y: (tf.image.convert_image_dtype(images, tf.float32), y), tuned)
            .prefetch(tuned)
        )

    def file_cache(self) -> Any:
        return self._cached(str(self.job.scratch / "cache"), 512)

    def memory_cache(self) -> Any:
        return self._cached("", len(self.job.paths))

    def from_directory(self) -> Any:
        in_its_order = [y for _, y in sorted(zip(self.job.paths, self.job.labels, strict=True))]
        batches = self.keras.utils.image_dataset_from_directory(
            self.job.root,
            labels="inferred" if self.job.root.name == "flowers" else in_its_order,
            batch_size=BATCH,
            image_size=(self.job.size, self.job.size),
            verbose=False,
        )
        return batches.map(lambda images, y: (images / 255, y)).prefetch(self.tf.data.AUTOTUNE)

    def packed(self) -> Any:
        job, folder = self.job, str(self.job.scratch)
        self.solutions["pack_images"](job.paths, job.labels, job.size, folder)
        return self.solutions["packed_batches"](folder, job.size, BATCH)

    def packed_ahead(self) -> Any:
        return self.packed().prefetch(2)


class TorchMethods:
    """Also the map-style dataset that the DataLoader reads."""

    def __init__(self, job: Job) -> None:
        import torch  # noqa: F401

        self.job = job

    def __len__(self) -> int:
        return len(self.job.paths)

    def __getitem__(self, place: int) -> Any:
        image = Image.open(self.job.paths[place]).convert("RGB")
        image = image.resize((self.job.size, self.job.size), Image.Resampling.BILINEAR)
        return np.asarray(image, np.float32) / 255, self.job.labels[place]

    def data_loader(self) -> Any:
        from torch.utils.data import DataLoader

        workers = psutil.cpu_count()
        return DataLoader(self, BATCH, shuffle=True, num_workers=workers, persistent_workers=True)


METHODS = {
    "all_in_py_function": "pandas and loading in `py_function`",
    "all_in_py_function_untuned": "pandas and loading in `py_function`, with chapter 06's stages",
    "py_function": "Only pandas in `py_function`",
    "chapter_06": "**Chapter 06: joined beforehand**",
    "chapter_06_autotuned": "Chapter 06, with the usual advice's stages",
    "usual": "The usual advice",
    "file_cache": "The usual advice, file cache",
    "memory_cache": "The usual advice, memory cache",
    "from_directory": "`image_dataset_from_directory`",
    "data_loader": "PyTorch `DataLoader`",
    "packed": "**Chapter 08: packed shards**",
    "packed_ahead": "Packed shards, then `prefetch`",
}
MIML_ONLY = {"all_in_py_function_untuned", "chapter_06", "chapter_06_autotuned"}


def count_images(batches: Iterable[Any]) -> int:
    return sum(labels.shape[0] for _, labels in batches)


def time_method(job: Job, method: str) -> dict[str, Any]:
    """The first epoch includes building the pipeline, and any packing."""
    build = getattr((TorchMethods if method == "data_loader" else TensorFlowMethods)(job), method)
    walls: list[float] = []
    processors: list[float] = []
    batches = None
    while len(walls) < 2 or (len(walls) < EPOCHS and sum(walls) < ENOUGH_SECONDS):
        wall, processor = time.perf_counter(), time.process_time()
        batches = build() if batches is None else batches
        count = count_images(batches)
        walls.append(time.perf_counter() - wall)
        processors.append(time.process_time() - processor)
        assert count == len(job.paths), f"{method} gave {count} of {len(job.paths)} images"
    later = median(walls[1:])
    return {
        "images": len(job.paths),
        "first": walls[0],
        "later": later,
        "later_processor": median(processors[1:]),
        "ten": sum(walls) + later * (EPOCHS - len(walls)),
        "estimated": len(walls) < EPOCHS,
        "disk": sum(path.stat().st_size for path in job.scratch.iterdir()),
        "workers": sum(child.memory_full_info().uss for child in psutil.Process().children()),
    }


def compare_contents(job: Job) -> dict[str, Any]:
    """Pixels and mixing of the packed shards and the usual advice. Each label is a file's place."""
    classes, job.labels = np.array(job.labels), list(range(len(job.paths)))
    methods = TensorFlowMethods(job)
    found: dict[str, Any] = {}
    pixels = []
    for method in ("usual", "packed"):
        batches = getattr(methods, method)()
        images, places = map(np.concatenate, zip(*batches.as_numpy_iterator(), strict=True))
        pixels.append(images[np.argsort(places)])
        epochs = [[places.numpy() for _, places in batches] for _ in range(4)]
        mates = [{pair for b in e for pair in combinations(sorted(b), 2)} for e in epochs]
        found[method] = {
            "classes": mean(len(set(classes[b])) for e in epochs for b in e if len(b) == BATCH),
            "mates": mean(len(a & b) / len(a) for a, b in combinations(mates, 2)),
        }
    return found | {"pixels": float(np.abs(pixels[0] - pixels[1]).max() * 255)}


def in_own_process(root: Path, method: str, times: int = 1) -> dict[str, Any]:
    """What the process reports, and its peak memory, sampled from here."""
    options = ["--only", method, "--times", str(times)]
    command = [sys.executable, "-m", __spec__.name, str(root), *options]
    with tempfile.TemporaryFile() as log:
        child = psutil.Popen(command, stdout=subprocess.PIPE, stderr=log)
        peak = 0
        while child.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, child.memory_info().rss)
            time.sleep(0.02)
        if child.returncode:
            log.seek(0)
            sys.exit(f"{method} failed:\n{log.read().decode(errors='replace')}")
    found: dict[str, Any] = json.loads(child.communicate()[0])
    return found | {"memory": peak + found.get("workers", 0)}


def medians(rounds: list[dict[str, Any]]) -> dict[str, Any]:
    return {key: median(found[key] for found in rounds) for key in rounds[0]}


def ratio(slow: list[dict[str, Any]], fast: list[dict[str, Any]], key: str) -> str:
    """The ratio of the medians, with the lowest and highest of any one round."""
    each = [a[key] / b[key] for a, b in zip(slow, fast, strict=True)]
    return f"{medians(slow)[key] / medians(fast)[key]:.1f}× ({min(each):.1f} to {max(each):.1f})"


def table_row(name: str, found: dict[str, Any], usual: dict[str, Any]) -> str:
    rate = found["images"] / found["later"]
    cells = [
        name,
        f"{found['first']:.2f}",
        f"{found['later']:.3f}",
        f"{rate:,.0f}",
        f"{rate / (usual['images'] / usual['later']):.2f}×",
        f"{'≈ ' * found['estimated']}{found['ten']:.2f}",
        f"{found['memory'] / 1e6:,.0f}",
        f"{found['disk'] / 1e6:,.1f}" if found["disk"] else "0",
    ]
    return f"| {' | '.join(cells)} |"


def report(root: Path) -> None:
    job = make_job(root, 1, Path())
    originals = sum(len(Path(path).read_bytes()) for path in job.paths)
    is_miml = root.name == "miml_dataset"
    found: dict[str, list[dict[str, Any]]] = {
        m: [] for m in METHODS if is_miml or m not in MIML_ONLY
    }
    for _ in range(ROUNDS):
        for method, rounds in found.items():
            rounds.append(in_own_process(root, method))
    usual, packed = found["usual"], found["packed"]
    print(
        f"### {root.name}: {len(job.paths):,} files, {originals / 1e6:.0f} MB, at {job.size} px\n"
    )
    print(
        "| Method | First pass (s) | Later epoch (s) | Images a second | Against the usual advice "
        "| Ten epochs (s) | Peak memory (MB) | Written to disk (MB) |\n|---|" + "--:|" * 7
    )
    for method, rounds in found.items():
        print(table_row(METHODS[method], medians(rounds), medians(usual)))
    if not is_miml:
        for method in ("memory_cache", "packed"):
            larger = in_own_process(root, method, times=10)
            print(table_row(f"{METHODS[method]}, ten times the data", larger, medians(usual)))

    contents = in_own_process(root, "contents")
    ours, full = contents["packed"], contents["usual"]
    print(
        f"\n- Packed shards against the usual advice: {ratio(usual, packed, 'later')} on a later "
        f"epoch, {ratio(usual, packed, 'later_processor')} by processor time, and "
        f"{ratio(usual, packed, 'ten')} on ten epochs with packing."
        f"\n- Their pixels differ by at most {contents['pixels']:.2f} of 255."
        f"\n- A batch holds {ours['classes']:.2f} different labels, and {ours['mates']:.0%} of "
        f"batch-mates meet again in another epoch. A full shuffle gives {full['classes']:.2f} and "
        f"{full['mates']:.0%}."
    )
    if is_miml:
        for slow in (method for method in found if "py_function" in method):
            times = ratio(found[slow], found["chapter_06"], "first")
            print(f"- Chapter 06's first pass against “{METHODS[slow]}”: {times}.")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of flowers/ and miml_dataset/")
    parser.add_argument("--only", help=argparse.SUPPRESS)
    parser.add_argument("--times", type=int, default=1, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.only:
        with tempfile.TemporaryDirectory() as scratch:
            job = make_job(args.data, args.times, Path(scratch))
            contents = args.only == "contents"
            print(json.dumps(compare_contents(job) if contents else time_method(job, args.only)))
        return
    roots = [args.data / name for name in SIZES if (args.data / name).is_dir()]
    if not roots:
        parser.error(f"{args.data} holds neither flowers/ nor miml_dataset/")
    for root in roots:
        report(root)


if __name__ == "__main__":
    main()
