"""What release f023979 stored opens whole, and its runs go on. See released.py for how it was stored.

These use only the public API, so they hold however the code is arranged.
"""

import json
import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from fake_model import call, item_of, results
from mailing import SERVER
from pad_model import Partner
from released import STORED, load, reported, restore, without_additions

from hardwon import Workspace, run_conversation

# For a second way on from a workspace that another test takes up on both databases.
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
def opened(tmp_path, database_url, model):
    """Opens a stored workspace by its name. Gives it, and what the release reported of it."""
    os.environ |= {"MAIL_SERVER": SERVER, "OUTBOX": str(tmp_path / "outbox")}
    with ExitStack() as stack:

        def open_stored(name):
            then = restore(name, tmp_path / name, database_url)
            return stack.enter_context(Workspace.open(tmp_path / name / "workspace")), then

        yield open_stored


def sent():
    """The mail that has gone out since the upgrade."""
    outbox = Path(os.environ["OUTBOX"])
    return [json.loads(line) for line in outbox.read_text().splitlines()] if outbox.exists() else []


def mail(name, greeting="Hello"):
    return {"to": f"{name.lower()}@example.com", "body": f"{greeting} {name}"}


def mailer(greeting):
    """Saves a draft, sends it, and answers, in three turns. Under the release the greeting was "Hello"."""

    def reply(request):
        item = item_of(request)
        message = mail(item["name"], greeting)
        draft = call("db_upsert", table="drafts", rows=[{"id": item["id"], "body": message["body"]}])
        return [draft, call("mail__send_email", **message), {"sent": True}][len(results(request))]

    return reply


def turns(model):
    """For each request, whom it was about and how many tool results it had."""
    return [(item_of(request)["name"], len(results(request))) for request in model.requests]


def waiting(workspace, kind):
    (found,) = (one for one in workspace.inbox() if one["kind"] == kind)
    return found


def by_id(rows):
    return {row["id"]: row for row in rows}


def column(workspace, table, field):
    return [row[field] for row in workspace.tables.query(table, order_by="id")]


def assert_kept(now, then):
    assert without_additions(now, then) == then


def test_comparison_passes_a_new_key_and_nothing_else():
    then = {"runs": [{"id": 1, "error": None}]}
    assert_kept({"runs": [{"id": 1, "error": None, "audits": 0}], "more": 1}, then)
    for runs in ([], [{"id": 1}], [{"id": 2, "error": None}], then["runs"] * 2, None):
        assert without_additions({"runs": runs}, then) != then


@pytest.mark.parametrize("name", ["used", "killed", "killed-without-tools", "waiting", "sharing"])
def test_workspace_opens_whole(opened, model, name):
    workspace, then = opened(name)
    now = reported(workspace)
    for part in then:
        assert_kept({part: now[part]}, {part: then[part]})
    assert workspace.check()["errors"] == []
    assert model.requests == [] and sent() == []


def test_answered_question_goes_on_with_the_outputs_that_were_saved(opened, model):
    workspace, then = opened("used")
    question = waiting(workspace, "question")
    model.says("Three came.")
    run = workspace.answer(question["id"], "yes")
    assert (run.run_id, run.status) == (question["run_id"], "completed")
    (request,) = model.requests
    handed = then["outputs"][f"{run.run_id} triage"]["default"]
    assert handed and all(row["text"] in request["messages"][-1]["content"] for row in handed)
    assert run.model_calls == then["runs"][0]["model_calls"] + 1
    assert workspace.output(run.run_id, "digest") == {"default": "Three came."}
    assert_kept(workspace.tables.query("tickets", explain=True), then["rows"]["tickets"])


def test_only_unconfirmed_rows_of_the_old_reuse_are_answered_again(opened, model):
    """07 repeats a confirmed row, 08 looks like one, and so does 09, which has left the source."""
    workspace, then = opened("used")
    before = by_id(then["rows"]["tickets"])
    copied = [key for key, row in before.items() if row["_answered"]["by"] == "precedents"]
    assert copied == ["07", "08", "09", "10"] and "label" in before["10"]["_pinned"]
    model.always(lambda request: {"label": "shipping" if "today" in item_of(request)["text"] else "refund"})
    assert workspace.run(step="triage").status == "completed"
    # The model may also be asked about confirmed rows, to learn its record.
    confirmed = {row["text"] for row in before.values() if row["_pinned"]}
    asked = [item_of(request)["text"] for request in model.requests]
    assert sorted(text for text in asked if text not in confirmed) == sorted(
        before[key]["text"] for key in ("08", "09")
    )
    after = by_id(workspace.tables.query("tickets", explain=True))
    assert list(after) == list(before)
    assert [after[key]["label"] for key in ("07", "08", "09")] == ["shipping", "shipping", "refund"]
    assert after["07"]["_answered"]["run"] != before["07"]["_answered"]["run"]
    assert_kept(after, {key: row for key, row in before.items() if key not in ("07", "08", "09")})
    assert workspace.run(step="triage").status == "completed"
    assert len(model.requests) == len(asked)


def test_changes_are_undone_and_history_goes_on(opened):
    workspace, then = opened("used")
    changes = {change["reason"]: change["id"] for change in then["log"]}
    assert workspace.undo(changes["New terms"])["change"] > then["log"][0]["id"]
    assert "30 days" in workspace.notes.read("acme") and "45 days" not in workspace.notes.read("acme")
    workspace.undo(then["runs"][0]["run_id"])
    assert_kept(workspace.tables.query("tickets", explain=True), then["rows"]["tickets"][:-1])
    assert_kept(workspace.log()[2:], then["log"])


def test_pending_proposal_is_applied(opened):
    workspace, _ = opened("used")
    assert workspace.decide(waiting(workspace, "proposal")["id"], approve=True)["change"]
    configs = json.loads((workspace.root / "planning/step_config.json").read_text())["steps"]
    assert {"step_id": "digest", "agent_configs": {"tools": [], "network": True}} in configs
    assert [one["kind"] for one in workspace.inbox()] == ["question", "decision"]


def test_pending_decision_of_pulse_is_applied(opened, model):
    workspace, then = opened("used")
    model.always({"label": "refund"})
    workspace.pulse.decide(waiting(workspace, "decision")["id"], "approve")
    steps = json.loads((workspace.root / "planning/plan.json").read_text())["steps"]
    assert "- Money back means refund." in steps[0]["description"]
    assert [(one["id"], one["status"]) for one in workspace.pulse.issues()] == [
        (then["issues"][0]["id"], "closed")
    ]


def test_killed_run_with_no_tools_asks_only_about_unsaved_items(opened, model):
    workspace, then = opened("killed-without-tools")
    model.always({"fit": "poor"})
    run = workspace.resume()
    assert (run.run_id, run.status) == (then["runs"][0]["run_id"], "completed")
    assert turns(model) == [("Cy", 0), ("Di", 0)]
    assert column(workspace, "leads", "fit") == ["good", "good", "poor", "poor"]
    assert [row["id"] for row in workspace.output(run.run_id, "rate")["default"]] == ["1", "2", "3", "4"]


def test_killed_run_repeats_no_saved_item_and_no_send(opened, model):
    """Ann and Bob are saved. The kill came after Cy's mail had gone, and before the model's answer."""
    workspace, then = opened("killed")
    model.always(mailer("Hello"))
    run = workspace.resume()
    assert (run.run_id, run.status) == (then["runs"][0]["run_id"], "completed")
    assert sent() == [mail("Di")]
    # Cy's item may start afresh or go on from its checkpoints. Either way it gets the recorded result.
    assert turns(model)[:-4] in ([], [("Cy", 0), ("Cy", 1)])
    assert turns(model)[-4:] == [("Cy", 2), ("Di", 0), ("Di", 1), ("Di", 2)]
    assert "Sent to cy@example.com." in results(model.requests[-4])[-1]
    assert column(workspace, "drafts", "body") == ["Hello Ann", "Hello Bob", "Hello Cy", "Hello Di"]
    assert column(workspace, "mailed", "sent") == [True] * 4
    assert_kept(workspace.log()[2:], then["log"])
    assert workspace.inbox() == []


@on_sqlite
def test_killed_items_send_is_not_made_again_in_other_words(opened, model):
    workspace, _ = opened("killed")
    model.always(mailer("Dear"))
    run = workspace.resume()
    assert sent() == [mail("Di", "Dear")]
    # An item that starts afresh asks the owner. One that goes on from its checkpoints has nothing to ask.
    asked = [(one["kind"], one["arguments"]) for one in workspace.inbox()]
    assert (run.status, asked) in (("waiting", [("approval", mail("Cy", "Dear"))]), ("completed", []))


@on_sqlite
def test_new_run_after_a_killed_one_repeats_no_saved_item_and_no_send(opened, model):
    workspace, _ = opened("killed")
    model.always(mailer("Hello"))
    assert workspace.run().status == "completed"
    assert sent() == [mail("Di")]
    assert {name for name, _ in turns(model)} == {"Cy", "Di"}
    assert column(workspace, "mailed", "sent") == [True] * 4


def test_approved_call_goes_out_once_as_it_was_shown_and_no_turn_is_paid_for_again(opened, model):
    """Ann is saved, Bob's mail may have gone, and Cy's waits for approval."""
    workspace, then = opened("waiting")
    model.always(mailer("Dear"))
    approval, uncertain = then["inbox"]
    assert workspace.answer(approval["id"], "approve").status == "waiting"
    assert sent() == [approval["arguments"]] == [mail("Cy")]
    assert turns(model) == [("Cy", 2)]
    made = [one for message in model.requests[0]["messages"] for one in message.get("tool_calls", ())]
    assert [one["function"]["name"] for one in made] == ["db_upsert", "mail__send_email"]
    assert json.loads(made[1]["function"]["arguments"]) == mail("Cy")
    assert results(model.requests[0]) == ['Staged 1 rows for "drafts".', "Sent to cy@example.com."]
    assert_kept(workspace.inbox(), [uncertain])

    run = workspace.answer(uncertain["id"], "happened")
    assert (run.run_id, run.status) == (approval["run_id"], "completed")
    assert sent() == [mail("Cy")] and turns(model) == [("Cy", 2), ("Bob", 2)]
    assert run.model_calls == then["runs"][0]["model_calls"] + 2
    # These were staged under the release, before their items began to wait.
    assert column(workspace, "drafts", "body") == ["Hello Ann", "Hello Bob", "Hello Cy"]
    assert column(workspace, "mailed", "sent") == [True] * 3


def test_uncertain_send_is_made_again_only_when_the_owner_says_retry(opened, model):
    workspace, then = opened("waiting")
    model.always(mailer("Dear"))
    assert workspace.resume().status == "waiting"
    assert sent() == [] and model.requests == []
    assert_kept(workspace.inbox(), then["inbox"])
    assert workspace.answer(waiting(workspace, "uncertain")["id"], "retry").status == "waiting"
    assert sent() == [mail("Bob")] and turns(model) == [("Bob", 2)]
    assert column(workspace, "mailed", "name") == ["Ann", "Bob"]


def test_new_run_leaves_out_waiting_items_and_keeps_to_once(opened, model):
    workspace, then = opened("waiting")
    with (workspace.root / "leads.csv").open("a") as leads:
        leads.write("4,Ann,ann@example.com\n")
    model.always(mailer("Dear"))
    workspace.run()
    assert [item_of(request)["id"] for request in model.requests] == ["4"] * 3
    assert sent() == [] and "never called twice" in results(model.requests[-1])[-1]
    assert_kept(workspace.inbox(), then["inbox"])


def test_shared_registry_goes_on_from_its_history(opened):
    workspace, then = opened("sharing")
    registry = workspace.registry
    # ADR-003 was undone, and an id is not given again.
    assert registry.add("decision", "Store UTC", {"Decision": "Keep times in UTC"})["id"] == "ADR-004"
    workspace.undo(then["runs"][0]["run_id"])
    registry.undo(next(one["id"] for one in then["registry_log"] if "status of P-001" in one["reason"]))
    assert {one["id"]: one["status"] for one in registry.list()} == {
        "ADR-001": "Superseded by ADR-002",
        "ADR-002": "Accepted",
        "ADR-004": "Accepted",
        "P-001": "Active",
        "PF-001": "Active",
    }
    assert_kept(registry.log()[3:], then["registry_log"])


def test_scratchpad_keeps_its_versions_tabs_messages_and_memory_and_goes_on(model):
    """Given the same turns, f023979 writes scratchpad-1.sql again, but for its times."""
    load(STORED / "scratchpad-1.sql", Path(os.environ["HARDWON_DATA_DIR"], "scratchpad.sqlite"))
    then = json.loads((STORED / "scratchpad-1.json").read_text())
    partner = Partner(model)
    partner.plan = {"mode": "chat"}
    now = run_conversation("ann", "launch", "What do we have so far?")
    assert_kept(now, {part: then["state"][part] for part in ("artifact", "versions", "head", "derived")})
    shown = json.dumps(model.requests)
    assert then["state"]["messages"][-1]["text"] in shown
    now = run_conversation("ann", "launch", "Confirm all")
    assert (now["head"], now["artifact"]["open_questions"]) == (3, [])
    model.requests.clear()
    run_conversation("ann", "another", "What do you know of me?")
    assert then["memory"][0] in json.dumps(model.requests)
