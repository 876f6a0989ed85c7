"""Work out from a file's columns what was asked, where no labeling config says so."""

from collections.abc import Mapping, Sequence
from itertools import chain

from backend.errors import SurelabelError
from backend.files.confidence import find_scale
from backend.files.flags import Flags
from backend.label_studio.answer_columns import as_control, is_confidence, is_filled
from backend.label_studio.confidence_pairing import pair_up
from backend.label_studio.labeling_config import NO_CONTROL
from backend.label_studio.question_control import LARGE_TAXONOMY
from backend.label_studio.questions import Question
from backend.label_studio.results import VALUE_KEYS, path_of
from backend.sheet import Cell, Column, Sheet, as_label
from backend.wording import listed
from strategies.limits import MOST_CLASSES, MOST_OPTIONS


def column_name(sheet: Sheet, name: str) -> str | None:
    """As the file spells it."""
    return next(
        (key for key in (name, *sheet.columns) if key in sheet.columns and key.casefold() == name.casefold()), None
    )


def find_questions(sheet: Sheet, flags: Flags, notes: list[str]) -> list[Question]:
    """Their classes are those that occur, and may be too few until gold adds to them."""
    unread = dict(sheet.unread)
    given = [
        None if name.casefold() == NO_CONTROL else _named(sheet, name, "--confidence") for name in flags.confidence
    ]
    chosen = list(dict.fromkeys(_named(sheet, name, "--label") for name in flags.label))
    if both := [name for name in chosen if name in given]:
        raise SurelabelError(f'--label and --confidence both name "{both[0]}". Give each a column of its own.')
    others = {name: column for name, column in sheet.columns.items() if name not in (*chosen, *given)}
    # A plain table's label is known by its heading, whatever its values.
    scales = [
        name for name, column in others.items() if is_confidence(name, column) and (sheet.is_export or name != "label")
    ]
    if not chosen:
        chosen = _usable(sheet, {name: others[name] for name in sorted(others) if name not in scales}, unread)
    paired = _paired(sheet, chosen, given, scales)
    controls = {name: find_scale(sheet, name, flags.confidence_order) for name in set(paired) if name}
    if flags.confidence_order and not any(control and control.words for control in controls.values()):
        raise SurelabelError("--confidence-order needs a confidence that is given in words. Name it with --confidence.")
    if not flags.label:
        notes += [f'"{name}" is not read: it holds {what}.' for name, what in unread.items()]
    questions = [_question(sheet, name) for name in chosen]
    return [
        question.model_copy(update={"confidence": controls[scale] if scale else None})
        for question, scale in zip(questions, paired, strict=True)
    ]


def _named(sheet: Sheet, name: str, flag: str) -> str:
    if name in sheet.unread:
        raise SurelabelError(f'"{name}" in {sheet.name} holds {sheet.unread[name]}. Give {flag} another control.')
    if (found := column_name(sheet, name)) is None:
        fields = list(dict.fromkeys(chain(sheet.columns, *list(sheet.data.values())[:1])))
        raise SurelabelError(
            f'{sheet.name} has no answers under "{name}", which {flag} names. It has: {listed(fields)}.'
        )
    return found


def _usable(sheet: Sheet, columns: Mapping[str, Column], unread: dict[str, str]) -> list[str]:
    """Where there is a choice, not those that few annotations answer, or that all answer alike."""
    names = list(columns)
    for fault, is_fit in (
        ("numbers (if they are the confidence, name it with --confidence)", lambda column: column.kind != "Number"),
        ("the same answer throughout", lambda column: len(_classes(column.cells)) > 1),
        ("answers in under half of the rows (--label overrules)", lambda column: is_filled(column.cells)),
    ):
        if fit := [name for name in names if is_fit(columns[name])]:
            unread |= {name: fault for name in names if name not in fit}
            names = fit
    if not names:
        held = "; ".join(f'"{name}" holds {what}' for name, what in unread.items())
        raise SurelabelError(
            f"{sheet.name} has no answers that can be read{': ' * bool(held)}{held[:300]}. "
            "It needs Choices, Taxonomy, Pairwise or Rating answers about whole tasks."
        )
    return names


def _paired(sheet: Sheet, chosen: list[str], given: list[str | None], scales: list[str]) -> list[str | None]:
    if len(given) in (1, len(chosen)):
        return given * (len(chosen) // len(given))
    if given:
        raise SurelabelError(f"Give --confidence one name, or a name or none for each of: {listed(chosen)}.")
    tags = {name: as_control(name, column) for name, column in sheet.columns.items()}
    asked = [tag for name, tag in tags.items() if name not in scales]
    found = pair_up([tags[name] for name in chosen], [tags[name] for name in scales], asked, list(tags.values()))
    return [tag.name if tag else None for tag in found]


def _classes(cells: Sequence[Cell]) -> list[str]:
    return sorted(set(chain(*map(as_label, set(cells) - {""}))))


def _question(sheet: Sheet, name: str) -> Question:
    column = sheet.columns[name]
    classes, sets = _classes(column.cells), [cell for cell in set(column.cells) if isinstance(cell, tuple)]
    multiple = any(sets) or (bool(sets) and not sheet.is_export)
    if multiple and len(classes) > LARGE_TAXONOMY and column.kind == "Taxonomy":
        multiple = False  # as in a connected project, only answers with one path count
    if len(classes) > (most := MOST_OPTIONS if multiple else MOST_CLASSES):
        raise SurelabelError(
            f'{sheet.name} has {len(classes):,} different labels under "{name}", such as "{classes[0][:40]}", and the '
            f"limit is {most}. Name the column of classes with --label."
        )
    return Question(
        name=name,
        to_name=column.to_name,
        kind=next((kind for kind in VALUE_KEYS if kind == column.kind), "Choices"),
        classes=tuple(classes),
        paths=tuple(map(path_of, classes)) if column.nested else (),
        multiple=multiple,
        optional=multiple and sheet.is_export,  # the editor writes nothing where nothing is ticked
    )
