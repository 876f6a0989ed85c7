"""One project, as the router and the worker last published it."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from pydantic import BaseModel
from werkzeug.exceptions import BadRequest

from backend.control_messages import describe_unqueued_pin
from backend.control_state import ControlState
from backend.controls import ControlResult, Controls
from backend.errors import SurelabelError
from backend.store.figures import Figures, form_digest
from backend.store.insights import Insights
from backend.store.lease import Lease
from backend.store.project import ProjectStore
from backend.store.settings import Settings, Team
from backend.store.summary import PersonSummary, Summary
from strategies.calibration import is_overconfident


class Saved(BaseModel):
    """Against fixed overlap. Below zero is a loss."""

    cost: float  # in answers a task
    share: float
    share_low: float
    share_high: float
    answers: float
    money: float | None
    doubtful: bool  # spot checks contradict the error models that it rests on


class ProjectView:
    def __init__(self, store: ProjectStore, settings: Settings, public_url: str) -> None:
        self.store, self.settings, self.public_url = store, settings, public_url
        self.id, self.figures = store.project, Figures(store)

    @cached_property
    def summary(self) -> Summary | None:
        summary = self.store.summary()
        return summary if summary and summary.form == form_digest(self.settings) else None

    @cached_property
    def insights(self) -> Insights | None:
        return self.figures.insights(self.settings)

    @cached_property
    def verdicts(self) -> np.ndarray:
        return self.figures.verdicts(self.settings)

    @cached_property
    def team(self) -> Team:
        return self.settings.team(self.store.members())

    @cached_property
    def is_routed(self) -> bool:
        return Lease(self.store).taken

    @cached_property
    def people(self) -> list[PersonSummary]:
        """A pause shows at once, even while no router runs."""
        paused, people = self.settings.decisions.paused, self.summary.people if self.summary else []
        return [person.model_copy(update={"state": _state(person, person.id in paused)}) for person in people]

    @cached_property
    def has_prices(self) -> bool:
        return any(self.settings.options.has_price(person.email) for person in self.people)

    @cached_property
    def saved(self) -> Saved | None:
        """A reviewer's label costs at least what an annotator's answer does, even where it is free."""
        if not (self.insights and (savings := self.insights.savings)):
            return None
        price, review_price = self._mean_price("annotator"), self._mean_price("reviewer")
        weight = max(review_price / price, 1) if price and self.has_prices else 1
        share, low, high = savings.shares(weight)
        answers = (savings.overlap - savings.cost(weight)) * savings.tasks
        return Saved(
            cost=savings.cost(weight),
            share=share,
            share_low=low,
            share_high=high,
            answers=answers,
            money=answers * price if self.has_prices else None,
            doubtful=any(is_overconfident(question.calibration) for question in self.insights.questions),
        )

    def ranked_people(self, question: int) -> list[PersonSummary]:
        """The most accurate first; then those who have not answered, and the reviewers."""

        def accuracy(person: PersonSummary) -> float:
            return float(person.reports[question]["accuracy"]) if person.reports and person.answers else 0

        return sorted(self.people, key=accuracy, reverse=True)

    def run_control(self, control: Callable[[Controls], ControlResult]) -> ControlResult:
        """Raise BadRequest if the control is refused. This view keeps the settings from before the change."""
        try:
            return control(Controls(self.store))
        except SurelabelError as error:
            raise BadRequest(str(error)) from None

    def get_pin_warning(self, task_id: int) -> str | None:
        """Return why the task's unanswered pin is not queued, or None."""
        return describe_unqueued_pin(ControlState(self.store, self.settings, self.store.revision()), task_id)

    def _mean_price(self, role: str) -> float:
        people = [person for person in self.people if person.role == role]
        return sum(one.price * one.answers for one in people) / max(sum(one.answers for one in people), 1)


def _state(person: PersonSummary, paused: bool) -> str:
    return "paused" if paused else "away" if person.state == "paused" else person.state
