import logging

import pytest

from backend.routing import journal as module
from backend.routing.journal import Journal
from backend.store.project import ProjectStore
from backend.store.settings import Decisions
from benchmarks.dashboard.scene import Scene
from tests.backend import builders as build


@pytest.fixture
def store(redis, caplog):
    caplog.set_level(logging.INFO, "backend")
    return ProjectStore(redis, build.UID)


def test_each_change_is_logged_once(store, caplog, clock):
    store.save_members({2: "a@example.com"})
    first = build.settings(target=0.9)
    decisions = Decisions(paused=[2], pins={5: 2}, settled={6: {"label": ["c\nat"]}})
    second = build.settings(target=0.99).model_copy(update={"decisions": decisions})
    with Journal(store, first, clock) as journal:
        for settings, problem in [(first, None), (second, None), (second, "No room."), (second, None)]:
            store.save_problem("refit", problem)
            for _ in range(2):
                journal.follow(settings)
                clock.sleep(module.LOOK_SECONDS)
        journal.note_trouble()
        journal.follow(second)
    assert [line.removeprefix("Project 7: ") for line in caplog.messages] == [
        'taken up, with {"target": 0.9}',
        'settings changed: target from 0.9 to 0.99; "a@example.com" paused; task 5 pinned to "a@example.com"; '
        'task 6 settled as {"label": ["c\\nat"]}',
        'refit trouble: "No room."',
        "the refit trouble has ended",
        "the router trouble has ended",
        "let go",
    ]


def test_a_spent_budget_and_a_slow_refit_are_logged_once(store, caplog, monkeypatch, clock):
    monkeypatch.setattr(module, "SLOW_REFIT_SECONDS", 0)
    scene = Scene(store, settings := build.settings(budget=30), 20, annotators=3)
    scene.answer(slice(10), 3)
    scene.publish()
    journal = Journal(store, settings, clock)
    for _ in range(3):
        journal.follow(settings)
        clock.sleep(module.LOOK_SECONDS)
    _, budget, refit = caplog.messages
    assert budget == "Project 7: the budget buys no more answers: 30.00 spent"
    assert refit.startswith("Project 7: a refit took ")


def test_a_router_that_never_starts_leaves_no_line(store, caplog):
    with Journal(store, build.settings()):
        pass
    assert caplog.messages == []
