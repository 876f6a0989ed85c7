"""What the lead can change while a job runs. The commands, the dashboard and the API all come here."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from redis import RedisError

from backend.connection.roles import EVERYONE, NOBODY, choose_roles
from backend.control_messages import (
    Report,
    describe_pause,
    describe_pin,
    describe_router,
    describe_settings,
    describe_settlement,
)
from backend.control_state import ControlState
from backend.errors import SurelabelError
from backend.label_studio.questions import Label, Question
from backend.rules import find_person
from backend.store.lease import Lease
from backend.store.project import ProjectStore
from backend.store.settings import Options, Settings

CHANGEABLE = ("target", "max_answers", "budget", "price", "prices", "price_by_accuracy", "cap", "caps")
ROLES = ("annotators", "reviewers")
ROUTER_TIMEOUT_SECONDS = 5
POLL_INTERVAL_SECONDS = 0.05


@dataclass(frozen=True)
class ControlResult:
    changed: bool  # False if the settings were already as requested
    in_effect: bool  # the router has planned with the change
    message: str
    warnings: list[str]


class Controls:
    """Each control raises SurelabelError and changes nothing, or makes its whole change and reports the result."""

    def __init__(self, store: ProjectStore) -> None:
        self.store, self.members = store, store.members()

    def settings(self) -> Settings:
        return self._connected(self.store.settings())

    def change(self, changes: Mapping[str, Any]) -> ControlResult:
        """changes: as `Rules.changed` takes them. Roles are lists of e-mail addresses."""
        if unknown := sorted(changes.keys() - {*CHANGEABLE, *ROLES}):
            raise SurelabelError(f'"{unknown[0][:80]}" cannot be set here. These can: {", ".join(CHANGEABLE + ROLES)}.')

        def apply(settings: Settings) -> None:
            settings.options = settings.options.changed(changes, self.members.values())
            if changes.keys() & ROLES:
                settings.options = self._with_both_roles(settings, changes)
                settings.annotators, settings.reviewers = choose_roles(settings.options, self.members, owner=None)

        return self._execute(apply, describe_settings)

    def pause(self, email: str, paused: bool = True) -> ControlResult:
        user_id = self._team_member(self.settings(), email)

        def apply(settings: Settings) -> None:
            user_ids = set(settings.decisions.paused)
            if paused != (user_id in user_ids):
                settings.decisions.paused = sorted(user_ids ^ {user_id})

        return self._execute(apply, partial(describe_pause, user_id=user_id))

    def pin(self, task: int, email: str | None) -> ControlResult:
        """An `email` of None removes the pin."""
        self._require_task(task)

        def apply(settings: Settings) -> None:
            if email is None:
                settings.decisions.pins.pop(task, None)
                return
            user_id = self._team_member(settings, email)
            if settings.decisions.pins.get(task) == user_id:  # a repeated call succeeds, whatever has happened since
                return
            state = ControlState(self.store, settings, self.store.revision())
            if state.has_answered(task, user_id):
                raise SurelabelError(
                    f"{email} has answered or skipped task {task}, so it cannot be served to them again. "
                    "Pin it to someone else."
                )
            if blocker := state.find_blocker(user_id):
                raise SurelabelError(f"Task {task} cannot be pinned. {blocker}")
            settings.decisions.pins[task] = user_id

        return self._execute(apply, partial(describe_pin, task_id=task))

    def settle(self, task: int, labels: Mapping[str, Sequence[str]] | None) -> ControlResult:
        """labels: the true classes for some or all questions, by name. None removes the lead's labels."""
        self._require_task(task)

        def apply(settings: Settings) -> None:
            before = settings.decisions.settled.pop(task, {})
            if labels is not None:
                given = {name: _checked(_question(settings, name), label) for name, label in labels.items()}
                if not given:
                    raise SurelabelError(f"No label is given for task {task}.")
                settings.decisions.settled[task] = before | given
                settings.decisions.pins.pop(task, None)

        return self._execute(apply, partial(describe_settlement, task_id=task))

    def _execute(
        self, apply: Callable[[Settings], None], describe: Callable[[ControlState, Settings], Report]
    ) -> ControlResult:
        """Store the change, wait for the router, and call `describe` with the new state and the previous settings."""
        before = after = self.settings()

        def update(stored: Settings | None) -> Settings:
            nonlocal before, after
            before = self._connected(stored)
            apply(after := before.model_copy(deep=True))
            return after

        # An unchanged value is stored too: the new revision makes the router publish a current state.
        revision, changed = self.store.update_settings(update), after != before
        try:
            self.store.wake_router()
            is_running = self._wait_for_router(revision)
            state = ControlState(self.store, self.store.settings() or after, revision)
            report = describe(state, before)
            warnings = report.warnings + describe_router(state, is_running, changed)
        except RedisError:  # an error would tell the caller that nothing was changed
            warning = "Redis then stopped responding, so its effect is unknown. Run `surelabel doctor`."
            return ControlResult(changed, False, "The request is stored.", [warning])
        return ControlResult(changed, state.summary is not None, report.message, warnings)

    def _wait_for_router(self, revision: int) -> bool:
        """Wait until the router has planned with `revision`, or the timeout expires. Return whether it is running."""
        lease, deadline = Lease(self.store), time.monotonic() + ROUTER_TIMEOUT_SECONDS
        while lease.taken:
            if ((summary := self.store.summary()) and summary.revision >= revision) or time.monotonic() > deadline:
                return True
            time.sleep(POLL_INTERVAL_SECONDS)
        return False

    def _connected(self, settings: Settings | None) -> Settings:
        if not (settings and settings.connected):
            project = self.store.project
            raise SurelabelError(f"Project {project} is not connected. Run `surelabel connect {project}`.")
        return settings

    def _with_both_roles(self, settings: Settings, changes: Mapping[str, Any]) -> Options:
        """Someone who is given one role leaves the other."""
        options = settings.options
        annotators, reviewers = EVERYONE if options.annotators is None else options.annotators, options.reviewers or []
        if "reviewers" not in changes:
            reviewers = _without([self.members[person] for person in settings.team(self.members).reviewers], annotators)
        elif "annotators" not in changes:
            annotators = _without(annotators, reviewers)
        return options.model_copy(update={"annotators": annotators, "reviewers": reviewers or NOBODY})

    def _team_member(self, settings: Settings, email: str) -> int:
        team = settings.team(self.members)
        people = {self.members[person]: person for person in team.annotators + team.reviewers}
        return people[find_person(email, people, "The team")]

    def _require_task(self, task_id: int) -> None:
        if self.store.task(task_id) is None:
            raise SurelabelError(f"Project {self.store.project} has no task {task_id}. Give its ID in Label Studio.")


def _without(emails: list[str], others: list[str]) -> list[str]:
    return [email for email in emails if email.casefold() not in map(str.casefold, others)]


def _question(settings: Settings, name: str) -> Question:
    if name not in settings.form.names:
        raise SurelabelError(f'There is no question "{name[:80]}". There are: {", ".join(settings.form.names)}.')
    return settings.form.questions[settings.form.names.index(name)]


def _checked(question: Question, label: Sequence[str]) -> Label:
    if (number := question.number(label)) is None:
        how_many, classes = "any" if question.multiple else "one", ", ".join(question.classes)[:300]
        raise SurelabelError(
            f'"{", ".join(label)[:80]}" is no label of "{question.name}". Give {how_many} of: {classes}.'
        )
    return question.label(number)
