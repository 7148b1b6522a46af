"""Every served provider, against a loopback server that follows its documented replies."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic_ai.messages import (
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    ThinkingPart,
    ToolReturnPart,
)
from pydantic_ai.tools import ToolDefinition

from hardwon.models.client import estimate_usd

pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated")

OPEN = {"type": "object", "properties": {"queue": {"type": "string"}}, "required": ["queue"]}
CLOSED = OPEN | {"additionalProperties": False}
LOOK_UP = ToolDefinition(
    name="look_up",
    description="Find rows.",
    parameters_json_schema={"type": "object", "properties": {"where": {"type": "object"}}},
)


def sent_format(request):
    return (
        request.get("response_format")
        or request.get("text", {}).get("format")
        or request.get("output_config", {}).get("format")
        or request.get("outputConfig", {}).get("textFormat")
        or request.get("generationConfig", {}).get("responseJsonSchema")
    )


def test_text_comes_back_with_its_usage(server):
    server.answers("Hello.")
    reply = server.ask()
    assert (reply.response.text, reply.response.finish_reason) == ("Hello.", "stop")
    assert (reply.input_tokens, reply.output_tokens) == (1000, 100)
    assert "Be brief." in json.dumps(server.requests[0])
    assert server.key in server.headers[0]


def test_price_is_the_providers_and_never_a_look_alikes(server):
    server.answers()
    prices = {"anthropic": 0.0045, "openai": 0.00225, "google": 0.00055, "openrouter": 0.0042}
    prices |= {"azure": 0.00225, "bedrock": 0.00495, "vertex": 0.00055, "ollama": 0, "compat": 0}
    assert server.ask().usd == pytest.approx(prices[server.provider])


def test_missing_usage_is_unknown_not_zero(server):
    server.answers(counted=False)
    reply = server.ask()
    assert (reply.input_tokens, reply.output_tokens) == (None, None)
    assert reply.usd == (0 if server.provider in ("ollama", "compat") else None)


def test_cut_off_answer_says_so(server):
    server.answers('{"queue": "bil', cut=True)
    response = server.ask(schema=CLOSED).response
    assert (response.finish_reason, response.text) == ("length", '{"queue": "bil')


@pytest.mark.parametrize("provider", ["compat"])
def test_mistrals_word_for_a_cut_is_understood(server):
    server.ends("model_length")
    assert server.ask().response.finish_reason == "length"


@pytest.mark.parametrize("provider", ["anthropic"])
def test_cut_off_tool_call_cannot_be_run_but_can_be_sent_back(server, conversation):
    server.answers(call={"to": "ann"}, cut=True)
    response = server.ask(tools=[LOOK_UP]).response
    [call] = response.tool_calls
    assert call.args == '{"to": "ann"'
    refusal = ModelRequest([ToolReturnPart("look_up", "Refused.", call.tool_call_id)])
    server.ask(messages=[*conversation("Hi"), response, refusal], tools=[LOOK_UP])
    assert isinstance(server.requests[1]["messages"][1]["content"][0]["input"], dict)


@pytest.mark.parametrize("provider", ["openai"])
def test_reasoning_that_led_to_nothing_is_not_sent_back(server, conversation):
    server.answers()
    thought = ThinkingPart("", id="rs_1", signature="b3BhcXVl", provider_name="openai")
    server.ask(
        messages=[
            *conversation("Hi"),
            ModelResponse([thought], provider_name="openai"),
            *conversation("Again"),
        ]
    )
    assert "rs_1" not in json.dumps(server.requests[0])
    assert server.requests[0]["input"][2]["role"] == "assistant"


@pytest.mark.parametrize("provider", ["openai"])
def test_tool_has_no_choice_at_its_root_and_no_array_without_items(server):
    either = [{"properties": {"id": {"type": "string"}}}, {"properties": {"tags": {"type": "array"}}}]
    schema = {"type": "object", "oneOf": either}
    server.answers()
    server.ask(tools=[ToolDefinition(name="find", parameters_json_schema=schema)])
    [sent] = server.requests[0]["tools"]
    fields = {"id": {"type": "string"}, "tags": {"type": "array", "items": {}}}
    assert sent["parameters"] == {"type": "object", "properties": fields}
    assert "oneOf" in sent["description"] and schema == {"type": "object", "oneOf": either}


@pytest.mark.parametrize("provider", ["anthropic"])
def test_cached_tokens_have_their_own_prices(server):
    usage = {"input_tokens": 1000, "cache_read_input_tokens": 10_000, "cache_creation_input_tokens": 2000}
    message = {"id": "1", "type": "message", "role": "assistant", "model": "m", "stop_reason": "end_turn"}
    server.sends(200, message | {"content": [], "usage": usage | {"output_tokens": 100}})
    reply = server.ask()
    assert (reply.input_tokens, reply.cached_tokens, reply.usd) == (13_000, 10_000, pytest.approx(0.015))


def test_tool_call_and_reasoning_survive_being_stored(server, conversation):
    opaque = "b3BhcXVlIHJlYXNvbmluZyEh"
    server.answers(call={"where": {"id": 7}}, reasoning=opaque)
    server.answers("Found.")
    messages = conversation("Find 7")
    response = server.ask(messages=messages, tools=[LOOK_UP]).response
    [call] = response.tool_calls
    assert (call.tool_name, call.args_as_dict()) == ("look_up", {"where": {"id": 7}})

    messages += [response, ModelRequest([ToolReturnPart("look_up", "row seven", call.tool_call_id)])]
    restored = ModelMessagesTypeAdapter.validate_json(ModelMessagesTypeAdapter.dump_json(messages))
    assert server.ask(messages=restored, tools=[LOOK_UP]).response.text == "Found."
    field = {
        "anthropic": "signature",
        "openai": "encrypted_content",
        "azure": "encrypted_content",
        "bedrock": "signature",
        "vertex": "thoughtSignature",
        "google": "thoughtSignature",
        "openrouter": "data",
        "ollama": "reasoning",
        "compat": "reasoning_content",
    }[server.provider]
    assert f'"{field}": "{opaque}"' in json.dumps(server.requests[1])
    assert "row seven" in json.dumps(server.requests[1])


def test_turn_with_tools_has_no_response_format_and_keeps_open_arguments(server):
    server.answers()
    server.ask(tools=[LOOK_UP], schema=CLOSED)
    assert not sent_format(server.requests[0])
    tools = json.dumps(server.requests[0].get("tools") or server.requests[0]["toolConfig"])
    assert "look_up" in tools and "additionalProperties" not in tools


def test_schema_goes_as_the_response_format_and_not_into_the_prompt_again(server):
    server.answers('{"queue": "billing"}')
    assert server.ask(schema=CLOSED).response.text == '{"queue": "billing"}'
    assert "queue" in json.dumps(sent_format(server.requests[0]))
    assert json.dumps(server.requests[0]).count("properties") == 1


def test_open_schema_is_never_closed(server):
    server.answers("{}")
    server.ask(schema=OPEN)
    sent = json.dumps(sent_format(server.requests[0]))
    assert "additionalProperties" not in sent and '"strict": true' not in sent
    assert ("queue" in sent) == (server.provider not in ("anthropic", "bedrock"))


def test_array_schema_goes_only_where_it_is_understood(server):
    server.answers("[]")
    server.ask(schema={"type": "array", "items": {"$ref": "#/$defs/row"}, "$defs": {"row": CLOSED}})
    assert bool(sent_format(server.requests[0])) == (
        server.provider in ("google", "vertex", "ollama", "compat")
    )


@pytest.mark.parametrize("provider", ["openrouter"])
def test_numbers_in_an_enum_are_never_sent_as_strings(server):
    server.model = "openrouter:google/gemini-2.5-flash"
    server.answers("{}")
    server.ask(schema=CLOSED | {"properties": {"queue": {"enum": [1, 2]}}})
    assert '["1", "2"]' not in json.dumps(server.requests[0])


def test_rejected_format_is_dropped_and_remembered(server):
    server.fails(400, "This response format is not supported")
    server.answers("{}")
    server.ask(schema=CLOSED)
    server.ask(schema=CLOSED)
    assert [bool(sent_format(request)) for request in server.requests] == [True, False, False]


def test_answer_is_capped_by_the_smaller_of_budget_and_default(server):
    server.answers()
    server.ask(max_tokens=77)
    server.ask(max_tokens=9_999_999)
    assert 'okens": 77' in json.dumps(server.requests[0])
    assert "9999999" not in json.dumps(server.requests[1])


@pytest.mark.parametrize("provider", ["compat"])
def test_sixty_four_calls_are_in_flight_at_once(server):
    server.answers()
    answer, everyone = server.replies.pop(), threading.Barrier(64, timeout=60)
    server.replies.append(lambda handler: (everyone.wait(), answer(handler)))
    with ThreadPoolExecutor(64) as threads:
        texts = list(threads.map(lambda _: server.ask().response.text, range(64)))
    assert (texts, len(server.requests)) == (["Hello."] * 64, 64)


@pytest.mark.parametrize("provider", ["compat", "ollama"])
def test_openai_key_never_goes_to_another_server(server, monkeypatch):
    monkeypatch.delenv("HARDWON_API_KEY", raising=False)
    monkeypatch.delenv("OLLAMA_API_KEY", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-only")
    server.answers()
    server.ask()
    assert "sk-for-openai-only" not in server.headers[0]
    assert server.paths == ["/v1/chat/completions" if server.provider == "ollama" else "/chat/completions"]


@pytest.mark.parametrize("provider", ["compat"])
def test_only_the_provider_in_use_is_imported(server):
    code = (
        "import sys; from hardwon.models.client import prepare; prepare('compat:m');"
        "print([m for m in ('openai', 'anthropic', 'google.genai', 'xllamacpp') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['openai']\n"


def test_estimates(monkeypatch):
    assert estimate_usd("openai:gpt-4o", 1_000_000, 0) == 2.5
    assert estimate_usd("openrouter:openai/gpt-4o", 1_000_000, 0) == 2.5
    assert estimate_usd("openai:not-a-model", 1000, 100) is None
    assert estimate_usd("local:any/model", 1000, 100) == 0
    for url in ("http://localhost:8000/v1", "http://192.168.1.4:8000", "http://vllm:8000", "http://[::1]:80"):
        monkeypatch.setenv("HARDWON_BASE_URL", url)
        assert estimate_usd("compat:gpt-4o", 1000, 100) == 0
    for url in ("https://localhost/v1", "http://models.example.com/v1"):
        monkeypatch.setenv("HARDWON_BASE_URL", url)
        assert estimate_usd("compat:gpt-4o", 1000, 100) is None
    assert estimate_usd("ollama:gpt-oss:120b-cloud", 1000, 100) is None
    monkeypatch.setenv("HARDWON_BASE_URL", "https://api.openai.com/v1")
    assert estimate_usd("compat:gpt-4o", 1_000_000, 0) == 2.5
