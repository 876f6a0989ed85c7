"""Chakraborty's strategies."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.datasets import simulate
from strategies.catalogue import learn
from strategies.job import Pairs, Policy, Status
from strategies.money import Money, Terms
from strategies.planner import Planner
from strategies.published.batch import BATCH_STRATEGIES
from strategies.published.batch_lesson import Marks
from strategies.replay import replay, rounds

TEAM, PRICES, GOLD = [0.8, 0.98, 0.55], np.array([2.0, 3.0, 1.0]), 40
MIDDLING, BEST, WORST = range(3)
every_strategy = pytest.mark.parametrize("strategy", BATCH_STRATEGIES)


def qualified(tasks=80, gold=GOLD, signal=3):
    data = simulate(TEAM, tasks, signal=signal)
    data.job.truth.qualifying[:gold], data.job.truth.label[:gold] = True, data.truth[:gold]
    return data


def answered(job, rows):
    return replace(job, answers=job.answers.take(np.asarray(rows)))


def planner(data, strategy, available=True, waited_for=True, money=None, **policy):
    """Just after the qualification round."""
    job = answered(data.job, np.flatnonzero(data.job.truth.qualifying[data.job.answers.task]))
    policy, everyone = Policy(strategy=strategy, **policy), np.ones(len(TEAM), bool)
    available = np.outer(~job.truth.qualifying, everyone) & available
    return Planner(job, learn(job, data.features, None, policy, False), policy, available, everyone & waited_for, money)


def top_up(plan, room=(2, 2, 2), queued=None):
    return plan.assign(np.array(room), queued or Pairs.none())


@pytest.mark.parametrize(("strategy", "solver"), [*((name, "direct") for name in BATCH_STRATEGIES), ("batch", "lp")])
def test_each_round_spends_the_round_budget_and_is_followed_by_a_refit(strategy, solver):
    data, policy = qualified(), Policy(strategy=strategy, round_budget=6, solver=solver)
    states = list(rounds([data.job], data.features, policy, None, Terms(PRICES, GOLD * 6 + 18)))[1:]
    assert [state.paid.sum() - GOLD * 6 for state in states] == [0, 6, 12, 18]
    assert all(state.planner.models[0].lesson.trained_on == len(set(state.asked.task)) for state in states)
    assert states[-1].planner.verdicts.answers[GOLD:].max() == 1


@every_strategy
@pytest.mark.parametrize("prices", [[0, 0, 0], [0, 2, 1], [0.37, 1.91, 0.83], [50, 70, 60]])
def test_no_prices_leave_a_task_stuck(strategy, prices):
    data, policy = qualified(12, 0, signal=0), Policy(strategy=strategy, round_budget=5)
    run = replay([data.job], None, policy, None, Terms(np.array(prices, float)))
    assert run.planner.verdicts.answers.tolist() == [1] * 12


@every_strategy
def test_free_people_carry_on_when_the_money_is_gone(strategy):
    data = qualified(12, 0)
    run = replay([data.job], data.features, Policy(strategy=strategy), None, Terms(np.array([0, 3, 1.0]), 4))
    assert run.paid.sum() <= 4
    assert run.planner.verdicts.answers.all()


def test_batch_sends_each_task_to_whoever_is_right_on_its_kind():
    data = qualified(260, 200)
    answers, side = data.job.answers, data.features[:, -1] > 0
    knows = side[answers.task] == (answers.annotator == 0)
    answers.label[:] = np.where(knows, data.truth[answers.task], 1 - data.truth[answers.task])
    given = top_up(planner(data, "batch"), (8, 8, 0))
    assert len(given.task) == 16
    assert (side[given.task] == (given.annotator == 0)).mean() > 0.85


@pytest.mark.parametrize(("strategy", "selection"), [("batch", None), ("rr", "entropy")])
def test_uncertain_tasks_come_first(strategy, selection):
    plan = planner(qualified(200), strategy, selection=selection)
    sure = plan.verdicts.probabilities.max(axis=1)
    assert sure[top_up(plan).task].mean() < np.quantile(sure[GOLD:], 0.2)


def test_batch_passes_over_the_twin_of_a_queued_task():
    data = qualified()
    (first,) = top_up(planner(data, "batch"), (0, 1, 0)).task
    twin = GOLD + (first == GOLD)
    data.features[twin] = data.features[first]
    plan = planner(data, "batch")
    assert top_up(plan, (0, 1, 0), Pairs.held_back(np.array([first]))).task == [twin]
    assert top_up(plan, (0, 1, 0), Pairs(np.array([first]), np.array([WORST]))).task != [twin]


@pytest.mark.parametrize(("strategy", "people"), [("rb", {BEST}), ("rw", {WORST}), ("rr", {0, 1, 2})])
def test_the_baselines_ask_whom_they_are_named_for(strategy, people):
    assert set(top_up(planner(qualified(), strategy)).annotator) == people


@pytest.mark.parametrize(("strategy", "person"), [("rb", BEST), ("rw", WORST)])
def test_without_any_record_the_price_says_who_is_best(strategy, person):
    plan = planner(qualified(gold=0), strategy, money=replace(Money.unlimited(3), prices=PRICES))
    assert set(top_up(plan).annotator) == {person}


@pytest.mark.parametrize(
    "obstacle",
    [
        {"available": np.arange(3) != BEST},
        {"money": Money(PRICES, np.inf, np.array([9, 0, 9.0]))},
        {"money": Money(PRICES, 2.5, np.full(3, np.inf))},
    ],
)
def test_the_next_best_stands_in_for_the_best(obstacle):
    assert set(top_up(planner(qualified(), "rb", **obstacle)).annotator) == {MIDDLING}


def test_the_best_is_waited_for_only_while_at_work():
    plan, at_work = planner(qualified(), "rb"), Pairs(np.array([GOLD]), np.array([BEST]))
    assert not len(top_up(plan, (2, 0, 2), at_work).task)
    assert top_up(plan, (2, 0, 2)).annotator.tolist() == [MIDDLING] * 2


@every_strategy
def test_queues_are_filled_before_the_first_lesson(strategy):
    job = answered(qualified(gold=0).job, np.arange(0))
    plan = Planner(job, None, Policy(strategy=strategy), np.ones((80, 3), bool), np.ones(3, bool))
    assert top_up(plan, (0, 3, 0)).annotator.tolist() == [1] * 3


def test_an_answer_is_no_evidence_for_itself():
    job = answered(simulate(TEAM, 3).job, [0, 3, 4, 6, 7])
    job.answers.label[:] = [0, 1, 1, 0, 1]
    marks = Marks.of(job)
    assert marks.task.tolist() == [1, 1, 2, 2]
    assert marks.wrong == pytest.approx([0.25, 0.25, 0.75, 0.75])  # the other person's word, and nothing more


def test_gold_judges_only_in_the_qualification_round():
    job = answered(simulate(TEAM, 2).job, [0, 3])
    job.answers.label[:], job.truth.label[:], job.truth.qualifying[0] = 0, 1, True
    assert Marks.of(job).wrong.tolist() == [1]


def test_the_label_is_the_one_answer_and_its_certainty_is_honest():
    data = qualified(400, signal=4)
    run = replay([data.job], data.features, Policy(strategy="rr"), None)
    verdicts, answers = run.planner.verdicts, run.planner.job.answers
    task, said = answers.task[answers.task >= GOLD], answers.label[answers.task >= GOLD]
    right, certainty = said == data.truth[task], verdicts.certainty[task]
    assert np.array_equal(verdicts.label[task], said)
    assert certainty[~right].mean() < 0.3 < 0.7 < certainty[right].mean()
    assert certainty[answers.annotator[answers.task >= GOLD] == WORST].max() < 0.9
    assert (verdicts.status[task[~right]] == Status.REVIEW).mean() > 0.95
