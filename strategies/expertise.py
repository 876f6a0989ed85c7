"""Where each annotator is at home: the confidence that they can be expected to state on each task."""

import numpy as np
from numpy.typing import NDArray

from strategies.arrays import distances
from strategies.confidence import TYPICAL, sureness
from strategies.job import Floats, Ints, Job

NEIGHBOURS = 3
FEWEST_ANSWERS, MOST_ANSWERS = 5, 200
KERNEL_WIDTH, NOISE = 2.0, 0.3
POTENTIAL_VARIANCE = 0.02
TASKS_AT_ONCE = 2000


def potential_confidence(distance: Floats, confidence: Floats) -> Floats:
    """Ni and Ling's Formula 2: the mean confidence on the nearest answered tasks, over 1 + their mean distance.

    distance: (tasks, answers) to one person's answered tasks; all are used if there are fewer than NEIGHBOURS.
    """
    nearest = _nearest(distance, min(NEIGHBOURS, len(confidence)))
    return np.asarray(confidence[nearest].mean(axis=1) / (1 + np.take_along_axis(distance, nearest, 1).mean(axis=1)))


def _nearest(distance: Floats, k: int) -> Ints:
    """The columns of each row's k smallest values: (rows, k)."""
    if distance.dtype != np.float32:
        return np.argpartition(distance, k - 1, axis=1)[:, :k]
    # A large job: for a few neighbours, one search for each is several times quicker than a partition.
    # The two break ties differently, so they do not give the same results on features that repeat.
    left, nearest = distance.copy(), np.empty((k, len(distance)), np.int64)
    for found in nearest:
        left[np.arange(len(left)), left.argmin(axis=1, out=found)] = np.inf
    return nearest.T


def create_blank_expertise(job: Job) -> NDArray[np.float32]:
    """Return read-only zeros (tasks, annotators) that occupy no memory."""
    return np.broadcast_to(np.float32(0), (job.tasks, job.annotators))


def expertise_indexes(job: Job, points: Floats) -> NDArray[np.float32]:
    """How much surer than usual each person should be of each task, in log-odds: (tasks, annotators)."""
    sure = sureness(job)
    stated = ~np.isnan(sure)
    indexed = np.flatnonzero(np.bincount(job.answers.annotator[stated]) >= FEWEST_ANSWERS)
    if not len(indexed):
        return create_blank_expertise(job)
    expertise = np.zeros((job.tasks, job.annotators), np.float32)
    for person in indexed:
        own = np.flatnonzero((job.answers.annotator == person) & stated)
        own = own[:: -(-len(own) // MOST_ANSWERS)]
        expertise[:, person] = _index(points, points[job.answers.task[own]], sure[own])
    return expertise


def _index(points: Floats, answered: Floats, sure: Floats) -> Floats:
    """A Gaussian process over the features, with Formula 2 as its trend.

    Formula 2 alone ranks a person's tasks, but its values cannot be compared between people: whoever has answered
    most is nearest to everything. The regression puts it in units of that person's own confidence.
    """
    confidence = 1 / (1 + np.exp(-sure) * (1 - TYPICAL) / TYPICAL)
    between = distances(answered, answered)
    potential = potential_confidence(between + np.diag(np.full(len(sure), np.inf)), confidence)
    centre, unit = potential.mean(), np.sqrt(POTENTIAL_VARIANCE) / (potential.std() + 1e-3)
    trend = (potential - centre) * unit
    covariance = np.exp(-between / KERNEL_WIDTH) + np.outer(trend, trend) + NOISE * np.eye(len(sure))
    pull = np.linalg.solve(covariance, sure - sure.mean()).astype(points.dtype)
    expected = np.empty(len(points))
    for start in range(0, len(points), TASKS_AT_ONCE):
        distance = distances(points[start : start + TASKS_AT_ONCE], answered)
        along = (potential_confidence(distance, confidence).clip(potential.min(), potential.max()) - centre) * unit
        distance *= -1 / KERNEL_WIDTH
        expected[start : start + TASKS_AT_ONCE] = np.exp(distance, out=distance) @ pull + along * (trend @ pull)
    return expected
