"""A note in the data folder for each connected project, which shows what was lost if Redis is emptied.

The settings are not taken back from it: it misses what was changed while no router ran beside it.
"""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError
from redis import Redis

from backend.environment import Environment
from backend.errors import SurelabelError
from backend.files.output import replacing
from backend.schemas.data_files import ConnectionNoteSchema
from backend.schemas.settings import OptionsSchema
from backend.serving.backup_files import list_backups
from backend.store.project import ProjectStore
from backend.store.settings import Options, Settings

_MONEY = {"budget": {"budget"}, "price": {"price", "prices", "price_by_accuracy"}, "cap": {"cap", "caps"}}


class Note(BaseModel):
    studio_url: str
    connected_at: float
    options: dict[str, Any]  # those that differ from the defaults


class Lost(NamedTuple):
    store: ProjectStore
    note: Note
    has_backup: bool

    @property
    def fault(self) -> str:
        return "It was connected, but Redis has lost its settings, or is not the same Redis. Nobody is given work."

    @property
    def command(self) -> str:
        return shlex.join(["surelabel", "connect", str(self.store.project), *_flags(self.note.options)])

    @property
    def flags_line(self) -> str:
        return f"Its last known settings: {shlex.join(_flags(self.note.options)) or 'the defaults'}"

    @property
    def remedy(self) -> list[str]:
        restore = "Run `surelabel restore` for its automatic backup." if self.has_backup else "Restore a backup."
        return [
            f"{restore} Or give the settings again, as last known: `{self.command}`.",
            "Without a backup, repeat any `pause`, `pin` and `settle`; reviewers' earlier answers will count as votes.",
        ]

    def require_money(self, changes: Mapping[str, Any]) -> None:
        """changes: as `Rules.changed` takes them."""
        had, given = self.note.options.keys(), changes.keys()
        if missing := [f"--{flag}" for flag, fields in _MONEY.items() if fields & had and not fields & given]:
            raise SurelabelError(
                f"Redis has lost this project's settings. Give {' and '.join(missing)} again, or 'none' to do without."
                f"\nAs last known: {self.command}"
            )


def write_note(environment: Environment, uid: str, settings: Settings) -> None:
    defaults = OptionsSchema.serialize(Options())
    options = {
        name: value for name, value in OptionsSchema.serialize(settings.options).items() if value != defaults[name]
    }
    note = Note(studio_url=settings.studio_url, connected_at=settings.connected_at, options=options)
    with replacing(_path(environment, uid)) as stream:
        stream.write(ConnectionNoteSchema.encode(note, indent=1))


def remove_note(environment: Environment, uid: str) -> None:
    _path(environment, uid).unlink(missing_ok=True)


def find_lost(environment: Environment, store: ProjectStore) -> Lost | None:
    if store.revision():
        return None
    path = _path(environment, store.uid)
    try:
        note = ConnectionNoteSchema.decode(path.read_bytes(), Note)
        return Lost(store, note, has_backup=store.uid in list_backups(environment))
    except FileNotFoundError:
        return None
    except ValidationError:
        raise SurelabelError(f"{path} is damaged or from a newer Surelabel. Mend it, or move it away.") from None


def lost_projects(environment: Environment, redis: Redis) -> list[Lost]:
    """Those of this Label Studio."""
    paths = sorted(environment.folder("connected").glob("[0-9]*.json"))
    found = (find_lost(environment, ProjectStore(redis, path.stem)) for path in paths)
    return [lost for lost in found if lost and lost.note.studio_url == environment.studio_url]


def _path(environment: Environment, uid: str) -> Path:
    return environment.folder("connected") / f"{uid}.json"


def _flags(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, dict):
            for person, amount in value.items():
                yield from (flag.removesuffix("s"), f"{person}={_text(amount)}")
        else:
            yield from [flag] if value is True else [flag, _text(value)]


def _text(value: Any) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return ",".join(value) if isinstance(value, list) else str(value)
