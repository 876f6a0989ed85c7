"""Prices, the budget and caps. Amounts are in whatever unit the lead thinks in."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from strategies import defaults
from strategies.job import NONE, Bools, Floats, Ints, Pairs

ROUNDING = 1e-9  # so that ten answers at 0.1 fit a budget of 1


@dataclass(frozen=True)
class Money:
    """What can still be bought at one moment. Queued work has not been taken off."""

    prices: Floats  # (annotators,) of one answer; may be 0
    left: float  # of the budget; infinite without one
    quota: Floats  # (annotators,) the answers that each may still give; infinite without a cap

    @classmethod
    def unlimited(cls, annotators: int) -> Self:
        return cls(np.full(annotators, defaults.PRICE), np.inf, np.full(annotators, np.inf))

    @property
    def has_budget(self) -> bool:
        return self.left < np.inf

    @property
    def is_limited(self) -> bool:
        return self.has_budget or bool((self.quota < np.inf).any())

    @property
    def affordable(self) -> Bools:
        """(annotators,) one more answer of theirs can be bought."""
        return (self.prices <= max(self.left, 0) + ROUNDING) & (self.quota >= 1)

    def after(self, pairs: Pairs) -> Money:
        """What is left once these are paid for. A pair whose annotator is NONE is free."""
        answers = np.bincount(pairs.annotator[pairs.annotator != NONE], minlength=len(self.prices))
        return Money(self.prices, self.left - float(self.prices @ answers), self.quota - answers)

    def within(self, pairs: Pairs) -> Pairs:
        """The pairs that can be paid for, taken in order."""
        left, quota, kept = max(self.left, 0) + ROUNDING, self.quota.tolist(), list[int]()
        for place, person in enumerate(pairs.annotator.tolist()):
            if self.prices[person] <= left and quota[person] >= 1:
                left, quota[person] = left - self.prices[person], quota[person] - 1
                kept.append(place)
        return pairs.take(np.array(kept, np.int64))


@dataclass(frozen=True)
class Terms:
    """What the lead has set."""

    prices: Floats  # (annotators,) NaN where the price follows from the person's accuracy
    budget: float = np.inf
    caps: Floats | float = np.inf  # (annotators,) the most answers for each person
    price_per_accuracy: float = defaults.PRICE  # alpha in Chakraborty's Equation 3

    @property
    def follows_accuracy(self) -> bool:
        return bool(np.isnan(self.prices).any())

    def may_run_out(self, tasks: int) -> bool:
        """The budget buys fewer than three answers a task at the dearest price."""
        return bool(self.budget < 3 * tasks * np.nan_to_num(self.prices, nan=self.price_per_accuracy).max(initial=0))

    def money(self, spent: float, answers: Ints, accuracy: Floats) -> Money:
        """answers, accuracy: (annotators,) what each has been paid for, and how often they are right."""
        prices = np.where(np.isnan(self.prices), self.price_per_accuracy * accuracy, self.prices)
        return Money(prices, self.budget - spent, np.asarray(self.caps - answers, np.float64))
