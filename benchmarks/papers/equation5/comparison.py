"""All three solvers on one case."""

from typing import NamedTuple

from benchmarks.papers.equation5.exact import Exact, is_feasible
from strategies.published.equation5 import Problem, solve
from strategies.published.equation5.spending import fullest


class Comparison(NamedTuple):
    direct: float  # the value of Equation 5
    lp: float
    optimum: float | None
    feasible: bool
    unspent: float  # the share of the budget by which a solver fell short of the largest spend that any of them found


def compare(problem: Problem, exactly: bool) -> Comparison:
    """The optimum is over every batch whose spend the solvers would take as equal to their own."""
    direct, lp, exact = solve(problem, "direct"), solve(problem, "lp"), Exact(problem) if exactly else None
    spends = problem.spend(direct), problem.spend(lp)
    return Comparison(
        problem.value(direct),
        problem.value(lp),
        exact.optimum(fullest(problem)[1]) if exact else None,
        is_feasible(problem, direct) and is_feasible(problem, lp),
        ((exact.largest_spend() if exact else max(spends)) - min(spends)) / problem.budget,
    )
