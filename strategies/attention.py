"""When a person is guessing: a hidden Markov model over stretches of their answers.

In each stretch they either guess, or work at one of a few levels around the team's. They seldom switch.
"""

import numpy as np

from strategies.job import Bools, Floats, Ints

STRETCH = 5  # answers
CARELESS_SHARE = 0.08
SWITCH = 0.01  # the chance, in each stretch, that a person's state is drawn anew
LEVELS = (-0.7, 0.0, 0.7, 1.5)  # log-odds above the team
LEAST_KNOWLEDGE = 0.1
WELL_KNOWN, CLEARLY_BETTER = 500, 0.05  # answers, and nats for each
STOP_AT, RESUME_AT = 0.98, 0.5
GUESSES_TO_A_HABIT = 5  # for each class
MAX_BLOCK_SIZE = 200_000  # stretches times people that are smoothed together


def guessing_habits(label_counts: Floats) -> Floats:
    """How a person's guesses would fall: as their labels do, shrunk towards the team's. (classes, annotators)"""
    team = label_counts.sum(axis=1, keepdims=True) + 1
    counts = label_counts + GUESSES_TO_A_HABIT * len(team) * team / team.sum()
    return np.asarray(counts / counts.sum(axis=0))


def carelessness(
    person: Ints, turn: Ints, support: Floats, team_log_odds: Floats, own: Floats | None, classes: int, people: int
) -> Floats:
    """The chance that each stretch is guesswork: (stretches, people). A person's last stretch fills the rows after it.

    One entry an answer: turn is its place among the person's answers; support, how much likelier its label is on the
    task's other evidence than as a guess; team_log_odds, how a typical member would do at that confidence; own, in
    a large job, how much likelier the label is under the person's own error model than as a guess.
    """
    stretch_counts = np.maximum(np.bincount(person, minlength=people) - 1, 0) // STRETCH + 1
    if stretch_counts.max() * people <= MAX_BLOCK_SIZE:
        return _infer_guessing(person, turn, support, team_log_odds, own, classes, people)
    # Smoothing pads everyone to the longest history, so people are grouped by the length of theirs, within a factor 2.
    careless, groups = np.empty((stretch_counts.max(), people)), np.frexp(stretch_counts)[1]
    for group in np.unique(groups):
        members = groups == group
        rows = np.flatnonzero(members[person])
        member_index, member_own = (members.cumsum() - 1)[person[rows]], None if own is None else own[rows]
        block = _infer_guessing(
            member_index, turn[rows], support[rows], team_log_odds[rows], member_own, classes, int(members.sum())
        )
        careless[: len(block), members], careless[len(block) :, members] = block, block[-1]
    return careless


def _infer_guessing(
    person: Ints, turn: Ints, support: Floats, team_log_odds: Floats, own: Floats | None, classes: int, people: int
) -> Floats:
    """Compute `carelessness` for one block of people."""
    guess, answers = 1 / max(classes, 2), np.bincount(person, minlength=people)
    stretches = int(turn.max(initial=0)) // STRETCH + 1
    stretch, excess = turn // STRETCH * people + person, support - 1
    log_ratios = np.empty((len(LEVELS), stretches * people))
    for row, level in zip(log_ratios, LEVELS, strict=True):
        accuracy = 1 / (1 + np.exp(-team_log_odds - level))
        knowledge = np.maximum((accuracy - guess) / (1 - guess), LEAST_KNOWLEDGE)
        row[:] = np.bincount(stretch, np.log1p(knowledge * excess), len(row))
    if own is not None:
        # Over thousands of answers, a weak person's worst runs would pass for guessing. Their own model tells the
        # two apart, and takes the place of the team's level, unless it is itself little better than guessing.
        as_fitted = np.bincount(stretch, np.log(own), stretches * people).reshape(stretches, people)
        known = (answers >= WELL_KNOWN) & (as_fitted.sum(axis=0) > CLEARLY_BETTER * answers)
        log_ratios[LEVELS.index(0)].reshape(stretches, people)[:, known] = as_fitted[:, known]
    ratios = np.vstack([np.ones(stretches * people), np.exp(log_ratios)])
    start = np.append(CARELESS_SHARE, np.full(len(LEVELS), (1 - CARELESS_SHARE) / len(LEVELS)))
    careless = _smooth(ratios.T.reshape(stretches, people, -1), start)[:, :, 0]
    last = np.maximum(answers - 1, 0) // STRETCH
    return np.take_along_axis(careless, np.minimum(np.arange(stretches)[:, None], last), axis=0)


def is_stopped(careless: Floats) -> Bools:
    """(people,) from the result of `carelessness`: almost surely guessing at some point, and probably ever since."""
    ever_since = np.logical_and.accumulate(careless[::-1] > RESUME_AT, axis=0)
    return np.asarray((ever_since & (careless[::-1] > STOP_AT)).any(axis=0))


def _smooth(likelihood: Floats, start: Floats) -> Floats:
    """Forward-backward over (stretches, people, states)."""
    transition = (1 - SWITCH) * np.eye(len(start)) + SWITCH * start
    belief, forward, backward = np.empty_like(likelihood), start, np.ones_like(likelihood[0])
    for step, seen in enumerate(likelihood):
        forward = forward * seen
        belief[step] = forward / forward.sum(axis=1, keepdims=True)
        forward = belief[step] @ transition
    for step in reversed(range(len(likelihood))):
        belief[step] *= backward
        backward = (backward * likelihood[step]) @ transition.T
        backward /= backward.sum(axis=1, keepdims=True)
    return np.asarray(belief / belief.sum(axis=2, keepdims=True))
