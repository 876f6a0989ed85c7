"""Surelabel inside the test's process, so that its waits can be short and its webhooks held back."""

import threading
from contextlib import ExitStack, contextmanager, suppress

from redis import RedisError
from rq import SimpleWorker
from rq.serializers import JSONSerializer
from rq.timeouts import TimerDeathPenalty
from werkzeug import Request, Response
from werkzeug.test import Client

from backend.jobs.queue import job_queue
from backend.routing.service import route_projects
from backend.store.connect import open_redis
from backend.web.app import create_app
from tests.end_to_end.faults.proxy import Proxy, serving


class _ThreadWorker(SimpleWorker):
    death_penalty_class = TimerDeathPenalty

    def _install_signal_handlers(self):
        pass

    def subscribe(self):
        pass


def _refit(environment, stop):
    redis = open_redis(environment)
    queue = job_queue(redis, environment.studio_url, "refit")
    while not stop.wait(0.2):
        with suppress(RedisError):
            if queue.count:
                _ThreadWorker([queue], connection=redis, serializer=JSONSerializer).work(True, logging_level="ERROR")


@contextmanager
def _in_thread(function, environment):
    stop = threading.Event()
    thread = threading.Thread(target=function, args=(environment, stop))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


class Rig(ExitStack):
    """It reaches Label Studio through `proxy`, and builds no features. Its routers start and stop apart."""

    def __init__(self, office, folder, **settings):
        super().__init__()
        self.proxy = Proxy(office.url)
        self.office = office.branch(folder, LABEL_STUDIO_URL=self.proxy.url, **settings)
        self.project = self.office.project
        self.held_webhooks = None  # while it is a list, webhooks go there and no further
        self.proxy_up, self.routers = ExitStack(), ExitStack()

    def __enter__(self):
        environment = self.office.environment
        self._web = create_app(open_redis(environment), environment.secret())
        self.enter_context(self.proxy_up)
        self.open_proxy()
        self.enter_context(serving(self._receive, self.office.port))
        self.enter_context(_in_thread(_refit, environment))
        self.enter_context(self.routers)
        return self

    def open_proxy(self):
        self.proxy_up.enter_context(serving(self.proxy, self.proxy.port))

    def start_router(self):
        self.routers.enter_context(_in_thread(route_projects, self.office.environment))

    def deliver(self, webhook):
        assert Client(self._web).post("/webhook", **webhook).json == {"status": "accepted"}

    def _receive(self, environ, start_response):
        if (held := self.held_webhooks) is None or environ["PATH_INFO"] != "/webhook":
            return self._web(environ, start_response)
        request = Request(environ)
        held.append({"data": request.get_data(), "headers": dict(request.headers)})
        return Response("{}")(environ, start_response)
