"""Algorithm 1's choice of an oracle, for several tasks and several people's queues at once."""

from collections.abc import Callable

import numpy as np

from strategies.job import Floats, Ints, Pairs
from strategies.strategy import Request

LOOK_AHEAD = 30  # tasks beyond the room, among which a person who must be kept in work may find their own
DECIMALS = 6  # to which two people's merits are equal


def deal(order: Ints, merit: Callable[[Ints], Floats], request: Request, random: np.random.Generator) -> Pairs:
    """Give each of the first tasks in `order` to the best person who has room. Equals are chosen between at random.

    merit: of everyone for the given tasks, (n, annotators), at least 0.
    """
    room, people = request.room.tolist(), np.flatnonzero(request.room)
    limit = sum(room) if request.limit is None else min(request.limit, sum(room))
    allowed = request.available[order][:, people]
    if limit < sum(room):
        rows = np.flatnonzero(allowed.any(axis=1))[:limit]
    else:
        rows = np.unique(np.concatenate([np.flatnonzero(column)[: limit + LOOK_AHEAD] for column in allowed.T]))
    tasks, (row, column) = order[rows], np.nonzero(allowed[rows])
    merits, person = merit(tasks), people[column]
    # Live, room comes free for one person at a time. Were they given the very next task, merit would play no part.
    best = (merits * (request.available[tasks] & request.working)).max(axis=1)
    shortfall = (best[row] - merits[row, person]).round(DECIMALS)
    turns = np.lexsort((random.random(len(row)), row, shortfall, request.answers[tasks[row]] == 0))
    given: dict[int, int] = {}
    for place, taker in zip(row[turns].tolist(), person[turns].tolist(), strict=True):
        if room[taker] and place not in given:
            given[place], room[taker] = taker, room[taker] - 1
    places, takers = np.array(sorted(given.items()), np.int64).reshape(-1, 2).T
    return Pairs(tasks[places], takers)
