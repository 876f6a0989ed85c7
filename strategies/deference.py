"""The classifier overrules nobody before the team has been measured.

With one answer a task, good people with weak features look just like weak people with good features.
"""

import numpy as np

from strategies.job import Floats, Job

COMPARISONS = 40  # second opinions, or answers to the qualification round
EDGE = 1.01


def deferring(probabilities: Floats, job: Job) -> Floats:
    """(tasks, classes), with a task's only answer kept just ahead. That leaves it in doubt, and gets it a second."""
    task, label = job.answers.task, job.answers.label
    answers = np.bincount(task, minlength=job.tasks)
    if len(task) - np.count_nonzero(answers) + len(job.truth.taught) >= COMPARISONS:
        return probabilities
    taught = np.isin(task, job.truth.taught)
    overruled = (answers[task] == 1) & ~taught & (probabilities[task].argmax(axis=1) != label)
    task, label, kept = task[overruled], label[overruled], probabilities.copy()
    kept[task, label] = EDGE * kept[task].max(axis=1)
    kept[task] /= kept[task].sum(axis=1, keepdims=True)
    return kept
