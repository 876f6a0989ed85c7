"""One job from start to end, in either way of working."""

from collections import deque
from collections.abc import Iterator

from benchmarks.datasets import Dataset
from benchmarks.equal_pace import until_finished
from strategies.job import Policy
from strategies.money import Terms
from strategies.planner import Planner
from strategies.replay import rounds

REFIT_EVERY = 8


def moments(dataset: Dataset, policy: Policy, terms: Terms | None, equal_pace: bool) -> Iterator[Planner]:
    if equal_pace:
        return until_finished(dataset, policy, REFIT_EVERY, terms)
    return (run.planner for run in rounds([dataset.job], dataset.features, policy, None, terms))


def finish(dataset: Dataset, policy: Policy, terms: Terms | None, equal_pace: bool) -> tuple[int, Planner]:
    """The number of rounds, and the last planner."""
    return deque(enumerate(moments(dataset, policy, terms, equal_pace)), maxlen=1)[0]
