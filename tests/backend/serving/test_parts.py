import signal
import subprocess

import pytest

from backend.demo.run import SURELABEL
from backend.demo.studio import free_port, isolated
from backend.environment import Environment
from backend.errors import SurelabelError
from backend.serving.parts import Part
from backend.serving.supervisor import check_health, supervise
from backend.store.processes import running_processes
from backend.store.project import ProjectStore
from backend.store.registry import record_project
from tests.backend import builders as build
from tests.waiting import wait_until


def test_a_part_runs_alone_and_is_checked_alone(redis, tmp_path):
    settings = {
        "LABEL_STUDIO_URL": f"http://127.0.0.1:{free_port()}",
        "LABEL_STUDIO_API_KEY": "token",
        "SURELABEL_DATA_DIR": str(tmp_path),
        "SURELABEL_PORT": str(free_port()),
        "REDIS_URL": f"unix://{redis.get_connection_kwargs()['path']}",
    }
    environment = Environment(**{name.lower(): value for name, value in settings.items()})
    store = ProjectStore(redis, build.UID)
    store.save_settings(build.settings().model_copy(update={"studio_url": environment.studio_url}))
    record_project(redis, store.uid)
    with subprocess.Popen([*SURELABEL, "serve", "--only", "router"], env=isolated(settings)) as server:
        try:
            wait_until(lambda: running_processes(redis, environment.studio_url) and store.problems().get("router"))
            check_health(environment, [Part.ROUTER])
            with pytest.raises(SurelabelError, match=r"Not running here: web, refit worker, feature worker\."):
                check_health(environment, list(Part))
            assert running_processes(redis, "http://127.0.0.1:1") == []
        finally:
            server.send_signal(signal.SIGTERM)
    assert server.returncode == 0
    wait_until(lambda: not running_processes(redis, environment.studio_url))


def test_parts_apart_cannot_share_the_private_redis(tmp_path):
    environment = Environment(
        label_studio_url="http://127.0.0.1:1", label_studio_api_key="token", surelabel_data_dir=tmp_path, redis_url=None
    )
    with pytest.raises(SurelabelError, match="--only needs REDIS_URL"):
        supervise(environment, [Part.WEB])
