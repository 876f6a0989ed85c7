"""Write CSV that is safe to open in a spreadsheet, and never leave half a file behind."""

import csv
import io
import itertools
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import TextIO

from backend.errors import SurelabelError
from backend.files.formulas import escape_row


def write_lines(out: Path | None, lines: Iterable[str]) -> None:
    """Write to `out`, or to standard output if it is None."""
    if out is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")  # the same bytes as in a file, whatever the locale
        sys.stdout.writelines(lines)
        return
    try:
        if out.exists() and not out.is_file():  # a pipe or a device cannot be replaced
            with out.open("w", encoding="utf-8", newline="") as stream:
                stream.writelines(lines)
        else:
            with replacing(out.resolve()) as stream:
                stream.writelines(lines)
    except OSError as error:
        raise SurelabelError(f"Cannot write {out}: {error.strerror}. Choose another --out.") from None


@contextmanager
def replacing(out: Path) -> Iterator[TextIO]:
    """A stream whose text takes the place of `out` only once all of it is on the disk."""
    out.parent.mkdir(parents=True, exist_ok=True)
    draft = out.with_name(f".{out.name}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("x", encoding="utf-8", newline="") as stream:
            if out.exists():
                shutil.copymode(out, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(out)
    finally:
        draft.unlink(missing_ok=True)


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    # A writer quotes the characters of its line ending, and a lone carriage return would read as a new row.
    writer = csv.writer(SimpleNamespace(write=str), lineterminator="\r\n")
    for row in itertools.chain([header], rows):
        yield writer.writerow(escape_row(row))[:-2] + "\n"
