"""Equation 5 by exhaustion, for up to about 14 tasks. It shares no code with the solvers."""

import numpy as np

from strategies.job import Pairs
from strategies.published.equation5.problem import REDUNDANCY_WEIGHT, Problem


class Exact:
    """Every feasible batch. Of those with the same tasks and the same load on each person, only the best is kept."""

    def __init__(self, problem: Problem) -> None:
        people, tasks = problem.costs.shape
        # A batch is one number: a bit for each task, and above those a digit for each person's load.
        digit = 2**tasks * (tasks + 1) ** np.arange(people)
        batch, cost, spend = np.zeros(1, np.int64), np.zeros(1), np.zeros(1)
        for task in range(tasks):
            load = batch[:, None] // digit % (tasks + 1)
            fits = (load < problem.room) & (spend[:, None] + problem.prices <= problem.budget + 1e-9)
            fits &= np.isfinite(problem.costs[:, task]) & (load.sum(axis=1, keepdims=True) < problem.limit)
            row, person = np.nonzero(fits)
            grown, dearer = batch[row] + 2**task + digit[person], cost[row] + problem.costs[person, task]
            order = np.argsort(dearer)
            kept = order[np.unique(grown[order], return_index=True)[1]]
            batch, cost = np.append(batch, grown[kept]), np.append(cost, dearer[kept])
            spend = np.append(spend, spend[row[kept]] + problem.prices[person[kept]])
        directions, chosen = problem.directions.astype(np.float64), np.arange(2**tasks)[:, None] >> np.arange(tasks) & 1
        similarity = np.where(np.eye(tasks), 1, np.maximum(directions.T @ directions, 0))
        redundancy = (chosen @ similarity * chosen).sum(axis=1)
        self._spend, self._value = spend, cost + REDUNDANCY_WEIGHT * redundancy[batch % 2**tasks]

    def largest_spend(self) -> float:
        return float(self._spend.max())

    def optimum(self, least: float) -> float:
        """Over all batches that spend at least this much."""
        return float(self._value[self._spend >= least].min())


def is_feasible(problem: Problem, batch: Pairs) -> bool:
    return bool(
        len(set(batch.task)) == len(batch.task) <= problem.limit
        and np.isfinite(problem.costs[batch.annotator, batch.task]).all()
        and (np.bincount(batch.annotator, minlength=len(problem.room)) <= problem.room).all()
        and problem.spend(batch) <= problem.budget + 1e-9
    )
