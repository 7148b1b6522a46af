"""Calls to one model back off together when its server says that they are too many."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hardwon.errors import StoppedError
from hardwon.models import served
from hardwon.models.client import ModelError

pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated")

one_provider = pytest.mark.parametrize("provider", ["compat"])


def answer_and_refusal(server, status=429, message="Slow down", headers=None):
    server.answers()
    server.fails(status, message, headers)
    answer, refusal = server.replies
    server.replies.clear()
    return answer, refusal


def outcome(server, **fields):
    try:
        return server.ask(**fields).response.text
    except ModelError as error:
        return error


def run(server, count):
    with ThreadPoolExecutor(16) as lanes:
        return list(lanes.map(lambda _: outcome(server), range(count)))


def together(count, reply):
    """A reply that is given only once this many calls are in flight."""
    everyone = threading.Barrier(count, timeout=60)
    return lambda handler: (everyone.wait(), reply(handler))


def allow_two_at_once(server, answer, refusal):
    places = threading.Semaphore(2)

    def reply(handler):
        if not places.acquire(blocking=False):
            return refusal(handler)
        time.sleep(0.01)
        places.release()
        return answer(handler)

    server.replies += [*[together(16, reply)] * 16, reply]


def test_server_that_takes_two_at_once_fails_no_call(server, capsys):
    allow_two_at_once(server, *answer_and_refusal(server))
    assert run(server, 48) == ["Hello."] * 48
    assert 48 < len(server.requests) < 2 * 48
    assert capsys.readouterr().err.count("calls to it are slowing down") == 1


@pytest.mark.parametrize(
    ("provider", "status", "message"),
    [
        ("anthropic", 529, "Overloaded"),
        ("google", 503, "The model is overloaded. Please try again later."),
        ("ollama", 503, "server busy, please try again. maximum pending requests exceeded"),
    ],
)
def test_overload_slows_calls_as_a_rate_limit_does(server, status, message, capsys):
    allow_two_at_once(server, *answer_and_refusal(server, status, message))
    assert run(server, 32) == ["Hello."] * 32
    assert "slowing down" in capsys.readouterr().err


@one_provider
def test_rate_limit_inside_a_200_slows_calls(server, capsys):
    server.fails(200, "Slow down", code=429)
    server.answers()
    assert outcome(server) == "Hello." and "slowing down" in capsys.readouterr().err


@one_provider
@pytest.mark.parametrize("headers", [None, {"Retry-After": "0.05"}])
def test_server_that_takes_a_few_in_each_period_fails_no_call(server, monkeypatch, headers):
    monkeypatch.setattr(served, "RETRY_PAUSES", (0.025, 0.1, 0.3))
    answer, refusal = answer_and_refusal(server, headers=headers)
    taken, lock = [], threading.Lock()

    def reply(handler):
        with lock:
            has_room = len(taken) < 3 or time.monotonic() - taken[-3] > 0.05
            if has_room:
                taken.append(time.monotonic())
        (answer if has_room else refusal)(handler)

    server.replies.append(reply)
    assert run(server, 40) == ["Hello."] * 40


@one_provider
def test_calls_in_flight_creep_back(server):
    answer, refusal = answer_and_refusal(server)
    server.replies += [refusal, *[answer] * 40, together(8, answer)]
    assert run(server, 1) + run(server, 39) + run(server, 8) == ["Hello."] * 48


@one_provider
def test_limit_that_never_lifts_fails_all_who_wait(server):
    _, refusal = answer_and_refusal(server)
    server.replies += [*[together(16, refusal)] * 16, refusal]
    for error in run(server, 16):
        assert str(error) == "compat:gpt-4o answered 429: Slow down." and error.outage and not error.fatal
    assert len(server.requests) < 4 * 16


@one_provider
def test_exhausted_quota_is_not_waited_for(server, capsys):
    server.fails(429, "You exceeded your current quota", code="insufficient_quota")
    assert all(error.fatal for error in run(server, 16)) and len(server.requests) == 16
    assert not capsys.readouterr().err


@one_provider
def test_request_that_is_always_refused_fails_alone(server, conversation):
    answer, refusal = answer_and_refusal(server)
    came = threading.Event()

    def reply(handler):
        (refusal if "Too much" in str(handler.body) else answer)(handler)

    # The first request is kept until the others are in flight, so that they wait behind it.
    first = together(16, refusal)
    server.replies += [lambda handler: (came.set(), first(handler)), *[first] * 15, reply]
    with ThreadPoolExecutor(1) as lane:
        refused = lane.submit(outcome, server, messages=conversation("Too much"))
        assert came.wait(60)
        assert run(server, 15) == ["Hello."] * 15
        assert "429: Slow down" in str(refused.result())


@one_provider
def test_every_caller_honours_retry_after_and_can_be_stopped_meanwhile(server, monkeypatch):
    over, sleep = threading.Event(), asyncio.sleep

    async def until_over(seconds):
        while seconds and not over.is_set():
            await sleep(0.005)

    monkeypatch.setattr(asyncio, "sleep", until_over)
    server.fails(429, "Slow down", {"Retry-After": "600"})
    server.answers()
    for _ in range(2):
        assert "Slow down. No time is left to wait" in str(outcome(server, seconds=60))
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(StoppedError):
        server.ask(stop)
    assert len(server.requests) == 1
    over.set()
    assert outcome(server) == "Hello."


@one_provider
def test_stopped_call_gives_up_its_place(server):
    stop = threading.Event()
    server.fails(429, "Slow down")
    server.replies.append(lambda handler: (stop.set(), handler.rfile.read()))
    server.answers()
    with pytest.raises(StoppedError):
        server.ask(stop)
    assert outcome(server, seconds=60) == "Hello."
