"""The money that the default saves over itself blind to prices, at equal accuracy."""

import numpy as np

from benchmarks.datasets import Dataset
from benchmarks.money.runs import finish
from benchmarks.tables import markdown
from strategies.job import NONE, Floats, Policy
from strategies.money import Terms

TARGETS = (0.75, 0.9, 0.97)
SHOWN = 1  # the target for which each job has a row
PRICINGS = ("by rank of accuracy", "unrelated to accuracy")
DEAREST = 5
MONEY, ACCURACY, ROUNDS = range(3)


def price_lists(dataset: Dataset, seed: int) -> list[Floats]:
    """For each of PRICINGS, a fifth of the people at each price from 1 to 5."""
    answers, people = dataset.job.answers, dataset.job.annotators
    known, right = dataset.truth[answers.task] != NONE, answers.label == dataset.truth[answers.task]
    # One typical answer is added to each person's, so that a single lucky one does not rank first.
    hits = np.bincount(answers.annotator, right, people) + right[known].mean()
    rank = np.argsort(np.argsort(hits / (np.bincount(answers.annotator, known, people) + 1), kind="stable"))
    orders = rank, np.random.default_rng(seed).permutation(people)
    return [(1 + order * DEAREST // people).astype(np.float64) for order in orders]


def measure(dataset: Dataset, seed: int, equal_pace: bool) -> Floats:
    """(pricings, blind or not, targets, 3): money a task, accuracy and rounds."""
    lists, figures = price_lists(dataset, seed), np.zeros((len(PRICINGS), 2, len(TARGETS), 3))
    for column, target in enumerate(TARGETS):
        policy = Policy(target, seed=seed)
        blind = finish(dataset, policy, None, equal_pace)
        for row, prices in enumerate(lists):
            for aware, (rounds, end) in enumerate((blind, finish(dataset, policy, Terms(prices), equal_pace))):
                money = prices[end.job.answers.annotator].sum() / dataset.job.tasks
                figures[row, aware, column] = money, dataset.accuracy(end.verdicts.label), rounds
    return figures


def saving(blind: Floats, aware: Floats) -> float:
    """The mean share of money saved over the accuracies that both curves reach; NaN if there are none."""
    curves = [curve[np.argsort(curve[:, ACCURACY])] for curve in (blind, aware)]
    low, high = max(curve[0, ACCURACY] for curve in curves), min(curve[-1, ACCURACY] for curve in curves)
    if low > high:
        return np.nan
    costs = [np.interp(np.linspace(low, high), curve[:, ACCURACY], np.log(curve[:, MONEY])) for curve in curves]
    return float(1 - np.exp((costs[1] - costs[0]).mean()))


def report(names: list[str], runs: list[list[Floats]]) -> str:
    head, parts = ["", "blind: money a task", "right", "default: money a task", "right", "rounds, against blind"], []
    for pricing, figures in zip(PRICINGS, np.moveaxis(np.array(runs), 2, 0), strict=True):
        jobs, pooled = figures.mean(axis=1), _pooled(figures)
        rows = [_row(f"{name} at {TARGETS[SHOWN]}", job[:, SHOWN]) for name, job in zip(names, jobs, strict=True)]
        rows += [_row(f"all at {target}", pooled[:, place]) for place, target in enumerate(TARGETS)]
        each = ", ".join(f"{saving(*_pooled(figures[:, [seed]])):.0%}" for seed in range(figures.shape[1]))
        verdict = f"Saving at equal accuracy: {saving(*pooled):.0%} (by seed: {each})"
        parts += [f"Prices {pricing}", markdown(head, rows), verdict]
    return "\n\n".join(parts)


def _pooled(figures: Floats) -> Floats:
    """Over jobs and seeds, the first two axes: the mean accuracy, and the geometric mean of the rest."""
    pooled: Floats = np.exp(np.log(figures).mean(axis=(0, 1)))
    pooled[..., ACCURACY] = figures[..., ACCURACY].mean(axis=(0, 1))
    return pooled


def _row(name: str, pair: Floats) -> list[str]:
    cells = [cell for run in pair for cell in (f"{run[MONEY]:.2f}", f"{run[ACCURACY]:.1%}")]
    return [name, *cells, f"{pair[1, ROUNDS] / pair[0, ROUNDS]:.1f}x"]
