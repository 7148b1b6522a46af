"""The short path for chat completions sends and reads what OpenAI's own client does."""

import re
from dataclasses import replace

import pytest
from openai import AsyncOpenAI
from pydantic_ai.messages import ModelRequest, ToolReturnPart
from pydantic_ai.tools import ToolDefinition

from hardwon.models import chat_client, client

pytestmark = pytest.mark.parametrize("provider", ["compat", "ollama"])

SCHEMA = {"type": "object", "properties": {"queue": {"enum": ["é", None]}}}
LOOK_UP = ToolDefinition(name="look_up", parameters_json_schema=SCHEMA)
USAGE = {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11}


def completion(message, **more):
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": "stop"}
    about = {"id": "1", "object": "chat.completion", "created": 1, "model": "m"}
    return about | {"choices": [choice], "usage": USAGE} | more


def test_requests_and_replies_are_those_of_openais_client(server, conversation, monkeypatch):
    call = {"id": "c", "function": {"name": "look_up", "arguments": "{}"}, "extra_content": {"a": "b"}}
    server.answers(call={"queue": "é"}, reasoning="Hm.")
    for body in (
        completion({"tool_calls": [call]}),
        completion({"content": [{"type": "text", "text": "In parts."}]}),
        completion({"content": "Undated."}, created=None),
        completion({}, choices=[{"index": 0, "message": {"role": "assistant", "content": "No reason."}}]),
        completion({"content": "Cached."}, usage=USAGE | {"prompt_tokens_details": {"cached_tokens": 4}}),
    ):
        server.sends(200, body)

    def exchange():
        for seen in (server.requests, server.headers, server.paths):
            seen.clear()
        replies = [server.ask(tools=[LOOK_UP])]
        result = ModelRequest([ToolReturnPart("look_up", {"rows": [1]}, "call_1")])
        replies.append(
            server.ask(messages=[*conversation("Ça?"), replies[0].response, result], tools=[LOOK_UP])
        )
        replies += [server.ask(schema=SCHEMA, temperature=0.5) for _ in range(4)]
        headers = {line for line in server.headers[0].lower().splitlines() if not re.match("x-stain", line)}
        read = [
            (one.parts, one.finish_reason, one.usage, one.provider_details)
            for one in (reply.response for reply in replies)
        ]
        counts = [replace(reply, response=None) for reply in replies]
        return list(server.requests), list(server.paths), headers, read, counts

    ours = exchange()
    monkeypatch.setattr(client, "_models", {})
    monkeypatch.setattr(
        chat_client,
        "ChatClient",
        lambda url, key, http: AsyncOpenAI(base_url=url, api_key=key, http_client=http),
    )
    assert ours == exchange()


def test_cookie_of_a_load_balancer_is_sent_back(server):
    server.sends(200, completion({"content": "Hello."}), {"Set-Cookie": "route=7; Path=/"})
    server.ask()
    server.ask()
    assert "route=7" in server.headers[1]
