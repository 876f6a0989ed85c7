import subprocess

import pytest

from backend.demo.interpreter import find_interpreter
from backend.demo.studio import free_port
from backend.errors import SurelabelError


def test_the_interpreter_is_one_that_label_studio_supports():
    command = [find_interpreter(), "-c", "import sys; print(sys.version_info.minor)"]
    assert int(subprocess.check_output(command)) in (11, 12, 13)


def test_a_missing_interpreter_is_reported_with_the_fix(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("UV_PYTHON_INSTALL_DIR", str(tmp_path))
    monkeypatch.setenv("UV_PYTHON_INSTALL_MIRROR", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(SurelabelError, match=r"(?s)needs Python 3\.11, 3\.12 or 3\.13.*download.*put it on PATH"):
        find_interpreter()
