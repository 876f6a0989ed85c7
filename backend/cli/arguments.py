"""Arguments that several commands take."""

from typing import Annotated

import typer

Project = Annotated[int, typer.Argument(min=1, help="The number in the project's address.", show_default=False)]
Annotators = Annotated[str | None, typer.Option(metavar="A,B", help="E-mail addresses, or 'all' who do not review.")]
Reviewers = Annotated[str | None, typer.Option(metavar="A,B", help="E-mail addresses, or 'none'. At first you.")]


def split_commas(text: str | None) -> list[str] | None:
    return None if text is None else [part.strip() for part in text.split(",") if part.strip()]
