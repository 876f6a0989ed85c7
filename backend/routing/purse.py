"""Keeps everything that is queued within the budget and the caps."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from backend.routing.presence import Presence
from backend.routing.standing import Standing
from backend.store.project import Holds
from strategies.job import NONE, Pairs
from strategies.money import Money


class Purse:
    """A task withdrawn from a working person keeps its money for a while, as it may be on their screen."""

    def __init__(
        self,
        standing: Standing,
        holds: Holds,
        presence: Mapping[int, Presence],
        withdrawn: Collection[tuple[int, int]],
        answered: Collection[tuple[int, int]],
    ) -> None:
        self.rows: dict[int, list[int]] = {}  # the queues, by person
        self.columns = {person: column for column, person in enumerate(standing.people.tolist())}
        self._standing, self._working = standing, {person for person in presence if presence[person].working}
        unpaid = [(NONE, self.columns[person]) for _, person in answered if person in self.columns]
        self._money = standing.money.after(_as_pairs(unpaid))
        held = [(task, person) for person in self._working & holds.keys() for task in holds[person]]
        shown = {*held, *withdrawn}.difference(answered)
        pairs = [(task, self.columns[person]) for task, person in shown if person in self.columns]
        rows = standing.rows([task for task, _ in pairs]).tolist()
        self._on_screen = {
            (row, column)
            for row, (_, column) in zip(rows, pairs, strict=True)
            if row != NONE and not standing.seen[row, column]
        }

    def pairs(self, people: Iterable[int]) -> Pairs:
        return _as_pairs(self._queued(people))

    def add(self, given: Pairs) -> None:
        for row, person in zip(given.task.tolist(), self._standing.people[given.annotator].tolist(), strict=True):
            self.rows[person].append(row)

    def free_for(self, person: int) -> Money:
        """Someone who is working may also have the money that waits in resting people's queues."""
        people = self._working if person in self._working else self.rows
        return self._money.after(_as_pairs({*self._queued(people), *self._on_screen}))

    def trim(self) -> None:
        """Drop what the money no longer covers: resting people's tasks first, then those furthest back."""
        places = sorted(
            (person not in self._working, place, row, self.columns[person])
            for person, rows in self.rows.items()
            for place, row in enumerate(rows)
        )
        covered = self._money.within(_as_pairs([(row, column) for *_, row, column in places]))
        for rows in self.rows.values():
            rows.clear()
        self.add(covered)

    @contextmanager
    def still_counting(self, rows: Mapping[int, list[int]]) -> Iterator[None]:
        """For tasks that are taken out of their queues, and may be put back."""
        before = self._on_screen
        self._on_screen = before | {(row, self.columns[person]) for person in rows for row in rows[person]}
        yield
        self._on_screen = before

    def _queued(self, people: Iterable[int]) -> list[tuple[int, int]]:
        return [(row, self.columns[person]) for person in people for row in self.rows.get(person, [])]


def _as_pairs(pairs: Collection[tuple[int, int]]) -> Pairs:
    return Pairs(*np.array(list(pairs), np.int64).reshape(-1, 2).T)
