"""Fit the model of a job. It reads no gold but the qualification round's, so that spot checks can judge it fairly."""

from dataclasses import replace

import numpy as np

from strategies.arrays import precision
from strategies.attention import carelessness
from strategies.confidence import confidence_habits
from strategies.confusion import DenseConfusion
from strategies.evidence import Evidence
from strategies.expertise import expertise_indexes
from strategies.fitted import Model
from strategies.geometry import components, standardised
from strategies.hints import class_hints
from strategies.job import Floats, Job, Truth
from strategies.learning import tuned
from strategies.regions import compute_region_relevance
from strategies.weights import REGION_TERMS, REGIONS, TERMS, USUAL_SURENESS, convert_layout

ROUNDS_FROM_NOTHING = 3
HEAD_START = 30_000  # answers
# Studying the features is the slow part, and it moves every task's certainty. It waits until the answers have grown
# by one of these shares: of the answers studied last time, or of the tasks.
GROWTH_OF_ANSWERS, GROWTH_BY_TASKS = 0.3, 0.25
HINTS_KEPT = 0.5  # of the earlier ones, so that the classifiers' noise does not reopen tasks
HINTS_VERSION = 1  # part of the checksum, so that stored hints of an earlier algorithm are replaced, not blended
HASTE = 2  # under a budget the hints choose the tasks and label the rest, so they are kept this much fresher


def fit(job: Job, features: Floats | None, previous: Model | None = None, seed: int = 0) -> Model:
    """features: (tasks, d), finite, on any scale. previous: an earlier fit to carry on from, realigned to this job."""
    answers, model = job.answers, Model.initial(job)
    if not len(answers.task):
        return model
    if features is None and previous is not None:
        previous = replace(previous, hints=model.hints, regions=model.regions, expertise=model.expertise)
    if previous is not None:
        model = replace(previous, people=convert_layout(previous.people, job.classes))
    model = _counted(job, model)
    studied, studied_checksum = model.studied
    checksum = 0.0 if features is None else HINTS_VERSION + float(np.tanh(features[:, :8], dtype=np.float64).sum())
    grown = abs(len(answers.task) - studied) / max(min(GROWTH_OF_ANSWERS * studied, GROWTH_BY_TASKS * job.tasks), 1)
    haste = HASTE if job.budgeted else 1
    stale = haste * grown >= 1 or checksum != studied_checksum
    is_new = len(answers.task) > 2 * (previous.label_counts.sum() if previous else 0)
    rounds = ROUNDS_FROM_NOTHING if is_new else 1
    if is_new and len(answers.task) > 2 * HEAD_START:
        model, rounds = _head_start(job, model, seed), 1
    for turn in range(rounds):
        if features is not None and stale and turn == rounds // 2:
            kept = HINTS_KEPT / haste if checksum == studied_checksum and not is_new and model.hints.any() else 0
            fresh = _study(job, features, model, seed)
            hints = kept * model.hints + (1 - kept) * fresh.hints
            model = replace(fresh, hints=hints, studied=np.array([len(answers.task), checksum]))
        model = _round(job, model)
    return model


def _counted(job: Job, model: Model) -> Model:
    """Renew what is simply counted: each person's labels and confidences."""
    cells = np.bincount(job.answers.label * job.annotators + job.answers.annotator, minlength=model.label_counts.size)
    team_sureness, habits = confidence_habits(job)
    counts = cells.reshape(job.classes, job.annotators).astype(np.float64)
    return replace(model, label_counts=counts, team_sureness=team_sureness, habits=habits)


def _round(job: Job, model: Model) -> Model:
    model = _watch(Evidence(job, model), model)
    return tuned(Evidence(job, model), model)


def _head_start(job: Job, model: Model, seed: int) -> Model:
    """The weights that fit a random sample of the tasks. From there a large job needs one round over all answers."""
    sample = _sample(job, seed)
    fitted = _counted(sample, Model.initial(sample))
    for _ in range(ROUNDS_FROM_NOTHING):
        fitted = _round(sample, fitted)
    learned = {name: getattr(fitted, name) for name in ("team", "people", "skill_sd", "information", "class_scores")}
    return replace(model, **learned, careless=fitted.careless.mean(axis=0, keepdims=True))


def _sample(job: Job, seed: int) -> Job:
    """Random tasks that have about HEAD_START answers, and the qualification round."""
    answered, drawn = np.flatnonzero(np.bincount(job.answers.task)), np.zeros(job.tasks, bool)
    size = len(answered) * HEAD_START // len(job.answers.task) + 1
    drawn[np.random.default_rng(seed).choice(answered, size, replace=False)] = drawn[job.truth.taught] = True
    answers = job.answers.take(np.flatnonzero(drawn[job.answers.task]))
    answers = replace(answers, task=(drawn.cumsum() - 1)[answers.task])
    truth = Truth(**{name: column[drawn] for name, column in vars(job.truth).items()})
    return replace(job, keys=job.keys[drawn], answers=answers, truth=truth)


def _study(job: Job, features: Floats, model: Model, seed: int) -> Model:
    """Renew all that is read from the features."""
    columns, blank = standardised(features, precision(job.tasks)), Model.initial(job)
    if not columns.shape[1]:
        return replace(model, hints=blank.hints, regions=blank.regions, expertise=blank.expertise)
    points = components(columns)
    blank.regions[: points.shape[1]] = (points[:, :REGIONS] / points[:, :REGIONS].std(axis=0)).T
    # The classifiers learn from skill and confidence alone. People are sent the tasks that suit them, so a class that
    # the features could reveal would first pass for their leaning to its label.
    blank.team[:TERMS], blank.people[:TERMS] = model.team[:TERMS], model.people[:TERMS]
    plain = replace(model, team=blank.team, people=blank.people, hints=blank.hints)
    labels = Evidence(job, plain).read(plain).probabilities
    hints = class_hints(columns, labels, np.union1d(job.answers.task, job.truth.taught), seed, job.budgeted)
    model = replace(model, hints=hints, regions=blank.regions)
    return replace(model, regions=_shrink_regions(job, model), expertise=expertise_indexes(job, points))


def _shrink_regions(job: Job, model: Model) -> Floats:
    """Return `model.regions`, scaled by the evidence that accuracy varies along them."""
    null_model = replace(model, team=model.team.copy(), people=model.people.copy())
    null_model.team[REGION_TERMS] = null_model.people[REGION_TERMS] = 0
    evidence = Evidence(job, null_model)
    return model.regions * compute_region_relevance(evidence, evidence.read(null_model, cautious=False))


def _watch(evidence: Evidence, model: Model) -> Model:
    """Renew the chances that people were guessing."""
    table, (support, own) = evidence.table, _support(evidence, model)
    by_class = DenseConfusion(model.team, np.zeros((len(model.team), 1)), model.classes).odds_factor
    typical = model.team[:TERMS] @ table.terms + np.log(by_class).mean()
    # Here a person is held to their word, even one who gives every answer the same confidence.
    typical += model.team[USUAL_SURENESS] * (model.habits[0] - model.habits[1])[table.person]
    people, typical = evidence.job.annotators, evidence.kinds.by_answer(typical)
    careless = carelessness(evidence.person, evidence.turn, support, typical, own, model.classes, people)
    return replace(model, careless=careless)


def _support(evidence: Evidence, model: Model) -> tuple[Floats, Floats | None]:
    """`support` and `own`, as `carelessness` takes them."""
    reading, guess, by_answer = evidence.read(model), evidence.table.guess, evidence.kinds.by_answer
    others = evidence.second_hand(reading)
    support = others[evidence.label, np.arange(len(evidence.label))] / by_answer(guess)
    if not evidence.large:
        return support, None
    as_fitted = evidence.when_attentive(reading.right_by_kind, reading.confusion) / guess
    return support, np.einsum("ca,ca->a", others, by_answer(as_fitted))
