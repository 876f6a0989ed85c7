import numpy as np
import pytest

from strategies.overlap import equivalent_overlap, majority_right


def test_a_tie_is_right_by_its_share():
    votes = np.array([[0, 1, 2, 0, 1, 1]]).T
    assert majority_right(votes, np.array([0]))[:, 0] == pytest.approx([1, 1 / 2, 1 / 3, 1, 1 / 2, 0])


@pytest.mark.parametrize(("accuracy", "overlap"), [(0.5, 1), (0.85, 2), (0.9, 3), (0.92, 4), (0.99, 5)])
def test_fixed_overlap_gets_its_cheapest_mix(accuracy, overlap):
    assert equivalent_overlap([0.8, 0.8, 0.9, 0.9, 0.94], accuracy) == pytest.approx(overlap)
