from dataclasses import replace

import numpy as np
import pytest

from benchmarks.datasets import simulate
from strategies.job import NONE, Pairs, Policy, Status
from strategies.model import fit
from strategies.planner import Planner


def test_statuses(plan, job_of):
    sure, split = [(0, person, 1, 5) for person in range(3)], [(1, person, person % 2, 3) for person in range(4)]
    job = job_of([*sure, *split, (2, 0, 1, 3), (3, 0, 1, 3)], 5, 4)
    job.truth.label[3] = 0
    planner = plan(job)
    assert planner.verdicts.status.tolist() == [Status.AGREED, Status.REVIEW, Status.OPEN, Status.GOLD, Status.OPEN]
    assert planner.verdicts.label[[0, 2, 3, 4]].tolist() == [1, 1, 0, NONE]
    assert planner.verdicts.answers.tolist() == [3, 4, 1, 1, 0]
    assert np.argsort(planner.priority)[:2].tolist() == [2, 4]
    assert planner.priority[[0, 1, 3]].tolist() == [1, 1, 1]


def test_the_answer_limit_sends_a_task_to_review(plan, job_of):
    job = job_of([(0, 0, 0), (0, 1, 1)], 1, 9)
    assert [plan(job, max_answers=most).verdicts.status[0] for most in (2, 3)] == [Status.REVIEW, Status.OPEN]


def test_someone_who_never_answered_gets_work_but_is_not_waited_for(plan, job_of):
    planner = plan(job_of([(0, 0, 0)], 2, 2), waited_for=[True, False])
    assert planner.verdicts.status.tolist() == [Status.REVIEW, Status.OPEN]
    assert planner.assign(np.array([0, 5]), Pairs.none()).task.tolist() == [1]
    assert plan(job_of([], 1, 2), waited_for=[False, False]).verdicts.status[0] == Status.OPEN


def test_only_supplied_gold_is_asked_of_annotators(plan, job_of):
    job = job_of([], 2, 1)
    job.truth.label[:], job.truth.supplied[1] = 0, True
    assert plan(job).assign(np.array([5]), Pairs.none()).task.tolist() == [1]


def test_second_opinions_go_first(plan, job_of):
    given = plan(job_of([(70, 0, 0, 2)], 100, 2)).assign(np.array([0, 3]), Pairs.none())
    assert given.task[0] == 70


def test_the_last_tasks_are_shared_out(plan, job_of):
    given = plan(job_of([], 3, 3)).assign(np.full(3, 4), Pairs.none())
    assert sorted(given.annotator) == [0, 1, 2]


def test_given_the_choice_the_best_person_is_asked(plan):
    job = simulate([0.7, 0.95, 0.7, 0.7], 400).job
    job = replace(job, answers=job.answers.take(np.arange(1200)))
    given = plan(job, fit(job, None), target=0.6).assign(np.full(4, 100), Pairs.none(), limit=20)
    assert given.annotator.tolist() == [1] * 20


def test_people_get_the_tasks_near_those_they_were_sure_of(plan, job_of):
    random = np.random.default_rng(0)
    features, truth = random.normal(size=(300, 2)), random.integers(2, size=300)
    at_home = np.array([features[:, 0] < 0, features[:, 0] > 0])
    rows = []
    for task, person in np.ndindex(150, 2):
        right = random.random() < (0.95 if at_home[person, task] else 0.6)
        rows.append((task, person, truth[task] ^ (not right), 5 if at_home[person, task] else 2))
    job = job_of(rows, 300, 2)
    given = plan(job, fit(job, features)).assign(np.array([10, 10]), Pairs.none())
    assert at_home[given.annotator, given.task].mean() > 0.9


def test_a_task_that_only_weak_people_could_answer_goes_to_review():
    job = simulate([0.95, 0.95, 0.95, 0.58], 600).job
    job.answers.label[:2] = 0, 1
    job = replace(job, answers=job.answers.take(np.r_[0:2, 4:2400]))
    model, statuses = fit(job, None), []
    for person in (2, 3):
        available = np.zeros((600, 4), bool)
        available[0, person] = True
        statuses.append(Planner(job, (model,), Policy(), available, np.ones(4, bool)).verdicts.status[0])
    assert statuses == [Status.OPEN, Status.REVIEW]


def test_a_few_sure_answers_are_cross_checked(plan, job_of):
    planner = plan(job_of([(task, 0, task % 2, 5) for task in range(400)], 400, 2), target=0.6)
    assert planner.wanted.sum() == 20


def test_the_reviewer_gets_no_task_that_is_gold_declined_or_out_of_bounds(plan, job_of):
    job = job_of([(task, 0, 0) for task in range(6)], 6, 1)
    job.truth.label[0], job.truth.declined[1], job.truth.cohort[2] = 0, True, NONE
    assert sorted(plan(job).reviews(10)) == [3, 4, 5]
    assert len(plan(job).reviews(2)) == 2


@pytest.mark.parametrize(("tasks", "annotators"), [(0, 0), (0, 2), (3, 0), (3, 2)])
@pytest.mark.filterwarnings("error")
def test_a_job_with_no_answers(plan, job_of, tasks, annotators):
    job = job_of([], tasks, annotators)
    planner = plan(job, fit(job, np.ones((tasks, 2))))
    assert len(planner.assign(np.ones(annotators, int), Pairs.none()).task) == min(tasks, annotators)
    assert len(planner.annotator_reports()) == annotators


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.filterwarnings("error")
def test_what_holds_at_any_moment_of_any_job(seed):
    random = np.random.default_rng(seed)
    tasks, people, classes = random.integers(1, 90), random.integers(1, 7), random.integers(2, 6)
    data = simulate(random.uniform(0.2, 1, people), tasks, classes, seed, rated=seed % 2 == 0, signal=seed % 3)
    data.job.answers.confidence[random.random(tasks * people) < 0.2] = np.nan
    rows = random.permutation(tasks * people)[: random.integers(tasks * people + 1)]
    job, earlier = (replace(data.job, answers=data.job.answers.take(r)) for r in (rows, rows[: len(rows) // 2]))
    available = random.random((tasks, people)) < 0.9
    available[job.answers.task, job.answers.annotator] = False
    policy = Policy(random.uniform(0.6, 0.99), 4, seed)
    planner = Planner(job, (fit(earlier, data.features),), policy, available, random.random(people) < 0.8)
    verdicts = planner.verdicts
    assert verdicts.probabilities.sum(axis=1) == pytest.approx(1)
    assert (verdicts.certainty[verdicts.status == Status.AGREED] >= policy.target).all()
    assert ((planner.priority >= 0) & (planner.priority <= 1)).all()
    assert all(0 < r.accuracy_low < r.accuracy < r.accuracy_high < 1 for r in planner.annotator_reports())

    room, queued = random.integers(0, 6, people), Pairs(np.arange(0, tasks, 4), np.full(-(-tasks // 4), NONE))
    for limit in (3, None):
        given = planner.assign(room, queued, limit)
        np.testing.assert_equal(planner.assign(room, queued, limit), given)
        assert len(set(given.task) - set(queued.task)) == len(given.task) <= (limit or room.sum())
        assert available[given].all()
        assert (verdicts.status[given.task] == Status.OPEN).all()
        assert (np.bincount(given.annotator, minlength=people) <= room).all()
    free = (verdicts.status == Status.OPEN) & ~np.isin(np.arange(tasks), [*given.task, *queued.task])
    idle = (np.bincount(given.annotator, minlength=people) < room) & ~planner.stopped
    assert not available[free][:, idle].any()
