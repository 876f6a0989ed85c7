"""Several questions and multi-select, on simulated teams."""

import numpy as np
import pytest

from benchmarks.questions.pace import finish
from benchmarks.questions.team import Team
from strategies.job import NONE, Policy, Status

POLICY = Policy(target=0.95)


def finished(*asked, policy=POLICY):
    return finish([question.job for question in asked], policy)


def test_a_task_is_finished_when_all_its_questions_are():
    team = Team(200, 8, seed=0)
    easy, hard = team.single(2, difficulty=0.2), team.single(4, difficulty=1.5)
    plan = finished(easy, hard)
    agreed = plan.status == Status.AGREED
    assert agreed.mean() > 0.9
    assert (plan.certainty[agreed] >= POLICY.target).all()
    for planner, asked in zip(plan.questions, (easy, hard), strict=True):
        assert (planner.verdicts.label == asked.truth)[agreed].mean() >= POLICY.target
    assert finished(easy).answers.mean() < plan.answers.mean() < finished(hard).answers.mean() + 0.5


@pytest.mark.parametrize("ticks", [1.5, 0.2])
def test_the_whole_set_reaches_the_target_however_rare_its_options(ticks):
    asked = Team(300, 8, seed=0).several(6, ticks)
    plan = finished(asked)
    agreed, right = plan.status == Status.AGREED, plan.questions[0].verdicts.label == asked.truth
    assert agreed.mean() > 0.95
    assert right[agreed].mean() >= POLICY.target
    assert right[asked.truth > 0].mean() > 0.85
    assert plan.answers.mean() < 3


@pytest.mark.parametrize("ticks_nothing", [False, True])
def test_someone_who_does_not_look_is_stopped_and_shown_as_mostly_wrong(ticks_nothing):
    asked = Team(300, 8, seed=0, guessers=1).several(8)
    answers = asked.job.answers
    if ticks_nothing:
        answers.label[answers.annotator == 0] = 0
    plan = finished(asked)
    assert np.flatnonzero(plan.stopped).tolist() == [0]
    reports = plan.questions[0].annotator_reports()
    really = np.bincount(answers.annotator, answers.label == asked.truth[answers.task]) / 300
    assert [report.accuracy for report in reports] == pytest.approx(really, abs=0.12)
    assert reports[0].accuracy_high < min(report.accuracy_low for report in reports[1:])


def test_a_question_that_everyone_leaves_blank_goes_to_review():
    team = Team(100, 10, seed=0)
    always, sometimes = team.single(4), team.single(3, applies=0.5)
    plan, blank = finished(always, sometimes), sometimes.truth == NONE
    assert (plan.status[blank] == Status.REVIEW).all()
    assert (plan.status[~blank] == Status.AGREED).mean() > 0.9
    assert plan.answers[blank].mean() < 4


def test_a_guesser_is_stopped_even_if_the_first_question_cannot_show_it():
    team = Team(300, 8, seed=0, guessers=1)
    plan = finished(team.several(2, ticks=0.01), team.single(4))
    assert not plan.questions[0].stopped.any()
    assert np.flatnonzero(plan.stopped).tolist() == [0]
