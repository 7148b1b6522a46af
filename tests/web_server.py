"""An HTTP server on loopback that answers as a test tells it to, and keeps what it was sent."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Sent:
    method: str
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Answer:
    """A body is bytes, text or a JSON value. With no status, the connection is cut."""

    body: object = b""
    status: int | None = 200
    headers: dict = field(default_factory=dict)


class WebServer:
    """An answer is an Answer, a body, or a function from what was sent to either.

    It gives those in `queue` first, then the one in `pages` for the path, and else `otherwise`.
    """

    def __init__(self):
        self.requests, self.queue, self.pages, self.otherwise = [], [], {}, {}
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                length = int(self.headers.get("Content-Length", 0))
                headers = {name.lower(): value for name, value in self.headers.items()}
                sent = Sent(self.command, self.path, headers, self.rfile.read(length))
                if len(sent.body) < length or (self.command != "GET" and "content-length" not in headers):
                    return
                answer = server._answer(sent)
                body = answer.body if isinstance(answer.body, str | bytes) else json.dumps(answer.body)
                body = body.encode() if isinstance(body, str) else body
                if answer.status:
                    self.send_response(answer.status)
                    for name, value in {"Content-Length": len(body), **answer.headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body)

            do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

            def handle(self):
                with suppress(OSError):
                    super().handle()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, sent):
        self.requests.append(sent)
        answer = self.queue.pop(0) if self.queue else self.pages.get(sent.path, self.otherwise)
        answer = answer(sent) if callable(answer) else answer
        return answer if isinstance(answer, Answer) else Answer(answer)
