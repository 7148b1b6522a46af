"""What a run says of itself while it works, when it is cancelled, and once it is resumed."""

import threading

from fake_model import item_of


class Gate:
    """A model that holds one item until it is let go."""

    def __init__(self, model, held):
        self.held, self.reached, self.opened = held, threading.Event(), threading.Event()
        model.always(self.reply)

    def reply(self, request):
        if item_of(request)["id"] == self.held:
            self.reached.set()
            assert self.opened.wait(100)
        return {"label": "a"}


def standing(told):
    (step,) = told["steps"]
    return told["status"], step["status"], step["items"], told["items_done"], told["items_to_do"]


def test_progress_has_its_total_from_the_start_and_keeps_its_count_on_cancel(project, model, database_url):
    model.always({"label": "a"})
    project.triage(count=2)
    project.run()
    project.triage(count=7, for_each={"concurrency": 1})
    gate, workspace = Gate(model, "005"), project.workspace
    assert workspace.running() == []
    child = project.start("run")
    assert gate.reached.wait(100)
    (live,) = workspace.running()
    assert standing(live) == ("running", "running", 7, 2, 5)
    workspace.cancel(live["run_id"])
    child.wait()
    assert standing(workspace.show("last")) == ("cancelled", "cancelled", 7, 2, 5)
    assert "2 of 5" in project.cli("runs").out and workspace.running() == []

    gate.opened.set()
    gate = Gate(model, "006")
    child = project.start("resume", live["run_id"])
    assert gate.reached.wait(100)
    assert standing(workspace.show("last")) == ("running", "running", 7, 3, 5)
    gate.opened.set()
    child.wait()
    assert standing(workspace.show("last")) == ("completed", "completed", 7, 5, 5)


def test_a_resumed_step_shows_no_failure_that_it_is_putting_right(project, model):
    project.triage(for_each={"concurrency": 1})
    model.always(lambda request: {"label": "z" if item_of(request)["id"] == "002" else "a"})
    assert standing(project.run(code=1)) == ("failed", "failed", 3, 3, 3)
    gate = Gate(model, "002")
    child = project.start("resume")
    assert gate.reached.wait(100)
    told = project.workspace.show("last")
    assert standing(told) == ("running", "running", 3, 2, 3)
    assert (told["failed"], told["steps"][0]["error"]) == (0, None)
    child.kill()
    child.wait()
    gate.opened.set()
    assert standing(project.workspace.show("last"))[:2] == ("interrupted", "interrupted")
