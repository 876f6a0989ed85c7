"""A way to Label Studio that can be made slow, closed or faulty."""

import threading
import time
from contextlib import contextmanager

import httpx
from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server

from backend.demo.studio import free_port


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


@contextmanager
def serving(app, port):
    server = make_server("127.0.0.1", port, app, threaded=True, request_handler=_Quiet)
    thread = threading.Thread(target=server.serve_forever, args=(0.02,))
    thread.start()
    try:
        yield
    finally:
        server.shutdown()
        thread.join()


class Proxy:
    """`meddle` gets each request, and may return a reply in place of Label Studio's."""

    def __init__(self, studio_url):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.meddle = lambda request: None
        self.seen = []  # (time, method, path)
        self._client = httpx.Client(
            base_url=studio_url, timeout=120, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0)
        )

    def __call__(self, environ, start_response):
        request = Request(environ)
        self.seen.append((time.monotonic(), request.method, request.path))
        return (self.meddle(request) or self.forward(request))(environ, start_response)

    def forward(self, request, **changed_params):
        headers = {name: request.headers[name] for name in ("Authorization", "Content-Type") if name in request.headers}
        params = request.args.to_dict() | changed_params
        reply = self._client.send(
            httpx.Request(
                request.method,
                self._client.base_url.join(request.path),
                params=params,
                headers=headers,
                content=request.get_data(),
            )
        )
        return Response(reply.content, reply.status_code, content_type=reply.headers.get("Content-Type"))
