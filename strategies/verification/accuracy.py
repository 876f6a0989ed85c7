"""How right the finished labels are, with an interval that stays valid however often the lead looks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, gammaln

from strategies.job import Floats
from strategies.verification.findings import CAUTION, FEWEST_CHECKS, Findings

MISS_RATE = 0.05
# Where the interval is tightest, as a beta distribution of the error rate. Coverage holds for any choice.
EXPECTED_WRONG, EXPECTED_RIGHT = 1.0, 6.0


@dataclass(frozen=True)
class Accuracy:
    verified: bool
    estimate: float | None  # share of right labels among the finished tasks that checks cover, gold ones included
    low: float | None  # 95% interval
    high: float | None
    checks: int  # random checks used
    checks_needed: int  # how many more would verify it; 0 when verified
    unverified_tasks: int  # tasks without gold that no checks cover, such as a later import
    reachable: float | None  # set when the team cannot reach the target: the accuracy that it can reach


class Tally(NamedTuple):
    """A random sample, drawn without replacement from one batch of tasks."""

    tasks: int
    drawn: int
    wrong: int


def measure_accuracy(batches: list[Findings], target: float, unverified_tasks: int) -> Accuracy:
    checks, verified = sum(found.checks for found in batches), [found for found in batches if found.verified]
    if not verified:
        needed = batches[0].checks_needed if batches else FEWEST_CHECKS
        return Accuracy(False, None, None, None, checks, needed, unverified_tasks, None)
    worst, best, expected, corrected, unchecked, tasks = list[Tally](), list[Tally](), 0.0, 0, 0, 0
    stretch_down = stretch_up = 0.0
    for found in verified:
        batch, finished, doubt = found.batch, found.finished, 1 - found.reading.mean
        drawn, rest, wrong = finished & found.drawn, finished & ~batch.gold, finished & batch.gold & ~batch.right
        # A draw that was skipped, or is still waiting, may be right or wrong: each end assumes its own case.
        worst.append(Tally(int(finished.sum()), int(drawn.sum()), int((drawn & (wrong | rest)).sum())))
        best.append(worst[-1]._replace(wrong=int((drawn & wrong).sum())))
        # A checked task gets no more answers while the others may, so the sample can go stale. The interval
        # stretches by the difference that the curve sees between the two.
        drift = doubt[finished].sum() - doubt[drawn].sum() * finished.sum() / max(int(drawn.sum()), 1)
        stretch_down, stretch_up = stretch_down + max(drift, 0), stretch_up + max(-drift, 0)
        expected += doubt[rest].sum()
        corrected, unchecked = corrected + int(wrong.sum()), unchecked + int(rest.sum())
        tasks += int((finished | batch.gold).sum())
    most = np.clip(_furthest(worst, upward=True) + stretch_down - corrected, 0, unchecked)
    fewest = np.clip(_furthest(best, upward=False) - stretch_up - corrected, 0, most)
    estimate, low, high = (float(1 - errors / tasks) for errors in (np.clip(expected, fewest, most), most, fewest))
    return Accuracy(True, estimate, low, high, checks, 0, unverified_tasks, _reachable(verified, target))


def _reachable(batches: list[Findings], target: float) -> float | None:
    """The accuracy of the annotators' own labels, if it is short of the target and most tasks will stay so."""
    mean, spread, hopeful = np.hstack(
        [np.array([*found.reading, found.hopeful])[:, found.finished] for found in batches]
    )
    if not len(mean) or hopeful.mean() >= 0.5:
        return None
    benefit_of_doubt = CAUTION * spread.mean() if any(found.early or found.wants_checks for found in batches) else 0
    return float(mean.mean()) if mean.mean() + benefit_of_doubt < target else None


def _furthest(tallies: list[Tally], upward: bool) -> int:
    """The most, or fewest, wrong labels over all batches that the samples do not rule out.

    This is the prior-posterior ratio confidence sequence for sampling without replacement, multiplied over batches.
    A count is ruled out once the sample is 1 / MISS_RATE times likelier under the beta mixture than under that count.
    Each log likelihood is concave, so the furthest total is reached by taking the cheapest steps from the peaks.
    """
    slack, start, steps = -np.log(MISS_RATE), 0, []
    for tally in tallies:
        likelihood = _log_likelihood(tally)
        peak = int(likelihood.argmax())
        mixture = betaln(EXPECTED_WRONG + tally.wrong, EXPECTED_RIGHT + tally.drawn - tally.wrong)
        slack += likelihood[peak] - mixture + betaln(EXPECTED_WRONG, EXPECTED_RIGHT)
        start += tally.wrong + peak
        steps.append(-np.diff(likelihood[peak:] if upward else likelihood[peak::-1]))
    taken = int((np.sort(np.concatenate(steps)).cumsum() < slack).sum())
    return start + taken if upward else start - taken


def _log_likelihood(tally: Tally) -> Floats:
    """Of the sample in its order, for each number of wrong labels among the tasks not drawn: (undrawn + 1,)."""
    undrawn = tally.tasks - tally.drawn
    wrong = np.arange(undrawn + 1.0)
    ways = _log_orders(wrong, tally.wrong) + _log_orders(undrawn - wrong, tally.drawn - tally.wrong)
    return np.asarray(ways - _log_orders(np.array(float(undrawn)), tally.drawn))


def _log_orders(left: Floats, drawn: int) -> Floats:
    """The ways to draw `drawn` things in order and leave `left`."""
    return np.asarray(gammaln(left + drawn + 1) - gammaln(left + 1))
