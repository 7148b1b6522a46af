"""Asks over HTTP, the tokens that can do nothing else, and the webhook's recipe."""

import os
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from project import Project
from starlette.testclient import TestClient

from hardwon.web.access import Access
from hardwon.web.served import Served
from hardwon.web.server import create_app

ONE = "/api/workspaces/my-workflow"
ASK = f"{ONE}/steps/work/ask"


@pytest.fixture
def owner(project, model, tmp_path):
    model.always({"label": "a"})
    with closing(Project(tmp_path / "other")) as other:
        project.triage()
        other.triage()
        with closing(Served.of([project.root, other.root])) as served:
            app, headers = create_app(served, Access("sesame")), {"Authorization": "Bearer sesame"}
            with TestClient(app, base_url="http://127.0.0.1:8765", headers=headers) as client:
                yield client


def test_fifty_at_once_lose_nothing(owner, project, model):
    items = [{"id": f"{n:03}", "text": f"Grüße {n}"} for n in range(50)]
    with ThreadPoolExecutor(50) as threads:
        replies = list(threads.map(lambda item: owner.post(ASK, json=item), items))
    rows = [{**item, "label": "a"} for item in items]
    assert [reply.json() for reply in replies] == rows == project.rows(order_by="id")
    assert owner.get(f"{ONE}/runs/{replies[0].headers['Hardwon-Run']}").json()["from_model"] == 1
    assert owner.post(ASK, json=items[0]).headers["Hardwon-Answered-By"] == "saved"
    assert owner.get(f"{ONE}/asks").json()[0]["model_calls"] == len(model.requests) == 50
    assert owner.get(f"{ONE}/runs").json() == []
    assert owner.post(ASK, json={}).status_code == 400 and owner.post(ASK, json=[1]).status_code == 422
    assert 'Did you mean "work"?' in owner.post(f"{ONE}/steps/wrok/ask", json=items[0]).json()["error"]
    model.always("no JSON")
    assert owner.post(ASK, json={"text": "x"}).status_code == 503


def test_token_of_a_step_opens_nothing_else(owner, project):
    made = owner.post(f"{ONE}/tokens", json={"step": "work", "name": "shop"}).json()
    limited = {"Authorization": f"Bearer {made.pop('token')}"}
    assert owner.post(ASK, json={"text": "x"}, headers=limited).json()["label"] == "a"
    project.workspace.tables.upsert("rows", [{"id": "7", "text": "Hers", "note": "Private"}])
    theirs = owner.post(ASK, json={"id": "7", "text": "x"}, headers=limited).json()
    assert theirs == {"id": "7", "text": "x", "label": "a"}
    others = [
        (method, re.sub(r"\{\w+\}", "rows", path.replace("{workspace}", "my-workflow")))
        for path, methods in owner.app.openapi()["paths"].items()
        for method in methods
        if path != "/healthz"
    ]
    others += [
        ("get", ASK),
        ("get", "/"),
        *(("post", ASK.replace("my-workflow", one)) for one in ("other", "x")),
    ]
    assert {owner.request(method, path, headers=limited).status_code for method, path in others} == {401}
    assert owner.post(ASK, json={}, headers=limited | {"Origin": "http://other.test"}).status_code == 403
    assert owner.get(f"{ONE}/tokens").json() == [made] == project.run("list", command="token")
    secret = limited["Authorization"][-30:].encode()
    assert not any(secret in file.read_bytes() for file in project.root.glob("db/db.sqlite*"))
    assert project.run("revoke", made["id"], command="token") == made
    assert owner.post(ASK, json={"text": "x"}, headers=limited).status_code == 401
    assert owner.delete(f"{ONE}/tokens/{made['id']}").status_code == 400
    assert owner.post(f"{ONE}/tokens", json={"step": "nothing"}).status_code == 400


def test_webhook_recipe_runs(tmp_path, model):
    model.always({"label": "returns"})
    page = (Path(__file__).parents[2] / "docs/recipes/webhook.md").read_text()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).replace("8765", str(port))
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    stop = "trap 'kill $SERVER 2>/dev/null || true' EXIT\n"
    done = subprocess.run(["sh", "-ec", stop + script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    assert done.stdout.count('"label":"returns"') == 2 and len(model.requests) == 1
    assert '"label":"shipping"' in done.stdout and "can no longer ask" in done.stdout
