"""The paper's solver: Equation 7 without its integer constraints, then greedy rounding."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array, eye_array, hstack, vstack

from strategies.job import Floats, Pairs
from strategies.money import ROUNDING
from strategies.published.equation5.problem import REDUNDANCY_WEIGHT, Problem
from strategies.published.equation5.spending import fullest, membership

SHORTLIST = 300  # pairs. The programme has a variable for every two of them


def rounded_relaxation(problem: Problem) -> Pairs:
    full, least = fullest(problem)
    if not len(full.task):
        return full
    listed = Pairs.joined([full, problem.favourites(SHORTLIST).take(slice(SHORTLIST))])
    listed = Pairs(*np.unique(listed, axis=1))
    shares = relaxed(problem, listed, problem.spend(full))
    order = np.lexsort((problem.costs[listed.annotator, listed.task], -shares.round(6)))
    batch = _greedy(problem, listed.take(order))
    # Rounding may leave money that buys nothing. Its last picks are then given up, until the rest can be spent.
    for kept in range(len(batch.task), 0, -1):
        start = batch.take(slice(kept))
        if problem.spend(mended := Pairs.joined([start, fullest(problem.after(start))[0]])) >= least:
            return mended
    return full


def relaxed(problem: Problem, listed: Pairs, spend: float) -> Floats:
    """M for each listed pair. V is left out where it costs nothing, and its two symmetric halves are one."""
    size = len(listed.task)
    tasks, task = np.unique(listed.task, return_inverse=True)
    weights = 2 * problem.redundancy(listed.task, listed.task) * (task[:, None] != task) + np.eye(size)
    first, second = np.nonzero(np.triu(weights))
    groups = (task, len(tasks)), (listed.annotator, len(problem.room)), (np.zeros_like(task), 1)
    rules = vstack([membership(*group) for group in groups])
    both = (membership(first, size) + membership(second, size)).T
    costs = problem.costs[listed.annotator, listed.task] + problem.against_earlier(listed.task)
    found = milp(
        np.append(costs, REDUNDANCY_WEIGHT * weights[first, second]),
        bounds=Bounds(0, 1),
        constraints=[
            LinearConstraint(
                hstack([rules, coo_array((rules.shape[0], len(first)))]),
                ub=np.concatenate([np.ones(len(tasks)), problem.capacity, [problem.limit]]),
            ),
            LinearConstraint(np.pad(problem.prices[listed.annotator] / spend, (0, len(first))), 1, 1),
            LinearConstraint(hstack([both, -2 * eye_array(len(first))]), ub=1),  # Equation 6
        ],
    )
    return np.asarray(found.x)[:size]


def _greedy(problem: Problem, ranked: Pairs) -> Pairs:
    """Each pair in turn, if the constraints allow it."""
    left, room, taken = problem.budget + ROUNDING, problem.room.copy(), dict[int, int]()
    for place, (task, person) in enumerate(zip(*ranked, strict=True)):
        if task not in taken and room[person] > 0 and problem.prices[person] <= left:
            left, room[person], taken[task] = left - problem.prices[person], room[person] - 1, place
    return ranked.take(np.array(list(taken.values())[: problem.limit], np.int64))
