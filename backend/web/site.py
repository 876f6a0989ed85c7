"""What the dashboard and the API stand on."""

import threading

from flask import Flask, Response, current_app, g
from redis import Redis
from werkzeug.exceptions import NotFound, ServiceUnavailable

from backend.environment import Environment
from backend.errors import SurelabelError
from backend.store.registry import find_project, known_projects
from backend.web.views.previews import Previews
from backend.web.views.project import ProjectView

MOST_AT_ONCE = 12  # requests in one process; it has more threads, so that a webhook always finds one
LARGEST_BODY = 2**20
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Site:
    def __init__(self, redis: Redis, environment: Environment) -> None:
        self.redis, self.environment, self.password = redis, environment, environment.password()
        self.previews = Previews(environment)
        self._places = threading.Semaphore(MOST_AT_ONCE)

    def application(self, name: str) -> Flask:
        app = Flask(name)
        app.config["MAX_CONTENT_LENGTH"], app.extensions["site"] = LARGEST_BODY, self

        @app.before_request
        def take_a_place() -> None:
            g.has_place = self._places.acquire(blocking=False)
            if not g.has_place:
                raise ServiceUnavailable("Too many requests are under way. Try again in a moment.", retry_after=1)

        @app.teardown_request
        def leave_the_place(_: BaseException | None) -> None:
            if g.pop("has_place", False):
                self._places.release()

        @app.after_request
        def add_headers(reply: Response) -> Response:
            reply.headers.update(HEADERS)
            reply.headers.setdefault("Cache-Control", "no-store")
            return reply

        return app

    def projects(self) -> list[ProjectView]:
        """Those of this Label Studio that have ever been connected; of two with one number, the later."""
        found = ((store, store.settings()) for store in known_projects(self.redis))
        ours = {
            store.project: ProjectView(store, settings, self.environment.public_studio_url)
            for store, settings in found
            if settings and settings.studio_url == self.environment.studio_url
        }
        return list(ours.values())

    def project(self, id: int) -> ProjectView:
        try:
            store = find_project(self.redis, id, self.environment.studio_url)
            settings = store.settings()
        except SurelabelError as error:
            raise NotFound(str(error)) from None
        if settings is None:
            raise NotFound(f"Project {id} is not connected. Run `surelabel connect {id}`.")
        return ProjectView(store, settings, self.environment.public_studio_url)


def site() -> Site:
    current: Site = current_app.extensions["site"]
    return current
