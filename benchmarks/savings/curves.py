"""Accuracy against answers per task."""

from collections import deque
from typing import NamedTuple

import numpy as np

from benchmarks.datasets import Dataset
from benchmarks.equal_pace import until_finished
from strategies.job import Policy
from strategies.planner import Planner
from strategies.replay import replay

MOST_ANSWERS, MAX_LOAD = 9, 3.0
TARGETS = (0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.995, 0.9995)


class Point(NamedTuple):
    cost: float  # answers per task
    accuracy: float


Curve = list[Point]


def surelabel(dataset: Dataset, level: float, seeds: range, equal_pace: bool) -> Curve:
    """One point a target, up to the first that reaches `level`."""
    curve = []
    for target in TARGETS:
        runs = [_finish(dataset, Policy(target, MOST_ANSWERS, seed), equal_pace).verdicts for seed in seeds]
        curve.append(Point(*np.mean([(run.answers.mean(), dataset.accuracy(run.label)) for run in runs], axis=0)))
        if curve[-1].accuracy >= level:
            break
    return curve


def cost_at(level: float, curve: Curve) -> float:
    """Where the line through the points first reaches `level`; MOST_ANSWERS if it never does."""
    below = None
    for point in sorted(curve):
        if point.accuracy >= level:
            if below is None:
                return point.cost
            return below.cost + (point.cost - below.cost) * (level - below.accuracy) / (point.accuracy - below.accuracy)
        below = point
    return MOST_ANSWERS


def _finish(dataset: Dataset, policy: Policy, equal_pace: bool) -> Planner:
    if equal_pace:
        return deque(until_finished(dataset, policy, refit_every=5), maxlen=1)[0]
    return replay([dataset.job], dataset.features, policy, MAX_LOAD).planner
