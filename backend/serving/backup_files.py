"""The automatic backups in the data directory: `backups/PROJECT_UID/TIME.backup`."""

import shutil
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from backend.environment import Environment

RECENT_BACKUP_COUNT = 5
DAILY_BACKUP_COUNT = 14  # the last backup of each day on which the project changed
_NAME_PATTERN = "[0-9]*Z.backup"


def build_backup_path(environment: Environment, uid: str, unix_time: float) -> Path:
    name = f"{datetime.fromtimestamp(unix_time, UTC):%Y-%m-%dT%H%M%S}Z.backup"
    return environment.folder("backups", uid) / name


def list_backups(environment: Environment) -> dict[str, list[Path]]:
    """Return each project's backups, newest first, by uid."""
    paths = sorted(environment.folder().glob(f"backups/*/{_NAME_PATTERN}"), reverse=True)
    return {directory.name: list(group) for directory, group in groupby(paths, key=lambda path: path.parent)}


def preserve_latest_backup(environment: Environment, uid: str) -> Path:
    """Copy the project's newest backup to a name that rotation ignores, and return its path."""
    latest = list_backups(environment)[uid][0]
    return Path(shutil.copy(latest, latest.with_name(f"before-loss-{latest.name}")))


def get_disconnection_marker(environment: Environment, uid: str) -> Path:
    """Return the file that exists while the project is disconnected, which its last backup may predate."""
    return environment.folder("backups", uid) / "disconnected"


def rotate_backups(latest: Path) -> None:
    """Delete the expired backups that precede `latest`."""
    paths = sorted(path for path in latest.parent.glob(_NAME_PATTERN) if path <= latest)
    last_by_day = {path.name.partition("T")[0]: path for path in paths}
    for path in set(paths[:-RECENT_BACKUP_COUNT]).difference(list(last_by_day.values())[-DAILY_BACKUP_COUNT:]):
        path.unlink(missing_ok=True)
