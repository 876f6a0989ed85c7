"""Peak memory, as tracemalloc measures it, on jobs of simulated annotators."""

import importlib
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from strategies.catalogue import STRATEGIES
from strategies.hindsight import compare
from strategies.job import Answers, Job, Policy, Scale, Truth
from strategies.memory import FIXED_BYTES, estimate_peak_bytes
from strategies.money import Terms
from strategies.replay import aggregate, replay

MIB = 2**20


def create_job(task_count, annotator_count, class_count, overlap=3, multiple=False):
    """Return a job in which each task has `overlap` answers, 80% of them correct."""
    random = np.random.default_rng(0)
    task, turn = np.divmod(np.arange(task_count * overlap), overlap)
    annotator = (random.integers(annotator_count, size=task_count)[task] + turn) % annotator_count
    truth, guess = (random.integers(class_count, size=size) for size in (task_count, len(task)))
    label = np.where(random.random(len(task)) < 0.8, truth[task], guess)
    answers = Answers(task, annotator, 1 << label if multiple else label, random.integers(1, 6, len(task)) * 1.0)
    scale = Scale(1, 5, False)
    return Job(np.arange(task_count), annotator_count, class_count, answers, scale, Truth.unknown(task_count), multiple)


@pytest.fixture
def measure_peak_bytes(monkeypatch):
    """Return a function that runs what the command does, for `aggregate` if its `strategy` is None."""
    for module in ("sklearn.tree", "sklearn.linear_model", "strategies.published.equation5"):
        importlib.import_module(module)  # a lazy import would count towards the peak
    monkeypatch.setattr("strategies.model.ROUNDS_FROM_NOTHING", 1)  # later rounds repeat the same allocations

    def measure(jobs, features=None, strategy=None, budget=20):
        tracemalloc.start()
        try:
            if strategy:
                terms = Terms(1.0 + np.arange(jobs[0].annotators) % 2, budget)
                run = replay(jobs, features, Policy(strategy=strategy, round_budget=10), None, terms)
                compare(jobs, run)
            for planner in (run.plan if strategy else aggregate(jobs, features, Policy())).questions:
                planner.annotator_reports()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    return measure


def test_aggregate_holds_no_array_of_classes_by_classes_by_annotators(measure_peak_bytes):
    job = create_job(5000, 2000, 100)  # one such array has 153 MiB, and the optimiser would hold about 35
    assert measure_peak_bytes([job]) < min(256 * MIB, estimate_peak_bytes([job], 0))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_replay_holds_no_array_of_classes_by_classes_by_annotators(measure_peak_bytes, strategy):
    job, features = create_job(300, 600, 200), np.random.default_rng(0).normal(size=(300, 3))
    peak_bytes = measure_peak_bytes([job], features, strategy)  # one such array has 183 MiB
    assert peak_bytes < min(150 * MIB, estimate_peak_bytes([job], 3, strategy))


@pytest.mark.parametrize("strategy", [None, "default"])
def test_a_pair_of_a_task_and_an_annotator_takes_a_few_bytes(measure_peak_bytes, strategy):
    assert measure_peak_bytes([create_job(8000, 4000, 2, overlap=1)], strategy=strategy) < 8 * 8000 * 4000


def test_one_long_history_does_not_pad_the_guessing_model_of_every_annotator(measure_peak_bytes):
    job = create_job(5000, 3000, 2, overlap=2)
    job.answers.annotator[::2], job.answers.annotator[1::2] = 0, 1 + np.arange(5000) % 2999
    assert measure_peak_bytes([job]) < min(100 * MIB, estimate_peak_bytes([job], 0))


@pytest.mark.parametrize(
    ("dimensions", "question_count", "feature_count"),
    [
        ((300, 100, 60), 1, 0),
        ((300, 6000, 100), 1, 0),
        ((6000, 10, 100), 1, 0),
        ((8000, 10, 50, 1), 1, 20),
        ((12_000, 10, 2), 1, 200),
        ((3000, 10, 30, 3, True), 1, 0),
        ((2000, 10, 20), 8, 0),
    ],
    ids=["cells", "annotators", "answers", "tasks", "features", "options", "questions"],
)
def test_the_estimate_bounds_each_dimension_without_its_fixed_allowance(
    measure_peak_bytes, dimensions, question_count, feature_count
):
    job = create_job(*dimensions)
    jobs = [replace(job) for _ in range(question_count)]
    features = np.random.default_rng(0).normal(size=(job.tasks, feature_count)) if feature_count else None
    peak_bytes = measure_peak_bytes(jobs, features)
    assert peak_bytes < estimate_peak_bytes(jobs, feature_count) - FIXED_BYTES < 4 * peak_bytes
