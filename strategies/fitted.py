"""Everything that a fit has learned about a job, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from strategies.arrays import take_last
from strategies.attention import CARELESS_SHARE
from strategies.confusion import Confusion, build_confusion
from strategies.expertise import create_blank_expertise
from strategies.hints import HINT_WEIGHTS
from strategies.job import Floats, Ints, Job
from strategies.lesson import Lesson
from strategies.weights import (
    PERSON_CELL_SD,
    PERSON_SD,
    REGIONS,
    SKILL,
    TERMS,
    USUAL_SURENESS,
    above_chance,
    count_personal_weights,
    team_prior,
)


@dataclass(frozen=True)
class Model:
    # The error models: see weights.py.
    team: Floats  # (weights,)
    people: Floats  # (weights, annotators), in one of the layouts of count_personal_weights
    reputation: Floats  # (annotators,) the departure in skill that each person's price suggests
    skill_sd: Floats  # () how far skills differ within the team
    information: Floats  # (annotators,) the Fisher information that the answers hold about each skill
    team_sureness: Floats  # (2,) see confidence_habits
    habits: Floats  # (2, annotators)
    careless: Floats  # (stretches, annotators) the chance that a stretch of a person's answers is guesswork
    label_counts: Floats  # (classes, annotators)

    # Each task's prior.
    class_scores: Floats  # (classes,)
    hint_weights: Floats  # (classifiers,)
    hints: Floats  # (classifiers, classes, tasks)

    regions: Floats  # (REGIONS, tasks) the leading principal components of the features
    expertise: NDArray[np.float32]  # (tasks, annotators) how much surer than usual a person is expected to be
    studied: Floats  # (2,) the number of answers and a checksum of the features behind hints, regions and expertise
    lesson: Lesson | None = None

    @classmethod
    def initial(cls, job: Job) -> Self:
        """What is believed before any answer."""
        team = team_prior(job.classes)[0]
        return cls(
            team=team,
            people=np.zeros((count_personal_weights(job.classes, job.annotators), job.annotators)),
            reputation=np.zeros(job.annotators),
            skill_sd=np.array(PERSON_SD[SKILL]),
            information=np.zeros(job.annotators),
            team_sureness=np.zeros(2),
            habits=np.zeros((2, job.annotators)),
            careless=np.full((1, job.annotators), CARELESS_SHARE),
            label_counts=np.zeros((job.classes, job.annotators)),
            class_scores=np.zeros(job.classes),
            hint_weights=np.array(HINT_WEIGHTS),
            hints=np.zeros((len(HINT_WEIGHTS), job.classes, job.tasks)),
            regions=np.zeros((REGIONS, job.tasks)),
            expertise=create_blank_expertise(job),
            studied=np.zeros(2),
        )

    def realigned(self, tasks: Ints, annotators: Ints) -> Self:
        """The model for a changed job, given each row's place in the fitted job, or NONE where it is new."""
        return replace(
            self,
            people=take_last(self.people, annotators),
            reputation=take_last(self.reputation, annotators),
            information=take_last(self.information, annotators),
            habits=take_last(self.habits, annotators),
            careless=take_last(self.careless, annotators, CARELESS_SHARE),
            label_counts=take_last(self.label_counts, annotators),
            hints=take_last(self.hints, tasks),
            regions=take_last(self.regions, tasks),
            expertise=take_last(take_last(self.expertise.T, tasks).T, annotators),
            lesson=self.lesson.realigned(tasks, annotators) if self.lesson else None,
        )

    @property
    def classes(self) -> int:
        return len(self.class_scores)

    @property
    def term_weights(self) -> Floats:
        """(TERMS, annotators)"""
        return self.team[:TERMS, None] + self.people[:TERMS]

    @property
    def skill_variance(self) -> Floats:
        """(annotators,) how unsure we are of each person's log-odds of being right."""
        # The cells can mimic skill, which limits how well it can be told apart from them.
        return 1 / (self.information / (1 + self.information * PERSON_CELL_SD**2 / self.classes) + self.skill_sd**-2)

    @property
    def usual_log_odds(self) -> Floats:
        """(annotators,) of a right answer, at the person's usual confidence on a middling task."""
        weights = self.term_weights
        return np.asarray(weights[SKILL] + weights[USUAL_SURENESS] * (self.team_sureness[0] + self.habits[1]))

    @property
    def usual_accuracy(self) -> Floats:
        """(classes, annotators) at those log-odds, when attentive."""
        odds = np.exp(above_chance(self.usual_log_odds, self.classes)[0]) * self.confusion().odds_factor
        return np.asarray(odds / (1 + odds))

    @property
    def accuracy(self) -> Floats:
        """(annotators,) over all classes, allowing for the chance that the person is guessing now."""
        guess = 1 / self.classes
        return np.asarray(guess + (1 - self.careless[-1]) * (self.usual_accuracy.mean(axis=0) - guess))

    def confusion(self) -> Confusion:
        return build_confusion(self.team, self.people, self.classes)


Models = tuple[Model, ...]  # one for each of a job's parts


def accuracy_of(questions: Sequence[Models], annotators: int) -> Floats:
    """(annotators,) how often each is right on a middling task, over all questions; 1 before any model."""
    each = [model.accuracy for models in questions for model in models]
    return np.asarray(np.mean(each, axis=0)) if each else np.ones(annotators)
