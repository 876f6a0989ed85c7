"""Read `--prices`: a table of `annotator,price[,cap]`."""

from pathlib import Path

from backend.errors import SurelabelError
from backend.files.numbers import read_number
from backend.files.table import Table


def read_prices(path: Path) -> dict[str, dict[str, float]]:
    """Prices and caps by name. A blank cell changes nothing."""
    table = Table(path, ("annotator", "price"))
    (name_at,) = table.columns("annotator")
    found: dict[str, dict[str, float]] = {"prices": {}, "caps": {}}
    for line, cells in table.rows():
        if not cells[name_at]:
            raise table.fault(line, "has no annotator. Fill it in, or delete the row")
        for column in ("price", "cap"):
            if (place := table.column(column)) is None or not (cell := cells[place]):
                continue
            readings = {read_number(cell, mark) for mark in ",."} - {None}
            if len(readings) > 1 and "," not in cell and table.delimiter != ";":
                readings = {read_number(cell, ".")}  # only a file with semicolons writes a thousand as 1.000
            if len(readings) != 1 or (number := readings.pop()) is None:
                raise table.fault(line, f'has the {column} "{cell[:40]}". Write a plain number, such as 1200 or 0.5')
            if found[f"{column}s"].setdefault(cells[name_at], number) != number:
                raise table.fault(line, f'gives "{cells[name_at]}" a second {column}. Keep one row a person')
    if not any(found.values()):
        raise SurelabelError(f"{path} has no prices. It needs a row for each person.")
    return found
