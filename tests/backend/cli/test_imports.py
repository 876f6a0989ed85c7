"""The quick commands spend most of their time on imports."""

import os
import subprocess
import sys

import pytest

from backend.store.project import ProjectStore
from backend.store.registry import record_project
from tests.backend import builders

HEAVY = {"numpy", "scipy", "sklearn", "PIL", "httpx", "rq", "flask", "jinja2"}
PARSERS = {"defusedxml", "backend.label_studio.labeling_config", "backend.features.choice"}


def run(*words, **variables):
    """What the command prints, and the modules that it imports."""
    command = [sys.executable, "-X", "importtime", "-m", "backend.cli", *words]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "backend.cli.main" in imported
    return done.stdout, imported


def test_help_imports_nothing_that_a_command_works_with():
    printed, imported = run("--help")
    assert "status" in printed
    assert not imported & (HEAVY | PARSERS | {"pydantic", "redis"})


@pytest.mark.parametrize("words", [["status", "7"], ["status", "--json"], ["set", "7"]])
def test_status_and_set_need_only_the_store(words, redis, tmp_path):
    settings = builders.settings()
    record_project(redis, builders.UID)
    ProjectStore(redis, builders.UID).save_settings(settings)
    printed, imported = run(
        *words,
        REDIS_URL=f"unix://{redis.get_connection_kwargs()['path']}",
        LABEL_STUDIO_URL=settings.studio_url,
        SURELABEL_DATA_DIR=str(tmp_path),
    )
    assert printed
    assert not imported & (HEAVY | PARSERS | {"rich"})
