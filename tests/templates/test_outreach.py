"""The outreach template, with its own mail server."""

import json
from email import message_from_bytes

from fake_model import call, item_of, results

from hardwon import Workspace
from hardwon.authoring.init import init


def reply(request):
    item = item_of(request)
    if "email" in item:
        send = call("mail__send_email", to=item["email"], subject=item["subject"], body=item["body"])
        return {"outcome": "sent"} if results(request) else send
    if "first email" in request["messages"][0]["content"]:
        return {"subject": "Bicycles", "body": f"Hello, {item['company']}."}
    return {"fit": "yes" if "bicycle" in item["about"] else "no"}


def test_leads_are_scored_drafted_approved_and_sent_once(tmp_path, model):
    model.always(reply)
    init(tmp_path, "outreach")
    with Workspace.open(tmp_path) as workspace:
        assert workspace.check() == {"ok": True, "errors": [], "warnings": []}
        assert workspace.run().status == "waiting" and not (tmp_path / "outbox").exists()
        assert workspace.answer("all", "approve").status == "completed"
        assert workspace.run(redo=True).status == "completed"
    sent = sorted(message_from_bytes(path.read_bytes())["To"] for path in (tmp_path / "outbox").iterdir())
    assert sent == ["hello@spoke-couriers.example", "team@green-crate.example"]


def test_a_send_that_is_only_claimed_is_not_saved(tmp_path, model):
    model.always(lambda request: {"outcome": "sent"} if "email" in item_of(request) else reply(request))
    init(tmp_path, "outreach")
    with Workspace.open(tmp_path) as workspace:
        run = workspace.run()
        assert run.status == "failed" and "mail__send_email was not called" in str(run.summary)
        assert workspace.tables.query("sends") == []
        assert workspace.run(test=True).status == "completed"


def test_a_send_that_the_server_refused_is_not_saved(tmp_path, model):
    def with_two_lines_of_subject(request):
        answer = reply(request)
        return answer | {"subject": "Two\nlines"} if isinstance(answer, dict) and "body" in answer else answer

    model.always(with_two_lines_of_subject)
    init(tmp_path, "outreach")
    with Workspace.open(tmp_path) as workspace:
        workspace.run()
        run = workspace.answer("all", "approve")
        assert run.status == "waiting" and len(workspace.inbox()) == 2
        assert workspace.tables.query("sends") == []


def test_a_new_draft_for_an_address_that_has_had_one_is_not_saved_as_sent(tmp_path, model):
    model.always(reply)
    init(tmp_path, "outreach")
    with Workspace.open(tmp_path) as workspace:
        workspace.run()
        workspace.answer("all", "approve")
        workspace.tables.upsert("drafts", [{"email": "team@green-crate.example", "subject": "Again"}])
        assert workspace.run().status == "failed"
        assert {row["subject"] for row in workspace.tables.query("sends")} == {"Bicycles"}


def test_an_edit_that_the_server_refuses_comes_back_and_the_table_shows_what_went_out(tmp_path, model):
    model.always(reply)
    init(tmp_path, "outreach")
    with Workspace.open(tmp_path) as workspace:
        workspace.run()
        first, second = workspace.inbox()
        workspace.answer(second["id"], "reject")
        edit = {"to": "ann@spoke-couriers.example", "subject": "Two\nlines", "body": "Dear Ann."}
        assert workspace.answer(first["id"], json.dumps(edit)).status == "waiting"
        (again,) = workspace.inbox()
        assert (again["kind"], again["arguments"]) == ("approval", edit)
        assert "Nothing was sent" in again["question"]
        assert workspace.answer(again["id"], '{"subject": "One line"}').status == "completed"
        (row,) = workspace.tables.query("sends")
        assert workspace.run().model_calls == 0
    (mail,) = (message_from_bytes(path.read_bytes()) for path in (tmp_path / "outbox").iterdir())
    assert (row["to"], row["subject"], row["body"]) == (edit["to"], "One line", "Dear Ann.")
    assert (mail["To"], mail["Subject"]) == (row["to"], row["subject"])
