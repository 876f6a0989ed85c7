"""A project's lines in the router's log: one for each change that a lead may look for later."""

import json
import logging
from collections.abc import Iterator
from typing import Any, Self

from backend.clock import SYSTEM_CLOCK, Clock
from backend.store.project import ProjectStore
from backend.store.settings import Settings

log = logging.getLogger(__name__)

LOOK_SECONDS = 2
SLOW_REFIT_SECONDS = 10


class Journal:
    """Call `follow` after each step that succeeds, so that a router which keeps failing to start fills no log."""

    def __init__(self, store: ProjectStore, settings: Settings, clock: Clock = SYSTEM_CLOCK) -> None:
        self._store, self._settings, self._problems, self._clock = store, settings, store.problems(), clock
        self._began, self._exhausted = False, False
        self._next_look, self._slow = float("-inf"), float(SLOW_REFIT_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._began:
            self._say("let go")

    def follow(self, settings: Settings) -> None:
        if not self._began:
            self._began = True
            self._say(f"taken up, with {_json(settings.options.model_dump(exclude_defaults=True))}")
        if settings is not self._settings:
            if changes := list(self._changes(self._settings, settings)):
                self._say(f"settings changed: {'; '.join(changes)}")
            self._settings = settings
        if self._clock.get_monotonic_time() >= self._next_look:
            self._next_look = self._clock.get_monotonic_time() + LOOK_SECONDS
            self._follow_problems()
            self._follow_figures()

    def note_trouble(self) -> None:
        """The router's own is logged where it is caught. Its end is logged here, however short it was."""
        self._problems["router"] = ""

    def _changes(self, before: Settings, after: Settings) -> Iterator[str]:
        old = before.options.model_dump()
        for name, value in after.options.model_dump().items():
            if value != old[name]:
                yield f"{name} from {_json(old[name])} to {_json(value)}"
        was, now, members = before.decisions, after.decisions, self._store.members()
        for person in sorted(set(was.paused) ^ set(now.paused)):
            yield f"{_json(members.get(person, person))} {'paused' if person in now.paused else 'resumed'}"
        for task in _differing(was.pins, now.pins):
            yield f"task {task} pinned to {_json(members.get(now.pins.get(task, 0), 'nobody'))}"
        for task in _differing(was.settled, now.settled):
            yield f"task {task} " + (f"settled as {_json(now.settled[task])}" if task in now.settled else "unsettled")

    def _follow_problems(self) -> None:
        problems = self._store.problems()
        for source in _differing(self._problems, problems):
            if source not in problems:
                self._say(f"the {source} trouble has ended")
            elif source != "router" and source not in self._problems:
                self._say(f"{source} trouble: {_json(problems[source])}", logging.WARNING)
        self._problems = problems

    def _follow_figures(self) -> None:
        if (summary := self._store.summary()) and summary.money.exhausted != self._exhausted:
            money, self._exhausted = summary.money, summary.money.exhausted
            if money.exhausted:
                self._say(f"the budget buys no more answers: {money.spent:,.2f} spent", logging.WARNING)
            else:
                self._say("the budget buys answers again")
        if (seconds := self._store.blob_info("model").get("seconds", 0)) > self._slow:
            self._slow = 2 * seconds  # on a large project, every refit is slow
            self._say(f"a refit took {seconds:.0f} s", logging.WARNING)

    def _say(self, text: str, level: int = logging.INFO) -> None:
        log.log(level, "Project %s: %s", self._store.project, text)


def _differing(before: dict[Any, Any], after: dict[Any, Any]) -> list[Any]:
    return sorted(key for key in before.keys() | after.keys() if before.get(key) != after.get(key))


def _json(value: object) -> str:
    """Which keeps users' text on one line."""
    return json.dumps(value, ensure_ascii=False)
