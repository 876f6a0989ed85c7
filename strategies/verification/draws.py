"""Which tasks are drawn for checking: an order fixed in advance, of which only a prefix counts as a sample."""

import numpy as np

from strategies.job import NONE, Bools, Ints, Truth

SMALLEST_LATER_BATCH, ALWAYS_A_BATCH = 20, 1000
MOST_OVERTAKEN = 3  # unfinished tasks that the reviewer may pass
MOST_GAPS = 6  # those, and as many again stuck in the reviewer's tab
CHECKS_TO_PASS_A_GAP = 2


def draw_order(keys: Ints, seed: int) -> Ints:
    """All tasks, by a hash of the seed and each task's key."""
    # SplitMix64's finaliser. Imports and deletions leave the order of the other tasks as it was.
    ticket = keys.astype(np.uint64) + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        ticket = (ticket ^ (ticket >> np.uint64(shift))) * np.uint64(factor)
    return np.argsort(ticket ^ (ticket >> np.uint64(31)))


def batches(truth: Truth, order: Ints) -> list[Ints]:
    """The groups of tasks that are sampled and calibrated apart, each in draw order after the user's own sample.

    The first is cohort 0. Later imports are pooled until they are worth a sample of their own, and the size needed
    grows, so that a trickle of imports cannot flood the reviewer. Imports that do not fill a batch yet are in none.
    """
    cohort, supplied = np.where(truth.qualifying, NONE, truth.cohort), truth.supplied[order]
    order = np.concatenate([order[supplied], order[~supplied]])
    sizes = np.bincount(cohort[cohort != NONE], minlength=1).cumsum()
    ordered, found, last = cohort[order], list[Ints](), NONE
    while True:
        needed = min(max(SMALLEST_LATER_BATCH * len(found) ** 2, 1), ALWAYS_A_BATCH)
        end = int(np.searchsorted(sizes, needed + (sizes[last] if found else 0)))
        if end == len(sizes):
            return found
        found.append(order[(ordered > last) & (ordered <= end)])
        last = end


def drawn_so_far(done: Bools) -> int:
    """How far along the draw order the reviewer has come. done: labelled or skipped, in that order.

    A few gaps are passed over, so that one stuck task stalls nothing, but only where a run of checks follows them:
    a hard task that was reviewed further down must not pull the end of the sample towards itself.
    """
    progress = np.where(done, 1, -CHECKS_TO_PASS_A_GAP).cumsum()[(~done).cumsum() <= MOST_GAPS]
    return int(np.append(0, progress).argmax())


def ready_to_check(done: Bools, finished: Bools) -> Ints:
    """Places in the draw order to hand out now. Easy tasks finish first, so the reviewer must not run far ahead."""
    return np.flatnonzero(finished & ~done & ((~finished & ~done).cumsum() <= MOST_OVERTAKEN))
