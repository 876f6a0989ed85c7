import contextlib
import os
import signal
import socket
import subprocess

import psutil
import pytest
from redis import RedisError

from backend.demo.run import SURELABEL
from backend.demo.studio import free_port, isolated, running
from backend.environment import Environment
from backend.serving.private_redis import redis_for_command
from backend.serving.supervisor import is_serving
from backend.store.connect import open_redis, private_socket_link
from backend.store.processes import running_processes
from tests.backend.serving.redis_servers import is_port_open, run_tcp_server
from tests.waiting import wait_until


@pytest.fixture
def settings(tmp_path):
    return {
        "LABEL_STUDIO_URL": f"http://127.0.0.1:{free_port()}",
        "LABEL_STUDIO_API_KEY": "token",
        "SURELABEL_DATA_DIR": str(tmp_path),
        "SURELABEL_PORT": str(free_port()),
    }


@pytest.fixture
def environment(settings):
    return Environment(**{name.lower(): value for name, value in settings.items()}, redis_url=None)


def test_after_a_kill_the_next_serve_takes_over_and_leaves_nothing_running(settings, environment, tmp_path):
    with contextlib.ExitStack() as stack:

        def serve():
            return stack.enter_context(
                running([*SURELABEL, "serve"], settings, environment.local_url, tmp_path / "log")
            )

        serve().kill()
        wait_until(lambda: not is_serving(environment), 15)
        wait_until(lambda: not is_port_open(environment.surelabel_port))
        second = serve()
        second.send_signal(signal.SIGINT)
        assert second.wait(30) == 0
        assert not is_serving(environment)
        with pytest.raises(RedisError):
            open_redis(environment).ping()


@pytest.mark.parametrize(
    ("missing", "message"), [("LABEL_STUDIO_API_KEY", "LABEL_STUDIO_API_KEY is not set"), ("", "Cannot listen on")]
)
def test_what_keeps_it_from_starting_is_said_in_a_line(settings, missing, message):
    settings.pop(missing, None)
    with socket.create_server(("127.0.0.1", int(settings["SURELABEL_PORT"]))):
        done = subprocess.run([*SURELABEL, "serve"], env=isolated(settings), capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert message in done.stderr


def test_serve_keeps_the_redis_that_a_command_started_and_restores_its_socket(settings, environment, tmp_path):
    with contextlib.ExitStack() as stack:
        with redis_for_command(environment) as redis:
            redis.set("answer", "cat")
            pid = redis.info()["process_id"]
            server = stack.enter_context(
                running([*SURELABEL, "serve"], settings, environment.local_url, tmp_path / "log")
            )
        assert open_redis(environment).info()["process_id"] == pid

        private_socket_link(environment).unlink()
        wait_until(private_socket_link(environment).exists)
        with redis_for_command(environment) as redis:
            assert redis.get("answer") == b"cat"
        server.terminate()
        assert server.wait(60) == 0
        assert not private_socket_link(environment).exists()


def test_a_suspended_child_does_not_block_shutdown(settings, environment, redis):
    settings["REDIS_URL"] = f"unix://{redis.get_connection_kwargs()['path']}"
    command = [*SURELABEL, "serve", "--only", "router"]
    with subprocess.Popen(command, env=isolated(settings), stderr=subprocess.PIPE, text=True) as server:
        try:
            wait_until(lambda: running_processes(redis, environment.studio_url))
            (child,) = psutil.Process(server.pid).children()
            os.kill(child.pid, signal.SIGSTOP)
        finally:
            server.terminate()
        assert "The router did not exit" in server.communicate(timeout=60)[1]
    assert server.returncode == 0


def test_serve_refuses_a_redis_that_blocks_a_part_and_warns_otherwise(settings, environment, tmp_path):
    options = ["user default on nopass ~* resetchannels +@all", "maxmemory 100mb", "maxmemory-policy volatile-lru"]
    with run_tcp_server(tmp_path / "server", *options) as address:
        settings["REDIS_URL"] = f"redis://{address}"
        done = subprocess.run([*SURELABEL, "serve"], env=isolated(settings), capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert "ACL SETUSER <user> &rq:* &surelabel:*" in done.stderr

        with running([*SURELABEL, "serve", "--only", "web"], settings, environment.local_url, tmp_path / "log"):
            assert "WARNING serve: With `maxmemory-policy volatile-lru`" in (tmp_path / "log").read_text()
