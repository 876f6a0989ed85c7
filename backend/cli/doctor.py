"""`surelabel doctor`."""

from typing import Annotated

import typer

from backend.cli.report import counted, show
lazy from backend.doctor.examination import examine


def doctor(
    project: Annotated[
        int | None, typer.Argument(min=1, help="Without it, every connected project.", show_default=False)
    ] = None,
) -> None:
    """Check the set-up, and print the fix for each failure. Changes nothing."""
    failures = 0
    for finding in examine(project):
        if isinstance(finding, int):
            show(["", f"Project {finding}"])
            continue
        show([f"{finding.verdict:<5} {finding.check:<13} {finding.text}"])
        if finding.verdict == "FAIL":
            failures += 1
            show([f"{'':<19} Fix: {finding.fix}"])
    if failures:
        print(
            f"\n{counted(failures, 'check')} failed."
            + " Start at the top: one fault can cause others." * (failures > 1)
        )
        raise typer.Exit(1)
    print("\nEverything works.")
