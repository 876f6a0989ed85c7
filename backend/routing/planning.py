"""Keeps a project's plan and its queues up to date.

Planning afresh takes time in proportion to the project. In a large one, queues are therefore topped up from the last
plan, leaving alone the tasks that have changed since, and a new plan is made every few seconds.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from backend.clock import SYSTEM_CLOCK, Clock
from backend.routing.changes import Wishes
from backend.routing.classification import Kind
from backend.routing.ledger import Ledger
from backend.routing.presence import SHALLOWEST, Presence, presence
from backend.routing.queues import refill
from backend.routing.reasons import reasons_for
from backend.routing.standing import Standing
from backend.routing.watcher import Watcher
from backend.store.arrays import ModelReader
from backend.store.project import Holds, ProjectStore
from strategies.job import Status

QUICK_SECONDS = 0.06  # a plan that takes less is made anew after every change
REST_TO_PLANNING = 20
ON_SCREEN_SECONDS = 10  # for which a withdrawn task is watched and keeps its money, in case it is being answered
# Near the end, working people keep taking what resting people hold; refilling those at once would double the writes.
RESTING_REFILL_SECONDS = 10


class Planning:
    def __init__(
        self,
        store: ProjectStore,
        ledger: Ledger,
        watcher: Watcher,
        now: Callable[[], float],
        clock: Clock = SYSTEM_CLOCK,
    ) -> None:
        """now: the time on Label Studio's clock."""
        self.store, self.ledger, self.watcher, self._now, self._clock = store, ledger, watcher, now, clock
        self.holds, self.horizons, self.wishes = store.holds(), store.horizons(), Wishes()
        self.presence: dict[int, Presence] = {}
        self._models = ModelReader(store)
        self._standing: Standing | None = None
        self._needs_model = bool(len(ledger.of_kind(Kind.VOTE)))
        self._moved: set[int] = set()
        self._withdrawn: dict[tuple[int, int], float] = {}
        self._planned_on: tuple[object, object] = None, None
        self._refilled_on: object = None
        self._renew_at = self._resting_refilled = float("-inf")

    def take_moved(self) -> set[int]:
        """The tasks for which the wishes have changed since the last call."""
        moved, self._moved = self._moved, set()
        return moved

    def plan(self, model_info: Mapping[str, Any], revision: int) -> Standing | None:
        """None while answers from before we came wait for a first model: one that knows nothing must not judge them."""
        is_fitted = model_info.get("form") == self.ledger.model_digest() if self._needs_model else True
        if not is_fitted and "refit" not in self.store.problems():
            self.ledger.commit()
            return None
        self._needs_model = False
        rules = revision, self.watcher.members, self.watcher.project, self.horizons
        answered = self.ledger.pending_answers()
        if rules != self._planned_on[0]:
            self._renew(rules, model_info)
            self._resting_refilled = float("-inf")
        elif (self.ledger.pending or model_info != self._planned_on[1]) and self._must_renew(answered):
            self._renew(rules, model_info)
        elif answered:
            self._refill(answered)
            if all(len(self.holds.get(person, [])) >= SHALLOWEST for person in self.wishes.working):
                return self._standing
            self._renew(rules, model_info)
        self._refill(set())
        return self._standing

    def _must_renew(self, answered: set[tuple[int, int]]) -> bool:
        """An old plan does not know that a pin is answered, or that someone has sat down to work."""
        pinned = {*self.ledger.settings.decisions.pins, *self.ledger.settings.qualifying}
        resting = self.presence.keys() - self.wishes.working
        surprising = any(task in pinned or person in resting for task, person in answered)
        return surprising or self._clock.get_monotonic_time() >= self._renew_at

    def _renew(self, rules: object, model_info: Mapping[str, Any]) -> None:
        began, ledger = self._clock.get_thread_cpu_time(), self.ledger
        self._standing = self._refilled_on = None  # first, as two plans of a large project are a lot of memory
        self._moved |= ledger.commit()
        team, fitted = ledger.settings.team(self.watcher.members), self._models.read(ledger.model_digest())
        ledger.settle_former_annotators(team)
        self._standing = standing = Standing(ledger, team, self.horizons, fitted)
        self._pay(standing)
        finished = set(standing.tasks[standing.plan.status != Status.OPEN].tolist())
        self._moved |= finished.symmetric_difference(self.wishes.finished)
        self.wishes, self._planned_on = replace(self.wishes, finished=finished), (rules, model_info)
        seconds = self._clock.get_thread_cpu_time() - began
        self._renew_at = self._clock.get_monotonic_time() + REST_TO_PLANNING * seconds * (seconds > QUICK_SECONDS)

    def _refill(self, answered: set[tuple[int, int]]) -> None:
        """answered: the (task, person) pairs that the plan does not know of."""
        standing = self._standing
        assert standing is not None
        team, ledger, now = standing.team, self.ledger, self._clock.get_monotonic_time()
        self._withdrawn = {pair: at for pair, at in self._withdrawn.items() if now - at < ON_SCREEN_SECONDS}
        present = presence(ledger, team.annotators + team.reviewers, self._now(), self.watcher.webhooks)
        working = {person for person, state in present.items() if state.working}
        resting_too = not working or now - self._resting_refilled > RESTING_REFILL_SECONDS
        facts = present, set(self._withdrawn), ledger.notes, self.watcher.mirror.behind
        if facts == self._refilled_on and not (working and resting_too):
            return
        deleted = ledger.pending_deletions()
        holds = {
            person: [task for task in queue if (task, person) not in answered and task not in deleted]
            for person, queue in self.holds.items()
        }
        # A sample must be drawn from all the tasks, so spot checks wait until they are read.
        loading = self.watcher.mirror.behind
        holds = refill(standing, holds, present, resting_too, self._withdrawn, ledger.pending, loading, answered)
        self._hold(standing, holds, working, answered)
        self.wishes = replace(
            self.wishes,
            holds=holds,
            working=working,
            undecided=ledger.pending,
            tidy=not loading,
            skips_count=self.watcher.project.skips_count,
            money_is_limited=standing.money.is_limited,
        )
        self.watcher.people_working = bool(working)
        self.watcher.queued = {task for task, _ in self._withdrawn}.union(*holds.values())
        self.presence, self._refilled_on = present, facts
        if resting_too:
            self._resting_refilled = now

    def _pay(self, standing: Standing) -> None:
        names, prices = standing.team.names, zip(standing.people.tolist(), standing.money.prices.tolist(), strict=True)
        known = {
            person: price
            for person, price in prices
            if person in standing.team.reviewers or standing.settings.options.has_price(names.get(person, ""))
        }
        self.store.save_payments(self.ledger.accounts.settle(known))

    def _hold(self, standing: Standing, holds: Holds, working: set[int], answered: set[tuple[int, int]]) -> None:
        """Record the new queues before any of them is written, so that a crash cannot lose what was asked of whom."""
        before, after = ({(task, person) for person in of for task in of[person]} for of in (self.holds, holds))
        for pair in after:
            is_review = pair[1] in standing.team.reviewers
            if is_review != (pair in self.ledger.asked):
                self.store.save_asked(*pair, is_review)
                (self.ledger.asked.add if is_review else self.ledger.asked.remove)(pair)
            if is_review and pair[0] > max(self.horizons, default=-1):
                self.horizons = [*self.horizons, int(standing.tasks[-1])]
                self.store.save_horizons(self.horizons)
        if after - before:
            self.store.save_reasons(reasons_for(standing, after - before))
        if holds != self.holds:
            self.store.save_holds(holds)
        self._withdrawn |= {
            pair: self._clock.get_monotonic_time() for pair in before - after - answered if pair[1] in working
        }
        self.holds = holds
        self._moved |= {task for task, _ in before ^ after}
