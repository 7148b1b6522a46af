"""A clock to set, and a webhook on loopback."""

import json
import os
import threading
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Clock:
    def __init__(self):
        self.set("2026-10-01T08:00:30")

    def __call__(self):
        return self.time

    def set(self, utc):
        self.time = datetime.fromisoformat(f"{utc}Z")

    def move(self, **by):
        self.time += timedelta(**by)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def hook(own_environment):
    """Its URL is in HOOK. It answers with `status`, and keeps what it got in `got`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.got.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.status = [], 200
        server.url = os.environ["HOOK"] = f"json://127.0.0.1:{server.server_port}/private-path"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
