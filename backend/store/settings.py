"""What the lead chose for a project."""

from collections.abc import Mapping
from typing import NamedTuple

from pydantic import BaseModel

from backend.errors import SurelabelError
from backend.features.field import Field
from backend.label_studio.form import Form
from backend.label_studio.questions import Label
from backend.rules import Rules

LARGEST_TEAM = 500  # each has a tab, and a column in every table of who may answer what


class Team(NamedTuple):
    annotators: list[int]
    reviewers: list[int]
    names: Mapping[int, str] = {}  # every member's e-mail address

    def name(self, person: int) -> str:
        """Also of someone who has left, or of an imported vote that is nobody's own."""
        return self.names.get(person) or (f"user {person}" if person >= 0 else f"imported {-person}")


class Options(Rules):
    """The flags of `connect`. They are kept, so that connecting again changes only those that are given again."""

    annotators: list[str] | None = None
    reviewers: list[str] | None = None
    label: list[str] | None = None
    confidence: list[str] | None = None
    confidence_order: list[str] | None = None
    features: list[str] | None = None
    text_model: str | None = None
    image_model: str | None = None
    trust_ground_truth: bool = False


class Decisions(BaseModel):
    """What the lead has said about single people and tasks."""

    paused: list[int] = []
    pins: dict[int, int] = {}  # task -> person
    settled: dict[int, dict[str, Label]] = {}  # task -> question -> its true label


class Settings(BaseModel):
    project: int
    title: str
    studio_url: str
    connected: bool = True
    options: Options
    label_config: str
    form: Form
    features: list[Field]
    annotators: list[int] | None  # None: every member who does not review, those who join later too
    reviewers: list[int]
    seed: int
    webhooks: bool
    qualifying: list[int] = []  # the tasks of the qualification round
    connected_at: float = 0  # on Label Studio's clock; annotations from before then cost nothing
    decisions: Decisions = Decisions()

    def team(self, members: Mapping[int, str]) -> Team:
        reviewers = [person for person in self.reviewers if person in members]
        named = members if self.annotators is None else self.annotators
        return Team([person for person in named if person in members and person not in reviewers], reviewers, members)

    def people(self, members: Mapping[int, str]) -> dict[int, str]:
        """The addresses of those who get a tab."""
        team = self.team(members)
        if (size := len(team.annotators + team.reviewers)) > LARGEST_TEAM:
            raise SurelabelError(
                f"The team has {size:,} people, and the limit is {LARGEST_TEAM}. Name those who work with --annotators."
            )
        return {person: members[person] for person in team.annotators + team.reviewers}
