"""A set of options as one number, so that it can stand wherever a class does.

Up to BITS options, the number is their bits. Past that not every set can have one, so sets are counted off by size
(the combinatorial number system) as far as the numbers go: up to 19 ticks of 80 options, or 11 of 200.
"""

from collections.abc import Collection
from functools import cache
from itertools import accumulate, takewhile
from math import comb

BITS = 62


def most_ticks(options: int) -> int:
    return len(_sets_below(options)) - 2


def set_number(places: Collection[int], options: int) -> int:
    """places: no more than `most_ticks`, each once."""
    if options <= BITS:
        return sum(1 << place for place in places)
    return _sets_below(options)[len(places)] + sum(comb(place, nth) for nth, place in enumerate(sorted(places), 1))


def set_places(number: int, options: int) -> list[int]:
    if options <= BITS:
        return [place for place in range(options) if number >> place & 1]
    size = sum(below <= number for below in _sets_below(options)) - 1
    rest, places = number - _sets_below(options)[size], list[int]()
    for place in reversed(range(options)):
        if len(places) < size and (passed := comb(place, size - len(places))) <= rest:
            rest -= passed
            places.append(place)
    return places[::-1]


@cache
def _sets_below(options: int) -> list[int]:
    """For each size, how many sets are smaller."""
    counts = accumulate((comb(options, size) for size in range(options + 1)), initial=0)
    return list(takewhile(lambda count: count <= 1 << BITS, counts))
