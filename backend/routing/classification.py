"""What each answer to a task counts as."""

from collections.abc import Callable, Collection, Sequence
from enum import IntEnum

import numpy as np

from backend.label_studio.annotations import Answer, list_answers
from backend.label_studio.questions import Question, Reading
from backend.label_studio.records import Task
from backend.store.settings import Settings
from strategies.job import NONE


class Kind(IntEnum):
    VOTE = 0
    GOLD = 1  # a reviewer's answer to a task that was put to them
    DECLINED = 2  # their skip of such a task
    TRUSTED = 3  # flagged as ground truth, in a project whose lead said to trust the flag
    VOID = 4  # a skip, an empty Submit, or an answer that its author has since replaced
    COPIED = 5  # it repeats the labels of an answer that its writer had seen, so it is no evidence


def entry_type(questions: int) -> np.dtype:
    return np.dtype(
        [
            ("annotation", "i8"),
            ("task", "i8"),
            ("person", "i8"),  # a user id; below zero for imported votes that are nobody's own
            ("kind", "i8"),
            ("label", "i8", (questions,)),  # NONE for a question left unanswered
            ("confidence", "f8", (questions,)),
            ("made_at", "f8"),  # NaN for an import
            ("lead_time", "f8"),  # NaN if it is not known
            ("independent", "i8"),  # 0 if its writer had a colleague's answer in the editor; 8 bytes keep alignment
        ]
    )


Entry = tuple[int, int, int, int, tuple[int, ...], tuple[float, ...], float, float, bool]
type Readings = tuple[tuple[str, Reading], ...]
type Encoded = tuple[tuple[int, ...], tuple[float, ...]]  # the labels and the confidences, by question


def encode_readings(questions: Sequence[Question], readings: Readings) -> Encoded:
    labels, confidences = [], []
    for question in questions:
        reading = dict(readings).get(question.name)
        number = question.number(reading.label) if reading else None
        labels.append(NONE if number is None else number)
        confidences.append(np.nan if reading is None or reading.confidence is None else reading.confidence)
    return tuple(labels), tuple(confidences)


def classify_answers(
    task: Task, settings: Settings, asked: Collection[tuple[int, int]], encode: Callable[[Readings], Encoded]
) -> tuple[list[Entry], dict[int, set[int]]]:
    """Return an entry for each version of each annotation, and by user the annotations that cost money."""
    answers = [(answer, *encode(tuple(answer.version.readings.items()))) for answer in list_answers(task.annotations)]
    votes = [
        answer
        for answer, labels, _ in answers
        if max(labels) != NONE and not answer.is_superseded and not _is_trusted(answer, settings)
    ]
    # A user has one vote a task: their last independent one. But an import puts the importer's name on every
    # annotation that names no author, so further imported ones count as votes of unknown users.
    votes.sort(key=lambda answer: (not answer.version.imported, not answer.seen_versions, answer.version.updated_at))
    counted_ids = {vote.version.author: vote.version.id for vote in votes}
    entries, chargeable, unknown_user = list[Entry](), dict[int, set[int]](), 0
    for answer, labels, confidences in answers:
        version, user, has_label = answer.version, answer.version.author, max(labels) != NONE
        is_review = (task.id, user) in asked and not version.imported
        is_new_work = not version.imported and version.created_at > settings.connected_at
        if is_new_work and (has_label or version.is_lost) and user is not None:
            chargeable.setdefault(user, set()).add(version.id)
        if answer.is_superseded:
            kind = Kind.VOID
        elif not has_label:
            kind = Kind.DECLINED if is_review else Kind.VOID
        elif _is_trusted(answer, settings):
            kind = Kind.TRUSTED
        elif user is not None and counted_ids[user] == version.id:
            kind = Kind.GOLD if is_review else Kind.VOTE
        elif user is None or version.imported:
            unknown_user -= 1
            kind, user = Kind.VOTE, unknown_user
        else:
            kind = Kind.VOID
        if kind == Kind.VOTE and answer.seen_versions:
            kind, (labels, confidences) = _discount_copies(answer, encode)
        made_at, lead_time = np.nan if version.imported else version.created_at, version.lead_time or np.nan
        user = NONE if user is None else user
        entries.append(
            (version.id, task.id, user, kind, labels, confidences, made_at, lead_time, not answer.seen_versions)
        )
    return entries, chargeable


def _is_trusted(answer: Answer, settings: Settings) -> bool:
    """The flag stays on an overwritten annotation. It applies to the user who had it first, and to reviewers."""
    version = answer.version
    if not (settings.options.trust_ground_truth and version.ground_truth):
        return False
    first_flagged = next((seen for seen in answer.seen_versions if seen.ground_truth), version)
    return version.author in (first_flagged.author, *settings.reviewers)


def _discount_copies(answer: Answer, encode: Callable[[Readings], Encoded]) -> tuple[Kind, Encoded]:
    """The editor was filled with earlier versions, so a value is evidence only for the user who gave it first."""
    versions = (*answer.seen_versions, answer.version)
    labels, confidences = zip(*(encode(tuple(version.readings.items())) for version in versions), strict=True)
    is_same_author = [version.author == answer.version.author for version in versions]
    original_labels = _mask_copies(labels, is_same_author, NONE)
    if max(original_labels) == NONE:
        return Kind.COPIED, (labels[-1], confidences[-1])
    return Kind.VOTE, (original_labels, _mask_copies(confidences, is_same_author, np.nan))


def _mask_copies[Value](rows: Sequence[Sequence[Value]], is_same_author: list[bool], mask: Value) -> tuple[Value, ...]:
    """Return the last of `rows`, with `mask` for each value that first occurs in another author's row."""
    return tuple(column[-1] if is_same_author[column.index(column[-1])] else mask for column in zip(*rows, strict=True))
