"""Who is worth asking what."""

from collections.abc import Iterator

import numpy as np

from strategies.arrays import compute_entropy_terms
from strategies.fitted import Model
from strategies.job import Bools, Floats, Ints, Pairs
from strategies.weights import REGION_TERMS, SURENESS, above_chance

# A person is taken to be this many standard deviations better than estimated, so that a newcomer gets a fair start.
OPTIMISM, OPTIMISM_OF_SURENESS = 0.25, 0.7
MAX_BLOCK_SIZE = 1_000_000  # elements of an (annotators, tasks, classes) array


def chance_right(
    model: Model, tasks: Ints, probabilities: Floats, payback: float = 0, required: Bools | None = None
) -> Floats:
    """That each person answers each task rightly: (n, annotators).

    probabilities: (n, classes), of `tasks`. payback: above 0, people get the benefit of the doubt.
    required: (n, annotators), the pairs to compute, by default all. The others may be left at the chance of a guess.
    """
    log_odds, odds_factor = _compute_log_odds(model, tasks, payback), model.confusion().odds_factor
    attentive = np.full(log_odds.T.shape, guess := 1 / model.classes)
    for rows, annotators, odds in _iterate_odds(log_odds, odds_factor, required):
        attentive[annotators, rows] = (probabilities[rows] * odds / (1 + odds)).sum(axis=2)
    return np.asarray(guess + (1 - model.careless[-1]) * (attentive.T - guess))


def information_gain(
    model: Model, tasks: Ints, probabilities: Floats, payback: float, required: Bools | None = None
) -> Floats:
    """The mutual information between each person's answer and each task's class: (n, annotators).

    probabilities: (n, classes), of `tasks`.
    required: (n, annotators), the pairs to compute, by default all. The others may be left at 0.
    """
    log_odds, confusion = _compute_log_odds(model, tasks, payback), model.confusion()
    gain, error_entropy = np.zeros(log_odds.T.shape), confusion.compute_entropy()
    for rows, annotators, odds in _iterate_odds(log_odds, confusion.odds_factor, required):
        prior, right, wrong = probabilities[rows], odds / (1 + odds), 1 / (1 + odds)
        answer = prior * right + confusion.distribute_errors(prior * wrong, annotators)
        noise = compute_entropy_terms(right) + compute_entropy_terms(wrong) + wrong * error_entropy[annotators, None]
        gain[annotators, rows] = (compute_entropy_terms(answer) - prior * noise).sum(axis=2)
    return np.asarray(gain.T * (1 - model.careless[-1]))


def match(worth: Floats, allowed: Bools, room: Ints, in_turns: bool) -> Pairs:
    """Pair rows with columns of (tasks, annotators) greedily: a row once, a column up to its room.

    in_turns: everyone gets one task before anyone gets another.
    """
    rows, columns = np.nonzero(allowed)
    order = np.argsort(-worth[rows, columns], kind="stable")
    pairs, left = list(zip(rows[order].tolist(), columns[order].tolist(), strict=True)), room.tolist()
    chosen: dict[int, int] = {}
    while pairs:
        served = set()
        for row, column in pairs:
            if row not in chosen and left[column] > 0 and column not in served:
                chosen[row] = column
                left[column] -= 1
                if in_turns:
                    served.add(column)
        pairs = [(row, column) for row, column in pairs if row not in chosen and left[column] > 0]
    return Pairs(*np.array(sorted(chosen.items()), np.int64).reshape(-1, 2).T)


def _compute_log_odds(model: Model, tasks: Ints, payback: float) -> Floats:
    """Return the log-odds of a correct answer when attentive, before the class's factor: (n, annotators)."""
    unseen = model.team_sureness[1] / (1 + model.label_counts.sum(axis=0) / 3)
    hope = payback * np.sqrt(OPTIMISM**2 * model.skill_variance + OPTIMISM_OF_SURENESS**2 * unseen)
    weights = model.term_weights
    local = model.expertise[tasks] * weights[SURENESS] + model.regions[:, tasks].T @ weights[REGION_TERMS]
    return above_chance(model.usual_log_odds + hope + local, model.classes)[0]


def _iterate_odds(
    log_odds: Floats, odds_factor: Floats, required: Bools | None
) -> Iterator[tuple[slice, Ints | slice, Floats]]:
    """Yield blocks of rows and annotators that cover `required`, with their odds (annotators, rows, true class)."""
    row_count = max(1, MAX_BLOCK_SIZE // max(odds_factor.size, 1))
    for start in range(0, len(log_odds), row_count):
        rows = slice(start, start + row_count)
        annotators: Ints | slice = slice(None)
        if required is not None and row_count < len(log_odds):
            annotators = np.flatnonzero(required[rows].any(axis=0))
        yield rows, annotators, np.exp(log_odds[rows, annotators]).T[:, :, None] * odds_factor.T[annotators, None]
