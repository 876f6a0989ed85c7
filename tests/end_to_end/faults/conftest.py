import pytest

from backend.jobs import schedule
from backend.routing import planning, reporter, router, service, watcher
from backend.serving.private_redis import PrivateRedis
from tests.end_to_end.faults.rig import Rig

pytest.register_assert_rewrite("tests.end_to_end.faults.soundness")


@pytest.fixture
def brisk(monkeypatch):
    """Shorter waits. The routine census is off, or it would hide what the quicker means miss."""
    monkeypatch.setattr(watcher, "POLL_SECONDS", 0.5)
    monkeypatch.setattr(watcher, "POLL_SECONDS_WITH_WEBHOOKS", 0.5)
    monkeypatch.setattr(watcher, "LONGEST_REST_SECONDS", 0.5)
    monkeypatch.setattr(watcher, "LONGEST_SURVEY_REST_SECONDS", 2)
    monkeypatch.setattr(watcher, "SURVEY_SECONDS", 2)
    monkeypatch.setattr(watcher, "CENSUS_SECONDS", 3600)
    monkeypatch.setattr(watcher, "RETRY_SECONDS", 0.2)
    monkeypatch.setattr(service, "RETRY_SECONDS", 0.2)
    monkeypatch.setattr(service, "RESTART_SECONDS", 0.5)
    monkeypatch.setattr(router, "IDLE_WAIT_SECONDS", 0.1)
    monkeypatch.setattr(reporter, "SUMMARY_SECONDS", 0.2)
    monkeypatch.setattr(planning, "RESTING_REFILL_SECONDS", 0.5)
    monkeypatch.setattr(planning, "ON_SCREEN_SECONDS", 1)
    monkeypatch.setattr(schedule, "SHORTEST_REST_SECONDS", 1)


@pytest.fixture
def idle_rig(office, tmp_path, brisk, caplog):
    """With no router running, and a Redis of its own."""
    rig = Rig(office, tmp_path)
    rig.redis_server = PrivateRedis(rig.office.environment)
    rig.redis_server.ensure_running()
    try:
        with rig:
            yield rig
    finally:
        rig.redis_server.stop()
    assert [
        record.getMessage()
        for record in caplog.get_records("call")
        if record.exc_info and record.name.startswith("backend")
    ] == []


@pytest.fixture
def rig(idle_rig):
    idle_rig.start_router()
    return idle_rig
