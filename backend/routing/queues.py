"""Which tasks wait in whose tab.

A task in the queue of someone who is working is theirs alone. Someone who is away, or has not started, keeps a
task or two so that their link always opens on work, but those tasks, and the money for them, go to a working person
who needs them.
"""

from collections.abc import Callable, Collection, Iterable, Mapping

import numpy as np

from backend.routing.presence import DEEPEST, SHALLOWEST, Presence
from backend.routing.purse import Purse
from backend.routing.standing import Standing
from backend.store.project import Holds
from strategies.job import NONE, Ints, Pairs, Status
from strategies.questionnaire import Questionnaire


def refill(
    standing: Standing,
    holds: Holds,
    presence: Mapping[int, Presence],
    resting_too: bool,
    withdrawn: Collection[tuple[int, int]] = (),
    changed: Collection[int] = (),
    loading: bool = False,
    answered: Collection[tuple[int, int]] = (),
) -> Holds:
    """The queues after dropping what is no longer wanted and topping up. `holds` is left as it is.

    withdrawn: (task, person) pairs that have just left a queue, and may still be on someone's screen.
    changed: tasks of which `standing` is out of date, and which go to nobody new.
    loading: some tasks are still unread, so reviewers get nothing new but the qualification round.
    answered: (task, person) pairs that `standing` has yet to count as spent.
    """
    purse = Purse(standing, holds, presence, withdrawn, answered)
    rows = standing.rows(list(changed))
    roles = (
        _Annotators(standing, holds, presence, purse, rows[rows != NONE]),
        _Reviewers(
            standing, holds, presence, purse, np.flatnonzero(~standing.jobs[0].truth.qualifying) if loading else rows
        ),
    )
    purse.trim()
    for role in roles:
        role.serve_working()
        role.release_what_others_took()
    purse.trim()
    for role in roles:
        role.serve_resting(resting_too)
    return {person: standing.tasks[rows].tolist() for person, rows in purse.rows.items() if rows}


class _Queues:
    """The queues of people who share one role, as row numbers."""

    def __init__(
        self,
        standing: Standing,
        holds: Holds,
        presence: Mapping[int, Presence],
        purse: Purse,
        barred: Ints,
        people: list[int],
        is_wanted: Callable[[int, int], bool],
    ) -> None:
        self.standing, self.presence, self.purse, self.rows = standing, presence, purse, purse.rows
        self.barred = barred
        people = [person for person in people if person not in standing.settings.decisions.paused]
        self.working = [person for person in people if presence[person].working]
        self.resting = [person for person in people if not presence[person].working]
        self.shared = set(standing.plan.pins.task.tolist())  # held by those it is pinned to, however many
        for person in self.working + self.resting:
            column, taken = purse.columns[person], self.held_by(self.working)
            pinned = standing.pins.task[standing.pins.annotator == column].tolist()
            held = [row for row in standing.rows(holds.get(person, [])).tolist() if row != NONE]
            held = [row for row in held if not standing.seen[row, column] and is_wanted(row, person)]
            held = [row for row in held if row in pinned or row not in taken]
            if person in self.resting:
                del held[presence[person].depth :]
            self.rows[person] = list(dict.fromkeys(held + pinned))

    def held_by(self, people: Iterable[int]) -> set[int]:
        return {row for person in people for row in self.rows.get(person, [])} - self.shared

    def room(self, person: int, depth: int = DEEPEST) -> int:
        return max(0, min(depth, self.presence[person].depth) - len(self.rows[person]))

    def release_what_others_took(self) -> None:
        taken = self.held_by(self.working) - set(self.standing.pins.task.tolist())
        for person in self.resting:
            self.rows[person] = [row for row in self.rows[person] if row not in taken]


class _Annotators(_Queues):
    def __init__(
        self, standing: Standing, holds: Holds, presence: Mapping[int, Presence], purse: Purse, barred: Ints
    ) -> None:
        plan = standing.plan
        pinned = set(zip(plan.pins.task.tolist(), standing.people[plan.pins.annotator].tolist(), strict=True))

        def is_wanted(row: int, person: int) -> bool:
            if row in self.shared:
                return (row, person) in pinned
            return bool(plan.status[row] == Status.OPEN or self._plan_for(person).status[row] == Status.OPEN)

        super().__init__(standing, holds, presence, purse, barred, standing.team.annotators, is_wanted)

    def serve_working(self) -> None:
        plan = self.standing.plan
        # Second opinions are taken from resting people at once. Fresh tasks only when no others are left,
        # as each move costs two writes.
        spared = {row for row in self.held_by(self.resting) if not plan.answers[row]}
        self._top_up(plan, self.working, self.working, spared)
        self._top_up(plan, self.working, self.working)
        self._share_out_the_last(plan)

    def serve_resting(self, now: bool) -> None:
        if not now:
            return
        plan, everyone = self.standing.plan, self.working + self.resting
        if self.working:
            self._top_up(plan, self.resting, everyone, np.flatnonzero(plan.wanted & (plan.answers > 0)).tolist())
        self._top_up(plan, self.resting, everyone)
        # Better to share a task, or take one that is in review for want of people, than to find nothing.
        for person in self.resting:
            if not self.rows[person]:
                self._top_up(self._plan_for(person), [person], self.working)

    def _plan_for(self, person: int) -> Questionnaire:
        standing = self.standing
        return standing.plan if standing.started[self.purse.columns[person]] else standing.patient_plan

    def _share_out_the_last(self, plan: Questionnaire) -> None:
        """Nobody runs dry while a colleague holds more than the task on screen and the next."""
        surplus = {person: self.rows[person][SHALLOWEST:] for person in self.working}
        short = [person for person in self.working if len(self.rows[person]) < SHALLOWEST]
        if not (short and any(surplus.values())):
            return
        with self.purse.still_counting(surplus):
            for person in self.working:
                del self.rows[person][SHALLOWEST:]
            self._top_up(plan, short, self.working, depth=SHALLOWEST)
        taken = self.held_by(short)
        for person, rows in surplus.items():
            self.rows[person] += [row for row in rows if row not in taken]

    def _top_up(
        self,
        plan: Questionnaire,
        people: list[int],
        rivals: list[int],
        spared: Iterable[int] = (),
        depth: int = DEEPEST,
    ) -> None:
        """Give `people` tasks that none of `rivals` holds, leaving the `spared` ones alone."""
        room = np.zeros(len(self.standing.people), np.int64)
        room[[self.purse.columns[person] for person in people]] = [self.room(person, depth) for person in people]
        if room.any():
            queued = Pairs.joined(
                [self.purse.pairs(rivals), Pairs.held_back(np.fromiter(spared, np.int64)), Pairs.held_back(self.barred)]
            )
            self.purse.add(plan.assign(room, queued, money=self.purse.free_for(people[0])))


class _Reviewers(_Queues):
    def __init__(
        self, standing: Standing, holds: Holds, presence: Mapping[int, Presence], purse: Purse, barred: Ints
    ) -> None:
        people, self.wanted = sorted(standing.team.reviewers), standing.reviews[~np.isin(standing.reviews, barred)]
        super().__init__(standing, holds, presence, purse, barred, people, lambda row, _: row in standing.reviews)
        self.shared = set()

    def serve_working(self) -> None:
        self._top_up(self.working, self.working)

    def serve_resting(self, now: bool) -> None:
        self._top_up(self.resting, self.working + self.resting)

    def _top_up(self, people: list[int], rivals: list[int]) -> None:
        for person in people:
            column = self.purse.columns[person]
            free = ~self.standing.seen[self.wanted, column] & ~np.isin(self.wanted, list(self.held_by(rivals)))
            rows = self.wanted[free][: self.room(person)]
            self.purse.add(self.purse.free_for(person).within(Pairs(rows, np.full(len(rows), column))))
