"""What was released keeps working: programs, and stored data."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import surface
from released import without_additions

from hardwon import Workspace
from hardwon.scratchpad.threads import Threads

STORED = Path(__file__).with_name("stored")


def test_no_promise_is_broken_and_each_new_one_is_pinned():
    pinned, current = set(surface.PINNED.read_text().splitlines()), set(surface.promises())
    assert not pinned - current, "These were released, and must stay."
    assert not current - pinned, "`make reference` pins these."


def test_the_command_reference_is_current():
    assert surface.REFERENCE.read_text() == surface.reference(), "`make reference` rewrites it."


def loaded(dump, database):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(dump.read_text())


def test_a_workspace_of_format_4_opens_whole_and_goes_on(tmp_path, model):
    root = shutil.copytree(STORED / "workspace-4", tmp_path / "workspace")
    loaded(STORED / "workspace-4.sql", root / "db/db.sqlite")
    expected = json.loads((STORED / "workspace-4.json").read_text())
    with Workspace.open(root) as workspace:
        assert workspace.tables.query("rows", explain=True) == expected["rows"]
        assert without_additions(workspace.log(), expected["log"]) == expected["log"]
        assert workspace.why("acme") == expected["why"]
        assert workspace.registry.list() == expected["registry"]
        assert workspace.pulse.issues() == expected["issues"]
        assert [one["id"] for one in workspace.inbox()] == expected["inbox"]
        model.says({"label": "b"})
        assert workspace.answer("all", "approve").status == "completed"
        assert len(model.requests) == 1 and len(workspace.tables.query("rows")) == 3
        assert workspace.undo(expected["correction"])["change"]


def test_a_scratchpad_store_of_format_1_opens_whole():
    loaded(STORED / "scratchpad-1.sql", Path(os.environ["HARDWON_DATA_DIR"], "scratchpad.sqlite"))
    expected, threads = json.loads((STORED / "scratchpad-1.json").read_text()), Threads("ann")
    assert {"state": threads.state("launch"), "memory": threads.memory()} == expected
    assert threads.confirm("launch", expected["state"]["artifact"]["open_questions"][0])["head"] == 3
