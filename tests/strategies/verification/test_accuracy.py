import numpy as np
import pytest
from scipy.stats import betabinom, hypergeom

from tests.strategies.verification.world import World


def test_the_interval_is_the_prior_posterior_ratio_set():
    world = World.of(400, 0.85)
    accuracy = world.check(60).accuracy
    wrong, totals = (world.gold & ~world.right).sum(), np.arange(401)
    allowed = totals[hypergeom.pmf(wrong, 400, totals, 60) > 0.05 * betabinom.pmf(wrong, 60, 1, 6)]
    assert accuracy.checks == 60
    assert (accuracy.high, accuracy.low) == pytest.approx(1 - (allowed[[0, -1]] - wrong) / 400)


@pytest.mark.parametrize("true_accuracy", [0.6, 0.9])
def test_the_interval_holds_however_often_the_lead_looks(true_accuracy):
    never_missed = []
    for seed in range(40):
        world, held = World.of(300, true_accuracy, seed=seed), True
        for tasks in world.look().draw_order[:120].reshape(-1, 4):
            world.label(tasks)
            if (accuracy := world.look().accuracy).verified:
                held &= accuracy.low <= world.accuracy <= accuracy.high
        never_missed.append(held)
    assert np.mean(never_missed) >= 0.95
    assert accuracy.high - accuracy.low < 0.25


def test_a_reviewer_who_skips_the_wrong_labels_widens_the_interval():
    honest, skipping = World.of(1000, 0.75), World.of(1000, 0.75)
    drawn = honest.look().draw_order[:100]
    honest.label(drawn)
    skipping.label(drawn[skipping.right[drawn]])
    skipping.truth.declined[drawn[~skipping.right[drawn]]] = True
    found = skipping.look()
    assert found.accuracy.low <= honest.look().accuracy.low < skipping.accuracy
    assert found.accuracy.high == 1
    assert not found.certain.any()


def test_the_interval_follows_labels_that_improved_after_the_sample_was_checked():
    world = World.of(1000, 0.8, raw=0.9)
    before = world.check().accuracy
    world.raw[~world.gold], world.answers[~world.gold] = 0.999999, 5
    after = world.look().accuracy
    assert after.low == pytest.approx(before.low)
    assert after.high > before.high + 0.05


def test_a_fully_reviewed_job_is_exactly_right():
    world = World.of(60, 0.7)
    world.label(np.arange(60))
    accuracy = world.look().accuracy
    assert (accuracy.low, accuracy.estimate, accuracy.high) == (1, 1, 1)
