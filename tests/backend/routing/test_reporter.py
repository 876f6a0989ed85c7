import gc
import weakref
from types import SimpleNamespace

from backend.routing import reporter, summary
from backend.routing.presence import RESTING
from backend.routing.standing import Standing
from backend.store.project import ProjectStore
from backend.store.settings import Team
from tests.backend import builders as build


def test_a_plan_is_studied_once_while_queues_and_health_stay_current(redis, monkeypatch, clock):
    studied, study = [], summary.report_on_annotators
    monkeypatch.setattr(summary, "report_on_annotators", lambda standing: studied.append(standing) or study(standing))
    store, team = ProjectStore(redis, build.UID), Team([2], [], {2: "a@example.com"})
    watcher = SimpleNamespace(tabs={}, webhooks=True, synced_at=1, tasks_to_load=0)
    report = reporter.Reporter(store, watcher, SimpleNamespace(waiting=0, queues_written=True), clock).report
    first, second = (Standing(build.ledger(*map(build.task, ids)), team, [], None) for ids in ([1], [1, 2]))

    report(first, {}, {2: RESTING}, 1)
    watcher.synced_at = 2
    clock.sleep(reporter.SUMMARY_SECONDS)
    report(first, {2: [1]}, {2: RESTING}, 1)
    assert (store.summary().synced_at, store.summary().people[0].waiting) == (2, 1)
    report(second, {2: [1]}, {2: RESTING}, 2)
    assert store.summary().statuses["open"] == 2
    assert studied == [first, second]


def test_a_plan_is_freed_as_soon_as_it_is_dropped():
    """Without the collector, which in a large project seldom runs."""
    standing = Standing(build.ledger(build.task(1, build.annotation(2)), build.task(2)), Team([2, 3], []), [], None)
    assert len(standing.patient_plan.status) == 2
    left = weakref.WeakSet([standing, standing.plan, standing.plan.questions[0].strategy])
    job = weakref.ref(standing.jobs[0])
    gc.disable()
    try:
        del standing
        assert (len(left), job()) == (0, None)
    finally:
        gc.enable()
