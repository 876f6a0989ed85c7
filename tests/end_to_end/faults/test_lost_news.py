"""Webhooks that fail, and changes that nobody was there to hear of."""

import random

from backend.demo.member import result
from backend.routing import mirror, watcher
from tests.end_to_end.faults.soundness import answer, assert_sound, store_of
from tests.end_to_end.office import pets
from tests.waiting import wait_until


def test_webhooks_dropped_doubled_and_out_of_order(rig, monkeypatch):
    project, (a, b, c) = rig.project(12), rig.office.team
    project.connect("--price", 1)
    assert_sound(project)
    monkeypatch.setattr(watcher, "POLL_SECONDS_WITH_WEBHOOKS", 3600)
    monkeypatch.setattr(watcher, "SURVEY_SECONDS", 3600)
    rig.held_webhooks = held = []
    edited, deleted = answer(project, a), answer(project, b)
    answered = {edited["task"], deleted["task"], answer(project, c)["task"]}
    for label in ("dog", "cat", "dog"):
        a.call("PATCH", f"/api/annotations/{edited['id']}/", {"result": result(label, 2)})
    rig.deliver(held[1])
    wait_until(lambda: (deleted["id"], b.id) in store_of(project).payments())
    b.call("DELETE", f"/api/annotations/{deleted['id']}/")
    project.call("DELETE", f"/api/tasks/{max(set(project.ids) - answered)}/")

    doubled = 2 * held
    random.Random(0).shuffle(doubled)
    for webhook in doubled:
        rig.deliver(webhook)
    monkeypatch.setattr(watcher, "POLL_SECONDS_WITH_WEBHOOKS", 0.5)
    assert_sound(project, [deleted])
    for webhook in reversed(held):  # long after Label Studio has moved on
        rig.deliver(webhook)
    for member in (a, c):  # theirs are never delivered
        answer(project, member)
    assert_sound(project, [deleted])
    assert project.status()["money"]["spent"] == 5


def test_annotations_imported_edited_and_deleted_while_the_backend_is_down(rig, monkeypatch):
    project, (a, b, c) = rig.project(10), rig.office.team
    project.connect()
    edited, deleted, with_its_task = (answer(project, member) for member in (a, b, c))
    assert_sound(project)
    rig.routers.close()
    rig.held_webhooks = []

    a.call("PATCH", f"/api/annotations/{edited['id']}/", {"result": result("dog", 1)})
    b.call("DELETE", f"/api/annotations/{deleted['id']}/")
    project.call("DELETE", f"/api/tasks/{with_its_task['task']}/")
    answer(project, a)
    votes = [{"result": result(label, 2)} for label in ("dog", "cat")]
    project.add([{"data": pet, "annotations": votes} for pet in pets(6)])
    monkeypatch.setattr(mirror, "TASKS_A_POLL", 5)  # more has changed than a poll reads
    rig.start_router()
    assert_sound(project, [deleted, with_its_task])
    assert project.status()["answers"] == 14
