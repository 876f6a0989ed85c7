"""What a job's answers say under a model."""

from dataclasses import dataclass

import numpy as np

from strategies.arrays import normalise, turn_within
from strategies.attention import STRETCH, guessing_habits
from strategies.certainty import answer_likelihood
from strategies.confidence import sureness
from strategies.confusion import Confusion
from strategies.fitted import Model
from strategies.job import Bools, Floats, Ints, Job
from strategies.kinds import Kinds, pooled
from strategies.weights import above_chance

MANY_ANSWERS = 25_000
RULED_OUT = -100  # log odds, of a class that a gold label contradicts


@dataclass(frozen=True)
class Reading:
    """The answers, weighed with one set of weights."""

    kinds: Kinds
    right_by_kind: Floats  # (classes, kinds) the chance of a right answer from an attentive person, by true class
    slope: Floats  # (kinds,) see above_chance
    confusion: Confusion
    likelihood: Floats  # (classes, kinds)
    prior: Floats  # (classes, tasks)
    probabilities: Floats  # (classes, tasks)
    log_likelihood: float

    @property
    def right(self) -> Floats:
        """(classes, answers)"""
        return self.kinds.by_answer(self.right_by_kind)


@dataclass(frozen=True)
class Table:
    """One column for each kind of answer."""

    person: Ints
    label_and_person: Ints
    said: Bools  # (classes, kinds)
    terms: Floats  # (TERMS, kinds): see weights.py
    careless: Floats  # the chance that it is a guess
    guess: Floats  # the chance that a guess would be its label


class Evidence:
    """The answers, prepared for weighing: all that stays the same while the weights are tuned."""

    def __init__(self, job: Job, model: Model) -> None:
        self.job, self.large = job, len(job.answers.task) > MANY_ANSWERS
        self.task, self.person, self.label = job.answers.task, job.answers.annotator, job.answers.label
        self.turn = turn_within(self.person, job.annotators)
        # Answers given since the fit belong to the last stretch.
        stretch = np.minimum(self.turn // STRETCH, len(model.careless) - 1)
        self.careless = model.careless.take(stretch * job.annotators + self.person)
        usual, believed = model.team_sureness[0] + model.habits
        surer = sureness(job) - usual.take(self.person)
        surer[np.isnan(surer)] = 0
        poolable = self.large and not model.regions.any()  # the place of its task would set each answer apart
        self.kinds = pooled(job, surer, self.careless) if poolable else Kinds(job)
        self.hinted = bool(model.hints.any())

        rows = self.kinds.example
        person, label, regions = self.person[rows], self.label[rows], model.regions.take(self.task[rows], axis=1)
        label_and_person = label * job.annotators + person
        self.table = Table(
            person=person,
            label_and_person=label_and_person,
            said=np.arange(job.classes)[:, None] == label,
            terms=np.vstack([np.ones(len(person)), surer[rows], believed.take(person), regions]),
            careless=self.careless[rows],
            guess=guessing_habits(model.label_counts).take(label_and_person),
        )
        self._taught = job.truth.taught
        self._ruled_out = RULED_OUT * (np.arange(job.classes)[:, None] != job.truth.label[self._taught])

    def read(self, model: Model, cautious: bool = True) -> Reading:
        """cautious: average over what is not known of each person's skill, by MacKay's probit approximation."""
        table = self.table
        log_odds = np.einsum("ij,ij->j", model.term_weights.take(table.person, axis=1), table.terms)
        if cautious:
            log_odds /= np.sqrt(1 + np.pi / 8 * model.skill_variance).take(table.person)
        log_odds, slope = above_chance(log_odds, model.classes)
        confusion = model.confusion()
        right = confusion.odds_factor.take(table.person, axis=1)
        right *= np.exp(log_odds)
        right /= 1 + right
        likelihood = self.when_attentive(right, confusion)
        likelihood *= 1 - table.careless
        likelihood += table.careless * table.guess
        prior, scores = self._prior(model)
        scores = scores + self.kinds.by_task(np.log(likelihood))
        probabilities, log_likelihood = normalise(scores)
        return Reading(
            self.kinds, right, slope, confusion, likelihood, prior, probabilities, float(log_likelihood.sum())
        )

    def when_attentive(self, right: Floats, confusion: Confusion) -> Floats:
        """(classes, kinds): the likelihood of an answer that is no guess. The arguments are as in a Reading."""
        return answer_likelihood(self.table.said, right, confusion.get_error_shares(self.table.label_and_person))

    def second_hand(self, reading: Reading, answers: Ints | slice = slice(None)) -> Floats:
        """(classes, answers): the class of each answer's task, judged on everything but that answer."""
        others = reading.probabilities.take(self.task[answers], axis=1)
        others /= self.kinds.by_answer(reading.likelihood, answers)
        others /= others.sum(axis=0)
        return others

    def _prior(self, model: Model) -> tuple[Floats, Floats]:
        """The prior (classes, tasks), and its logarithm with the classes that gold rules out marked down."""
        hints = np.tensordot(model.hint_weights, model.hints, 1) if self.hinted else 0
        scores, shape = model.class_scores[:, None] + hints, (model.classes, self.job.tasks)
        prior, log_total = normalise(scores)
        scores -= log_total
        if len(self._taught):
            scores = np.broadcast_to(scores, shape).copy()
            scores[:, self._taught] += self._ruled_out
        return np.broadcast_to(prior, shape), scores
