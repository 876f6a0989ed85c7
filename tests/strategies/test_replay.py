from dataclasses import replace

import numpy as np
import pytest

from benchmarks.datasets import simulate
from strategies.job import NONE, Policy, Status
from strategies.money import Money, Terms
from strategies.replay import aggregate, hold_qualification, replay

TEAM = [0.95, 0.9, 0.8, 0.75, 0.7, 0.7, 0.65, 0.5]


@pytest.mark.parametrize("seed", range(3))
def test_the_target_is_met_with_fewer_answers_than_fixed_overlap(seed):
    data = simulate(TEAM, 500, seed=seed, rated=True)
    run = replay([data.job], None, Policy(0.9, seed=seed), None)
    assert data.accuracy(run.planner.verdicts.label) > 0.92  # five at random and a majority get 0.91
    assert len(run.asked.task) < 2.3 * 500


@pytest.mark.parametrize("max_load", [1, 1.5, 3])
def test_limits_hold_and_every_task_is_finished(max_load):
    job, progress = simulate(TEAM, 200).job, []
    run = replay([job], None, Policy(0.95, max_answers=3), max_load, None, lambda *both: progress.append(both))
    verdicts = run.planner.verdicts
    assert len(set(zip(*run.asked, strict=True))) == len(run.paid)
    assert 1 <= verdicts.answers.min() <= verdicts.answers.max() <= 3
    assert np.bincount(run.asked.annotator).max() <= np.ceil(max_load * len(run.paid) / len(TEAM))
    assert not (verdicts.status == Status.OPEN).any()
    assert progress[0] == (0, 200)
    assert progress[-1] == (200, 200)


def test_a_tasks_only_annotator_is_asked_whatever_their_load():
    job = simulate([0.8, 0.8, 0.8], 100).job
    job = replace(job, answers=job.answers.take(np.flatnonzero((job.answers.task < 50) == (job.answers.annotator > 0))))
    assert replay([job], None, Policy(0.6), 1).planner.verdicts.answers.min() == 1


def test_aggregate_leaves_open_only_what_is_short_of_the_target():
    job = simulate([0.85] * 3, 600, rated=True).job
    job = replace(job, answers=job.answers.take(np.flatnonzero(job.answers.annotator <= job.answers.task % 3)))
    verdicts = aggregate([job], None, Policy(0.8, max_answers=3)).questions[0].verdicts
    short = np.where(verdicts.answers < 3, Status.OPEN, Status.REVIEW)
    assert verdicts.status.tolist() == np.where(verdicts.certainty >= 0.8, Status.AGREED, short).tolist()
    assert set(verdicts.status) == {Status.OPEN, Status.AGREED, Status.REVIEW}


def test_weak_features_overrule_nobody_in_a_job_without_overlap():
    data = simulate([0.97] * 3, 500, 3, signal=1)
    answers = data.job.answers.take(np.flatnonzero(data.job.answers.task % 3 == data.job.answers.annotator))
    verdicts = aggregate([replace(data.job, answers=answers)], data.features, Policy()).questions[0].verdicts
    assert verdicts.label.tolist() == answers.label.tolist() == verdicts.probabilities.argmax(axis=1).tolist()


@pytest.mark.parametrize("strategy", ["default", "rr"])
@pytest.mark.parametrize("budget", [150, 10_000])
def test_no_task_is_left_to_the_model_while_money_is_left(strategy, budget):
    data = simulate([0.95] * 3, 60, signal=4)
    job = replace(data.job, answers=data.job.answers.take(np.flatnonzero(data.job.answers.task >= 5)))
    run = replay([job], data.features, Policy(0.8, strategy=strategy), None, Terms(np.ones(3), budget))
    assert run.paid.sum() < budget
    assert run.planner.verdicts.status[:5].tolist() == [Status.REVIEW] * 5
    assert run.planner.verdicts.label[:5].tolist() == [NONE] * 5


def test_an_ample_budget_changes_nothing(plan, job_of):
    """Only someone who has yet to start could answer."""
    job, ample = job_of([], 3, 1), replace(Money.unlimited(1), left=1000)
    assert plan(job, waited_for=[False], money=ample).verdicts.status.tolist() == [Status.OPEN] * 3


def test_a_round_may_buy_any_number_of_answers():
    run = replay([simulate(TEAM, 20).job], None, Policy(strategy="rr"), None, Terms(np.full(len(TEAM), 1e-30)))
    assert len(run.paid) == 20


def test_the_qualification_round_takes_the_gold_of_any_question():
    first, second = (simulate(TEAM, 20, seed=seed).job for seed in range(2))
    second.truth.label[:4] = 1
    assert hold_qualification([first, second], 9, 0) == 4
    assert np.flatnonzero(first.truth.qualifying).tolist() == [0, 1, 2, 3]
