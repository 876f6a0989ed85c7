"""The router process: a thread for each connected project whose lease it can get."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress

from redis import RedisError

from backend.connection.lost import find_lost, lost_projects, write_note
from backend.environment import Environment
from backend.errors import SurelabelError, unexpected
from backend.label_studio.project import StudioProject
from backend.label_studio.session import StudioError, open_session
from backend.routing.journal import Journal
from backend.routing.router import Router
from backend.routing.watcher import SettingsChanged
from backend.store.connect import open_redis
from backend.store.lease import Lease, LeaseLost
from backend.store.project import ProjectStore
from backend.store.registry import known_projects
from backend.store.settings import Settings

log = logging.getLogger(__name__)

LOOK_SECONDS = 0.25
RETRY_SECONDS = 1
RESTART_SECONDS = 5

Duty = Callable[[ProjectStore, Lease], None]


def route_projects(environment: Environment, stop: threading.Event | None = None) -> None:
    """Once `stop` is set, each router ends its step and frees its lease, so that another can take over at once."""
    _Service(environment, stop or threading.Event()).run()


class _Service:
    def __init__(self, environment: Environment, stop: threading.Event) -> None:
        self.environment, self.stop = environment, stop
        self.redis = open_redis(environment)
        self.session = open_session(environment)  # one for all, as a Retry-After holds for all
        self._emptied: set[str] = set()

    def run(self) -> None:
        threads: dict[str, threading.Thread] = {}
        while not self.stop.is_set():
            with suppress(RedisError, SurelabelError):  # `serve` or `status` reports it, and the next look tries again
                for store, duty in self._duties():
                    if store.uid in threads and threads[store.uid].is_alive():
                        continue
                    lease = Lease(store)
                    if not lease.wanted_by_a_command and lease.acquire():
                        threads[store.uid] = threading.Thread(target=self._do, args=(duty, store, lease), daemon=True)
                        threads[store.uid].start()
            self.stop.wait(LOOK_SECONDS)
        for thread in threads.values():
            thread.join()

    def _duties(self) -> Iterator[tuple[ProjectStore, Duty]]:
        yield from ((store, self._route) for store in known_projects(self.redis) if self._routable(store))
        lost = {one.store.uid: one.store for one in lost_projects(self.environment, self.redis)}
        self._emptied.intersection_update(lost)
        yield from ((store, self._empty_tabs) for uid, store in lost.items() if uid not in self._emptied)

    def _routable(self, store: ProjectStore) -> Settings | None:
        with suppress(SurelabelError):  # stored by a newer release, as `status` says
            settings = store.settings()
            if settings and settings.connected and settings.studio_url == self.environment.studio_url:
                return settings
        return None

    def _do(self, duty: Duty, store: ProjectStore, lease: Lease) -> None:
        """After a failure that will not pass, the router is dropped. Every step can be done again by the next."""
        rest = 0.0
        try:
            duty(store, lease)
        except SettingsChanged, LeaseLost:
            pass
        except Exception as error:
            _report(store, error)
            rest = RESTART_SECONDS
        lease.release()
        self.stop.wait(rest)

    def _route(self, store: ProjectStore, lease: Lease) -> None:
        if (settings := self._routable(store)) is None:
            return
        troubled, noted = True, None  # an earlier router may have left a problem
        with Router(store, settings, self.session, lease) as router, Journal(store, settings) as journal:
            while not (self.stop.is_set() or lease.must_be_given_up):
                if router.settings is not noted:
                    self._note(store, noted := router.settings)
                try:
                    router.step()
                except StudioError as error:
                    if not error.may_pass:
                        raise
                    _report(store, error)
                    journal.note_trouble()
                    troubled = True
                    self.stop.wait(RETRY_SECONDS)
                else:
                    if troubled and not router.writer.failing:
                        store.save_problem("router", None)
                        troubled = False
                    journal.follow(router.settings)

    def _note(self, store: ProjectStore, settings: Settings) -> None:
        try:
            write_note(self.environment, store.uid, settings)
        except OSError as error:
            log.warning("Project %s: cannot note its settings in the data folder: %s", store.project, error)

    def _empty_tabs(self, store: ProjectStore, lease: Lease) -> None:
        """Without the settings, nobody knows what may still be spent."""
        if lost := find_lost(self.environment, store):
            studio = StudioProject(self.session, store.project)
            studio.read(store.uid)
            studio.remove_our_predictions()
            self._emptied.add(store.uid)
            log.error("Project %s: %s %s", store.project, lost.fault, " ".join(lost.remedy))


def _report(store: ProjectStore, error: Exception) -> None:
    expected = isinstance(error, SurelabelError | RedisError)
    text = str(error) if expected else unexpected(error)
    with suppress(RedisError):
        if store.problems().get("router") == text:
            return
        store.save_problem("router", text)
    log.error("Project %s: %s", store.project, text, exc_info=None if expected else error)
