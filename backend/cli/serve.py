"""`surelabel serve` and `surelabel demo`: the commands that run until they are stopped."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Annotated

import typer

from backend.serving.parts import Part
lazy from backend.demo.run import run_demo
lazy from backend.environment import read_environment
lazy from backend.serving.supervisor import check_health, supervise

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def serve(
    only: Annotated[list[Part] | None, typer.Option(help="Run this part alone; repeatable. Needs REDIS_URL.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Start nothing; fail unless the parts run here.")] = False,
) -> None:
    """Run the web server, the router, the worker and, without REDIS_URL, a private Redis."""
    environment, parts = read_environment(), only or list(Part)
    if check:
        check_health(environment, parts)
        print("Healthy.")
        return
    with _until_stopped():
        supervise(environment, parts)


def demo(
    exit_when_done: Annotated[bool, typer.Option("--exit", help="End when the job is done.")] = False,
    tasks: Annotated[int, typer.Option(min=20, max=1500, help="How many digits to label.")] = 150,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Picks the digits and the simulated team.")] = 0,
) -> None:
    """Watch a simulated team label digits in a real Label Studio, and join in."""
    with _until_stopped():
        run_demo(tasks, seed, exit_when_done)


@contextmanager
def _until_stopped() -> Iterator[None]:
    """The first signal unwinds the block. Later ones are ignored, or they would cut the clean-up short."""

    def stop(number: int, frame: FrameType | None) -> None:
        for ending in _ENDINGS:
            signal.signal(ending, signal.SIG_IGN)
        raise KeyboardInterrupt

    for ending in _ENDINGS:
        if ending != signal.SIGHUP or signal.getsignal(ending) != signal.SIG_IGN:  # as nohup asks
            signal.signal(ending, stop)
    with suppress(KeyboardInterrupt):
        yield
