"""The default strategy and money: the saving from prices, accuracy on a short budget, and the forecast."""

import argparse
from pathlib import Path

from backend.cli.progress import progress
from benchmarks.datasets import load
from benchmarks.money import budgets, forecasts, prices

PARTS = {"prices": prices, "budgets": budgets, "forecast": forecasts}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.money", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="each with answers.csv, truth.csv and maybe items.csv")
    parser.add_argument("--only", choices=PARTS, help="one of the three parts")
    parser.add_argument("--tasks", type=int, default=800, help="use the first so many of each job")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--equal-pace", action="store_true", help="people work from queues, as on the live server")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    datasets = [load(folder).first(options.tasks) for folder in options.folders]

    for name in [options.only] if options.only else PARTS:
        runs = []
        with progress(f"Measuring {name}") as advance:
            for done, dataset in enumerate(datasets):
                advance(done, len(datasets))
                runs.append([PARTS[name].measure(dataset, seed, options.equal_pace) for seed in seeds])
        print(PARTS[name].report([dataset.name for dataset in datasets], runs), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
