"""The start script of the compose file's Label Studio, with stubs for the image's programs."""

import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

COMPOSE_FILE = Path(__file__).parents[3] / "docker" / "compose.yaml"


@pytest.mark.parametrize(
    ("public_url", "expected_origin"),
    [
        ("", "http://localhost:8080"),
        ("https://example.com/", "https://example.com"),
        ("https://Example.com:443/team/studio/", "https://example.com"),
        ("http://example.com:80", "http://example.com"),
        ("https://[::1]:8443/studio", "https://[::1]:8443"),
    ],
)
def test_it_migrates_and_starts_uwsgi_with_the_origin_of_the_public_url(public_url, expected_origin, tmp_path):
    script = re.search(r"- \|\n((?: {8}.*\n)+)", COMPOSE_FILE.read_text())[1].replace("$$", "$")
    (tmp_path / "deploy").mkdir()
    for stub in (tmp_path / "label-studio", tmp_path / "deploy" / "docker-entrypoint.sh"):
        stub.write_text('#!/bin/sh\necho "$1 $CSRF_TRUSTED_ORIGINS"\n')
        stub.chmod(0o700)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "LABEL_STUDIO_HOST": public_url}
    command = ["sh", "-ec", textwrap.dedent(script)]
    output = subprocess.check_output(command, cwd=tmp_path, env=variables, text=True, timeout=30)
    assert output.splitlines() == [f"init {expected_origin}", f"label-studio-uwsgi {expected_origin}"]
