"""The dashboard's words for statuses, causes and numbers."""

from collections.abc import Callable, Sequence
from string import ascii_uppercase
from typing import Any

from markupsafe import Markup

from backend.cli.report import amount, counted, status_line
from backend.label_studio.questions import Label, Question
from backend.web.views.health import ago
from backend.web.views.tasks import TaskView
from strategies.why import Why

LONGEST_HEADING, ALL_HEADINGS = 10, 40  # characters

# From the firmest label to none.
STATUSES = {
    "gold": "a reviewer or you gave the label",
    "certain": "at the target, and spot checks back that",
    "agreed": "at the target on agreement alone",
    "model": "model-labelled: no person answered",
    "review": "needs a reviewer",
    "open": "more answers are wanted",
}
FINISHED = ("gold", "certain", "agreed")
LEVELS = {"ok": "Working", "busy": "Mostly working", "failing": "Needs attention"}

WHY = {
    Why.GOLD: "A reviewer gave this label when asked to, or it was supplied as true.",
    Why.MODEL: "Model-labelled: the budget ran out before anyone answered, so the label is the classifier's.",
    Why.CERTAIN: "The evidence reaches the target, and the random spot checks back that up.",
    Why.AGREED: "The evidence reaches the target, but no spot checks back that up yet.",
    Why.UNANSWERED: "Nobody has answered yet.",
    Why.OWED: "It is at the target, but its one answer is being cross-checked, or was probably a guess.",
    Why.IN_DOUBT: "The answers so far fall short of the target.",
    Why.RECHECKED: "It is at the target, but the spot checks found such tasks wrong too often.",
    Why.NOT_BACKED: "The spot checks do not back labels like this one, and more answers would not help.",
    Why.MOST_ANSWERS: "It has the most answers allowed, and is still short of the target.",
    Why.NO_MONEY: "The budget or the caps rule out everyone who could still answer.",
    Why.NOBODY_LEFT: "Nobody who is working is left to ask.",
    Why.OUT_OF_REACH: "The people who are left could not bring it to the target.",
}
CAUSES = {
    "pinned": "You pinned it to them.",
    "qualification": "Everyone answers it, in the qualification round.",
    "spot check": "It was drawn at random for a spot check.",
    "review": "The annotators could not settle it.",
    "probation": "They were stopped, and this tests whether they have recovered.",
    "newcomer": "They were new, and could still help where the others could not.",
    "first answer": "It needed a first answer.",
    "second opinion": "It needed another opinion.",
}
CONFIDENCE = {
    "informative": "Yes",
    "uninformative": "No",
    "too few answers": "Too early to tell",
    "not stated": "They do not say",
}


def percent(share: float, digits: int = 0) -> str:
    """Nothing short of all is rounded up to 100%."""
    scale = 10 ** (digits + 2)
    return f"{min(share, 1 - 1 / scale) if share < 1 else share:.{digits}%}"


def status_name(status: str | None) -> str:
    return "model-labelled" if status == "model" else status or "new"


def label_text(label: Label | None) -> str:
    return "no label" if label is None else ", ".join(label) or "nothing ticked"


def dispute(task: TaskView) -> str:
    """As in "cat or dog?", for a task in review."""
    name = next(name for name, verdict in task.questions.items() if verdict.status == "review")
    said = dict.fromkeys(label_text(vote.said[name].label) for vote in task.votes if name in vote.said)
    return " or ".join(said) + "?" if said else "no answer"


def stated(confidence: float, question: Question) -> str:
    """As the annotator saw it; the nearest word, for a mean of words."""
    control = question.confidence
    assert control is not None
    if control.words:
        return min(zip(control.values, control.words, strict=True), key=lambda pair: abs(pair[0] - confidence))[1]
    return f"{confidence:.3g}{'★' * (control.kind == 'Rating')}"


def letters_for(classes: Sequence[str]) -> str:
    """To head narrow columns in place of the classes; empty if their names fit."""
    fits = max(map(len, classes), default=0) <= LONGEST_HEADING and sum(map(len, classes)) <= ALL_HEADINGS
    return "" if fits else ascii_uppercase


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def roughly(number: float) -> float:
    """To two figures, as befits an estimate."""
    return float(f"{number:.2g}")


def with_code(text: str) -> Markup:
    """A message's `commands` in code type."""
    parts = text.split("`")
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts))


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        ago,
        amount,
        counted,
        dispute,
        duration,
        label_text,
        percent,
        roughly,
        stated,
        status_line,
        status_name,
        with_code,
    )
} | {"thousands": "{:,}".format}
