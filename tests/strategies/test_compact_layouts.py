"""The representations that save memory give the results of the dense ones. All annotators are simulated."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.speed.crowds import crowd
from strategies.evidence import Evidence
from strategies.job import NONE, Pairs
from strategies.learning import gradient
from strategies.model import fit
from strategies.pair_index import PairIndex
from strategies.routing import chance_right, information_gain
from strategies.weights import TERMS, convert_layout

CLASS_COUNT = 5
ANNOTATOR_COUNT = 12
LIMIT_NAME = "strategies.weights.MAX_CLASS_WEIGHT_COUNT"
LAYOUTS = pytest.mark.parametrize(
    ("limit", "row_count"), [(2 * CLASS_COUNT * ANNOTATOR_COUNT, TERMS + 2 * CLASS_COUNT), (0, TERMS)]
)


@pytest.fixture
def data():
    return crowd(600, ANNOTATOR_COUNT, 3, classes=CLASS_COUNT, lopsided=True, rated=True)


@LAYOUTS
def test_a_compact_layout_equals_the_dense_one_with_zeros(monkeypatch, data, limit, row_count):
    with monkeypatch.context() as patch:
        patch.setattr(LIMIT_NAME, limit)
        compact = fit(data.job, None)
    dense = replace(compact, people=convert_layout(compact.people, CLASS_COUNT))
    assert (len(compact.people), len(dense.people)) == (row_count, len(dense.team))
    evidence, tasks = Evidence(data.job, dense), np.arange(20)
    actual, expected = evidence.read(compact), evidence.read(dense)
    assert actual.probabilities == pytest.approx(expected.probabilities)
    pairs = tasks % CLASS_COUNT, tasks % ANNOTATOR_COUNT
    assert actual.confusion.get_error_rows(*pairs) == pytest.approx(expected.confusion.get_error_rows(*pairs))
    probabilities = expected.probabilities.T[tasks]
    assert information_gain(compact, tasks, probabilities, 1) == pytest.approx(
        information_gain(dense, tasks, probabilities, 1), abs=1e-9
    )
    team, people, rest = np.split(gradient(evidence, dense, expected), np.cumsum([dense.team.size, dense.people.size]))
    monkeypatch.setattr(LIMIT_NAME, limit)
    people = convert_layout(people.reshape(dense.people.shape), CLASS_COUNT)
    assert gradient(evidence, compact, actual) == pytest.approx(np.concatenate([team, people.ravel(), rest]), abs=1e-8)


@LAYOUTS
def test_a_dense_model_continues_in_a_compact_layout(monkeypatch, plan, data, limit, row_count):
    dense = fit(data.job, None)
    monkeypatch.setattr(LIMIT_NAME, limit)
    compact = fit(data.job, None, dense)
    assert len(compact.people) == row_count
    assert (
        data.accuracy(plan(data.job, compact).verdicts.label)
        > data.accuracy(plan(data.job, dense).verdicts.label) - 0.02
    )


@pytest.mark.parametrize("score_pairs", [chance_right, information_gain])
def test_routing_in_blocks_gives_the_same_scores_for_required_pairs(monkeypatch, data, score_pairs):
    random, model = np.random.default_rng(0), fit(data.job, None)
    probabilities, required = random.dirichlet(np.ones(CLASS_COUNT), 25), random.random((25, ANNOTATOR_COUNT)) < 0.2
    expected = score_pairs(model, np.arange(25), probabilities, 1)
    monkeypatch.setattr("strategies.routing.MAX_BLOCK_SIZE", 2 * CLASS_COUNT * ANNOTATOR_COUNT)
    assert score_pairs(model, np.arange(25), probabilities, 1) == pytest.approx(expected)
    assert score_pairs(model, np.arange(25), probabilities, 1, required)[required] == pytest.approx(expected[required])


@pytest.mark.parametrize("large", [False, True])
def test_the_guessing_model_in_blocks_gives_the_same_probabilities(monkeypatch, data, large):
    monkeypatch.setattr("strategies.evidence.MANY_ANSWERS", 0 if large else 10**6)
    answers = data.job.answers
    job = replace(data.job, answers=answers.take(np.flatnonzero(answers.task < 4 * answers.annotator**2)))
    expected = fit(job, None).careless
    monkeypatch.setattr("strategies.attention.MAX_BLOCK_SIZE", 0)
    assert fit(job, None).careless == pytest.approx(expected, abs=1e-6)


def test_pair_index_finds_rows_and_reports_missing_pairs():
    index = PairIndex(Pairs(np.array([2, 0, 1]), np.array([0, 1, 2])), 3)
    queries = Pairs(np.array([0, 2, 2, 0, 1]), np.array([1, 0, 2, 0, 2]))
    assert index.find_rows(queries).tolist() == [1, 0, NONE, NONE, 2]
