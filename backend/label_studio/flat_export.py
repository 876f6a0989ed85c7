"""Read Label Studio's CSV and JSON-MIN exports, which mix the answers with the task data, one row an annotation."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import chain, compress, takewhile
from typing import Any

from msgspec import DecodeError, json

from backend.errors import SurelabelError
from backend.label_studio.answer_columns import find_answers
from backend.label_studio.export_values import OTHER, Value, name_the_unknown, read_exported
from backend.sheet import Column, Sheet

MARKS = ("id", "annotator", "annotation_id")
_BOOKKEEPING = (*MARKS, "created_at", "updated_at", "lead_time", "agreement", "history", "reviews")
_RENAMED_DATA = "_data_"  # before a field that has a control's name
_CONTROL = re.compile(r'\{\s*"choices"|\[\s*\{(\s*"(taxonomy|rating|number|selected)"|.*labels":\s*\[)', re.DOTALL)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT")


def read_min_export(name: str, text: str, named: Collection[str], has_labels: bool) -> Sheet:
    rows = json.decode(text, type=list[dict[str, Any]])
    columns = {key: _as_in_csv([row.get(key) for row in rows]) for key in dict.fromkeys(chain(*rows))}
    data_fields = set(takewhile("id".__ne__, rows[0]))  # the answers are written after the id
    return read_flat_export(name, columns, [0] * len(rows), named, has_labels, data_fields)


def read_flat_export(
    name: str,
    columns: Mapping[str, Sequence[str]],
    lines: Sequence[int],
    named: Collection[str],
    has_labels: bool,
    data_fields: Collection[str] = (),
) -> Sheet:
    """named: the controls that the user named. has_labels: the questions are among them."""
    blank = [""] * len(lines)
    own = {mark: next((key for key in (mark, *columns) if _is(key, mark, columns)), "") for mark in _BOOKKEEPING}
    # A script that saves the file again turns the ids into decimals if some are blank.
    ids, people, annotations = ([cell.removesuffix(".0") for cell in columns.get(own[key], blank)] for key in MARKS)
    updated = columns.get(own["updated_at"], blank)
    if "" in ids:
        raise SurelabelError(f"{name}, line {lines[ids.index('')]}, has no id. Fill it in, or delete the row.")
    annotated = [bool(person or annotation) for person, annotation in zip(people, annotations, strict=True)]
    if not any(annotated):
        raise SurelabelError(f"{name} has no answers. Export the project once it has annotations.")
    task, others = list(compress(ids, annotated)), {key: columns[key] for key in columns if key not in own.values()}
    given = {key: list(compress(cells, annotated)) for key, cells in others.items()}
    controls = {key: column for key, cells in given.items() if (column := _control(cells))}
    unread = {key: column for key, column in controls.items() if isinstance(column, str)}
    unanswered = [not mark for mark in annotated]
    known_data = {*data_fields, *(key for key, cells in others.items() if any(compress(cells, unanswered)))}
    structured = {key: column for key, column in controls.items() if isinstance(column, Column)}
    plain = {key: cells for key, cells in given.items() if key not in controls}
    found = find_answers(name, task, plain, structured, known_data, named, has_labels)
    answers = structured | {key: Column(given[key]) for key in found.choices}
    if mixed := [key for key in answers if any(compress(others[key], unanswered))]:
        found.notes.append(
            f'In {name}, "{mixed[0]}" is both task data and a control, so the data passes for an answer where none was '
            "given. Export the project as JSON."
        )
    unread |= dict.fromkeys(found.texts, OTHER)
    fields = {key.removeprefix(_RENAMED_DATA): others[key] for key in others if key not in answers | unread}
    rows = dict(zip(ids, range(len(ids)), strict=True))
    authors = ["" if person == "None" else person for person in compress(people, annotated)]
    # A spreadsheet may have rewritten the times, so that they no longer sort.
    moments = [moment if _MOMENT.match(moment) else "" for moment in compress(updated, annotated)]
    numbers = [int(id) if id.isdecimal() else 0 for id in compress(annotations, annotated)]
    return Sheet(
        name=name,
        tasks=list(rows),
        task=task,
        annotator=list(name_the_unknown(task, authors)),
        columns={key: answers[key] for key in others if key in answers},
        file=[name] * len(task),
        line=list(compress(lines, annotated)),
        saved=list(zip(moments, numbers, strict=True)),
        data={id: {key: _parsed(cells[row]) for key, cells in fields.items()} for id, row in rows.items()},
        unread=unread,
        notes=found.notes,
    )


def _as_in_csv(values: Sequence[Any]) -> list[str]:
    return [v.strip() if isinstance(v, str) else "" if v is None else json.encode(v).decode() for v in values]


def _is(key: str, mark: str, columns: Collection[str]) -> bool:
    return key in columns and key.casefold().replace(" ", "_") == mark


def _control(cells: Sequence[str]) -> Column | str | None:
    """The column if its cells show that it is a control's; or what it holds instead of a label."""
    distinct = dict.fromkeys(cells)
    if not (values := {cell: _value(cell) for cell in filter(_CONTROL.match, distinct)}):
        return None
    if not (first := next((value for value in values.values() if value.is_read), None)):
        return next(iter(values.values())).kind
    read = {cell: values[cell].cell if cell in values else cell for cell in distinct}  # a lone choice is plain text
    return Column(list(map(read.__getitem__, cells)), first.kind, nested=first.nested)


def _value(cell: str) -> Value:
    value = _parsed(cell)
    return read_exported(value[0] if isinstance(value, list) else value)


def _parsed(cell: str) -> Any:
    if cell.startswith(("[", "{")):
        with suppress(DecodeError, RecursionError):
            return json.decode(cell)
    return cell
