from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.datasets import simulate
from strategies.calibration import Band, calibration, is_overconfident
from strategies.job import Policy
from strategies.replay import aggregate, replay
from strategies.savings import estimate_savings
from strategies.verification.draws import draw_order

TASKS = 500
ALL = np.ones(TASKS, bool)


@pytest.fixture
def team():
    return simulate([0.8] * 7, TASKS)


def with_overlap(team, overlap):
    answers = team.job.answers
    rows = np.flatnonzero((answers.annotator + answers.task) % team.job.annotators < overlap)
    return replace(team.job, answers=answers.take(rows))


def test_fixed_overlap_saves_nothing_on_itself_and_its_curve_is_the_binomial(team):
    savings = estimate_savings(aggregate([with_overlap(team, 3)], None, Policy()), ALL)
    _, low, high = savings.shares()
    assert low < 0 < high
    assert savings.by_overlap[::2] == pytest.approx([binom.sf(n // 2, n, 0.8) for n in (1, 3, 5, 7)], abs=0.03)


def test_asking_only_in_doubt_shows_as_a_saving(team):
    savings = estimate_savings(replay([team.job], None, Policy(0.9), None).plan, ALL)
    assert 0 < savings.shares()[1] < savings.shares()[0] < 0.55


def test_gold_labels_cost_and_earn_nothing(team):
    job = with_overlap(team, 3)
    before = estimate_savings(aggregate([job], None, Policy()), ALL)
    job.truth.label[:] = team.truth
    after = estimate_savings(aggregate([job], None, Policy()), ALL)
    assert (after.cost(), after.cost(review_price=3), after.overlap) == (4, 6, before.overlap)
    assert after.shares()[0] < 0


def test_it_cannot_tell_without_overlap_or_from_few_tasks(team):
    assert estimate_savings(aggregate([with_overlap(team, 1)], None, Policy()), ALL) is None
    assert estimate_savings(aggregate([team.job], None, Policy()), np.arange(TASKS) < 49) is None


def test_calibration_counts_the_random_checks_and_no_other_gold(team):
    job, order = with_overlap(team, 3), draw_order(team.job.keys, 0)
    job.truth.label[order[:40]] = team.truth[order[:40]]
    job.truth.label[order[200::3]] = 1 - team.truth[order[200::3]]
    planner = aggregate([job], None, Policy()).questions[0]
    bands = calibration(planner)
    assert sum(band.checks for band in bands) == 40
    assert sum(band.right for band in bands) == (planner.strategy.belief.label == team.truth)[order[:40]].sum()
    assert all(band.start <= band.claimed <= band.end for band in bands)


@pytest.mark.parametrize(("right", "overconfident"), [(100, False), (95, False), (88, True)])
def test_a_claim_is_overconfident_only_beyond_the_checks_interval(right, overconfident):
    assert is_overconfident([Band(0.95, 0.99, claimed=0.97, checks=100, right=right)]) == overconfident
