"""Why a task has its status."""

from enum import StrEnum


class Why(StrEnum):
    GOLD = "gold"
    MODEL = "model"  # the money ran out before anyone answered
    CERTAIN = "certain"
    AGREED = "agreed"
    # Open:
    UNANSWERED = "unanswered"
    OWED = "owed"  # at the target, but its one answer is being cross-checked, or was probably a guess
    IN_DOUBT = "in doubt"
    RECHECKED = "rechecked"  # at the target, but spot checks found such tasks wrong too often
    # In review:
    NOT_BACKED = "not backed"  # at the target, but spot checks do not back that, and more answers would not help
    MOST_ANSWERS = "most answers"
    NO_MONEY = "no money"  # the budget or the caps rule out everyone who is left
    NOBODY_LEFT = "nobody left"
    OUT_OF_REACH = "out of reach"  # those who are left could not bring it to the target
