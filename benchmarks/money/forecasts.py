"""The forecast of a job's total answers, against what it then took."""

import numpy as np

from benchmarks.datasets import Dataset
from benchmarks.money.runs import moments
from benchmarks.tables import markdown
from strategies.job import Floats, Policy

STAGES = (0, 0.1, 0.25, 0.5, 0.75, 0.9)  # shares of the answers that the job took


def measure(dataset: Dataset, seed: int, equal_pace: bool) -> Floats:
    """(stages,) the forecast total over the real one."""
    planners = moments(dataset, Policy(seed=seed), None, equal_pace)
    given, to_come = np.array([(len(planner.job.answers.task), planner.answers_to_finish) for planner in planners]).T
    return np.asarray(np.interp(STAGES, given / given[-1], (given + to_come) / given[-1]))


def report(names: list[str], runs: list[list[Floats]]) -> str:
    errors = np.concatenate(runs) - 1
    rows = {"lowest": errors.min(axis=0), "median": np.median(errors, axis=0), "highest": errors.max(axis=0)}
    return markdown(
        [f"error on {len(names)} jobs, with this much done", *(f"{stage:.0%}" for stage in STAGES)],
        ([name, *(f"{error:+.0%}" for error in row)] for name, row in rows.items()),
    )
