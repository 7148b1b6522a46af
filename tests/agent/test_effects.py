"""Calls with effects, approvals and `once`, against a real MCP server."""

import json
import signal
import time

import pytest
from fake_model import Raw, call, results
from mailing import SEND, Mailing, SdkMailing

ONCE = {"once": {SEND: ["to"]}}


def answer(project, question, value, code=0):
    return project.run(question, value, command="answer", code=code)


def test_a_retry_and_a_resume_reuse_the_result_and_a_reworded_send_is_asked_about(project, model):
    mail = Mailing(project, model, "ann@a.test")
    down = Raw({"error": {"message": "down"}}, 401)
    model.says(mail.send("ann@a.test"), {"label": "z"}, mail.send("ann@a.test"), down)
    project.run(code=1)
    assert "not made again" in results(model.requests[-1])[-1]
    model.says(mail.send("ann@a.test"), down)
    project.run(command="resume", code=1)
    mail.body = "Hello again"
    project.run(code=3)
    assert mail.sent() == ["ann@a.test"] and "earlier attempt" in project.workspace.inbox()[0]["question"]


@pytest.mark.parametrize(
    ("point", "verdict", "sends"), [("after-effect", "happened", 1), ("after-intent", "retry", 1)]
)
def test_a_kill_around_a_send_waits_for_a_person(project, model, database_url, point, verdict, sends):
    mail = Mailing(project, model, "ann@a.test", **ONCE)
    assert project.start("run", HARDWON_CRASH_AT=point).wait() == -signal.SIGKILL
    (asked,) = project.workspace.inbox()
    assert (asked["kind"], asked["arguments"]) == ("uncertain", {"to": "ann@a.test", "body": "Hello"})
    project.run(command="resume", code=3)
    assert project.workspace.inbox() == [asked]
    answer(project, asked["id"], verdict)
    assert (len(mail.sent()), len(project.rows()), len(model.requests)) == (sends, 1, 2)


def test_a_server_that_hangs_or_dies_leaves_its_call_uncertain_and_others_go_on(project, model):
    mail = SdkMailing(project, model, "hang", "die", "bounce", "bo@a.test", settings={"seconds": 3})
    model.says(*(mail.send(body, body) for body in ("hang", "die", "bounce")))
    run = project.run(code=3)
    assert [one["item"] for one in project.workspace.inbox()] == ["1", "2"] and run["items_waiting"] == 2
    assert mail.sent() == ["hang", "die", "bo@a.test"]


def test_items_wait_alone_and_are_approved_edited_or_rejected(project, model):
    leads = ["ann@a.test", "bo@a.test", "cy@a.test", "di@a.test"]
    mail = Mailing(project, model, *leads, approve=[SEND], **ONCE)
    first = project.run(code=3)["run_id"]
    ann, bo, *_ = project.workspace.inbox()
    assert '{"to": "ann@a.test", "body": "Hello"}' in project.cli("inbox").out and not mail.sent()
    assert project.run()["model_calls"] == 0 and len(project.workspace.inbox()) == 4

    answer(project, ann["id"], '{"body": "Edited"}', code=3)
    assert "changed the arguments" in results(model.requests[-1])[0]
    for edit, why in (({"to": "Ann <ANN@a.test>"}, "already"), ({"to": 5}, "be text"), ({"cc": "x"}, '"cc"')):
        assert why in answer(project, bo["id"], json.dumps(edit), code=2)["error"]
    answer(project, bo["id"], "reject", code=3)
    run = answer(project, "all", "approve")
    assert (run["run_id"], run["items_rejected"], run["model_calls"]) == (first, 1, 7)
    assert (mail.sent(), mail.sent("body")[0]) == (["ann@a.test", "cy@a.test", "di@a.test"], "Edited")

    assert project.run()["model_calls"] == 0
    project.write("inbox.csv", "id,to\n9,BO@a.test\n")
    assert project.run()["items_rejected"] == 1 and not project.workspace.inbox()


def test_once_holds_across_runs_lanes_and_letter_case(project, model, database_url):
    mail = Mailing(project, model, "ann@a.test", "ANN@a.test", " Ann@A.test", concurrency=3, **ONCE)
    project.run()
    project.write("inbox.csv", 'id,to\n7,"bo@a.test, ann@a.test"\n')
    project.run()
    assert len(mail.sent()) == 1 and "never called twice" in results(model.requests[-1])[0]


def test_nothing_is_sent_after_a_cancellation(project, model):
    mail = Mailing(project, model, "ann@a.test")
    model.says(lambda _: (project.workspace.cancel("last"), mail.send("ann@a.test"))[1])
    assert project.start("run").wait() == 1
    assert not mail.sent() and not project.workspace.inbox()


def test_a_networked_script_runs_once_and_a_cut_off_one_waits(project):
    script = "open('count', 'a').write('x')\nout({})"
    config = {"network": True, "retries": 2}
    project.plan({"id": "work", "script": script, "validation_schema": {"required": ["a"]}, "config": config})
    run = project.run(code=1)
    project.run(command="resume", code=1)
    assert (project.folder(run) / "count").read_text() == "x"
    slow = {"network": True, "limits": {"seconds": 0.5}}
    project.plan({"id": "work", "script": "import time\ntime.sleep(60)", "config": slow})
    project.run(code=3)
    assert project.workspace.inbox()[0]["kind"] == "uncertain"


def test_a_step_that_is_rejected_ends_its_group(project, model):
    config = {"tools": ["shell"], "approve": ["shell"]}
    project.plan({"id": "work", "config": config}, {"id": "next"})
    model.says(call("shell", command="echo x > made"))
    project.run(code=3)
    run = answer(project, project.workspace.inbox()[0]["id"], "no")
    assert [(step["id"], step["status"]) for step in run["steps"]] == [("work", "rejected")]
    assert not (project.folder(run) / "made").exists()


def test_a_guard_must_name_a_tool_and_lifting_one_is_a_widening(project, model):
    Mailing(project, model, "ann@a.test", approve=["mail:send_emial"])
    assert 'Did you mean "mail:send_email"' in project.workspace.check()["errors"][0]
    Mailing(project, model, "ann@a.test", tools=["mail:*"], approve=["mail:send_emial"])
    assert 'has no tool "send_emial"' in project.run(code=1)["error"] and not model.requests
    Mailing(project, model, "ann@a.test", approve=[SEND], **ONCE)
    lifted = project.workspace.plan.acting_as("builder").set_config(
        "work", {"approve": None, "once": None}, reason="x"
    )
    assert (lifted["status"], len(lifted["widenings"])) == ("proposed", 2)


def test_the_rate_holds_a_call_back(project, model):
    project.triage(count=3, for_each={"concurrency": 3})
    project.write("workflow.json", {"limits": {"calls_per_minute": 2}})
    model.always({"label": "a"})
    child = project.start("run")
    while len(project.rows()) < 2:
        time.sleep(0.2)
    project.workspace.cancel("last")
    assert (child.wait(), len(model.requests)) == (1, 2)
