"""The flags that say how a job is run. They arrive as text, so that `Rules` alone judges them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from backend.errors import SurelabelError
from strategies import defaults
lazy from backend.files.prices import read_prices


def _flag(panel: str, metavar: str, help: str) -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False, rich_help_panel=panel)


Target = Annotated[str | None, _flag("Options", "C", f"The certainty that closes a task. At first {defaults.TARGET}.")]
MaxAnswers = Annotated[str | None, _flag("Options", "N", f"The most for one task. At first {defaults.MAX_ANSWERS}.")]

Budget = Annotated[str | None, _flag("Money", "AMOUNT", "The most to spend in all, or 'none'.")]
Price = Annotated[
    list[str] | None,
    _flag("Money", "[NAME=]AMOUNT", "Of one answer: one person's, or the others'. At first 1. Repeat it."),
]
Prices = Annotated[Path | None, _flag("Money", "FILE", "A table of annotator, price and, if any, cap.")]
PriceByAccuracy = Annotated[str | None, _flag("Money", "AMOUNT", "Those not named cost this times their accuracy.")]
Cap = Annotated[list[str] | None, _flag("Money", "[NAME=]N", "The most answers from a person, or 'none'. Repeat it.")]

Strategy = Annotated[str | None, _flag("Strategy", "NAME", f"One of {', '.join(defaults.STRATEGIES)}.")]
Selection = Annotated[str | None, _flag("Strategy", "NAME", f"Which tasks first: {', '.join(defaults.SELECTIONS)}.")]
Qualification = Annotated[str | None, _flag("Strategy", "N", "Everyone first answers the same N gold tasks.")]
RoundBudget = Annotated[
    str | None, _flag("Strategy", "AMOUNT", f"For batch, rr, rb and rw. At first {defaults.ROUND_BUDGET:g}.")
]
Solver = Annotated[str | None, _flag("Strategy", "NAME", f"For batch: {' or '.join(defaults.SOLVERS)}.")]

_PLAIN = "target max_answers budget price_by_accuracy strategy selection qualification round_budget solver"


def rule_changes(flags: Mapping[str, Any]) -> dict[str, Any]:
    """What `Rules.changed` takes, from a command's parameters."""
    changes: dict[str, Any] = {name: _value(flags[name]) for name in _PLAIN.split() if flags.get(name) is not None}
    if flags.get("prices"):
        changes |= read_prices(Path(flags["prices"]))
    for flag in ("price", "cap"):
        given: dict[str, str] = {}
        for text in flags.get(flag) or []:
            name, _, value = map(str.strip, text.rpartition("="))
            if given.setdefault(name.casefold(), value) != value:
                raise SurelabelError(
                    f"--{flag} is given twice for {name or 'everyone'}. Give one value, or use --prices."
                )
            if name:
                changes.setdefault(f"{flag}s", {})[name] = _value(value)
            else:
                changes[flag] = _value(value)
    return changes


def _value(text: str) -> str | None:
    return None if text.casefold() == "none" else text
