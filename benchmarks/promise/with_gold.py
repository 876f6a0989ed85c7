"""Replay each job with up to 100 random gold tasks, and see how right the other tasks marked `certain` are.

python -m benchmarks.promise.with_gold FOLDER... [--targets 0.8 0.9 0.95]
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from benchmarks.datasets import Dataset, load
from benchmarks.promise.command import arguments, seeds, share
from benchmarks.tables import print_head, print_row
from strategies.job import NONE, Policy, Status, Truth
from strategies.planner import Verdicts
from strategies.replay import replay

MOST_GOLD, MAX_ANSWERS, MAX_LOAD = 100, 9, 3
BANDS = (0, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 1)


def run(dataset: Dataset, target: float, seed: int) -> tuple[Verdicts, bool]:
    """The verdicts, and whether the gold sample was large enough to calibrate them."""
    known, truth = np.flatnonzero(dataset.truth != NONE), Truth.unknown(dataset.job.tasks)
    gold = np.random.default_rng(seed).choice(known, min(MOST_GOLD, len(known) // 3), replace=False)
    truth.label[gold], truth.supplied[gold] = dataset.truth[gold], True
    job, policy = replace(dataset.job, truth=truth), Policy(target, MAX_ANSWERS, seed)
    planner = replay([job], dataset.features, policy, MAX_LOAD).planner
    return planner.verdicts, planner.verification.accuracy.verified


def main() -> None:
    parser = arguments(__doc__, seeds=8)
    parser.add_argument("--targets", nargs="+", type=float, default=[0.8, 0.9, 0.95])
    options, stated, outcomes = parser.parse_args(), [np.zeros(0)], [np.zeros(0, bool)]
    print_head("job", "target", "certain", "of those, right", "runs below the target", "answers a task")
    for dataset in map(load, options.folders):
        for target in options.targets:
            runs = []
            for seed in seeds(options, f"{dataset.name} at {target}"):
                verdicts, calibrated = run(dataset, target, seed)
                scored = (dataset.truth != NONE) & (verdicts.status != Status.GOLD)
                right, certain = verdicts.label == dataset.truth, scored & (verdicts.status == Status.CERTAIN)
                runs.append((scored.sum(), certain.sum(), right[certain].sum(), verdicts.answers.mean()))
                stated.append(verdicts.certainty[scored & calibrated])
                outcomes.append(right[scored & calibrated])
            tasks, marked, hits, cost = np.array(runs).T
            shares = share(marked.sum(), tasks.sum(), 0), share(hits.sum(), marked.sum())
            below = f"{(hits < target * marked).sum()} of {len(runs)}"
            print_row([dataset.name, f"{target}", *shares, below, f"{cost.mean():.2f}"])
    print()
    print_head("exported certainty", "tasks", "mean", "right")
    certainty, correct = np.concatenate(stated), np.concatenate(outcomes)
    for low, high in pairwise(BANDS):
        count = int((band := (certainty > low) & (certainty <= high)).sum())
        shares = share(certainty[band].sum(), count), share(float(correct[band].sum()), count)
        print_row([f"{low} to {high}", f"{count:,}", *shares])


if __name__ == "__main__":
    main()
