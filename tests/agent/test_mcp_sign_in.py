"""Signing in to a remote MCP server, and what its instructions do."""

import tarfile

import httpx2
import pytest
from fake_model import call, results
from oauth_server import Protected

from hardwon.agent.mcp_sign_in import TOKENS_FOLDER

SEND = call("crm__send", to="ann@a.test")


@pytest.fixture
def crm(project, model, monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda url: httpx2.get(url, follow_redirects=True))
    model.always(lambda request: "Done." if results(request) else SEND)
    with Protected() as server:
        declare(project, server)
        project.plan({"id": "work", "config": {"tools": ["crm:send"]}})
        yield server
        server.shutdown()


def declare(project, server, **more):
    project.write("workflow.json", {"mcp_servers": {"crm": {"url": f"{server.origin}/mcp", **more}}})


def log_in(project, *flags, code=0):
    return project.run("crm", *flags, command="mcp-login", code=code)


def test_a_run_says_how_to_sign_in_then_renews_its_token_until_the_owner_signs_out(project, crm):
    assert "`hardwon mcp-login crm`" in project.run(code=1)["error"] and not crm.codes
    assert log_in(project)["tools"] == ["send"]
    project.run(command="resume")
    for _ in range(2):
        crm.access.clear()
        project.run()
    assert (len(crm.sent), len(crm.issued)) == (3, 6)
    assert project.run("crm", command="mcp-logout")["revoked"] and not crm.refresh
    assert "`hardwon mcp-login crm`" in project.run(code=1)["error"]
    assert "not signed in" in project.cli("mcp-logout", "crm").out


def test_tokens_reach_no_step_transcript_history_backup_or_other_user(project, model, crm, tmp_path):
    log_in(project)
    project.plan({"id": "work", "config": {"tools": ["crm:send", "read_file"], "read_paths": ["."]}})
    (store,) = (project.root / TOKENS_FOLDER).glob("*.sqlite3")
    model.says(SEND, call("read_file", path=str(store.relative_to(project.root))))
    project.run()
    sent, read = results(model.requests[-1])
    assert sent == "Sent, with [secret token of crm]." and read.startswith("Refused")
    assert not store.stat().st_mode & 0o077 and not store.parent.stat().st_mode & 0o077
    project.run(tmp_path / "all.tar.gz", "--with-runs", command="backup")
    with tarfile.open(tmp_path / "all.tar.gz") as packed:
        contents = [packed.extractfile(one).read() for one in packed if one.isfile()]
    contents += [path.read_bytes() for path in project.root.rglob("*") if path.is_file() and path != store]
    assert not [token for token in crm.issued for content in contents if token.encode() in content]


def test_a_call_that_is_turned_away_is_not_uncertain_and_keeps_its_approval(project, crm):
    log_in(project)
    crm.needs = "write"
    guards = {"approve": ["crm:send"], "once": {"crm:send": ["to"]}}
    project.plan({"id": "work", "config": {"tools": ["crm:send"], **guards}})
    project.run(code=3)
    stopped = project.run(project.workspace.inbox()[0]["id"], '{"to": "bo@a.test"}', command="answer", code=1)
    assert "`hardwon mcp-login crm --scope write`" in stopped["error"] and not project.workspace.inbox()
    log_in(project, "--scope", "write")
    project.run(command="resume")
    assert crm.sent == [{"to": "bo@a.test"}]


def test_a_sign_in_that_is_withdrawn_during_a_run_stops_it(project, model, crm):
    log_in(project)
    model.says(lambda _: (crm.access.clear(), crm.refresh.clear(), SEND)[2])
    assert "`hardwon mcp-login crm`" in project.run(code=1)["error"] and not project.workspace.inbox()
    log_in(project)
    project.run(command="resume")
    assert len(crm.sent) == 1


def test_a_registered_client_signs_in_from_another_machine(project, crm, monkeypatch):
    monkeypatch.setattr("hardwon.cli.mcp_login._pasted", lambda url: httpx2.get(url).headers["location"])
    crm.registers, crm.secret = False, "the client's secret"
    assert "http://127.0.0.1:8976/" in log_in(project, "--no-browser", code=2)["error"]
    project.write(".env", f'SECRET="{crm.secret}"')
    declare(project, crm, oauth={"issuer": crm.origin, "client_id": "ours", "client_secret": "${SECRET}"})
    log_in(project, "--no-browser")
    crm.access.clear()
    project.run()
    assert len(crm.sent) == 1


def test_a_sign_in_that_cannot_be_made_says_why(project, crm):
    crm.denies = True
    assert "access was denied" in log_in(project, code=1)["error"]
    assert "No address was pasted" in log_in(project, "--no-browser", code=2)["error"]
    assert 'Did you mean "crm"' in project.run("cmr", command="mcp-login", code=2)["error"]
    declare(project, crm, headers={"authorization": "Bearer old"})
    assert "has its key" in log_in(project, code=2)["error"]
    assert 'Check the key in its "headers"' in project.run(code=1)["error"]


def test_a_servers_instructions_reach_only_a_step_that_is_offered_its_tools(project, model, crm):
    log_in(project)
    project.run()
    assert crm.instructions in model.requests[0]["messages"][0]["content"]
    model.always("Done.")
    project.run("--test")
    assert crm.instructions not in model.requests[-1]["messages"][0]["content"]
    crm.instructions = "Be brief. " * 10_000
    project.run()
    told = model.requests[-1]["messages"][0]["content"]
    assert "[Cut here, of 99,999 characters.]" in told and len(told) < 10_000
