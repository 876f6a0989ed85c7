"""The values of controls, as every kind of export holds them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from backend.label_studio.results import read_value
from backend.sheet import Cell, as_cell

REGIONS, OTHER = "spans or boxes, which are not supported", "no choice about the whole task"


class Value(NamedTuple):
    kind: str  # a control's tag; or, for what cannot be read, REGIONS or OTHER
    cell: Cell = ""
    nested: bool = False

    @property
    def is_read(self) -> bool:
        return self.kind not in (REGIONS, OTHER)


def read_exported(value: Any) -> Value:
    if not isinstance(value, dict):
        return Value(OTHER)
    if picked := read_value(value):
        nested = picked.kind == "Taxonomy" or any(isinstance(pick, list) for pick in value.get("choices", ()))
        return Value(picked.kind, as_cell(picked.label), nested)
    if value.keys() == {"number"}:
        return Value("Number", "" if value["number"] is None else str(value["number"]))
    return Value(REGIONS if any(key.endswith("labels") or key in ("start", "x") for key in value) else OTHER)


def name_the_unknown(task: Sequence[str], annotator: Sequence[str]) -> Iterator[str]:
    """An annotation outlives its author's account. Two such on one task are taken to be two people's."""
    seen: Counter[str] = Counter()
    for name, person in zip(task, annotator, strict=True):
        if not person:
            seen[name] += 1
        yield person or f"unknown {seen[name]}"
