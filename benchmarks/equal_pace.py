"""A team in which everyone works at the same pace from a short queue, as on the live server."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.datasets import Dataset
from strategies.catalogue import learn
from strategies.fitted import accuracy_of
from strategies.job import NONE, Pairs, Policy
from strategies.money import Money, Terms
from strategies.planner import Planner

QUEUE_DEPTH = 4


def rounds(dataset: Dataset, policy: Policy, refit_every: int = 2, terms: Terms | None = None) -> Iterator[Planner]:
    """The planner before each round, without end. In a round, everyone with a task in their queue answers one.

    `dataset.job.truth` is read anew each round, so a caller can play the reviewer.
    """
    terms, file = terms or Terms(Money.unlimited(dataset.job.annotators).prices), dataset.job.answers
    job = replace(dataset.job, prices=terms.prices, budgeted=terms.may_run_out(dataset.job.tasks))
    row = np.full((job.tasks, job.annotators), NONE)
    row[file.task, file.annotator] = np.arange(len(file.task))
    available, everyone = row != NONE, np.ones(job.annotators, bool)
    asked, queues = list[int](), [list[int]() for _ in range(job.annotators)]
    model, fitted_on, since_fit, spent = None, 0, 0, 0.0
    while True:
        known = replace(job, answers=file.take(np.array(asked, np.int64)))
        since_fit += 1
        if len(asked) > fitted_on and (since_fit >= refit_every or not any(queues)):
            model, fitted_on, since_fit = learn(known, dataset.features, model, policy), len(asked), 0
        load = np.bincount(known.answers.annotator, minlength=job.annotators)
        money = terms.money(spent, load, accuracy_of([model] if model else [], job.annotators))
        planner = Planner(known, model, policy, available.copy(), everyone, money)
        yield planner
        queues = [[task for task in queue if planner.wanted[task]] for queue in queues]
        held = np.array([(task, person) for person, queue in enumerate(queues) for task in queue], np.int64)
        given = planner.assign(QUEUE_DEPTH - np.array([len(queue) for queue in queues]), Pairs(*held.reshape(-1, 2).T))
        for task, person in zip(given.task.tolist(), given.annotator.tolist(), strict=True):
            queues[person].append(task)
        for person, queue in enumerate(queues):
            if queue:
                available[queue[0], person] = False
                asked.append(row[queue.pop(0), person])
                spent += money.prices[person]


def until_finished(
    dataset: Dataset, policy: Policy, refit_every: int = 2, terms: Terms | None = None
) -> Iterator[Planner]:
    """The rounds up to the first in which no task is wanted."""
    for planner in rounds(dataset, policy, refit_every, terms):
        yield planner
        if not planner.wanted.any():
            return
