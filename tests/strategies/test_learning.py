from dataclasses import replace

import numpy as np
import pytest

from benchmarks.datasets import simulate
from strategies.evidence import Evidence
from strategies.learning import gradient
from strategies.minimise import minimise
from strategies.model import fit


@pytest.mark.parametrize("classes", [2, 4])
def test_the_gradient_matches_finite_differences(classes):
    data = simulate([0.8, 0.7, 0.4], 60, classes, rated=True, signal=2)
    model, random = fit(data.job, data.features), np.random.default_rng(0)
    evidence, names = Evidence(data.job, model), ("team", "people", "class_scores", "hint_weights")
    cuts = np.cumsum([getattr(model, name).size for name in names])[:-1]
    slopes = np.split(gradient(evidence, model, evidence.read(model, cautious=False)), cuts)
    for name, slope in zip(names, slopes, strict=True):
        step = 1e-6 * random.normal(size=getattr(model, name).shape)
        ahead, behind = (
            evidence.read(replace(model, **{name: getattr(model, name) + move}), cautious=False).log_likelihood
            for move in (step, -step)
        )
        assert (ahead - behind) / 2 == pytest.approx(slope @ step.ravel(), rel=1e-3), name


def test_minimise_finds_the_bottom_of_a_narrow_bowl_in_short_steps():
    curvature, bottom, visited = np.array([1.0, 30.0]), np.array([3.0, -1.0]), []

    def bowl(point):
        visited.append(point)
        return float(curvature @ (point - bottom) ** 2), 2 * curvature * (point - bottom)

    assert minimise(bowl, np.zeros(2), np.full(2, 0.5), 40) == pytest.approx(bottom, abs=0.05)
    assert np.abs(np.diff(visited, axis=0)).max() <= 0.5 + 1e-9
