"""The HTTP API and its guard."""

import re
import time

import pytest
from fake_model import call
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from hardwon.web.access import MOST_BODY_BYTES, Access, own_token
from hardwon.web.served import Served
from hardwon.web.server import create_app

ONE, BEARER = "/api/workspaces/my-workflow", {"Authorization": "Bearer sesame"}
UPDATE = "/api/workflow/knowledgebase/update"


@pytest.fixture
def served(project):
    project.triage()
    opened = Served.of([project.root])
    yield opened
    opened.close()


@pytest.fixture
def stranger(served):
    return TestClient(create_app(served, Access("sesame")), base_url="http://127.0.0.1:8765")


@pytest.fixture
def owner(stranger):
    return TestClient(stranger.app, base_url="http://127.0.0.1:8765", headers=BEARER)


def routes(client):
    for path, methods in client.app.openapi()["paths"].items():
        path = re.sub(r"\{\w+\}", "rows", path.replace("{workspace}", "my-workflow"))
        yield from ((method, path, route) for method, route in methods.items() if path != "/healthz")


def until(read, holds):
    for _ in range(600):
        if holds(found := read()):
            return found
        time.sleep(0.1)
    raise AssertionError(found)


def ended(owner, run):
    return until(lambda: owner.get(f"{ONE}/runs/{run}").json(), lambda told: told["status"] != "running")


def test_only_the_health_route_is_open(stranger):
    assert stranger.get("/healthz").json() == {"status": "ok"}
    for method, path, _ in [*routes(stranger), ("get", "/openapi.json", None), ("get", "/w/x", None)]:
        for headers in ({}, {"Authorization": "Bearer sesam"}, {"Authorization": "Bearer é".encode()}):
            assert stranger.request(method, path, headers=headers).status_code == 401
    assert stranger.get("/api/workspaces?token=sesame").status_code == 401
    with pytest.raises(WebSocketDisconnect), stranger.websocket_connect("ws://127.0.0.1:8765/_nicegui_ws/"):
        pass


def test_the_link_trades_its_token_for_a_cookie(stranger):
    reply = stranger.get("http://127.0.0.1:8765//other.test/?token=sesame&a=1", follow_redirects=False)
    assert reply.headers["location"] == "/other.test/?a=1"
    assert "HttpOnly" in reply.headers["set-cookie"] and "sesame" not in reply.headers["set-cookie"]
    assert stranger.get("/api/workspaces").status_code == 200


@pytest.mark.parametrize(
    "header",
    [{"Host": "other.test"}, {"Host": "10.0.0.1:8765"}, {"Origin": "http://127.0.0.1:9"}, {"Origin": "null"}],
)
def test_other_hosts_and_origins_are_refused(owner, header):
    assert owner.get("/api/workspaces", headers=header).status_code == 403


def test_a_server_on_every_address_answers_to_addresses_and_allowed_names():
    access = Access("t", ["0.0.0.0", "Work.test"])
    assert all(map(access.knows_host, ["10.0.0.1:80", "[fe80::1]:80", "work.test", "localhost:1"]))
    assert not any(map(access.knows_host, ["other.test", "localhost.other.test:80", ""]))


def test_a_made_token_is_private_and_lasts(tmp_path, monkeypatch):
    monkeypatch.setenv("HARDWON_DATA_DIR", str(tmp_path / "data"))
    assert own_token() == own_token() and (tmp_path / "data/token").stat().st_mode & 0o077 == 0
    monkeypatch.setenv("HARDWON_TOKEN", "chosen")
    assert own_token() == "chosen"


@pytest.mark.parametrize(
    "body", [b"{", b"[1]", b'{"x": NaN}', b'{"text": "\\ud800", "version": ""}', b"\xff\x00", b"[" * 9999]
)
def test_a_malformed_body_is_refused_with_its_cause(owner, body):
    for method, path, route in routes(owner):
        if "requestBody" in route:
            reply = owner.request(method, path, content=body, headers={"Content-Type": "application/json"})
            assert reply.status_code in (400, 422) and reply.json()["error"], path


def test_a_large_body_is_refused_with_or_without_a_length(owner):
    body = b" " * (MOST_BODY_BYTES + 1)
    assert owner.put(f"{ONE}/soul", content=body).status_code == 413
    assert owner.put(f"{ONE}/soul", content=iter([body])).status_code == 413


def test_nothing_outside_the_stores_can_be_named(project, owner, tmp_path):
    project.write(".env", "KEY=secret")
    project.write("knowledgebase/notes/real.md", "# Real\n")
    (project.root / "knowledgebase/notes/link.md").symlink_to(project.root / ".env")
    for path in (
        ".env",
        "knowledgebase/../.env",
        "knowledgebase/notes/link.md",
        "/etc/passwd",
        "workflow.json",
    ):
        assert owner.get(f"{ONE}/knowledge/file", params={"path": path}).status_code == 400
        saved = owner.put(f"{ONE}/knowledge/file", params={"path": path}, json={"text": "x", "version": ""})
        assert saved.status_code == 400
    assert owner.get(f"{ONE}/knowledge").json()["paths"] == ["knowledgebase/notes/real.md"]
    assert owner.post(UPDATE, json={"workspace_path": str(tmp_path), "run_folder": "last"}).status_code == 404


def test_a_broken_workspace_does_not_stop_the_others(project, tmp_path):
    broken = tmp_path / "other" / "my workflow"
    for path, content in {"planning/plan.json": "{}", "db/db.sqlite": "not a database" * 99}.items():
        (broken / path).parent.mkdir(parents=True)
        (broken / path).write_text(content)
    served = Served.of([broken, project.root, tmp_path / "missing"])
    states = {one["name"]: bool(one["error"]) for one in served.states()}
    assert states == {"my-workflow": True, "my-workflow-2": False, "missing": True}
    served.close()


def test_a_run_is_started_followed_and_its_rows_corrected(model, owner):
    model.always({"label": "a"})
    started = owner.post(f"{ONE}/runs")
    assert (started.status_code, started.json()["status"]) == (202, "running")
    assert ended(owner, started.json()["run_id"])["status"] == "completed"
    owner.post(f"{ONE}/tables/rows/rows", json={"rows": [{"id": "002", "label": "b"}]})
    page = owner.get(f"{ONE}/tables/rows/rows", params={"where": '{"label": "b"}'}).json()
    assert [(row["data"]["id"], row["pinned"]) for row in page["rows"]] == [("002", ["label"])]
    assert owner.post(f"{ONE}/tables/rows/confirm", json={"keys": ["001"]}).json()["rows"] == 1
    assert owner.get(f"{ONE}/report").json() is None
    assert "no variable" in owner.post(f"{ONE}/runs", json={"variables": {"X": 1}}).json()["error"]


def test_the_soul_is_saved_only_over_the_version_that_was_read(project, owner):
    project.write("soul/soul.md", "\ufeff## Objective\r\nSort.\r\n")
    first = owner.get(f"{ONE}/soul").json()
    assert first["text"] == "## Objective\nSort.\n"
    saved = owner.put(f"{ONE}/soul", json={"text": "## Objective\nFile.\n", "version": first["version"]})
    assert "Success Criteria" in saved.json()["warnings"][0]
    assert owner.put(f"{ONE}/soul", json={"text": "Lost", "version": first["version"]}).status_code == 409
    assert (project.root / "soul/soul.md").read_bytes() == b"\xef\xbb\xbf## Objective\r\nFile.\r\n"


def test_an_answer_lets_its_run_go_on(project, owner):
    project.plan({"id": "ask", "type": "human_input", "question": "Go?", "options": ["yes", "no"]})
    run = project.run(code=3)["run_id"]
    (question,) = owner.get(f"{ONE}/inbox").json()
    assert owner.post(f"{ONE}/inbox/{question['id']}", json={"answer": "maybe"}).status_code == 400
    assert owner.post(f"{ONE}/inbox/{question['id']}", json={"answer": "yes"}).status_code == 200
    assert ended(owner, run)["status"] == "completed"


def test_an_update_of_the_notes_is_enqueued_and_counted(project, model, owner):
    model.says("Acme is in Oslo.", "Bolt is in Bern.")
    project.plan({"id": "one"}, {"id": "two"})
    request = {"workspace_path": str(project.root), "run_folder": f"runs/{project.run()['run_id']}"}
    assert owner.post(UPDATE, json=request).json()["job_count"] == 0
    config = {"knowledgebase_access": "write", "knowledgebase_contribution": "Where firms are."}
    project.plan({"id": "one", "config": config}, {"id": "two", "config": config})
    model.says(call("note_add", topic="acme", text="Acme is in Oslo."))
    model.always("Done.")
    assert owner.post(UPDATE, json=request | {"merge_strategy": "merge"}).json()["job_count"] == 2
    told = until(lambda: owner.get(f"{ONE}/knowledge").json(), lambda told: told["notes"])
    assert told["notes"][0]["summary"] == "Acme is in Oslo."
    assert owner.post(UPDATE, json=request | {"merge_strategy": "both"}).status_code == 422


def test_a_note_under_a_file_is_refused_and_later_writes_work(owner):
    owner.post(f"{ONE}/knowledge/notes", json={"topic": "acme", "text": "Acme is in Oslo."})
    inside = {"path": "knowledgebase/notes/acme.md/more.md"}
    reply = owner.put(f"{ONE}/knowledge/file", params=inside, json={"text": "x", "version": ""})
    assert reply.status_code == 400 and "is a file" in reply.json()["error"]
    assert owner.put(f"{ONE}/soul", json={"text": "## Objective\nSort.\n", "version": ""}).status_code == 200


def test_a_failing_disk_is_named(served, owner, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(served.get("my-workflow").documents), "save", full)
    reply = owner.put(f"{ONE}/soul", json={"text": "x", "version": ""})
    assert reply.status_code == 503 and "No space" in reply.json()["error"]


def test_score_learning_accuracy_and_estimate(owner, project, model):
    model.always({"label": "a"})
    assert owner.post(f"{ONE}/score").status_code == 400
    project.run()
    project.workspace.tables.upsert(
        "rows", [{"id": "001", "label": "b"}, {"id": "002", "label": "a"}], confirm=True
    )
    [current] = owner.post(f"{ONE}/score", json={"step": "work"}).json()["candidates"]
    assert (current["right"], current["of"]) == (1, 2)
    assert owner.post(f"{ONE}/learn", json={"code_only": True}).json()["proposed"] == []
    assert [one["step"] for one in owner.get(f"{ONE}/accuracy").json()] == ["work"]
