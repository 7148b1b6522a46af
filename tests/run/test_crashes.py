"""Real processes, really killed."""

import json
import signal
import threading

import pytest
from fake_model import calls, item_of, results


class Trap:
    """A reply that holds its call open until the test has acted."""

    def __init__(self):
        self.reached, self.released = threading.Event(), threading.Event()

    def __call__(self, _):
        self.reached.set()
        self.released.wait(120)
        return {"label": "a"}

    def spring(self, child, number=signal.SIGKILL):
        assert self.reached.wait(120)
        child.send_signal(number)
        printed, _ = child.communicate(timeout=120)
        self.released.set()
        return printed


def test_run_killed_three_times_ends_with_every_row_and_repeats_only_calls_in_flight(
    project, model, database_url
):
    project.triage(count=60)
    model.always({"label": "a"})
    for command in ("run", "resume", "resume"):
        trap = Trap()
        model.says(*[{"label": "a"}] * 15, trap)
        trap.spring(project.start(command))
    assert project.workspace.runs()[0]["status"] == "interrupted"
    run = project.run(command="resume")
    assert (len(project.rows()), len(project.output(run)), len(model.requests), run["model_calls"]) == (
        60,
        60,
        63,
        63,
    )


def test_kill_between_commit_and_checkpoint_applies_nothing_twice(project, model):
    project.triage(count=2, table={"merge": "append", "key": []})
    model.always({"label": "a"})
    project.cli("log")
    assert project.start("run", HARDWON_CRASH_AT="after-commit").wait() == -signal.SIGKILL
    project.run(command="resume")
    assert (len(project.rows()), len(model.requests)) == (2, 2)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_resume_replays_recorded_calls_with_their_stage_and_reasoning(project, model, number):
    project.tables(rows={})
    project.plan({"id": "work", "config": {"tools": ["default", "shell"]}})
    trap = Trap()
    first = calls(
        ("db_upsert", {"table": "rows", "rows": [{"id": 1}]}),
        ("shell", {"command": "echo x >> count"}),
        reasoning_content="opaque",
    )
    model.says(first, trap, "Done")
    printed = trap.spring(project.start("run", "--json"), number)
    assert number == signal.SIGKILL or json.loads(printed)["status"] == "interrupted"
    assert project.rows() == []
    run = project.run(command="resume")
    assert model.requests[2]["messages"] == model.requests[1]["messages"]
    assert (
        model.requests[2]["messages"][2]["reasoning_content"] == "opaque"
        and len(results(model.requests[2])) == 2
    )
    assert (project.rows(), (project.folder(run) / "count").read_text()) == ([{"id": 1}], "x\n")


def test_live_run_cannot_be_resumed_twice_and_cancel_stops_it(project, model):
    project.triage(count=5)
    trap = Trap()
    model.says({"label": "a"}, trap)
    child = project.start("run", "--json")
    assert trap.reached.wait(120)
    (live,) = project.workspace.runs()
    assert live["status"] == "running"
    assert "another process" in project.run(live["run_id"], command="resume", code=2)["error"]
    project.run(live["run_id"], command="cancel")
    printed, _ = child.communicate(timeout=120)
    trap.released.set()
    assert (child.returncode, json.loads(printed)["status"]) == (1, "cancelled")
    assert (len(project.rows()), len(model.requests)) == (1, 2)


def test_resumed_run_can_be_interrupted_again_and_keeps_every_log(project, model):
    project.triage(count=1)
    for command in ("run", "resume"):
        trap = Trap()
        model.says(trap)
        trap.spring(project.start(command), signal.SIGINT)
    model.says({"label": "a"})
    logs = sorted((project.folder(project.run(command="resume")) / "logs").iterdir())
    assert [json.loads(log.read_text())["verdict"] for log in logs] == [
        "interrupted",
        "interrupted",
        "passed",
    ]


def test_resuming_an_old_run_does_not_put_old_items_over_newer_rows(project, model):
    project.triage(count=1)
    trap = Trap()
    model.says(trap)
    trap.spring(project.start("run"))
    (old,) = project.workspace.runs()
    project.write("inbox.csv", "id,text\n001,newer\n")
    model.always({"label": "a"})
    project.run()
    project.run(old["run_id"], command="resume")
    assert project.rows()[0]["text"] == "newer"


def test_resume_after_a_kill_pays_again_for_no_item_that_had_ended(project, model):
    project.triage(count=5, config={"tools": [], "retries": 0})
    trap = Trap()
    model.says({"label": "a"}, {"label": "z"}, {"label": "a"}, trap)
    trap.spring(project.start("run"))
    model.always({"label": "b"})
    run = project.run(command="resume", code=1)
    assert [item_of(request)["id"] for request in model.requests[4:]] == ["004", "005"]
    assert "1 of 5 items failed: 002" in run["error"]
    assert [row["label"] for row in project.rows()] == ["a", "a", "b", "b"]


def test_run_follows_a_plan_that_was_committed_and_not_yet_put_in_place(project, model):
    project.workspace.log()
    project.write("planning/plan.json", {"steps": [{"id": "other", "description": "Do more."}]})
    edit = project.workspace.log()[0]["id"]
    assert project.start("undo", edit, HARDWON_CRASH_AT="after-commit").wait() == -signal.SIGKILL
    assert "other" in project.read("planning/plan.json")
    model.always("Done.")
    assert [step["id"] for step in project.workspace.run().summary["steps"]] == ["work"]
