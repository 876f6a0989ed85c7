"""The difference between what the router wants of a task and what Label Studio has."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

from backend.label_studio.records import Task
from backend.store.project import Holds


class Urgency(IntEnum):
    WITHDRAW = -1  # its money has gone to another task
    TOP_UP = 0  # for someone who is working
    QUEUE = 1  # any other change to what a tab serves
    TIDY = 2  # only Label Studio's progress figures are behind


@dataclass(frozen=True)
class Wishes:
    holds: Holds = field(default_factory=dict)
    working: Collection[int] = ()
    finished: Collection[int] = ()
    undecided: Collection[int] = ()  # changed since the plan was made
    postponed: Collection[int] = ()
    members: int = 0
    tidy: bool = True
    skips_count: bool = False
    money_is_limited: bool = False

    @cached_property
    def holders(self) -> dict[int, list[int]]:
        """By task."""
        holders: dict[int, list[int]] = {}
        for person, queue in self.holds.items():
            for task in queue:
                holders.setdefault(task, []).append(person)
        return holders


@dataclass(frozen=True)
class Change:
    task: Task
    overlap: tuple[int, bool] | None  # with is_labeled
    add: list[int]  # people
    remove: list[int]  # predictions
    urgency: Urgency


def change_for(task: Task, holders: list[int], wishes: Wishes, hurried: bool = False) -> Change | None:
    """hurried: a task that must be reopened is opened for good. Closing it can wait, and reopening it again cannot."""
    count = task.people_counted(wishes.skips_count)
    overlap, expected, everyone = None, max(len(holders), 1), len(task.annotations) + wishes.members
    if holders and task.id in wishes.postponed:
        # Label Studio serves it again only while its annotations and others' locks, which last a day, leave room.
        expected = everyone
    if task.id in wishes.finished and not holders and count:
        if not task.is_labeled or task.overlap > count:
            overlap = count, True
    elif task.is_labeled or task.overlap < count + expected:
        # Those answers close it by Label Studio's own rule, which saves a write when they are the last.
        overlap = count + (max(everyone, expected) if hurried and holders else expected), False
    wanted = {marker.person: id for id, marker in task.markers.items() if marker.person in holders}
    add = [person for person in holders if person not in wanted]
    remove = [id for id, marker in task.markers.items() if id not in wanted.values() and not task.has_spent(marker)]
    if holders or task.id not in wishes.finished:
        remove += task.exported  # they could pre-fill the editor
    if not (overlap or add or remove):
        return None
    if remove and wishes.money_is_limited:
        return Change(task, overlap, add, remove, Urgency.WITHDRAW)
    served = holders if overlap else add
    if any(person in wishes.working for person in served):
        return Change(task, overlap, add, remove, Urgency.TOP_UP)
    return Change(task, overlap, add, remove, Urgency.QUEUE if served or remove else Urgency.TIDY)
