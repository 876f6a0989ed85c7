"""The items of an annotation's result, as Label Studio's editor writes them. No labeling config is needed."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

Kind = Literal["Choices", "Taxonomy", "Pairwise", "Rating"]
Label = tuple[str, ...]  # one class; or, where several may be ticked, any number of them
Path = tuple[str, ...]  # a choice, after those that it is nested in

VALUE_KEYS: dict[Kind, str] = {"Choices": "choices", "Taxonomy": "taxonomy", "Pairwise": "selected", "Rating": "rating"}
_REGION_KEYS = {"start", "ranges", "x", "points", "vertices", "rle", "imageDataURL", "sequence", "chatmessage"}
_SEPARATOR = " > "


class Picked(NamedTuple):
    kind: Kind
    label: Label


def items_in(result: object) -> list[dict[str, Any]]:
    """Label Studio stores results unchecked, so whatever is no item is passed over."""
    items = result if isinstance(result, list) else []
    return [item for item in items if isinstance(item, dict) and isinstance(item.get("value"), dict)]


def read_item(item: object) -> Picked | None:
    """What one item says of the whole task. None for a span, a box, a text, or an answer about one of those."""
    if isinstance(item, dict) and isinstance(item.get("value"), dict) and item.get("item_index") is None:
        return read_value(item["value"])
    return None


def read_value(value: Mapping[str, Any]) -> Picked | None:
    """The same from an item's `value`. The label is sorted, and empty where nothing is picked."""
    kind = next((kind for kind, key in VALUE_KEYS.items() if key in value), None)
    if kind is None or not _REGION_KEYS.isdisjoint(value):
        return None
    match kind, value[VALUE_KEYS[kind]]:
        case "Choices" | "Taxonomy", list() as picks:
            label = _ticked(picks)
        case "Pairwise", "left" | "right" as side:
            label = (side,)
        case ("Pairwise", "none" | None) | ("Rating", 0 | None):
            label = ()
        case "Rating", stars if (name := _name(stars)) and name.isdecimal():
            label = (name,)
        case _:
            label = None
    return None if label is None else Picked(kind, label)


def class_name(path: Sequence[str]) -> str:
    return _SEPARATOR.join(path)


def path_of(name: str) -> Path:
    return tuple(name.split(_SEPARATOR))


def _ticked(picks: list[Any]) -> Label | None:
    paths: set[Path] = set()
    for pick in picks:
        steps = pick if isinstance(pick, list) else [pick]
        path = tuple(filter(None, map(_name, steps)))
        if not path or len(path) < len(steps):
            return None
        paths.add(path)
    # Some people tick a parent along with its child and some do not. They mean the same.
    parents = {path[:depth] for path in paths for depth in range(1, len(path))}
    return tuple(sorted(map(class_name, paths - parents)))


def _name(pick: object) -> str | None:
    """Imports often hold class 1 as a number."""
    if isinstance(pick, float) and pick.is_integer():
        pick = int(pick)
    return str(pick) if type(pick) in (str, int) else None
