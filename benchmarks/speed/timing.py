"""Time a piece of work."""

import statistics
import time
from collections.abc import Callable

from threadpoolctl import threadpool_limits


def timed[Result](
    work: Callable[[], Result], runs: int = 1, clock: Callable[[], float] = time.process_time
) -> tuple[float, Result]:
    """The median seconds, and the last result. By default CPU time on one thread, which others disturb least."""
    seconds = []
    with threadpool_limits(1):
        for _ in range(runs):
            started = clock()
            result = work()
            seconds.append(clock() - started)
    return statistics.median(seconds), result


def waited(work: Callable[[], object], runs: int = 1) -> float:
    """The median seconds by the clock on the wall, for work that another process does."""
    return timed(work, runs, time.perf_counter)[0]
