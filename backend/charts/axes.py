"""An axis: its range, and round values to mark on it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

MOST_STEPS = 5
MOST_TIME_STEPS = 4  # their labels are wide
MINUTE, HOUR, DAY = 60, 3600, 86400
_TIME_STEPS = (15, 30, *(n * MINUTE for n in (1, 2, 3, 5, 10, 15, 20, 30)), *(n * HOUR for n in (1, 2, 3, 4, 6, 8, 12)))


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    def percent(self, value: float) -> float:
        """How far along the axis a value lies. One beyond an end is drawn at that end."""
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 2)


def number_axis(title: str, values: Iterable[float], whole: bool = False) -> Axis:
    """From zero. whole: mark no fractions."""
    most = max(values, default=0) or 1
    step = max(_round_step(most / MOST_STEPS), whole)
    ticks = [step * count for count in range(math.ceil(most / step - 1e-9) + 1)]
    return Axis(title, 0, ticks[-1], [(tick, _short(tick)) for tick in ticks])


def share_axis(title: str, shares: Iterable[float]) -> Axis:
    """In percent, from just below the least of the shares up to 100."""
    span = max(1 - min(shares, default=0), 0.04)
    step = _round_step(span / MOST_STEPS)
    ticks = [max(1 - step * count, 0) for count in range(math.ceil(span / step - 1e-9), -1, -1)]
    return Axis(title, ticks[0], 1, [(tick, f"{tick:.0%}") for tick in ticks])


def category_axis(title: str, names: Sequence[str]) -> Axis:
    """The names stand at 0, 1, 2 and so on. Each may have two lines."""
    return Axis(title, -0.5, len(names) - 0.5, list(enumerate(names)))


def time_axis(start: float, end: float) -> Axis:
    """Seconds since 1970, marked in this machine's time zone."""
    end = max(end, start + 2 * _TIME_STEPS[0])
    least, last = (end - start) / MOST_TIME_STEPS, datetime.fromtimestamp(end).astimezone()
    step = next((step for step in _TIME_STEPS if step >= least), DAY * math.ceil(least / DAY))
    midnight = last.replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
    counts = range(math.ceil((start - midnight) / step), math.floor((end - midnight) / step) + 1)
    form = "%d %b" if step >= DAY else "%H:%M:%S" if step < MINUTE else "%a %H:%M" if start < midnight else "%H:%M"
    ticks = [(at, f"{datetime.fromtimestamp(at, last.tzinfo):{form}}") for at in (midnight + n * step for n in counts)]
    return Axis(f"Time ({last:%Z})", start, end, ticks)


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - 1e-9))


def _short(number: float) -> str:
    for size, suffix in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:g}{suffix}"
    return f"{number:g}"
