"""The commands that steer a running job: `set`, `pause`, `resume`, `pin` and `settle`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from backend.cli import rule_flags as rules
from backend.cli.arguments import Annotators, Project, Reviewers, split_commas
from backend.cli.report import show
from backend.errors import SurelabelError
lazy from backend.cli.connect_text import rule_lines
lazy from backend.controls import ControlResult, Controls
lazy from backend.environment import read_environment
lazy from backend.serving.private_redis import redis_for_command
lazy from backend.store.registry import find_project

Person = Annotated[str, typer.Argument(metavar="EMAIL", show_default=False)]
TaskId = Annotated[int, typer.Argument(metavar="TASK", help="Its ID in Label Studio.", show_default=False)]
Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]


def set_rules(
    context: typer.Context,
    project: Project,
    target: rules.Target = None,
    max_answers: rules.MaxAnswers = None,
    annotators: Annotators = None,
    reviewers: Reviewers = None,
    budget: rules.Budget = None,
    price: rules.Price = None,
    prices: rules.Prices = None,
    price_by_accuracy: rules.PriceByAccuracy = None,
    cap: rules.Cap = None,
) -> None:
    """Change the target, the money or the roles while people work. Without a flag, show them."""
    roles = {"annotators": split_commas(annotators), "reviewers": split_commas(reviewers)}
    changes = rules.rule_changes(context.params) | {role: names for role, names in roles.items() if names is not None}
    with _controls(project) as controls:
        warnings = controls.change(changes).warnings if changes else []
        show([*rule_lines(controls.settings(), controls.members), *warnings])


def pause(project: Project, person: Person) -> None:
    """Give a person no more work. Their queue goes to the others."""
    with _controls(project) as controls:
        _print_result(controls.pause(person))


def resume(project: Project, person: Person) -> None:
    """Give a paused person work again."""
    with _controls(project) as controls:
        _print_result(controls.pause(person, paused=False))


def pin(
    project: Project,
    task: TaskId,
    person: Annotated[str | None, typer.Argument(metavar="[EMAIL]", show_default=False)] = None,
    undo: Undo = False,
) -> None:
    """Put a task in one person's queue, whatever its status."""
    if undo == (person is not None):
        raise SurelabelError("Give either the e-mail address of the person to pin the task to, or --undo.")
    with _controls(project) as controls:
        _print_result(controls.pin(task, person))


def settle(
    project: Project,
    task: TaskId,
    labels: Annotated[
        list[str] | None,
        typer.Argument(metavar="[LABEL]...", help="With several questions, QUESTION=LABEL.", show_default=False),
    ] = None,
    undo: Undo = False,
) -> None:
    """Give a task its true label yourself. It becomes gold, and nobody is asked again."""
    if undo == bool(labels):
        raise SurelabelError("Give either the task's true label, or --undo.")
    with _controls(project) as controls:
        by_question = _by_question(labels, controls.settings().form.names) if labels else None
        _print_result(controls.settle(task, by_question))


def _print_result(result: ControlResult) -> None:
    show([result.message, *result.warnings])


def _by_question(words: list[str], questions: list[str]) -> dict[str, list[str]]:
    """An empty label ticks nothing, where several options may be ticked."""
    labels: dict[str, list[str]] = {}
    for word in words:
        question, label = (questions[0], word) if len(questions) == 1 else word.partition("=")[::2]
        labels.setdefault(question, []).extend([label] * bool(label))
    return labels


@contextmanager
def _controls(project: int) -> Iterator[Controls]:
    environment = read_environment()
    with redis_for_command(environment) as redis:
        yield Controls(find_project(redis, project, environment.studio_url))
