"""Tell answers from task data among the plain columns of a flat export, which does not say which is which."""

from collections.abc import Collection, Mapping, Sequence
from operator import ne
from typing import NamedTuple

from backend.errors import SurelabelError
from backend.label_studio.confidence_tags import asks_confidence
from backend.label_studio.config_tags import Tag
from backend.sheet import Cell, Column
from backend.wording import listed
from strategies.limits import MOST_CLASSES

_USUAL_NAMES = ("label", "labels", "choice", "choices", "sentiment", "intent", "topic")  # in Label Studio's templates
_FEW = 12  # this many different values may be classes, however short the file
_LONGEST = 60  # characters of a class, on average
_RETOUCHED = 0.2  # the most tasks, as a share


class Found(NamedTuple):
    choices: list[str]
    texts: list[str]  # written by annotators
    notes: list[str]


def find_answers(
    file: str,
    task: Sequence[str],
    plain: Mapping[str, Sequence[str]],
    controls: Mapping[str, Column],
    known_data: Collection[str],
    named: Collection[str],
    has_labels: bool,
) -> Found:
    """Task data is the same in all rows of a task. Where that does not decide, a column's name and values do."""
    wanted, last_row = {name.casefold() for name in named}, dict(zip(task, range(len(task)), strict=True))
    last_rows, tasks = list(map(last_row.__getitem__, task)), len(last_row)
    varying = [
        name for name, cells in plain.items() if any(map(ne, cells, map(cells.__getitem__, last_rows), strict=True))
    ]
    varying = [name for name in varying if not _is_retouched(task, plain[name], tasks)]
    choices = [name for name in plain if name.casefold() in wanted or (name in varying and not _is_prose(plain[name]))]
    texts = [name for name in varying if name not in choices]
    columns = {name: Column(cells) for name, cells in plain.items()} | dict(controls)
    has_question = has_labels or any(
        is_filled(columns[name].cells) and columns[name].kind != "Number" and not is_confidence(name, columns[name])
        for name in (*choices, *controls)
    )
    if has_question and len(task) - tasks >= _FEW:  # with that much overlap, any further answer would have varied
        return Found(choices, texts, [])
    maybe = [name for name in plain if name not in (*choices, *texts, *known_data) and _holds_classes(plain[name])]
    choices += [name for name in maybe if is_confidence(name, columns[name])]
    if has_labels:
        return Found(choices, texts, [])
    maybe = [name for name in maybe if name not in choices and is_filled(plain[name])]
    usual = [name for name in maybe if name.casefold() in _USUAL_NAMES]
    maybe = [name for name in maybe if name in usual or len(set(plain[name])) > 1]
    taken = usual if len(usual) == 1 else maybe if len(maybe) == 1 and not has_question else []
    if not (has_question or taken):
        raise SurelabelError(
            f"{file} does not say which column holds the answers, of: {listed(maybe or list(columns))}. "
            "Name it with --label, or export the project as JSON."
        )
    doubts = [name for name in maybe if name not in taken]
    note = f"Taken for task data in {file}: {listed(doubts)}. If one holds answers, list the questions with --label."
    return Found(choices + taken, texts, [note] if doubts else [])


def as_control(name: str, column: Column) -> Tag:
    """The tag that a labeling config would have for the column, so that the same rules find the confidence."""
    control, values = Tag(column.kind, {"name": name}, None), set(column.cells) - {""}
    if len(values) <= _FEW:
        control.children = [Tag("Choice", {"value": value}, control) for value in values if isinstance(value, str)]
    return control


def is_confidence(name: str, column: Column) -> bool:
    return asks_confidence(as_control(name, column))


def is_filled(cells: Sequence[Cell]) -> bool:
    """Whether at least half of the rows have a value."""
    return 2 * cells.count("") <= len(cells)


def _is_retouched(task: Sequence[str], cells: Sequence[str], tasks: int) -> bool:
    """Each task has a value of its own, and few have a second: task data that was edited in some rows."""
    return tasks < len(set(cells)) and len(set(zip(task, cells, strict=True))) <= (1 + _RETOUCHED) * tasks


def _is_prose(cells: Sequence[str]) -> bool:
    return len(set(cells)) > max(_FEW, 0.8 * (len(cells) - cells.count("")))


def _holds_classes(cells: Sequence[str]) -> bool:
    values = set(cells) - {""}
    few = 0 < len(values) <= min(MOST_CLASSES, max(len(cells) / 2, 2))
    return few and sum(map(len, values)) <= _LONGEST * len(values)
