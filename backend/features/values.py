"""Read single values out of task data, which may hold anything."""

import html
import json
import re
import sys
from collections.abc import Mapping
from typing import Any

_LONGEST = 5000  # characters read of each text
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")


def value_at(row: Mapping[str, Any], name: str) -> Any:
    """The value of a field, or of a path such as "a.b" or "images[0]". None if there is none."""
    if name in row:
        return row[name]
    value: Any = row
    rest = name
    while rest:
        if isinstance(value, Mapping) and rest in value:  # a key may itself hold a dot
            return value[rest]
        step, _, rest = re.sub(r"\[(\d+)\]", r".\1", rest).partition(".")
        if isinstance(value, Mapping):
            value = value.get(step)
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value


def is_missing(value: Any) -> bool:
    return value is None or value != value or value in ([], {}) or (isinstance(value, str) and not value.strip())


def as_number(value: Any) -> float | None:
    """A finite number. Text counts too, as a CSV import leaves numbers as text."""
    if isinstance(value, str):
        try:
            value = float(value)
        except ValueError:
            return None
    return float(value) if isinstance(value, int | float) and abs(value) <= sys.float_info.max else None


def as_vector(value: Any) -> list[float] | None:
    """A list of numbers, also where a CSV import left it as the text "[0.1, 0.2]"."""
    if isinstance(value, str) and value.startswith("["):
        try:
            value = json.loads(value)
        except ValueError, RecursionError:
            return None
    return value if isinstance(value, list) and value and set(map(type, value)) <= {int, float} else None


def as_text(value: Any) -> str:
    """Everything readable in a value, such as the turns of a dialogue."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list):
        return " ".join(map(as_text, value))
    return "" if is_missing(value) else str(value)


def as_prose(value: Any) -> str:
    """The beginning of what a reader sees of a value: without markup, or half characters that nothing can encode."""
    return html.unescape(_MARKUP.sub(" ", as_text(value))[:_LONGEST]).encode(errors="replace").decode().strip()
