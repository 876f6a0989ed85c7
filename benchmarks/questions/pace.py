"""Everyone works at the same pace, as on the live server."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from strategies.catalogue import learn
from strategies.fitted import Models
from strategies.job import Ints, Job, Pairs, Policy
from strategies.questionnaire import Questionnaire

TASKS_A_ROUND = 5  # for each person, between two refits


def finish(jobs: Sequence[Job], policy: Policy) -> Questionnaire:
    """The plan once nobody is given more work. jobs: what everyone would answer."""
    people = jobs[0].annotators
    turn = np.zeros((jobs[0].tasks, people), np.int64)  # in which each pair was asked, from 1
    models: Sequence[Models | None] = [None] * len(jobs)
    while True:
        known = [_asked_so_far(job, turn[job.answers.task, job.answers.annotator]) for job in jobs]
        models = fitted = [learn(job, None, before, policy) for job, before in zip(known, models, strict=True)]
        plan = Questionnaire(known, fitted, policy, turn == 0, np.ones(people, bool))
        pairs = plan.assign(np.full(people, TASKS_A_ROUND), Pairs.none())
        if not len(pairs.task):
            return plan
        turn[pairs] = turn.max() + 1


def _asked_so_far(job: Job, turns: Ints) -> Job:
    rows = np.argsort(turns, kind="stable")
    return replace(job, answers=job.answers.take(rows[turns[rows] > 0]))
