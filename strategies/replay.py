"""Run the planner over a finished job, showing it an answer only once it has asked for it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from strategies.catalogue import STRATEGIES, learn
from strategies.fitted import Models, accuracy_of
from strategies.job import NONE, Floats, Ints, Job, Pairs, Policy
from strategies.money import ROUNDING, Money, Terms
from strategies.pair_index import PairIndex
from strategies.planner import Planner
from strategies.questionnaire import Questionnaire, answered_pairs
from strategies.strategy import Strategy
from strategies.verification.draws import draw_order

STALE = 0.01  # the share of answers that the last fit may be missing at the end
REFIT_AFTER = 0.7  # of a round
_LARGEST_ROUND = 10**9  # answers, however small a price


@dataclass(frozen=True)
class Replay:
    asked: Pairs  # in the order asked
    paid: Floats  # for each of them
    plan: Questionnaire

    @property
    def planner(self) -> Planner:
        """That of the first question."""
        return self.plan.questions[0]


def rounds(
    jobs: Sequence[Job], features: Floats | None, policy: Policy, max_load: float | None, terms: Terms | None = None
) -> Iterator[Replay]:
    """The state before each round of asking, and last the state at the end. jobs: the whole file, one a question.

    max_load: nobody gives more than this many times their share of the file, except as a task's only answer.
    """
    (tasks, people), file = (jobs[0].tasks, jobs[0].annotators), answered_pairs(jobs)
    terms = terms or Terms(Money.unlimited(people).prices)
    jobs = [replace(job, prices=terms.prices, budgeted=terms.may_run_out(tasks)) for job in jobs]
    indexes = [PairIndex(Pairs(job.answers.task, job.answers.annotator), people) for job in jobs]
    asked_rows = np.zeros((len(jobs), 0), np.int64)
    share = np.bincount(file.annotator, minlength=people) / max(len(file.task), 1)
    available, everyone = np.zeros((tasks, people), bool), np.ones(people, bool)
    available[file] = True
    asked, paid, pairs, fitted_on, priced_on = Pairs.none(), np.zeros(0), Pairs.none(), 0, 0
    models: list[Models] | None = None
    kind = STRATEGIES[policy.strategy]
    while True:
        count = len(asked.task)
        known = [_only(job, rows) for job, rows in zip(jobs, asked_rows, strict=True)]
        size = kind.round_size(count, tasks)
        if not len(pairs.task) or kind.buys_in_rounds or count - fitted_on >= REFIT_AFTER * size:
            reprice = terms.follows_accuracy and count - priced_on >= Strategy.round_size(count, tasks)
            models, fitted_on = _learn(known, features, models, policy, error_models=reprice), count
            priced_on = count if reprice else priced_on
        load = np.bincount(asked.annotator, minlength=people)
        money = terms.money(float(paid.sum()), load, accuracy_of(models or [], people))
        if kind.buys_in_rounds:  # the most answers that a round can buy
            cheapest = float(min(money.prices[money.prices > 0], default=1))
            size = int(np.clip(policy.round_budget / cheapest + ROUNDING, 1, _LARGEST_ROUND))
        plan = Questionnaire(known, models, policy, available.copy(), everyone, money)
        if len(plan.pins.task):
            pairs = money.within(plan.pins)
        elif max_load is None:
            pairs = plan.assign(np.full(people, size + 1), Pairs.none(), size)
        else:
            pairs = _within_load(plan, load, max_load * share, size)
        if not len(pairs.task) and count - fitted_on <= STALE * count:
            break
        yield Replay(asked, paid, plan)
        available[pairs] = False
        asked_rows = np.hstack([asked_rows, [index.find_rows(pairs) for index in indexes]])
        asked, paid = Pairs.joined([asked, pairs]), np.append(paid, money.prices[pairs.annotator])
    # A task that is still wanted has only people at their limit left.
    yield Replay(asked, paid, Questionnaire(known, models, policy, available & ~plan.wanted[:, None], everyone, money))


def replay(
    jobs: Sequence[Job],
    features: Floats | None,
    policy: Policy,
    max_load: float | None,
    terms: Terms | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Replay:
    """The last of the rounds, fit for reports on the annotators. on_progress gets (done, in all)."""
    tasks, budget = jobs[0].tasks, terms.budget if terms else np.inf
    for run in rounds(jobs, features, policy, max_load, terms):
        if on_progress:
            spent = int(tasks * run.paid.sum() / budget) if budget else tasks
            on_progress(max(int((~run.plan.wanted).sum()), spent), tasks)
    if STRATEGIES[policy.strategy].reads_error_models:
        return run
    known, nobody = [question.job for question in run.plan.questions], np.zeros((tasks, jobs[0].annotators), bool)
    models = _learn(known, features, [question.models for question in run.plan.questions], policy, error_models=True)
    everyone = np.ones(jobs[0].annotators, bool)
    return replace(run, plan=Questionnaire(known, models, policy, nobody, everyone, run.plan.money))


def hold_qualification(jobs: Sequence[Job], count: int, seed: int) -> int:
    """Mark up to `count` gold tasks, picked at random, as the qualification round. Returns how many there were."""
    order = draw_order(jobs[0].keys, seed)
    is_gold = np.any([job.truth.label != NONE for job in jobs], axis=0)
    chosen = order[is_gold[order]][:count]
    for job in jobs:
        job.truth.qualifying[chosen], job.truth.supplied[chosen] = True, False
    return len(chosen)


def aggregate(jobs: Sequence[Job], features: Floats | None, policy: Policy) -> Questionnaire:
    """Judge every task on all its answers. Someone new could always be asked, so doubtful tasks stay open."""
    models = _learn(jobs, features, None, policy, error_models=True)
    everyone = np.ones(jobs[0].annotators, bool)
    plan = Questionnaire(jobs, models, policy, np.ones((jobs[0].tasks, len(everyone)), bool), everyone)
    # No more answers are coming for a cross-check: a task that has reached the target is finished.
    short = [
        (question.strategy.belief.certainty < question.verification.working_target) | (question.verdicts.answers == 0)
        for question in plan.questions
    ]
    return Questionnaire(jobs, models, policy, np.outer(np.any(short, axis=0), everyone), everyone, weighed=plan)


def _learn(
    jobs: Sequence[Job], features: Floats | None, models: list[Models] | None, policy: Policy, error_models: bool
) -> list[Models]:
    return [
        learn(job, features, models[place] if models else None, policy, error_models) for place, job in enumerate(jobs)
    ]


def _only(job: Job, rows: Ints) -> Job:
    return replace(job, answers=job.answers.take(rows[rows != NONE]))


def _within_load(plan: Questionnaire, load: Ints, allowance: Floats, size: int) -> Pairs:
    """allowance: the share of the answers that each person may give."""
    answered, asked = plan.answers > 0, int(load.sum())
    sure_to_ask = asked + (size if plan.money.has_budget else int((plan.wanted & ~answered).sum()))
    # The allowance is released round by round, so that nobody is used up before it is known how good they are.
    for total in (min(sure_to_ask, asked + size), sure_to_ask):
        room = (np.ceil(allowance * total).astype(np.int64) - load).clip(0)
        pairs = plan.assign(room, Pairs.none(), min(size, max(int(room.sum()) - 1, 1)))
        if len(pairs.task):
            return pairs
    return plan.assign(np.ones(len(load), np.int64), Pairs.held_back(np.flatnonzero(answered)), size)
