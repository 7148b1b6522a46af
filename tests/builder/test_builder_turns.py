"""A turn's limits and record, and the command that takes it."""

import json
import os
import pty
import subprocess
import sys
import threading

import pytest
from fake_model import Raw, call
from typer.testing import CliRunner

from hardwon.cli import app
from hardwon.errors import ConflictError

NOTE = call("note_add", topic="acme", text="Acme buys in May.")


def test_a_model_error_loses_neither_the_message_nor_the_changes(project, model):
    model.says(NOTE, Raw({"error": {"message": "bad key"}}, 401))
    done = project.cli("build", "Note it")
    (turn,) = project.workspace.builder.history()
    assert done.code == 1 and "bad key" in done.out and f"hardwon undo {turn['turn']}" in done.out
    assert (turn["status"], turn["message"], len(turn["actions"]), len(turn["changes"])) == (
        "failed",
        "Note it",
        1,
        1,
    )


def test_a_kill_after_a_change_leaves_it_on_record(project, model, build):
    project.workspace.log()
    model.says(NOTE)
    assert project.start("build", "Note it", HARDWON_CRASH_AT="after-commit").wait()
    (turn,) = project.workspace.builder.history()
    assert (
        turn["status"] == "interrupted" and "+- Acme buys in May." in turn["actions"][0]["files"][0]["diff"]
    )
    assert build(message="Go on")["status"] == "completed"
    assert model.requests[-1]["messages"][1]["content"] == "Note it"


def test_a_turn_under_way_shows_its_actions_and_keeps_others_out(project, model):
    builder, seen = project.workspace.builder, []

    def meanwhile(_):
        seen.extend(builder.history())
        with pytest.raises(ConflictError, match="still working"):
            builder.say("Another")
        return "Done."

    model.says(NOTE, meanwhile)
    assert builder.say("Note it")["reply"] == "Done." and len(builder.history()) == 1
    assert (seen[0]["status"], seen[0]["actions"][0]["told"]) == ("running", 'Added to the note on "acme".')
    builder.clear()
    assert builder.history() == []


@pytest.mark.parametrize(
    ("limits", "named"), [({"turns": 2}, "limits.turns"), ({"tokens": 50}, "limits.tokens")]
)
def test_a_turn_has_limits(project, model, limits, named):
    project.write("workflow.json", {"limits": limits})
    model.always(call("health"))
    turn = project.cli("build", "Look", "--json").json
    assert turn["status"] == "failed" and named in turn["error"] and turn["model_calls"] <= 2


@pytest.mark.parametrize("limit", ["usd", "usd_per_day"])
def test_money_is_limited_for_the_turn_with_its_test_run_and_for_the_day(project, model, monkeypatch, limit):
    monkeypatch.setattr("hardwon.models.prices.usd", lambda *_: 1.0)
    project.write("workflow.json", {"limits": {limit: 2.5}})
    model.says(call("test_run"), "The work.")
    turn = project.cli("build", "Try it", "--json").json
    assert f"limits.{limit} " in turn["error"] and (turn["model_calls"], turn["usd"]) == (2, 2)
    model.says("The work.")
    project.run(code=int(limit == "usd_per_day"))


def test_the_time_limit_stops_a_test_run_too(project, model):
    project.write("workflow.json", {"limits": {"seconds": 2}})
    project.plan({"id": "work", "config": {"limits": {"seconds": 60}}})
    released = threading.Event()
    model.says(call("test_run"), lambda _: released.wait(60))
    turn = project.cli("build", "Try it", "--json").json
    released.set()
    assert "The turn passed its time limit of 2 seconds" in turn["error"]
    assert {run["status"] for run in project.workspace.runs()} <= {"cancelled"}


def test_the_model_is_shown_only_the_latest_turns(model, build):
    for letter in "abc":
        build(message=letter * 15_000)
    sent = [one["content"] for one in model.requests[-1]["messages"]]
    assert [text[0] for text in sent[1::2]] == ["b", "c"] and "earlier turns are left out" in sent[0]


def test_a_new_folder_becomes_a_workspace_and_another_is_refused(tmp_path, model):
    model.always("Hello.")
    made = CliRunner().invoke(app, ["build", "Hi", "-w", str(tmp_path / "new")])
    assert made.exit_code == 0 and (tmp_path / "new/planning/plan.json").exists()
    refused = CliRunner().invoke(app, ["build", "Hi", "-w", str(tmp_path)])
    assert refused.exit_code == 2 and "hardwon init" in refused.stderr


def test_piped_lines_are_messages_and_approve_nothing(project, model):
    model.says(call("update_soul", objective="Win."), "Proposed.", "I cannot approve.")
    done = CliRunner().invoke(app, ["build", "--json", "-w", str(project.root)], input="Aim to win\nyes\n")
    assert [turn["status"] for turn in json.loads(done.stdout)] == ["waiting", "completed"]
    assert "+Win." in done.stderr and not (project.root / "soul/soul.md").exists()


def test_the_terminal_chat_shows_the_diff_and_asks_the_owner(project, model):
    model.says(call("update_soul", objective="Win."), "Proposed.")
    keyboard, terminal = pty.openpty()
    command, shown = [sys.executable, "-m", "hardwon", "build", "-w", str(project.root)], b""
    with subprocess.Popen(command, stdin=terminal, stderr=subprocess.PIPE) as chat:
        os.write(keyboard, b"Aim to win\nno\n")
        while not shown.endswith(b"later] ") and (more := chat.stderr.read1()):
            shown += more
        os.write(keyboard, b"yes\nexit\n")
        chat.communicate()
    os.close(keyboard)
    os.close(terminal)
    assert b"+Win." in shown and project.read("soul/soul.md") == "## Objective\nWin.\n"
