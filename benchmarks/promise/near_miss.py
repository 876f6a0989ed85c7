"""The hardest case for `certain`: a simulated team that agrees, and is all wrong on tasks that look like any other.

python -m benchmarks.promise.near_miss [--target 0.9]
"""

from dataclasses import replace

import numpy as np

from benchmarks.datasets import simulate
from benchmarks.promise.command import arguments, seeds, share
from benchmarks.promise.with_reviewer import run
from benchmarks.tables import print_head, print_row
from strategies.job import Policy

TEAM, TASKS = [0.98] * 10, 400


def main() -> None:
    parser = arguments(__doc__, seeds=100, folders=False)
    parser.add_argument("--target", type=float, default=0.9)
    options = parser.parse_args()
    print_head("best possible accuracy", "certain", "runs whose certain tasks miss the target", "checks", "gave up")
    for ceiling in options.target + np.array([-0.1, -0.05, -0.02, 0.02, 0.05]):
        runs = []
        for seed in seeds(options, f"{ceiling:.0%}"):
            dataset = simulate(TEAM, TASKS, seed=seed)
            misleading = np.random.default_rng([seed, 1]).permutation(TASKS) < round((1 - ceiling) * TASKS)
            dataset = replace(dataset, truth=dataset.truth ^ misleading)
            runs.append(run(dataset, Policy(options.target, seed=seed), reviews=TASKS // 2))
        certain, right, checks, _, _, reachable = np.array(runs).T
        missed, gave_up = (share(flags.sum(), len(runs), 0) for flags in (right < options.target, reachable >= 0))
        print_row([f"{ceiling:.0%}", f"{certain.mean():.0%}", missed, f"{checks.mean():.0f}", gave_up])


if __name__ == "__main__":
    main()
