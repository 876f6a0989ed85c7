from dataclasses import replace

import numpy as np
import pytest

from benchmarks.annotators.scenarios import answers_until_stopped, answers_until_trusted, watch
from benchmarks.datasets import simulate
from strategies.job import Pairs, Policy, Status
from strategies.model import fit


@pytest.fixture(scope="module")
def team():
    """The first of five simulated annotators guesses. Everyone has answered 200 of 300 tasks, the guesser first."""
    job = simulate([1 / 3, 0.9, 0.85, 0.8, 0.7], 300, 3, rated=True).job
    job = replace(job, answers=job.answers.take(np.argsort(job.answers.annotator[:1000], kind="stable")))
    return job, fit(job, None)


def test_reports(plan, team):
    guesser, *others = plan(*team).annotator_reports()
    assert guesser.stopped
    assert "of their last 40 checked answers" in guesser.reason
    assert guesser.accuracy_low < 1 / 3 < guesser.accuracy_high
    for report, accuracy in zip(others, [0.9, 0.85, 0.8, 0.7], strict=True):
        assert (report.answers, report.stopped, report.reason) == (200, False, "")
        assert report.confidence_reading != "uninformative"
        assert accuracy - 0.2 < report.accuracy_low < accuracy < report.accuracy_high
        assert report.accuracy_by_class == pytest.approx([accuracy] * 3, abs=0.12)
    assert others[-1].confidence_reading == "informative"  # enough wrong answers to tell


def test_readings_of_confidence_that_says_nothing(plan, job_of):
    rows = [(task, 0, 0, 5) for task in range(30)] + [(0, 1, 0), (0, 2, 0, 3)]
    readings = [report.confidence_reading for report in plan(job_of(rows, 30, 3)).annotator_reports()]
    assert readings == ["uninformative", "not stated", "too few answers"]


def test_a_stopped_person_gets_one_probation_task_that_stays_open(plan, team):
    job, model = team
    room = np.array([4, 0, 0, 0, 0])
    planner = plan(job, model, target=0.6)
    (task,) = planner.assign(room, Pairs.none()).task
    assert not len(planner.assign(room, Pairs(np.array([task]), np.array([0]))).task)

    answers = job.answers.take(np.r_[0:1000, 0])
    answers.task[-1] = task
    later = plan(replace(job, answers=answers), model, target=0.3)
    assert later.verdicts.status[task] == Status.OPEN
    assert not len(later.assign(room, Pairs.none()).task)


def test_someone_who_always_gives_one_label_is_stopped(plan):
    job = simulate([0.85] * 4, 100).job
    job.answers.label[job.answers.annotator == 2] = 1
    assert plan(job, fit(job, None)).stopped.tolist() == [False, False, True, False]


@pytest.mark.parametrize("seed", range(3))
def test_a_guesser_is_stopped_early_and_nobody_else(seed):
    stopped_after = watch(simulate([1 / 3, 0.9, 0.85, 0.8, 0.75], 300, 3, seed), Policy(0.9)).stopped_after
    assert stopped_after[0] <= 60
    assert np.isinf(stopped_after[1:]).all()


def test_a_good_record_does_not_hide_later_guessing():
    assert 0 < answers_until_stopped(seed=0) < 100


def test_work_can_be_earned_back():
    assert answers_until_trusted(seed=0) < 20


def test_a_guessers_confidence_is_seldom_read_as_informative(plan):
    jobs = (simulate([0.5, 0.9, 0.85, 0.8], 200, seed=seed, rated=True).job for seed in range(20))
    readings = [plan(job, fit(job, None)).annotator_reports()[0].confidence_reading for job in jobs]
    assert readings.count("uninformative") >= 15
