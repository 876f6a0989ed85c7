"""Does the 95% interval hold the true accuracy, when the lead looks after every round of work?

python -m benchmarks.promise.coverage FOLDER... [--tasks 400] [--target 0.9] [--reviews 200]

Each job is labeled at equal pace beside a simulated reviewer, in three ways:
  plain    the reviewer labels whatever is in the tab
  skips    the reviewer skips half of the wrong labels and 3% of the right ones
  import   a third of the tasks, picked with a lean to the hard ones, join as a later import after 40 checks
"""

from collections import defaultdict

import numpy as np

from benchmarks.datasets import Dataset, load
from benchmarks.promise.command import arguments, seeds, share
from benchmarks.promise.reviewer import reviewed_rounds
from benchmarks.tables import print_head, print_row
from strategies.job import NONE, Bools, Floats, Policy, Status

SKIPS = {"plain": (0.0, 0.0), "skips": (0.03, 0.5), "import": (0.0, 0.0)}
IMPORT_AFTER = 40


def hard_third(dataset: Dataset, seed: int) -> Bools:
    answers = dataset.job.answers
    wrong = np.bincount(answers.task, answers.label != dataset.truth[answers.task]) / np.bincount(answers.task)
    hardness = wrong + np.random.default_rng(seed).normal(0, 0.2, len(wrong))
    return np.asarray((hardness > np.quantile(hardness, 2 / 3)) & (dataset.truth != NONE))


def looks(dataset: Dataset, policy: Policy, reviews: int, case: str) -> Floats:
    """(looks, 4): the true accuracy, and the low end, estimate and high end that the lead saw."""
    later, seen = hard_third(dataset, policy.seed) & (case == "import"), []
    for turn, planner in enumerate(reviewed_rounds(dataset, policy, reviews, *SKIPS[case])):
        cohort, verdicts, accuracy = planner.job.truth.cohort, planner.verdicts, planner.verification.accuracy
        if accuracy.verified:
            outside = ((cohort == NONE) & (verdicts.status != Status.GOLD)).sum()
            covered = (cohort == 0) | ((cohort == 1) & (accuracy.unverified_tasks == outside))
            # A task that checks have reopened still has the label with which it finished.
            finished = (verdicts.status != Status.OPEN) | (verdicts.probabilities.max(axis=1) >= policy.target)
            right = (verdicts.label == dataset.truth)[covered & finished & (verdicts.label != NONE)]
            seen.append((right.mean(), accuracy.low, accuracy.estimate, accuracy.high))
        if turn == 0:
            cohort[later] = NONE
        elif accuracy.checks >= IMPORT_AFTER:
            cohort[later] = 1
    return np.array(seen).reshape(-1, 4)


def summary(runs: list[Floats]) -> list[str]:
    runs = [run for run in runs if len(run)]
    if not runs:
        return ["0", *"-----"]
    held = [(run[:, 1] - 1e-9 <= run[:, 0]) & (run[:, 0] <= run[:, 3] + 1e-9) for run in runs]
    true, low, estimate, high = np.array([run[-1] for run in runs]).T
    return [
        f"{len(runs)}",
        share(sum(map(np.sum, held)), sum(map(len, held)), 2),
        share(sum(bool(each.all()) for each in held), len(runs)),
        f"{100 * (high - low).mean():.0f}",
        f"{100 * (estimate - true).mean():+.1f}",
        f"{100 * np.abs(estimate - true).mean():.1f}",
    ]


def main() -> None:
    parser = arguments(__doc__, seeds=10)
    parser.add_argument("--tasks", type=int, default=400)
    parser.add_argument("--target", type=float, default=0.9)
    parser.add_argument("--reviews", type=int, default=200)
    options, by_case = parser.parse_args(), defaultdict[str, list[Floats]](list)
    print_head("job or case", "runs", "looks covered", "runs with no miss", "last width", "bias", "mean error")
    for folder in options.folders:
        dataset, runs = load(folder).first(options.tasks), list[Floats]()
        for seed in seeds(options, dataset.name):
            for case in SKIPS:
                runs.append(looks(dataset, Policy(options.target, seed=seed), options.reviews, case))
                by_case[case].append(runs[-1])
        print_row([dataset.name, *summary(runs)])
    for case, runs in by_case.items():
        print_row([f"all: {case}", *summary(runs)])


if __name__ == "__main__":
    main()
