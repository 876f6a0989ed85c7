"""Who is working now, and how deep their queue must be for their pace."""

from dataclasses import dataclass

import numpy as np

from backend.routing.ledger import Ledger

# How long a top-up may take before someone finds their tab empty. An empty stream does not look again.
REFILL_SECONDS_WITH_WEBHOOKS = 5
REFILL_SECONDS_WITH_POLLING = 8
SHALLOWEST = 2  # the task on screen, and the one that Submit loads at once
DEEPEST = 20
FIRST_PACE_SECONDS = 4  # until a second answer shows otherwise

AWAY_AFTER_PACES = 5
AWAY_AFTER_SECONDS = (60, 1800)
GAPS_REMEMBERED = 8


@dataclass(frozen=True)
class Presence:
    working: bool
    depth: int


RESTING = Presence(working=False, depth=SHALLOWEST)


def presence(ledger: Ledger, people: list[int], now: float, webhooks: bool) -> dict[int, Presence]:
    recent = ledger.entries[ledger.entries["made_at"] > now - 2 * AWAY_AFTER_SECONDS[1]]
    refill = REFILL_SECONDS_WITH_WEBHOOKS if webhooks else REFILL_SECONDS_WITH_POLLING
    return {person: _judge(recent["made_at"][recent["person"] == person], now, refill) for person in people}


def _judge(times: np.ndarray, now: float, refill: float) -> Presence:
    if not len(times):
        return RESTING
    gaps = sorted(np.diff(np.sort(times)[-GAPS_REMEMBERED - 1 :]).tolist()) or [FIRST_PACE_SECONDS]
    usual, brisk = gaps[len(gaps) // 2], gaps[len(gaps) // 4]
    if now - times.max() > np.clip(AWAY_AFTER_PACES * usual, *AWAY_AFTER_SECONDS):
        return RESTING
    return Presence(working=True, depth=SHALLOWEST + round(min(refill / max(brisk, 0.01), DEEPEST - SHALLOWEST)))
