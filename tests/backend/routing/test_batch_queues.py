"""Chakraborty's strategies under the router, which tops up the queues after each answer."""

import pytest

from backend.routing.presence import RESTING, Presence
from backend.routing.queues import refill
from backend.routing.standing import Standing
from backend.store.settings import Team
from strategies.published.batch import BATCH_STRATEGIES
from tests.backend.builders import annotation, ledger, task

PEOPLE = [2, 3, 4]


@pytest.mark.parametrize("strategy", BATCH_STRATEGIES)
def test_every_task_gets_one_answer_though_the_busiest_person_leaves(strategy):
    tasks = {id: task(id) for id in range(1, 13)} | {90: task(90, *map(annotation, PEOPLE))}
    presence, holds, authors = dict.fromkeys(PEOPLE, Presence(working=True, depth=3)), {}, []
    while True:
        standing = Standing(ledger(*tasks.values(), strategy=strategy), Team(PEOPLE, []), [], None)
        holds = refill(standing, holds, presence, resting_too=True)
        if not (busy := [person for person in holds if presence[person].working]):
            break
        tasks[holds[busy[0]][0]].annotations.append(annotation(busy[0]))
        authors.append(busy[0])
        if len(authors) == 4:
            presence[authors[0]] = RESTING
    assert [len(tasks[id].annotations) for id in range(1, 13)] == [1] * 12
