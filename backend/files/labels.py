"""The formats of the product's result. Each comes as a stream of lines."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

from backend.files.output import csv_lines, write_lines
from backend.files.results import Outcome, Results, Verdict, Vote
from backend.label_studio.predictions import importable_task, prediction
from backend.label_studio.questions import Label
from strategies.job import Status

_DIGITS = 4
_fixed = f"%.{_DIGITS}f".__mod__
_STATUS_NAMES = {status: status.name.lower() for status in Status}
_readable_json = json.JSONEncoder(ensure_ascii=False).encode


def as_csv(results: Results) -> Iterator[str]:
    header, several = ["task", "label", "certainty", "status", "answers"], len(results.questions) > 1
    for question in results.questions:
        columns = ["label", "certainty", "status"] * several + ["votes"] + [f"p({name})" for name in question.classes]
        header += [f"{question.name}: {column}" for column in columns] if several else columns
    return csv_lines(header, map(_row, results))


def as_json_lines(results: Results) -> Iterator[str]:
    return (json.dumps(_record(outcome)) + "\n" for outcome in results)


def as_label_studio(results: Results) -> Iterator[str]:
    yield "["
    for place, outcome in enumerate(results):
        data = results.data.get(outcome.task) or {"task": str(outcome.task)}
        predictions = [] if outcome.certainty is None else [as_prediction(outcome)]
        yield ("," if place else "") + "\n" + json.dumps(importable_task(data, predictions, _record(outcome)))
    yield "\n]\n"


def as_prediction(outcome: Outcome) -> dict[str, Any]:
    labels = [(verdict.question, verdict.label) for verdict in outcome.verdicts if verdict.label is not None]
    return prediction(labels, round(outcome.certainty or 0, _DIGITS), outcome.by_model)


class Format(NamedTuple):
    suffix: str
    media_type: str
    lines: Callable[[Results], Iterator[str]]
    holds_data: bool = False


FORMATS = {
    "csv": Format(".csv", "text/csv", as_csv),
    "jsonl": Format(".jsonl", "application/jsonl", as_json_lines),
    "label-studio": Format(".json", "application/json", as_label_studio, holds_data=True),
}


def choose_format(name: str | None, out: Path | None) -> Format:
    """By its name, or else by the extension, or else CSV."""
    suffix = out.suffix.lower().replace(".ndjson", ".jsonl") if out else ""
    return FORMATS[name or next((key for key, format in FORMATS.items() if format.suffix == suffix), "csv")]


def write_labels(out: Path | None, results: Results, format: Format) -> None:
    write_lines(out, format.lines(results))


def _row(outcome: Outcome) -> list[str]:
    verdicts, several = outcome.verdicts, len(outcome.verdicts) > 1
    if outcome.certainty is None:
        label = ""
    else:
        label = _readable_json(_labels(outcome)) if several else _label_cell(verdicts[0])
    row = [str(outcome.task), label, _decimal(outcome.certainty), _STATUS_NAMES[outcome.status], str(outcome.answers)]
    for verdict in verdicts:
        if several:
            row += _label_cell(verdict), _decimal(verdict.certainty), _STATUS_NAMES[verdict.status]
        row.append("; ".join(map(_vote_text, verdict.votes, repeat(verdict.question.multiple))))
        row += map(_fixed, verdict.probabilities) if verdict.probabilities else [""] * len(verdict.question.classes)
    return row


def _decimal(number: float | None) -> str:
    return "" if number is None else _fixed(number)


def _label_cell(verdict: Verdict) -> str:
    return "" if verdict.label is None else _text(verdict.label, verdict.question.multiple)


@lru_cache(maxsize=2**14)
def _vote_text(vote: Vote, multiple: bool) -> str:
    who, label, confidence, _ = vote
    return f"{who}: {_text(label, multiple)}{'' if confidence is None else f' ({confidence})'}"


def _text(label: Label, multiple: bool) -> str:
    return _readable_json(label) if multiple else label[0]


def _record(outcome: Outcome) -> dict[str, Any]:
    if len(outcome.verdicts) == 1:
        return {"task": outcome.task, **_verdict_record(outcome.verdicts[0])}
    return {
        "task": outcome.task,
        **_summary(_labels(outcome), outcome.certainty, outcome.status, outcome.answers),
        "questions": {verdict.question.name: _verdict_record(verdict) for verdict in outcome.verdicts},
    }


def _verdict_record(verdict: Verdict) -> dict[str, Any]:
    chances = zip(verdict.question.classes, verdict.probabilities, strict=False)
    return {
        **_summary(_value(verdict, verdict.label), verdict.certainty, verdict.status, len(verdict.votes)),
        "probabilities": {name: round(chance, _DIGITS) for name, chance in chances},
        "votes": [
            {"annotator": who, "label": _value(verdict, label), "confidence": confidence}
            | ({} if independent else {"independent": False})
            for who, label, confidence, independent in verdict.votes
        ],
    }


def _summary(label: object, certainty: float | None, status: Status, answers: int) -> dict[str, Any]:
    certainty = None if certainty is None else round(certainty, _DIGITS)
    return {"label": label, "certainty": certainty, "status": _STATUS_NAMES[status], "answers": answers}


def _labels(outcome: Outcome) -> dict[str, Label | str | None]:
    return {verdict.question.name: _value(verdict, verdict.label) for verdict in outcome.verdicts}


def _value(verdict: Verdict, label: Label | None) -> Label | str | None:
    return label if label is None or verdict.question.multiple else label[0]
