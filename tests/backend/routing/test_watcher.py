"""What is read when a webhook says that somebody has answered."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from backend.label_studio.payloads import News
from backend.routing import watcher as watching
from backend.routing.watcher import Watcher
from backend.store.project import ProjectStore
from tests.backend import builders as build


@pytest.fixture
def watcher(redis, monkeypatch, clock):
    """Just after its first look."""
    monkeypatch.setattr(Watcher, "_survey", lambda self: None)
    monkeypatch.setattr(watching, "Census", Mock())
    mirror = Mock(tasks={}, lock=Mock(__enter__=Mock(), __exit__=Mock()), **{"poll.return_value": 0})
    watcher = Watcher(
        ProjectStore(redis, build.UID), build.settings(), mirror, SimpleNamespace(overlap_rules=()), clock
    )
    watcher.look()
    mirror.poll.reset_mock()
    return watcher


def polls_after(watcher, announced, found):
    watcher.mirror.read_answers.return_value = found
    watcher.hear([News.ANSWER] * announced)
    watcher.look()
    return watcher.mirror.poll.call_count


def test_answers_to_queued_tasks_take_one_small_read_and_no_poll(watcher):
    assert polls_after(watcher, announced=3, found=3) == 0
    assert watcher.mirror.read_answers.call_count == 1


def test_an_answer_that_was_read_before_its_webhook_came_takes_no_poll(watcher):
    assert [polls_after(watcher, 1, 2), polls_after(watcher, 1, 0)] == [0, 0]


def test_an_answer_outside_the_queues_or_a_doubled_webhook_takes_one_poll(watcher):
    assert [polls_after(watcher, 1, 0), polls_after(watcher, 1, 1)] == [1, 1]


def test_an_answer_without_a_webhook_starts_quick_reads_until_one_comes(watcher):
    watcher.webhooks, watcher.people_working, watcher.mirror.poll.return_value = True, True, 1
    watcher.hear([News.TASKS])
    watcher.look()
    assert not watcher.webhooks
    polls_after(watcher, announced=0, found=0)
    assert watcher.mirror.read_answers.call_count == 1
    polls_after(watcher, announced=1, found=1)
    assert watcher.webhooks


def test_lost_webhooks_hide_only_a_few_later_answers(watcher):
    polls_after(watcher, announced=1, found=20)
    assert [polls_after(watcher, 1, 0) for _ in range(4)] == [0, 0, 0, 1]


def test_a_census_goes_on_under_a_lasting_backlog(watcher, clock):
    watching.Census.return_value.is_over, watcher.writes_pressing = False, True
    for now in (1, 2, 3, 10, 11):
        clock.elapsed_seconds = now
        watcher.look()
    assert watching.Census.return_value.step.call_count == 2
