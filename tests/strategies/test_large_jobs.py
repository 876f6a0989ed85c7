"""The short cuts of a large job, taken on a moderate one by lowering their thresholds."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.speed.crowds import crowd
from strategies.evidence import Evidence
from strategies.expertise import potential_confidence
from strategies.learning import gradient
from strategies.model import fit


@pytest.fixture
def call_it_large(monkeypatch):
    def lower():
        monkeypatch.setattr("strategies.evidence.MANY_ANSWERS", 0)
        monkeypatch.setattr("strategies.model.HEAD_START", 2000)
        monkeypatch.setattr("strategies.learning.ANSWERS_TO_MEASURE", 300)
        monkeypatch.setattr("strategies.arrays.MOST_IN_DOUBLE", 0)

    return lower


def test_pooling_equal_answers_changes_nothing(call_it_large, plan):
    job = crowd(500, 6, 3, lopsided=True, rated=True).job
    model = replace(fit(job, None), careless=np.linspace(0, 0.9, 6)[None])
    single, before = Evidence(job, model), plan(job, model).annotator_reports()
    call_it_large()
    pooled, after = Evidence(job, model), plan(job, model).annotator_reports()
    assert len(pooled.table.person) <= 6 * 5 * 5
    one, other = single.read(model), pooled.read(model)
    assert other.probabilities == pytest.approx(one.probabilities)
    assert gradient(pooled, model, other) == pytest.approx(gradient(single, model, one), abs=1e-8)
    assert [report.accuracy for report in after] == pytest.approx([report.accuracy for report in before])


@pytest.mark.parametrize("columns", [0, 8])
def test_the_short_cuts_keep_accuracy_and_calibration(call_it_large, plan, columns):
    data = crowd(3000, 10, 3, lopsided=True, rated=True, columns=columns)
    exact = fit(data.job, data.features)
    before = plan(data.job, exact).verdicts
    call_it_large()
    quick = fit(data.job, data.features)
    after = plan(data.job, quick).verdicts
    assert data.accuracy(after.label) > data.accuracy(before.label) - 0.003
    assert after.certainty.mean() == pytest.approx(data.accuracy(after.label), abs=0.015)
    assert quick.information == pytest.approx(exact.information, rel=0.25)
    assert quick.expertise == pytest.approx(exact.expertise, abs=0.01)


@pytest.mark.parametrize("share", [1, 0.5, 0.05])
@pytest.mark.parametrize("labels", [1, 5])
def test_a_guesser_is_stopped_in_a_large_job_too(call_it_large, plan, share, labels):
    job = crowd(3000, 8, 4, lopsided=True).job
    own = np.flatnonzero(job.answers.annotator == 2)
    guessed = own[int(len(own) * (1 - share)) :]
    job.answers.label[guessed] = np.random.default_rng(0).integers(labels, size=len(guessed))
    call_it_large()
    model = fit(job, None)
    for _ in range(3):
        assert np.flatnonzero(plan(job, model).stopped).tolist() == [2]
        model = fit(job, None, model)


def test_single_precision_finds_the_same_neighbours():
    random = np.random.default_rng(0)
    distance, confidence = random.random((50, 20)), random.random(20)
    single = potential_confidence(distance.astype(np.float32), confidence)
    assert single == pytest.approx(potential_confidence(distance, confidence), rel=1e-5)
