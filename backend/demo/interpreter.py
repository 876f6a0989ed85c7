"""The Python interpreter that runs Label Studio, which supports only older releases than Surelabel requires."""

import os
import subprocess
import sys
from importlib.util import find_spec

from backend.errors import SurelabelError

PYTHON_VERSIONS = ">=3.11,<3.14"  # Label Studio 1.23.2 does not start on 3.14, and does not install on 3.15
_UV = (sys.executable, "-m", "uv")
# With uv's defaults, an unreachable download server takes minutes to fail.
_DOWNLOAD_DEFAULTS = {"UV_HTTP_RETRIES": "0", "UV_HTTP_CONNECT_TIMEOUT": "5", "UV_HTTP_TIMEOUT": "10"}


def build_tool_command(*arguments: str) -> list[str]:
    """Return the `uv tool run` command for `arguments`, on an interpreter in PYTHON_VERSIONS."""
    return [*_UV, "tool", "run", "--python", find_interpreter(), *arguments]


def find_interpreter() -> str:
    """Return the path of an interpreter in PYTHON_VERSIONS. uv downloads one if none is installed."""
    if not find_spec("uv"):
        raise SurelabelError('The demo needs the `demo` extra. In the checkout, run: pip install ".[demo]"')
    print_path = "import sys; print(sys._base_executable)"
    command = [*_UV, "run", "--quiet", "--no-project", "--python", PYTHON_VERSIONS, "python", "-I", "-c", print_path]
    process = subprocess.run(command, env=_DOWNLOAD_DEFAULTS | os.environ, capture_output=True, text=True)
    if process.returncode:
        cause = next((line for line in process.stderr.splitlines() if line.startswith("error: ")), "error: no output")
        raise SurelabelError(
            f"Label Studio needs Python 3.11, 3.12 or 3.13. None is installed, and uv cannot download one ({cause}).\n"
            "Install one, put it on PATH, and run this command again. Surelabel itself stays on its own Python."
        )
    return process.stdout.strip()
