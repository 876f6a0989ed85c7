"""What the commands of this folder share: their arguments, progress and output."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.progress import track


def arguments(description: str | None, seeds: int, folders: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    if folders:
        parser.add_argument(
            "folders", nargs="+", type=Path, help="each with answers.csv, truth.csv and perhaps items.csv"
        )
    parser.add_argument("--seeds", type=int, default=seeds)
    parser.add_argument("--first-seed", type=int, default=0)
    return parser


def seeds(options: argparse.Namespace, title: str) -> Iterator[int]:
    chosen, console = range(options.first_seed, options.first_seed + options.seeds), Console(stderr=True)
    yield from track(chosen, title, console=console, transient=True, disable=not console.is_terminal)


def share(part: float, whole: float, digits: int = 1) -> str:
    return f"{part / whole:.{digits}%}" if whole else "-"
