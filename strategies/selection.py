"""Task selection: how much a classifier stands to learn from each task."""

import numpy as np
from scipy.special import entr

from strategies.arrays import distances
from strategies.job import Floats, Ints

DENSITY_SAMPLE = 256


def usefulness(selection: str, predicted: Floats, density: Floats, place: Ints) -> Floats:
    """(n,) at least 0, and higher for tasks to label sooner.

    predicted: (classes, n). density: (n,). place: (n,) in a random order of all tasks.
    """
    match selection:
        case "entropy":
            return np.asarray(entr(predicted).sum(axis=0))
        case "margin":
            second, first = np.sort(predicted, axis=0)[-2:]
            return np.asarray(1 - (first - second))
        case "density":
            return usefulness("entropy", predicted, density, place) * density
        case "random":
            return np.asarray(1 - place / (place.max(initial=0) + 1))
    raise ValueError(f"no such selection: {selection}")


def density(points: Floats) -> Floats:
    """Each row's mean similarity to an even sample of all rows of (tasks, d), scaled so that the highest is 1."""
    if not points.size:
        return np.ones(len(points))
    apart = distances(points, points[:: -(-len(points) // DENSITY_SAMPLE)])
    similarity = np.exp(-apart / (apart.mean() + 1e-12)).mean(axis=1)
    return np.asarray(similarity / similarity.max(), np.float64)
