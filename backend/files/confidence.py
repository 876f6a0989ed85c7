"""Work out the scale of a file's confidence column from the set of its values, and from nothing else."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from backend.errors import SurelabelError
from backend.files.numbers import is_blank
from backend.label_studio.confidence_control import ConfidenceControl
from backend.label_studio.confidence_scale import build_choices_control, has_percent_sign, infer_scale
from backend.label_studio.confidence_words import plain_number, rank_words
from backend.sheet import Cell, Sheet
from strategies.job import Scale

Where = Callable[[str], str]  # the place of a value

_MAX_STAR_COUNT = 10


def find_scale(sheet: Sheet, name: str, order: Sequence[str]) -> ConfidenceControl | None:
    """None if the column states nothing. order: the flag --confidence-order."""
    column = sheet.columns[name]
    cells, where = [cell for cell in dict.fromkeys(column.cells) if isinstance(cell, str)], partial(sheet.where, column)
    stated = [cell for cell in cells if not is_blank(cell)]
    numbers = {cell: number for cell in stated if (number := plain_number(cell)) is not None}
    if not stated:
        return None
    is_ordered = set(map(_plain, stated)) <= set(map(_plain, order))  # numbers too, as codes may count downward
    if len(numbers) == len(stated) and not is_ordered:
        scale = _numeric_scale(numbers, where)
        _check_files_agree(sheet, column.cells, numbers)
        return ConfidenceControl(
            name=name, kind="Number", low=scale.low, high=scale.high, is_probability=scale.is_probability
        )
    words = _ranked(cells, numbers, order, where)
    return build_choices_control(name, words) if len(words) > 1 else None


def confidence_in(control: ConfidenceControl, cell: Cell) -> float:
    """NaN where none is stated."""
    if not isinstance(cell, str):
        return math.nan
    value = [word for word in control.words if _plain(word) == _plain(cell)] if control.words else plain_number(cell)
    stated = control.read({control.kind.lower(): value})
    return math.nan if stated is None else stated


def describe_scale(control: ConfidenceControl | None) -> str:
    if control is None:
        return "not stated"
    if control.words:
        return " < ".join(control.words)
    return f"{'a probability' if control.is_probability else 'a rating'} from {control.low:g} to {control.high:g}"


def _fault(where: Where, cell: str, problem: str) -> SurelabelError:
    return SurelabelError(f'{where(cell)}, has the confidence "{cell[:40]}"{problem}.')


def _ranked(cells: Sequence[str], numbers: Mapping[str, float], order: Sequence[str], where: Where) -> list[str]:
    words = [cell for cell in cells if not is_blank(cell) and cell not in numbers]
    if ranked := list(dict.fromkeys(map(_plain, order))):
        if strays := [cell for cell in (*words, *numbers) if _plain(cell) not in ranked]:
            raise _fault(where, strays[0], ". Add it to --confidence-order")
        return ranked
    # Beside "low" and "high", "none" is the lowest level and no gap.
    levels = {_plain(cell) for cell in cells if not is_blank(cell) or (_plain(cell) == "none" and not numbers)}
    # Numbers and words mix only as the steps of one rating: "1 - a guess", "2", "3 - sure".
    if all(number in range(_MAX_STAR_COUNT + 1) for number in numbers.values()) and (
        found := rank_words(sorted(levels))
    ):
        return found
    if numbers:
        raise _fault(where, words[0], " among numbers. Make it a number, or leave it blank")
    raise SurelabelError(
        f"{where(words[0])}: cannot tell the order of the confidence values {', '.join(sorted(words)[:10])[:200]}. "
        "List them, lowest first, with --confidence-order, or give --confidence none."
    )


def _check_files_agree(sheet: Sheet, cells: Collection[Cell], numbers: Mapping[str, float]) -> None:
    """Stars in one file would pass for low percentages beside another's."""
    if len(set(sheet.file)) == 1:
        return
    values = {
        (numbers[cell], cell, file)
        for file, cell in set(zip(sheet.file, cells, strict=True))
        if isinstance(cell, str) and cell in numbers
    }
    tops = sorted({file: (number, cell, file) for number, cell, file in sorted(values)}.values())
    (least, low, first), (most, high, second) = tops[0], tops[-1]
    if any(least <= end < most and least != 1 for end in (1, _MAX_STAR_COUNT)):
        raise SurelabelError(
            f"Confidence goes up to {low} in {first}, and to {high} in {second}. Use one scale in both."
        )


def _plain(cell: str) -> str:
    return " ".join(cell.replace("_", " ").casefold().split())


def _numeric_scale(numbers: Mapping[str, float], where: Where) -> Scale:
    for cell, number in numbers.items():
        if not 0 <= number <= 100:
            raise _fault(where, cell, ". Use 0 to 1, a percentage or stars, or leave it blank")
    top = max(numbers, key=numbers.__getitem__)
    scale = infer_scale(numbers.values(), has_percent_sign(numbers))
    if scale.high == 1:
        return scale
    # A slider gives 0.8 and 3.4 alike. 0.8 among whole stars, or far below the other percentages, is another scale.
    fractions = [cell for cell, number in numbers.items() if 0 < number < 1 and not has_percent_sign([cell])]
    above = [number for number in numbers.values() if number > 1]
    if fractions and (min(above, default=100) >= 10 or all(number.is_integer() for number in above)):
        raise _fault(where, fractions[0], f', and {where(top)}, has "{top}". Use one scale throughout')
    return scale
