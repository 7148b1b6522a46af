"""Credentials that are written out, and what other users of the machine can read."""

import json
import os
import shutil
import stat
import tarfile

import pytest
import sqlalchemy as sa

from hardwon import Workspace
from hardwon.ledger import schema
from hardwon.ledger.scrub import scrub

FIRST, SECOND = "first-sesame-1", "second-sesame-2"


def settings(token, encoding="utf-8"):
    server = {"url": "http://127.0.0.1:9/mcp", "headers": {"Authorization": f"Bearer {token}"}}
    alerts = [{"url": f"json://127.0.0.1:9/{token}", "on": ["pulse"]}]
    return json.dumps({"notify": alerts, "mcp_servers": {"desk": server}}, indent=3).encode(encoding)


def stored(workspace):
    with workspace._ledger.database.read() as connection:
        tables = schema.metadata.sorted_tables
        return repr([connection.execute(sa.select(table)).all() for table in tables]).replace("\\x00", "")


@pytest.fixture
def used(project, model):
    project.triage(1)
    model.always({"label": "a"})
    project.write("workflow.json", settings(FIRST))
    project.run()
    return project


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tokens_are_never_stored_and_undo_brings_them_back(project, encoding):
    workspace = project.workspace
    for token in (FIRST, SECOND):
        project.write("workflow.json", settings(token, encoding))
        change = workspace.version()
    assert "sesame" not in stored(workspace) + str(workspace.diff(change))
    undone = workspace.undo(change)["change"]
    assert (project.root / "workflow.json").read_bytes() == settings(FIRST, encoding)
    assert workspace.version() == undone and "sesame" not in stored(workspace)


def test_runs_and_backups_hold_no_token(database_url, used, tmp_path):
    assert "sesame" not in stored(used.workspace)
    done = used.cli("backup", tmp_path / "all.tar.gz", "--with-runs")
    assert "HARDWON_SECRET_" in done.out
    with tarfile.open(tmp_path / "all.tar.gz") as packed:
        assert not [
            one.name for one in packed if one.isfile() and b"sesame" in packed.extractfile(one).read()
        ]
    os.environ.pop("HARDWON_DATABASE_URL", None)
    assert used.cli("restore", tmp_path / "all.tar.gz", tmp_path / "again").code == 0
    with Workspace.open(tmp_path / "again") as restored:
        assert "needs HARDWON_SECRET_" in str(restored.check())


def test_a_stored_run_has_its_tokens_when_it_is_loaded(used):
    from hardwon.agent.task import Run
    from hardwon.ledger import runs

    run = Run.of(used.workspace._ledger, runs.read(used.workspace._ledger, "last"))
    assert run.workflow.settings.mcp_servers["desk"].headers == {"Authorization": f"Bearer {FIRST}"}


def test_deleting_the_private_folder_is_no_edit(used):
    before = used.workspace.version()
    used.workspace.close()
    shutil.rmtree(used.root / ".hardwon")
    used.write("workflow.json", settings(FIRST))
    assert used.workspace.version() == before


def test_what_an_older_format_stored_is_scrubbed(project, model, monkeypatch):
    workspace = project.workspace
    with monkeypatch.context() as older:
        older.setattr("hardwon.ledger.stand_ins.credentials_in", lambda _: [])
        project.triage(1)
        model.always({"label": "a"})
        project.write("workflow.json", settings(FIRST))
        project.run()
        project.write("workflow.json", "{}")
        removal = workspace.version()
    assert FIRST in stored(workspace)
    with workspace._ledger.database.write() as connection:
        scrub(connection, project.root)
    assert "sesame" not in stored(workspace)
    workspace.undo(removal)
    assert (project.root / "workflow.json").read_bytes() == settings(FIRST)


def modes(root):
    return {stat.S_IMODE((root / name).stat().st_mode) & 0o077 for name in PRIVATE}


PRIVATE = ("db", "db/db.sqlite", "runs", ".hardwon")


@pytest.mark.parametrize(("folder", "left"), [(0o755, 0), (0o2775, 0o070)])
def test_new_and_existing_stores_are_closed_to_all_but_a_group_that_may_write(used, folder, left):
    assert not any(mode & 0o007 for mode in modes(used.root))
    used.workspace.close()
    used.root.chmod(folder)
    for name in PRIVATE:
        (used.root / name).chmod(0o777)
    assert used.rows() and modes(used.root) == {left}
