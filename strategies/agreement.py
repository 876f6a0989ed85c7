"""What the answers say when set side by side: agreement, confusions, and whether people know when they are right."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from strategies.job import NONE, Answers, Floats, Ints, Job
from strategies.set_arrays import ticks_in

CONFIDENCE_LEVELS = 5


@dataclass(frozen=True)
class Level:
    """One person's answers at about one stated confidence."""

    stated: float  # their mean, in the units of the scale
    answers: int
    right: int


def krippendorff_alpha(job: Job) -> float | None:
    """For nominal classes; the mean over options where several may be ticked. None while it is undefined."""
    alphas = [alpha for part in job.parts if (alpha := _alpha(part)) is not None]
    return float(np.mean(alphas)) if alphas else None


def compared(job: Job) -> Answers:
    """The answers that there is something to judge by: another answer, or a gold label."""
    judged = (np.bincount(job.answers.task, minlength=job.tasks) > 1) | (job.truth.label != NONE)
    return job.answers.take(np.flatnonzero(judged[job.answers.task]))


def confusions(job: Job, labels: Ints) -> Ints:
    """Compared answers by (their task's label, what they said).

    Where several options may be ticked, by (option, whether the label has it, whether they ticked it).
    """
    answers = compared(job)
    label, said = labels[answers.task], answers.label
    if job.multiple:
        has, ticked = (ticks_in(sets, job.classes).T.astype(np.int64) for sets in (label, said))
        return np.array([_crossed(*option, 2) for option in zip(has, ticked, strict=True)])
    return _crossed(label, said, job.classes)


def confidence_levels(job: Job, labels: Ints) -> list[list[Level]]:
    """For each annotator, how often their compared answers are the task's label, from least sure to surest."""
    answers = compared(job)
    answers = answers.take(np.flatnonzero(~np.isnan(answers.confidence)))
    if job.scale is None:
        return [[] for _ in range(job.annotators)]
    along = (answers.confidence - job.scale.low) / (job.scale.high - job.scale.low)
    level = (along * CONFIDENCE_LEVELS).astype(np.int64).clip(0, CONFIDENCE_LEVELS - 1)
    cell, cells = answers.annotator * CONFIDENCE_LEVELS + level, job.annotators * CONFIDENCE_LEVELS
    summed = answers.confidence, None, answers.label == labels[answers.task]
    sums = np.column_stack([np.bincount(cell, weights, cells) for weights in summed]).reshape(-1, CONFIDENCE_LEVELS, 3)
    return [
        [Level(stated / count, int(count), int(right)) for stated, count, right in own if count]
        for own in sums.tolist()
    ]


def _alpha(job: Job) -> float | None:
    answers = job.answers
    counts = np.bincount(answers.task, minlength=job.tasks)
    paired = answers.take(np.flatnonzero(counts[answers.task] > 1))
    votes = coo_array((np.ones(len(paired.task)), (paired.task, paired.label)), (job.tasks, job.classes)).tocsr()
    totals: Floats = votes.sum(axis=0)
    if not (expected := totals.sum() ** 2 - totals @ totals):
        return None
    several = counts > 1
    observed = ((counts**2 - votes.power(2).sum(axis=1))[several] / (counts[several] - 1)).sum()
    return float(1 - (totals.sum() - 1) * observed / expected)


def _crossed(rows: Ints, columns: Ints, size: int) -> Ints:
    return np.bincount(rows * size + columns, minlength=size * size).reshape(size, size)
