"""A project's state as the router last published it, which controls check before a change and report after it."""

from functools import cached_property

from backend.cli.report import amount, counted
from backend.label_studio.annotations import list_answers
from backend.label_studio.questions import Label
from backend.store.project import Holds, ProjectStore
from backend.store.settings import Settings, Team
from backend.store.summary import MoneySummary, PersonSummary, Summary
lazy from backend.store.figures import Figures
lazy from strategies.job import Status

MONEY_DECIMALS = 9  # the router's tolerance, so that ten answers at 0.1 fit a budget of 1


class ControlState:
    """Only `get_task_status` imports NumPy."""

    def __init__(self, store: ProjectStore, settings: Settings, revision: int) -> None:
        """revision: the oldest revision of the settings for which the router's summary counts as current."""
        self.store, self.settings, self.decisions = store, settings, settings.decisions
        self.last_summary = summary = store.summary()
        self.summary: Summary | None = summary if summary and summary.revision >= revision else None

    @cached_property
    def team(self) -> Team:
        return self.settings.team(self.store.members())

    @cached_property
    def queues(self) -> Holds:
        return self.store.holds()

    def get_user_summary(self, user_id: int) -> PersonSummary | None:
        return next((user for user in self.summary.people if user.id == user_id), None) if self.summary else None

    def get_task_status(self, task_id: int) -> str | None:
        """Return the status name, "kept" for a task finished before `connect`, or None if it is not yet planned."""
        if not self.summary:
            return None
        verdicts = Figures(self.store).verdicts(self.settings)
        for row in verdicts[verdicts["task"] == task_id]:
            return "kept" if row["kept"] and row["status"] != Status.GOLD else Status(row["status"]).name.lower()
        return None

    def get_settled_labels(self, task_id: int) -> dict[str, Label]:
        """Return the lead's labels by question, without those that the labeling config no longer has."""
        labels = self.decisions.settled.get(task_id, {})
        return {
            question.name: labels[question.name]
            for question in self.settings.form.questions
            if question.name in labels and question.number(labels[question.name]) is not None
        }

    def has_answered(self, task_id: int, user_id: int) -> bool:
        """As the router judges it: a skip counts, and so does overwriting another user's annotation."""
        task = self.store.task(task_id)
        return task is not None and any(answer.version.author == user_id for answer in list_answers(task.annotations))

    def is_pin_pending(self, task_id: int) -> bool:
        """A pin stays in the settings after it is answered, and after its task is deleted."""
        return self.store.task(task_id) is not None and not self.has_answered(task_id, self.decisions.pins[task_id])

    def find_blocker(self, user_id: int) -> str | None:
        """Return the cause and the remedy if no task at all can be queued for the user."""
        email = self.team.name(user_id)
        if user_id not in self.team.annotators + self.team.reviewers:
            return f"{email} is not on the team. Give them a role."
        if user_id in self.decisions.paused:
            return f"{email} is paused. Resume them."
        if not (self.summary and (user := self.get_user_summary(user_id))):
            return None
        if user.state == "capped":
            return f"{email} has reached their cap of {counted(user.cap or 0, 'answer')}. Raise the cap."
        if (remaining := _compute_remaining_budget(self.summary.money)) is None or _is_covered(user.price, remaining):
            return None
        cost = f"An answer from {email} costs {amount(user.price)}"
        balance = f"the budget has {amount(remaining)} left" if remaining else "the budget is spent"
        return f"{cost}, and {balance}. Raise the budget."

    def find_reservation(self, user_id: int) -> str | None:
        """Return the cause and the remedy if queued tasks reserve the budget that the user's next task needs."""
        if not (self.summary and (user := self.get_user_summary(user_id))):
            return None
        remaining = _compute_remaining_budget(self.summary.money)
        if remaining is None or _is_covered(user.price, remaining - self.summary.money.queued):
            return None
        return "The rest of the budget is reserved for tasks that are already queued. Raise the budget."

    def explain_unqueued_pin(self, user_id: int) -> str:
        if cause := self.find_blocker(user_id) or self.find_reservation(user_id):
            return cause
        if (user := self.get_user_summary(user_id)) and user.cap is not None and user.waiting:
            return f"The tasks already queued for {user.email} use up their cap. Raise the cap."
        return "The router has not queued it yet."


def _compute_remaining_budget(money: MoneySummary) -> float | None:
    return None if money.budget is None else max(round(money.budget - money.spent, MONEY_DECIMALS), 0)


def _is_covered(price: float, balance: float) -> bool:
    return round(price - max(balance, 0), MONEY_DECIMALS) <= 0
