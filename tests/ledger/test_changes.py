import os
import signal
import sys
from contextlib import closing

import alembic.command
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from forked import Forked
from hypothesis import given
from hypothesis import strategies as st

from hardwon import ConflictError, InputError, Workspace
from hardwon.ledger import hunks, schema
from hardwon.ledger.change import MAX_FILE_BYTES, OWNER
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import Row, fetch

NOTE = "knowledgebase/notes/acme.md"


def write(ledger, text, path=NOTE, reason="Wrote it"):
    with ledger.change(OWNER, reason) as change:
        change.write(path, text if text is None else text.encode())
    return change.id


def test_change_is_placed_logged_and_shown_as_a_diff(project, ledger):
    write(ledger, "one\ntwo\n")
    second = write(ledger, "one\n2\n", reason="Shorter\0")
    assert project.read(NOTE) == "one\n2\n"
    newest, _ = project.workspace.log(NOTE)
    assert (newest["id"], newest["actor"], newest["reason"], newest["files"]) == (
        second,
        "owner",
        "Shorter\\x00",
        [NOTE],
    )
    write(ledger, "other\n")
    assert project.workspace.diff(second)["files"][0]["diff"].endswith(" one\n-two\n+2")


def test_change_that_raises_leaves_nothing(project, ledger):
    with pytest.raises(RuntimeError), ledger.change(OWNER, "Half") as change:
        change.write(NOTE, b"text")
        change.put_rows("rows", [("k", None, Row({"id": 1}))])
        raise RuntimeError
    assert not (project.root / NOTE).exists()
    with ledger.database.read() as connection:
        assert fetch(connection, "rows", ["k"]) == {}
    assert project.workspace.log(NOTE) == []


def test_write_that_changes_nothing_leaves_no_entry(ledger):
    write(ledger, "same")
    assert write(ledger, "same") is None


def test_hand_edit_is_recorded_before_the_next_write(project, ledger):
    write(ledger, "ours\n")
    project.write(NOTE, "by hand\n")
    write(ledger, "ours again\n")
    log = project.workspace.log(NOTE)
    assert [entry["actor"] for entry in log] == ["owner", "external", "owner"]
    assert "+by hand" in project.workspace.diff(log[1]["id"])["files"][0]["diff"]


def test_file_removed_by_hand_comes_back_with_undo_byte_for_byte(project, ledger):
    content = b"\xff\xfeb\0y\0\r\n\x85no end"
    file = project.write(NOTE, content)
    project.workspace.log()
    file.unlink()
    project.workspace.undo(project.workspace.log(NOTE)[0]["id"])
    assert file.read_bytes() == content


def test_stale_edit_is_applied_where_it_still_fits(project, ledger):
    project.write(NOTE, "a\nb\nc\nby hand")
    with ledger.change(OWNER, "Stale") as change:
        change.edit(NOTE, b"a\nb\nc\n", b"A\nb\nc\nd\n")
    assert project.read(NOTE) == "A\nb\nc\nby hand\nd\n"


def test_stale_edit_that_overlaps_is_refused_whole(project, ledger):
    project.write(NOTE, "by hand\nb\n")
    with pytest.raises(ConflictError, match="acme"), ledger.change(OWNER, "Stale") as change:
        change.write("soul/soul.md", b"new")
        change.edit(NOTE, b"a\nb\n", b"A\nB\n")
    assert project.read(NOTE) == "by hand\nb\n"
    assert not (project.root / "soul/soul.md").exists()


def test_history_stores_only_the_lines_that_changed(ledger):
    text = "".join(f"line {number}\n" for number in range(5000))
    write(ledger, text)
    change_id = write(ledger, text + "more\n")
    with ledger.database.read() as connection:
        stored = connection.scalar(sa.select(schema.file_edits.c.hunks).filter_by(change_id=change_id))
    assert stored == [[5000, [], ["more\n"]]]


@pytest.mark.parametrize("path", ["../outside.md", "link/inside.md"])
def test_write_cannot_leave_the_workspace(project, ledger, path):
    (project.root / "link").symlink_to(project.root.parent)
    with pytest.raises(InputError, match="link or lies outside"):
        write(ledger, "text", path)


def test_oversized_file_is_refused(ledger):
    with pytest.raises(InputError, match="8 MB"):
        write(ledger, "x" * (MAX_FILE_BYTES + 1))


def crash_while_writing(project, point):
    program = """if True:
        import os, pathlib, sys
        from hardwon.ledger.change import OWNER
        from hardwon.ledger.ledger import Ledger
        ledger = Ledger(pathlib.Path(sys.argv[1]), os.environ.get("HARDWON_DATABASE_URL"))
        with ledger.change(OWNER, "Both") as change:
            change.write("soul/a.md", b"new a")
            change.write("soul/b.md", b"new b")
    """
    project.write("soul/a.md", "old a")
    project.write("soul/b.md", "old b")
    project.workspace.log()
    done = Forked([sys.executable, "-c", program, project.root], env=os.environ | {"HARDWON_CRASH_AT": point})
    assert done.wait() == -signal.SIGKILL


@pytest.mark.parametrize(
    ("point", "age"), [("before-commit", "old"), ("after-commit", "new"), ("after-rename", "new")]
)
def test_crash_leaves_a_change_whole_or_absent(project, database_url, point, age):
    crash_while_writing(project, point)
    actors = [entry["actor"] for entry in project.workspace.log("soul")]
    assert [project.read("soul/a.md"), project.read("soul/b.md")] == [f"{age} a", f"{age} b"]
    assert actors == ["owner"] * (age == "new") + ["external"]


def test_hand_edit_after_a_crash_is_kept_and_reported(project, database_url):
    crash_while_writing(project, "after-commit")
    project.write("soul/a.md", "by hand")
    done = project.cli("log", "soul/a.md", "--json")
    assert "Conflict: soul/a.md" in done.err
    assert [project.read("soul/a.md"), project.read("soul/b.md")] == ["by hand", "new b"]
    assert "-new a" in project.cli("diff", done.json[0]["id"]).out


def test_migrations_build_the_schema_that_the_code_uses(ledger):
    with ledger.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == str(schema.FORMAT)


def test_newer_format_is_refused(project, ledger):
    with ledger.database.write() as connection:
        connection.exec_driver_sql("UPDATE hw_format SET version_num = '99'")
    done = project.cli("log")
    assert done.code == 2
    assert "format 99" in done.err and "Upgrade Hardwon" in done.err


def test_damaged_database_is_named_and_left_alone(project):
    project.write("db/db.sqlite", "not a database, but long enough to have a header " * 10)
    done = project.cli("log")
    assert (done.code, "db/db.sqlite" in done.err, "not a database" in done.err) == (1, True, True)
    assert project.read("db/db.sqlite").startswith("not a database")


def test_workspace_is_not_opened_empty_on_the_other_database(project, postgres, tmp_path):
    project.workspace.log()
    with pytest.raises(InputError, match="keeps its rows in db/db"):
        Ledger(project.root, postgres)
    (tmp_path / "other/planning").mkdir(parents=True)
    (tmp_path / "other/planning/plan.json").touch()
    Ledger(tmp_path / "other", postgres).close()
    with pytest.raises(InputError, match="Set HARDWON_DATABASE_URL"):
        Workspace.open(tmp_path / "other").log()


texts = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n"]), max_size=12)


@given(texts, texts)
def test_hunks_apply_and_reverse(old, new):
    changed = hunks.between(old, new)
    assert hunks.applied(old, changed) == new
    assert hunks.applied(new, hunks.reversed_hunks(changed)) == old
    assert hunks.merged(old, old, new) == hunks.merged(old, new, old) == hunks.merged(old, new, new) == new


def test_workspace_in_format_1_opens_whole(project, database_url, monkeypatch):
    upgrade = alembic.command.upgrade
    with monkeypatch.context() as older:
        older.setattr(alembic.command, "upgrade", lambda config, _: upgrade(config, "1"))
        project.tables(rows={})
        project.workspace.tables.upsert("rows", [{"id": 1, "v": "kept"}], confirm=True)
        before = (project.rows(explain=True), project.workspace.log())
    project.workspace.close()
    assert (project.rows(explain=True), project.workspace.log()) == before
    with closing(Ledger(project.root, database_url)) as ledger, ledger.database.read() as connection:
        assert connection.execute(sa.select(schema.jobs)).all() == []


def test_a_write_is_synced_again_after_one_that_was_not(project):
    levels, database = [], project.workspace._ledger.database
    for sync in (True, False, True):
        with database.write(sync=sync) as connection:
            levels.append(connection.exec_driver_sql("PRAGMA synchronous").scalar())
    assert levels == [2, 1, 2]
