"""A simulated reviewer, who works from a short tab at the pace of one annotator and gives the true label."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.datasets import Dataset
from benchmarks.equal_pace import rounds
from strategies.job import NONE, Policy, Truth
from strategies.planner import Planner

TAB_DEPTH = 3
QUIET_ROUNDS = 3


def reviewed_rounds(
    dataset: Dataset, policy: Policy, most_reviews: int, skip_right: float = 0, skip_wrong: float = 0
) -> Iterator[Planner]:
    """The planner before each round, until nobody has work. Edits to `planner.job.truth` take effect next round.

    skip_right, skip_wrong: the chance of a skip when the annotators' label is right, and when it is wrong.
    A task whose true label is unknown is never drawn.
    """
    truth, random = Truth.unknown(dataset.job.tasks), np.random.default_rng(policy.seed)
    truth.cohort[dataset.truth == NONE] = NONE
    tab, reviews, quiet = list[int](), 0, 0
    for planner in rounds(replace(dataset, job=replace(dataset.job, truth=truth)), policy):
        yield planner
        tab += [task for task in planner.reviews(2 * TAB_DEPTH).tolist() if task not in tab][: TAB_DEPTH - len(tab)]
        at_work = bool(tab) and reviews < most_reviews
        quiet = 0 if at_work or planner.wanted.any() else quiet + 1
        if quiet == QUIET_ROUNDS:
            return
        if at_work:
            task, reviews = tab.pop(0), reviews + 1
            if random.random() < (skip_right if planner.verdicts.label[task] == dataset.truth[task] else skip_wrong):
                truth.declined[task] = True
            else:
                truth.label[task] = dataset.truth[task]
