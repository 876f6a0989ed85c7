"""Letting an annotator's call go first.

Every Submit is followed by a call for the next task. On the single process that `label-studio start` runs, that call
takes three times as long beside one of ours. On SQLite it may also meet our lock, and is tried again a second later.
"""

from redis import Redis

from backend.clock import Clock
from backend.label_studio.session import Session
from backend.store.submits import seconds_since_submit

# That call is about two writes' work, so our last write tells how long it takes on this server just now.
NETWORK_SECONDS, WRITES_A_NEXT_TASK, LONGEST_TURN_SECONDS = 0.05, 2, 0.2
PATIENCE_SECONDS = 0.6


def make_way(redis: Redis, session: Session, clock: Clock) -> None:
    if not session.is_one_process:
        return
    turn = min(NETWORK_SECONDS + WRITES_A_NEXT_TASK * session.write_seconds, LONGEST_TURN_SECONDS)
    deadline = clock.get_monotonic_time() + PATIENCE_SECONDS
    while (wait := min(turn - seconds_since_submit(redis, session.url), deadline - clock.get_monotonic_time())) > 0:
        clock.sleep(wait)
