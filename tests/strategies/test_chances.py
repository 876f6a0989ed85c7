import numpy as np
import pytest

from strategies.chances import class_chances
from strategies.planner import Verdicts


def chances(raw, label, certainty, multiple=False):
    verdicts = Verdicts(np.array([raw]), np.array([label]), np.array([certainty]), np.zeros(1), np.ones(1))
    return class_chances(verdicts, multiple)[0].tolist()


@pytest.mark.parametrize(
    ("raw", "label", "certainty", "wanted"),
    [
        ([0.7, 0.2, 0.1], 0, 0.7, [0.7, 0.2, 0.1]),
        ([0.7, 0.2, 0.1], 0, 0.55, [0.55, 0.3, 0.15]),
        ([0.7, 0.3, 0.0], 0, 0.4, [0.4, 0.4, 0.2]),
        ([1.0, 0.0, 0.0], 0, 0.9, [0.9, 0.05, 0.05]),
        ([1.0, 0.0, 0.0], 2, 1.0, [0, 0, 1]),
    ],
)
def test_the_label_has_its_certainty_and_stays_on_top(raw, label, certainty, wanted):
    assert chances(raw, label, certainty) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("label", "certainty", "wanted"), [(0b01, 0.81, [0.9, 0.1]), (0b01, 0.64, [0.8, 0.2]), (0b10, 1.0, [0, 1])]
)
def test_all_options_are_right_with_the_certainty(label, certainty, wanted):
    assert chances([0.9, 0.1], label, certainty, multiple=True) == pytest.approx(wanted)
