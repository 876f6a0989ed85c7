"""How far the dashboard's estimate of the saving is from the truth, on jobs whose every answer and label is known."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.datasets import Dataset, load, simulate
from benchmarks.equal_pace import until_finished
from benchmarks.tables import print_head, print_row
from strategies.arrays import turn_within
from strategies.job import NONE, Ints, Policy
from strategies.overlap import equivalent_overlap, majority_right
from strategies.questionnaire import Questionnaire
from strategies.savings import MOST_OVERLAP, estimate_savings

TEAMS = {
    "equal": (0.8,) * 9,
    "mixed": (0.95, 0.9, 0.85, 0.8, 0.8, 0.75, 0.7, 0.65, 0.6),
    "strong": (0.95,) * 9,
}
TASKS, TARGETS, DRAWS = 600, (0.9, 0.97), 20


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.live_savings", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="recorded jobs, in place of simulated teams")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print_head("job", "true saving", "estimate", "mean error", "range holds the truth")
    everything = []
    for name, datasets in _jobs(options.folders, options.seeds):
        runs = [_run(dataset, Policy(target, seed=seed)) for seed, dataset in enumerate(datasets) for target in TARGETS]
        everything += (told := [run for run in runs if run])
        print_row([name, *_summary(told)])
    print_row(["all", *_summary(everything)])


def _jobs(folders: list[Path], seeds: int) -> Iterator[tuple[str, list[Dataset]]]:
    for folder in folders:
        yield folder.name, [load(folder).first(TASKS)] * seeds
    for name, team in {} if folders else TEAMS.items():
        yield f"{name}, 2 classes", [simulate(team, TASKS, 2, seed) for seed in range(seeds)]
        rich = [simulate(team, TASKS, 5, seed, rated=True, signal=2) for seed in range(seeds)]
        yield f"{name}, 5 classes, stars, features", rich


def _run(dataset: Dataset, policy: Policy) -> list[float] | None:
    """The true saving, the estimate, and the ends of its range, as shares of the cost of fixed overlap."""
    *_, last = until_finished(dataset, policy, refit_every=8)
    nobody = np.zeros((last.job.tasks, last.job.annotators), bool)
    plan = Questionnaire([last.job], [last.models], policy, nobody, np.ones(last.job.annotators, bool))
    if (savings := estimate_savings(plan, dataset.truth != NONE)) is None:
        return None
    work = np.bincount(last.job.answers.annotator, minlength=last.job.annotators)
    true = equivalent_overlap(_fixed_overlap(dataset, work), dataset.accuracy(last.verdicts.label))
    return [1 - savings.cost() / true, *savings.shares()]


def _fixed_overlap(dataset: Dataset, work: Ints) -> list[float]:
    """Its accuracy with one, two, ... of the recorded answers, as far as most tasks have them."""
    job, random, runs = dataset.job, np.random.default_rng(0), []
    counts = np.bincount(job.answers.task, minlength=job.tasks)
    most = min(int(np.median(counts)), MOST_OVERLAP)
    known = (dataset.truth != NONE) & (counts >= most)
    for _ in range(DRAWS):
        clocks = random.exponential(size=len(job.answers.task)) / (work[job.answers.annotator] + 1e-9)
        answers, votes = job.answers.take(np.argsort(clocks)), np.full((counts.max(), job.tasks), NONE)
        votes[turn_within(answers.task, job.tasks), answers.task] = answers.label
        runs.append(majority_right(votes[:most, known], dataset.truth[known]).mean(axis=1))
    return list(np.mean(runs, axis=0).tolist())


def _summary(runs: list[list[float]]) -> list[str]:
    true, estimate, low, high = np.reshape(runs, (-1, 4)).T
    error, held = 100 * np.abs(estimate - true).mean(), ((low <= true) & (true <= high)).sum()
    return [f"{true.mean():.0%}", f"{estimate.mean():.0%}", f"{error:.0f} points", f"{held} of {len(true)}"]


if __name__ == "__main__":
    main()
