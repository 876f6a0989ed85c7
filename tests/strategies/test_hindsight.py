from dataclasses import replace

import numpy as np
import pytest

from benchmarks.datasets import simulate
from strategies.hindsight import compare
from strategies.job import NONE, Policy
from strategies.money import Terms
from strategies.replay import replay

TEAM = simulate([0.8] * 5, 300)


def compared(job, terms=None):
    run = replay([job], None, Policy(target=0.9), None, terms)
    return compare([job], run), run


def with_gold(job, labels):
    return replace(job, truth=replace(job.truth, label=labels, supplied=labels != NONE))


def test_without_gold_the_reference_is_the_majority_of_all_answers():
    found, run = compared(TEAM.job)
    majority = TEAM.job.answers.label.reshape(300, 5).sum(axis=1) > 2
    assert (found.by_gold, found.overlaps[-1]) == (False, (1500, 1500, 1))
    assert found.replay == (len(run.paid), len(run.paid), np.mean(run.planner.verdicts.label == majority))
    assert found.equal.accuracy == found.replay.accuracy
    assert found.equal_money[0] < found.equal.money < found.equal_money[1]
    costs = [outcome.answers for outcome in (*found.lower_targets.values(), found.replay)]
    assert costs == sorted(costs) and costs[0] == 300


def test_fixed_overlap_is_as_accurate_as_the_binomial_says():
    found, _ = compared(with_gold(TEAM.job, TEAM.truth))
    assert [outcome.accuracy for outcome in found.overlaps] == pytest.approx([0.8, 0.8, 0.896, 0.896, 0.942], abs=0.03)


def test_gold_does_not_count_for_itself():
    found, _ = compared(with_gold(TEAM.job, np.where(np.arange(300) < 40, 1 - TEAM.truth, NONE)))
    assert (found.by_gold, found.measured) == (True, 40)
    assert found.replay.accuracy < 0.3


def test_an_overlap_costs_only_the_answers_that_the_file_has_at_their_prices():
    answers = TEAM.job.answers
    job = replace(TEAM.job, answers=answers.take(np.flatnonzero((answers.task < 100) | (answers.annotator == 0))))
    found, _ = compared(job, Terms(np.array([6.0, 1, 1, 1, 1])))
    assert [outcome.answers for outcome in found.overlaps] == pytest.approx([300, 400, 500, 600, 700])
    assert [outcome.money for outcome in found.overlaps] == pytest.approx([1400, 1600, 1800, 2000, 2200])


def test_a_set_is_voted_on_option_by_option():
    sets = np.tile([0b011, 0b101, 0b110, 0b111, 0b000], 300)  # each option has a majority, and no set has
    job = replace(TEAM.job, classes=3, multiple=True, answers=replace(TEAM.job.answers, label=sets))
    found, _ = compared(with_gold(job, np.full(300, 0b111)))
    assert [found.overlaps[0].accuracy, found.overlaps[-1].accuracy] == pytest.approx([0.2, 1], abs=0.02)


def test_the_models_labels_count_even_if_gold_overrules_them_all():
    data = simulate([0.9] * 3, 150, signal=4)
    job = with_gold(data.job, data.truth)
    run = replay([job], data.features, Policy(), None, Terms(np.ones(3), 45))
    assert compare([job], run).replay.accuracy > 0.8  # answers reach at most 0.3
