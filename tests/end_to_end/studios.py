"""The Label Studio that the tests start. Two variables choose another than the demo's:

TEST_LABEL_STUDIO=1.21.0  that release
TEST_POSTGRES=1           on the PostgreSQL that PGHOST, PGPORT, PGUSER and PGPASSWORD name, as pg_virtualenv sets them
"""

import os
import secrets
import subprocess
from functools import cache
from pathlib import Path

from backend.demo import studio

_TEST_SETTINGS = {
    "PYTHONPATH": str(Path(__file__).with_name("django_settings")),
    "DJANGO_SETTINGS_MODULE": "label_studio_test_settings",
}


def label_studio(folder, local_backends=True, port=None):
    release, settings = studio.RELEASE, _TEST_SETTINGS
    if version := os.environ.get("TEST_LABEL_STUDIO"):
        release = f"label-studio=={version}"
    if os.environ.get("TEST_POSTGRES"):
        settings = settings | _database_for(folder)
    return studio.label_studio(folder, local_backends, port, release, settings)


@cache  # a Label Studio that is started again finds its data
def _database_for(folder):
    name = f"surelabel_test_{secrets.token_hex(4)}"
    subprocess.run(["createdb", name], check=True)
    server = {f"POSTGRE_{part}": os.environ[f"PG{part}"] for part in ("HOST", "PORT", "USER", "PASSWORD")}
    return server | {"DJANGO_DB": "postgresql", "POSTGRE_NAME": name}
