"""Random instances of Equation 5."""

from dataclasses import replace

import numpy as np
from scipy.special import entr

from strategies.job import Floats
from strategies.published.equation5 import Problem, pair_costs

PRICINGS = ("whole", "real", "some free")


def plain(random: np.random.Generator, tasks: int, prices: Floats, budget: float, dimensions: int) -> Problem:
    """Everyone is available for everything. The tasks lie in clusters, and so resemble each other."""
    centres = random.normal(size=(6, dimensions))
    points = centres[random.integers(len(centres), size=tasks)] + random.normal(size=(tasks, dimensions))
    directions = (points / np.linalg.norm(points, axis=1, keepdims=True)).T.astype(np.float32)
    entropy = entr(random.dirichlet(np.full(3, 0.5), tasks)).sum(axis=1) * (random.random(tasks) > 0.05)
    costs = pair_costs(random.beta(2, 6, (len(prices), tasks)), prices, entropy)
    return Problem(costs, directions, prices, budget, np.full(len(prices), tasks), tasks, np.zeros(0, np.int64))


def priced(random: np.random.Generator, people: int, pricing: str) -> Floats:
    if pricing == "all 1":
        return np.ones(people)
    prices = random.uniform(1, 5, people) if pricing == "real" else random.integers(1, 6, people).astype(np.float64)
    return prices * (np.arange(people) > 0) if pricing == "some free" else prices


def mixed(seed: int, tasks: tuple[int, int], budgets: tuple[int, int]) -> Problem:
    """Two to five people. Each kind of constraint binds in some of the cases. tasks, budgets: ranges to draw from."""
    random = np.random.default_rng(seed)
    size, people, budget = int(random.integers(*tasks)), int(random.integers(2, 6)), int(random.integers(*budgets))
    prices = priced(random, people, PRICINGS[seed % len(PRICINGS)])
    problem = plain(random, size, prices, budget, int(random.integers(2, 20)))
    unavailable = random.random(problem.costs.shape) < random.choice([0, 0.3, 0.7])
    problem = replace(problem, costs=np.where(unavailable, np.inf, problem.costs))
    if random.random() < 0.5:
        problem = replace(problem, room=random.integers(budget // 4 + 2, size=people))
    return replace(problem, limit=int(random.integers(1, budget // 2 + 2))) if random.random() < 0.2 else problem


def small(seed: int) -> Problem:
    return mixed(seed, (6, 15), (4, 25))


def medium(seed: int) -> Problem:
    return mixed(seed, (60, 121), (30, 101))
