"""What a call does when the provider fails."""

import asyncio
import socket
import threading

import pytest

from hardwon.errors import StoppedError
from hardwon.models.client import ModelError, prepare

pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated")

one_provider = pytest.mark.parametrize("provider", ["compat"])


def failure(server, **fields):
    with pytest.raises(ModelError) as raised:
        server.ask(**fields)
    return raised.value


def test_bad_key_is_fatal_at_once_and_never_shown(server):
    server.fails(401, f"Incorrect API key provided: {server.key}")
    error = failure(server)
    assert error.fatal and len(server.requests) == 1
    assert "Incorrect API key provided: [key]" in str(error)


@pytest.mark.parametrize(
    ("provider", "status", "message", "more"),
    [
        ("anthropic", 404, "model: claude-nope", {"type": "not_found_error"}),
        (
            "anthropic",
            400,
            "Your credit balance is too low to access the Anthropic API",
            {"type": "invalid_request_error"},
        ),
        ("openai", 429, "You exceeded your current quota", {"code": "insufficient_quota"}),
        ("openai", 400, "The requested model 'nope' does not exist", {"code": "model_not_found"}),
        (
            "google",
            400,
            "API key not valid. Please pass a valid API key",
            {
                "status": "INVALID_ARGUMENT",
                "details": [
                    {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}
                ],
            },
        ),
        ("openrouter", 402, "Insufficient credits", {}),
        ("openrouter", 400, "openai/nope is not a valid model ID", {}),
        ("ollama", 404, 'model "qwen3:8b" not found, try pulling it first', {}),
        ("compat", 200, "No auth credentials found", {"code": 401}),
    ],
)
def test_faults_that_no_call_would_escape_are_fatal(server, status, message, more):
    server.fails(status, message, **more)
    error = failure(server)
    assert error.fatal and message in str(error) and len(server.requests) == 1


def test_server_errors_are_tried_four_times_in_all(server):
    server.fails(503, "Overloaded")
    error = failure(server)
    assert not error.fatal and "503: Overloaded" in str(error) and len(server.requests) == 4


def test_rate_limit_waits_as_long_as_it_is_told(server, monkeypatch):
    pauses, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: (pauses.append(seconds), sleep(0))[1])
    server.fails(429, "Slow down", {"Retry-After": "20"})
    server.answers("Hello.")
    assert server.ask().response.text == "Hello."
    assert [round(pause) for pause in pauses if pause] == [20]


@one_provider
def test_rate_limit_beyond_the_deadline_is_not_waited_for(server):
    server.fails(429, "Slow down", {"Retry-After": "3600"})
    error = failure(server, seconds=60)
    assert "Slow down. No time is left to wait 3600 s" in str(error) and len(server.requests) == 1


def test_dropped_connection_is_tried_again(server):
    server.replies.append(lambda handler: None)
    server.answers("Hello.")
    assert server.ask().response.text == "Hello."


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ({"error": {"message": "Upstream is on fire"}}, "an error: Upstream is on fire"),
        ("<html>Sign in to the guest network</html>", "not JSON: <html>Sign in to the guest network"),
    ],
)
def test_200_without_an_answer_shows_what_the_server_said(server, body, shown):
    server.sends(200, body)
    error = failure(server)
    # botocore keeps such a body to itself.
    assert shown in str(error) or server.provider == "bedrock"
    assert not error.fatal and len(server.requests) == 4


@pytest.mark.parametrize("body", [{}, {"choices": []}])
def test_200_with_nothing_in_it_is_an_error(server, body):
    server.sends(200, body)
    assert not failure(server).fatal


@pytest.mark.parametrize("provider", ["anthropic", "google", "openai", "compat"])
def test_filtered_answer_is_never_taken_for_a_whole_one(server):
    server.ends(reason := {"anthropic": "refusal", "google": "SAFETY"}.get(server.provider, "content_filter"))
    error = failure(server, schema={"type": "object"})
    assert f"its filter stopped it: {reason}" in str(error) and len(server.requests) == 1
    assert (error.fatal, error.outage, error.billed) == (False, False, True)


@pytest.mark.parametrize("provider", ["openrouter"])
def test_flagged_input_fails_only_its_own_call(server):
    server.fails(403, "Your input was flagged", metadata={"reasons": ["violence"], "flagged_input": "Hi"})
    assert not failure(server).fatal


@pytest.mark.parametrize("provider", ["openrouter"])
def test_passing_faults_in_other_forms_are_tried_again(server):
    server.fails(409, "Lock timeout")
    server.sends(200, {"id": "gen-1", "choices": None})
    server.ends("error", error={"code": 502, "message": "Provider disconnected"})
    error = failure(server)
    assert "Provider disconnected" in str(error) and error.again and len(server.requests) == 3


@one_provider
def test_cap_that_the_server_rejects_is_halved_or_renamed(server):
    server.fails(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
    server.fails(400, "max_tokens is too large: 4096. This model supports at most 3000 completion tokens.")
    server.fails(400, "This model's maximum context length is 3000 tokens (1000 + 2048 in the completion).")
    server.answers()
    server.ask()
    caps = [(sent.get("max_tokens"), sent.get("max_completion_tokens")) for sent in server.requests]
    assert caps == [(4096, None), (None, 4096), (None, 2048), (None, 1024)]


@one_provider
def test_redirect_is_named_and_not_followed(server):
    server.sends(308, "", {"Location": "/v2/chat/completions"})
    error = failure(server)
    assert error.fatal and "redirects to /v2/chat/completions" in str(error) and len(server.requests) == 1


@one_provider
def test_bad_request_is_not_retried_and_does_not_cost_the_format(server):
    schema = {"type": "object"}
    server.fails(400, "Unreadable message")
    server.fails(400, "Unreadable message")
    server.answers("{}")
    assert not failure(server, schema=schema).fatal
    server.ask(schema=schema)
    assert ["response_format" in request for request in server.requests] == [True, False, True]


@one_provider
def test_server_that_is_not_there_is_fatal(server, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HARDWON_BASE_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        error = failure(server)
    assert error.fatal and "could not be reached" in str(error) and "HARDWON_BASE_URL" in str(error)


@one_provider
def test_silent_server_runs_out_of_time(server):
    server.replies.append(lambda handler: server.closing.wait())
    assert "no answer within 0.2 seconds" in str(failure(server, seconds=0.2))


@one_provider
def test_stop_ends_a_call_and_closes_its_connection(server):
    stop, closed = threading.Event(), threading.Event()
    server.replies.append(lambda handler: (stop.set(), handler.rfile.read(), closed.set()))
    with pytest.raises(StoppedError):
        server.ask(stop)
    assert closed.wait(60)
    with pytest.raises(StoppedError):
        server.ask(stop)
    assert len(server.requests) == 1


def test_missing_key_is_fatal_and_named():
    with pytest.raises(ModelError, match="ANTHROPIC_API_KEY") as raised:
        prepare("anthropic:claude-sonnet-4-6")
    assert raised.value.fatal
