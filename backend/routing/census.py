"""Finding what polling cannot: tasks that were never read, and deletions, which leave nothing to poll for."""

from bisect import bisect_right

from backend.label_studio.project import PAGE
from backend.routing.mirror import Mirror

NARROWING = 4
MOSTLY = 0.75  # where more of a page is new, looking at its stamps first costs more than it saves


class Census:
    """Compares every task with Label Studio's, a page at a time. A step that fails can be tried again.

    by_totals: pass over each run of tasks whose totals agree. That finds one deletion among 100,000 in a dozen calls.
    """

    def __init__(self, mirror: Mirror, by_totals: bool = False) -> None:
        self.mirror, self.by_totals, self.is_over = mirror, by_totals, False
        with mirror.lock:
            self._known, self._overflows = sorted(mirror.tasks), mirror.overflows
        self._last, self._mostly_new = 0, False
        self._run = self._longest_run = len(self._known) // NARROWING if by_totals else 0  # tasks counted at once

    def step(self) -> None:
        start = bisect_right(self._known, self._last)
        if len(run := self._known[start : start + self._run]) <= PAGE:
            self._compare_page(start)
            self._run = self._longest_run
        elif self.mirror.totals_differ(self._last, run[-1]):
            self._run = len(run) // NARROWING
        else:
            self._last = run[-1]

    def _compare_page(self, start: int) -> None:
        mirror, tasks = self.mirror, self.mirror.tasks
        if self._mostly_new:
            found, stale = mirror.read_page(self._last), []
        else:
            stamps = mirror.project.stamps_after(self._last)
            found = set(stamps)
            stale = [id for id, stamp in stamps.items() if not (task := tasks.get(id)) or task.stamp != stamp]
        known = set(self._known[start : bisect_right(self._known, max(found)) if found else None])
        mirror.reread([*stale, *known - found])
        self._last, self._mostly_new = max(found, default=self._last), len(found - known) > MOSTLY * len(found)
        if not found:
            mirror.behind &= self.by_totals or self._overflows != mirror.overflows
            self.is_over = True


def catch_up(mirror: Mirror) -> None:
    mirror.poll()
    if mirror.behind or mirror.totals_differ():
        census = Census(mirror, by_totals=not mirror.behind)
        while not census.is_over:
            census.step()
