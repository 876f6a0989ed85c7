"""Real Redis servers for tests, each in a directory of its own."""

import socket
import subprocess
from contextlib import contextmanager

from backend.demo.studio import free_port
from backend.serving.redis_process import find_executable
from tests.waiting import wait_until


@contextmanager
def run_server(directory, *options):
    """Yield the process of a server with an append-only file in `directory`. `options` are configuration lines."""
    directory.mkdir(parents=True, exist_ok=True)
    config = directory / "test.conf"
    config.write_text("\n".join(["bind 127.0.0.1", "appendonly yes", 'save ""', "logfile test.log", *options]))
    with subprocess.Popen([find_executable(), config], cwd=directory) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def run_tcp_server(directory, *options):
    """Yield the host and port of a server on loopback."""
    port = free_port()
    with run_server(directory, f"port {port}", *options):
        wait_until(lambda: is_port_open(port))
        yield f"127.0.0.1:{port}"


def is_port_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
