"""The default strategy when the money cannot finish the job."""

import numpy as np
import pytest

from benchmarks.datasets import simulate
from benchmarks.equal_pace import until_finished
from strategies.job import Policy, Status
from strategies.money import Terms
from strategies.replay import replay, rounds

TEAM, TASKS, EQUAL = [0.9, 0.85, 0.8, 0.75], 100, np.ones(4)


def spend(data, budget, prices=EQUAL, features=None, **policy):
    features = data.features if features is None else features
    return replay([data.job], features, Policy(**policy), None, Terms(np.array(prices, float), budget))


@pytest.mark.parametrize(("budget", "prices"), [(100, EQUAL), (130, EQUAL), (100, [3, 2, 1, 1]), (145, [3, 2, 1, 1])])
def test_without_features_no_task_goes_unanswered_for_a_second_opinion_or_a_dear_one(budget, prices):
    data = simulate(TEAM, TASKS, rated=True)
    assert spend(data, budget, prices).planner.verdicts.answers.min() == 1
    *_, live = until_finished(data, Policy(), 20, Terms(np.array(prices, float), budget))
    assert live.verdicts.answers.min() == 1


def test_nor_with_features_that_are_noise():
    noise = np.random.default_rng(0).normal(size=(TASKS, 10))
    assert spend(simulate(TEAM, TASKS), TASKS, features=noise).planner.verdicts.answers.min() == 1


def test_second_opinions_are_spread_over_the_job():
    first = spend(simulate(TEAM, 200), 300).asked.task[:150]
    assert 20 < len(first) - len(set(first)) < 50


def test_a_small_budget_goes_on_the_hard_tasks_and_the_model_is_honest_about_the_rest():
    data = simulate([0.95] * 4, 600, signal=3)
    verdicts = spend(data, 150).planner.verdicts
    by_model, from_boundary = verdicts.status == Status.MODEL, abs(data.features[:, 0] - data.features[:, 1])
    assert from_boundary[~by_model].mean() < 0.75 * from_boundary[by_model].mean()
    right = (verdicts.label == data.truth)[by_model].mean()
    assert right > 0.93
    assert verdicts.certainty[by_model].mean() == pytest.approx(right, abs=0.06)


def test_a_dozen_answers_give_every_task_a_label():
    data = simulate([0.95] * 4, TASKS, signal=6)
    assert data.accuracy(spend(data, 12).planner.verdicts.label) > 0.7


def test_no_one_person_gives_all_the_first_lessons():
    asked = spend(simulate(TEAM, TASKS, signal=0.1), 40, [1, 3, 3, 3]).asked
    assert np.bincount(asked.annotator[10:20]).max() <= 3


def test_a_chosen_selection_is_followed():
    data = simulate([0.95] * 4, 200, signal=4)
    at_random, by_entropy = (spend(data, 50, selection=name).asked.task for name in ("random", "entropy"))
    from_boundary = abs(data.features[:, 0] - data.features[:, 1])
    assert len(set(at_random)) == 50
    assert from_boundary[by_entropy].mean() < 0.85 * from_boundary[at_random].mean()


def test_an_ample_budget_asks_what_no_budget_would():
    data = simulate(TEAM, 40, rated=True, signal=2)
    assert np.array_equal(spend(data, 200).asked, spend(data, np.inf).asked)


def test_halfway_the_forecast_is_near_what_the_job_takes():
    runs = list(rounds([simulate(TEAM * 2, 400).job], None, Policy(), None))
    total = len(runs[-1].paid)
    halfway = next(run for run in runs if len(run.paid) > total / 2)
    assert len(halfway.paid) + halfway.planner.answers_to_finish == pytest.approx(total, rel=0.2)
