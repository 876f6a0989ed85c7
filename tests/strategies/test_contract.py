"""What holds for every strategy."""

from dataclasses import replace

import numpy as np
import pytest

from backend.schemas.model import decode_model, encode_model
from benchmarks.datasets import simulate
from strategies.catalogue import STRATEGIES, learn
from strategies.job import NONE, Pairs, Policy, Status
from strategies.money import Money, Terms
from strategies.questionnaire import Questionnaire
from strategies.replay import replay

TEAM, PRICES, TASKS = [0.95, 0.85, 0.8, 0.7], np.array([4.0, 2.5, 1.0, 0.5]), 40
EVERYONE = np.ones(len(TEAM), bool)


@pytest.fixture(params=STRATEGIES)
def policy(request):
    return Policy(0.9, max_answers=3, strategy=request.param, round_budget=20)


@pytest.fixture
def data():
    return simulate(TEAM, TASKS, 3, rated=True, signal=3)


def get_correctness(data):
    """Return whether each simulated answer is correct: (tasks, annotators)."""
    return data.job.answers.label.reshape(-1, len(TEAM)) == data.truth[:, None]


def midway(data, policy, features, **options):
    job = replace(data.job, answers=data.job.answers.take(np.arange(0, 100, 3)))
    available = np.random.default_rng(0).random((TASKS, len(TEAM))) < 0.8
    available[job.answers.task, job.answers.annotator] = False
    models = learn(job, features, None, policy)
    return Questionnaire([job], [models], policy, available, EVERYONE, **options), available


@pytest.mark.parametrize("has_features", [True, False])
def test_assignments_keep_to_the_room_and_to_who_is_available(data, policy, has_features):
    plan, available = midway(data, policy, data.features if has_features else None)
    room, queued = np.array([3, 0, 2, 4]), Pairs(np.array([30, 31]), np.array([1, NONE]))
    given = plan.assign(room, queued)
    assert len(given.task) == len(set(given.task) - {30, 31}) > 0
    assert available[given].all()
    assert plan.wanted[given.task].all()
    assert (np.bincount(given.annotator, minlength=4) <= room).all()
    assert len(plan.assign(room, queued, limit=1).task) == 1
    assert plan.questions[0].verdicts.probabilities.sum(axis=1) == pytest.approx(1)


def test_queued_work_counts_against_the_budget_and_the_caps(data, policy):
    plan, _ = midway(data, policy, data.features, money=Money(PRICES, 11.0, np.array([9, 9, 1, 9.0])))
    given = plan.assign(np.full(4, 10), Pairs(np.array([30, 31]), np.array([0, 2])))
    assert 0 < PRICES[given.annotator].sum() <= 6
    assert 2 not in given.annotator


@pytest.mark.parametrize("selection", [None, "margin", "density", "random"])
def test_without_a_budget_every_task_gets_an_answer_and_finishes(data, policy, selection):
    run = replay([data.job], data.features, replace(policy, selection=selection), None)
    verdicts = run.planner.verdicts
    assert 1 <= verdicts.answers.min() <= verdicts.answers.max() <= 3
    assert set(verdicts.status) <= {Status.AGREED, Status.REVIEW}
    assert data.accuracy(verdicts.label) >= get_correctness(data)[run.asked].mean()


@pytest.mark.parametrize("seed", range(2))
def test_labels_are_as_accurate_as_the_annotators_that_the_strategy_selects(policy, seed):
    data = simulate(TEAM, 230, 3, seed=seed, rated=True, signal=3)
    data.job.truth.qualifying[:30], data.job.truth.label[:30] = True, data.truth[:30]
    labels = replay([data.job], data.features, replace(policy, seed=seed), None).planner.verdicts.label
    accuracies = get_correctness(data)[30:].mean(axis=0)
    best, mean, worst = accuracies.max(), accuracies.mean(), accuracies.min()
    minimum_accuracy = {
        "default": best,
        "bmo": (best + mean) / 2,
        "rmo": (best + mean) / 2,
        "batch": (best + mean) / 2,
        "rb": (best + mean) / 2,
        "rso": mean - 0.05,  # two standard errors of a random choice of annotators
        "rr": mean - 0.05,
        "rw": worst,  # it selects the worst annotator by design
    }
    assert (labels == data.truth)[30:].mean() >= minimum_accuracy[policy.strategy]


def test_a_run_is_repeatable_and_blind_to_what_it_did_not_ask(data, policy):
    first = replay([data.job], data.features, policy, 2)
    unasked = np.setdiff1d(np.arange(TASKS * len(TEAM)), first.asked.task * len(TEAM) + first.asked.annotator)
    data.job.answers.label[unasked], data.job.answers.confidence[unasked] = 0, 5
    second = replay([data.job], data.features, policy, 2)
    assert np.array_equal(first.asked, second.asked)
    assert np.array_equal(first.planner.verdicts.certainty, second.planner.verdicts.certainty)


def test_a_short_budget_is_spent_and_the_rest_is_marked_as_the_models(policy):
    data = simulate(TEAM, 200, rated=True, signal=4)
    run = replay([data.job], data.features, policy, None, Terms(np.ones(4), 60, np.array([10, np.inf, np.inf, 30])))
    verdicts, load = run.planner.verdicts, np.bincount(run.asked.annotator, minlength=4)
    assert run.paid.sum() == 60
    assert load[0] <= 10
    assert load[3] <= 30
    assert (verdicts.status == Status.MODEL).tolist() == (verdicts.answers == 0).tolist()
    assert (verdicts.label == data.truth)[verdicts.answers == 0].mean() > 0.6


def test_prices_may_follow_accuracy(policy):
    data = simulate([0.95, 0.95, 0.6], 60)
    data.job.truth.qualifying[:30], data.job.truth.label[:30] = True, data.truth[:30]
    prices = replay(
        [data.job], None, policy, None, Terms(np.array([np.nan, 7, np.nan]), price_per_accuracy=10)
    ).plan.money.prices
    assert prices[1] == 7
    assert 5 < prices[2] < prices[0] - 1 < 9


def test_everyone_answers_the_qualification_round_first(data, policy):
    data.job.truth.qualifying[:3], data.job.truth.label[:3] = True, data.truth[:3]
    asked = replay([data.job], data.features, policy, None).asked
    assert sorted(zip(*asked.take(slice(12)), strict=True)) == [
        (task, person) for task in range(3) for person in range(4)
    ]


def test_gold_outside_the_qualification_round_teaches_nothing(data, policy):
    (blind,) = learn(data.job, data.features, None, policy)
    data.job.truth.label[:] = (data.truth + 1) % 3
    (told,) = learn(data.job, data.features, None, policy)
    assert all(np.array_equal(array, encode_model(told)[name]) for name, array in encode_model(blind).items())


def test_a_stored_model_serves_after_tasks_and_people_come_and_go(data, policy):
    (model,) = learn(data.job, data.features, None, policy)
    tasks, people = np.array([NONE, 3, 5, NONE]), np.array([2, NONE])
    moved = decode_model(encode_model(model)).realigned(tasks, people)
    job = simulate([0.8, 0.8], 4, 3, rated=True).job
    job = replace(job, answers=job.answers.take(np.arange(0)))
    plan = Questionnaire([job], [(moved,)], policy, np.ones((4, 2), bool), np.ones(2, bool))
    assert len(plan.assign(np.array([1, 1]), Pairs.none()).task) > 0
