"""Backup, restore, moving between databases, and pruning."""

import os
import signal
import tarfile
import threading

import pytest
import sqlalchemy as sa
import stored_runs
from reviews import Cast, finding, review

from hardwon import HardwonError, Workspace
from hardwon.ledger import schema
from hardwon.plan.settings import open_ledger


def everything(root):
    ledger = open_ledger(root)
    with ledger.database.read() as connection:
        tables = schema.metadata.tables.items()
        found = {name: sorted(map(repr, connection.execute(sa.select(table)))) for name, table in tables}
    ledger.close()
    return found


@pytest.mark.parametrize("point", ["after-closing", "after-moving"])
def test_a_workspace_moves_to_postgres_and_back_whole(project, model, postgres, point):
    cast = Cast(project, model)
    project.run()
    cast.reviews["drift"] = review(finding("It is vague.", kind="rule", text="Never guess."))
    cast.passes("--reviewer", "plan_drift")
    cast.pulse.decide(cast.pulse.waiting()[0]["id"], "reject")
    change = project.workspace.tables.upsert("rows", [{"id": "001", "label": "b", "note": "\0"}])["change"]
    for to in ("postgres", "sqlite"):
        left_open = Workspace.open(project.root)
        left_open.tables.query("rows")
        before = everything(project.root)
        os.environ["HARDWON_DATABASE_URL"] = postgres
        assert project.start("move-db", to, HARDWON_CRASH_AT=point).wait() == -signal.SIGKILL
        assert project.run(to, command="move-db")["database"] == to
        with pytest.raises(HardwonError, match="has moved"):
            left_open.tables.upsert("rows", [{"id": "lost"}])
        left_open.close()
        if to == "sqlite":
            del os.environ["HARDWON_DATABASE_URL"]
        assert everything(project.root) == before
        with Workspace.open(project.root) as moved:
            assert (change := moved.undo(change)["change"]) > len(before["hw_changes"])


def test_a_backup_of_a_running_workspace_restores_and_resumes(project, model, database_url, tmp_path):
    reached, release = threading.Event(), threading.Event()
    project.triage()
    project.write(".env", "KEY=secret")
    project.workspace.notes.add("acme", "Acme is in Oslo.")
    model.says({"label": "a"}, lambda _: (reached.set(), release.wait(120), {"label": "a"})[2])
    model.always({"label": "b"})
    child, archive = project.start("run"), tmp_path / "backup.tar.gz"
    assert reached.wait(120) and project.cli("backup", archive).code == 0
    release.set()
    assert child.wait() == 0

    os.environ.pop("HARDWON_DATABASE_URL", None)
    assert "not empty" in project.run(archive, project.root, command="restore", code=2)["error"]
    (cut := tmp_path / "cut.tar.gz").write_bytes(archive.read_bytes()[:-6])
    assert project.cli("restore", cut, tmp_path / "copy").code == 2 and not (tmp_path / "copy").exists()
    project.run(archive, tmp_path / "copy", command="restore")
    with Workspace.open(tmp_path / "copy") as copy:
        assert len(copy.tables.query("rows")) == 1 and not (copy.root / ".env").exists()
        assert copy.why("acme")[-1]["actor"] == "owner" and copy.resume().status == "completed"
        assert [row["label"] for row in copy.tables.query("rows")] == ["a", "b", "b"]


def test_a_backup_leaves_out_secret_files_at_any_depth_and_names_them(project, tmp_path):
    project.triage()
    for name in ("app/.aws/credentials", "app/lib/.git/config", "app/svc/.env", "app/svc/.env.example"):
        project.write(name, "KEY=value")
    done = project.run(tmp_path / "backup.tar.gz", command="backup")
    assert done["secret_files"] == ["app/.aws", "app/lib/.git/config", "app/svc/.env"]
    with tarfile.open(done["archive"]) as packed:
        assert [name for name in packed.getnames() if name.startswith("app")] == ["app/svc/.env.example"]


def test_pruning_keeps_rows_history_and_what_waits(project, model):
    model.always({"label": "a"})
    project.triage()
    old = project.run()
    project.plan({"id": "ask", "type": "human_input", "question": "Go?"})
    waiting = project.run(code=3)
    project.write(f"runs/{waiting['run_id']}/kept", "x")
    assert project.run(command="prune")["removed"] == []
    with stored_runs.at_work(project.workspace._ledger, old["run_id"]):
        assert project.run("--older-than", 0, "--keep", 0, command="prune")["removed"] == []
    assert project.run("--older-than", 0, "--keep", 0, command="prune")["removed"] == [old["run_id"]]
    assert [path.name for path in (project.root / "runs").iterdir()] == [waiting["run_id"]]
    assert project.workspace.show(old["run_id"]) == old and len(project.rows()) == 3
    assert len(project.workspace.undo(old["run_id"])["undone"]) == 3
