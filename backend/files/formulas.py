"""Escape CSV cells, reversibly, so that a spreadsheet evaluates none of them as a formula.

A spreadsheet that splits on ";" or tab does not recognize the quotes of a comma-separated file. It starts a cell after
each such separator or line break within a value, and continues that cell across our commas.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

_SIGN = r"[-+=@\uff0d\uff0b\uff1d\uff20]"
_SEPARATORS = r";\t\r\n"
# Spreadsheets may drop other whitespace, NUL and quotes. Apostrophes are included to make the escaping reversible.
_PADDING = r"\0\v\f\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\"'"
_JOINER = "\x01"  # between the cells of a row, so that one search covers them all

_FORMULA_IN_ROW = re.compile(rf"[{_JOINER}{_SEPARATORS}][{_PADDING}]*+{_SIGN}(?!(?<={_JOINER}[-+])\d*+{_JOINER})")
_FORMULA = re.compile(rf"[\t\r\n{_PADDING}]*+{_SIGN}")
_INNER_FORMULA = re.compile(rf"([{_SEPARATORS}][{_PADDING}]*+)(?={_SIGN})")
_INNER_ESCAPE = re.compile(rf"([{_SEPARATORS}][{_PADDING}]*)'(?={_SIGN})")
_HARMLESS = re.compile(r"=|[-+@/][-+=@/]*|[-+]\d*[.,]?\d+(e[-+]?\d+)?%?", re.IGNORECASE)  # signs alone, or a number
_DECIMALS_AND_OPERATOR = re.compile(r"\d[\de]*+\s*[-+*/^&=<>%]", re.IGNORECASE)


def escape_row(row: Sequence[str]) -> Sequence[str]:
    """Return `row` with an apostrophe before everything that could start a formula."""
    joined = _JOINER.join(row)
    if not _FORMULA_IN_ROW.search(f";{joined}") and joined.count(_JOINER) < len(row):
        return row
    escaped = list(map(_escape_cell, row))
    # Without the comma as a separator, the first two cells join: "-1" and "5+A1" are a formula with a decimal comma.
    if len(row) > 1 and _FORMULA.match(escaped[0][:1]) and (row[0] == "=" or _DECIMALS_AND_OPERATOR.match(row[1])):
        escaped[0] = f"'{row[0]}"
    return escaped


def unescape_cell(cell: str) -> str:
    """Return the value that `escape_row` wrote as `cell`."""
    if "'" not in cell:
        return cell
    return _INNER_ESCAPE.sub(r"\1", cell.removeprefix("'") if _FORMULA.match(cell) else cell)


@lru_cache(maxsize=2**12)
def _escape_cell(cell: str) -> str:
    escaped = _INNER_FORMULA.sub(r"\1'", cell)
    return f"'{escaped}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else escaped
