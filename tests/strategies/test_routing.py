"""Who is worth asking what."""

import numpy as np
import pytest

from benchmarks.datasets import simulate
from strategies.model import fit
from strategies.routing import chance_right


def test_the_chance_of_a_right_answer_follows_each_persons_accuracy():
    team = [0.95, 0.85, 0.7, 0.6, 0.34]
    model = fit(simulate(team, 500, classes=3).job, None)
    chances = chance_right(model, np.arange(2), np.full((2, 3), 1 / 3))
    assert chances == pytest.approx(np.array([team, team]), abs=0.06)
