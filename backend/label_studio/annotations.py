"""An annotation as Surelabel stores it, and who wrote each of its versions.

Label Studio keeps only the last version, lets any member overwrite it, and drops the author with their account. The
stored annotation with the same id supplies the rest.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from backend.label_studio.questions import Reading

MIN_EDIT_DELAY_SECONDS = 0.1  # on creation, `updated_at` is a little later than `created_at`


@lru_cache(maxsize=4096)
def _intern_readings(readings: tuple[tuple[str, Reading], ...]) -> dict[str, Reading]:
    return dict(readings)


class Annotation(Struct, array_like=True, gc=False, omit_defaults=True):
    """Stored as a JSON array, so the order of the fields is the schema. A new field goes last, with a default."""

    id: int
    author: int | None
    readings: dict[str, Reading]  # by question; none for a skip, or a Submit that answers nothing
    lead_time: float | None  # seconds spent on it
    skipped: bool
    blank: bool  # its result is null, so Label Studio does not count it toward overlap
    imported: bool
    ground_truth: bool
    created_at: float
    updated_at: float
    writer: int | None = None  # of the current version; None for an import, or if format 1 stored it
    overwritten: tuple[Annotation, ...] = ()  # the versions that another writer replaced, oldest first
    is_lost: bool = False  # a version that was overwritten before it could be read
    overwritten_at: float = 0  # when `writer` first replaced another writer's version

    def __post_init__(self) -> None:
        self.readings = _intern_readings(tuple(self.readings.items()))  # most annotations equal many others

    def list_versions(self) -> tuple[Annotation, ...]:
        """Return the versions, oldest first, each with its writer as `author`."""
        if not self.overwritten:
            return (self,)
        created_at = self.created_at if self.writer == self.author else self.overwritten_at
        return *self.overwritten, replace(self, author=self.writer, created_at=created_at, overwritten=())


class Answer(NamedTuple):
    version: Annotation
    seen_versions: tuple[Annotation, ...] = ()  # those before its writer's edit, oldest first; empty if independent
    is_superseded: bool = False  # its writer has a later version of the same annotation


def list_answers(annotations: Sequence[Annotation]) -> list[Answer]:
    """Return every version of one task's `annotations`."""
    if not any(annotation.overwritten for annotation in annotations):
        return list(map(Answer, annotations))
    histories = [annotation.list_versions() for annotation in annotations]
    edits = [(edit, history[:index]) for history in histories for index, edit in enumerate(history) if index]

    def find_seen_versions(version: Annotation) -> tuple[Annotation, ...]:
        return tuple(
            earlier
            for edit, earlier_versions in edits
            if edit.author == version.author and edit.updated_at <= version.updated_at
            for earlier in earlier_versions
        )

    return [
        Answer(version, find_seen_versions(version), version.author in [later.author for later in history[index:]])
        for history in histories
        for index, version in enumerate(history, 1)
    ]


def is_edit(seconds_after_creation: float, ground_truth: bool) -> bool:
    """Return whether `updated_by` wrote the content, judged without an earlier version to compare with.

    Creating an annotation on someone's behalf, and flagging it as ground truth, set `updated_by` too.
    """
    return seconds_after_creation >= MIN_EDIT_DELAY_SECONDS and not ground_truth


def attribute_versions(fetched: Annotation, stored: Annotation | None) -> Annotation:
    """Return `fetched`, whose `writer` is Label Studio's `updated_by`, with the history that `stored` adds."""
    if stored is None or stored.created_at != fetched.created_at:  # a restored database reuses ids
        return _attribute_without_history(fetched)
    merged = _attribute_with_history(fetched, stored)
    if merged.overwritten and not merged.ground_truth:  # removing the flag removes it from every version
        merged.overwritten = tuple(replace(version, ground_truth=False) for version in merged.overwritten)
    return merged


def _attribute_with_history(fetched: Annotation, stored: Annotation) -> Annotation:
    is_author_deleted = fetched.author is None
    if is_author_deleted:
        fetched = replace(fetched, author=stored.author)
    is_unchanged = fetched.updated_at == stored.updated_at or _get_content(fetched) == _get_content(stored)
    if is_unchanged and stored.writer is None and not stored.imported:  # stored by format 1
        return _attribute_without_history(replace(fetched, writer=fetched.writer or fetched.author, imported=False))
    if is_unchanged or (fetched.writer is None and stored.imported):
        fetched = replace(fetched, writer=stored.writer, imported=stored.imported)
    elif fetched.writer is None and is_author_deleted:
        fetched = replace(fetched, writer=fetched.author, imported=False)
    versions = stored.list_versions()
    if is_unchanged or fetched.writer in (stored.writer, versions[-1].author):
        return replace(fetched, overwritten=stored.overwritten, overwritten_at=stored.overwritten_at)
    return replace(fetched, overwritten=versions, overwritten_at=fetched.updated_at)


def _attribute_without_history(fetched: Annotation) -> Annotation:
    if fetched.writer in (None, fetched.author):
        return fetched
    if not is_edit(fetched.updated_at - fetched.created_at, fetched.ground_truth):
        return replace(fetched, writer=fetched.author)
    lost = replace(fetched, readings={}, lead_time=None, skipped=False, updated_at=fetched.created_at, is_lost=True)
    return replace(fetched, overwritten=(replace(lost, writer=fetched.author),), overwritten_at=fetched.updated_at)


def _get_content(annotation: Annotation) -> tuple[object, ...]:
    """The editor adds to `lead_time` with every Update; the ground-truth star does not."""
    return annotation.readings, annotation.skipped, annotation.lead_time
