"""Read a CSV table as people save them: any common delimiter, a title above the header, blank rows, stray spaces."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path

from backend.errors import SurelabelError
from backend.files.formulas import unescape_cell
from backend.files.limits import LARGEST_FILE

_DELIMITERS = ",;\t|"
_TITLE_LINES, _TITLE_CHARACTERS = 50, 2**20  # how far down the header may be
_LABELS_HEADER = ["task", "label", "certainty", "status", "answers"]  # the first columns of our own output
# A column goes by the first of its names that the header has.
_NAMES = {
    "task": ("task", "task id", "taskid", "item", "item id"),
    "annotator": ("annotator", "worker", "annotator id", "worker id", "workerid", "rater", "rater id"),
    "label": ("label", "true label", "answer"),
    "price": ("price", "cost", "rate"),
    "cap": ("cap",),
    "confidence": ("confidence", "confidence level", "confidence score", "annotator confidence", "conf"),
}

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


class Table:
    def __init__(self, path: Path, required: Sequence[str], likely: Sequence[str] = (), text: str = "") -> None:
        """likely: further columns by which to know the header. text: the file's, if it has been read."""
        self.path = path
        self._text = text or read_text(path)
        self.delimiter, self._header_line, self.header = self._find_header([*required, *likely])
        self.require(*required)

    def require(self, *names: str, remedy: str = "") -> None:
        if missing := [name for name in names if not self.has(name)]:
            raise SurelabelError(
                f"{self.path} has no column named {' or '.join(missing)}; line {self._header_line} has: "
                f"{', '.join(self.header)[:150]}. Give it a header with the columns {', '.join(names)}{remedy}."
            )

    def has(self, name: str) -> bool:
        return bool(_places(self.header, name))

    def column(self, name: str) -> int | None:
        places = _places(self.header, name)
        if len(places) > 1:
            raise SurelabelError(f'{self.path} has {len(places)} columns named "{name}". Remove or rename all but one.')
        return places[0] if places else None

    def columns(self, *names: str) -> list[int]:
        return [place for name in names if (place := self.column(name)) is not None]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """The number of each row's first line, and its trimmed cells: as many as the header has."""
        lines = itertools.islice(io.StringIO(self._text), self._header_line, None)
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        header, width, line = self.header, len(self.header), self._header_line + 1
        is_escaped = header[: len(_LABELS_HEADER)] == _LABELS_HEADER  # in any other file, an apostrophe is data
        try:
            for raw in reader:
                cells = list(map(str.strip, raw))
                if len(cells) != width:
                    if any(cells[width:]):
                        raise self.fault(
                            line,
                            f"has {len(cells)} cells, and the header has {width}. "
                            f"Put double quotes around values that contain {self.delimiter!r}",
                        )
                    cells = cells[:width] + [""] * (width - len(cells))
                if any(cells) and cells != header:  # files that were joined repeat their header
                    yield line, [unescape_cell(cell).strip() for cell in cells] if is_escaped else cells
                line = self._header_line + reader.line_num + 1
        except csv.Error:
            raise self.fault(
                line, 'has a quote that is not closed at the end of its cell. Write a quote within quotes as ""'
            ) from None

    def cells(self, places: Sequence[int]) -> tuple[list[int], list[list[str]]]:
        """Each row's line, and the columns at these places."""
        lines, flat, pick = list[int](), list[str](), itemgetter(*places, 0)  # with one more, always a tuple
        for line, cells in self.rows():
            lines.append(line)
            flat += pick(cells)
        return lines, [flat[column :: len(places) + 1] for column in range(len(places))]

    def fault(self, line: int, problem: str) -> SurelabelError:
        return SurelabelError(f"{self.path}, line {line}, {problem}.")

    def _find_header(self, names: Sequence[str]) -> tuple[str, int, list[str]]:
        """The line and the delimiter that give the most of these columns."""
        lines = list(itertools.islice(io.StringIO(self._text[:_TITLE_CHARACTERS]), _TITLE_LINES))
        candidates = [
            (delimiter, *_read_header(lines, index, delimiter))
            for index, line in enumerate(lines)
            for delimiter in _DELIMITERS
            if line.strip()
        ]
        if not candidates:
            raise SurelabelError(f"{self.path} is empty. It needs a header, and then its rows.")

        def fit(candidate: tuple[str, int, list[str]]) -> tuple[int, bool]:
            cells = candidate[2]
            return sum(bool(_places(cells, name)) for name in names), sum(map(bool, cells)) > 1

        return max(candidates, key=fit)


def read_text(path: Path) -> str:
    try:
        if (size := path.stat().st_size) > LARGEST_FILE:
            raise SurelabelError(
                f"{path} has {size / 2**30:.1f} GiB, and the limit is {LARGEST_FILE / 2**30:g}. "
                "Split it, or leave out the task data that you do not need."
            )
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SurelabelError(f'{path} is not UTF-8 text. Save it again as "CSV UTF-8".') from None
    except OSError as error:
        raise SurelabelError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _read_header(lines: Sequence[str], index: int, delimiter: str) -> tuple[int, list[str]]:
    """Return the last line number and the cells of the row that starts at `index`. A quoted cell may span lines."""
    reader = csv.reader(lines[index:], delimiter=delimiter, skipinitialspace=True)
    cells = [cell.strip() for cell in next(reader)]
    return index + reader.line_num, cells


def _places(header: list[str], name: str) -> list[int]:
    if name not in _NAMES and name in header:
        return [place for place, cell in enumerate(header) if cell == name]
    plain = list(map(_words, header))
    for alias in _NAMES.get(name, [name]):
        if places := [place for place, words in enumerate(plain) if words and words == _words(alias)]:
            return places
    return []


def _words(name: str) -> list[str]:
    return re.sub(r"\(.*\)|[\W_]", " ", name).casefold().split()
