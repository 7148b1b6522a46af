import json
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from hardwon import Workspace
from hardwon.authoring.init import template_names
from hardwon.cli import app


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def commands(group):
    for command in group.commands.values():
        yield from commands(command) if hasattr(command, "commands") else [command]


def test_every_command_takes_the_shared_options():
    for command in commands(typer.main.get_command(app)):
        assert {"-w", "--workspace", "--json", "--debug"} <= {
            name for one in command.params for name in one.opts
        }


@pytest.mark.parametrize("template", template_names())
def test_template_passes_check_and_git_ignores_what_is_derived(tmp_path, template):
    assert invoke("init", tmp_path, "--template", template).exit_code == 0
    assert Workspace.open(tmp_path).check() == {"ok": True, "errors": [], "warnings": []}
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    derived = [".env", ".hardwon/x", "runs/x", "db/db.sqlite-wal", "db/tickets.json"]
    asked = subprocess.run(
        ["git", "check-ignore", *derived, "db/schema.json", "db/README.md"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert asked.stdout.split() == derived


def test_init_overwrites_nothing(project):
    plan = project.read("planning/plan.json")
    assert invoke("init", project.root).exit_code == 2
    assert project.read("planning/plan.json") == plan and not (project.root / "workflow.json").exists()


def test_nearest_enclosing_workspace_is_the_default(project, monkeypatch):
    monkeypatch.chdir(project.root / "planning")
    assert invoke("check").exit_code == 0
    monkeypatch.chdir(project.root.parent)
    done = invoke("runs", "--json")
    assert (done.exit_code, "hardwon init" in json.loads(done.stdout)["error"]) == (2, True)


def test_users_text_stays_text_in_the_terminal(project):
    project.tables(rows={})
    project.workspace.tables.upsert("rows", [{"id": 1, "text": "[bold]x[/] \x1b[2J"}])
    assert "[bold]x[/] \\x1b[2J" in project.cli("db", "query", "rows").out


def test_every_report_can_be_read_by_a_person(project, model):
    project.triage(count=1)
    model.always({"label": "a"})
    assert "1 by the model" in project.cli("run").out
    project.cli("db", "upsert", "rows", project.write("fix.csv", "id,label\n001,b\n"))
    newest = project.workspace.log()[0]["id"]
    assert '- label: "a"\n+ label: "b"\n  pinned: label' in project.cli("diff", newest).out
    assert "rows (001)" in project.cli("log", "db/rows.json").out
    assert "completed" in project.cli("runs").out
    assert "1 attempt, in runs/" in project.cli("show", "last").out
    assert "--- system ---" in project.cli("prompt", "work").out
    assert "model" in project.cli("db", "query", "rows", "--explain", "--where", "label=b").out
    assert project.cli("inbox").out == "Nothing is waiting.\n"


def test_doctor_reports_a_broken_workflow(project):
    assert project.cli("doctor", "--json").json["ok"]
    project.plan({"id": "work", "next_step_id": "gone"})
    done = project.cli("doctor")
    assert (done.code, 'no step "gone"' in done.out) == (1, True)


def test_demo_reports_what_its_runs_did(tmp_path, model):
    model.always({"label": "billing"})
    shown = json.loads(invoke("demo", "-w", tmp_path / "demo", "--json").stdout)
    before, after = shown["before"], shown["after"]
    assert (before["right"], before["model_calls"], shown["corrected"]) == (6, 30, 24)
    assert after["right"] > before["right"] and after["model_calls"] == len(model.requests) - 60
    assert (shown["score"]["right"], shown["score"]["of"]) == (6, 30)
    assert (
        after["model_calls"] - after["record_calls"]
        == 30 - after["from_precedents"] - after["from_rules"]
        < 30
    )


@pytest.mark.parametrize(
    "arguments", [["check"], ["log"], ["db", "query", "rows"], ["runs"], ["prompt", "work"]]
)
def test_command_that_calls_no_model_imports_no_model_library(project, arguments):
    project.triage()
    command = [sys.executable, "-X", "importtime", "-m", "hardwon", *arguments, "-w", project.root]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert [
        name for name in ("pydantic_ai", "dbos", "fastembed", "xllamacpp", "sklearn") if name in imported
    ] == []


@pytest.mark.parametrize("template", template_names())
def test_init_says_how_to_run_the_template(tmp_path, template):
    assert "\n  hardwon run" in invoke("init", tmp_path, "--template", template).stdout
