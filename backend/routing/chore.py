"""When a recurring call to Label Studio is due."""

from collections.abc import Iterator
from contextlib import contextmanager

from backend.clock import Clock


class Chore:
    def __init__(self, rest_to_work: float, longest_rest: float, clock: Clock) -> None:
        """rest_to_work: while people work, it rests that many times as long as it took, and leaves them the time."""
        self._rest_to_work, self._longest_rest, self._clock = rest_to_work, longest_rest, clock
        self._asked_for, self._ended, self._seconds = True, float("-inf"), 0.0

    def ask_for(self) -> None:
        self._asked_for = True

    def is_due(self, usual_rest: float, people_working: bool) -> bool:
        """One that is asked for again and again still rests as long as it took."""
        polite = min(self._rest_to_work * self._seconds, self._longest_rest) * people_working
        rest = min(self._seconds, usual_rest) if self._asked_for else max(usual_rest, polite)
        return self._clock.get_monotonic_time() - self._ended >= rest

    @contextmanager
    def doing(self) -> Iterator[None]:
        self._asked_for, began = False, self._clock.get_monotonic_time()
        yield
        self._ended = self._clock.get_monotonic_time()
        self._seconds = self._ended - began
