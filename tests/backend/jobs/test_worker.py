import subprocess
import sys

import psutil

from backend.demo.studio import free_port, isolated
from backend.jobs.queue import job_queue
from backend.jobs.worker import NICENESS, count_workers
from backend.store.project import ProjectStore
from backend.store.registry import record_project
from tests.backend import builders as build
from tests.waiting import wait_until

IMPATIENT_WORKER = """
from backend.jobs import worker
from backend.serving import child
worker.IDLE_SECONDS = 1
print("started", flush=True)
child._run("feature worker")
"""


def test_an_idle_feature_worker_sheds_its_imports_once_and_works_on(redis, tmp_path):
    url, log = f"http://127.0.0.1:{free_port()}", tmp_path / "log"
    settings = {
        "LABEL_STUDIO_URL": url,
        "LABEL_STUDIO_API_KEY": "token",
        "SURELABEL_DATA_DIR": str(tmp_path),
        "REDIS_URL": f"unix://{redis.get_connection_kwargs()['path']}",
    }
    store, queue = ProjectStore(redis, build.UID), job_queue(redis, url, "features")
    store.save_settings(build.settings().model_copy(update={"studio_url": url}))
    store.save_problem("media", "A file could not be read.")
    record_project(redis, store.uid)
    command = [sys.executable, "-c", IMPATIENT_WORKER]
    with (
        log.open("w") as out,
        subprocess.Popen(command, env=isolated(settings), stdin=subprocess.PIPE, stdout=out) as worker,
    ):
        wait_until(lambda: log.read_text().count("started") == 2)
        assert "features" in store.problems()  # the media were tried again, with Label Studio down
        store.save_problem("features", None)
        job = queue.enqueue("os.getpid")
        assert wait_until(job.return_value) == worker.pid
        wait_until(lambda: log.read_text().count("started") == 3 and count_workers(redis, url, "features") == 1)
        assert "features" not in store.problems()
        assert psutil.Process(worker.pid).nice() == max(NICENESS["features"], psutil.Process().nice())
    assert count_workers(redis, url, "features") == 0
