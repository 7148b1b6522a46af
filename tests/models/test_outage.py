"""Calls wait together for a server that is down."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hardwon.errors import StoppedError
from hardwon.models import gate
from hardwon.models.client import ModelError

pytestmark = pytest.mark.parametrize("provider", ["compat"])


@pytest.fixture
def down(server, monkeypatch):
    """The replies of a server that is up, and of one that is down."""
    monkeypatch.setattr(gate, "OUTAGE_PAUSES", (0.01,) * 40)
    server.answers()
    server.fails(502, "Bad gateway")
    replies, server.replies = server.replies, []
    return replies


def outcomes(server, count, **fields):
    def outcome(_):
        try:
            return server.ask(**fields).response.text
        except ModelError as error:
            return error

    with ThreadPoolExecutor(8) as lanes:
        return list(lanes.map(outcome, range(count)))


def test_the_wait_is_ten_minutes(provider, monkeypatch):
    monkeypatch.undo()
    assert sum(gate.OUTAGE_PAUSES) == 600


def test_outage_fails_no_call_and_one_call_at_a_time_tries_the_server(server, down, capsys):
    answer, failure = down
    # Eight calls that each went on by themselves would use these up in eight rounds, and not in thirty.
    server.replies += [*[failure] * 60, answer]
    assert outcomes(server, 16) == ["Hello."] * 16
    said = capsys.readouterr().err
    assert said.count("answered 502: Bad gateway. Waiting for it") >= 6 and said.count("answering again") == 1


@pytest.mark.parametrize("status", [429, 503, None])
def test_lone_call_outlasts_an_outage(server, down, status):
    if status:
        server.fails(status, "Try later")
    else:
        server.replies.append(lambda handler: None)
    server.replies[:] = [*server.replies * 20, down[0]]
    assert outcomes(server, 1) == ["Hello."]


def test_outage_that_never_ends_is_waited_for_once(server, down):
    server.replies.append(down[1])
    assert all(error.outage for error in outcomes(server, 8))
    server.requests.clear()
    assert outcomes(server, 1)[0].outage and len(server.requests) == 4


def test_request_that_always_fails_does_not_hold_the_others(server, down, conversation):
    answer, failure = down
    is_waiting = threading.Event()

    def reply(handler):
        if len(server.requests) > 5:
            is_waiting.set()
        (failure if "Poison" in str(handler.body) else answer)(handler)

    server.replies.append(reply)
    with ThreadPoolExecutor(1) as lane:
        poison = lane.submit(outcomes, server, 1, messages=conversation("Poison"))
        assert is_waiting.wait(60) and outcomes(server, 3) == ["Hello."] * 3
        assert poison.result()[0].outage and len(server.requests) < 40


def test_call_that_someone_waits_for_fails_soon(server, down):
    server.replies.append(down[1])
    assert outcomes(server, 1, is_patient=False)[0].outage and len(server.requests) == 4


def test_wait_can_be_stopped(server, down, monkeypatch):
    stop = threading.Event()
    monkeypatch.setattr(gate, "OUTAGE_PAUSES", (600,))
    monkeypatch.setattr("hardwon.progress.say", lambda _: stop.set())
    server.replies.append(down[1])
    with pytest.raises(StoppedError):
        server.ask(stop)
