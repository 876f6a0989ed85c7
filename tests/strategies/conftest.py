"""Small jobs for the tests of the model and the planner."""

from dataclasses import replace

import numpy as np
import pytest

from strategies.job import Answers, Job, Policy, Scale, Truth
from strategies.planner import Planner


@pytest.fixture
def job_of():
    """A job from (task, annotator, label) rows, each with 1 to 5 stars as an optional fourth value."""

    def build(rows, tasks, annotators, classes=2):
        task, annotator, label = np.array([row[:3] for row in rows], np.int64).reshape(-1, 3).T
        stars = np.array([row[3] if len(row) > 3 else np.nan for row in rows], float)
        answers = Answers(task, annotator, label, stars)
        return Job(np.arange(tasks), annotators, classes, answers, Scale(1, 5, False), Truth.unknown(tasks))

    return build


@pytest.fixture
def plan():
    """The planner for a job in which anyone may be asked whatever they have not answered."""

    def build(job, model=None, waited_for=None, money=None, **policy):
        available = np.ones((job.tasks, job.annotators), bool)
        available[job.answers.task, job.answers.annotator] = False
        waited_for = np.ones(job.annotators, bool) if waited_for is None else np.array(waited_for)
        return Planner(job, model and (model,), replace(Policy(), **policy), available, waited_for, money)

    return build
