import pytest

from backend.routing.presence import RESTING, presence
from tests.backend.builders import annotation, ledger, task

NOW = 10_000.0


def judge(pace, silent_for=0, webhooks=True, **changes):
    times = [NOW - silent_for - pace * n for n in range(6)]
    built = ledger(*(task(n, annotation(2, at=at, **changes)) for n, at in enumerate(times)))
    return presence(built, [2], NOW, webhooks)[2]


@pytest.mark.parametrize(("pace", "webhooks", "depth"), [(60, True, 2), (2, True, 4), (2, False, 6), (0, True, 20)])
def test_quicker_people_and_polling_need_deeper_queues(pace, webhooks, depth):
    assert judge(pace, webhooks=webhooks).depth == depth


@pytest.mark.parametrize(
    ("pace", "silent_for", "working"), [(2, 50, True), (2, 70, False), (100, 400, True), (100, 600, False)]
)
def test_how_long_a_silence_means_away_depends_on_the_pace(pace, silent_for, working):
    assert judge(pace, silent_for).working == working


def test_importing_annotations_is_not_working():
    assert judge(1, imported=True) == RESTING
