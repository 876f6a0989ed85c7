"""How many answers a task each method needs to be as accurate as five random annotators."""

import argparse
from pathlib import Path

import numpy as np

from backend.cli.progress import progress
from benchmarks.datasets import load
from benchmarks.savings import baselines, curves
from benchmarks.savings.plot import draw
from benchmarks.tables import print_head, print_row


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.savings", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="each with answers.csv, truth.csv and maybe items.csv")
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--equal-pace", action="store_true", help="everyone works equally, as on the live server")
    parser.add_argument("--plot", type=Path, metavar="FILE")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)

    print_head("job", "accuracy", "fixed overlap", "agreement rule", "Surelabel", "saving")
    jobs, savings = {}, []
    with progress("Measuring") as advance:
        for done, folder in enumerate(options.folders):
            advance(done, len(options.folders))
            dataset = load(folder)
            fixed = baselines.fixed_overlap(dataset)
            level = fixed[-1].accuracy
            methods = {
                "Fixed overlap": fixed,
                "Agreement rule": baselines.agreement_rule(dataset),
                "Surelabel": curves.surelabel(dataset, level, seeds, options.equal_pace),
            }
            jobs[dataset.name] = level, methods
            costs = [curves.cost_at(level, curve) for curve in methods.values()]
            savings.append(min(costs[:-1]) / costs[-1])
            print_row([dataset.name, f"{level:.1%}", *(f"{cost:.2f}" for cost in costs), f"{savings[-1]:.2f}x"])
    print(f"\nGeometric mean of the saving over the cheaper baseline: {np.exp(np.log(savings).mean()):.2f}x")
    if options.plot:
        draw(jobs, options.plot)


if __name__ == "__main__":
    main()
