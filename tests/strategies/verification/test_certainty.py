import numpy as np
import pytest

from strategies.job import NONE, Policy
from tests.strategies.verification.world import World


def test_nothing_is_certain_and_nothing_changes_without_checks():
    world = World.of(300, 1.0, raw=0.999999)
    found = world.look()
    assert not (found.certain | found.verified | found.hopeless).any()
    assert found.working_target == 0.9
    assert (found.certainty == world.raw).all()


def test_a_good_team_becomes_certain_after_few_checks():
    world = World.of(1000, 0.99)
    found = world.check()
    assert found.certain.all()
    assert (found.certainty >= 0.9).all()
    assert world.gold.sum() <= 50
    assert found.accuracy.reachable is None


def test_a_higher_target_takes_more_checks():
    counts = []
    for target in (0.8, 0.9, 0.97):
        world = World.of(1000, 1.0, raw=0.999)
        world.policy = Policy(target)
        assert world.check().certain.all()
        counts.append(world.gold.sum())
    assert counts[0] <= counts[1] < counts[2]


def test_a_team_just_short_of_the_target_is_seldom_certain():
    fooled = [World.of(1000, 0.87, seed=seed).check().certain.any() for seed in range(60)]
    assert np.mean(fooled) <= 0.1


def test_a_team_that_is_wrong_together_is_given_up_on():
    world = World.of(1000, 0.7, raw=np.linspace(0.85, 0.9999999, 1000))
    found = world.check()
    assert not found.certain.any()
    assert found.working_target == 0.9
    assert found.verified.all()
    assert found.accuracy.reachable == pytest.approx(0.7, abs=0.1)


@pytest.mark.parametrize(("accuracy", "hopeless"), [(0.6, True), (1.0, False)])
def test_asking_stops_below_the_target_only_where_more_evidence_is_worthless(accuracy, hopeless):
    world = World.of(1000, 1.0 * (np.arange(1000) % 10 < 10 * accuracy), raw=np.linspace(0.85, 0.9999999, 1000))
    world.settled = world.raw >= 0.9
    world.supply(np.arange(0, 1000, 3))
    assert (world.look().hopeless[~world.settled] == hopeless).all()


def test_an_overconfident_model_has_its_weaker_tasks_asked_again():
    strong = np.arange(2000) % 2 == 0
    world = World.of(2000, np.where(strong, 0.99, 0.75), raw=np.where(strong, 0.99999, 0.92))
    world.supply(np.arange(200))
    found = world.look()
    assert (found.certain == strong).all()
    assert found.certainty[~strong] == pytest.approx(0.75, abs=0.07)
    assert ((world.raw < found.working_target) & ~found.hopeless == ~strong).all()


def test_tasks_that_took_many_answers_can_be_told_from_those_that_took_one():
    easy = np.arange(2000) % 2 == 0
    world = World.of(2000, np.where(easy, 0.99, 0.7))
    world.answers = np.where(easy, 1, 7)
    world.supply(np.arange(200))
    assert (world.look().certain == easy).all()


def test_checks_never_raise_a_certainty():
    world = World.of(1000, 1.0, raw=np.linspace(0.6, 0.99, 1000))
    found = world.check()
    assert (found.certainty <= world.raw).all()
    assert found.certain.any()
    assert not found.certain[world.raw < 0.9].any()


def test_a_task_short_only_of_checks_is_neither_reopened_nor_sent_to_review():
    world = World.of(1000, 1.0, raw=0.95)
    world.right[world.look().draw_order[:2]] = False
    found = world.check(20)
    assert found.accuracy.verified
    assert not (found.certain | found.verified).any()
    assert found.working_target == 0.9
    assert world.check().certain.all()


def test_a_task_that_is_owed_a_second_opinion_is_not_certain_yet():
    world = World.of(1000, 1.0)
    world.check()
    world.settled[~world.gold & (np.arange(1000) < 100)] = False
    assert (world.look().certain == world.settled).all()


def test_one_more_check_does_not_move_statuses():
    world = World.of(1000, 1.0, raw=np.linspace(0.9, 0.999, 1000))
    before = world.check(20)
    world.right[:] = False
    world.label(before.draw_order[20:21])
    assert (world.look().certain == before.certain).all()


def test_hard_tasks_that_were_reviewed_do_not_bias_certainty():
    world = World.of(1000, 0.98)
    before = world.check()
    hard = before.draw_order[200:][~world.right[before.draw_order[200:]]]
    world.label(hard)
    after = world.look()
    assert (after.certainty == before.certainty).all()
    assert after.accuracy.checks == before.accuracy.checks
    assert after.accuracy.low > before.accuracy.low  # they are right now


def test_gold_from_outside_the_sample_verifies_nothing():
    world = World.of(300, 1.0)
    outside = world.look().draw_order[:100]
    world.truth.cohort[outside] = NONE
    world.label(outside[:60])
    assert not world.look().accuracy.verified
    assert (world.check().certain == (world.truth.cohort == 0)).all()
    assert not world.gold[outside[60:]].any()


@pytest.mark.parametrize("tasks", [0, 1, 5, 20, 21])
@pytest.mark.parametrize("answers", [0, 1, 100])
@pytest.mark.filterwarnings("error")
def test_tiny_jobs_and_extreme_evidence(tasks, answers):
    world = World.of(tasks, 1.0, raw=1.0)
    world.answers[:] = answers
    found = world.check()
    assert np.isfinite(found.certainty).all()
    assert found.accuracy.verified == (tasks > 0)
    assert found.accuracy.high == (1 if tasks else None)
