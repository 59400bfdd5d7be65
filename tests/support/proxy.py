"""An HTTP server on loopback whose answers a test decides, and a proxy made of it."""

import http.client
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from support.command import PATIENCE_SECONDS

HOP_HEADERS = {"host", "connection", "content-length", "transfer-encoding", "accept-encoding"}


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def is_commit(self):
        return self.method == "POST" and b'"requirements"' in self.body


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)

    @property
    def json(self):
        return json.loads(self.body)


def json_reply(value, status=200):
    return Reply(status, json.dumps(value).encode())


def error_reply(status, kind, message="made up by the test"):
    return json_reply({"error": {"code": status, "type": kind, "message": message}}, status)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_any(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, self.path, headers, body)
        self.server.requests.append(request)
        reply = self.server.answer(request)
        if reply is None:
            self.close_connection = True
            return
        self.send_response_only(reply.status)
        for name, value in (reply.headers | {"content-length": len(reply.body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = handle_any


class Mock(ThreadingHTTPServer):
    """`answer` gives a request's reply, or None to hang up. `requests` has them all."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer = answer
        self.requests = []
        self.uri = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Proxy(Mock):
    """Stands before a real catalog server, and does nothing until a test tells it to."""

    def __init__(self, upstream):
        self.upstream = urlsplit(upstream).netloc
        super().__init__(self.forward)

    def forward(self, request):
        connection = http.client.HTTPConnection(self.upstream, timeout=PATIENCE_SECONDS)
        headers = {n: v for n, v in request.headers.items() if n not in HOP_HEADERS}
        try:
            connection.request(request.method, request.target, request.body or None, headers)
            response = connection.getresponse()
            kept = {n.lower(): v for n, v in response.getheaders() if n.lower() not in HOP_HEADERS}
            return Reply(response.status, response.read(), kept)
        finally:
            connection.close()

    def when(self, applies, answer, times=None):
        """`answer(request, usual)` takes over the requests that `applies` picks."""
        usual = self.answer
        left = [times]

        def choose(request):
            if left[0] == 0 or not applies(request):
                return usual(request)
            left[0] = left[0] and left[0] - 1
            return answer(request, usual)

        self.answer = choose

    def at_next_commit(self, answer):
        self.when(lambda request: request.is_commit, answer, times=1)

    def before_next_commit(self, work):
        self.at_next_commit(lambda request, usual: (work(), usual(request))[1])

    def edit_replies(self, member, edit):
        """`edit` changes in place every successful reply that has `member`."""

        def answer(request, usual):
            reply = usual(request)
            if reply and reply.status == 200 and reply.body[:1] == b"{" and member in reply.json:
                value = reply.json
                edit(value)
                reply.body = json.dumps(value).encode()
            return reply

        self.when(lambda _: True, answer)

    def configure_tables(self, config):
        self.edit_replies("metadata", lambda reply: reply.update(config=config))

    def commits(self):
        return [request for request in self.requests if request.is_commit]
