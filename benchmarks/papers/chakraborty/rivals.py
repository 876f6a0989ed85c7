"""CEAL and MLAL. Each picks one pair at a time; as in Chakraborty's comparison, a round is filled without refitting."""

from collections.abc import Callable

import numpy as np

from benchmarks.papers.chakraborty.trial import Trial
from strategies.arrays import distances
from strategies.certainty import answer_likelihood, posterior
from strategies.job import Floats, Ints, Pairs
from strategies.published.batch_lesson import Marks, logistic

NEIGHBOURS = 10
EM_STEPS = 2  # in each round, carrying on from the round before

Ranking = Callable[[Pairs], Ints]  # from the pairs bought so far to all (task, oracle), flattened, best first


def ceal(trial: Trial) -> Ranking:
    """Huang et al. (2017): the task's uncertainty, times the oracle's record on the nearest gold, over the price."""
    initial, truth = trial.data.job.truth.taught, trial.data.truth
    apart = distances(trial.columns, trial.columns[initial])
    nearest = np.argsort(apart, axis=1)[:, :NEIGHBOURS]
    similarity = 1 / (1 + np.take_along_axis(apart, nearest, axis=1))
    record = (similarity[:, :, None] * (trial.answers == truth[:, None])[initial[nearest]]).mean(axis=1)

    def ranking(bought: Pairs) -> Ints:
        tasks, labels = np.append(initial, bought.task), np.append(truth[initial], trial.answers[bought])
        doubt = 1 - logistic(trial.columns[tasks], labels, trial.data.job.classes, trial.columns).max(axis=0)
        return np.argsort(-doubt[:, None] * record / trial.prices, axis=None, kind="stable")

    return ranking


def mlal(trial: Trial) -> Ranking:
    """Yan et al. (2011): EM over a logistic classifier and each oracle's logistic chance of erring, with the true
    labels hidden. The least certain task goes to the oracle most likely to be right on it, whatever the price."""
    job, columns, (tasks, oracles) = trial.data.job, trial.columns, trial.answers.shape
    initial, classes = job.truth.taught, np.arange(job.classes)[:, None]
    qualification = Pairs(np.repeat(initial, oracles), np.tile(np.arange(oracles), len(initial)))
    predicted, errors = np.ones((job.classes, tasks)), np.full((oracles, tasks), 0.5)

    def true_labels(asked: Pairs) -> Floats:
        said, right = classes == trial.answers[asked], 1 - errors.T[asked]
        likelihood = answer_likelihood(said, right, 1 / (job.classes - 1))
        chances = posterior(np.log(predicted + 1e-12), asked.task, likelihood)[0]
        chances[:, initial] = classes == job.truth.label[initial]
        return chances

    def ranking(bought: Pairs) -> Ints:
        asked = Pairs.joined([qualification, bought])
        known = np.unique(asked.task)
        for _ in range(EM_STEPS):
            chances = true_labels(asked)
            label, row = np.nonzero(chances[:, known] > 1e-3)
            predicted[:] = logistic(columns[known[row]], label, job.classes, columns, chances[label, known[row]])
            wrong = 1 - chances[trial.answers[asked], asked.task]
            errors[:] = Marks(oracles, *asked, wrong).error_chances(columns)
        return np.lexsort((errors.T.ravel(), np.repeat(predicted.max(axis=0), oracles)))

    return ranking


RIVALS = {"ceal": ceal, "mlal": mlal}


def purchases(ranking: Ranking, trial: Trial, budget: float, rounds: int) -> Pairs:
    """In each round, go down the ranking and buy every pair whose task is new and whose price still fits."""
    taken, bought = trial.data.job.truth.qualifying.copy(), Pairs.none()
    for _ in range(rounds):
        if taken.all():
            break
        left, batch, ranked = budget, [], Pairs(*np.divmod(ranking(bought), len(trial.prices)))
        for place, (task, price) in enumerate(zip(ranked.task, trial.prices[ranked.annotator], strict=True)):
            if not taken[task] and price <= left:
                taken[task], left = True, left - price
                batch.append(place)
        bought = Pairs.joined([bought, ranked.take(np.array(batch, np.int64))])
    return bought
