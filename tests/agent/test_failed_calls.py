"""What follows a call that fails, and what a row says of a call that the owner edited."""

import json

import pytest
from fake_model import call, item_of, results
from mailing import SEND, Mailing

ONCE = {"once": {SEND: ["to"]}}
FAILING = "open('count', 'a').write('x')\nraise SystemExit('504 Gateway Timeout')"


def answer(project, value, code=0):
    (asked,) = project.workspace.inbox()
    value = value if isinstance(value, str) else json.dumps(value)
    return project.run(asked["id"], value, command="answer", code=code)


def insisting(mail):
    """A model that calls again for as long as it is told of a failure."""

    def reply(request):
        told = results(request)
        is_over = len(told) == 3 or (told and not told[-1].startswith("Failed"))
        return {"label": "a"} if is_over else mail.send(item_of(request)["to"], "gateway")

    return reply


@pytest.mark.parametrize("config", [ONCE, {}])
def test_an_error_after_delivery_waits_for_a_person(project, model, config):
    mail = Mailing(project, model, "ann@a.test", **config)
    model.always(insisting(mail))
    project.run(code=3)
    project.run()
    (asked,) = project.workspace.inbox()
    assert asked["kind"] == "uncertain" and "504 Gateway Timeout" in asked["question"]
    answer(project, "happened")
    assert mail.sent() == ["ann@a.test"] and len(project.rows()) == 1


def test_a_tool_that_is_safe_to_repeat_is_repeated_after_an_error_or_a_kill(project, model):
    mail = Mailing(project, model, "ann@a.test")
    widened = project.workspace.plan.acting_as("builder").set_config(
        "work", {"safe_to_repeat": [SEND]}, reason="x"
    )
    assert widened["status"] == "proposed"
    Mailing(project, model, "ann@a.test", safe_to_repeat=[SEND])
    model.always(insisting(mail))
    project.start("run", HARDWON_CRASH_AT="after-effect").wait()
    project.run(command="resume")
    assert len(mail.sent()) == 4 and [one["kind"] for one in project.workspace.inbox()] == ["proposal"]


@pytest.mark.parametrize(
    ("edit", "kind", "error"),
    [({"body": "bounce"}, "approval", "No such mailbox"), ({"to": "bo@\na.test"}, "uncertain", "line break")],
)
def test_an_approved_call_that_fails_comes_back_with_its_error_and_edit(project, model, edit, kind, error):
    mail = Mailing(project, model, "ann@a.test", approve=[SEND], **ONCE)
    project.run(code=3)
    assert answer(project, edit, code=3)["status"] == "waiting" and not project.rows()
    (again,) = project.workspace.inbox()
    assert again["kind"] == kind and error in again["question"]
    assert again["arguments"] == {"to": "ann@a.test", "body": "Hello", **edit}
    run = answer(project, {"to": "bo@a.test", "body": "Mended"})
    assert (mail.sent(), mail.sent("body"), run["model_calls"]) == (["bo@a.test"], ["Mended"], 2)
    assert project.rows() == [{"id": "1", "to": "bo@a.test", "label": "a", "body": "Mended"}]


def test_an_approved_edit_that_its_step_may_not_make_comes_back(project, model):
    project.plan({"id": "work", "config": {"tools": ["write_file"], "approve": ["write_file"]}})
    model.says(call("write_file", path="note.txt", content="x"), "Done.")
    project.run(code=3)
    answer(project, {"path": "soul/soul.md"}, code=3)
    assert "it failed" in project.workspace.inbox()[0]["question"]
    assert (project.folder(answer(project, {"path": "b.txt"})) / "b.txt").read_text() == "x"


def test_an_edit_is_in_staged_rows_and_outlasts_a_change_to_a_hidden_field(project, model, database_url):
    mail = Mailing(project, model, approve=[SEND])
    config = {"tools": [SEND, "db_upsert"], "approve": [SEND]}
    project.triage(config=config, for_each={"fields": ["to", "text"]})
    project.tables(rows={}, log={"key": ["address"]})
    project.write("inbox.csv", "id,to,text,tier\n1,ann@a.test,Hello,gold\n")
    logged = [{"address": "ann@a.test", "said": "Hello"}, {"address": "other", "said": "Bye"}]
    model.says(call("db_upsert", table="log", rows=logged), mail.send("ann@a.test"), {"label": "a"})
    project.run(code=3)
    answer(project, {"to": "bo@a.test", "body": "Edited"})
    assert project.rows("log") == [{"address": "ann@a.test", "said": "Edited", "to": "bo@a.test"}, logged[1]]
    project.write("inbox.csv", "id,to,text,tier\n1,ann@a.test,Hello,silver\n")
    assert project.run()["model_calls"] == 0
    assert project.rows() == [
        {"id": "1", "to": "bo@a.test", "text": "Edited", "tier": "silver", "label": "a"}
    ]


def test_an_edit_that_is_saved_into_its_own_item_does_not_make_it_new(project, model):
    mail = Mailing(project, model)
    project.triage(config={"tools": [SEND], "approve": [SEND]}, for_each={"source": "db/rows.json"})
    project.workspace.tables.upsert("rows", [{"id": "1", "to": "ann@a.test"}])
    project.workspace.tables.release("rows", ["1"])
    project.run(code=3)
    answer(project, {"to": "bo@a.test", "body": "Edited"})
    assert project.rows() == [{"id": "1", "to": "bo@a.test", "label": "a", "body": "Edited"}]
    assert project.run()["model_calls"] == 0 and mail.sent() == ["bo@a.test"]


def test_a_networked_script_that_failed_runs_again_only_on_the_owners_word(project):
    project.plan({"id": "work", "script": FAILING, "config": {"network": True}})
    count = project.folder(project.run(code=1)) / "count"
    project.run(command="resume", code=3)
    assert "may have done its work" in project.workspace.inbox()[0]["question"] and count.read_text() == "x"
    answer(project, "approve", code=1)
    assert count.read_text() == "xx"
    project.run(command="resume", code=3)
    answer(project, "reject")
    assert (project.folder(project.run(code=1)) / "count").read_text() == "x"
    project.plan({"id": "work", "script": FAILING, "config": {"network": True, "safe_to_repeat": ["script"]}})
    count = project.folder(project.run(code=1)) / "count"
    project.run(command="resume", code=1)
    assert count.read_text() == "xx"


def test_an_approved_networked_script_that_fails_is_uncertain(project):
    project.plan({"id": "work", "script": FAILING, "config": {"network": True, "approve": ["script"]}})
    project.run(code=3)
    answer(project, "approve", code=3)
    (asked,) = project.workspace.inbox()
    assert asked["kind"] == "uncertain" and "504" in asked["question"]
    assert "504" in answer(project, "happened", code=1)["error"]


def test_a_failed_command_is_repeated_freely_unless_it_names_an_address(project, model):
    project.plan({"id": "work", "config": {"tools": ["shell"], "network": True}})
    tests, posting = (call("shell", command=text) for text in ("false", "false https://a.test/send"))
    model.says(tests, tests, posting, posting)
    project.run(code=3)
    assert len(model.requests) == 4 and "failed before" in project.workspace.inbox()[0]["question"]
