"""Equation 5: the direct solver against the rounded LP and the exact optimum, and its time and memory."""

import argparse
import time
import tracemalloc
from collections.abc import Callable, Iterator
from itertools import count, product

import numpy as np

from backend.cli.progress import progress
from benchmarks.papers.equation5 import cases
from benchmarks.papers.equation5.comparison import Comparison, compare
from benchmarks.tables import markdown
from strategies.published.equation5 import solve

POOLS, PEOPLE, BUDGET, DIMENSIONS, REPEATS = (10_000, 100_000, 200_000), 50, 100, 40, 3
PRICINGS = "all 1", "whole", "real"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers.equation5", description=__doc__)
    parser.add_argument("--small", type=int, default=300, help="cases of 6 to 14 tasks, also solved exactly")
    parser.add_argument("--medium", type=int, default=100, help="cases of 60 to 120 tasks")
    parser.add_argument("--first-seed", type=int, default=10_000)
    options = parser.parse_args()
    if min(options.small, options.medium) < 1 or options.first_seed < 0:
        parser.error("--small and --medium must be at least 1, and --first-seed at least 0")
    first, done, total = options.first_seed, count(1), options.small + options.medium + len(POOLS) * len(PRICINGS)
    found: dict[str, list[Comparison]] = {"small": [], "medium": []}
    with progress("Solving") as advance:
        for kind, case, number in ("small", cases.small, options.small), ("medium", cases.medium, options.medium):
            for seed in range(first, first + number):
                found[kind].append(compare(case(seed), exactly=kind == "small"))
                advance(next(done), total)
        scaling = list(_scaling(first, lambda: advance(next(done), total)))
    columns = [_summary(comparisons) for comparisons in found.values()]
    print(markdown(["", *found], [[name, *(column.get(name, "") for column in columns)] for name in columns[0]]))
    print(f"\nThe direct solver, with {PEOPLE} annotators and a budget of {BUDGET}:\n")
    print(markdown(["tasks", "prices", f"slowest of {REPEATS}, CPU seconds", "peak MB, beyond the input"], scaling))


def _summary(found: list[Comparison]) -> dict[str, str]:
    ratios = np.array([each.lp / each.direct for each in found if each.direct])
    rows = {
        "cases": f"{len(found)}",
        "both solvers feasible": f"{sum(each.feasible for each in found)}",
        "furthest below the largest spend, of the budget": f"{max(each.unspent for each in found):.3%}",
        "direct worse than LP": f"{(ratios < 1 - 1e-9).sum()}",
        "direct better than LP": f"{(ratios > 1 + 1e-9).sum()}",
        "LP over direct, median": f"{np.median(ratios):.2f}",
    }
    if gaps := [each.direct / each.optimum - 1 for each in found if each.optimum]:
        rows["direct more than 1% above the optimum"] = f"{sum(gap > 0.01 for gap in gaps)}"
        rows["direct's largest gap to the optimum"] = f"{max(gaps):.2%}"
    return rows


def _scaling(seed: int, tick: Callable[[], None]) -> Iterator[list[str]]:
    for tasks, pricing in product(POOLS, PRICINGS):
        random, seconds = np.random.default_rng(seed), []
        for _ in range(REPEATS):
            problem = cases.plain(random, tasks, cases.priced(random, PEOPLE, pricing), BUDGET, DIMENSIONS)
            started = time.process_time()
            solve(problem, "direct")
            seconds.append(time.process_time() - started)
        tracemalloc.start()  # apart from the timing, which it would slow
        solve(problem, "direct")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        tick()
        yield [f"{tasks:,}", pricing, f"{max(seconds):.2f}", f"{peak / 1e6:.0f}"]


if __name__ == "__main__":
    main()
