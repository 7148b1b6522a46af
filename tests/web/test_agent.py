"""The AG-UI endpoint, read with the protocol's own types and its official client."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx2
import pytest
from ag_ui.core import Event
from fake_model import Raw
from pad_model import PLAN, Partner
from pydantic import TypeAdapter
from starlette.testclient import TestClient

from hardwon import InputError
from hardwon.scratchpad.threads import Threads
from hardwon.web.access import Access, agent_origins
from hardwon.web.served import Served
from hardwon.web.server import create_app

NOTE, APP = "We cut cold starts to 40 ms.", "http://localhost:3000"
ANGLES = {"angles": ["Speed sells", "Tell the story", "Show the graph"], "best": 2, "why": "It is concrete."}
POST = {"hook": "Faster.", "body": "It takes 40 ms, says Gartner.", "call_to_action": "", "hashtags": ""}


@pytest.fixture
def partner(model):
    return Partner(model)


@pytest.fixture
def client():
    app = create_app(Served(), Access("sesame", origins=[APP]))
    return TestClient(app, base_url="http://127.0.0.1", headers={"Authorization": "Bearer sesame"})


def request(text, role="user", **rest):
    messages = [{"id": "m", "role": role, "content": text, "toolCallId": "c"}] * (text is not None)
    return {"threadId": "one", "runId": "r", "messages": messages, **rest}


def events(client, *arguments, **rest):
    reply = client.post("/agent", json=request(*arguments, **rest))
    assert reply.headers["content-type"].startswith("text/event-stream"), reply.text
    return [TypeAdapter(Event).validate_json(one[6:]) for one in reply.text.split("\n\n") if one]


def of(told, kind):
    return [one for one in told if one.type == kind]


def test_a_turn_streams_its_stages_its_text_and_its_state(client, partner):
    told = events(client, f"Jot this down: {NOTE}", forwardedProps={"user_id": "ann"})
    assert (told[0].type, told[-1].type, told[-1].run_id) == ("RUN_STARTED", "RUN_FINISHED", "r")
    states = [one.snapshot for one in of(told, "STATE_SNAPSHOT")]
    stages = [one["progress"] and one["progress"]["stage"] for one in states]
    assert stages == [None, "interpret", "jot", "grounding", None]
    assert [states[0]["head"], states[-1]["head"], states[-1]["artifact"]["body"]] == [0, 1, NOTE]
    assert "".join(one.delta for one in of(told, "TEXT_MESSAGE_CONTENT")) == "Jotted down."
    assert (len(Threads("local").recent()), Threads("ann").recent()) == (1, [])
    assert [one.snapshot for one in of(events(client, None), "STATE_SNAPSHOT")] == states[-1:]


def test_a_choice_is_a_tool_call_and_a_skill_opens_a_tab(client, partner):
    events(client, NOTE)
    partner.form = ANGLES
    told = events(client, "Brainstorm")
    assert of(told, "TOOL_CALL_START")[0].tool_call_name == "request_choice"
    assert json.loads(of(told, "TOOL_CALL_ARGS")[0].delta)["options"] == ANGLES["angles"]
    assert events(client, "Speed sells", "tool")[-1].result["plan"]["mode"] == "expand"
    partner.form = POST
    state = events(client, None, forwardedProps={"runConfig": {"skill_id": "social_post"}})[-2].snapshot
    assert (state["head"], "Gartner" in state["derived"][0]["open_questions"][0]) == (3, True)


@pytest.mark.parametrize("key", ["forwardedProps", "forwarded_props"])
def test_base_version_branches_and_is_range_checked(client, partner, key):
    for note in ("One.", "Two.", "Three."):
        events(client, note)
    for base in (9, "1", True):
        error = events(client, "Lost.", **{key: {"runConfig": {"base_version": base}}})[-1]
        assert (error.type, error.code, "out of range" in error.message) == ("RUN_ERROR", "bad_input", True)
    state = events(client, "Four.", **{key: {"runConfig": {"base_version": 1}}})[-2].snapshot
    assert [one["body"] for one in state["versions"]] == ["One.", "One.\n\nFour."]


def test_a_failure_names_its_cause_and_keeps_the_message(client, model):
    model.always(Raw({"error": {"message": "out of credit"}}, 400))
    assert "out of credit" in events(client, "Can you help?")[-1].message
    assert [(one["text"], one["status"]) for one in Threads("local").state("one")["messages"]] == [
        ("Can you help?", "failed")
    ]
    image = [{"type": "image", "source": {"type": "data", "value": "", "mimeType": "image/png"}}]
    for text, rest in [("x" * 20_001, {}), (" ", {}), (image, {}), (NOTE, {"threadId": "x" * 201})]:
        told = events(client, text, **rest)
        assert (told[0].type, told[-1].code) == ("RUN_STARTED", "bad_input")
    for body in (
        {},
        request(NOTE, forwardedProps=[1]),
        request(NOTE, forwardedProps={"runConfig": {"skill_id": 1}}),
    ):
        assert client.post("/agent", json=body).status_code in (400, 422)


def test_listed_origins_reach_the_endpoint_and_nothing_else(client, partner):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    stranger, allowed = TestClient(client.app, base_url="http://127.0.0.1"), "access-control-allow-origin"
    replies = [
        stranger.options("/agent", headers=asking | {"Origin": APP}),
        stranger.post("/agent", json=request(NOTE), headers={"Origin": APP}),
        client.post("/agent", json=request(NOTE), headers={"Origin": APP}),
    ]
    assert [(one.status_code, one.headers[allowed]) for one in replies] == [
        (200, APP),
        (401, APP),
        (200, APP),
    ]
    for path, headers in [
        ("/agent", {"Origin": "http://localhost:3001"}),
        ("/agent", {"Origin": APP, "Host": "other.test"}),
        ("/api/workspaces", {"Origin": APP}),
        ("/pad", {"Origin": APP}),
    ]:
        for reply in (client.options(path, headers=asking | headers), client.post(path, headers=headers)):
            assert reply.status_code == 403 and allowed not in reply.headers
    os.environ["HARDWON_CORS_ORIGINS"] = f"{APP}/, https://App.test"
    assert agent_origins() == [APP, "https://app.test"]
    os.environ["HARDWON_CORS_ORIGINS"] = "*"
    with pytest.raises(InputError, match="HARDWON_CORS_ORIGINS"):
        agent_origins()


def test_a_message_whose_process_died_is_shown_as_failed():
    threads = Threads("local")
    with (address := threads._at("one")).rows(writing=True) as rows:
        rows.say("user", NOTE, status="pending")
        rows.connection.exec_driver_sql("UPDATE messages SET time = '2020-01-01T00:00:00Z'")
    with address.in_turn():
        assert threads.state("one")["messages"][0]["status"] == "pending"
    assert threads.state("one")["messages"][0]["status"] == "failed"


def test_a_dropped_turn_is_kept_and_the_official_client_reads_whole_turns(bare_server, partner, model):
    modules = Path(sys.prefix, "ag-ui/node_modules")
    if not modules.is_dir():
        pytest.skip("needs the AG-UI client, which `make test` installs where there is npm")
    origin, dropped, body = bare_server(), threading.Event(), json.dumps(request(NOTE))
    model.says(lambda _: dropped.wait(30) and PLAN)
    with socket.create_connection(("127.0.0.1", int(origin.rpartition(":")[2]))) as connection:
        head = "Host: localhost\r\nAuthorization: Bearer sesame\r\nContent-Type: application/json"
        connection.sendall(
            f"POST /agent HTTP/1.1\r\n{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        assert connection.recv(12) == b"HTTP/1.1 200"
    dropped.set()
    for _ in range(300):
        if Threads("local").state("one")["head"]:
            break
        time.sleep(0.1)
    assert Threads("local").state("one")["artifact"]["body"] == NOTE

    partner.text, partner.form = "Sales rose 35% after that.", ANGLES
    command = ["node", Path(__file__).with_name("ag_ui_client.cjs"), f"{origin}/agent"]
    ran = subprocess.run(
        command, env=os.environ | {"NODE_PATH": str(modules)}, capture_output=True, text=True
    )
    assert not ran.stderr
    told, stored = json.loads(ran.stdout), Threads("local").state("one")
    said = [one["text"] for one in stored.pop("messages")]
    assert told["state"] == stored | {"progress": None} and stored["head"] == 3
    assert [one["content"] for one in told["messages"]] == said[2:]
    assert told["messages"][-1]["toolCalls"][0]["function"]["name"] == "request_choice"


def test_mistyped_address_of_the_api_gets_json_and_no_page(bare_server):
    answer = httpx2.get(f"{bare_server()}/api/workspace", headers={"Authorization": "Bearer sesame"})
    assert (answer.status_code, answer.json()) == (404, {"error": "Not Found"})
