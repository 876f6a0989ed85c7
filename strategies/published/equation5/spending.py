"""How much of a budget can be spent. Equation 5 asks for all of it, which prices and room may not allow."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, linear_sum_assignment, milp
from scipy.sparse import coo_array, eye_array, hstack

from strategies.job import Ints, Pairs
from strategies.money import ROUNDING
from strategies.published.equation5.problem import Problem

# Amounts this close count as equal, or an accident of the prices' last digits would decide who is asked.
SLACK_OF_BUDGET, SLACK_OF_PRICE = 1e-3, 0.1
MOST_NODES = 1000


def fullest(problem: Problem) -> tuple[Pairs, float]:
    """A batch that spends the largest feasible amount, and the least that another must spend to count as its equal."""
    if not problem.most:
        return Pairs.none(), 0.0
    slack = min(SLACK_OF_BUDGET * problem.budget, SLACK_OF_PRICE * problem.prices[problem.capacity > 0].min())
    offers = problem.favourites(problem.most)
    seats = np.repeat(np.arange(len(problem.prices)), _loads(problem, offers, slack / 2))
    tasks = np.unique(offers.task)
    seat, column = linear_sum_assignment(problem.costs[np.ix_(seats, tasks)])
    batch = Pairs(tasks[column], seats[seat])
    return batch, problem.spend(batch) - slack / 2


def membership(group: Ints, groups: int) -> coo_array[np.float64, tuple[int, int]]:
    """(groups, n) with a 1 where an entry belongs to a group."""
    return coo_array((np.ones(len(group)), (group, np.arange(len(group)))), (groups, len(group)))


def _loads(problem: Problem, offers: Pairs, gap: float) -> Ints:
    """(annotators,) the number of tasks for each: a knapsack, in which people with few tasks on offer compete for them.

    Whoever has as many on offer as a batch can hold will find enough of them free, whatever the others take.
    """
    people = len(problem.prices)
    scarce = np.bincount(offers.annotator, minlength=people) < problem.most
    contested = offers.take(np.flatnonzero(scarce[offers.annotator]))
    tasks, task = np.unique(contested.task, return_inverse=True)
    shares, answers = (np.pad(row, (0, len(task))) for row in (problem.prices / problem.budget, np.ones(people)))
    supplied = hstack([-eye_array(people), membership(contested.annotator, people)])
    once = hstack([coo_array((len(tasks), people)), membership(task, len(tasks))])
    scale = 1e4  # keeps the solver's tolerance on the budget below ROUNDING
    found = milp(
        -scale * shares,
        integrality=np.ones(len(answers), np.int64),
        bounds=Bounds(0, np.append(problem.capacity, np.ones(len(task)))),
        constraints=[
            LinearConstraint([scale * shares, answers], ub=[scale * (1 + ROUNDING / problem.budget), problem.most]),
            LinearConstraint(supplied, lb=np.where(scarce, 0, -np.inf)),
            LinearConstraint(once, ub=1),
        ],
        # After presolving, HiGHS may print to standard output.
        options={"mip_rel_gap": gap / problem.budget, "node_limit": MOST_NODES, "presolve": False},
    )
    return np.asarray(found.x)[:people].round().astype(np.int64)
