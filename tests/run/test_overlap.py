"""Runs that overlap answer an item once between them."""

import json
import threading
import time

import pytest
from fake_model import item_of
from mailing import SEND, Mailing


class Held:
    """A model whose calls wait until it is opened."""

    def __init__(self, model, reply=lambda _: {"label": "a"}):
        self.model, self.reply, self.opened = model, reply, threading.Event()
        model.always(self)

    def __call__(self, request):
        self.opened.wait(120)
        return self.reply(request)

    def has(self, count):
        deadline = time.monotonic() + 120
        while len(self.model.requests) < count:
            assert time.monotonic() < deadline
            time.sleep(0.02)


def told_by(child):
    return json.loads(child.communicate(timeout=120)[0])


@pytest.mark.parametrize("flags", [[], ["--redo"]], ids=["plain", "redo"])
def test_three_runs_at_once_answer_each_item_once(project, model, database_url, flags):
    project.triage(30, table={"key": [], "merge": "append"}, for_each={"concurrency": 2})
    project.cli("log")
    held = Held(model)
    children = [project.start("run", "--json", *flags) for _ in range(3)]
    held.has(6)
    held.opened.set()
    told = [told_by(child) for child in children]
    assert [run["status"] for run in told] == ["completed"] * 3
    assert (len(model.requests), len(project.rows()), sum(run["from_model"] for run in told)) == (30, 30, 30)
    assert [run["from_model"] + run["skipped"] for run in told] == [30] * 3


def test_items_of_a_run_that_dies_are_taken_over(project, model, database_url):
    project.triage(4, for_each={"concurrency": 2})
    held = Held(model)
    doomed = project.start("run")
    held.has(2)
    survivor = project.start("run", "--json")
    held.has(4)
    doomed.kill()
    doomed.wait()
    held.opened.set()
    assert told_by(survivor)["from_model"] == len(project.rows()) == 4
    assert [item_of(request)["id"] for request in model.requests].count("001") == 2


def test_item_that_one_run_fails_is_tried_by_the_other(project, model):
    project.triage(2, config={"tools": [], "retries": 0})
    held = Held(model, lambda request: {"label": "z" if request is model.requests[0] else "a"})
    first = project.start("run", "--json")
    held.has(1)
    second = project.start("run", "--json")
    held.has(2)
    held.opened.set()
    assert (told_by(first)["status"], told_by(second)["status"]) == ("failed", "completed")
    assert len(project.rows()) == 2


def test_item_that_waits_in_one_run_is_not_asked_about_by_the_other(project, model):
    mailing = Mailing(project, model, "ann@a.test", "bo@a.test", approve=[SEND])
    held = Held(model, mailing.reply)
    first = project.start("run", "--json")
    held.has(1)
    second = project.start("run", "--json")
    held.has(2)
    held.opened.set()
    assert (told_by(first)["status"], told_by(second)["status"]) == ("waiting", "waiting")
    assert (len(project.workspace.inbox()), len(model.requests)) == (2, 2)


def test_runs_that_save_nowhere_each_answer_every_item(project, model):
    project.triage(2, save_to=None)
    held = Held(model)
    children = [project.start("run", "--json") for _ in range(2)]
    held.has(2)
    held.opened.set()
    assert [len(project.output(told_by(child))) for child in children] == [2, 2]
