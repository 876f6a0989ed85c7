"""The labels as a file."""

import subprocess
import sys
import tempfile
import threading

from flask import Response, send_file
from werkzeug.exceptions import BadRequest, ServiceUnavailable

from backend.cli.export import OUT_OF_DATE
from backend.files.labels import FORMATS
from backend.web.views.project import ProjectView

_ONE_AT_A_TIME = threading.Lock()


def download(project: ProjectView, format_name: str) -> Response:
    """By `surelabel export`, in a process of its own: reading a large project here would hold up webhooks."""
    if not (format := FORMATS.get(format_name)):
        raise BadRequest(f'There is no format "{format_name[:80]}". There are: {", ".join(FORMATS)}.')
    command = [sys.executable, "-P", "-m", "backend.cli", "export", str(project.id), "--format", format_name]
    labels = tempfile.TemporaryFile()  # noqa: SIM115 (the reply closes it)
    with _ONE_AT_A_TIME:
        done = subprocess.run(command, stdout=labels, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        labels.close()
        raise ServiceUnavailable(
            "The export failed. " + done.stderr.strip().rpartition("\n")[2].removeprefix("Error: ")
        )
    labels.seek(0)
    name = f"labels-{project.id}" + "-up-to-the-last-sync" * (OUT_OF_DATE in done.stderr)
    return send_file(labels, format.media_type, True, name + format.suffix)
