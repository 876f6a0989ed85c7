"""A file's answers, column by column, before it is known which columns are the questions."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

Cell = str | tuple[str, ...]  # one value, "" for none; or a set of any other size


@dataclass
class Column:
    cells: Sequence[Cell]
    kind: str = "Choices"  # the control that it comes from
    to_name: str = ""
    nested: bool = False  # its choices are paths


@dataclass
class Sheet:
    """One row an annotation."""

    name: str  # of its files
    tasks: list[str]  # each once, those without a row too
    task: Sequence[str]
    annotator: Sequence[str]
    columns: dict[str, Column]
    file: Sequence[str]
    line: Sequence[int]  # 0 in JSON
    saved: Sequence[tuple[str, int]] = ()  # in an export: when, and the annotation's id
    data: dict[str, dict[str, Any]] = field(default_factory=dict)  # in an export: by task
    cancelled: int = 0
    unread: dict[str, str] = field(default_factory=dict)  # controls that hold no label, and what they hold
    notes: list[str] = field(default_factory=list)

    @property
    def is_export(self) -> bool:
        return bool(self.data)

    def where(self, column: Column, cell: Cell) -> str:
        """The place at which a value first occurs."""
        row = column.cells.index(cell)
        return f"{self.file[row]}, " + (f"line {self.line[row]}" if self.line[row] else f"task {self.task[row]}")

    def oldest_first(self) -> Sheet:
        """A plain table is taken to be in that order."""
        if not self.saved:
            return self
        order = sorted(range(len(self.saved)), key=self.saved.__getitem__)

        def ordered(values: Sequence[Any]) -> list[Any]:
            return list(map(values.__getitem__, order))

        return replace(
            self,
            task=ordered(self.task),
            annotator=ordered(self.annotator),
            columns={name: replace(column, cells=ordered(column.cells)) for name, column in self.columns.items()},
            file=ordered(self.file),
            line=ordered(self.line),
            saved=ordered(self.saved),
        )


def as_cell(label: tuple[str, ...]) -> Cell:
    return label[0] if len(label) == 1 else label


def as_label(cell: Cell) -> tuple[str, ...]:
    return (cell,) if isinstance(cell, str) else cell
