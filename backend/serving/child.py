"""One process of the server, as a child of `serve`: python -m backend.serving.child NAME."""

import logging
import os
import pkgutil
import signal
import sys
import threading
import time

from backend.environment import read_environment
from backend.store.connect import OUTAGES, open_redis
from backend.store.processes import stay_listed

_ENTRIES = {
    "web": "backend.web.server:serve_web",
    "router": "backend.routing.service:route_projects",
    "refit worker": "backend.jobs.worker:work_on_refits",
    "feature worker": "backend.jobs.worker:work_on_features",
}
GRACE_SECONDS = 5


def start_logging(name: str) -> None:
    logging.basicConfig(format=f"%(asctime)s %(levelname)s {name}: %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("backend").setLevel(logging.INFO)


def _end_with_parent() -> None:
    """Standard input is a pipe from `serve`, which closes however `serve` ends."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)


def _set_on_sigterm() -> threading.Event:
    """Call it before any thread starts. A signal handler could interrupt a wait for the event, and deadlock."""
    stop = threading.Event()

    def wait() -> None:
        signal.sigwait({signal.SIGTERM})
        stop.set()

    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
    threading.Thread(target=wait, daemon=True).start()
    return stop


def _run(name: str) -> None:
    start_logging(name)
    stop = [_set_on_sigterm()] if name == "router" else []  # gunicorn and RQ handle the signal themselves
    threading.Thread(target=_end_with_parent, daemon=True).start()
    environment, entry = read_environment(), pkgutil.resolve_name(_ENTRIES[name])
    if name != "web":  # it answers /health itself, and forks
        listing = open_redis(environment), environment.studio_url, name
        threading.Thread(target=stay_listed, args=listing, daemon=True).start()
    try:
        entry(environment, *stop)
    except OUTAGES:  # `serve` reports it, and starts this process again
        sys.exit(1)


if __name__ == "__main__":
    _run(sys.argv[1])
