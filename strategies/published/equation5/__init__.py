"""Chakraborty's Equation 5: the batch of (task, annotator) pairs that a round's budget should buy."""

from collections.abc import Callable

from strategies.job import Pairs
from strategies.published.equation5.direct import search
from strategies.published.equation5.problem import Problem, pair_costs
from strategies.published.equation5.relaxation import rounded_relaxation

__all__ = ["Problem", "pair_costs", "solve"]

SOLVERS: dict[str, Callable[[Problem], Pairs]] = {"direct": search, "lp": rounded_relaxation}
PART = 100  # answers


def solve(problem: Problem, solver: str) -> Pairs:
    """A batch that spends as much of the budget as can be spent, with the lowest Equation 5 that the solver finds.

    Both solvers take time by the square of the batch's size or worse. So a budget that needs well over PART answers
    is spent in parts, each of which avoids the tasks that resemble those before it.
    """
    parts = []
    while (dearest := problem.dearest_answers())[: 2 * PART].sum() < min(problem.budget, dearest.sum()):
        parts.append(SOLVERS[solver](problem.within(float(dearest[:PART].sum()), 2 * PART)))
        problem = problem.after(parts[-1])
    return Pairs.joined([*parts, SOLVERS[solver](problem.within(problem.budget, 3 * PART))])
