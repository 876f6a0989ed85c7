"""Read `--gold`: a table of `task` and the true label, or a column for each of several questions."""

from collections.abc import Collection, Sequence
from pathlib import Path

from backend.errors import SurelabelError
from backend.files.sheets import read_label
from backend.files.spelling import gist
from backend.files.table import Table
from backend.label_studio.questions import Question
from backend.label_studio.results import VALUE_KEYS, path_of, read_value
from backend.sheet import Cell, as_label
from strategies.limits import MOST_OPTIONS


def read_gold(
    path: Path, tasks: set[str], questions: Sequence[Question], may_add_classes: bool, notes: list[str]
) -> tuple[list[Question], list[dict[str, Cell]]]:
    """The questions, with any classes that only gold has; and for each, the true labels by task."""
    headings = [question.name for question in questions]
    table = Table(path, ("task",), ("label", *headings))
    if len(headings) == 1 and not table.has(headings[0]):
        headings = ["label"]
    if not any(map(table.has, headings)):
        table.require("task", *headings)
    given = [_column(table, heading, question) for heading, question in zip(headings, questions, strict=True)]
    named = set().union(*given)
    if named.isdisjoint(tasks):
        raise SurelabelError(
            f'{path} labels none of the tasks in the answers, such as "{min(tasks)}". Use the same task names in both.'
        )
    if strangers := named - tasks:
        notes.append(f"Gold labels left out, as their tasks are not in the answers: {len(strangers):,}.")
    known = [{task: label for task, label in labels.items() if task in tasks} for labels in given]
    pairs = zip(questions, known, strict=True)
    return [_widened(path, question, labels.values(), may_add_classes, notes) for question, labels in pairs], known


def _column(table: Table, heading: str, question: Question) -> dict[str, Cell]:
    gold: dict[str, Cell] = {}
    if not table.has(heading):
        return gold
    lines, (tasks, cells) = table.cells(table.columns("task", heading))
    spelled = {gist(name): name for name in question.classes}
    for line, task, cell in zip(lines, tasks, cells, strict=True):
        if not cell:
            continue
        label = read_label(cell)
        if not task:
            raise table.fault(line, "has no task. Fill it in, or delete the row")
        if len(as_label(label)) != 1 and not question.multiple:
            raise table.fault(line, f'has {cell[:80]}, and "{question.name}" takes one class. Give just one')
        if gold.setdefault(task, label) != label:
            raise table.fault(line, f'gives task "{task}" a second label, "{cell}". Keep one of them')
        for name in as_label(label):
            if name not in question.classes and gist(name) in spelled:
                raise table.fault(
                    line, f'has "{name}" where the answers have "{spelled[gist(name)]}". Spell them alike'
                )
    return gold


def _widened(path: Path, question: Question, labels: Collection[Cell], may_add: bool, notes: list[str]) -> Question:
    names = {name for label in labels for name in as_label(label)}
    if not (new := sorted(names.difference(question.classes))):
        return question
    if question.kind in ("Rating", "Pairwise"):
        may_add &= all(read_value({VALUE_KEYS[question.kind]: name}) == (question.kind, (name,)) for name in new)
    if len(new) == len(names) or not may_add or (question.multiple and len(new) + len(question.classes) > MOST_OPTIONS):
        raise SurelabelError(
            f"{path} has the labels {', '.join(new[:8])}, and the answers have {', '.join(question.classes[:8])}. "
            "Use the same class names in both."
        )
    notes.append(f"Gold labels that no annotator gave, taken as further classes: {', '.join(new[:8])}.")
    classes = tuple(sorted([*question.classes, *new]))
    return question.model_copy(
        update={"classes": classes, "paths": tuple(map(path_of, classes)) if question.paths else ()}
    )
