"""A path to a Unix socket that fits in `sockaddr_un`, however long the path of its directory is."""

import hashlib
import os
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

MAX_PATH_BYTES = 103  # on macOS; Linux allows 107
_MAX_ALIAS_NAME_BYTES = 32


def get_short_socket_path(socket_path: Path) -> Path:
    """Return `socket_path` if it fits, or else a path through a symlink to its directory, created if missing."""
    if len(os.fsencode(socket_path)) <= MAX_PATH_BYTES:
        return socket_path
    # The temporary directory is shared, so skip a name that another user has taken.
    aliases = (_get_alias_path(socket_path, index) for index in count())
    return next(alias for alias in aliases if _create_alias(alias, socket_path.parent)) / socket_path.name


def remove_socket_alias(socket_path: Path) -> None:
    """Remove the symlink of `get_short_socket_path`. A client that still needs it creates it again."""
    with suppress(OSError):
        if (short_path := get_short_socket_path(socket_path)) != socket_path:
            short_path.parent.unlink()


def _get_alias_path(socket_path: Path, index: int) -> Path:
    directory = Path(tempfile.gettempdir())
    if len(os.fsencode(directory / socket_path.name)) + 1 + _MAX_ALIAS_NAME_BYTES > MAX_PATH_BYTES:
        directory = Path("/tmp")
    digest = hashlib.sha256(os.fsencode(f"{os.getuid()}:{index}:{socket_path}")).hexdigest()
    return directory / f"surelabel-{digest}"[:_MAX_ALIAS_NAME_BYTES]


def _create_alias(alias: Path, target: Path) -> bool:
    """Return whether `alias` is now this user's symlink to `target`."""
    with suppress(FileExistsError):
        alias.symlink_to(target)
    return alias.is_symlink() and alias.lstat().st_uid == os.getuid() and alias.readlink() == target
