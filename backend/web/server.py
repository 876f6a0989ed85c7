"""The web process."""

import gc
from wsgiref.types import WSGIApplication

from gunicorn.app.base import BaseApplication
from redis import Redis
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.middleware.proxy_fix import ProxyFix

from backend.environment import Environment
from backend.store.connect import open_redis
from backend.web.api import create_api
from backend.web.app import create_app
from backend.web.dashboard.app import create_dashboard
from backend.web.metrics import create_metrics
from backend.web.site import MOST_AT_ONCE, Site

THREADS_FOR_LABEL_STUDIO = 4


def whole_site(redis: Redis, environment: Environment) -> WSGIApplication:
    """Separate applications, so that each has one credential for all its paths."""
    site = Site(redis, environment)
    for_the_lead = {"/dashboard": create_dashboard(site), "/api": create_api(site), "/metrics": create_metrics(site)}
    routes = DispatcherMiddleware(create_app(redis, environment.secret()), dict(for_the_lead))
    # These headers shape only the reply to whoever sent them, so they need no list of trusted proxies.
    return ProxyFix(routes, x_for=0, x_proto=1, x_prefix=1)


class WebServer(BaseApplication):  # type: ignore[misc]
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self.environment.bind,
            "workers": 2,  # one still answers webhooks while the other reads a large /predict
            "threads": THREADS_FOR_LABEL_STUDIO + MOST_AT_ONCE,
            "preload_app": True,
            "timeout": 120,
            "graceful_timeout": 2,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIApplication:
        application = whole_site(open_redis(self.environment), self.environment)
        gc.freeze()  # or a full collection holds up webhooks, and copies the pages that the workers share
        return application


def serve_web(environment: Environment) -> None:
    WebServer(environment).run()
