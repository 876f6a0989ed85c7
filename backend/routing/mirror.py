"""A copy of the project's tasks that follows Label Studio."""

import threading
from collections.abc import Collection, Iterable

from backend.clock import SYSTEM_CLOCK, Clock
from backend.label_studio.form import Form
from backend.label_studio.project import StudioProject, first_tasks
from backend.label_studio.records import Task, TaskJson

TASKS_A_POLL = 2000  # more changes than that, as after an import, are left to a census


class Mirror:
    """One thread may read from Label Studio while another holds `lock` to use the tasks."""

    def __init__(
        self,
        project: StudioProject,
        form: Form,
        tasks: dict[int, Task],
        cursor: float | None,
        clock: Clock = SYSTEM_CLOCK,
    ) -> None:
        """cursor: the time on Label Studio's clock up to which `tasks` is complete, or None if it is not."""
        self.project, self.form, self.tasks, self._clock = project, form, tasks, clock
        self.earlier_tasks: dict[int, Task] = {}  # as stored before `connect` cleared the mirror
        self.lock = threading.RLock()
        self.changed: set[int] = set()
        self.behind = cursor is None  # only a whole census can say what is missing
        self.total = len(tasks)  # as Label Studio last told it
        self.answered_at = float("-inf")  # when a new answer was last read
        self.overflows = 0  # polls that found more than they could read
        self._cursor, self._newest_annotation = cursor, 0
        # A read that began before a task was last touched here may be older than what is known. It is done again.
        self._sequence, self._touched, self._doubted = 0, dict[int, int](), set[int]()

    @property
    def cursor(self) -> float | None:
        return None if self.behind else self._cursor

    def touch(self, id: int) -> None:
        """To be called after changing a task."""
        self._sequence += 1
        self._touched[id] = self._sequence
        self.changed.add(id)

    def take_changed(self) -> set[int]:
        """The ids of the tasks that were added, changed or deleted since the last call."""
        changed, self.changed = self.changed, set()
        return changed

    def poll(self, queued: Collection[int] = ()) -> int:
        """Read what changed. Returns how many answers were new.

        queued: tasks that cannot wait for a census.
        """
        cursor, began, answers, complete = self.project.cursor(), self._sequence, 0, False
        if self._cursor is not None:
            found = first_tasks(self.project.tasks(self._cursor), TASKS_A_POLL)
            answers, complete = self._take(found, began), len(found) < TASKS_A_POLL
        with self.lock:
            self.behind |= not complete
            self.overflows += not complete
            again = self._doubted.union(() if complete else queued)
        answers += self.reread(again)
        if not (complete and self._doubted):  # the cursor is stored, and the doubts are not
            self._cursor = cursor
        return answers

    def reread(self, ids: Iterable[int]) -> int:
        began, wanted = self._sequence, sorted(ids)
        return self._take(list(self.project.tasks_by_id(wanted)), began, expected=wanted)

    def read_answers(self, queued: Collection[int]) -> int:
        """Of those tasks, read the ones that were just answered, which is quick in a project of any size.

        Returns how many answers were new. On PostgreSQL one can commit out of turn, and is left to the next poll.
        """
        with self.lock:
            found = list(self.project.annotated_after(self._newest_annotation, sorted(queued)))
            ids = (annotation.id for task in found for annotation in task.annotations)
            self._newest_annotation = max(ids, default=self._newest_annotation)
            return self._take(found, self._sequence)

    def read_page(self, after: int) -> set[int]:
        began, found = self._sequence, next(self.project.tasks(after=after), [])
        self._take(found, began)
        return {task.id for task in found}

    def totals_differ(self, after: int = 0, last: int | None = None) -> bool:
        """Whether tasks or markers came or went that left nothing to poll for, in that range of ids or anywhere."""
        (_, before), totals = self._count(after, last), self.project.totals(after, last)
        tasks, predictions = self._count(after, last)
        if last is None:
            self.total = totals.tasks
        return totals.tasks != tasks or totals.predictions < min(before, predictions)

    def _count(self, after: int, last: int | None) -> tuple[int, int]:
        """The tasks in that range, and their predictions."""
        with self.lock:
            tasks = [task for id, task in self.tasks.items() if after < id <= (last or id)]
            return len(tasks), sum(len(t.markers) + len(t.exported) + t.other_predictions for t in tasks)

    def _parse_task(self, fetched: TaskJson) -> Task:
        return fetched.read(self.form, self.tasks.get(fetched.id) or self.earlier_tasks.get(fetched.id))

    def _take(self, found: Iterable[TaskJson], began: int, expected: Iterable[int] = ()) -> int:
        """An expected task that was not found is gone. Returns how many of people's annotations were new."""
        read: dict[int, Task | None] = dict.fromkeys(expected) | {task.id: self._parse_task(task) for task in found}
        answers = 0
        with self.lock:
            for id, task in read.items():
                before = self.tasks.get(id)
                if self._touched.get(id, 0) > began:
                    if task != before:
                        self._doubted.add(id)
                    continue
                self._doubted.discard(id)
                if task == before:
                    continue
                if task is None:
                    del self.tasks[id]
                else:
                    self.tasks[id] = task
                    known = {annotation.id for annotation in before.annotations} if before else set()
                    answers += sum(a.id not in known and not a.imported for a in task.annotations)
                self.touch(id)
            if answers:
                self.answered_at = self._clock.get_monotonic_time()
        return answers
