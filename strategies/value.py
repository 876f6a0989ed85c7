"""Value for money: how far each person's answer takes a task towards the target, for what it costs."""

from dataclasses import dataclass

import numpy as np

from strategies.fitted import Model
from strategies.job import Bools, Floats, Ints, Policy
from strategies.routing import chance_right
from strategies.stopping import log_odds, mean_step
from strategies.strategy import Request

OVERSHOOT = 1.0  # log-odds beyond the target that are still worth having
LEAST_THRIFT, TEACHING_THRIFT = 0.5, 0.35  # the power to which a cost is raised
CLEARLY = 1.25  # times the value, and times the price
NATS = 0.2  # for each unit of log value, which puts it on the scale of information gain
TASKS_LOOKED_AT = 400


def team_prices(request: Request) -> Floats:
    """Of the people who could be asked next, which leaves out reviewers and those whom the money no longer buys."""
    return request.money.prices[request.available[request.waiting[:TASKS_LOOKED_AT]].any(axis=0)]


@dataclass(frozen=True)
class Offers:
    """Everyone's answer to each of n tasks. `rivals` is (n, annotators): who could take each task instead."""

    prices: Floats  # (annotators,)
    cost: Floats  # (n, annotators)
    worth: Floats  # (n, annotators) higher for a lower expected cost of reaching the target

    def poor(self, rivals: Bools) -> Bools:
        """The best rival is clearly better value, at a clearly different price. So one rival is never poor."""
        worth = np.where(rivals, self.worth, -np.inf)
        best = worth.argmax(axis=1, keepdims=True)
        better = np.take_along_axis(worth, best, 1) - self.worth > NATS * np.log(CLEARLY)
        return np.asarray(better & (abs(np.log(self.cost / np.take_along_axis(self.cost, best, 1))) > np.log(CLEARLY)))

    def above(self, ceiling: float, rivals: Bools) -> Bools:
        """Dearer than the ceiling, and than the cheapest rival."""
        cheapest = np.where(rivals, self.prices, np.inf).min(axis=1, keepdims=True)
        return np.asarray(self.prices > np.maximum(cheapest, ceiling))


@dataclass(frozen=True)
class Buyer:
    """For a team whose prices differ."""

    policy: Policy
    request: Request
    ceiling: float  # see Shortage
    teaching: bool  # the tasks are chosen for being hard, and a classifier will spread their labels

    def offers(self, model: Model, tasks: Ints, probabilities: Floats, payback: float) -> Offers:
        """probabilities: (n, classes), of `tasks`."""
        # It is the classes in doubt that must be told apart: always naming the likeliest is worth nothing.
        doubt = probabilities * (1 - probabilities) + 1e-12
        doubt /= doubt.sum(axis=1, keepdims=True)
        right = chance_right(model, tasks, doubt, payback, self.request.available[tasks])
        # On a task near the target most of an expert's step is wasted, which leaves it to someone cheap.
        distance = (log_odds(np.array(self.policy.target)) - log_odds(probabilities.max(axis=1))).clip(0)
        longest = np.inf if self.teaching else distance[:, None] + OVERSHOOT
        progress = mean_step(right.clip(1 / model.classes), model.classes, longest)
        # An answer also uses up one of the few that a task may get, so the last ones go to better people.
        slots, prices = (self.policy.max_answers - self.request.answers[tasks]).clip(1), self.request.money.prices
        cost = prices + team_prices(self.request).mean() / slots[:, None] ** 2
        # Price counts for less where people give too few answers for a bargain to be told from a guesser, and
        # where a wrong label would be taught.
        thrift = TEACHING_THRIFT if self.teaching else LEAST_THRIFT + payback
        return Offers(prices, cost, NATS * (np.log(progress + 1e-6) - thrift * np.log(cost)))
