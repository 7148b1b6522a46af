"""Changes of rows reach the owner's service."""

import json
import os
import subprocess
import sys
import threading
import time
from urllib.parse import parse_qs

import pytest
from web_server import Answer, WebServer

from hardwon import Workspace
from hardwon.schedules.watch import watch

TOKEN = "tok-5ec2e7-0123"


@pytest.fixture
def target(project, model, service):
    project.triage(for_each={"concurrency": 1})
    model.always({"label": "a"})

    def turn_on(path="/t/{id}", **more):
        project.write("workflow.json", {"write_back": [{"table": "rows", "url": service.url + path, **more}]})

    return turn_on


def labels(service):
    return [(sent.path.removeprefix("/t/"), sent.json["label"]) for sent in service.requests]


def change(project, *rows):
    """From Python, by a program that then ends."""
    with Workspace.open(project.root) as workspace:
        return [workspace.tables.upsert("rows", [row])["change"] for row in rows]


def inbox(project):
    return project.run(command="inbox")


def test_answers_corrections_and_undos_arrive_in_order(project, service, target, database_url):
    os.environ["DESK_TOKEN"] = TOKEN
    target(method="put", headers={"Authorization": "Bearer ${DESK_TOKEN}"})
    run = project.run()
    first = service.requests[0]
    assert (first.method, first.headers["authorization"]) == ("PUT", f"Bearer {TOKEN}")
    assert first.json == {"id": "001", "text": "message 1", "label": "a"}
    [correction] = change(project, {"id": "002", "label": "b"})
    project.run(correction, command="undo")
    assert labels(service) == [("001", "a"), ("002", "a"), ("003", "a"), ("002", "b"), ("002", "a")]
    project.run(run["run_id"], command="undo")
    assert service.requests[-1].json == {"id": "001", "text": "message 1", "label": None, "_deleted": True}
    assert len({sent.headers["idempotency-key"] for sent in service.requests}) == 8


def test_a_run_from_python_has_delivered_when_it_returns(project, service, target):
    target()
    project.workspace.run()
    assert len(service.requests) == 3


def test_tests_scores_pins_and_reruns_send_nothing(project, service, target):
    target()
    project.run("--test")
    assert not service.requests
    project.run()
    project.workspace.tables.confirm("rows", ["001"])
    project.run(command="score")
    project.run("--redo")
    assert len(service.requests) == 3


def test_old_rows_are_sent_only_when_asked_for(project, service, target):
    project.run()
    workspace = project.workspace
    workspace.tables.upsert("rows", [{"id": "001", "label": "b"}])
    target(where={"id": {"ne": "003"}})
    workspace.tables.upsert("rows", [{"id": "002", "label": "b"}, {"id": "003", "label": "b"}])
    workspace.close()
    assert labels(service) == [("002", "b")]
    assert project.run("--all", command="write-back")[0]["sent"] == 3
    assert labels(service)[1:] == [("001", "b"), ("002", "b")]


HOSTILE = 'a/b?c=1&d#"\\ <é>\n${DESK_TOKEN} {id}'


@pytest.mark.parametrize(
    ("settings", "read"),
    [
        ({"body": {"t": ["{text}", "{n}", "is {n}"]}}, lambda body: json.loads(body)["t"]),
        ({"body": '{"t": ["{text}", {n}, "is {n}"]}'}, lambda body: json.loads(body)["t"]),
        (
            {"body": "t={text}&n={n}", "headers": {"Content-Type": "application/x-www-form-urlencoded"}},
            lambda body: [*parse_qs(body.decode())["t"], int(parse_qs(body.decode())["n"][0]), "is 5"],
        ),
    ],
    ids=["object", "text", "form"],
)
def test_values_stay_text_in_the_address_and_the_body(project, service, target, settings, read):
    os.environ["DESK_TOKEN"] = TOKEN
    target("/t/{id}?q={text}", **settings)
    change(project, {"id": "../x y", "text": HOSTILE, "n": 5})
    [sent] = service.requests
    path, _, query = sent.path.partition("?")
    assert path == "/t/..%2Fx%20y" and parse_qs(query) == {"q": [HOSTILE]}
    assert read(sent.body) == [HOSTILE, 5, "is 5"]


def test_a_row_that_does_not_fit_the_templates_is_not_sent(project, service, target):
    target(body={"note": "{text}"})
    change(project, {"id": "..", "text": "x"}, {"id": "2", "txet": "x"})
    asked = " ".join(entry["question"] for entry in inbox(project))
    assert "cannot be part of a path" in asked and 'no field "text"' in asked and not service.requests


def test_a_retry_keeps_its_key_and_its_place(project, service, target):
    target()
    service.queue = [Answer(status=500), Answer(status=None), Answer(status=429, headers={"Retry-After": 0})]
    project.run()
    assert [name for name, _ in labels(service)] == ["001"] * 4 + ["002", "003"]
    assert len({sent.headers["idempotency-key"] for sent in service.requests[:4]}) == 1
    assert inbox(project) == []


def test_what_a_service_missed_while_down_goes_with_the_next_run(project, service, target):
    target()
    service.otherwise = Answer(status=503)
    done = project.cli("run")
    [entry] = inbox(project)
    assert done.code == 0 and "could not deliver" in done.err
    assert (entry["kind"], entry["waiting"], entry["options"]) == ("write_back", 3, ["retry", "drop"])
    assert {name for name, _ in labels(service)} == {"001"}
    service.otherwise, service.requests = {}, []
    project.run()
    assert labels(service) == [("001", "a"), ("002", "a"), ("003", "a")] and inbox(project) == []


def test_a_failure_is_alerted_once(project, service, target):
    service.pages["/t"] = Answer(status=422)
    targets = {"write_back": [{"table": "rows", "url": f"{service.url}/t"}]}
    project.write(
        "workflow.json", targets | {"notify": [{"url": service.url.replace("http", "json") + "/alert"}]}
    )
    project.run()
    [alert] = [sent.json for sent in service.requests if sent.path == "/alert"]
    assert "could not deliver" in alert["message"]


def test_a_long_retry_after_is_sat_out(project, service, target):
    target()
    service.queue = [Answer(status=429, headers={"Retry-After": 3600})]
    project.run()
    assert project.run("--send", command="write-back", code=1)[0]["waiting"] == 3
    assert len(service.requests) == 1


def test_a_failing_row_holds_up_its_own_later_changes_alone(project, service, target):
    target()
    service.pages["/t/1"] = Answer(status=500)
    change(project, {"id": "1", "label": "a"}, {"id": "1", "label": "b"}, {"id": "2", "label": "a"})
    assert set(labels(service)) == {("1", "a"), ("2", "a")}
    service.pages, service.requests = {}, []
    project.run(inbox(project)[0]["id"], "retry", command="answer")
    assert labels(service) == [("1", "a"), ("1", "b")]


def test_a_refusal_waits_for_the_owner_or_for_a_newer_value(project, service, target):
    os.environ["DESK_TOKEN"] = TOKEN
    target(headers={"X-Key": "${DESK_TOKEN}"})
    service.otherwise = Answer({"error": f"no such queue for {TOKEN}"}, 422)
    project.run()
    project.run()
    [entry] = inbox(project)
    assert entry["rows"] == ["001", "002", "003"] and len(service.requests) == 3
    assert "no such queue" in entry["question"] and TOKEN not in entry["question"]
    service.pages = {"/t/001": {}, "/t/002": {}}
    change(project, {"id": "001", "label": "b"})
    project.run(entry["id"], "retry", command="answer", code=1)
    assert labels(service)[3:] == [("001", "b"), ("002", "a"), ("003", "a")]
    assert service.requests[1].headers["idempotency-key"] != service.requests[4].headers["idempotency-key"]
    assert project.cli("answer", entry["id"], "drop").out == "Dropped 1 change.\n"
    assert inbox(project) == []


def test_a_redirect_or_a_login_page_is_no_delivery(project, service, target):
    target()
    with WebServer() as other:
        service.otherwise = Answer(status=307, headers={"Location": other.url})
        change(project, {"id": "1", "label": "a"})
    assert not other.requests and "307" in inbox(project)[0]["question"]
    service.otherwise = '<html><input type="password"></html>'
    assert "login page" in project.run("--send", command="write-back", code=1)[0]["errors"][0]


def test_an_edited_target_keeps_what_waits_and_a_removed_one_says_so(project, service, target):
    service.otherwise = Answer(status=503)
    target("/wrong/{id}")
    change(project, {"id": "1", "label": "a"})
    target("/wrong-again/{id}")
    change(project, {"id": "2", "label": "a"})
    project.write("workflow.json", {})
    change(project, {"id": "3", "label": "a"})
    assert "2 changes" in inbox(project)[0]["question"]
    service.otherwise, service.requests = {}, []
    target("/wrong-again/{id}")
    project.run("--send", command="write-back")
    assert [sent.json["id"] for sent in service.requests] == ["1", "2"]


def test_a_change_made_while_the_settings_are_broken_is_not_lost(project, service, target):
    target()
    project.run()
    project.write("workflow.json", '{"write_back": [')
    change(project, {"id": "001", "label": "b"})
    target()
    project.run()
    assert labels(service)[3:] == [("001", "b")]


def test_a_server_sends_what_a_killed_process_left_under_the_same_key(project, service, target):
    target()
    assert project.start("run", HARDWON_CRASH_AT="after-delivery").wait() == -9
    stop, deadline = threading.Event(), time.monotonic() + 30
    watching = threading.Thread(target=watch, args=(project.workspace, stop), kwargs={"seconds": 0.02})
    watching.start()
    while len(service.requests) < 2 and time.monotonic() < deadline:
        time.sleep(0.02)
    stop.set()
    watching.join()
    first, again = service.requests[:2]
    assert (first.headers["idempotency-key"], first.body) == (again.headers["idempotency-key"], again.body)


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"table": "row"}, 'Did you mean "rows"?'),
        ({"url": "http://{id}.localhost/t"}, "no {field} in its host"),
        ({"url": "http://localhost{id}"}, "no {field} in its host"),
        ({"where": {"label": {"like": "a"}}}, "unknown operator"),
    ],
)
def test_check_finds_a_bad_target(project, target, settings, told):
    target(**settings)
    assert told in project.workspace.check()["errors"][0]


def test_a_program_that_ends_without_closing_has_delivered(project, service, target):
    target()
    program = "import hardwon; hardwon.Workspace.open().tables.upsert('rows', [{'id': '1', 'label': 'a'}])"
    done = subprocess.run([sys.executable, "-c", program], cwd=project.root, capture_output=True, text=True)
    assert (done.stderr, labels(service)) == ("", [("1", "a")])
