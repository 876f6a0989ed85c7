"""A kill before the first write, before the second, and so on, in each phase of a project's life."""

import itertools
from contextlib import contextmanager

from backend.connection.connect import apply_plan
from backend.connection.disconnect import leave
from backend.connection.plan import make_plan
from backend.label_studio.project import StudioProject
from backend.label_studio.session import open_session
from backend.routing import reporter, router, watcher, writer
from backend.store.connect import open_redis
from backend.store.lease import Lease
from backend.store.project import ProjectStore
from tests.end_to_end.faults.fuse import Fuse, Killed
from tests.end_to_end.faults.soundness import assert_sound, store_of

OPTIONS = {"annotators": ["a@example.com", "b@example.com"], "target": 0.99, "budget": 10}
SETTINGS = ("show_collab_predictions", "model_version", "maximum_annotations")


def connect(project, redis, session):
    studio, environment = StudioProject(session, project.id), project.office.environment
    found = studio.read()
    store = ProjectStore(redis, found.uid)
    plan = make_plan(environment, studio, found, OPTIONS, store, lambda *_: None, requested_seed=0)
    list(apply_plan(environment, studio, store, plan, plan.settings, recheck=False))


def disconnect(project, redis, session):
    studio = StudioProject(session, project.id)
    found = studio.read()
    list(leave(project.office.environment, studio, found, ProjectStore(redis, found.uid), lambda *_: None))


@contextmanager
def routing(project, redis, session):
    """Yields a function that takes one step. There is no second thread, so the writes come in a fixed order."""
    store = ProjectStore(redis, store_of(project).uid)
    lease = Lease(store)
    assert lease.acquire()
    try:
        running = router.Router(store, store.settings(), session, lease)

        def step():
            running.watcher.look()
            running.step()
            return running.writer.queues_written and not running.writer.waiting

        yield step
    finally:
        lease.release()


def route(project, redis, session):
    with routing(project, redis, session) as step:
        while not step():
            pass


def test_a_kill_between_any_two_writes(idle_rig, monkeypatch):
    monkeypatch.setattr(router, "IDLE_WAIT_SECONDS", 0)
    monkeypatch.setattr(reporter, "SUMMARY_SECONDS", 0)
    monkeypatch.setattr(watcher, "SURVEY_SECONDS", 3600)
    monkeypatch.setattr(watcher, "POLL_SECONDS", 0)
    monkeypatch.setattr(watcher, "POLL_SECONDS_WITH_WEBHOOKS", 0)
    monkeypatch.setattr(writer, "TOP_UPS_AT_ONCE", 1)
    office, environment = idle_rig.office, idle_rig.office.environment
    clients, kills = (open_redis(environment), open_session(environment)), {}

    def killed(name, phase):
        fuse = Fuse(environment, writes)
        try:
            phase(project, fuse.redis, fuse.session)
        except Killed:
            kills[name] = writes + 1
            return True
        return False

    def take_over():
        with routing(project, *clients) as step:
            assert_sound(project, meanwhile=step)

    for writes in itertools.count():
        project = idle_rig.project(3)
        before = [project.settings()[name] for name in SETTINGS]
        if killed("connect", connect):
            connect(project, *clients)
        killed("start", route)
        take_over()

        disputed, doubtful, _ = project.ids
        office.a.submit(disputed, "cat", 3)
        office.b.submit(disputed, "dog", 3)
        office.a.submit(doubtful, "dog", 1)
        killed("answers", route)
        take_over()
        assert disputed in project.queue(office.lead)
        office.lead.submit(disputed, "cat", None)
        assert [row["status"] for row in project.labels().values()] == ["gold", "open", "open"]

        if killed("disconnect", disconnect):
            disconnect(project, *clients)
        assert [project.settings()[name] for name in SETTINGS] == before
        assert project.views() == project.backends() == project.webhooks() == []
        assert [(task["overlap"], task["is_labeled"], task["predictions"]) for task in project.tasks().values()] == [
            (1, is_labeled, []) for is_labeled in (True, True, False)
        ]
        if max(kills.values()) <= writes:
            break
    assert len(kills) == 4 and min(kills.values()) > 5
