"""The command's entry point."""

import gc
import sys

import typer

from backend.cli import backup, connect, controls, dashboard, doctor, export, offline, serve, status
from backend.cli.report import printable
from backend.errors import SurelabelError

ALLOCATIONS_A_COLLECTION = 100_000  # at Python's 700, collecting takes a good part of a short command

app = typer.Typer(
    help="Send each Label Studio task to the right annotator, and ask again only while its label is in doubt.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    serve.demo,
    serve.serve,
    connect.connect,
    status.status,
    dashboard.dashboard,
    export.export,
    controls.set_rules,
    controls.pause,
    controls.resume,
    controls.pin,
    controls.settle,
    doctor.doctor,
    backup.backup,
    backup.restore,
    connect.disconnect,
    offline.aggregate,
    offline.replay,
):
    app.command("set" if command is controls.set_rules else None)(command)


def main() -> None:
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)
    try:
        app()
    except SurelabelError as error:
        sys.exit("\n".join(map(printable, f"Error: {error}".split("\n"))))
    finally:
        gc.freeze()  # spares the last collection, of everything that was imported
