"""How soon a careless annotator is stopped, how often anyone else is, and what a small job costs, at equal pace."""

import argparse
from pathlib import Path

import numpy as np

from backend.cli.progress import progress
from benchmarks.annotators import scenarios
from benchmarks.datasets import Dataset, load
from benchmarks.tables import print_head, print_row
from strategies.job import Policy

IN_TIME = 60  # answers


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.annotators", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="teams whose least accurate member is careless")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--tasks", type=int, default=500, help="how many of each job's tasks to use")
    parser.add_argument("--target", type=float, default=0.9)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)

    judging = f"stopped within {IN_TIME}", "median answers", "others stopped", "intervals that hold"
    print_head("team", *judging, "answers a task (most)", "accuracy (least)")
    with progress("Measuring") as advance:
        for done, folder in enumerate(options.folders):
            advance(done, len(options.folders) + 1)
            dataset = load(folder).first(options.tasks)
            runs = [scenarios.watch(dataset, Policy(options.target, seed=seed)) for seed in seeds]
            print_row([dataset.name, *_summary(dataset, runs)])
        for scenario in (scenarios.answers_until_stopped, scenarios.answers_until_trusted):
            answers = [scenario(seed) for seed in seeds]
            print(f"\n{scenario.__doc__}\nMedian {np.median(answers):.0f}, most {max(answers):.0f}.")


def _summary(dataset: Dataset, runs: list[scenarios.Watched]) -> list[str]:
    careless, after = scenarios.true_accuracies(dataset).argmin(), np.array([run.stopped_after for run in runs])
    others = np.isfinite(np.delete(after, careless, axis=1))
    costs = [run.last.verdicts.answers.mean() for run in runs]
    right = [dataset.accuracy(run.last.verdicts.label) for run in runs]
    return [
        f"{(after[:, careless] <= IN_TIME).sum()} of {len(runs)}",
        f"{np.median(after[:, careless]):.0f}",
        f"{others.sum()} of {others.size}",
        f"{np.mean([run.covered for run in runs]):.0%}",
        f"{np.mean(costs):.2f} ({max(costs):.2f})",
        f"{np.mean(right):.1%} ({min(right):.1%})",
    ]


if __name__ == "__main__":
    main()
