from dataclasses import replace

import numpy as np
import pytest

from strategies.agreement import Level, confidence_levels, confusions, krippendorff_alpha
from strategies.job import Answers, Job, Scale, Truth


def job_of(*annotators, classes=6, multiple=False):
    """Each annotator's labels, a digit a task; a dot where they gave none."""
    given = [(t, a, int(said)) for a, own in enumerate(annotators) for t, said in enumerate(own) if said != "."]
    answers, tasks = Answers(*np.array(given).T, np.full(len(given), np.nan)), len(annotators[0])
    return Job(np.arange(tasks), len(annotators), classes, answers, None, Truth.unknown(tasks), multiple)


def test_alpha_is_that_of_krippendorffs_example_with_four_observers_and_missing_data():
    job = job_of("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
    assert krippendorff_alpha(job) == pytest.approx(0.743, abs=5e-4)


def test_alpha_is_undefined_without_pairs_or_without_variety():
    assert krippendorff_alpha(job_of("1.", ".2")) is None
    assert krippendorff_alpha(job_of("11", "11")) is None


def test_a_lone_answer_is_compared_only_with_a_gold_label():
    job = job_of("0011", "01..", classes=2)
    job.truth.label[3] = 0
    assert confusions(job, np.array([0, 0, 1, 0])).tolist() == [[3, 2], [0, 0]]


def test_options_are_compared_one_by_one():
    job = job_of("30", "10", classes=2, multiple=True)
    assert confusions(job, np.array([3, 0])).tolist() == [[[2, 0], [0, 2]], [[2, 0], [1, 1]]]
    assert krippendorff_alpha(job) == pytest.approx((1 + 0) / 2)


def test_confidence_is_set_against_being_right():
    job = job_of("0001", "0000", classes=2)
    stars = np.array([5, 5, 1, 1, *[np.nan] * 4])
    job = replace(job, answers=replace(job.answers, confidence=stars), scale=Scale(1, 5, False))
    assert confidence_levels(job, np.zeros(4, int)) == [[Level(1, 2, 1), Level(5, 2, 2)], []]
