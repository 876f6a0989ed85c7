"""The result of a connected project."""

from collections.abc import Mapping
from typing import Any

from backend.files.results import Results
from backend.routing.classification import Kind
from backend.routing.standing import Standing


def results_of(standing: Standing, data: Mapping[int, Mapping[str, Any]] | None = None) -> Results:
    """data: each task's, by id, for Label Studio's format."""
    names = list(map(standing.team.name, standing.people.tolist()))
    entries = standing.ledger.entries[standing.ledger.entries["independent"] == 0]
    votes = entries[entries["kind"] == Kind.VOTE]
    dependent = zip(standing.rows(votes["task"]).tolist(), standing.columns(votes["person"]).tolist(), strict=True)
    questions = standing.settings.form.questions
    return Results(standing.tasks.tolist(), names, questions, standing.plan, data or {}, set(dependent))
