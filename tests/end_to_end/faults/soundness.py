"""What must hold after every fault. Label Studio's side is read here from its JSON, with none of Surelabel's code."""

import time
from collections import Counter

from backend.routing.ledger import Ledger
from backend.routing.standing import standing_of
from backend.routing.summary import describe_money
from backend.store.connect import open_redis
from backend.store.registry import find_project
from strategies.job import Status
from tests.waiting import POLL_INTERVAL_SECONDS, wait_until


def store_of(project):
    environment = project.office.environment
    return find_project(open_redis(environment), project.id, environment.studio_url)


def assigned(tasks):
    """The (task, person) pairs that are marked and not yet answered, each as often as it is marked."""
    return sorted(
        (id, person)
        for id, task in tasks.items()
        for prediction in task["predictions"]
        if prediction["model_version"].startswith("surelabel:for:")
        and (person := int(prediction["model_version"].split(":")[2]))
        not in [annotation["completed_by"] for annotation in task["annotations"]]
    )


def answer(project, member, label=None, stars=5):
    """The next task in the member's tab, truthfully unless `label` is given. Returns the annotation."""
    task = wait_until(lambda: project.next_task(member))
    return member.submit(task["id"], label or task["data"]["truth"], stars)


def assert_sound(project, deleted=(), meanwhile=lambda: time.sleep(POLL_INTERVAL_SECONDS), seconds=90):
    """Waits until it is so. deleted: annotations that were paid for and are gone."""
    deadline = time.monotonic() + seconds
    while True:
        meanwhile()
        try:
            return _check(project, store_of(project), project.tasks(), deleted)
        except AssertionError:
            if time.monotonic() > deadline:
                raise


def _check(project, store, tasks, deleted):
    settings, summary, (stored, cursor) = store.settings(), store.summary(), store.tasks()
    assert store.problems() == {}
    assert summary and cursor
    assert {id: _as_stored(task) for id, task in stored.items()} == {id: _as_listed(task) for id, task in tasks.items()}

    # Each answer counts once, and is paid for once.
    answers = [a for task in tasks.values() for a in task["annotations"] if _label(a) and not a["was_cancelled"]]
    assert summary.answers == sum(a["completed_by"] not in settings.reviewers or not a["updated_by"] for a in answers)
    new = {a.id for task in stored.values() for a in task.annotations if a.created_at > settings.connected_at}
    owed = {(a["id"], a["completed_by"]) for a in answers if a["updated_by"] and a["id"] in new}
    assert store.payments().keys() == owed | {(a["id"], a["completed_by"]) for a in deleted}

    # Each pair is assigned once, and can be served.
    holds = store.holds()
    assert assigned(tasks) == sorted((task, person) for person, queue in holds.items() for task in queue)
    held = {task for queue in holds.values() for task in queue}
    tabs = Counter(view["data"]["title"] for view in project.views())
    assert tabs == Counter(f"{name} · Surelabel" for name in ["Pick your tab", *(p.email for p in summary.people)])
    assert next(iter(tabs)).startswith("Pick your tab")

    # No task is stuck: what is open can be answered, what is finished is closed, and open work is offered.
    standing = standing_of(store, settings, Ledger.load(store, settings, stored))
    assert _select_amounts(summary.money) == _select_amounts(describe_money(standing, holds))  # the summary is current
    unfinished = set(standing.tasks[(standing.plan.status == Status.OPEN) & ~standing.kept].tolist())
    answered = {a["task"] for a in answers}
    assert {id for id, task in tasks.items() if task["is_labeled"]} == answered - unfinished - held
    if unfinished and not summary.money.exhausted:
        assert held & unfinished


def _select_amounts(money):
    return round(money.spent, 6), round(money.queued, 6)


def _label(annotation):
    return [label for item in annotation["result"] for label in item["value"].get("choices", [])]


def _as_listed(task):
    annotations = sorted(
        (a["id"], a["completed_by"], [] if a["was_cancelled"] else _label(a)) for a in task["annotations"]
    )
    return task["overlap"], task["is_labeled"], annotations, sorted(p["id"] for p in task["predictions"])


def _as_stored(task):
    annotations = [(a.id, a.author, [name for r in a.readings.values() for name in r.label]) for a in task.annotations]
    return task.overlap, task.is_labeled, annotations, sorted(task.markers)
