"""Tables as Markdown."""

from collections.abc import Iterable, Sequence


def markdown(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(map(_line, (head, ["---"] * len(head), *rows)))


def print_head(*names: str) -> None:
    """Start a table whose rows are printed as they are measured."""
    print(markdown(names, []), flush=True)


def print_row(cells: Sequence[str]) -> None:
    print(_line(cells), flush=True)


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
