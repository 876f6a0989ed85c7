"""Markers are numbered in batches, so that spent ones are deleted ten to a call.

A marker is spent once its person has answered or skipped the task. Their tab then leaves the task out, so the
marker can wait, and a call of its own would take as much of Label Studio's time as assigning a task does.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable

from backend.label_studio.records import Marker, Task
from backend.routing.mirror import Mirror

BATCH = 10


class Batches:
    def __init__(self, mirror: Mirror) -> None:
        self.mirror = mirror
        self._made: Counter[int] = Counter()  # by person; after a restart, new markers join older batches
        self._marked: set[int] = set()

    def next_marker(self, person: int) -> Marker:
        self._made[person] += 1
        return Marker(person, (self._made[person] - 1) // BATCH)

    def notice(self, tasks: Iterable[int]) -> None:
        self._marked.update(id for id in tasks if id in self.mirror.tasks and self.mirror.tasks[id].markers)

    def sweep_one(self, still_served: Collection[int], before_write: Callable[[], None]) -> None:
        """Delete a batch in which every marker is spent, unless more are about to join it."""
        self._marked, marked = set(), self._marked
        self.notice(marked)
        batches: dict[Marker, list[Task]] = {}
        for id in self._marked:
            for marker in self.mirror.tasks[id].markers.values():
                batches.setdefault(marker, []).append(self.mirror.tasks[id])
        for marker, tasks in batches.items():
            growing = marker.person in still_served and marker.batch == self._made[marker.person] // BATCH
            if not growing and all(task.has_spent(marker) for task in tasks):
                before_write()
                self.mirror.project.remove_predictions(marker.version)
                for task in tasks:
                    task.markers = {id: other for id, other in task.markers.items() if other != marker}
                    self.mirror.touch(task.id)
                return
