"""One run of one strategy, scored at each budget."""

from dataclasses import dataclass, replace

import numpy as np

from benchmarks.papers.ni_ling.oracles import SHAPES, World
from strategies.job import NONE, Bools, Policy
from strategies.money import Terms
from strategies.planner import Planner, Verdicts
from strategies.published.tree import tree_probabilities
from strategies.replay import rounds

BUDGETS = tuple(range(50, 501, 50))
THRESHOLDS = (0.8, 0.9)


@dataclass(frozen=True)
class Outcome:
    """The lists have one entry for each of BUDGETS, as far as the run's own."""

    error: list[float]  # on the test set, of a tree trained on the examples that oracles answered
    queries: list[int]  # fewer than the budget if the pool was finished first
    examples: list[int]
    right: list[float]  # the share of those examples' labels
    export_error: float  # at the end, of a tree trained on the model-labelled examples too

    @property
    def queries_per_example(self) -> list[float]:
        return [queries / examples for queries, examples in zip(self.queries, self.examples, strict=True)]


def trial(world: World, strategy: str, c: float, budget: int, seed: int) -> Outcome:
    pool, policy = world.pool, Policy(c, len(SHAPES), seed, strategy)
    last_within: dict[int, Planner] = {}
    for run in rounds([pool.job], pool.features, policy, None, Terms(np.ones(len(SHAPES)), budget)):
        last_within |= {step: run.planner for step in BUDGETS if len(run.asked.task) <= step <= budget}
    steps = [_topped_up(planner, run.planner, step) for step, planner in sorted(last_within.items())]
    return Outcome(
        error=[_error(world, step, step.answers > 0) for step in steps],
        queries=[int(step.answers.sum()) for step in steps],
        examples=[int((step.answers > 0).sum()) for step in steps],
        right=[float((step.label == pool.truth)[step.answers > 0].mean()) for step in steps],
        export_error=_error(world, steps[-1], steps[-1].label != NONE),
    )


def _topped_up(planner: Planner, last: Planner, answers: int) -> Verdicts:
    """A budget may end within a round. That round's answers so far are read with the models from before it."""
    known = last.job.answers.take(np.arange(min(answers, len(last.job.answers.task))))
    if len(known.task) == len(planner.job.answers.task):
        return planner.verdicts
    job, everyone = replace(planner.job, answers=known), np.ones(len(SHAPES), bool)
    return Planner(job, planner.models, planner.policy, np.tile(everyone, (job.tasks, 1)), everyone).verdicts


def _error(world: World, verdicts: Verdicts, taught: Bools) -> float:
    pool = world.pool
    assert pool.features is not None
    shares = tree_probabilities(
        pool.features[taught], verdicts.label[taught], verdicts.certainty[taught], pool.job.classes, world.test_features
    )
    return float((shares.argmax(axis=0) != world.test_truth).mean())
