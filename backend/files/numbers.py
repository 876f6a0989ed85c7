"""Numbers as spreadsheets write them."""

import re
import unicodedata

from backend.features.values import as_number

_LONGEST = 40  # characters; this spares long texts the work
_BLANKS = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-", "\u2013", "\u2014", "?"}


def is_blank(cell: str) -> bool:
    """Whether a cell that should hold a number says that there is none. Never for labels: "NA" may be a class."""
    return cell.casefold() in _BLANKS


def read_number(cell: str, decimal_mark: str) -> float | None:
    """The value of "1,234.5" or "-5%" with the mark ".", of "1.234,5" or "1 234,5" with ",". None for other text."""
    if len(cell) > _LONGEST:
        return None
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").strip("%$€£¥₹ ")
    other_mark = "," if decimal_mark == "." else "."
    separator = rf"[{other_mark}\s'\u2019]"
    if grouped := re.match(rf"[+-]?[1-9]\d{{0,2}}({separator}\d{{3}})+(?!\d)", text):
        text = re.sub(separator, "", grouped[0]) + text[grouped.end() :]
    return None if other_mark in text or "_" in text else as_number(text.replace(decimal_mark, "."))
