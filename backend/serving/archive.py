"""A backup: one file with projects from Redis, and files of the data directory."""

import gzip
import io
import os
import time
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from msgspec import DecodeError, Meta, Struct, msgpack
from redis import Redis

from backend.environment import Environment
from backend.errors import SurelabelError
from backend.files.output import replacing
from backend.routing.recovery import start_recovery
from backend.serving.backup_files import get_disconnection_marker, list_backups
from backend.store.lease import router_paused
from backend.store.project import FORMAT, ProjectStore
from backend.store.registry import known_projects, record_project
from backend.store.snapshot import Snapshot, put_back, take_snapshot
lazy from backend.connection.disconnect import stop_routing

# A backup may expand to the larger of these limits. Large ones are mostly features, which barely compress.
MAX_EXPANDED_BYTES = 2**29
MAX_EXPANSION_RATIO = 50
_CHUNK_BYTES = 2**20

_PASSWORD_FILES = ("secret", "dashboard-password")
_FileName = Annotated[str, Meta(pattern=r"^(secret|dashboard-password|(originals|connected)/[0-9.]+\.json)\Z")]
_Uid = Annotated[str, Meta(pattern=r"^[0-9]+\.[0-9]+\Z")]


class _Header(Struct):
    format: Annotated[int, Meta(ge=1)]


class Archive(_Header):
    """The schema of the file: these fields as MessagePack, compressed with gzip."""

    made_at: float
    projects: dict[_Uid, Snapshot]
    files: dict[_FileName, bytes]


def back_up(environment: Environment, redis: Redis, output_path: Path) -> Archive:
    if not (stores := _list_stored_projects(redis)):  # an empty backup must not take the place of a good one
        raise SurelabelError("Redis holds no project, so nothing was written. Check REDIS_URL and SURELABEL_DATA_DIR.")
    if output_path.exists() and not output_path.is_file():
        raise SurelabelError(f"{output_path} is not a file. Name the file to write.")
    files = _read_files(environment, [*_PASSWORD_FILES, "originals/[0-9]*.json", "connected/[0-9]*.json"])
    archive = Archive(FORMAT, time.time(), {store.uid: take_snapshot(store) for store in stores}, files)
    _write_archive(output_path.resolve(), archive)
    return archive


def back_up_project(environment: Environment, store: ProjectStore, output_path: Path) -> bool:
    """Write one project, without passwords or what the workers can rebuild. Return False if Redis has just lost it."""
    snapshot = take_snapshot(store, with_caches=False)
    if "settings" not in snapshot.strings:
        return False
    files = _read_files(environment, [f"originals/{store.uid}.json", f"connected/{store.uid}.json"])
    _write_archive(output_path, Archive(FORMAT, time.time(), {store.uid: snapshot}, files))
    return True


def read_archive(file: Path) -> Archive:
    try:
        content = _decompress(file)
        if (stored_format := msgpack.decode(content, type=_Header).format) > FORMAT:
            raise SurelabelError(f"A newer Surelabel wrote {file} (format {stored_format}). Upgrade Surelabel.")
        return msgpack.decode(content, type=Archive)
    except gzip.BadGzipFile, EOFError, zlib.error, DecodeError, RecursionError:
        raise SurelabelError(f"{file} is damaged, or is not from `surelabel backup`. Nothing was changed.") from None
    except OSError as error:
        raise SurelabelError(f"Cannot read {file}: {error.strerror}.") from None


def restore_latest_archives(environment: Environment, redis: Redis, replace: bool) -> Iterator[Archive]:
    """Restore the newest automatic backup of each project that Redis lacks, or with `replace` of every project."""
    if not (backups := list_backups(environment)):
        raise SurelabelError(f"{environment.folder() / 'backups'} has no automatic backup. Name a file to restore.")
    skipped_uids = set() if replace else {store.uid for store in _list_stored_projects(redis)}
    if not (uids := sorted(backups.keys() - skipped_uids)):
        raise SurelabelError("Redis holds every project that has an automatic backup. To roll back, add --replace.")
    errors = []
    for uid in uids:
        try:
            archive = read_archive(backups[uid][0])
        except SurelabelError as error:
            errors.append(f"{error} Name an earlier file in that directory.")
            continue
        if is_disconnected := get_disconnection_marker(environment, uid).exists():
            archive.files.clear()
        restore_archive(environment, redis, archive, replace, is_disconnected)
        yield archive
    if errors:
        raise SurelabelError("\n".join(errors))


def restore_archive(
    environment: Environment, redis: Redis, archive: Archive, replace: bool, is_disconnected: bool = False
) -> None:
    has_passwords = not archive.files.keys().isdisjoint(_PASSWORD_FILES)
    affected = [store for store in _list_stored_projects(redis) if has_passwords or store.uid in archive.projects]
    if affected and not replace:
        project_ids = ", ".join(str(store.project) for store in affected)
        contents = "them and the passwords" if has_passwords else "them"
        raise SurelabelError(f"Redis already holds projects ({project_ids}). To overwrite {contents}, add --replace.")
    for name, content in archive.files.items():
        path = environment.folder(*Path(name).parent.parts) / Path(name).name
        if not path.exists() or path.read_bytes() != content:
            _write_privately(path, content)
    for uid, snapshot in archive.projects.items():
        with router_paused(store := ProjectStore(redis, uid)):
            record_project(redis, uid)
            put_back(store, snapshot)
            if is_disconnected:
                stop_routing(environment, store)
            else:
                get_disconnection_marker(environment, uid).unlink(missing_ok=True)
            start_recovery(store)


def _list_stored_projects(redis: Redis) -> list[ProjectStore]:
    return [store for store in known_projects(redis) if store.revision()]


def _read_files(environment: Environment, patterns: Iterable[str]) -> dict[str, bytes]:
    directory = environment.folder()
    return {str(path.relative_to(directory)): path.read_bytes() for name in patterns for path in directory.glob(name)}


def _compute_expansion_limit(compressed_bytes: int) -> int:
    return max(MAX_EXPANDED_BYTES, MAX_EXPANSION_RATIO * compressed_bytes)


def _decompress(file: Path) -> bytes:
    """The size is measured first, so that a file past the limit takes no memory."""
    compressed = file.read_bytes()
    limit = _compute_expansion_limit(len(compressed))
    with gzip.open(io.BytesIO(compressed)) as stream:
        while stream.read(_CHUNK_BYTES):
            if stream.tell() > limit:
                raise SurelabelError(
                    f"{file} expands to more than {limit / 2**20:,.0f} MiB, the limit for a backup of its size. "
                    "Nothing was changed."
                )
    return gzip.decompress(compressed)


def _write_archive(path: Path, archive: Archive) -> None:
    content = msgpack.encode(archive)
    compressed = gzip.compress(content, 1)
    if len(content) > _compute_expansion_limit(len(compressed)):  # `restore` would refuse it
        compressed = gzip.compress(content, 0)
    _write_privately(path, compressed)


def _write_privately(path: Path, content: bytes) -> None:
    try:
        with replacing(path) as stream:
            os.fchmod(stream.fileno(), 0o600)
            stream.buffer.write(content)
    except OSError as error:
        raise SurelabelError(f"Cannot write {path}: {error.strerror}.") from None
