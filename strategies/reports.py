"""What the lead is told about each annotator."""

from dataclasses import dataclass

import numpy as np

from strategies.arrays import sum_by
from strategies.confidence import sureness
from strategies.evidence import Evidence, Reading
from strategies.fitted import Model
from strategies.job import Bools, Floats
from strategies.weights import SKILL, TEAM_SD

Z_95 = 1.96
ANSWERS_FOR_A_READING = 20
SMALL_GAP = 0.6  # in confidence between right and wrong answers, in standard deviations
RECENT = 40  # answers quoted in the reason for stopping someone


@dataclass(frozen=True)
class AnnotatorReport:
    """Accuracies are inferred from agreement, so errors that the whole team shares do not show in them."""

    answers: int
    accuracy: float
    accuracy_low: float  # the ends of a 95% interval
    accuracy_high: float
    accuracy_by_class: tuple[float, ...]
    confidence_reading: str  # "informative", "uninformative", "too few answers" or "not stated"
    stopped: bool
    reason: str  # empty unless stopped


def annotator_reports(evidence: Evidence, reading: Reading, model: Model, stopped: Bools) -> list[AnnotatorReport]:
    job, people = evidence.job, evidence.job.annotators
    count, others = np.bincount(evidence.person, minlength=people), evidence.second_hand(reading)
    shares = (
        reading.probabilities.mean(axis=1, keepdims=True) if job.tasks else np.full((job.classes, 1), 1 / job.classes)
    )

    # One imagined answer at the usual confidence gives a figure to someone who has given none.
    attentive = (sum_by(evidence.person, reading.right, people) + model.usual_accuracy) / (count + 1)
    careless = (np.bincount(evidence.person, evidence.careless, people) + model.careless[-1]) / (count + 1)
    guesses = (model.label_counts + 1) / (model.label_counts + 1).sum(axis=0)
    by_class = (1 - careless) * attentive + careless * guesses
    accuracy = (shares * by_class).sum(axis=0).clip(1e-3, 1 - 1e-3)
    doubt = np.bincount(evidence.person, evidence.careless * (1 - evidence.careless), people) / np.maximum(count, 1)
    luck = careless * accuracy * (1 - accuracy) / (count + 1)
    at_stake = (shares * (attentive - guesses)).sum(axis=0)
    low, high = _interval(accuracy, model, 1 - careless, luck + doubt * at_stake**2)

    # What the rest of the evidence makes of each answer, beyond what it would make of a guess.
    backing = others[evidence.label, np.arange(len(evidence.label))] - (others**2).sum(axis=0)
    sure, checked = sureness(job), others.max(axis=0) > 0.5 + 0.5 / job.classes
    agrees = others.argmax(axis=0) == evidence.label
    reports = []
    rows_by_person = np.split(np.argsort(evidence.person, kind="stable"), count.cumsum())[:-1]
    for person, own in enumerate(rows_by_person):
        compared = own[checked[own]]
        reports.append(
            AnnotatorReport(
                answers=len(own),
                accuracy=float(accuracy[person]),
                accuracy_low=float(low[person]),
                accuracy_high=float(high[person]),
                accuracy_by_class=tuple(by_class[:, person].tolist()),
                confidence_reading=_confidence_reading(sure[own], backing[own], checked[own]),
                stopped=bool(stopped[person]),
                reason=_reason(agrees[compared][-RECENT:]) if stopped[person] else "",
            )
        )
    return reports


def wilson_interval(right: float, count: int) -> tuple[float, float]:
    """Of a share, at 95%."""
    middle = (right + Z_95**2 / 2) / (count + Z_95**2)
    margin = Z_95 * (right * (count - right) / count + Z_95**2 / 4) ** 0.5 / (count + Z_95**2)
    return max(middle - margin, 0), min(middle + margin, 1)


def _interval(accuracy: Floats, model: Model, attention: Floats, other_variance: Floats) -> tuple[Floats, Floats]:
    """Normal in log-odds. The team's own level is uncertain too, and each comparison informs on two people."""
    own = 1 / (model.information + model.skill_sd**-2)
    team = 1 / (model.information.sum() / 2 + (2 * TEAM_SD[SKILL]) ** -2)
    variance = attention**2 * (own + team) + other_variance / (accuracy * (1 - accuracy)) ** 2
    factor = np.exp(Z_95 * np.sqrt(variance))
    return accuracy / (accuracy + (1 - accuracy) * factor), accuracy / (accuracy + (1 - accuracy) / factor)


def _confidence_reading(sure: Floats, backing: Floats, checked: Bools) -> str:
    """Tested on this person's answers alone: their fitted slope would mostly echo the team's."""
    stated = ~np.isnan(sure)
    if len(sure) and not stated.any():
        return "not stated"
    if stated.sum() >= ANSWERS_FOR_A_READING and np.ptp(sure[stated]) == 0:
        return "uninformative"
    sure, backing = sure[stated & checked], backing[stated & checked]
    if len(sure) < ANSWERS_FOR_A_READING or sure.std() * backing.std() == 0:
        return "too few answers"
    correlation, margin = np.corrcoef(sure, backing)[0, 1], Z_95 / np.sqrt(len(sure))
    if correlation > margin:
        return "informative"
    return "uninformative" if (correlation + margin) / backing.std() < SMALL_GAP else "too few answers"


def _reason(agrees: Bools) -> str:
    if not len(agrees):
        return "No better than guessing."
    return (
        f"No better than guessing: {agrees.sum()} of their last {len(agrees)} checked answers match the other evidence."
    )
