"""Whole runs on each provider's protocol: streams, thinking, caching, cost, overflow, cancel and resume."""

import json
import os
import threading

import pytest
from project import LABEL
from pydantic_ai.tools import ToolDefinition

from hardwon.agent.budget import Reservation
from hardwon.agent.deadline import Deadline
from hardwon.agent.session import Session
from hardwon.errors import StepError, StoppedError
from hardwon.models.client import ModelError
from hardwon.models.context import context_of
from hardwon.models.stated import Stated

pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated")

A = '{"label": "a"}'
PRICED = {"usd_per_million": {"input": 300, "output": 1000}}


def only(*providers):
    return pytest.mark.parametrize("provider", providers)


class Bill:
    """A budget that keeps what each call was counted as: its reply, or whether its estimate stood."""

    def __init__(self):
        self.calls = []

    def reserve(self, model, prompt_tokens):
        return Reservation(model, prompt_tokens, 0, 0, None)

    def settle(self, reserved, reply, answer_tokens):
        self.calls.append(reply)

    def release(self, reserved, billed):
        self.calls.append(billed)


def session_on(server, bill=None, **options):
    deadline = Deadline(60, threading.Event())
    return Session(server.model, "Be brief.", budget=bill or Bill(), deadline=deadline, turns=3, **options)


def cap_of(request):
    for part in (request, request.get("generationConfig", {}), request.get("inferenceConfig", {})):
        for name in (
            "max_tokens",
            "max_completion_tokens",
            "max_output_tokens",
            "maxOutputTokens",
            "maxTokens",
        ):
            if name in part:
                return part[name]
    return None


def test_stream_is_told_piece_by_piece_and_priced_as_a_whole_reply_is(server):
    server.streams("Hel", "lo.")
    server.answers()
    told = []
    streamed, whole = server.ask(on_text=told.append), server.ask()
    assert ([piece for piece in told if piece], streamed.response.text) == (["Hel", "lo."], "Hello.")
    assert (streamed.input_tokens, streamed.output_tokens, streamed.usd) == (1000, 100, whole.usd)


@only("anthropic", "openai", "google", "azure", "bedrock", "vertex", "ollama", "compat")
def test_stream_that_just_stops_is_paid_for_and_asked_for_again(server):
    server.streams("Half", whole=False)
    server.answers("Whole.")
    told, bill = [], Bill()
    assert session_on(server, bill, on_text=told.append).ask("Hi").text == "Whole."
    assert "".join(told) == "Half" and len(bill.calls) == 2 and all(bill.calls)


@pytest.mark.parametrize(
    ("provider", "reason"),
    [
        ("google", "MALFORMED_FUNCTION_CALL"),
        ("vertex", "OTHER"),
        ("bedrock", "malformed_tool_use"),
        ("openrouter", "error"),
        ("compat", "abort"),
        ("compat", "insufficient_system_resource"),
    ],
)
def test_answer_that_broke_off_is_counted_and_asked_for_again(server, reason):
    server.ends(reason)
    server.answers("Whole.")
    bill = Bill()
    assert session_on(server, bill).ask("Hi").text == "Whole."
    assert [reply.output_tokens for reply in bill.calls] == [100, 100]


@only("google")
def test_malformed_call_with_no_content_is_tried_four_times(server):
    server.sends(200, server.body() | {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]})
    with pytest.raises(StepError, match="MALFORMED_FUNCTION_CALL"):
        session_on(server).ask("Hi")
    assert len(server.requests) == 4


@only("compat")
def test_body_that_breaks_off_keeps_its_estimate(server):
    server.sends(200, '{"id": "1", "choi', {"Content-Length": "500"})
    server.answers()
    bill = Bill()
    session_on(server, bill).ask("Hi")
    assert bill.calls[0] is True and len(bill.calls) == 2


def test_limit_stops_a_run_at_the_stated_price_and_it_resumes_when_raised(server, project):
    project.triage(count=5, for_each={"concurrency": 4})
    body = server.body(A)
    body.get("usage", {}).pop("cost", None)
    server.sends(200, body)
    project.write("workflow.json", {"limits": {"usd": 1}, "models": {server.model: PRICED}})
    run = project.run("--model", server.model, code=1)
    assert (run["usd"], len(server.requests), "limits.usd " in run["error"]) == (0.8, 2, True)
    project.write("workflow.json", {"limits": {"usd": 2}, "models": {server.model: PRICED}})
    assert (project.run(command="resume")["usd"], len(server.requests), len(project.rows())) == (2, 5, 5)


def test_stop_ends_a_call_at_once(server):
    stop = threading.Event()
    server.replies.append(lambda _: (stop.set(), server.closing.wait()))
    with pytest.raises(StoppedError):
        server.ask(stop)


def test_reasoning_sets_the_effort_and_gets_room(server):
    server.answers()
    server.ask(stated=Stated(reasoning="low"), length=100)
    sent = json.dumps(server.requests[0]).lower()
    assert '"low"' in sent or '"thinking_budget": 2048' in sent or '"thinkingbudget": 2048' in sent
    assert cap_of(server.requests[0]) == 16_100


def test_reply_spent_on_thinking_is_asked_for_again_with_more_room(server):
    server.answers("", reasoning="b3BhcXVl", cut=True)
    server.answers("Hello.")
    bill = Bill()
    assert session_on(server, bill).ask("Hi").text == "Hello."
    first, second = server.requests
    assert cap_of(second) > cap_of(first) and "b3BhcXVl" not in json.dumps(second) and len(bill.calls) == 2


@only("compat")
def test_stated_cap_that_thinking_spends_is_named(server):
    server.answers("<think>Let me see, " + A, cut=True)
    with pytest.raises(StepError, match=r'500 tokens were spent.*"reasoning".*"max_tokens"'):
        session_on(server, stated=Stated(max_tokens=500)).ask("Hi")
    assert [cap_of(request) for request in server.requests] == [500]


@only("openai", "azure")
def test_commentary_is_no_part_of_the_answer_but_is_sent_back(server):
    body = server.body("Done.")
    (final,) = body["output"]
    aside = server.body("Let me check.")["output"][0] | {"id": "msg_0", "phase": "commentary"}
    server.sends(200, body | {"output": [aside, final | {"phase": "final_answer"}]})
    session = session_on(server)
    assert [session.ask("Hi").text, session.ask("Again").text] == ["Done.", "Done."]
    assert "Let me check." in json.dumps(server.requests[1])


@only("compat", "ollama", "openrouter")
def test_arguments_that_come_as_an_object_call_the_tool(server):
    body = server.body(call={"id": 7})
    body["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = {"id": 7}
    server.sends(200, body)
    assert server.ask().response.tool_calls[0].args_as_dict() == {"id": 7}


def test_metadata_of_a_tool_is_not_sent(server):
    server.answers("Done.")
    server.ask(tools=[ToolDefinition(name="look_up", metadata={"read_only": True})])
    sent = json.dumps(server.requests)
    assert "look_up" in sent and "read_only" not in sent


def test_enum_is_sent_with_a_type(server):
    fields = {"queue": {"enum": ["x", "y"]}, "maybe": {"enum": ["z", None]}}
    schema = {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}
    server.answers("{}")
    server.ask(schema=schema)
    server.ask(tools=[ToolDefinition(name="look_up", parameters_json_schema=schema)])

    def enums(part):
        if isinstance(part, str) and part.startswith("{"):
            part = json.loads(part)
        if isinstance(part, dict):
            yield from [part] if "enum" in part else []
            part = list(part.values())
        for inner in part if isinstance(part, list) else ():
            yield from enums(inner)

    for request in server.requests:
        assert {str(one["enum"]): one["type"] for one in enums(request)} == {
            "['x', 'y']": "string",
            "['z']": "string",
        }
    assert fields["queue"] == {"enum": ["x", "y"]}


@pytest.mark.filterwarnings("ignore:Sampling parameters")
@pytest.mark.parametrize(
    ("provider", "name"), [("openai", "gpt-5"), ("azure", "o3"), ("anthropic", "claude-opus-4-7")]
)
def test_no_temperature_goes_to_a_model_known_to_refuse_one(server, name):
    server.model = f"{server.provider}:{name}"
    server.answers()
    server.ask(temperature=0.2)
    assert "temperature" not in server.requests[0]


@only("compat")
def test_temperature_that_is_refused_is_not_sent_again(server):
    server.fails(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    server.answers("{}")
    server.ask(temperature=0, schema=LABEL)
    server.ask(temperature=0, schema=LABEL)
    assert ["temperature" in request for request in server.requests] == [True, False, False]
    assert all("response_format" in request for request in server.requests)


@pytest.mark.parametrize(
    ("provider", "name", "mark"),
    [
        ("anthropic", "claude-sonnet-4-6", "cache_control"),
        ("bedrock", "us.anthropic.claude-sonnet-4-6", "cachePoint"),
        ("openrouter", "anthropic/claude-sonnet-4.6", "cache_control"),
        ("openai", "gpt-5.6", "prompt_cache_breakpoint"),
        ("azure", "gpt-5.6", "prompt_cache_breakpoint"),
    ],
)
def test_what_all_items_share_is_marked_for_the_cache_and_the_item_is_not(server, project, name, mark):
    project.triage(count=2, context_dependencies=["rules"])
    work = json.loads(project.read("planning/plan.json"))["steps"][0] | {"config": {"tools": []}}
    project.plan({"id": "rules", "config": {"tools": []}}, work)
    server.answers("The long price list.")
    server.answers(A)
    model = f"{server.provider}:{name}"
    project.write("workflow.json", {"models": {model: {"usd_per_million": {"input": 1, "output": 1}}}})
    project.run("--model", model)
    turns = [json.dumps(request.get("messages") or request["input"]) for request in server.requests[1:]]
    (before, _, after), (same, _, _) = (text.rpartition(mark) for text in turns)
    assert before == same and "The long price list." in before and "message " in after
    assert json.dumps(server.requests[1]).count(f'"{mark}"') == 2


@pytest.mark.parametrize(
    ("provider", "cached"),
    [
        ("anthropic", {"input_tokens": 200, "cache_read_input_tokens": 800}),
        ("bedrock", {"inputTokens": 200, "cacheReadInputTokens": 800}),
        ("openai", {"input_tokens_details": {"cached_tokens": 800}}),
        ("azure", {"input_tokens_details": {"cached_tokens": 800}}),
        ("google", {"cachedContentTokenCount": 800}),
        ("vertex", {"cachedContentTokenCount": 800}),
        ("openrouter", {"prompt_tokens_details": {"cached_tokens": 800}, "cost": None}),
        ("compat", {"prompt_tokens_details": {"cached_tokens": 800}}),
    ],
)
def test_cached_tokens_cost_less_by_the_list_and_as_stated(server, cached):
    body = server.body()
    body.get("usage", body.get("usageMetadata")).update(cached)
    server.sends(200, body)
    server.sends(200, body)
    server.answers()
    stated = Stated.model_validate({"usd_per_million": {"input": 10, "output": 20, "cache_read": 1}})
    reply = server.ask(stated=stated)
    assert (reply.input_tokens, reply.cached_tokens, reply.usd) == (1000, 800, pytest.approx(0.0048))
    assert server.ask().usd < server.ask().usd or server.provider == "compat"


@pytest.mark.parametrize(
    ("provider", "status", "message", "more"),
    [
        (
            "anthropic",
            400,
            "prompt is too long: 208310 tokens > 200000 maximum",
            {"type": "invalid_request_error"},
        ),
        (
            "anthropic",
            413,
            "Request exceeds the maximum allowed number of bytes",
            {"type": "request_too_large"},
        ),
        ("openai", 400, "Your input exceeds the context window", {"code": "context_length_exceeded"}),
        ("azure", 400, "Your input exceeds the context window", {"code": "context_length_exceeded"}),
        (
            "google",
            400,
            "The input token count (1200000) exceeds the maximum",
            {"status": "INVALID_ARGUMENT"},
        ),
        (
            "vertex",
            400,
            "The input token count (1200000) exceeds the maximum",
            {"status": "INVALID_ARGUMENT"},
        ),
        ("bedrock", 400, "Input is too long for requested model.", {}),
        ("openrouter", 400, "This endpoint's maximum context length is 131072 tokens.", {}),
        ("ollama", 400, "the input length exceeds the context length", {}),
        ("compat", 400, "request (9000 tokens) exceeds the available context size (8192 tokens)", {}),
        (
            "compat",
            400,
            "The decoder prompt (length 9000) is longer than the maximum model length of 8192",
            {},
        ),
        ("compat", 500, "The model is loaded with context length of only 8192 tokens", {}),
        ("compat", 200, "This model's maximum context length is 8192 tokens", {"code": None}),
    ],
)
def test_overflow_is_recognised_and_not_tried_again(server, status, message, more):
    server.fails(status, message, **more)
    with pytest.raises(ModelError) as raised:
        server.ask(schema=LABEL)
    assert (raised.value.too_long, raised.value.fatal, len(server.requests)) == (True, False, 1)


@pytest.mark.parametrize(
    ("provider", "facts", "context"),
    [
        ("anthropic", {}, (1_000_000, "list")),
        ("azure", {}, (400_000, "list")),
        ("bedrock", {}, (1_000_000, "list")),
        ("vertex", {}, (1_048_576, "list")),
        (
            "ollama",
            {"/api/ps": {"models": [{"name": "qwen3:8b", "context_length": 32768}]}},
            (32768, "server"),
        ),
        ("ollama", {"/api/show": {"parameters": "top_k 20\nnum_ctx     16384"}}, (16384, "server")),
        ("ollama", {"/api/show": {"model_info": {"qwen3.context_length": 40960}}}, (4096, "assumed")),
        (
            "compat",
            {"/models": {"data": [{"id": "x"}, {"id": "gpt-4o", "max_model_len": 9000}]}},
            (9000, "server"),
        ),
        (
            "compat",
            {"/models": {"data": [{"id": "x", "meta": {"n_ctx": 512, "n_ctx_train": 8192}}]}},
            (512, "server"),
        ),
        ("compat", {"/models": {"data": [{"id": "gpt-4o", "context_length": "big"}]}}, (32_000, "assumed")),
        ("compat", {"/models": ["gpt-4o"]}, (32_000, "assumed")),
    ],
)
def test_context_is_looked_up_for_the_model_unless_it_is_stated(server, facts, context):
    server.facts = facts
    assert context_of(server.model, Stated()) == context
    assert context_of(server.model, Stated(context=777)) == (777, "stated")


@only("azure")
@pytest.mark.parametrize("path", ["/", "/openai/v1/", "/openai/deployments/mine"])
def test_azure_deployment_is_priced_as_the_model_that_answers(server, monkeypatch, path):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", os.environ["AZURE_OPENAI_ENDPOINT"] + path)
    server.model = "azure:mine"
    server.answers()
    assert (server.ask().usd, server.paths) == (pytest.approx(0.00225), ["/openai/v1/responses"])


@only("bedrock")
def test_bedrock_signs_with_access_keys_and_sends_an_api_key_only_over_tls(server, monkeypatch):
    server.answers()
    server.ask()
    assert f"AWS4-HMAC-SHA256 Credential={server.key}/" in server.headers[0]
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "dummy")
    with pytest.raises(ModelError, match="Bearer authorization requires an HTTPS endpoint"):
        server.ask()
    assert server.paths == ["/model/us.anthropic.claude-sonnet-4-6/converse"]


@only("openrouter")
def test_no_credit_stops_the_run_and_moderation_fails_one_item(server, project):
    project.triage(count=4, for_each={"concurrency": 1})
    server.answers(A)
    server.fails(403, "This model requires moderation, and your input was flagged")
    server.fails(402, "Insufficient credits")
    server.answers(A)
    run = project.run("--model", server.model, code=1)
    assert "out of credit" in run["error"] and "API_KEY" not in run["error"]
    assert (len(server.requests), len(project.rows()), run["usd"]) == (3, 1, 0.0042)
    project.run(command="resume")
    assert len(project.rows()) == 4
