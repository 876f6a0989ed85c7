"""The share of right labels in the export when the money runs out, and how honest the model's labels are."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from benchmarks.datasets import Dataset
from benchmarks.money.runs import finish
from benchmarks.tables import markdown
from strategies.defaults import SELECTIONS
from strategies.job import NONE, Bools, Floats, Policy, Status
from strategies.money import Terms

BUDGETS = (0.15, 0.4, 1.0, 1.6)  # answers a task
METHODS = (None, *SELECTIONS)
BANDS = (0, 0.6, 0.7, 0.8, 0.9, 0.97, 1)


class Outcome(NamedTuple):
    accuracy: Floats  # (methods, budgets); a task without a label is wrong
    certainty: Floats  # of each task that the default left to the model, at all budgets
    right: Bools


def measure(dataset: Dataset, seed: int, equal_pace: bool) -> Outcome:
    accuracy, certainty, right = np.zeros((len(METHODS), len(BUDGETS))), [], []
    for row, column in np.ndindex(accuracy.shape):
        terms = Terms(np.ones(dataset.job.annotators), round(BUDGETS[column] * dataset.job.tasks))
        verdicts = finish(dataset, Policy(seed=seed, selection=METHODS[row]), terms, equal_pace)[1].verdicts
        accuracy[row, column] = dataset.accuracy(verdicts.label)
        if METHODS[row] is None:
            by_model = (verdicts.status == Status.MODEL) & (dataset.truth != NONE)
            certainty.append(verdicts.certainty[by_model])
            right.append((verdicts.label == dataset.truth)[by_model])
    return Outcome(accuracy, np.concatenate(certainty), np.concatenate(right))


def report(names: list[str], runs: list[list[Outcome]]) -> str:
    jobs = np.array([[run.accuracy for run in job] for job in runs]).mean(axis=1)
    rows = [(f"all: {method or 'default'}", mean) for method, mean in zip(METHODS, jobs.mean(axis=0), strict=True)]
    rows += [(f"{name}: default", job[0]) for name, job in zip(names, jobs, strict=True)]
    accuracy = markdown(
        ["answers a task", *map(str, BUDGETS)], ([name, *(f"{share:.1%}" for share in row)] for name, row in rows)
    )
    certainty = np.concatenate([run.certainty for job in runs for run in job])
    right = np.concatenate([run.right for job in runs for run in job])
    bands = [
        [f"{low} to {high}", f"{within.sum():,}", f"{certainty[within].mean():.1%}", f"{right[within].mean():.1%}"]
        for low, high in pairwise(BANDS)
        if (within := (certainty > low) & (certainty <= high)).any()
    ]
    return f"{accuracy}\n\n{markdown(['certainty of a model label', 'tasks', 'mean', 'right'], bands)}"
