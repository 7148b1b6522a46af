"""A chat-completions server on loopback, for benchmarks of the engine rather than of a model."""

import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


class Model(ThreadingHTTPServer):
    """`reply` gives the message's fields. While it is open, it is this process's and its children's model."""

    request_queue_size = 256

    def __init__(self, reply: Callable[[dict[str, Any]], dict[str, Any]], seconds: float = 0) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.seconds, self.url = reply, seconds, f"http://127.0.0.1:{self.server_port}/v1"
        # When each call came.
        self.times: list[float] = []

    def __enter__(self) -> Self:
        os.environ.update(HARDWON_BASE_URL=self.url, HARDWON_MODEL="compat:loopback")
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: object) -> None:
        """A caller that was killed is no news."""


class _Handler(BaseHTTPRequestHandler):
    server: Model
    protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.times.append(time.perf_counter())
        time.sleep(self.server.seconds)
        choice = {
            "index": 0,
            "message": {"role": "assistant", **self.server.reply(request)},
            "finish_reason": "stop",
        }
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        about = {"id": "1", "object": "chat.completion", "created": 1, "model": request["model"]}
        body = json.dumps({**about, "choices": [choice], "usage": usage}).encode()
        with suppress(OSError):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
