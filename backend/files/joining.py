"""Join several files of answers into one job."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations
from pathlib import Path

from backend.errors import SurelabelError
from backend.files.flags import Flags
from backend.files.matching import match_tasks
from backend.label_studio.answer_columns import is_confidence
from backend.sheet import Cell, Column, Sheet
from backend.wording import listed


def short_names(paths: Sequence[Path]) -> list[str]:
    """What each file is called in the names of people and tasks."""
    for first, second in combinations(paths, 2):
        if first.resolve() == second.resolve():
            raise SurelabelError(f"{second} is given twice. Give each file once.")
    stems = [path.stem for path in paths]
    return stems if len(set(stems)) == len(stems) else list(map(str, paths))


def join(sheets: Sequence[Sheet], names: Sequence[str], flags: Flags) -> Sheet:
    """In plain tables, names are the user's own. In exports, ids hold only within one file."""
    if len(sheets) == 1:
        return sheets[0]
    _check_alike(sheets)
    notes = [note for sheet in sheets for note in sheet.notes]
    if sheets[0].is_export:
        renamings = match_tasks(sheets, names, flags.match, notes)
        sheets = [_renamed(sheet, renaming) for sheet, renaming in zip(sheets, renamings, strict=True)]
        sheets = sheets if flags.same_people else _people_apart(sheets, names, notes)
    controls = {name: column for sheet in sheets for name, column in sheet.columns.items()}
    return Sheet(
        name=listed([sheet.name for sheet in sheets]),
        tasks=list(dict.fromkeys(chain(*(sheet.tasks for sheet in sheets)))),
        task=list(chain(*(sheet.task for sheet in sheets))),
        annotator=list(chain(*(sheet.annotator for sheet in sheets))),
        columns={name: replace(column, cells=list(_cells(sheets, name))) for name, column in controls.items()},
        file=list(chain(*(sheet.file for sheet in sheets))),
        line=list(chain(*(sheet.line for sheet in sheets))),
        saved=list(chain(*(sheet.saved for sheet in sheets))),
        data={task: data for sheet in reversed(sheets) for task, data in sheet.data.items()},
        cancelled=sum(sheet.cancelled for sheet in sheets),
        unread={name: kind for sheet in sheets for name, kind in sheet.unread.items()},
        notes=list(dict.fromkeys([*notes, *_overlaps(sheets)])),
    )


def _check_alike(sheets: Sequence[Sheet]) -> None:
    asked = [{name for name, column in sheet.columns.items() if not is_confidence(name, column)} for sheet in sheets]
    for (first, first_asks), (second, second_asks) in combinations(zip(sheets, asked, strict=True), 2):
        if first.is_export != second.is_export:
            raise SurelabelError(
                f"Of {first.name} and {second.name}, one is an export and one a plain table, so their tasks cannot be "
                "matched. Give files of one kind."
            )
        if first_asks and second_asks and first_asks.isdisjoint(second_asks):
            raise SurelabelError(
                f"{first.name} answers {listed(sorted(first_asks))}, and {second.name} {listed(sorted(second_asks))}. "
                "Give the control the same name in both."
            )


def _cells(sheets: Sequence[Sheet], name: str) -> Iterator[Cell]:
    for sheet in sheets:
        yield from sheet.columns.get(name, Column([""] * len(sheet.task))).cells


def _renamed(sheet: Sheet, names: dict[str, str]) -> Sheet:
    return replace(
        sheet,
        tasks=[names[task] for task in sheet.tasks],
        task=[names[task] for task in sheet.task],
        data={names[task]: data for task, data in sheet.data.items()},
    )


def _people_apart(sheets: Sequence[Sheet], names: Sequence[str], notes: list[str]) -> list[Sheet]:
    """Everyone who runs a Label Studio of their own is its user 1. An e-mail address is one person everywhere."""
    teams = [set(sheet.annotator) for sheet in sheets]
    shared = {person for person, files in Counter(chain(*teams)).items() if files > 1 and "@" not in person}
    if not shared:
        return list(sheets)
    notes.append(
        f"User ids that are in several files count as different people: {listed(sorted(shared))}. "
        "If the files come from one Label Studio, give --same-people."
    )
    for first, second in combinations(sheets, 2):
        if copies := sum(bool(moment) for moment, _ in set(first.saved).intersection(second.saved)):
            notes.append(
                f"Annotations with the same id and time in {first.name} and {second.name}: {copies:,}. If one file is "
                "a copy of the other, they count twice: leave it out, or give --same-people."
            )
    taken, apart = set(chain(*teams)), []
    for sheet, name, team in zip(sheets, names, teams, strict=True):
        alone = len(team) == 1 and name not in taken
        people = {person: name if alone else f"{name}:{person}" for person in team & shared}
        apart.append(replace(sheet, annotator=[people.get(person, person) for person in sheet.annotator]))
    return apart


def _overlaps(sheets: Sequence[Sheet]) -> Iterator[str]:
    first_in: dict[tuple[str, str], str] = {}
    for sheet in sheets:
        for pair in zip(sheet.task, sheet.annotator, strict=True):
            if first_in.setdefault(pair, sheet.name) != sheet.name:
                yield (
                    f'"{pair[1]}" answers task "{pair[0]}" in both {first_in[pair]} and {sheet.name}. If those are '
                    "two people or two tasks, give them different names."
                )
                return
