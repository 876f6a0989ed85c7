"""Small array helpers. Classes run along the first axis, where numpy reduces fastest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from strategies.job import NONE, Floats, Ints

MOST_IN_DOUBLE = 10_000  # tasks


def precision(tasks: int) -> np.dtype[Any]:
    """The type in which to hold a job's features. Single precision halves the time and memory of a large one."""
    return np.dtype(np.float64 if tasks <= MOST_IN_DOUBLE else np.float32)


def sum_by(group: Ints, values: Floats, groups: int) -> Floats:
    """Add up the columns of (rows, n) that share a group: (rows, groups)."""
    total = np.empty((len(values), groups))
    for row, weights in enumerate(values):
        total[row] = np.bincount(group, weights, groups)
    return total


def turn_within(group: Ints, groups: int) -> Ints:
    """How many earlier entries belong to the same group: (n,)."""
    order = np.argsort(group.astype(np.min_scalar_type(groups)), kind="stable")  # small integers sort in linear time
    sizes = np.bincount(group, minlength=groups)
    turn = np.empty(len(group), np.int64)
    turn[order] = np.arange(len(group)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return turn


def normalise(log_weights: Floats) -> tuple[Floats, Floats]:
    """Probabilities over the first axis of (classes, n), and the logarithm of each column's total weight."""
    top = log_weights.max(axis=0)
    weights = log_weights - top
    total = np.exp(weights, out=weights).sum(axis=0)
    weights /= total
    return weights, top + np.log(total)


def compute_entropy_terms(probabilities: Floats) -> Floats:
    """Return -p log p for each element."""
    return np.asarray(-probabilities * np.log(probabilities + 1e-300))


def distances(points: Floats, others: Floats) -> Floats:
    """Euclidean distances between the rows of (n, d) and (m, d): (n, m)."""
    squared = (points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1)
    squared -= points @ (2 * others.T)
    return np.asarray(np.sqrt(np.maximum(squared, 0, out=squared), out=squared))


def take_last(values: NDArray[Any], places: Ints, fill: float = 0) -> NDArray[Any]:
    """Pick along the last axis, with `fill` where the place is NONE."""
    taken = np.full((*values.shape[:-1], len(places)), fill, values.dtype)
    taken[..., places != NONE] = values[..., places[places != NONE]]
    return taken
