"""MCP servers as steps meet them: over stdio and HTTP, well behaved and not."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from fake_model import call, results
from mailing import SDK_SERVER, SdkMailing

from hardwon.agent.mcp_client import Servers
from hardwon.errors import UncertainError
from hardwon.plan.servers import Server

# It pages its tools, repeats a cursor, and ignores the end of its input and SIGTERM.
UNRULY = """
import json, os, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
open("pid", "w").write(str(os.getpid()))
PAGES = {None: ("ab", "2"), "2": ("bc", "3"), "3": ("d", "2")}
for line in sys.stdin:
    asked = json.loads(line)
    reply = {"error": {"code": -32601, "message": "no"}}
    if asked["method"] == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "x", "version": "1"}}
        reply = {"result": {"protocolVersion": "2025-06-18", **about}}
    elif asked["method"] == "tools/list":
        names, cursor = PAGES[asked.get("params", {}).get("cursor")]
        tools = [{"name": name, "inputSchema": {"type": "object"}} for name in names]
        reply = {"result": {"tools": tools, "nextCursor": cursor}}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **reply}), flush=True)
time.sleep(600)
"""


def offered(request):
    return [tool["function"]["name"] for tool in request.get("tools", ())]


def has_ended(pid):
    for _ in range(300):
        if subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True).stdout[:1] in (b"", b"Z"):
            return True
        time.sleep(0.1)
    return False


@pytest.mark.parametrize("is_killed", [False, True])
def test_an_unruly_server_gives_each_tool_once_and_is_ended(project, model, is_killed):
    project.write("server.py", UNRULY)
    server = {"command": "sh", "args": ["-c", f"{sys.executable} server.py; true"]}
    project.write("workflow.json", {"mcp_servers": {"odd": server}})
    project.plan({"id": "work", "config": {"tools": ["odd:*"]}})
    model.says(lambda _: (is_killed and child.kill(), "Done.")[1])
    child = project.start("run")
    assert child.wait() == -signal.SIGKILL * is_killed
    assert offered(model.requests[0]) == [f"odd__{name}" for name in "abcd"]
    assert has_ended(project.read("pid"))


def test_a_server_gets_only_its_environment_and_no_secret_is_recorded(project, model, monkeypatch):
    monkeypatch.setenv("OTHER", "not for it")
    project.write(".env", "MAIL_KEY=sk-very/secret\n")
    SdkMailing(project, model, "x", tools=["mail:look"], settings={"env": {"KEY": "${MAIL_KEY}"}})
    model.says(call("mail__look", times=500))
    run = project.run()
    (result,) = results(model.requests[-1])
    assert offered(model.requests[0]) == ["mail__look"] and "Cut here" in result
    assert "[secret MAIL_KEY]" in result and "not for it" not in result
    written = [path for path in project.root.rglob("*") if path.is_file() and path.name != ".env"]
    assert any("result-" in path.name for path in written) and run["status"] == "completed"
    assert not [path for path in written if b"very/secret" in path.read_bytes()]


def test_a_test_run_is_offered_no_tool_with_effects(project, model):
    mail = SdkMailing(project, model, "ann@a.test", tools=["mail:*"])
    project.run("--test")
    assert offered(model.requests[0]) == ["mail__look"] and not mail.sent()
    SdkMailing(project, model, "ann@a.test", tools=["mail:*"], approve=["mail:look"])
    project.run("--test")
    assert offered(model.requests[-1]) == []


def test_an_answer_that_cannot_be_read_leaves_its_call_uncertain(tmp_path):
    odd = {"cut": (200, "application/json"), "page": (200, "text/html"), "later": (202, "text/plain")}

    class Gateway(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "x", "version": "1"}}
            known = {"initialize": {"protocolVersion": "2025-06-18", **about}, "tools/list": {"tools": []}}
            result, (status, kind) = known.get(asked["method"]), odd["cut"]
            reply = {"result": result} if result else {"error": {"code": -32601, "message": "no"}}
            body = json.dumps({"jsonrpc": "2.0", "id": asked.get("id"), **reply})
            if asked["method"] == "tools/call":
                (status, kind), body = odd[asked["params"]["name"]], "{"
            self.send_response(status)
            self.send_header("content-type", kind)
            self.end_headers()
            self.wfile.write(body.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Gateway) as gateway:
        threading.Thread(target=gateway.serve_forever, daemon=True).start()
        declared = {"pay": Server(url=f"http://127.0.0.1:{gateway.server_port}/")}
        with closing(Servers(declared, tmp_path, {}, threading.Event())) as servers:
            for tool in odd:
                with pytest.raises(UncertainError, match="pay failed"):
                    servers.caller("pay")(tool, {}, 30)
        gateway.shutdown()


def test_a_server_is_reached_over_http(project, model):
    mail = SdkMailing(project, model, "ann@a.test")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    project.write(
        "workflow.json", {"mcp_servers": {"mail": {"type": "http", "url": f"http://127.0.0.1:{port}/mcp"}}}
    )
    assert "could not be used" in project.run(code=1)["error"] and not project.workspace.inbox()
    with subprocess.Popen(
        [sys.executable, SDK_SERVER, str(port)], env=os.environ | {"OUTBOX": str(mail.outbox)}
    ) as server:
        try:
            while server.poll() is None:
                with socket.socket() as knock:
                    if not knock.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            project.run(command="resume")
        finally:
            server.kill()
    assert mail.sent() == ["ann@a.test"]


def test_a_server_that_cannot_start_says_why(project, model):
    SdkMailing(project, model, "x", settings={"args": ["-c", "raise SystemExit('no licence')"]})
    assert "no licence" in project.run(code=1)["error"]
    SdkMailing(project, model, "x", settings={"env": {"KEY": "${UNSET_KEY}"}})
    assert "needs UNSET_KEY" in project.run(code=2)["error"]
