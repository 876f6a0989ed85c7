"""Read Label Studio's full JSON export."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any

from msgspec import Raw, Struct, json

from backend.errors import SurelabelError
from backend.label_studio.annotations import is_edit
from backend.label_studio.export_values import Value, name_the_unknown, read_exported
from backend.sheet import Cell, Column, Sheet


class _Item(Struct, gc=False):
    from_name: str | None = None  # a relation has none
    to_name: str | None = None
    value: Raw = Raw(b"null")
    item_index: int | None = None


class _User(Struct, gc=False):
    id: int | None = None
    email: str | None = None


class _Annotation(Struct, gc=False):
    id: int = 0
    completed_by: int | str | _User | None = None  # Enterprise names the user
    result: list[_Item | list[Any] | str | float | None] | dict[str, Any] | str | None = None  # stored unchecked
    updated_by: int | str | _User | None = None
    was_cancelled: bool = False
    ground_truth: bool = False
    created_at: str | None = None
    updated_at: str | None = None

    def is_overwritten(self) -> bool:
        """Return whether someone other than its author wrote the content."""
        if self.updated_by is None or self.updated_by == self.completed_by:
            return False
        author_id, editor_id = _get_id(self.completed_by), _get_id(self.updated_by)
        if author_id == editor_id or (self.completed_by is not None and type(author_id) is not type(editor_id)):
            return False  # the same user, or two that cannot be compared
        try:
            age = datetime.fromisoformat(self.updated_at or "") - datetime.fromisoformat(self.created_at or "")
        except ValueError, TypeError:
            return False
        return is_edit(age.total_seconds(), self.ground_truth)


def _get_id(user: int | str | _User | None) -> int | str | None:
    return user.id if isinstance(user, _User) else user


def _get_name(user: int | str | _User | None) -> str:
    return str((user.email or user.id if isinstance(user, _User) else user) or "")


def _name_writers(annotations: Sequence[_Annotation], edited_rows: Sequence[int]) -> list[str]:
    """Return the user who wrote each annotation."""
    names = [_get_name(annotation.completed_by) for annotation in annotations]
    if not edited_rows:
        return names
    names_by_id = {_get_id(annotation.completed_by): name for annotation, name in zip(annotations, names, strict=True)}
    for row in edited_rows:
        editor = annotations[row].updated_by
        names[row] = names_by_id.get(_get_id(editor)) or _get_name(editor)
    return names


class _Task(Struct, gc=False):
    data: dict[str, Any]
    id: int | str | None = None
    annotations: list[_Annotation] = []


def read_json_export(name: str, text: str) -> Sheet:
    tasks: dict[str, dict[str, Any]] = {}
    task, annotations, cancelled = list[str](), list[_Annotation](), 0
    for place, exported in enumerate(json.decode(text, type=list[_Task]), 1):
        id = str(place if exported.id is None else exported.id)
        if tasks.setdefault(id, exported.data) != exported.data:
            raise SurelabelError(f"{name} has two tasks with the id {id}. Give each project's export as its own file.")
        given = [annotation for annotation in exported.annotations if not annotation.was_cancelled]
        cancelled += len(exported.annotations) - len(given)
        task += [id] * len(given)
        annotations += given
    columns, unread = _columns(annotations)
    edited_rows = [row for row, annotation in enumerate(annotations) if annotation.is_overwritten()]
    saved = [(annotation.updated_at or annotation.created_at or "", annotation.id) for annotation in annotations]
    for row in edited_rows:  # sorts first, so that the editor's own annotation of the task prevails
        saved[row] = "", annotations[row].id
    note = f"Annotations that another user overwrote, counted as that user's answers: {len(edited_rows):,}."
    return Sheet(
        name=name,
        tasks=list(tasks),
        task=task,
        annotator=list(name_the_unknown(task, _name_writers(annotations, edited_rows))),
        columns=columns,
        file=[name] * len(task),
        line=[0] * len(task),
        saved=saved,
        data=tasks,
        cancelled=cancelled,
        unread=unread,
        notes=[note] if edited_rows else [],
    )


def _columns(annotations: Sequence[_Annotation]) -> tuple[dict[str, Column], dict[str, str]]:
    @cache
    def read(value: bytes, is_per_item: bool) -> Value:
        return read_exported(None if is_per_item else json.decode(value))

    columns, cells, unread = dict[str, Column](), dict[str, list[Cell]](), dict[str, str]()
    for row, annotation in enumerate(annotations):
        for item in annotation.result if isinstance(annotation.result, list) else ():
            if not isinstance(item, _Item) or not (control := item.from_name):
                continue
            value = read(bytes(item.value), item.item_index is not None)
            if not value.is_read:
                unread[control] = value.kind
                continue
            if control not in columns:
                cells[control] = [""] * len(annotations)
                columns[control] = Column(cells[control], value.kind, item.to_name or "", value.nested)
            cells[control][row] = value.cell
    return columns, {control: kind for control, kind in unread.items() if control not in columns}
