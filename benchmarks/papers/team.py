"""A team of simulated oracles as a finished job, which `replay` can ask."""

import numpy as np

from benchmarks.datasets import Dataset
from strategies.job import Answers, Floats, Ints, Job, Scale, Truth


def answered_by_all(
    name: str, features: Floats, truth: Ints, classes: int, labels: Ints, confidence: Floats | None = None
) -> Dataset:
    """labels, confidence: (tasks, oracles). A confidence is a probability."""
    tasks, oracles = labels.shape
    task, oracle = np.divmod(np.arange(labels.size), oracles)
    stated = np.full(labels.size, np.nan) if confidence is None else confidence.ravel()
    answers, scale = Answers(task, oracle, labels.ravel(), stated), None if confidence is None else Scale(0, 1, True)
    return Dataset(name, Job(np.arange(tasks), oracles, classes, answers, scale, Truth.unknown(tasks)), features, truth)
