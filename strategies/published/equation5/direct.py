"""A search on Equation 5 itself: batches grow a pair at a time in a beam, and the best are improved by exchanges."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from strategies.arrays import turn_within
from strategies.job import Floats, Ints, Pairs
from strategies.money import ROUNDING
from strategies.published.equation5.problem import REDUNDANCY_WEIGHT, Problem
from strategies.published.equation5.spending import fullest

SHORTLIST = 500  # tasks
# These bound the work of one step of the beam. The smaller the problem, the more of its batches are followed.
SUMS, CANDIDATES, NARROWEST, WIDEST = 500_000, 20_000, 40, 1000
USUAL_STEPS, MOST_BRANCHES, SPEND_LEVELS, FINALISTS = 20, 32, 100, 4
MAX_BLOCK_SIZE = 1_000_000  # sums held at once


def search(problem: Problem) -> Pairs:
    full, least = fullest(problem)
    if not len(full.task):
        return full
    ranked = problem.favourites(SHORTLIST).task
    tasks = np.union1d(ranked[np.sort(np.unique(ranked, return_index=True)[1])][:SHORTLIST], full.task)
    people = np.flatnonzero(problem.capacity)
    shortlist = _Shortlist(problem, tasks, people, least)
    best = shortlist.improved(Pairs(np.searchsorted(tasks, full.task), np.searchsorted(people, full.annotator)))
    finalists = sorted(shortlist.beam(shortlist.problem.value(best)), key=shortlist.problem.value)[:FINALISTS]
    best = min([best, *map(shortlist.improved, finalists)], key=shortlist.problem.value)
    return Pairs(tasks[best.task], people[best.annotator])


class _Shortlist:
    """Part of a problem, with its tasks and people numbered afresh. least: what a batch must spend."""

    def __init__(self, problem: Problem, tasks: Ints, people: Ints, least: float) -> None:
        self.prices, self.room = problem.prices[people], problem.capacity[people]
        self.least, self.budget, self.most = least, problem.budget + ROUNDING, problem.most
        costs, directions = problem.costs[np.ix_(people, tasks)], problem.directions[:, tasks]
        costs += problem.against_earlier(tasks)
        self.problem = replace(problem, costs=costs, directions=directions, earlier=tasks[:0])
        self.alone = costs + REDUNDANCY_WEIGHT  # what a pair adds to Equation 5,
        self.together = 2 * REDUNDANCY_WEIGHT * problem.redundancy(tasks, tasks)  # and what two tasks add on top
        np.fill_diagonal(self.together, 0)

    def beam(self, to_beat: float) -> Iterator[Pairs]:
        """Full batches that are better than `to_beat`. Growing batches compete only at the same size and spend."""
        people, tasks = self.alone.shape
        steps = max(self.least / self.prices.max(), USUAL_STEPS)  # a beam that must be longer is narrower
        width = int(np.clip(SUMS // self.alone.size, NARROWEST, WIDEST) * USUAL_STEPS / steps)
        marks = np.random.default_rng(0).integers(1 << 52, size=tasks + people)  # their sum tells batches apart
        chosen, mark = np.zeros((1, 0, 2), np.int64), np.zeros(1, np.int64)
        value, spend, load, overlap = np.zeros(1), np.zeros(1), np.zeros((1, people)), np.zeros((1, tasks))
        for to_come in reversed(range(self.most)):
            after = spend[:, None] + self.prices
            on_course = (after <= self.budget) & (after + to_come * self.prices.max() >= self.least)
            parent, person = np.nonzero(on_course & (load < self.room))
            if not len(parent):
                return
            branches = int(np.clip(CANDIDATES * width // WIDEST // len(parent), 1, min(tasks, MOST_BRANCHES)))
            row, task, added = _find_lowest_sums(overlap, parent, self.alone, person, branches)
            parent, person, grown = parent[row], person[row], value[parent[row]] + added
            order = np.flatnonzero(grown < to_beat)
            order = order[np.argsort(grown[order])]
            mark = mark[parent] + marks[task] + marks[tasks + person]
            order = order[np.sort(np.unique(mark[order], return_index=True)[1])]
            spend = after[parent, person]
            for last in order[spend[order] >= self.least][:FINALISTS]:
                to_beat = min(to_beat, grown[last])
                yield Pairs(*np.vstack([chosen[parent[last]], [task[last], person[last]]]).T)
            kept = order[spend[order] + self.prices.min() <= self.budget]
            kept = kept[_spread(spend[kept], width)]
            parent, person, task = parent[kept], person[kept], task[kept]
            value, spend, mark = grown[kept], spend[kept], mark[kept]
            chosen = np.hstack([chosen[parent], np.column_stack([task, person])[:, None]])
            load, overlap = load[parent], overlap[parent] + self.together[task]
            load[np.arange(len(person)), person] += 1
            overlap[np.arange(len(task)), task] = np.inf

    def improved(self, batch: Pairs) -> Pairs:
        """Swap tasks for others and deal them out again among the same people, for as long as that gains anything."""
        task, person = batch.task.copy(), batch.annotator
        while True:
            task = task[linear_sum_assignment(self.alone[np.ix_(person, task)])[1]]
            before, overlap = task.copy(), self.together[task].sum(axis=0)
            for seat, held in enumerate(before):
                overlap -= self.together[held]
                added = self.alone[person[seat]] + overlap
                to_beat, added[task] = added[held] * (1 - ROUNDING), np.inf
                if added.min() < to_beat:
                    task[seat] = added.argmin()
                overlap += self.together[task[seat]]
            if np.array_equal(task, before):
                return Pairs(task, person)


def _find_lowest_sums(
    left: Floats, left_rows: Ints, right: Floats, right_rows: Ints, count: int
) -> tuple[Ints, Ints, Floats]:
    """Return the rows, columns and values of the `count` lowest in each row of left[left_rows] + right[right_rows]."""
    shape, block_rows = (count, len(left_rows)), max(1, MAX_BLOCK_SIZE // left.shape[1])
    columns, lowest = np.empty(shape, np.int64), np.empty(shape)
    for start in range(0, len(left_rows), block_rows):
        block = slice(start, start + block_rows)
        sums = left[left_rows[block]] + right[right_rows[block]]
        for rank in range(count):  # for so few, several times faster than a partition
            columns[rank, block] = sums.argmin(axis=1)
            cells = np.arange(len(sums)), columns[rank, block]
            lowest[rank, block], sums[cells] = sums[cells], np.inf
    return np.tile(np.arange(len(left_rows)), count), columns.ravel(), lowest.ravel()


def _spread(spend: Floats, width: int) -> Ints:
    """Of batches that come best first, `width`: the best at each level of spend, then the second best, and so on."""
    if len(spend) <= width:
        return np.arange(len(spend))
    levels = min(width, SPEND_LEVELS)
    level = ((spend - spend.min()) / (np.ptp(spend) + ROUNDING) * (levels - 1)).round().astype(np.int64)
    return np.argsort(turn_within(level, levels), kind="stable")[:width]
