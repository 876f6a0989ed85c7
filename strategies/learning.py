"""Tune the weights to the answers.

The objective is the probability of the answers with the true classes summed out. So an answer is never evidence of
its own correctness: only agreement with other people, or with the task's features, can show skill.
"""

from dataclasses import replace

import numpy as np

from strategies import weights
from strategies.arrays import sum_by
from strategies.confusion import DenseConfusion
from strategies.evidence import Evidence, Reading
from strategies.fitted import Model
from strategies.hints import HINT_WEIGHT_SD, HINT_WEIGHTS
from strategies.job import Floats, Ints, Job
from strategies.minimise import minimise
from strategies.reputation import reputation

STEPS = 12
LONGEST_STEP = 0.3  # log-odds
PEOPLE_BEHIND_PRIOR = 5  # the prior spread of skills weighs as much as this many well-measured people
ANSWERS_TO_MEASURE = 1000  # of one person's, to tell how well their skill is known
CLEAR_SKEW = 0.5
LEAST_SKEW_BELIEVED = 0.4
CLASS_SD = {0.0: 0.02, 0.6: 0.14, 1.0: 1.6}  # by how clear the skew is


def tuned(evidence: Evidence, model: Model) -> Model:
    """A few steps towards the most probable weights, and how well they are now known."""
    job = evidence.job
    team_mean, team_sd = weights.team_prior(job.classes)
    cell_sd = weights.cell_spread(model.people, job.classes) if evidence.large else weights.PERSON_CELL_SD
    person_sd = weights.person_sd(job.classes, float(model.skill_sd), cell_sd)[: len(model.people)]
    person_sd = np.repeat(person_sd, job.annotators)
    class_mean, class_sd = _class_prior(job)
    model, person_mean = replace(model, reputation=reputation(model, job.prices)), np.zeros_like(model.people)
    person_mean[weights.SKILL] = model.reputation
    mean = np.concatenate([team_mean, person_mean.ravel(), class_mean, HINT_WEIGHTS])
    sd = np.concatenate([team_sd, person_sd, class_sd, np.full(len(HINT_WEIGHTS), HINT_WEIGHT_SD)])
    precision, cuts = sd**-2, np.cumsum([len(team_sd), len(person_sd), job.classes])
    unit = (precision + _rough_curvature(evidence, model)) ** -0.5

    def at(point: Floats) -> Model:
        team, people, classes, hints = np.split(point * unit, cuts)
        people = people.reshape(model.people.shape)
        return replace(model, team=team, people=people, class_scores=classes, hint_weights=hints)

    def objective(point: Floats) -> tuple[float, Floats]:
        tried, departure = at(point), point * unit - mean
        reading = evidence.read(tried, cautious=False)
        value = float(departure**2 @ precision) / 2 - reading.log_likelihood
        return value, (departure * precision - gradient(evidence, tried, reading)) * unit

    start = np.concatenate([model.team, model.people.ravel(), model.class_scores, model.hint_weights])
    model = at(minimise(objective, start / unit, LONGEST_STEP * np.maximum(1, 2 * sd) / unit, STEPS))
    model = replace(model, information=_skill_information(evidence, evidence.read(model, cautious=False)))
    # MacKay's update: a person tells of the spread only as far as their skill is measured.
    measured = (1 - model.skill_variance / model.skill_sd**2).sum()
    departures = model.people[weights.SKILL] - model.reputation
    squares = (departures**2).sum() + PEOPLE_BEHIND_PRIOR * weights.PERSON_SD[weights.SKILL] ** 2
    return replace(model, skill_sd=np.array((squares / (measured + PEOPLE_BEHIND_PRIOR)) ** 0.5))


def compute_residuals(evidence: Evidence, reading: Reading) -> tuple[Floats, Floats]:
    """Return the expected count of attentive answers, and the log-likelihood's gradient by their log-odds of being
    correct. Both are (true class, kinds)."""
    table, attentive = evidence.table, evidence.kinds.by_kind(reading.probabilities)
    attentive *= 1 - table.careless * table.guess / reading.likelihood
    return attentive, attentive * (table.said - reading.right_by_kind)


def gradient(evidence: Evidence, model: Model, reading: Reading) -> Floats:
    """Of the log-likelihood: by the team's weights, the people's, the class scores and the hint weights."""
    people, table = evidence.job.annotators, evidence.table
    blame, surprise = compute_residuals(evidence, reading)
    by_class = sum_by(table.person, surprise, people)
    by_leaning, by_cell, by_team_cell = reading.confusion.compute_gradients(
        table.label_and_person, blame * ~table.said, by_class
    )
    by_term = sum_by(table.person, table.terms * (reading.slope * surprise.sum(axis=0)), people)
    team = weights.compute_team_gradient(model.team, by_term, by_leaning, by_team_cell)
    by_person = np.concatenate([by_term, by_leaning, by_cell]) if len(model.people) > weights.TERMS else by_term
    unexpected = reading.probabilities - reading.prior
    by_hint = np.tensordot(model.hints, unexpected) if evidence.hinted else np.zeros(len(model.hints))
    return np.concatenate([team, by_person.ravel(), unexpected.sum(axis=1), by_hint])


def _class_prior(job: Job) -> tuple[Floats, Floats]:
    """The mean and standard deviation of the class scores.

    Skewed votes may be skewed classes or a bias that the team shares, and the answers can hardly tell which: left
    free, the fit drifts to one class. So a slight skew is mostly put down to bias, and a clear one to the classes.
    """
    task = job.answers.task
    votes = np.log(np.bincount(job.answers.label, 1 / np.bincount(task)[task], job.classes) + 5)
    clear = votes.var() / (votes.var() + CLEAR_SKEW**2)
    believed = LEAST_SKEW_BELIEVED + (1 - LEAST_SKEW_BELIEVED) * clear
    sd = np.interp(clear, list(CLASS_SD), list(CLASS_SD.values()))
    return believed * (votes - votes.mean()), np.full(job.classes, sd)


def _rough_curvature(evidence: Evidence, model: Model) -> Floats:
    """The Hessian's diagonal within a small factor. It sets the units of the search, and not its result."""
    job, classes, table = evidence.job, model.classes, evidence.table
    by_term = 0.07 * sum_by(table.person, table.terms**2 * evidence.kinds.size, job.annotators)
    shares = np.repeat([2 / classes, 1 / (classes * max(classes - 1, 1))], [classes, classes**2])
    if len(model.people) == len(model.team):
        people = np.vstack([by_term, np.outer(shares, by_term[weights.SKILL] * 1.4)])
        if evidence.large:  # the prior no longer evens out the difference between common and rare mix-ups
            right, error_shares = (
                model.usual_accuracy[:, None],
                DenseConfusion(model.team, model.people, classes).error_shares,
            )
            chance = np.where(np.eye(classes, dtype=bool)[:, :, None], right, (1 - right) * error_shares)
            people[-(classes**2) :] *= (10 * chance * (1 - chance) + 0.05).reshape(classes**2, -1)
        team = people.sum(axis=1)
    else:
        # A diagonal cell acts on all of an annotator's answers to one class.
        personal = np.repeat([2 / classes, 1 / classes], classes)[: len(model.people) - weights.TERMS]
        people = np.vstack([by_term, np.outer(personal, by_term[weights.SKILL] * 1.4)])
        shares[classes :: classes + 1] = 1 / classes
        team = np.append(by_term.sum(axis=1), shares * by_term[weights.SKILL].sum() * 1.4)
    hints = 0.05 * (model.hints**2).sum(axis=(1, 2)) * min(1, len(evidence.task) / job.tasks)
    by_class = np.full(classes, 0.1 * len(evidence.task) / classes)
    return np.concatenate([team, people.ravel(), by_class, hints])


def _skill_information(evidence: Evidence, reading: Reading) -> Floats:
    """(annotators,). An answer adds nothing where nothing else is known of its task."""
    classes, people = evidence.job.classes, evidence.job.annotators
    answers, weight = _thinned(evidence)
    others, wrong_labels = evidence.second_hand(reading, answers), max(classes - 1, 1)
    right = (evidence.kinds.by_answer(reading.right_by_kind, answers) * others).sum(axis=0)
    chance = others * right + (1 - others) * (1 - right) / wrong_labels + 1e-12
    each = (right * (1 - right)) ** 2 * (((classes * others - 1) / wrong_labels) ** 2 / chance).sum(axis=0)
    return np.asarray(weight * np.bincount(evidence.person[answers], (1 - evidence.careless[answers]) * each, people))


def _thinned(evidence: Evidence) -> tuple[Ints | slice, Ints | int]:
    """In a large job, every so many of each person's answers, and that number (annotators,). Else all of them."""
    if not evidence.large:
        return slice(None), 1
    every = np.bincount(evidence.person, minlength=evidence.job.annotators) // ANSWERS_TO_MEASURE + 1
    return np.flatnonzero(evidence.turn % every.take(evidence.person) == 0), every
