"""Simulated annotators at work, making the calls that their browsers would."""

import random
import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import httpx

from backend.demo.member import Member
from benchmarks.speed.live.project import simulated_answer

PACE_SECONDS = 5


@dataclass
class Shift:
    submits: list[tuple[int, float, float]] = field(default_factory=list)  # person, sent at, answered at
    next_task_seconds: list[float] = field(default_factory=list)
    dry: int = 0
    refused: int = 0  # Submits that Label Studio failed

    @property
    def median_submit(self) -> float:
        return statistics.median(answered - sent for _, sent, answered in self.submits)


def work(members: Sequence[Member], next_task: Callable[[Member], Any], seconds: float) -> Shift:
    """Each answers a task about every PACE_SECONDS, and asks for the next one straight after."""
    shift, end = Shift(), time.time() + seconds

    def annotate(member: Member) -> None:
        dice = random.Random(member.id)
        time.sleep(dice.uniform(0, PACE_SECONDS))
        due = time.time()
        while (asked := time.time()) < end:
            task = next_task(member)
            shift.next_task_seconds.append(time.time() - asked)
            due = max(due + PACE_SECONDS * dice.uniform(0.8, 1.2), time.time())
            time.sleep(max(due - time.time(), 0))
            if task is None:
                shift.dry += 1
                continue
            sent = time.time()
            try:
                member.submit(task["id"], *simulated_answer(dice, member.id, task["data"]["truth"]))
            except httpx.HTTPStatusError:
                shift.refused += 1
            else:
                shift.submits.append((member.id, sent, time.time()))

    with ThreadPoolExecutor(len(members)) as pool:
        list(pool.map(annotate, members))
    return shift
