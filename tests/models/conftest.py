"""A loopback server that speaks the protocol of each provider."""

import json
import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import pytest
from provider_streams import stream_of
from pydantic_ai.messages import ModelMessage, ModelRequest, SystemPromptPart, UserPromptPart

from hardwon.models import gate, served
from hardwon.models.client import Reply, Request, call_model
from hardwon.models.names import PROVIDERS

Json = dict[str, Any]


def _chat_completion(text: str, call: Json | None, reasoning: str, cut: bool, counted: bool) -> Json:
    message: Json = {"role": "assistant", "content": None if call else text}
    if call:
        function = {"name": "look_up", "arguments": json.dumps(call)}
        message["tool_calls"] = [{"id": "call_1", "type": "function", "function": function}]
    if reasoning:
        message["reasoning_content"] = reasoning
    finish = "length" if cut else "tool_calls" if call else "stop"
    choice = {"index": 0, "message": message, "finish_reason": finish}
    body = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
    return body | ({"usage": usage} if counted else {})


def _ollama(text: str, call: Json | None, reasoning: str, cut: bool, counted: bool) -> Json:
    body = _chat_completion(text, call, "", cut, counted)
    if reasoning:
        body["choices"][0]["message"]["reasoning"] = reasoning
    return body


def _openrouter(text: str, call: Json | None, reasoning: str, cut: bool, counted: bool) -> Json:
    body = _chat_completion(text, call, "", cut, counted) | {"provider": "OpenAI"}
    choice = body["choices"][0]
    choice["native_finish_reason"] = choice["finish_reason"]
    if reasoning:
        detail = {"type": "reasoning.encrypted", "data": reasoning, "id": "rs_1", "index": 0}
        choice["message"]["reasoning_details"] = [detail | {"format": "openai-responses-v1"}]
    if counted:
        body["usage"]["cost"] = 0.0042
    return body


def _openai(text: str, call: Json | None, reasoning: str, cut: bool, counted: bool) -> Json:
    output: list[Json] = []
    if reasoning:
        output.append({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": reasoning})
    if call:
        item = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "look_up"}
        output.append(item | {"arguments": json.dumps(call), "status": "completed"})
    else:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output.append({"type": "message", "id": "msg_1", "role": "assistant", "content": content})
    usage = {
        "input_tokens": 1000,
        "output_tokens": 100,
        "total_tokens": 1100,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": "gpt-5",
        "status": "incomplete" if cut else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
        "error": None,
        "output": output,
        "usage": usage if counted else None,
    }


def _anthropic(text: str, call: Json | None, reasoning: str, cut: bool, counted: bool) -> Json:
    content: list[Json] = (
        [{"type": "thinking", "thinking": "Hm.", "signature": reasoning}] if reasoning else []
    )
    use = {"type": "tool_use", "id": "toolu_1", "name": "look_up", "input": call}
    content.append(use if call else {"type": "text", "text": text})
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "claude-sonnet-4-6",
        "content": content,
        "stop_reason": "max_tokens" if cut else "tool_use" if call else "end_turn",
        "usage": {"input_tokens": 1000 if counted else 0, "output_tokens": 100 if counted else 0},
    }


def _google(text: str, call: Json | None, reasoning: str, cut: bool, counted: bool) -> Json:
    part: Json = {"functionCall": {"name": "look_up", "args": call}} if call else {"text": text}
    if reasoning:
        part["thoughtSignature"] = reasoning
    candidate = {
        "content": {"role": "model", "parts": [part]},
        "finishReason": "MAX_TOKENS" if cut else "STOP",
    }
    usage = {"promptTokenCount": 1000, "candidatesTokenCount": 100, "totalTokenCount": 1100}
    body = {"candidates": [candidate], "modelVersion": "gemini-2.5-flash", "responseId": "r1"}
    return body | ({"usageMetadata": usage} if counted else {})


def _bedrock(text: str, call: Json | None, reasoning: str, cut: bool, counted: bool) -> Json:
    thought = {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": reasoning}}}
    use = {"toolUse": {"toolUseId": "tooluse_1", "name": "look_up", "input": call}}
    content = [*([thought] if reasoning else []), use if call else {"text": text}]
    sent, received = (1000, 100) if counted else (0, 0)
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": "max_tokens" if cut else "tool_use" if call else "end_turn",
        "usage": {"inputTokens": sent, "outputTokens": received, "totalTokens": sent + received},
        "metrics": {"latencyMs": 1},
    }


_BEDROCK_ERRORS = {
    400: "ValidationException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    429: "ThrottlingException",
    503: "ServiceUnavailableException",
}
_PROTOCOLS = {
    "anthropic": ("claude-sonnet-4-6", _anthropic),
    "openai": ("gpt-5", _openai),
    "google": ("gemini-2.5-flash", _google),
    "azure": ("gpt-5", _openai),
    "bedrock": ("us.anthropic.claude-sonnet-4-6", _bedrock),
    "vertex": ("gemini-2.5-flash", _google),
    "openrouter": ("openai/gpt-5", _openrouter),
    "ollama": ("qwen3:8b", _ollama),
    "compat": ("gpt-4o", _chat_completion),
}


def _conversation(question: str, system: str = "Be brief.") -> list[ModelMessage]:
    return [ModelRequest([SystemPromptPart(system), UserPromptPart(question)])]


@dataclass
class Server:
    """Gives its queued replies in order, then repeats the last."""

    provider: str
    model: str
    key: str = "sk-test-0123456789"
    requests: list[Json] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    replies: list[Callable[[BaseHTTPRequestHandler], object]] = field(default_factory=list)
    # What it says when it is asked about its models, by path.
    facts: Json = field(default_factory=dict)
    closing: threading.Event = field(default_factory=threading.Event)

    def answers(
        self,
        text: str = "Hello.",
        call: Json | None = None,
        reasoning: str = "",
        cut: bool = False,
        counted: bool = True,
    ) -> None:
        self.sends(200, _PROTOCOLS[self.provider][1](text, call, reasoning, cut, counted))

    def body(
        self, text: str = "Hello.", call: Json | None = None, reasoning: str = "", cut: bool = False
    ) -> Json:
        """A reply, for a test to change before it `sends` it."""
        return _PROTOCOLS[self.provider][1](text, call, reasoning, cut, True)

    def streams(self, *pieces: str, whole: bool = True) -> None:
        """Unless `whole`, the connection closes after the last piece."""
        kind, data = stream_of(self.provider, self.body("".join(pieces)), pieces, whole)
        self.sends(200, data, {"Content-Type": kind})

    def ends(self, reason: str, **more: object) -> None:
        """Half an answer, and the provider's own word for why there is no more."""
        body = _PROTOCOLS[self.provider][1]("Half an ans", None, "", False, True)
        if self.provider == "anthropic":
            body["stop_reason"] = reason
        elif self.provider == "bedrock":
            body["stopReason"] = reason
        elif self.provider in ("google", "vertex"):
            body["candidates"][0]["finishReason"] = reason
        elif self.provider in ("openai", "azure"):
            body |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
        else:
            body["choices"][0] |= {"finish_reason": reason, "native_finish_reason": reason, **more}
        self.sends(200, body)

    def fails(
        self, status: int, message: str, headers: dict[str, str] | None = None, /, **more: object
    ) -> None:
        if self.provider == "bedrock":
            kind = {"x-amzn-ErrorType": _BEDROCK_ERRORS[status]} if status in _BEDROCK_ERRORS else {}
            return self.sends(status, {"message": message}, kind | (headers or {}))
        return self.sends(
            status, {"type": "error", "error": {"code": status, "message": message, **more}}, headers
        )

    def sends(self, status: int, body: object, headers: dict[str, str] | None = None) -> None:
        kind = "text/html" if isinstance(body, str) else "application/json"
        text = (
            body
            if isinstance(body, bytes)
            else (body if isinstance(body, str) else json.dumps(body)).encode()
        )

        def reply(handler: BaseHTTPRequestHandler) -> None:
            handler.send_response(status)
            for name, value in {"Content-Type": kind, "Content-Length": len(text), **(headers or {})}.items():
                handler.send_header(name, str(value))
            handler.end_headers()
            handler.wfile.write(text)

        self.replies.append(reply)

    def ask(self, stop: threading.Event | None = None, **fields: Any) -> Reply:
        fields.setdefault("messages", _conversation("Hi"))
        return call_model(Request(self.model, **fields), stop or threading.Event())


@pytest.fixture(autouse=True)
def _no_real_provider(own_environment: None, monkeypatch: pytest.MonkeyPatch) -> None:
    """Leave no key, and an address that is refused before any client is built."""
    for provider in PROVIDERS.values():
        monkeypatch.setenv(provider.url_variable, "nowhere")
        for variable in provider.key_variables:
            monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(served, "RETRY_PAUSES", (0.001,) * len(served.RETRY_PAUSES))
    monkeypatch.setattr(gate, "OUTAGE_PAUSES", ())
    # With credentials of its own, and these, no cloud's library looks for any.
    for variable in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(variable, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_REGION", "us-east-1")


@pytest.fixture
def conversation() -> Callable[..., list[ModelMessage]]:
    return _conversation


@pytest.fixture(params=_PROTOCOLS)
def provider(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture
def server(
    provider: str, monkeypatch: pytest.MonkeyPatch, request: pytest.FixtureRequest
) -> Iterator[Server]:
    fake = Server(provider, f"{provider}:{_PROTOCOLS[provider][0]}")
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200 if self.path in fake.facts else 404)
            self.end_headers()
            self.wfile.write(json.dumps(fake.facts.get(self.path)).encode())

        def do_POST(self) -> None:
            self.body = body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path == "/api/show":
                return self.do_GET()
            with lock:
                reply = fake.replies[min(len(fake.requests), len(fake.replies) - 1)]
                fake.requests.append(body)
                fake.headers.append(str(self.headers))
                fake.paths.append(self.path)
            return reply(self)

        def log_message(self, *_: object) -> None:
            pass

    class Listener(ThreadingHTTPServer):
        request_queue_size = 128

    with Listener(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.005,), daemon=True).start()
        # Ports are reused, and a client is kept for each address and key.
        fake.key += str(hash(request.node.nodeid))
        monkeypatch.setenv(PROVIDERS[provider].url_variable, f"http://127.0.0.1:{listener.server_port}")
        if provider == "bedrock":
            # botocore sends an API key only over TLS.
            monkeypatch.setenv("AWS_ACCESS_KEY_ID", fake.key)
            monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", fake.key)
        else:
            monkeypatch.setenv(PROVIDERS[provider].key_variables[0], fake.key)
        monkeypatch.setattr("hardwon.models.context._said", {})
        yield fake
        fake.closing.set()
        listener.shutdown()
