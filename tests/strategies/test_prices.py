"""The default strategy on a team whose prices differ."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from benchmarks.datasets import simulate
from benchmarks.equal_pace import until_finished
from strategies.job import Pairs, Policy
from strategies.model import fit
from strategies.money import Money, Terms
from strategies.replay import replay

KNOWN, TASKS = 400, 600


def money(*prices):
    return Money(np.array(prices, float), np.inf, np.full(len(prices), np.inf))


def measured(accuracies):
    """A job whose first tasks everyone has answered and are gold, and its model. The others are fresh."""
    data = simulate(accuracies, TASKS)
    job = replace(data.job, answers=data.job.answers.take(np.arange(KNOWN * len(accuracies))))
    job.truth.label[:KNOWN], job.truth.qualifying[:KNOWN] = data.truth[:KNOWN], True
    return job, fit(job, None)


@pytest.fixture(scope="module")
def equals():
    return measured([0.8, 0.8, 0.8])


def test_among_equals_the_same_target_costs_less():
    data, prices = simulate([0.85] * 8, 300), np.array([1, 5, 1, 5, 1, 5, 1, 5.0])
    blind, aware = (replay([data.job], None, Policy(0.97), None, terms) for terms in (None, Terms(prices)))
    assert aware.paid.sum() < 0.75 * prices[blind.asked.annotator].sum()
    assert data.accuracy(aware.planner.verdicts.label) > 0.92


def test_the_expert_gets_the_hard_task_and_not_the_easy_one(plan):
    job, model = measured([0.99, 0.78, 0.78])
    easy, hard = KNOWN, KNOWN + 1
    hints = model.hints.copy()
    hints[0, 0, easy] = 2.8 / model.hint_weights[0]
    planner = plan(job, replace(model, hints=hints), money=money(2.5, 1, 1))
    given = planner.assign(np.full(3, 5), Pairs.held_back(np.arange(hard + 1, TASKS)), limit=2)
    asked = dict(zip(*given, strict=True))
    assert asked[hard] == 0
    assert asked[easy] != 0


def test_someone_dear_gets_nothing_while_cheap_colleagues_are_at_work(plan, equals):
    planner = plan(*equals, money=money(5, 1, 1))
    assert sorted(planner.assign(np.full(3, 2), Pairs.none()).annotator) == [1, 1, 2, 2]
    assert not len(planner.assign(np.array([2, 0, 0]), Pairs(np.array([KNOWN]), np.array([1]))).task)


def test_no_task_waits_for_a_colleague_who_is_absent_or_at_their_cap(plan, equals):
    alone, queued = np.array([4, 0, 0]), Pairs(np.array([KNOWN]), np.array([1]))
    assert len(plan(*equals, money=money(5, 1, 1)).assign(alone, Pairs.none()).task) == 4
    capped = replace(money(5, 1, 1), quota=np.array([np.inf, 1, np.inf]))
    assert len(plan(*equals, money=capped).assign(alone, queued).task) == 4


def test_slight_differences_in_price_leave_nobody_idle(plan):
    given = plan(*measured([0.95, 0.7, 0.8]), money=money(1, 1.1, 1.05)).assign(np.full(3, 2), Pairs.none())
    assert len(given.task) == 6


def test_a_dear_newcomer_gets_a_trial(plan, equals):
    job = replace(equals[0], annotators=4)
    given = plan(job, fit(job, None), money=money(1, 1, 1, 9)).assign(np.full(4, 20), Pairs.none())
    assert np.bincount(given.annotator).tolist() == [20, 20, 20, 10]


def test_an_expert_who_sits_down_again_finds_work(plan, equals):
    job, model = equals
    long_ago = replace(job, answers=job.answers.take(np.argsort(job.answers.annotator > 0, kind="stable")))
    given = plan(long_ago, model, money=money(5, 1, 1)).assign(np.full(3, 5), Pairs.none())
    assert np.bincount(given.annotator).tolist() == [2, 5, 5]


@pytest.mark.parametrize("prices", [(0, 0, 0, 0), (0, 0, 1, 5), (1e-3, 1, 50, 1e4)])
@pytest.mark.filterwarnings("error")
def test_a_live_job_finishes_at_any_prices(prices):
    data = simulate([0.75, 0.8, 0.9, 0.95], 60)
    *_, end = islice(until_finished(data, Policy(0.9), 10, Terms(np.array(prices, float))), 300)
    assert not end.wanted.any()
    assert data.accuracy(end.verdicts.label) > 0.8


def test_a_price_that_everyone_shares_changes_nothing():
    job = simulate([0.9, 0.8, 0.7], 80, rated=True).job
    plain, priced = (replay([job], None, Policy(), None, terms) for terms in (None, Terms(np.full(3, 7.0))))
    assert np.array_equal(plain.asked, priced.asked)


@pytest.mark.parametrize(("prices", "sign"), [([1, 1, 1, 5, 5, 5, 5], 1), ([5, 5, 5, 1, 1, 1, 1], -1)])
def test_what_a_price_says_of_a_stranger_is_learned(prices, sign):
    job = simulate([0.65] * 3 + [0.95] * 4, 300).job
    model = fit(replace(job, annotators=10, prices=np.array([*prices, 1, 5, 0.0])), None)
    cheap, dear, _ = model.accuracy[7:]
    assert sign * (dear - cheap) > 0.05
    assert model.reputation[9] == 0
