"""The two ways in which Label Studio is run, each holding the benchmark's project."""

import os
import shutil
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from backend.cli.progress import progress
from backend.demo.interpreter import build_tool_command
from backend.demo.studio import RELEASE, free_port, label_studio, running, studio_settings
from benchmarks.speed.live.project import build

PROCESSES = 4  # as in Label Studio's Docker image
_GUNICORN = "import label_studio, os; os.chdir(label_studio.__path__[0]); from gunicorn.app.wsgiapp import run; run()"


class Studio(NamedTuple):
    url: str
    log: Path  # with a line for each call
    query: Callable[[str], list[list[str]]]  # its database


@contextmanager
def built_in(folder: Path, tasks: int, keep: Path) -> Iterator[Studio]:
    """`label-studio start`: one process, on SQLite."""
    database, kept = folder / "label_studio.sqlite3", keep / f"{tasks}.sqlite3"

    def query(sql: str) -> list[list[str]]:
        with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True, timeout=60)) as connection:
            return [list(map(str, row)) for row in connection.execute(sql)]

    if kept.exists():
        shutil.copy(kept, database)
    with label_studio(folder) as url:
        if not kept.exists():
            _import(url, tasks)
            query(f"vacuum into '{kept}'")
        yield Studio(url, folder / "server.log", query)


@contextmanager
def deployed(folder: Path, tasks: int, keep: Path) -> Iterator[Studio]:
    """Several processes, on the PostgreSQL that PGHOST, PGPORT, PGUSER and PGPASSWORD name."""
    name, kept, port = f"surelabel_speed_{os.getpid()}_{tasks}", keep / f"{tasks}.dump", free_port()
    database = {f"POSTGRE_{part}": os.environ[f"PG{part}"] for part in ("HOST", "PORT", "USER", "PASSWORD")}
    database |= {"DJANGO_DB": "postgresql", "POSTGRE_NAME": name}

    def query(sql: str) -> list[list[str]]:
        return [line.split("|") for line in _output("psql", "-At", "-d", name, "-c", sql).splitlines()]

    _output("createdb", name)
    try:
        if kept.exists():
            _output("pg_restore", "--no-owner", "-d", name, str(kept))
        else:
            with label_studio(folder, settings=database) as url:
                _import(url, tasks)
            _output("pg_dump", "-Fc", "-f", str(kept), name)
        query("vacuum analyze")
        command = build_tool_command("--from", RELEASE)
        command += ["--with", "gunicorn", "python", "-c", _GUNICORN, "core.wsgi", "--preload", "--timeout", "120"]
        command += ["--workers", str(PROCESSES), "--bind", f"127.0.0.1:{port}", "--access-logfile", "-"]
        command += ["--access-logformat", '%(t)s "%(r)s" %(D)s', "--limit-request-line", "0"]
        command += ["--env", "DJANGO_SETTINGS_MODULE=core.settings.label_studio"]
        studio = Studio(f"http://127.0.0.1:{port}", folder / "server.log", query)
        with running(command, studio_settings(folder) | database, studio.url, studio.log):
            yield studio
    finally:
        _output("dropdb", "--force", name)


def _import(url: str, tasks: int) -> None:
    with progress(f"Importing {tasks:,} tasks") as on_progress:
        build(url, tasks, on_progress)


def _output(*command: str) -> str:
    return subprocess.run(
        command, env=os.environ | {"PGTZ": "UTC"}, check=True, stdout=subprocess.PIPE, text=True
    ).stdout
