"""The fault campaign.

HARDWON_TEST_KILLS and HARDWON_TEST_SEED set the number of random kills on each database, and their seed.
"""

import math
import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import typing
from contextlib import closing

import pytest
from doomed import doomed
from fake_model import call, item_of, results
from project import LABEL
from reviews import LAID_OUT, bloat

from hardwon import Workspace, check_no_loss
from hardwon.ledger.change import OWNER
from hardwon.ledger.crash import Point
from hardwon.ledger.disk import digest, read_or_none
from hardwon.operations.moving import move

KILLS, SEED = (
    int(os.environ.get(f"HARDWON_TEST_{name}", usual)) for name, usual in (("KILLS", 6), ("SEED", 1))
)
BLOATED = f"{LAID_OUT}\n## Exports\n{bloat(8)}"


def reply(request):
    system, last = request["messages"][0]["content"], request["messages"][-1]["content"]
    if system.startswith("You sort the blocks"):
        return {
            "blocks": [
                {"block": int(n), "kind": "technique"} for n in re.findall(r"^Block (\d+):", last, re.M)
            ]
        }
    if "Where firms are." in str(request):
        return "Done." if results(request) else call("note_add", topic="acme", text="Acme is in Oslo.")
    if request.get("tools") and not results(request):
        return call("db_upsert", table="rows", rows=[{"from": item_of(request)["id"]}])
    return {"label": "a"}


def finish(root):
    with Workspace.open(root) as workspace:
        statuses = [run["status"] for run in workspace.runs()]
    if statuses != ["completed"]:
        assert doomed(root, "resume" if statuses else "run")[0] == 0


class Run:
    """The table has no key, so whatever is applied twice shows."""

    command = ("run",)

    def build(self, project):
        project.triage(count=4, table={"key": [], "merge": "append"}, for_each={"concurrency": 2}, config={})

    def check(self, workspace):
        finish(workspace.root)
        told = sorted(row.get("id") or f"from {row['from']}" for row in workspace.tables.query("rows"))
        assert told == [f"{way}00{number}" for way in ("", "from ") for number in range(1, 5)]


class RunWithNoTools:
    """These items leave nothing in the journal."""

    command = ("run",)

    def build(self, project):
        project.triage(count=6, table={"key": [], "merge": "append"}, for_each={"concurrency": 3})

    def check(self, workspace):
        finish(workspace.root)
        expected = [f"00{number}" for number in range(1, 7)]
        assert sorted(row["id"] for row in workspace.tables.query("rows")) == expected
        assert [row["id"] for row in workspace.output("last", "work")["default"]] == expected


class Curation:
    command = ("run",)

    def build(self, project):
        config = {
            "tools": [],
            "knowledgebase_access": "write",
            "knowledgebase_contribution": "Where firms are.",
        }
        project.plan({"id": "work", "validation_schema": LABEL, "config": config})

    def check(self, workspace):
        finish(workspace.root)
        assert [change["actor"] for change in workspace.log("knowledgebase/notes/acme.md")] == [
            "curator:knowledgebase"
        ]


class Consolidation:
    command = ("consolidate", "work")

    def build(self, project):
        project.plan({"id": "work", "description": "", "validation_schema": LABEL, "config": {"tools": []}})
        project.write("planning/steps/work.md", BLOATED)

    def check(self, workspace):
        def texts():
            guides = workspace.root.glob("learnings/_global/references/*.md")
            return [path.read_text() for path in (workspace.root / "planning/steps/work.md", *guides)]

        # The files lose no rule even before the ledger is opened, which puts the rest of them in place.
        assert texts()[0] == BLOATED or check_no_loss(BLOATED, texts()).ok
        workspace.version()
        assert (texts()[0] == BLOATED) == (len(texts()) == 1) and check_no_loss(BLOATED, texts()).ok


class Undo:
    def build(self, project):
        with project.workspace._ledger.change(OWNER, "Many") as change:
            for number in range(3):
                change.write(f"knowledgebase/notes/{number}.md", b"- A fact.\n")
        self.command = ("undo", change.id)

    def check(self, workspace):
        assert len(workspace.notes.list()) in (1, 4)
        workspace.undo(self.command[1])
        assert len(workspace.notes.list()) == 1


class Migration:
    command = ("migrate",)

    def build(self, project):
        with closing(sqlite3.connect(project.root / "db/db.sqlite")) as older, older:
            older.execute("CREATE TABLE run_concerns (fingerprint TEXT, status TEXT, text TEXT)")
            older.executemany(
                "INSERT INTO run_concerns VALUES (?, 'open', 'A fault')", [[c * 16] for c in "abc"]
            )

    def check(self, workspace):
        assert len(workspace.pulse.issues()) == 3


KINDS = [Run, RunWithNoTools, Curation, Consolidation, Undo, Migration]


@pytest.fixture(params=KINDS, ids=lambda kind: kind.__name__)
def trial(request, project, model, tmp_path):
    """Does the work on a fresh copy, in a way that may go wrong, and checks what is left."""
    model.always(reply)
    project.workspace.notes.add("earlier", "This was acknowledged.")
    (work := request.param()).build(project)
    newest = project.workspace.version()
    project.workspace.close()
    root = tmp_path.resolve() / "copy"

    def attempt(postgres=None, **how):
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(project.root, root)
        if postgres:
            move(root, "postgres", postgres)
            os.environ["HARDWON_DATABASE_URL"] = postgres
        is_locked = how.get("hamper") == "read-only"
        is_locked and subprocess.run(["chmod", "-R", "a-w", root], check=True)
        outcome = doomed(root, *work.command, **how)
        is_locked and subprocess.run(["chmod", "-R", "u+w", root], check=True)
        with Workspace.open(root) as workspace:
            work.check(workspace)
            assert "acknowledged" in workspace.notes.read("earlier"), how
            # A file that disagreed with the ledger would have been taken for a hand edit.
            assert "external" not in [one["actor"] for one in workspace.log() if one["id"] > newest], how
            with workspace._ledger.database.read() as connection:
                assert postgres or connection.exec_driver_sql("PRAGMA integrity_check").all() == [("ok",)]
                for path, committed in connection.exec_driver_sql(
                    "SELECT path, committed_hash FROM hw_files"
                ):
                    assert digest(read_or_none(root / path)) == committed, (path, how)
        return outcome

    return attempt


def kill_at_random(trial, count, **where):
    code, printed, moments = trial(**where)
    assert code == 0, printed
    chance, killed = random.Random(SEED), 0
    while killed < count:
        killed += trial(moment=chance.randint(1, moments), **where)[0] == -signal.SIGKILL


def test_a_kill_at_a_random_moment_loses_nothing_and_repeats_nothing(trial):
    kill_at_random(trial, math.ceil(KILLS / len(KINDS)))


# An older program's tables are only ever in SQLite.
@pytest.mark.parametrize("trial", KINDS[:-1], indirect=True, ids=lambda kind: kind.__name__)
def test_a_kill_on_postgresql_loses_nothing_and_repeats_nothing(trial, postgres):
    kill_at_random(trial, math.ceil(KILLS / len(KINDS[:-1])), postgres=postgres)


@pytest.mark.parametrize("hamper", [20_000, "read-only"], ids=["full disk", "read-only"])
def test_a_write_that_fails_is_reported_and_loses_nothing(trial, hamper):
    code, printed, _ = trial(hamper=hamper)
    assert code in (1, 2) and "Traceback" not in printed and "--debug" not in printed, printed


@pytest.mark.parametrize("trial", [Consolidation], indirect=True)
def test_a_kill_between_two_files_leaves_moved_text_in_one_of_them(trial):
    assert trial(HARDWON_CRASH_AT="after-rename")[0] == -signal.SIGKILL


# The short campaign leaves the named points to the tests of the code that they are in.
if "HARDWON_TEST_KILLS" in os.environ:

    def test_a_kill_at_each_named_point_loses_nothing(trial):
        assert -signal.SIGKILL in [trial(HARDWON_CRASH_AT=point)[0] for point in typing.get_args(Point)]
