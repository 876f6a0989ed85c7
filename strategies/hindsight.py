"""What a replay would have saved: its labels and those of fixed overlap, measured against one reference."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from strategies.arrays import turn_within
from strategies.job import NONE, Bools, Floats, Ints, Job, Pairs
from strategies.overlap import equivalent_overlap, majority_right
from strategies.pair_index import PairIndex
from strategies.planner import Planner
from strategies.questionnaire import answered_pairs
from strategies.replay import Replay
from strategies.set_arrays import sets_of, ticks_in

FEWEST_GOLD = 30
MOST_OVERLAP = 12  # beyond it, only all of the file's answers are tried
LOWER_TARGETS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98)
_DRAWN_ANSWERS, _MOST_DRAWS, _RESAMPLES = 100_000, 100, 200


class Outcome(NamedTuple):
    answers: float
    money: float
    accuracy: float


@dataclass(frozen=True)
class Comparison:
    by_gold: bool  # or else against the majority of all answers
    measured: int  # tasks
    held: Ints  # (tasks,) the answers that the file has
    busiest: float  # the largest share of the asked answers that someone gave, over their share of the file
    replay: Outcome
    lower_targets: dict[float, Outcome]  # estimated from the same run
    overlaps: list[Outcome]  # one, two, ... answers a task where the file has them; the last is the whole file
    equal: Outcome  # the cheapest fixed overlap that is as accurate as the replay, or else comes closest
    equal_money: tuple[float, float]  # a 95% interval of its cost, over samples of tasks


def compare(jobs: Sequence[Job], run: Replay) -> Comparison:
    """jobs: the whole file. With several questions, accuracy is their mean."""
    random, pairs = np.random.default_rng(run.planner.policy.seed), answered_pairs(jobs)
    held = np.bincount(pairs.task, minlength=jobs[0].tasks)
    answered = [np.bincount(job.answers.task, minlength=job.tasks) > 0 for job in jobs]
    checked = [job.truth.supplied & has_answer for job, has_answer in zip(jobs, answered, strict=True)]
    by_gold = bool(np.any(checked, axis=0).sum() >= FEWEST_GOLD)
    measured = np.array(checked if by_gold else answered)
    truth = np.array([job.truth.label if by_gold else _majority(job, random) for job in jobs])
    sizes = np.unique(np.append(np.arange(1, min(int(held.max()), MOST_OVERLAP) + 1), held.max()))
    right = np.zeros((len(sizes) + 1, *measured.shape))
    for question, job in enumerate(jobs):
        right[:-1, question, measured[question]] = _fixed(job, truth[question], measured[question], sizes, random)
    right[-1] = np.array([_own_labels(planner) for planner in run.plan.questions]) == truth
    counted = measured.any(axis=0)
    by_task = (right * measured).sum(axis=1)[:, counted] / measured.sum(axis=0)[counted]
    accuracy = by_task.mean(axis=1).tolist()

    share = np.minimum(sizes[:, None], held) / held.clip(1)
    answers, money = (share @ held).tolist(), (share[:, pairs.task] @ run.plan.money.prices[pairs.annotator]).tolist()
    resampled = random.multivariate_normal(accuracy, np.cov(by_task, bias=True) / counted.sum(), _RESAMPLES)
    costs = [equivalent_overlap(sample[:-1], sample[-1], money) for sample in resampled.tolist()]
    low, high = np.quantile(costs, (0.025, 0.975)).tolist()
    equal = Outcome(
        equivalent_overlap(accuracy[:-1], accuracy[-1], answers),
        equivalent_overlap(accuracy[:-1], accuracy[-1], money),
        min(max(accuracy[-1], accuracy[0]), max(accuracy[:-1])),
    )
    return Comparison(
        by_gold=by_gold,
        measured=int(counted.sum()),
        held=held,
        busiest=_busiest(pairs.annotator, run.asked.annotator),
        replay=Outcome(len(run.paid), float(run.paid.sum()), accuracy[-1]),
        lower_targets=_lower_targets(run, truth, measured),
        overlaps=list(map(Outcome, answers, money, accuracy[:-1], strict=True)),
        equal=equal,
        equal_money=(min(low, equal.money), max(high, equal.money)),
    )


def _busiest(in_file: Ints, asked: Ints) -> float:
    """Among those asked more than most, as one answer can be many times a tiny share."""
    held = np.bincount(in_file)
    load = np.bincount(asked, minlength=len(held))
    busy = (load > 0) & (load >= load.mean())
    return float((load[busy] / len(asked) / (held[busy] / len(in_file))).max(initial=0))


def _own_labels(planner: Planner) -> Ints:
    """Before gold overrules them. No model learns from the gold that is measured against."""
    return np.where((planner.verdicts.answers > 0) | planner.by_model, planner.strategy.belief.label, NONE)


def _leaders(part: Job) -> Bools:
    """(tasks, classes) those with the most votes."""
    counts = np.bincount(part.answers.task * part.classes + part.answers.label, minlength=part.tasks * part.classes)
    votes = counts.reshape(part.tasks, part.classes)
    return np.asarray(votes == votes.max(axis=1, keepdims=True))


def _majority(job: Job, random: np.random.Generator) -> Ints:
    """With ties broken by lot, and option by option where several may be ticked."""
    winners = [(_leaders(part) + random.random((part.tasks, part.classes))).argmax(axis=1) for part in job.parts]
    return sets_of(np.column_stack(winners) == 1) if job.multiple else np.asarray(winners[0])


def _fixed(job: Job, truth: Ints, measured: Bools, sizes: Ints, random: np.random.Generator) -> Floats:
    """(sizes, measured tasks): the chance that a majority of so many of a task's answers, drawn by lot, is right."""
    tasks, rows = np.flatnonzero(measured), np.flatnonzero(measured[job.answers.task])
    draws = int(np.clip(_DRAWN_ANSWERS // max(len(rows), 1), 1, _MOST_DRAWS))
    drawn = random.permutation(draws * len(rows))
    draw, row = np.divmod(drawn, max(len(rows), 1))
    column = draw * len(tasks) + np.searchsorted(tasks, job.answers.task[rows[row]])
    turn, count = turn_within(column, draws * len(tasks)), np.bincount(column, minlength=draws * len(tasks))
    early, last = turn < len(sizes), np.minimum(np.arange(len(sizes))[:, None], count - 1)
    right = np.ones((len(sizes), draws, len(tasks)))
    truths = ticks_in(truth[tasks], job.classes).T.astype(np.int64) if job.multiple else [truth[tasks]]
    for part, true in zip(job.parts, truths, strict=True):
        votes = np.full((len(sizes), len(count)), NONE)
        votes[turn[early], column[early]] = part.answers.label[rows[row[early]]]
        chance = np.take_along_axis(majority_right(votes, np.tile(true, draws)), last, 0).reshape(right.shape)
        leaders = _leaders(part)
        chance[-1] = leaders[tasks, true] / leaders[tasks].sum(axis=1)
        right *= chance
    return np.asarray(right.mean(axis=1))


def _lower_targets(run: Replay, truth: Ints, measured: Bools) -> dict[float, Outcome]:
    """Each task stops at the first of its answers that reaches a lower target, under the models of the whole run."""
    plan, tasks = run.plan, len(run.plan.answers)
    asked_turn, index = turn_within(run.asked.task, tasks), PairIndex(run.asked, len(plan.money.prices))
    answers = (planner.job.answers for planner in plan.questions)
    turns = [asked_turn[index.find_rows(Pairs(each.task, each.annotator))] for each in answers]
    certainty, right = [], []
    for most in range(1, min(int(plan.answers.max()), MOST_OVERLAP) + 1):
        cut = [_cut_short(planner, turn < most) for planner, turn in zip(plan.questions, turns, strict=True)]
        certainty.append(np.min([planner.strategy.belief.certainty for planner in cut], axis=0))
        right.append(((np.array([_own_labels(planner) for planner in cut]) == truth) & measured).sum(axis=0))
    outcomes, counted = {}, measured.any(axis=0)
    for target in (target for target in LOWER_TARGETS if certainty and target < run.planner.policy.target):
        reached = np.array(certainty) >= target
        reached[-1] = True
        stop = reached.argmax(axis=0)
        bought = asked_turn <= stop[run.asked.task]
        accuracy = np.mean(np.array(right)[stop, np.arange(tasks)][counted] / measured.sum(axis=0)[counted])
        outcomes[target] = Outcome(int(bought.sum()), float(run.paid[bought].sum()), float(accuracy))
    return outcomes


def _cut_short(planner: Planner, kept: Bools) -> Planner:
    job = replace(planner.job, answers=planner.job.answers.take(np.flatnonzero(kept)))
    nobody = np.zeros((job.tasks, job.annotators), bool)
    return Planner(job, planner.models, planner.policy, nobody, np.ones(job.annotators, bool), planner.money)
