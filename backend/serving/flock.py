"""flock(2) with what `filelock` lacks: a shared mode, and a descriptor that a child process can inherit."""

import fcntl
from pathlib import Path
from typing import BinaryIO


def try_lock(path: Path, shared: bool = False) -> BinaryIO | None:
    """Return the locked file, or None on a conflict. The lock lasts until every copy of its descriptor is closed."""
    file = path.open("a+b")
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def release_lock(file: BinaryIO) -> None:
    """Unlock `file`, also for any forked process that has a copy of its descriptor."""
    with file:
        fcntl.flock(file, fcntl.LOCK_UN)


def is_locked(path: Path) -> bool:
    if file := try_lock(path):
        release_lock(file)
    return file is None
