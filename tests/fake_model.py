"""A chat-completions server on loopback that gives queued replies, and keeps what it was sent."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A reply given as it goes over the wire."""

    body: dict
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Message:
    fields: dict
    finish: str = "stop"


def calls(*named, **extra):
    """A turn of tool calls, each a (name, arguments) pair."""
    functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in named]
    made = [{"id": f"call{n}", "type": "function", "function": one} for n, one in enumerate(functions)]
    return Message({"content": None, "tool_calls": made, **extra}, "tool_calls")


def call(name, **arguments):
    return calls((name, arguments))


def item_of(request):
    """The item in the last user turn that has one."""
    turns = [message["content"] for message in request["messages"] if message["role"] == "user"]
    return next(
        json.loads(turn.split("\n")[-1]) for turn in reversed(turns) if turn.split("\n")[-1].startswith("{")
    )


def results(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def _in_pieces(body):
    (choice,), head = body["choices"], body | {"object": "chat.completion.chunk", "usage": None}
    words = re.findall(r"\s*\S+", choice["message"]["content"] or "")
    parts = [{"index": 0, "delta": {"content": word}, "finish_reason": None} for word in words]
    parts.append({"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]})
    chunks = [
        *(head | {"choices": [part]} for part in parts),
        head | {"choices": [], "usage": body.get("usage")},
    ]
    return "".join(f"data: {line}\n\n" for line in (*map(json.dumps, chunks), "[DONE]")).encode()


class FakeModel:
    """A reply is text, a JSON value, a Message, a Raw, or a function from the request to one of those."""

    def __init__(self):
        self.requests, self.queue, self.otherwise = (
            [],
            [],
            Raw({"error": {"message": "no reply queued"}}, 400),
        )
        self.usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        self._lock = threading.Lock()
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                reply = fake._reply(request)
                body = json.dumps(reply.body).encode()
                if request.get("stream") and "choices" in reply.body:
                    body, reply.headers = _in_pieces(reply.body), {"Content-Type": "text/event-stream"}
                with suppress(OSError):
                    self.send_response(reply.status)
                    for name, value in {
                        "Content-Type": "application/json",
                        "Content-Length": len(body),
                        **reply.headers,
                    }.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def says(self, *replies):
        self.queue += replies

    def always(self, reply):
        self.otherwise = reply

    def _reply(self, request):
        with self._lock:
            self.requests.append(request)
            reply = self.queue.pop(0) if self.queue else self.otherwise
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Raw):
            return reply
        if not isinstance(reply, Message):
            reply = Message({"content": reply if isinstance(reply, str) else json.dumps(reply)})
        choice = {"index": 0, "message": {"role": "assistant", **reply.fields}, "finish_reason": reply.finish}
        body = {
            "id": "reply",
            "object": "chat.completion",
            "created": 1,
            "provider": "fake",
            "model": request["model"],
            "choices": [choice],
        }
        return Raw({**body, "usage": self.usage} if self.usage else body)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
