"""An upper estimate of the memory that `aggregate` and `replay` allocate, from the dimensions of a job alone.

The coefficients count the arrays of each shape that are alive at once. tests/strategies/test_memory.py compares the
estimate with measured peaks.
"""

from collections.abc import Sequence

import numpy as np

from strategies.attention import STRETCH
from strategies.job import Job
from strategies.weights import count_personal_weights

FIXED_BYTES = 96 * 2**20  # arrays that are processed in blocks of a bounded size
ROUTED_TASK_COUNT = 430  # tasks that are scored against all annotators at once


def estimate_peak_bytes(jobs: Sequence[Job], feature_count: int, replay_strategy: str | None = None) -> int:
    """jobs: one for each question. replay_strategy: the strategy's name, or None for `aggregate`."""
    task_count, annotator_count = jobs[0].tasks, jobs[0].annotators
    model_count = sum(job.classes if job.multiple else 1 for job in jobs)
    estimates = [_estimate_question_bytes(job, feature_count) for job in jobs]
    retained_bytes, temporary_bytes = sum(each[0] for each in estimates), max(each[1] for each in estimates)
    pair_count, feature_bytes = task_count * annotator_count, 8 * task_count * feature_count
    total = FIXED_BYTES + temporary_bytes + 4 * feature_bytes + pair_count * (3 + len(jobs))
    if replay_strategy is None:
        return total + retained_bytes
    total += 3 * retained_bytes + 4 * pair_count  # the plans of two rounds, and one of the comparison
    total += 100 * min(task_count, ROUTED_TASK_COUNT) * annotator_count
    if replay_strategy != "default":
        total += model_count * feature_bytes  # Lesson.points of two rounds, in single precision
    if replay_strategy == "batch":
        total += pair_count * (32 + 8 * model_count)  # Equation 4's costs, and Lesson.errors of two rounds
    return total


def _estimate_question_bytes(job: Job, feature_count: int) -> tuple[int, int]:
    """Return the bytes that the question's models and plan retain, and those that fitting one model adds."""
    model_count, class_count = (job.classes, 2) if job.multiple else (1, job.classes)
    answer_count = len(job.answers.task)
    weight_count = count_personal_weights(class_count, job.annotators) * job.annotators + class_count**2
    stretch_count = int(np.bincount(job.answers.annotator).max(initial=0)) // STRETCH + 1
    has_expertise = feature_count > 0 and job.scale is not None
    dimensions = [  # element count, retained bytes for each, temporary bytes for each
        (weight_count, 16, 300),
        (class_count * job.annotators, 48, 80),
        (class_count * answer_count, 18, 64),
        (class_count * job.tasks, 64, 160 if feature_count else 72),
        (answer_count, 130, 200),
        (job.tasks, 200, 1800 if feature_count else 100),
        (job.annotators, 200, 1000),
        (stretch_count * job.annotators, 8, 20),
        (job.tasks * job.annotators if has_expertise else 0, 4, 4),
    ]
    retained = sum(count * size for count, size, _ in dimensions)
    return model_count * retained, sum(count * size for count, _, size in dimensions)
