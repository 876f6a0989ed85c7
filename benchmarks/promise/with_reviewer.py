"""Label the first tasks of each job with everyone at equal pace, with and without a simulated reviewer.

python -m benchmarks.promise.with_reviewer FOLDER... [--tasks 300] [--target 0.9] [--reviews 100]
"""

from typing import NamedTuple

import numpy as np

from benchmarks.datasets import Dataset, load
from benchmarks.promise.command import arguments, seeds
from benchmarks.promise.reviewer import reviewed_rounds
from benchmarks.tables import print_head, print_row
from strategies.job import Floats, Policy, Status


class Outcome(NamedTuple):
    certain: float  # share of the tasks without gold
    right: float  # share of the certain tasks; NaN without any
    checks: int
    answers: float  # a task
    wavered: float  # share of the tasks that lost `certain` more than once
    reachable: float  # NaN unless the team was found unable to reach the target


def run(dataset: Dataset, policy: Policy, reviews: int) -> Outcome:
    certain, losses = np.zeros(dataset.job.tasks, bool), np.zeros(dataset.job.tasks)
    for planner in reviewed_rounds(dataset, policy, reviews):
        status = planner.verdicts.status
        losses += certain & ~np.isin(status, [Status.CERTAIN, Status.GOLD])
        certain = status == Status.CERTAIN
    verdicts, accuracy = planner.verdicts, planner.verification.accuracy
    return Outcome(
        certain.sum() / max(int((status != Status.GOLD).sum()), 1),
        (verdicts.label == dataset.truth)[certain].mean() if certain.any() else np.nan,
        accuracy.checks,
        verdicts.answers.mean(),
        (losses > 1).mean(),
        np.nan if accuracy.reachable is None else accuracy.reachable,
    )


def spread(values: Floats, form: str) -> str:
    values = values[~np.isnan(values)]
    return f"{values.mean():{form}} ({values.min():{form}} to {values.max():{form}})" if len(values) else "-"


def main() -> None:
    parser = arguments(__doc__, seeds=20)
    parser.add_argument("--tasks", type=int, default=300)
    parser.add_argument("--target", type=float, default=0.9)
    parser.add_argument("--reviews", type=int, default=100, help="after which the reviewer goes home")
    options = parser.parse_args()
    print_head("job", "certain", "of those, right", "checks", "answers a task", "no reviewer", "wavered", "gave up")
    for folder in options.folders:
        dataset, runs, alone = load(folder).first(options.tasks), list[Outcome](), list[float]()
        for seed in seeds(options, dataset.name):
            runs.append(run(dataset, Policy(options.target, seed=seed), options.reviews))
            alone.append(run(dataset, Policy(options.target, seed=seed), reviews=0).answers)
        certain, right, checks, answers, wavered, reachable = np.array(runs).T
        ranges = spread(certain, ".0%"), spread(right, ".1%"), spread(checks, ".0f"), spread(answers, ".2f")
        gave_up = f"{np.isfinite(reachable).sum()} of {len(runs)}"
        print_row([dataset.name, *ranges, f"{np.mean(alone):.2f}", f"{wavered.mean():.1%}", gave_up])


if __name__ == "__main__":
    main()
