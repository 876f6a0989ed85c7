"""Progress bars."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from backend.cli.report import printable


@contextmanager
def progress(activity: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error, if that is a terminal, and the function that moves it to (done, total)."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        bar = bars.add_task(printable(activity), total=None)
        yield lambda done, total: bars.update(bar, completed=done, total=total)
