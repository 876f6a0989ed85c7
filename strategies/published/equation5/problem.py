"""Equation 5 and its constraints. No array here is of tasks by tasks, except over a batch or a shortlist."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from strategies.job import Floats, Ints, Pairs
from strategies.money import ROUNDING

REDUNDANCY_WEIGHT = 0.3  # lambda
LEAST_ENTROPY = 1e-6  # Equation 4 divides by it


def pair_costs(errors: Floats | NDArray[np.float32], prices: Floats, entropy: Floats) -> Floats:
    """Equation 4: (annotators, tasks), like `errors`."""
    return np.asarray(errors * prices[:, None] / np.maximum(entropy, LEAST_ENTROPY))


@dataclass(frozen=True)
class Problem:
    costs: Floats  # (annotators, tasks) P; infinite for a pair that is not available
    directions: NDArray[np.float32]  # (d, tasks) the features, scaled to a length of 1 or 0
    prices: Floats  # (annotators,)
    budget: float
    room: Ints  # (annotators,) the most tasks for each
    limit: int  # the most tasks in all
    earlier: Ints  # tasks that have been handed out: the batch should not resemble them either

    def value(self, batch: Pairs) -> float:
        """Equation 5. A task's similarity to itself is 1, as printed, which charges lambda for each task."""
        redundancy = self.redundancy(batch.task, batch.task)
        np.fill_diagonal(redundancy, 1)
        costs = self.costs[batch.annotator, batch.task] + self.against_earlier(batch.task)
        return float(costs.sum() + REDUNDANCY_WEIGHT * redundancy.sum())

    def spend(self, batch: Pairs) -> float:
        return float(self.prices[batch.annotator].sum())

    def redundancy(self, tasks: Ints, others: Ints) -> Floats:
        """Equation 2, with the max that its text describes: (tasks, others)."""
        similarities = self.directions[:, tasks].T.astype(np.float64) @ self.directions[:, others]
        return np.asarray(np.maximum(similarities, 0))

    def against_earlier(self, tasks: Ints) -> Floats:
        """(tasks,) what each adds to Equation 5 by resembling the earlier ones."""
        return np.asarray(2 * REDUNDANCY_WEIGHT * self.redundancy(tasks, self.earlier).sum(axis=1))

    def within(self, budget: float, limit: int) -> Problem:
        return replace(self, budget=budget, limit=min(limit, self.limit))

    def after(self, batch: Pairs) -> Problem:
        """What remains to be chosen once these are."""
        costs = self.costs.copy()
        costs[:, batch.task] = np.inf
        room = self.room - np.bincount(batch.annotator, minlength=len(self.room))
        budget, limit = self.budget - self.spend(batch), self.limit - len(batch.task)
        return Problem(costs, self.directions, self.prices, budget, room, limit, np.append(self.earlier, batch.task))

    @cached_property
    def capacity(self) -> Ints:
        """(annotators,) the most tasks that each could get. A free answer spends nothing and so is never chosen."""
        paid = self.prices > 0
        bought = np.where(paid, (max(self.budget, 0) + ROUNDING) // np.where(paid, self.prices, 1), 0)
        offered = np.isfinite(self.costs).sum(axis=1)
        return np.asarray(np.minimum.reduce([self.room, bought, offered]).clip(0, self.limit), np.int64)

    @cached_property
    def most(self) -> int:
        """No batch has more tasks than this."""
        cheapest_first = np.sort(np.repeat(self.prices, self.capacity))
        return min(int((cheapest_first.cumsum() <= self.budget + ROUNDING).sum()), self.limit, self.costs.shape[1])

    def dearest_answers(self) -> Floats:
        """The prices of the answers that there is room for, dearest first."""
        return np.sort(np.repeat(self.prices, self.capacity))[::-1][: self.most]

    def favourites(self, depth: int) -> Pairs:
        """Each person's cheapest `depth` tasks by Equation 4: everyone's first, then everyone's second, and so on."""
        people, depth = np.flatnonzero(self.capacity), min(depth, self.costs.shape[1])
        tasks = np.empty((depth, len(people)), np.int64)
        for column, person in enumerate(people):
            best = np.argpartition(self.costs[person], depth - 1)[:depth]
            tasks[:, column] = best[np.argsort(self.costs[person, best], kind="stable")]
        pairs = Pairs(tasks.ravel(), np.tile(people, depth))
        return pairs.take(np.flatnonzero(np.isfinite(self.costs[pairs.annotator, pairs.task])))
