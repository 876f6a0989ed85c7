from types import SimpleNamespace

import pytest

from backend.routing import courtesy
from backend.store.submits import note_submit, seconds_since_submit
from tests.fake_clock import FakeClock

URL = "http://127.0.0.1:8080"


def waited(monkeypatch, submits, is_one_process=True, write_seconds=0.03):
    clock = FakeClock()

    def get_seconds_since_submit(*_):
        return clock.elapsed_seconds - max(at for at in submits if at <= clock.elapsed_seconds)

    monkeypatch.setattr(courtesy, "seconds_since_submit", get_seconds_since_submit)
    courtesy.make_way(None, SimpleNamespace(url=URL, is_one_process=is_one_process, write_seconds=write_seconds), clock)
    return round(clock.elapsed_seconds, 3)


@pytest.mark.parametrize(
    ("submits", "seconds"), [([-1], 0), ([-0.01], 0.1), ([0, 0.1], 0.21), ([n / 20 for n in range(100)], 0.6)]
)
def test_it_waits_for_the_next_task_call_but_not_for_ever(monkeypatch, submits, seconds):
    assert waited(monkeypatch, submits) == seconds


def test_a_server_of_several_processes_is_not_waited_for(monkeypatch):
    assert waited(monkeypatch, [0], is_one_process=False) == 0


def test_a_submit_is_noted_for_its_label_studio_alone(redis):
    note_submit(redis, URL)
    assert seconds_since_submit(redis, URL) < seconds_since_submit(redis, "http://127.0.0.1:8081") == 1
