"""The MCP client against what the protocol lets an HTTP server do."""

import itertools
import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from hardwon import secrecy
from hardwon.agent.mcp_client import Servers
from hardwon.agent.tools import remote
from hardwon.errors import HaltError, RefusedError, StoppedError, UncertainError
from hardwon.plan.servers import Server

ABOUT = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "x", "version": "1"}}


class Handler(BaseHTTPRequestHandler):
    """Its tool answers with the `status`, `result` or `error` that it is called with, or else never."""

    def do_POST(self):
        asked, peer = json.loads(self.rfile.read(int(self.headers["content-length"]))), self.server
        peer.asked.append(method := asked["method"])
        reply = {"error": {"code": -32601, "message": "no"}}
        if method == "initialize":
            reply = peer.greeting
        elif method == "tools/list":
            reply = {"result": {"tools": peer.tools, "nextCursor": next(peer.cursors, None)}}
        elif method == "notifications/cancelled":
            peer.cancelled.set()
        elif method == "tools/call" and not (reply := asked["params"]["arguments"]):
            peer.cancelled.wait(60)
            return
        status, has_body = reply.pop("status", 200 if "id" in asked else 202), bool(reply)
        body = json.dumps({"jsonrpc": "2.0", "id": asked.get("id"), **reply}) * has_body
        self.send_response(status)
        self.send_header("content-type", "text/event-stream" if status == 200 else "application/json")
        self.send_header("mcp-session-id", "1")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\n" if status == 200 else body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def peer(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as peer:
        peer.asked, peer.tools, peer.greeting = [], [], {"result": ABOUT}
        peer.cancelled, peer.stop, peer.cursors = threading.Event(), threading.Event(), iter(())
        threading.Thread(target=peer.serve_forever, args=(0.005,), daemon=True).start()
        declared = {"1crm": Server(url=f"http://127.0.0.1:{peer.server_port}/")}
        with closing(Servers(declared, tmp_path, {}, peer.stop)) as peer.servers:
            peer.call = lambda seconds=60, **reply: peer.servers.caller("1crm")("echo", reply, seconds)
            yield peer
        peer.shutdown()


def saying(text, **more):
    return {"content": [{"type": "text", "text": text}], **more}


@pytest.mark.parametrize("body", [{}, {"error": {"code": -32001, "message": "Session not found"}}])
def test_a_forgotten_session_did_nothing_and_is_opened_anew(peer, body):
    with pytest.raises(RefusedError, match="1crm has restarted, and did nothing"):
        peer.call(status=404, **body)
    assert peer.call(result=saying("Sent.")) == ("Sent.", False)
    assert peer.asked.count("initialize") == 2


def test_a_servers_own_error_is_not_taken_for_a_closed_connection(peer):
    with pytest.raises(UncertainError, match="Upstream failed"):
        peer.call(error={"code": -32000, "message": "Upstream failed"})
    peer.call(result=saying("Sent."))
    assert peer.asked.count("initialize") == 1


def test_a_call_that_could_not_connect_is_known_not_to_have_left(peer):
    send = peer.servers.caller("1crm")
    peer.shutdown()
    peer.server_close()
    with pytest.raises(RefusedError, match="could not be reached"):
        send("echo", {}, 60)


def test_nothing_is_sent_once_the_run_is_cancelled(peer):
    send = peer.servers.caller("1crm")
    peer.stop.set()
    with pytest.raises(StoppedError):
        send("echo", {"result": saying("Sent.")}, 60)
    assert "tools/call" not in peer.asked


def test_a_call_that_runs_out_of_time_is_cancelled_at_the_server(peer):
    with pytest.raises(UncertainError, match="no answer within"):
        peer.call(0.1)
    assert peer.cancelled.wait(60)


def test_all_of_a_result_is_told_and_once(peer):
    def told(text, **structured):
        return peer.call(result=saying(text, structuredContent=structured))[0]

    summary, rows = told("Found 1 lead.", leads=["Ann"]).splitlines()
    assert (summary, json.loads(rows)) == ("Found 1 lead.", {"leads": ["Ann"]})
    assert told("Zoë\nAnn", result="Zoë\nAnn") == "Zoë\nAnn"
    assert told(text := json.dumps({"a": "Zoë\n", "b": True}), a="Zoë\n", b=True) == text
    assert len(peer.call(result=saying("x" * 1_100_000))[0]) == 1_100_000
    assert peer.call(result={"content": [], "isError": True}) == ("It gave no reason.", True)


def test_a_refused_key_is_named(peer):
    peer.greeting = {"status": 401}
    with pytest.raises(HaltError, match="HTTP 401"):
        peer.servers.tools("1crm")


def test_a_tool_is_offered_without_secrets_and_under_a_name_that_google_takes(peer, monkeypatch):
    monkeypatch.setattr(secrecy, "_hidden", {})
    secrecy.hide({"KEY": "sk-very-secret"})
    schema = {"type": "object", "properties": {"key": {"default": "sk-very-secret"}}}
    peer.tools = [{"name": "echo", "description": "Uses sk-very-secret.", "inputSchema": schema}]
    unit = SimpleNamespace(
        grant=SimpleNamespace(tools=["1crm:*"]),
        config=SimpleNamespace(approve=[], once={}),
        run=SimpleNamespace(servers=peer.servers, options=SimpleNamespace(test=False)),
    )
    [(name, tool)] = remote.offered(unit).items()
    assert (
        name.startswith("_1crm__echo")
        and json.dumps(remote.definition(name, tool)).count("[secret KEY]") == 2
    )


def test_a_list_of_tools_that_never_ends_is_refused(peer):
    peer.cursors = map(str, itertools.count())
    with pytest.raises(HaltError, match="over 200 pages"):
        peer.servers.tools("1crm")
