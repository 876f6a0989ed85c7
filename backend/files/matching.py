"""Find the same task in several exports, by its data."""

import json
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Any

from backend.errors import SurelabelError
from backend.label_studio.exports import without_upload_folder
from backend.sheet import Sheet
from backend.wording import listed


def match_tasks(
    sheets: Sequence[Sheet], names: Sequence[str], wanted: Sequence[str], notes: list[str]
) -> list[dict[str, str]]:
    """For each file, its tasks' names in the whole job: the id in the first file that has the task, if that is free."""
    fields = _fields(sheets, wanted)
    keys = [_keys(sheet, fields) for sheet in sheets]
    files_by_key = Counter(chain(*keys))
    if not wanted and len(fields) > 1:
        _check_clear(sheets, fields, len(files_by_key))
    shared = sum(files > 1 for files in files_by_key.values())
    notes.append(f"Matched by {listed(fields)}: {shared:,} of {len(files_by_key):,} tasks are in more than one file.")
    if twins := sum(turn > 0 for _, turn in files_by_key):
        notes.append(f"Tasks with the same data as an earlier one in their file, paired in order: {twins:,}.")
    by_key, taken, renamings = dict[Hashable, str](), set[str](), []
    for sheet, file, its_keys in zip(sheets, names, keys, strict=True):
        for task, key in zip(sheet.tasks, its_keys, strict=True):
            taken.add(by_key.setdefault(key, f"{file}:{task}" if task in taken else task))
        renamings.append({task: by_key[key] for task, key in zip(sheet.tasks, its_keys, strict=True)})
    return renamings


def _fields(sheets: Sequence[Sheet], wanted: Sequence[str]) -> list[str]:
    """Those that every file has, whatever their letter case."""
    held = [{field.casefold() for field in set(chain(*sheet.data.values()))} for sheet in sheets]
    common = sorted(set.intersection(*held))
    if missing := [field for field in wanted if field.casefold() not in common]:
        raise SurelabelError(f'--match names "{missing[0]}", and the files share only: {listed(common) or "nothing"}.')
    if not common:
        raise SurelabelError(
            f"{listed([sheet.name for sheet in sheets])} have no field of task data in common, so their tasks cannot "
            "be matched. Give the field the same name in all."
        )
    return [field.casefold() for field in wanted] or common


def _keys(sheet: Sheet, fields: Sequence[str]) -> list[tuple[tuple[str, ...], int]]:
    """For each task, its data and how many earlier tasks have the same."""
    rows = ({field.casefold(): value for field, value in sheet.data[task].items()} for task in sheet.tasks)
    exact = [tuple(_text(row.get(field)) for field in fields) for row in rows]
    plain = {key: tuple(map(without_upload_folder, key)) for key in exact}
    namesakes, turns, keys = Counter(plain.values()), Counter[Hashable](), []
    for key in exact:  # two uploads of one name may be different files, so neither is matched by it
        keys.append((plain[key] if namesakes[plain[key]] == 1 else key, turns[key]))
        turns[key] += 1
    return keys


def _text(value: Any) -> str:
    """The same from JSON as from CSV."""
    if isinstance(value, list | dict):
        return json.dumps(value, sort_keys=True)
    return "" if value is None else str(value).strip()


def _check_clear(sheets: Sequence[Sheet], fields: Sequence[str], tasks: int) -> None:
    """Stops if one field tells all tasks apart, and yet matches tasks that the other fields do not."""
    if tasks == max(len(sheet.tasks) for sheet in sheets):
        return
    lengths = {}
    for field in fields:
        keys = list(chain(*(_keys(sheet, [field]) for sheet in sheets)))
        if not any(turn for _, turn in keys) and len(set(keys)) < tasks:
            lengths[field] = sum(len(value) for (value,), _ in keys)
    if lengths:
        field = max(lengths, key=lengths.__getitem__)
        raise SurelabelError(
            f'Some tasks have the same "{field}" in several files, and differ in other fields. If they are the same '
            f"tasks, give --match {field}; if not, --match {','.join(fields)}."
        )
