"""Features that are unrelated to the labels do not raise certainty. All annotators are simulated."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.datasets import simulate
from strategies.catalogue import STRATEGIES, learn
from strategies.evidence import Evidence
from strategies.geometry import standardised
from strategies.hints import class_hints
from strategies.job import Answers, Job, Policy, Scale, Status, Truth
from strategies.model import HINTS_VERSION, fit
from strategies.money import Terms
from strategies.questionnaire import Questionnaire
from strategies.relevance import compute_relevance
from strategies.replay import aggregate, replay
from strategies.weights import REGION_TERMS

MAX_TASK_INCREASE = 0.05
MAX_MEAN_INCREASE = 0.02


def create_random_job(random, task_count, annotator_count, class_count, overlap=1):
    """Return a job whose labels and confidences are uniformly random."""
    task = np.repeat(np.arange(task_count), overlap)
    annotator = random.random((task_count, annotator_count)).argsort(axis=1)[:, :overlap].ravel()
    answers = Answers(
        task, annotator, random.integers(class_count, size=len(task)), random.integers(1, 6, len(task)) * 1.0
    )
    truth = Truth.unknown(task_count)
    return Job(np.arange(task_count), annotator_count, class_count, answers, Scale(1, 5, False), truth)


def assert_no_increase(certainty, baseline):
    assert (certainty - baseline).max() < MAX_TASK_INCREASE
    assert (certainty - baseline).mean() < MAX_MEAN_INCREASE


def assert_features_add_no_certainty(job, features, policy):
    assert_no_increase(*(aggregate([job], given, policy).certainty for given in (features, None)))


@pytest.mark.parametrize("feature_count", [1, 10, 99, 384])
@pytest.mark.parametrize("task_count", [1, 2, 9, 20, 40, 100, 250])
@pytest.mark.parametrize("annotator_count", [1, 3, 8])
def test_noise_features_do_not_raise_certainty(task_count, feature_count, annotator_count):
    random = np.random.default_rng([task_count, feature_count, annotator_count])
    class_count, duplicate_count, overlap = map(random.choice, ([2, 3, 5, 20], [1, 1, 2, 5], [1, 1, 2, 3]))
    job = create_random_job(random, task_count, annotator_count, int(class_count), min(overlap, annotator_count))
    features = random.normal(size=(task_count, feature_count))[np.arange(task_count) // duplicate_count]
    assert_features_add_no_certainty(replace(job, budgeted=bool(random.integers(2))), features, Policy())


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("multiple", [False, True])
def test_noise_features_do_not_raise_certainty_under_any_strategy(strategy, multiple):
    random = np.random.default_rng(0)
    job = create_random_job(random, 40, 3, 8)
    job = replace(job, classes=3, multiple=True) if multiple else job
    assert_features_add_no_certainty(job, random.normal(size=(40, 384)), Policy(strategy=strategy))


@pytest.mark.parametrize("budgeted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_noise_features_do_not_raise_certainty_in_warm_started_refits(seed, budgeted):
    random = np.random.default_rng(seed)
    complete, features = create_random_job(random, 80, 3, 3), random.normal(size=(80, 200))
    models, baseline_models, everyone = None, None, np.ones(3, bool)
    for answer_count in range(8, 81, 8):
        job = replace(complete, answers=complete.answers.take(np.arange(answer_count)), budgeted=budgeted)
        models, baseline_models = learn(job, features, models, Policy()), learn(job, None, baseline_models, Policy())
        plans = (
            Questionnaire([job], [each], Policy(), np.ones((80, 3), bool), everyone)
            for each in (models, baseline_models)
        )
        assert_no_increase(*(plan.certainty for plan in plans))


def test_stored_hints_of_an_earlier_version_are_replaced():
    random = np.random.default_rng(0)
    job, features = create_random_job(random, 40, 3, 3), random.normal(size=(40, 384))
    model = fit(job, features)
    leaked_hints = np.tile(5 * np.eye(3)[:, job.answers.label], (3, 1, 1))
    stored = replace(model, hints=leaked_hints, studied=model.studied - [0, HINTS_VERSION])
    assert abs(fit(job, features, stored).hints).max() < 0.1


@pytest.mark.parametrize("thorough", [False, True])
@pytest.mark.parametrize("feature_count", [2, 39, 384])
def test_unshrunk_hints_are_uncorrelated_with_the_tasks_own_label(monkeypatch, feature_count, thorough):
    monkeypatch.setattr("strategies.hints.compute_relevance", lambda scores, labels: 1.0)
    products, squares = np.zeros((2, 3))
    for seed in range(12):
        random = np.random.default_rng(seed)
        labels, columns = (
            np.eye(4)[:, random.integers(4, size=40)],
            standardised(random.normal(size=(40, feature_count))),
        )
        hints = class_hints(columns, labels, np.arange(40), seed, thorough)
        products += np.tensordot(hints, labels - 0.25)
        squares += (hints**2).sum(axis=(1, 2))
    correlations = products / np.sqrt(squares * 12 * 40 * 0.75)
    assert abs(correlations).max() < 0.11  # three standard errors


def test_relevance_detects_a_rare_class_that_is_never_the_most_probable():
    is_rare = np.arange(200) < 15
    labels, scores = np.array([1 - 0.4 * is_rare, 0.4 * is_rare]), np.array([-1.0 * is_rare, is_rare])
    assert compute_relevance(scores, labels) > 0.99
    assert compute_relevance(-scores, labels) < 0.05


def test_accuracy_that_varies_with_the_features_is_learned():
    random = np.random.default_rng(0)
    job, features = simulate([0.95] * 4, 800).job, random.normal(size=(800, 1))
    flipped = (job.answers.annotator == 0) & (features[job.answers.task, 0] > 0) & (random.random(3200) < 0.5)
    job.answers.label[flipped] ^= 1
    model = fit(job, features)
    assert abs(model.term_weights[REGION_TERMS][0]).argmax() == 0
    right = Evidence(job, model).read(model).right.mean(axis=0)[job.answers.annotator == 0]
    assert right[features[:, 0] < -1].mean() - right[features[:, 0] > 1].mean() > 0.2


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(("feature_count", "multiple"), [(5, False), (200, False), (200, True)])
def test_model_labels_from_noise_features_claim_no_more_than_chance(strategy, feature_count, multiple):
    job = simulate([0.9] * 3, 150, 4).job
    job = replace(job, classes=2, multiple=True) if multiple else job  # four equally likely labels in both cases
    features, policy = (
        np.random.default_rng(1).normal(size=(150, feature_count)),
        Policy(0.7, strategy=strategy, round_budget=20),
    )
    verdicts = replay([job], features, policy, None, Terms(np.ones(3), 60)).planner.verdicts
    certainty = verdicts.certainty[verdicts.status == Status.MODEL]
    assert len(certainty) >= 90
    assert certainty.max() < 0.25 + 0.12  # allows for class frequencies estimated from 60 answers or fewer


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_model_labels_from_informative_features_are_calibrated_on_a_random_sample(strategy):
    data = simulate([0.9] * 3, 200, 2, signal=4)
    policy = Policy(0.7, strategy=strategy, selection="random", round_budget=20)
    verdicts = replay([data.job], data.features, policy, None, Terms(np.ones(3), 80)).planner.verdicts
    by_model = verdicts.status == Status.MODEL
    assert 0.7 < verdicts.certainty[by_model].mean() < (verdicts.label == data.truth)[by_model].mean() + 0.05
