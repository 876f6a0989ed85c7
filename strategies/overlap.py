"""Fixed overlap, against which savings are measured: a majority vote of the same number of people on every task."""

from collections.abc import Sequence

import numpy as np

from strategies.job import Floats, Ints


def majority_right(votes: Ints, truth: Ints) -> Floats:
    """(overlaps, tasks): the chance that the first one, two, ... votes elect the truth, with ties broken by lot.

    votes: (overlaps, tasks).
    """
    backers, right = np.zeros(votes.shape, np.int64), np.zeros(votes.shape)
    for last in range(len(votes)):
        cast, backing = votes[: last + 1], backers[: last + 1]
        backing += cast == votes[last]
        backing[last] = (cast == votes[last]).sum(axis=0)
        leading = backing == backing.max(axis=0)
        right[last] = (leading & (cast == truth)).sum(axis=0) / leading.sum(axis=0)
    return right


def equivalent_overlap(by_overlap: Sequence[float], accuracy: float, costs: Sequence[float] = ()) -> float:
    """The fewest answers a task with which fixed overlap reaches the accuracy, or else comes closest to it.

    by_overlap: its accuracy with one, two, ... answers. It may mix two overlaps, such as one and three.
    costs: what each overlap costs, if not its number of answers. The result is then in that unit.
    """
    accuracy = min(accuracy, max(by_overlap))
    points = list(zip(costs or range(1, len(by_overlap) + 1), by_overlap, strict=True))
    if accuracy <= by_overlap[0]:
        return float(points[0][0])
    return min(
        few + (many - few) * (accuracy - low) / (high - low)
        for few, low in points
        for many, high in points
        if low < accuracy <= high
    )
