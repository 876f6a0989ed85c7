"""Names that differ in spelling alone."""

import unicodedata
from collections.abc import Iterable

from backend.features.values import as_number


def gist(name: str) -> str | float:
    """What "Cat" shares with "cat", and "1.0" with "1"."""
    number = as_number(name) if len(name) < 16 else None  # longer ones differ in digits that a float drops
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".") if number is None else number


def look_alikes(names: Iterable[str]) -> tuple[str, str] | None:
    seen: dict[str | float, str] = {}
    return next(((first, name) for name in names if (first := seen.setdefault(gist(name), name)) != name), None)
