"""A person, or a router, leaves in the middle of a job."""

from backend.routing import presence
from backend.store.lease import Lease
from tests.end_to_end.faults.soundness import store_of
from tests.waiting import wait_until


def test_work_held_by_someone_who_left_moves_on(rig, monkeypatch):
    project, (a, b, _) = rig.project(4), rig.office.team
    project.connect("--reviewers", "none", "--max-answers", 1, "--annotators", "a@example.com,b@example.com")
    a.submit(project.next_task(a)["id"], "cat", 5)
    wait_until(lambda: len(project.queue(a)) == 3 and not project.queue(b))
    monkeypatch.setattr(presence, "AWAY_AFTER_SECONDS", (5, 5))
    assert len(project.finish([b])) == 3


def test_a_router_that_is_stopped_frees_its_project_at_once(rig):
    project = rig.project(2)
    project.connect()
    assert Lease(store_of(project)).taken
    rig.routers.close()
    assert not Lease(store_of(project)).taken
