"""Read `--items`: a table of `task` and the columns that describe each task."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from backend.errors import SurelabelError
from backend.features.choice import DECIDING_SHARE
from backend.features.values import as_number
from backend.files.features import Items, Wishes, holds_classes, names_truth
from backend.files.numbers import is_blank, read_number
from backend.files.table import Table
from backend.label_studio.form import Shown
from backend.wording import listed


def read_items(path: Path, tasks: Sequence[str], wishes: Wishes | None = None, classes: Sequence[str] = ()) -> Items:
    wishes = wishes or Wishes()
    table = Table(path, ("task",))
    (task_at,) = table.columns("task")
    described = _rows_by_task(table, task_at, tasks)
    columns: dict[str, Sequence[Any]] = {}
    left_out = {}
    notes: list[str] = []
    for place, (name, cells) in enumerate(zip(table.header, zip(*described.values(), strict=True), strict=True)):
        if place == task_at or not name:  # a column without a name is a row index
            continue
        if name in columns:
            raise SurelabelError(f'{path} has two columns named "{name}". Remove or rename one.')
        if names_truth(name):
            left_out[name] = "would give away the answer"
        else:
            columns[name] = _parsed(table, name, cells, notes)
    data = {task: {name: column[row] for name, column in columns.items()} for row, task in enumerate(described)}
    rows = [data.get(task, {}) for task in tasks]
    choice = wishes.choose([Shown(field=name, tag="Text") for name in columns], rows)
    features = wishes.build(choice, rows)
    notes.insert(0, f"Features: {choice.describe()}." if features is not None else f"{path} has no usable feature.")
    notes += [f'Column "{name}" is left out: it {reason}.' for name, reason in (left_out | choice.left_out).items()]
    named = [field.name for field in choice.fields if field.kind == "category" and not wishes.fields]
    if telling := [name for name in named if holds_classes(name, rows, classes)]:
        notes.append(
            f"Features that hold the names of classes: {listed(telling)}. One that is the true label makes every "
            "figure too good: list the others with --features."
        )
    if missing := [task for task in tasks if task not in described]:
        notes.append(f'Tasks with no row in {path}: {len(missing):,}, such as "{missing[0]}". They count as average.')
    return Items(features, notes, data)


def _rows_by_task(table: Table, task_at: int, tasks: Sequence[str]) -> dict[str, list[str]]:
    wanted = set(tasks)
    described: dict[str, list[str]] = {}
    for line, cells in table.rows():
        if (task := cells[task_at]) in wanted and described.setdefault(task, cells) != cells:
            raise table.fault(line, f'describes task "{task}" a second time, differently. Keep one row a task')
    if not described:
        raise SurelabelError(
            f'{table.path} has none of the tasks in the answers, such as "{tasks[0]}". Use the same task names in both.'
        )
    return described


def _parsed(table: Table, name: str, cells: Sequence[str], notes: list[str]) -> Sequence[Any]:
    """The column as numbers if it mostly holds numbers. The decimal mark is the one that fits the most cells."""
    filled = [cell for cell in cells if not is_blank(cell)]
    # Only a file with semicolons is likely to write a thousand as 1.000.
    if table.delimiter != ";" and None not in (plain := {cell: as_number(cell) for cell in filled}).values():
        return [plain.get(cell) for cell in cells]
    other, numbers = sorted((_reading(filled, mark) for mark in ",."), key=len)
    strays = [cell for cell in filled if cell not in numbers]
    if len(strays) >= (1 - DECIDING_SHARE) * len(filled):
        return [None if is_blank(cell) else cell for cell in cells]
    if other.keys() == numbers.keys() and other != numbers:
        cell = next(cell for cell in numbers if numbers[cell] != other[cell])
        raise SurelabelError(
            f'{table.path}: "{cell}" in column "{name}" could be {numbers[cell]:g} or {other[cell]:g}. '
            "Save the file with commas between cells, decimal points and no thousands separators."
        )
    if strays:
        notes.append(
            f'Cells of "{name}" that are not numbers count as missing: {len(strays):,}, such as "{strays[0][:40]}".'
        )
    return [numbers.get(cell) for cell in cells]


def _reading(cells: Sequence[str], decimal_mark: str) -> dict[str, float]:
    return {cell: number for cell in dict.fromkeys(cells) if (number := read_number(cell, decimal_mark)) is not None}
