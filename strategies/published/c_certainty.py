"""Ni and Ling, "Active Learning with c-Certainty": BMO, RMO and RSO."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from strategies.arrays import distances, normalise
from strategies.belief import Belief
from strategies.certainty import answer_likelihood, posterior
from strategies.confidence import TYPICAL, claimed
from strategies.expertise import NEIGHBOURS, potential_confidence
from strategies.fitted import Model
from strategies.job import Floats, Ints, Job, Pairs, Policy
from strategies.lesson import Lesson
from strategies.published.tree import tree_probabilities
from strategies.published.turns import deal
from strategies.selection import density, usefulness
from strategies.strategy import Request, Strategy

BENEFIT_OF_DOUBT = 1e-6  # so that rounding cannot leave one answer at confidence 0.8 short of c = 0.8
ONE_QUERY_A_ROUND = 1_000_000  # while answers times tasks is below this
NEWCOMER = 2.0  # above any value of Formula 2
TASKS_AT_ONCE = 256


class RandomOracles(Strategy):
    """RMO: Algorithm 1, with the next oracle drawn at random."""

    @classmethod
    def study(cls, job: Job, features: Floats | None, model: Model, policy: Policy) -> Model:
        lesson, answered, known = Lesson.blank(job), np.unique(job.answers.task), c_certainty(job)
        if features is None or (features == features[:1]).all():
            return replace(model, lesson=lesson)
        if model.lesson and model.lesson.trained_on == len(answered) - 1 > 0 and cls._mid_task(job, known, policy):
            return model  # Algorithm 1 renews its tree between tasks
        points = _on_one_scale(features)
        if policy.selection == "density":
            lesson = replace(lesson, density=density(points))
        if len(answered):
            known = known[:, answered]
            predicted = tree_probabilities(points[answered], known.argmax(0), known.max(0), job.classes, points)
            lesson = replace(lesson, predicted=predicted, trained_on=np.array(float(len(answered))))
        return replace(model, lesson=replace(lesson, points=points.T.astype(np.float32)))

    @classmethod
    def _mid_task(cls, job: Job, known: Floats, policy: Policy) -> bool:
        task, most = job.answers.task[-1], min(cls.most_answers or policy.max_answers, job.annotators)
        return bool(known[:, task].max() < policy.target and (job.answers.task == task).sum() < most)

    @classmethod
    def round_size(cls, answers: int, tasks: int) -> int:
        return 1 if answers * tasks < ONE_QUERY_A_ROUND else super().round_size(answers, tasks)

    @cached_property
    def lesson(self) -> Lesson:
        return self.model.lesson or Lesson.blank(self.job)

    @cached_property
    def belief(self) -> Belief:
        """A leaf's class shares are measured on the tree's own training set, and overstate its accuracy. So the
        certainty of the tree's label is the probability that the default strategy's task prior gives to it."""
        answered = np.bincount(self.job.answers.task, minlength=self.job.tasks) > 0
        belief = Belief.of(np.ascontiguousarray(np.where(answered, c_certainty(self.job), self.lesson.predicted).T))
        tasks = np.flatnonzero(~answered)
        scores = np.tensordot(self.model.hint_weights, self.model.hints[:, :, tasks], 1)
        prior = normalise(self.model.class_scores[:, None] + scores)[0]
        labels = belief.label[tasks]
        return belief.replace_labels(tasks, labels, prior[labels, np.arange(len(tasks))])

    def choose(self, request: Request) -> Pairs:
        tasks, lesson = request.waiting, self.lesson
        selection, place = self.policy.selection or "entropy", request.place[tasks]
        worth = usefulness(selection, lesson.predicted[:, tasks], lesson.density[tasks], place)
        order = tasks[np.lexsort((place, -worth, request.answers[tasks] == 0))]
        random = np.random.default_rng([self.policy.seed, len(self.job.answers.task), len(request.queued.task)])
        return deal(order, self.merit, request, random)

    def merit(self, tasks: Ints) -> Floats:
        """(n, annotators) the higher, the sooner that person is asked."""
        return np.zeros((len(tasks), self.job.annotators))


class RandomSingleOracle(RandomOracles):
    """RSO: one answer a task, whatever its certainty."""

    most_answers = 1


class BestOracles(RandomOracles):
    """BMO: the oracle with the highest potential confidence."""

    def merit(self, tasks: Ints) -> Floats:
        """Formula 2. It needs k answers from a person, so whoever has fewer is asked first."""
        answers, points, confidence = self.job.answers, self.lesson.points.T, face_value(self.job)
        merits = np.full((len(tasks), self.job.annotators), NEWCOMER)
        people = np.flatnonzero(np.bincount(answers.annotator) >= NEIGHBOURS)
        rows = {person: np.flatnonzero(answers.annotator == person) for person in people}
        if not points.size:  # without features, all of a person's tasks are equally near
            merits[:, people] = [confidence[own].mean() for own in rows.values()]
            return merits
        answered, column = np.unique(answers.task, return_inverse=True)
        known = points[answered].astype(np.float64)
        for start in range(0, len(tasks), TASKS_AT_ONCE):
            some = slice(start, start + TASKS_AT_ONCE)
            apart = distances(points[tasks[some]].astype(np.float64), known)
            for person, own in rows.items():
                merits[some, person] = potential_confidence(apart[:, column[own]], confidence[own])
        return merits


def c_certainty(job: Job) -> Floats:
    """Formula 1 from an even prior, with each answer's doubt spread evenly over the other classes: (classes, tasks)."""
    said = np.equal.outer(np.arange(job.classes), job.answers.label)
    likelihood = answer_likelihood(said, face_value(job), 1 / max(job.classes - 1, 1))
    return posterior(np.zeros((job.classes, job.tasks)), job.answers.task, likelihood)[0]


def face_value(job: Job) -> Floats:
    """(answers,) the chance of being right that each claims: typical if not stated, and never below a guess."""
    chance = np.maximum(np.nan_to_num(claimed(job), nan=TYPICAL), 1 / job.classes)
    return np.asarray(np.minimum(chance + BENEFIT_OF_DOUBT, 1))


def _on_one_scale(features: Floats) -> Floats:
    """Centred columns of equal range, so that two tasks are 1 apart in the root mean square. Some column must vary."""
    spread, points = np.ptp(features, axis=0), features - features.mean(axis=0)
    points /= np.where(spread > 0, spread, np.inf)
    points /= np.sqrt(2 * np.vdot(points, points) / len(points))
    return np.asarray(points)


C_CERTAINTY_STRATEGIES: dict[str, type[Strategy]] = {
    "bmo": BestOracles,
    "rmo": RandomOracles,
    "rso": RandomSingleOracle,
}
