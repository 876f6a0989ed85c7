"""The dashboard's slower figures, worked out after a refit."""

import time

import numpy as np

from backend.label_studio.questions import Question
from backend.routing.standing import Standing
from backend.store.insights import Confusion, Insights, QuestionInsights
from strategies.agreement import confidence_levels, confusions, krippendorff_alpha
from strategies.calibration import calibration
from strategies.job import Ints
from strategies.planner import Planner
from strategies.savings import estimate_savings

MOST_CONFUSIONS, MOST_CLASSES = 6, 10


def gather_insights(standing: Standing) -> Insights:
    planners = zip(standing.settings.form.questions, standing.plan.questions, strict=True)
    entries = standing.ledger.entries
    timed = (entries["lead_time"] > 0) & ~np.isnan(entries["made_at"])
    people, seconds = entries["person"][timed], entries["lead_time"][timed]
    return Insights(
        questions=[_about(question, planner, standing.people) for question, planner in planners],
        savings=estimate_savings(standing.plan, ~standing.kept),
        pace={person: float(np.median(seconds[people == person])) for person in np.unique(people).tolist()},
        made_at=time.time(),
    )


def _about(question: Question, planner: Planner, people: Ints) -> QuestionInsights:
    job, labels = planner.job, planner.verdicts.label
    counts = confusions(job, labels)
    shown = np.zeros(0, np.int64) if question.multiple else _most_confused(counts)
    mistakes = _wrong_ticks(question, counts) if question.multiple else _wrong_classes(question, counts)
    return QuestionInsights(
        name=question.name,
        alpha=krippendorff_alpha(job),
        paired_tasks=int((planner.verdicts.answers > 1).sum()),
        confusions=sorted((one for one in mistakes if one.answers), key=lambda one: -one.answers)[:MOST_CONFUSIONS],
        classes=[question.classes[place] for place in shown],
        matrix=counts[np.ix_(shown, shown)].tolist(),
        compared=counts[shown].sum(axis=1).tolist(),
        calibration=calibration(planner),
        confidence=dict(zip(people.tolist(), confidence_levels(job, labels), strict=True)),
    )


def _most_confused(counts: Ints) -> Ints:
    involved = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    return np.sort(np.argsort(-involved, kind="stable")[:MOST_CLASSES])


def _wrong_classes(question: Question, counts: Ints) -> list[Confusion]:
    names, totals = question.classes, counts.sum(axis=1)
    return [
        Confusion(label=names[label], said=names[said], answers=counts[label, said], out_of=totals[label])
        for label, said in np.argwhere(counts)
        if label != said
    ]


def _wrong_ticks(question: Question, counts: Ints) -> list[Confusion]:
    return [
        Confusion(label=option, said=said, answers=own[applies, 1 - applies], out_of=own[applies].sum())
        for option, own in zip(question.classes, counts, strict=True)
        for applies, said in enumerate(("ticked wrongly", "missed"))
    ]
