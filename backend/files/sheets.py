"""Read one file of answers: an export from Label Studio, or a plain table."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError, json

from backend.errors import SurelabelError
from backend.files.flags import Flags
from backend.files.table import Table, read_text
from backend.label_studio.answer_columns import is_confidence
from backend.label_studio.exports import is_json, read_json
from backend.label_studio.flat_export import MARKS, read_flat_export
from backend.sheet import Cell, Column, Sheet


def read_sheet(path: Path, flags: Flags, owner: str | None) -> Sheet:
    """owner: who gave the answers, if a plain table does not say."""
    text, named = read_text(path), [*flags.label, *flags.scales]
    if is_json(text):
        return read_json(str(path), text, named, bool(flags.label))
    table = Table(path, (), ("task", "label", *MARKS, *flags.label), text)
    if not all(map(table.has, MARKS)) or (table.has("task") and not table.has("lead_time")):
        return _plain_sheet(table, flags, owner)
    names = [name for name in table.header if name]
    if twice := [name for name in names if names.count(name) > 1]:
        raise SurelabelError(f'{path} has two columns named "{twice[0]}". Remove or rename one.')
    lines, columns = table.cells(list(map(table.header.index, names)))
    return read_flat_export(str(path), dict(zip(names, columns, strict=True)), lines, named, bool(flags.label))


def read_label(text: str) -> Cell:
    """A JSON list of names is a set."""
    if text.startswith("["):
        with suppress(DecodeError):
            return tuple(sorted(set(json.decode(text, type=list[str]))))
    return text


def _plain_sheet(table: Table, flags: Flags, owner: str | None) -> Sheet:
    who = ["annotator"] if table.has("annotator") or not owner else []
    labels = _headings(table, flags.label, "label", flags) or {"label": "label"}
    table.require("task", *who, *labels.values(), remedy="" if flags.label else ", or name the label's with --label")
    scales = _scales(table, flags, list(labels.values()))
    headings = labels | scales
    places = table.columns("task", *who, *headings.values())
    lines, (task, *columns) = table.cells(places)
    annotator = columns.pop(0) if who else [owner or ""] * len(task)
    for what, cells in (("task", task), ("annotator", annotator)):
        if "" in cells:
            raise table.fault(lines[cells.index("")], f"has no {what}. Fill it in, or delete the row")
    unused = [name for place, name in enumerate(table.header) if name and place not in places]
    return Sheet(
        name=str(table.path),
        tasks=list(dict.fromkeys(task)),
        task=task,
        annotator=annotator,
        columns={name: Column(_with_sets(cells)) for name, cells in zip(headings, columns, strict=True)},
        file=[str(table.path)] * len(task),
        line=lines,
        notes=[f"Columns not used: {', '.join(unused)[:200]}."] if unused else [],
    )


def _headings(table: Table, names: Sequence[str], usual: str, flags: Flags) -> dict[str, str]:
    """The only control of a labeling config may also go by the usual heading."""
    if flags.config and len(set(names)) == 1 and not table.has(names[0]):
        return {names[0]: usual}
    return {name: name for name in names}


def _scales(table: Table, flags: Flags, labels: Sequence[str]) -> dict[str, str]:
    if flags.confidence:
        scales = _headings(table, flags.scales, "confidence", flags)
        if not flags.config:
            table.require(*scales.values(), remedy=", or change --confidence")
        return {name: heading for name, heading in scales.items() if table.has(heading)}
    taken = table.columns(*labels)
    if len(labels) == 1 and table.column("confidence") not in (None, *taken):
        return {"confidence": "confidence"}
    others = [name for place, name in enumerate(table.header) if place not in taken and flags.label]
    return {name: name for name in others if is_confidence(name, Column(()))}


def _with_sets(cells: list[str]) -> Sequence[Cell]:
    sets = {cell: label for cell in set(cells) if (label := read_label(cell)) != cell}
    return [sets.get(cell, cell) for cell in cells] if sets else cells
