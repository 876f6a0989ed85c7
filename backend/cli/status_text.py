"""What `status` prints."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from backend.cli.report import accuracy_lines, amount, counted, skill, spend_line, status_line
from backend.label_studio.links import link
from backend.store.settings import Settings
from backend.store.summary import STALE_SECONDS, PersonSummary, Summary
from backend.wording import listed

MOST_CLASSES = 3  # of more, only the best and the worst


def link_lines(summary: Summary, studio_url: str, project: int) -> Iterator[str]:
    yield from _columns(
        [[person.email, person.role, link(studio_url, project, person.tab or 0)] for person in summary.people]
    )


def unreviewable_lines(summary: Summary) -> Iterator[str]:
    if summary.beyond_reviewers:
        yield (
            f"{counted(summary.beyond_reviewers, 'task')} cannot be checked: Label Studio serves nobody a task that has"
            " an annotation in their name, as imports do. Connect with --reviewers and another account."
        )


def loading_lines(summary: Summary) -> Iterator[str]:
    if summary.tasks_to_load:
        yield f"Still to be read from Label Studio, while people work: {counted(summary.tasks_to_load, 'task')}."


def status_lines(settings: Settings, summary: Summary, model: Mapping[str, Any]) -> Iterator[str]:
    tasks, target = sum(summary.statuses.values()), settings.options.target
    priced = any(settings.options.has_price(person.email) for person in summary.people)
    yield status_line(summary.statuses)
    yield f"{counted(summary.answers, 'answer')}, {summary.answers / max(tasks, 1):.2f} a task; target {target:g}."
    yield from loading_lines(summary)
    yield from _money_lines(summary, priced or settings.options.budget is not None)
    for part in summary.questions:
        if len(summary.questions) > 1:
            yield f'Question "{part.name}": {status_line(part.statuses).partition(": ")[2]}'
        yield from accuracy_lines(part.accuracy, target)
    if summary.kept:
        yield f"{summary.kept} tasks were finished before Surelabel came, and stay closed unless you connect --recheck."
    yield from unreviewable_lines(summary)
    if summary.overwritten_task_count:
        yield (
            f"On {counted(summary.overwritten_task_count, 'task')}, someone overwrote a colleague's answer in Label"
            f" Studio. Each answer stays with its writer. The last: {listed(summary.overwritten_tasks)}."
        )
    if summary.recreated_tasks:
        recreated = listed(summary.recreated_tasks)
        yield f"Label Studio stored deleted tasks again, which are ignored. Delete them: {recreated}."
    yield ""
    for place, question in enumerate(settings.form.questions):
        if len(summary.questions) > 1:
            yield f'Question "{question.name}"'
        header = ["Person", "State", "Waiting", "Answers", "Price", "Spent", "Accuracy", "By class", "Confidence"]
        rows = [header, *(_person(person, place, question.classes) for person in summary.people)]
        hidden = ["Price", "Spent"] * (not priced) + ["Confidence"] * (not question.confidence)
        yield from _columns(
            [[cell for name, cell in zip(header, row, strict=True) if name not in hidden] for row in rows]
        )
        yield ""
    for person in summary.people:
        if person.reports and person.reports[0]["reason"]:
            yield f"{person.email} is stopped: {person.reports[0]['reason']}"
    if waiting := [person.email for person in summary.people if person.waiting and person.state == "away"]:
        yield f"Away, with work waiting: {', '.join(waiting)}."
    if summary.needs_absent_people:
        yield f"Waiting for someone who is not working now: {counted(summary.needs_absent_people, 'open task')}."
    age = time.time() - summary.synced_at
    fitted = f"models fitted {_ago(time.time() - model['fitted_at'])}" if model else "no models fitted yet"
    mode = "Webhooks" if summary.webhooks else "Polling"
    yield f"{mode}; Label Studio read {_ago(age)}; {summary.writes_waiting} writes waiting; {fitted}."
    if age > STALE_SECONDS and settings.connected:
        yield "These figures are out of date. Are Label Studio and `surelabel serve` running?"


def _money_lines(summary: Summary, priced: bool) -> Iterator[str]:
    money = summary.money
    if priced:
        yield spend_line(money.spent, money.budget) + f" {amount(money.queued)} more is queued." * bool(money.queued)
    if money.exhausted:
        yield "The budget buys no more answers. `surelabel set --budget` raises it."
    elif money.answers_to_finish:
        cost = f", for about {amount(money.money_to_finish)}" * priced
        yield f"About {counted(round(money.answers_to_finish), 'more answer')} would finish the open tasks{cost}."


def _person(person: PersonSummary, question: int, classes: Sequence[str]) -> list[str]:
    state = f"reviewer, {person.state}" if person.role == "reviewer" else person.state
    row = [person.email, state, str(person.waiting), str(person.answers), amount(person.price), amount(person.spent)]
    if not person.reports or not (report := person.reports[question])["answers"]:
        return [*row, "", "", ""]
    ranked = sorted(zip(report["accuracy_by_class"], classes, strict=False), reverse=True)
    figures = [f"{name}: {accuracy:.0%}" for accuracy, name in ranked]
    by_class = ", ".join(figures if len(figures) <= MOST_CLASSES else [figures[0], "...", figures[-1]])
    return [*row, skill(report), by_class, report["confidence_reading"]]


def _columns(rows: list[list[str]]) -> Iterator[str]:
    """Plain and never wrapped, so that a link can be copied whole."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _ago(seconds: float) -> str:
    return f"{seconds:.0f} s ago" if seconds < 120 else f"{seconds / 60:.0f} min ago"
