"""Writes the changes that the router wants to Label Studio, most pressing first."""

import copy
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile

from backend.clock import SYSTEM_CLOCK, Clock
from backend.label_studio.records import Marker
from backend.label_studio.session import StudioError
from backend.routing.batches import Batches
from backend.routing.changes import Change, Urgency, Wishes, change_for
from backend.routing.chore import Chore
from backend.routing.mirror import Mirror

SLICE_SECONDS = 0.7  # then new answers are looked at, which may change what is most pressing
BACKLOG, HURRY_SECONDS = 2, 30  # when more top-ups than that are waiting, the writer is hurried for so long
LULL_SECONDS = 3  # without an answer; until then, little is written that can wait
TOP_UPS_AT_ONCE = 3  # to a Label Studio of several processes


class Writer:
    def __init__(
        self, mirror: Mirror, check_lease: Callable[[], None], make_way: Callable[[], None], clock: Clock = SYSTEM_CLOCK
    ) -> None:
        self.mirror, self._check_lease, self._make_way, self._clock = mirror, check_lease, make_way, clock
        self.batches = Batches(mirror)
        self.suspects: set[int] = set(mirror.tasks)  # tasks that may differ from what is wanted
        self.queues_written = False
        self.busy = False  # there is more to write at once
        self._untidy: set[int] = set()
        self._tidying, self._hurried_until = Chore(rest_to_work=30, longest_rest=5, clock=clock), float("-inf")
        self._unsure: set[int] = set()  # a write to them failed, and may have been carried out all the same
        self._failures: Counter[int] = Counter()

    @property
    def waiting(self) -> int:
        return len(self.suspects) + len(self._untidy)

    @property
    def failing(self) -> bool:
        return bool(self._failures)

    def write(self, wishes: Wishes) -> None:
        if self._unsure:
            self.mirror.reread(self._unsure)
            self._unsure.clear()
            self.busy = True  # what was read must be planned with first
            return
        pressing, deadline = self._pressing(wishes), self._clock.get_monotonic_time() + SLICE_SECONDS
        self.busy = self.queues_written = False
        while pressing and self._clock.get_monotonic_time() < deadline:
            at_once = 1 if self.mirror.project.session.is_one_process or self.failing else TOP_UPS_AT_ONCE
            # Only top-ups go together: a withdrawal must be done before its money is used again.
            top_ups = takewhile(lambda change: change.urgency == Urgency.TOP_UP, pressing[:at_once])
            together = list(top_ups) or pressing[:1]
            self._apply(together)
            del pressing[: len(together)]
        self.busy, self.queues_written = bool(pressing), not pressing
        if self.queues_written:
            self.batches.sweep_one(wishes.holds.keys(), self._before_write)
        answers_coming = self._clock.get_monotonic_time() - self.mirror.answered_at < LULL_SECONDS
        while not self.busy and self._untidy and wishes.tidy and self._tidying.is_due(0, answers_coming):
            if tidying := self._change_of(self._untidy.pop(), wishes):
                self.suspects.add(tidying.task.id)  # until it is written
                with self._tidying.doing():
                    self._apply([tidying])
            self.busy = self._clock.get_monotonic_time() > deadline

    def _pressing(self, wishes: Wishes) -> list[Change]:
        """In the order in which to write them. Other changes are put by."""
        self.batches.notice(self.suspects)
        changes = [change for id in self.suspects if (change := self._change_of(id, wishes))]
        if sum(change.urgency == Urgency.TOP_UP for change in changes) > BACKLOG:
            self._hurried_until = self._clock.get_monotonic_time() + HURRY_SECONDS
        self._untidy.update(change.task.id for change in changes if change.urgency == Urgency.TIDY)
        pressing = [change for change in changes if change.urgency != Urgency.TIDY]
        self.suspects = {change.task.id for change in pressing}
        self._failures = Counter({id: count for id, count in self._failures.items() if id in self.suspects})
        # By place in the queue, so that whoever is closest to running dry comes first.
        places = {task: place for queue in wishes.holds.values() for place, task in enumerate(queue)}
        pressing.sort(key=lambda change: (change.urgency, places.get(change.task.id, 0), change.task.id))
        # A task that Label Studio keeps failing on must not hold up the others, unless they need its money.
        pressing.sort(key=lambda change: (change.urgency != Urgency.WITHDRAW, self._failures[change.task.id]))
        return pressing

    def _change_of(self, id: int, wishes: Wishes) -> Change | None:
        task = None if id in wishes.undecided else self.mirror.tasks.get(id)
        hurried = self._clock.get_monotonic_time() < self._hurried_until
        return change_for(task, wishes.holders.get(id, []), wishes, hurried) if task and not task.is_recreated else None

    def _apply(self, changes: list[Change]) -> None:
        with ThreadPoolExecutor(len(changes)) as pool:
            sent = [pool.submit(self._send, one, list(map(self.batches.next_marker, one.add))) for one in changes]
        ids = [change.task.id for change in changes]
        self.batches.notice(ids)
        for id in ids:
            self.mirror.touch(id)
        self._unsure.update(ids)  # until each is seen to have gone well
        for id, outcome in zip(ids, sent, strict=True):
            try:
                outcome.result()
            except StudioError as error:
                if error.status not in (400, 404):
                    self._failures[id] += 1
                    raise
                before = copy.deepcopy(self.mirror.tasks[id])
                self.mirror.reread([id])  # most likely the task or the marker was deleted a moment ago
                if self.mirror.tasks.get(id) == before:
                    raise
            del self._failures[id]
            self._unsure.discard(id)
            self.suspects.discard(id)

    def _send(self, change: Change, markers: list[Marker]) -> None:
        """Touches nothing but its own task, as others may be sent beside it."""
        task, project = change.task, self.mirror.project
        for id in change.remove:  # first, so that no crash leaves the task with both its old and its new holder
            self._before_write()
            project.remove_marker(id)
            task.markers.pop(id, None)
            task.exported = tuple(other for other in task.exported if other != id)
        # Open it before marking it: Label Studio rewrites the whole task, and could undo a Submit's counters.
        if change.overlap:
            self._before_write()
            created_at = project.set_overlap(task.id, *change.overlap)
            task.overlap, task.is_labeled = change.overlap
            if task.was_deleted_before(created_at):
                task.is_recreated, task.annotations, task.markers, task.exported = True, [], {}, ()
                return
        for marker in markers:
            self._before_write()
            task.markers[project.add_marker(task.id, marker)] = marker

    def _before_write(self) -> None:
        self._make_way()
        self._check_lease()
