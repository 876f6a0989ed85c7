"""`surelabel backup` and `surelabel restore`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from backend.cli.report import counted
lazy from backend.environment import read_environment
lazy from backend.serving.archive import back_up, read_archive, restore_archive, restore_latest_archives
lazy from backend.serving.private_redis import redis_for_command


def backup(file: Annotated[Path, typer.Argument(help="The file to write.", show_default=False)]) -> None:
    """Save every project and the passwords in one file. The server can keep running."""
    environment = read_environment()
    with redis_for_command(environment) as redis:
        archive = back_up(environment, redis, file)
    print(f"Saved {counted(len(archive.projects), 'project')} in {file}. Keep it private: it holds the passwords.")


def restore(
    file: Annotated[
        Path | None, typer.Argument(help="A backup. Default: each missing project's latest.", show_default=False)
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Also if Redis holds projects already.")] = False,
) -> None:
    """Put a backup into Redis and the data directory."""
    environment, archive = read_environment(), read_archive(file) if file else None
    with redis_for_command(environment) as redis:
        if archive:
            restore_archive(environment, redis, archive, replace)
        for restored in [archive] if archive else restore_latest_archives(environment, redis, replace):
            made_at = time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(restored.made_at))
            project_ids = ", ".join(uid.partition(".")[0] for uid in restored.projects)
            print(f"Restored {counted(len(restored.projects), 'project')} as of {made_at}: {project_ids}.")
    print("Start or restart `surelabel serve`. It reads the later answers from Label Studio.")
