import io
from dataclasses import replace

import numpy as np
import pytest

from backend.schemas.model import decode_model, encode_model
from benchmarks.datasets import simulate
from strategies.confidence import sureness
from strategies.fitted import Model
from strategies.geometry import standardised
from strategies.hints import class_hints
from strategies.job import NONE, Scale
from strategies.model import fit


def one_answer_a_task(job, but_for=0):
    rows = np.flatnonzero((job.answers.annotator == job.answers.task % job.annotators) | (job.answers.task < but_for))
    return replace(job, answers=job.answers.take(rows))


def test_skills_are_learned_from_agreement():
    accuracies = [0.95, 0.85, 0.75, 0.6]
    model = fit(simulate(accuracies, 1500, 3).job, None)
    assert model.usual_accuracy.mean(axis=0) == pytest.approx(accuracies, abs=0.04)


def test_an_answer_is_no_evidence_of_its_own_correctness():
    job = one_answer_a_task(simulate([0.99, 0.55], 1000).job)
    model = fit(job, None)
    assert model.usual_accuracy.mean(axis=0) == pytest.approx(Model.initial(job).usual_accuracy.mean(axis=0), abs=0.02)
    assert model.information.max() < 0.1


def test_features_reveal_skill_and_mend_labels_with_little_overlap(plan):
    data = simulate([0.95, 0.65], 800, signal=3)
    job = one_answer_a_task(data.job, but_for=40)
    model = fit(job, data.features)
    assert model.usual_accuracy.mean(axis=0) == pytest.approx([0.95, 0.65], abs=0.06)
    assert data.accuracy(plan(job, model).verdicts.label) > 0.92


def test_useless_features_do_no_harm(plan):
    data = simulate([0.8] * 3, 600)
    noise = np.random.default_rng(0).normal(size=(600, 30))
    without, misled = (data.accuracy(plan(data.job, fit(data.job, x)).verdicts.label) for x in (None, noise))
    assert misled > without - 0.01


def test_a_tasks_hints_do_not_follow_its_own_label():
    random = np.random.default_rng(0)
    labels = np.eye(2)[:, random.integers(2, size=400)]
    hints = class_hints(standardised(random.normal(size=(400, 100))), labels, np.arange(400), seed=0)
    assert (hints.argmax(axis=1) == labels.argmax(axis=0)).mean(axis=1).max() < 0.6


def test_someone_who_overuses_a_label_is_believed_less_when_they_give_it(plan, job_of):
    job = simulate([0.9] * 4, 500).job
    job.answers.label[(job.answers.annotator == 0) & (job.answers.task % 2 == 0)] = 1
    model = fit(job, None).realigned(np.full(2, NONE), np.arange(4))
    rare, overused = plan(job_of([(0, 0, 0), (1, 0, 1)], 2, 4), model).verdicts.certainty
    assert overused < 0.72 < 0.8 < rare


def test_confidence_counts_only_where_it_has_meant_something(plan, job_of):
    job = simulate([0.75] * 5, 800, rated=True).job
    shuffled = replace(job.answers, confidence=np.random.default_rng(0).permutation(job.answers.confidence))
    gaps = []
    for past in (job, replace(job, answers=shuffled)):
        model = fit(past, None).realigned(np.full(2, NONE), np.arange(5))
        gaps.append(np.diff(plan(job_of([(0, 0, 1, 2), (1, 0, 1, 5)], 2, 5), model).verdicts.certainty)[0])
    assert gaps[0] > 0.2
    assert abs(gaps[1]) < 0.08


def test_percentages_and_fractions_claim_the_same(job_of):
    fractions = replace(job_of([(0, 0, 0, 0.9)], 1, 1), scale=Scale(0, 1, True))
    percentages = replace(job_of([(0, 0, 0, 90)], 1, 1), scale=Scale(0, 100, True))
    assert [*sureness(fractions), *sureness(percentages)] == pytest.approx([np.log(9 / 4)] * 2)


def test_a_rare_class_is_not_mistaken_for_a_common_one(plan):
    data = simulate([0.85] * 3, 3000)
    rows = np.flatnonzero(((data.truth == 0) | (np.arange(3000) % 20 == 0))[data.job.answers.task])
    job = replace(data.job, answers=data.job.answers.take(rows))
    verdicts = plan(job, fit(job, None)).verdicts
    assert (verdicts.label == data.truth)[verdicts.answers > 0].mean() > 0.96  # a majority vote gets 0.94


def test_a_stored_model_follows_its_tasks_and_people_to_new_rows(plan):
    data, packed = simulate([0.95, 0.8, 0.6], 120, rated=True, signal=2), io.BytesIO()
    job, model = data.job, fit(data.job, data.features)
    np.savez(packed, allow_pickle=False, **encode_model(model))
    stored = decode_model(dict(np.load(io.BytesIO(packed.getvalue()), allow_pickle=False)))
    answers = replace(job.answers, task=120 - job.answers.task, annotator=3 - job.answers.annotator)
    moved = replace(job, keys=np.arange(121), annotators=4, answers=answers, truth=job.truth.unknown(121))
    realigned = stored.realigned(np.r_[NONE, 119:-1:-1], np.array([NONE, 2, 1, 0]))
    found = plan(moved, realigned).verdicts.probabilities
    assert found[:0:-1] == pytest.approx(plan(job, model).verdicts.probabilities)
    assert realigned.expertise[:0:-1, :0:-1] == pytest.approx(model.expertise)
    assert realigned.skill_variance[0] > realigned.skill_variance[1:].max()


def test_features_that_arrive_late_are_used_at_once():
    data = simulate([0.8] * 2, 200, signal=3)
    model = fit(data.job, data.features, fit(data.job, None))
    assert data.accuracy(model.hints.sum(axis=0).argmax(axis=0)) > 0.85


@pytest.mark.parametrize(
    "features",
    [
        np.ones((60, 3)),
        np.zeros((60, 0)),
        np.arange(60.0)[:, None] * 1e300,
        np.eye(60, 400),
        np.eye(60, 1) * 1e-300,
    ],
    ids=["constant", "none", "huge", "wide", "tiny"],
)
@pytest.mark.filterwarnings("error")
def test_awkward_features_give_finite_certainties(plan, features):
    job = simulate([0.8] * 2, 60, rated=True).job
    assert plan(job, fit(job, features)).verdicts.probabilities.sum(axis=1) == pytest.approx(1)


def test_a_refit_reopens_few_tasks(plan):
    data = simulate([0.85] * 3, 600, rated=True, signal=1.5)
    earlier = fit(replace(data.job, answers=data.job.answers.take(np.arange(1350))), data.features)
    before, after = (plan(data.job, m).verdicts.certainty for m in (earlier, fit(data.job, data.features, earlier)))
    assert ((before >= 0.95) & (after < 0.95)).mean() < 0.04
