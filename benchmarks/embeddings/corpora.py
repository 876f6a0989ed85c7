"""Real texts and images with known classes, from installed packages or from a table."""

import csv
import gzip
import io
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits

from backend.features.pretrained import Medium
from backend.files.answers import read_recording
from benchmarks.datasets import Dataset, load, simulate

TASKS = 500
TEAM = (0.9, 0.85, 0.8, 0.8, 0.75, 0.7, 0.6)  # how often each simulated annotator is right

_FASHION = Path("/usr/share/datasets/fashion-mnist")
_CLIP_ART = Path("/usr/share/openclipart/png")
_SUBJECTS = ("animals", "food", "people", "tools", "transportation")
_SECTIONS = ("admin", "games", "graphics", "mail", "net", "science", "sound", "text")


@dataclass(frozen=True)
class Corpus:
    name: str
    kind: Medium
    values: list[str]  # a text for each task, or a key of `files`
    classes: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    recorded: Dataset | None = None

    def dataset(self, seed: int) -> Dataset:
        """With the recorded answers, or else a simulated team's, whose errors have nothing to do with the content."""
        if self.recorded:
            return self.recorded
        names, truth = np.unique(self.classes, return_inverse=True)
        drawn = simulate(TEAM, len(truth), len(names), seed, rated=True)
        answers = drawn.job.answers
        labels = (answers.label + (truth - drawn.truth)[answers.task]) % len(names)
        return replace(drawn, job=replace(drawn.job, answers=replace(answers, label=labels)), truth=truth)


def digits() -> Corpus:
    data = load_digits()
    return _images("Digits", (255 - 15 * data.images).astype(np.uint8), data.target.tolist())


def fashion() -> Corpus:
    pixels, labels = (
        gzip.decompress((_FASHION / f"t10k-{part}-ubyte.gz").read_bytes()) for part in ("images-idx3", "labels-idx1")
    )
    return _images("Fashion-MNIST", np.frombuffer(pixels, np.uint8, offset=16).reshape(-1, 28, 28), list(labels[8:]))


def clip_art() -> Corpus:
    found = [
        (path, subject)
        for subject in _SUBJECTS
        for path in sorted((_CLIP_ART / subject).rglob("*.png"))
        if not path.is_symlink()  # one drawing under several subjects
    ]
    chosen = [found[row] for row in _sample(len(found))]
    files = {str(path): path.read_bytes() for path, _ in chosen}
    return Corpus("Clip art", "image", list(files), [subject for _, subject in chosen], files)


def packages() -> Corpus:
    """The one-line descriptions of Debian's packages, by section."""
    listing = subprocess.run(["apt-cache", "dumpavail"], capture_output=True, text=True, check=True).stdout
    records = (dict(re.findall(r"^(\w+): (.*)", record, re.M)) for record in sorted(listing.split("\n\n")))
    # One package of each source, as its siblings have nearly the same description.
    sources = {record.get("Source", record.get("Package", "")).partition(" ")[0]: record for record in records}
    pairs = [(one["Description"], one["Section"]) for one in sources.values() if one.get("Section") in _SECTIONS]
    return _texts("Package descriptions", pairs)


def table(path: Path, text: str, label: str) -> Corpus:
    return _texts(path.stem, [(row[text], row[label]) for row in _rows(path) if row[text] and row[label]])


def crowd(folder: Path) -> Corpus:
    """From answers.csv, truth.csv and an items.csv of `task,text`."""
    texts = {row["task"]: row["text"] for row in _rows(folder / "items.csv")}
    tasks = read_recording(folder / "answers.csv").tasks
    return Corpus(folder.name, "text", [texts[task] for task in tasks], recorded=load(folder))


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as lines:
        return list(csv.DictReader(lines))


def _sample(count: int) -> list[int]:
    return [int(row) for row in np.random.default_rng(0).permutation(count)[:TASKS]]


def _texts(name: str, pairs: Sequence[tuple[str, str]]) -> Corpus:
    chosen = [pairs[row] for row in _sample(len(pairs))]
    return Corpus(name, "text", [text for text, _ in chosen], [label for _, label in chosen])


def _images(name: str, pixels: np.ndarray, classes: Sequence[int]) -> Corpus:
    files = {}
    for row in _sample(len(pixels)):
        Image.fromarray(pixels[row]).save(png := io.BytesIO(), "PNG")
        files[str(row)] = png.getvalue()
    return Corpus(name, "image", list(files), [str(classes[int(row)]) for row in files], files)
