"""Finished jobs with known true labels: recorded in a folder, or simulated."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from backend.files.answers import read_recording
from backend.files.items import read_items
from strategies.job import NONE, Answers, Floats, Ints, Job, Scale, Truth


@dataclass(frozen=True)
class Dataset:
    name: str
    job: Job  # with every answer that could be asked for
    features: Floats | None
    truth: Ints  # NONE where unknown

    def accuracy(self, labels: Ints) -> float:
        return float((labels == self.truth)[self.truth != NONE].mean())

    def first(self, tasks: int) -> Dataset:
        tasks = min(tasks, self.job.tasks)
        answers = self.job.answers.take(np.flatnonzero(self.job.answers.task < tasks))
        job = replace(self.job, keys=self.job.keys[:tasks], answers=answers, truth=Truth.unknown(tasks))
        return Dataset(self.name, job, None if self.features is None else self.features[:tasks], self.truth[:tasks])


def load(folder: Path) -> Dataset:
    """From answers.csv, truth.csv (`task,label`) and, if it is there, items.csv."""
    recording = read_recording(folder / "answers.csv")
    with (folder / "truth.csv").open(newline="", encoding="utf-8") as lines:
        known = {row["task"]: row["label"] for row in csv.DictReader(lines)}
    number = {name: place for place, name in enumerate(recording.questions[0].classes)}
    truth = np.array([number.get(known.get(task, ""), NONE) for task in recording.tasks])
    items = folder / "items.csv"
    features = read_items(items, recording.tasks).features if items.exists() else None
    return Dataset(folder.name, recording.job, features, truth)


def simulate(
    accuracies: Sequence[float], tasks: int, classes: int = 2, seed: int = 0, rated: bool = False, signal: float = 0
) -> Dataset:
    """A simulated team in which everyone answers every task, and errs independently.

    rated: answers carry 1 to 5 stars, more when they are right and not by a guess.
    signal: how far apart the classes lie in the features, in standard deviations; at 0 there are no features.
    """
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=tasks)
    task, person = np.divmod(np.arange(tasks * len(accuracies)), len(accuracies))
    right = random.random(len(task)) < np.array(accuracies)[person]
    label = np.where(right, truth[task], (truth[task] + random.integers(1, classes, len(task))) % classes)
    knows = right & (np.array(accuracies)[person] > 1 / classes)
    stars = random.normal(2.5 + knows, 1.1).round().clip(1, 5) if rated else np.full(len(task), np.nan)
    answers, scale = Answers(task, person, label, stars), Scale(1, 5, False) if rated else None
    job = Job(np.arange(tasks), len(accuracies), classes, answers, scale, Truth.unknown(tasks))
    features = random.normal(size=(tasks, classes + 3)) + signal / np.sqrt(2) * np.eye(classes, classes + 3)[truth]
    return Dataset("simulated", job, features if signal else None, truth)
