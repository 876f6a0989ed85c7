"""Read a finished job from its files, and optionally the true labels of a sample."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backend.errors import SurelabelError
from backend.files.confidence import confidence_in
from backend.files.flags import Flags
from backend.files.gold import read_gold
from backend.files.joining import join, short_names
from backend.files.limits import check_size
from backend.files.questions import column_name, find_questions
from backend.files.sheets import read_sheet
from backend.files.spelling import look_alikes
from backend.files.table import read_text
from backend.label_studio.form import Form, Shown
from backend.label_studio.labeling_config import NO_CONTROL, parse_form
from backend.label_studio.questions import Question
from backend.sheet import Cell, Sheet, as_label
from strategies.job import NONE, Answers, Ints, Job, Scale, Truth

_BLANK = -2  # beside NONE, which here is an answer that does not fit


@dataclass(frozen=True)
class Recording:
    """A job for each question, and the names behind their numbers."""

    jobs: list[Job]
    questions: list[Question]
    tasks: list[str]  # in the order of the files
    annotators: list[str]  # sorted
    data: Mapping[str, Mapping[str, Any]]  # by task, from an export
    shown: Sequence[Shown] | None  # known only from a labeling config
    notes: list[str]  # what was left out or looks wrong, for the user

    @property
    def job(self) -> Job:
        """That of the first question."""
        return self.jobs[0]

    @property
    def classes(self) -> list[str]:
        """Of all questions."""
        return [name for question in self.questions for name in question.classes]


def read_recording(*paths: Path, gold: Path | None = None, flags: Flags | None = None) -> Recording:
    flags, names = flags or Flags(), short_names(paths)
    if form := _form(flags):
        scales = [question.confidence.name if question.confidence else NO_CONTROL for question in form.questions]
        flags = replace(flags, label=form.names, confidence=scales)
    sheets = [
        read_sheet(path, flags, name if len(paths) > 1 else None) for path, name in zip(paths, names, strict=True)
    ]
    sheet = join(sheets, names, flags).oldest_first()
    notes = [*sheet.notes, *([f"Cancelled annotations left out: {sheet.cancelled:,}."] if sheet.cancelled else [])]
    if not sheet.task:
        raise SurelabelError(f"{sheet.name} has no answers. It needs an annotation, or a row with a label, for each.")
    questions = list(form.questions) if form else find_questions(sheet, flags, notes)
    true_labels: list[dict[str, Cell]] = [{} for _ in questions]
    if gold:
        questions, true_labels = read_gold(gold, set(sheet.tasks), questions, form is None, notes)
    may_be_empty = form.may_be_empty if form else all(question.optional for question in questions)
    labels = _labels(sheet, questions, may_be_empty, notes)
    rows = np.flatnonzero((labels != NONE).any(axis=0))
    annotators = sorted(set(map(sheet.annotator.__getitem__, rows.tolist())))
    check_size(len(sheet.tasks), len(annotators))
    task, annotator = _numbered(sheet.task, sheet.tasks), _numbered(sheet.annotator, annotators)
    kept = rows[_last_answers((task * len(annotators) + annotator)[rows])]
    if repeats := len(rows) - len(kept):
        notes.append(f"Repeated answers left out: {repeats:,}. A person's last answer to a task counts.")
    spellings = [("labels", question.classes) for question in questions]
    for what, spelled in (*spellings, ("annotators", annotators), ("tasks", sheet.tasks)):
        if alike := look_alikes(spelled):
            notes.append(f'"{alike[0]}" and "{alike[1]}" count as two {what}. If they are one, spell them the same.')
    keys, jobs = np.array([_key(name) for name in sheet.tasks], np.int64), []
    for question, label, truth in zip(questions, labels, true_labels, strict=True):
        confidence, scale = np.full(len(task), np.nan), None
        if control := question.confidence:
            confidence = _mapped(_cells(sheet, control.name), partial(confidence_in, control), np.float64)
            scale = Scale(control.low, control.high, control.is_probability)
        answers = Answers(task, annotator, label, confidence).take(kept[label[kept] != NONE])
        known = _truth(question, truth, sheet.tasks)
        jobs.append(Job(keys, len(annotators), len(question.classes), answers, scale, known, question.multiple))
    return Recording(jobs, questions, sheet.tasks, annotators, sheet.data, form.shown if form else None, notes)


def _form(flags: Flags) -> Form | None:
    if flags.config is None:
        return None
    return parse_form(read_text(flags.config), flags.label, flags.confidence, flags.confidence_order)


def _labels(sheet: Sheet, questions: Sequence[Question], may_be_empty: bool, notes: list[str]) -> Ints:
    """(questions, rows). A blank is an answer to an optional question, unless the whole annotation is blank."""
    labels = np.array([_mapped(_cells(sheet, each.name), partial(_number, each), np.int64) for each in questions])
    empty = (labels == _BLANK).all(axis=0) & (not (may_be_empty and sheet.is_export))
    for question, row in zip(questions, labels, strict=True):
        if len(unfit := np.flatnonzero(row == NONE)):
            example = ", ".join(as_label(_cells(sheet, question.name)[int(unfit[0])]))[:80]
            notes.append(f'Answers that do not fit "{question.name}" left out: {len(unfit):,}, such as "{example}".')
        blank, rows = question.read([]), row == _BLANK
        row[rows] = NONE
        if blank:
            row[rows & ~empty] = question.number(blank.label)
        if (row == NONE).all():
            raise SurelabelError(f'{sheet.name} has no answers that fit "{question.name}". Check --label and --config.')
        if len(question.classes) < 2 and not question.multiple:
            raise SurelabelError(
                f'{sheet.name} has only one label under "{question.name}": "{question.classes[0][:40]}". '
                "There must be at least two classes."
            )
    if empty.any():
        what = "Annotations" if sheet.is_export else "Rows"
        notes.append(f"{what} with an empty label left out: {int(empty.sum()):,}.")
    return labels


def _cells(sheet: Sheet, name: str) -> Sequence[Cell]:
    return sheet.columns[found].cells if (found := column_name(sheet, name)) else [""] * len(sheet.task)


def _number(question: Question, cell: Cell) -> int:
    if not cell and (cell == "" or not question.multiple):
        return _BLANK
    number = question.number(as_label(cell))
    return NONE if number is None else number


def _truth(question: Question, labels: Mapping[str, Cell], tasks: Sequence[str]) -> Truth:
    truth, checked = Truth.unknown(len(tasks)), _numbered(list(labels), tasks)
    truth.label[checked] = [_number(question, cell) for cell in labels.values()]
    truth.supplied[:] = truth.label != NONE
    return truth


def _mapped(cells: Sequence[Cell], read: Callable[[Any], float], kind: type) -> NDArray[Any]:
    values = {cell: read(cell) for cell in set(cells)}
    return np.fromiter(map(values.__getitem__, cells), kind, len(cells))


def _numbered(cells: Sequence[str], names: Sequence[str]) -> Ints:
    numbers = dict(zip(names, count()))
    return np.fromiter(map(numbers.get, cells, repeat(NONE)), np.int64, len(cells))


def _last_answers(pairs: Ints) -> Ints:
    """The rows where each value occurs for the last time, in order."""
    return np.sort(len(pairs) - 1 - np.unique(pairs[::-1], return_index=True)[1])


def _key(task: str) -> int:
    return int.from_bytes(hashlib.blake2b(task.encode(), digest_size=8).digest()) >> 1
