"""Equation 5 and its two solvers."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.papers.equation5 import cases
from benchmarks.papers.equation5.comparison import compare
from benchmarks.papers.equation5.exact import is_feasible
from strategies import defaults
from strategies.job import Pairs
from strategies.published.equation5 import pair_costs, solve
from strategies.published.equation5.relaxation import relaxed

every_solver = pytest.mark.parametrize("solver", defaults.SOLVERS)


def plain(prices, budget, tasks=12, **changes):
    return replace(cases.plain(np.random.default_rng(0), tasks, np.array(prices, float), budget, 5), **changes)


def compass(costs, budget, **changes):
    """One person, and tasks that point east, east, north and west."""
    directions = np.array([[1, 1, 0, -1], [0, 0, 1, 0]], np.float32)
    return plain([1], budget, 4, costs=np.array([costs], float), directions=directions, **changes)


def test_the_value_is_equation_5_and_opposite_tasks_earn_nothing():
    batch = Pairs(np.array([0, 1, 3]), np.zeros(3, int))
    assert compass([1, 2, 3, 4], 3).value(batch) == pytest.approx(1 + 2 + 4 + 0.3 * (3 + 2))


def test_equation_4_is_finite_at_zero_entropy():
    costs = pair_costs(np.array([[0.2, 0.2], [0.0, 0.0]]), np.array([3.0, 1.0]), np.array([0.5, 0.0]))
    assert costs[0, 0] == pytest.approx(1.2)
    assert 1e4 < costs[0, 1] < np.inf
    assert not costs[1].any()


@pytest.mark.parametrize("seed", range(90))
def test_direct_is_near_the_optimum_and_never_behind_the_lp(seed):
    found = compare(cases.mixed(seed, (5, 12), (4, 16)), exactly=True)
    assert found.feasible
    assert found.unspent <= 1e-3
    assert found.optimum - 1e-6 <= found.direct <= min(1.01 * found.optimum, found.lp) + 1e-9


def test_the_relaxation_dodges_redundancy_and_the_direct_solver_does_not():
    twins = compass([0.1, 0.11, 0.3, 0.4], 2)
    assert relaxed(twins, Pairs(np.arange(4), np.zeros(4, int)), 2) == pytest.approx(0.5)
    assert sorted(solve(twins, "lp").task) == [0, 1]
    assert sorted(solve(twins, "direct").task) == [0, 2]


@every_solver
def test_a_task_like_one_handed_out_is_avoided(solver):
    assert solve(compass([np.inf, 0.1, 0.3, 0.4], 1, earlier=np.array([0])), solver).task.tolist() == [2]


@every_solver
@pytest.mark.parametrize(
    ("prices", "budget", "spend"),
    [([2, 4], 7, 6), ([5, 3], 9, 9), ([0.1], 1, 1), ([0.7, 1.9], 4.1, 4), ([0, 2], 5, 4), ([0, 0], 5, 0), ([3], 2, 0)],
)
def test_the_largest_feasible_amount_is_spent(solver, prices, budget, spend):
    problem = plain(prices, budget)
    assert problem.spend(solve(problem, solver)) == pytest.approx(spend)


@every_solver
def test_people_who_compete_for_one_task_do_not_both_count(solver):
    costs = np.array([[1, np.inf, np.inf], [1, np.inf, np.inf], [1, 1, 1]])
    problem = plain([5, 4, 1], 9, 3, costs=costs)
    assert problem.spend(solve(problem, solver)) == 7


@every_solver
def test_a_batch_of_hundreds_is_solved_in_parts(solver):
    problem = plain([0.05, 0.02], 11, 600)
    batch = solve(problem, solver)
    assert is_feasible(problem, batch)
    assert problem.spend(batch) == pytest.approx(11)


def test_a_large_pool_takes_less_memory_than_its_costs():
    problem = plain(np.linspace(1, 5, 50), 30, 100_000)
    tracemalloc.start()
    batch = solve(problem, "direct")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert problem.spend(batch) == pytest.approx(30, rel=1e-3)
    assert peak < problem.costs.nbytes
