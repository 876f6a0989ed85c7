"""Phrases that messages share."""

from collections.abc import Sequence

_MOST_NAMED = 8  # in one message


def listed(things: Sequence[object], separator: str = ", ") -> str:
    more = [f"and {len(things) - _MOST_NAMED} more"] if len(things) > _MOST_NAMED else []
    return separator.join([*map(str, things[:_MOST_NAMED]), *more])
