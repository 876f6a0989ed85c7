"""Ni and Ling's two formulas, against values worked by hand."""

import numpy as np
import pytest

from strategies.arrays import distances
from strategies.certainty import answer_likelihood, posterior
from strategies.expertise import potential_confidence


def certainty(prior, answers):
    labels, confidence = (np.array(column) for column in zip(*answers, strict=True))
    said = np.arange(len(prior))[:, None] == labels
    likelihood = answer_likelihood(said, np.broadcast_to(confidence, said.shape), 1 / (len(prior) - 1))
    return posterior(np.log(prior)[:, None], np.zeros(len(labels), int), likelihood)[0][:, 0]


@pytest.mark.parametrize(
    ("positive_prior", "answers", "expected"),
    [
        (0.5, [(1, 0.8)], 0.8),
        (0.3, [(1, 0.8)], 12 / 19),  # 0.24 / (0.24 + 0.14)
        (0.5, [(1, 0.8), (1, 0.7)], 28 / 31),  # 0.56 / (0.56 + 0.06)
        (0.5, [(1, 0.8), (1, 0.7), (0, 0.9)], 28 / 55),  # 0.056 / (0.056 + 0.054)
    ],
)
def test_formula_1(positive_prior, answers, expected):
    assert certainty([1 - positive_prior, positive_prior], answers) == pytest.approx([1 - expected, expected])


def test_formula_1_spreads_doubt_over_the_other_classes():
    # 0.8 x 0.2, 0.1 x 0.6 and 0.1 x 0.2, out of 0.24
    assert certainty([1 / 3] * 3, [(0, 0.8), (1, 0.6)]) == pytest.approx([2 / 3, 1 / 4, 1 / 12])


def test_two_infallible_answers_that_disagree_cancel():
    assert certainty([0.5, 0.5], [(0, 1.0), (1, 1.0)]) == pytest.approx([0.5, 0.5])


def test_thousands_of_answers_do_not_underflow():
    assert certainty([0.5, 0.5], [(0, 0.9)] * 2000 + [(1, 0.9)] * 2001) == pytest.approx([0.1, 0.9])


def test_formula_2():
    answered = np.array([[3.0, 4.0], [0.0, 1.0], [30.0, 40.0], [0.0, 3.0]])
    confidence = np.array([0.9, 0.6, 0.1, 0.9])
    found = potential_confidence(distances(np.array([[0.0, 0.0]]), answered), confidence)
    assert found == pytest.approx([0.2])  # the nearest three: 0.8 / (1 + (5 + 1 + 3) / 3)


def test_formula_2_with_fewer_answers_than_neighbours():
    assert potential_confidence(np.array([[1.0, 3.0]]), np.array([0.9, 0.6])) == pytest.approx([0.25])
