"""One method on one trial."""

from dataclasses import dataclass

import numpy as np

from benchmarks.papers.chakraborty.rivals import RIVALS, purchases
from benchmarks.papers.chakraborty.trial import Trial
from strategies.job import NONE, Pairs, Policy
from strategies.money import Terms
from strategies.replay import Replay, replay, rounds

ROUNDS = 25


@dataclass(frozen=True)
class Result:
    spent: list[float]  # at each point of the learning curve, not counting the qualification round
    accuracy: list[float]  # on the test set, after training on the tasks that the oracles answered
    answers: int
    answers_right: float
    oracle_accuracy: list[float]
    labels_right: float | None = None  # of the answered tasks, as Surelabel exports them
    certainty: float | None = None  # the mean that it states for them
    export_accuracy: float | None = None  # on the test set, after training on the model-labelled tasks too


def in_rounds(trial: Trial, method: str, budget: int, seed: int) -> Result:
    """A method that spends `budget` in each round, and takes each answer as the label."""
    if method in RIVALS:
        bought, run = purchases(RIVALS[method](trial), trial, budget, ROUNDS), None
    else:
        policy = Policy(seed=seed, strategy=method, round_budget=budget)
        run = replay([trial.data.job], trial.data.features, policy, None, _terms(trial, ROUNDS * budget))
        bought = _from_pool(trial, run)
    spent = np.append(0, trial.prices[bought.annotator].cumsum())
    ends = np.unique(np.searchsorted(spent, budget * np.arange(ROUNDS + 1), side="right") - 1)
    curve = [trial.test_accuracy(bought.task[:end], trial.answers[bought][:end]) for end in ends]
    return _result(trial, spent[ends].tolist(), curve, bought, run)


def default(trial: Trial, total: float, seed: int) -> Result:
    """The default strategy with `total` to spend. It may ask again, and its labels are its verdicts at the time."""
    curve = {}
    for run in rounds([trial.data.job], trial.data.features, Policy(seed=seed), None, _terms(trial, total)):
        bought = _from_pool(trial, run)
        tasks = np.unique(bought.task)
        spent = float(trial.prices[bought.annotator].sum())
        curve[spent] = trial.test_accuracy(tasks, run.planner.verdicts.label[tasks])
    return _result(trial, list(curve), list(curve.values()), bought, run)


def _terms(trial: Trial, total: float) -> Terms:
    """The qualification round is not charged, so its cost is added to the budget."""
    return Terms(trial.prices, total + float(trial.prices.sum() * trial.data.job.truth.qualifying.sum()))


def _from_pool(trial: Trial, run: Replay) -> Pairs:
    return run.asked.take(np.flatnonzero(~trial.data.job.truth.qualifying[run.asked.task]))


def _result(trial: Trial, spent: list[float], curve: list[float], bought: Pairs, run: Replay | None) -> Result:
    truth = trial.data.truth
    right = float((trial.answers[bought] == truth[bought.task]).mean())
    common = spent, curve, len(bought.task), right, trial.oracle_accuracy.tolist()
    if run is None:
        return Result(*common)
    verdicts, answered = run.planner.verdicts, np.unique(bought.task)
    exported = np.flatnonzero((verdicts.label != NONE) & ~trial.data.job.truth.qualifying)
    return Result(
        *common,
        labels_right=float((verdicts.label == truth)[answered].mean()),
        certainty=float(verdicts.certainty[answered].mean()),
        export_accuracy=trial.test_accuracy(exported, verdicts.label[exported]),
    )
