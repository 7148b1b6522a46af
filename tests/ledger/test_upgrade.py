"""An upgrade backs up first, and survives being killed."""

import shutil
import signal
import sqlite3
from contextlib import closing, contextmanager

import pytest
import sqlalchemy as sa
from doomed import doomed

from hardwon import HardwonError
from hardwon.authoring.registry import Registry
from hardwon.layout import BACKUPS
from hardwon.ledger.database import SCHEMA_NAME_FILE, SHARED_BACKUPS, SHARED_FILE, SQLITE_FILE
from hardwon.ledger.schema import FORMAT
from hardwon.ledger.upgrade import apply_migrations, stored_format

ROWS = [
    "INSERT INTO hw_changes (time, actor, reason) VALUES ('2026-03-01T10:00:00.000Z', 'owner', 'Long ago')",
    "INSERT INTO hw_file_edits (change_id, path, hunks) VALUES (1, 'soul/soul.md', '[]')",
]
PULSE_ROWS = [
    "INSERT INTO pulse_issues VALUES ('PUL-1', NULL, 'Slow', '', 'open', '', 'then', 'then')",
    "INSERT INTO pulse_decisions VALUES ('d1', 'PUL-1', 'Well?', '[]', 'pending', NULL, 'then', NULL)",
]


class Stored:
    """A database as an older Hardwon left it. A place is a SQLite file or a PostgreSQL schema."""

    def __init__(self, root, url, number=3, file=SQLITE_FILE, backups=BACKUPS):
        self.url, self.folder = url, root / backups
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        self.place = root / file
        if url:
            self.place = f"hardwon_{abs(hash(root)):016x}"
            (root / SCHEMA_NAME_FILE).write_text(self.place)
            self.sql(f"CREATE SCHEMA {self.place}")
        else:
            self.sql("PRAGMA journal_mode=WAL")
        with self.connected() as connection:
            apply_migrations(connection, str(number))
        self.sql(*ROWS)
        if number >= 3:
            self.sql(*PULSE_ROWS)

    @contextmanager
    def connected(self, place=None):
        place = place or self.place
        if self.url:
            address = sa.make_url(self.url).set(drivername="postgresql+psycopg")
            engine = sa.create_engine(address, connect_args={"options": f"-c search_path={place}"})
        else:
            engine = sa.create_engine(f"sqlite:///{place}")
        try:
            with engine.begin() as connection:
                yield connection
        finally:
            engine.dispose()

    def sql(self, *statements):
        with self.connected() as connection:
            for statement in statements:
                connection.exec_driver_sql(statement)

    def format(self):
        with self.connected() as connection:
            return stored_format(connection)

    def contents(self, place=None):
        with self.connected(place) as connection:
            names = sa.inspect(connection).get_table_names()
            return {name: connection.exec_driver_sql(f"SELECT * FROM {name}").all() for name in names}

    def backups(self):
        if not self.url:
            return sorted(self.folder.glob("*.sqlite"))
        with self.connected() as connection:
            names = sa.inspect(connection).get_schema_names()
        return [name for name in names if name.startswith(f"{self.place}_format")]

    def go_back(self, backup):
        """As docs/operations.md says."""
        if self.url:
            rename = "ALTER SCHEMA {} RENAME TO {}".format
            self.sql(rename(self.place, f"{self.place}_newer"), rename(backup, self.place))
        else:
            self.place.unlink()
            shutil.copyfile(backup, self.place)


@pytest.fixture
def older(project, database_url):
    return Stored(project.root, database_url)


@pytest.mark.parametrize("number", range(1, FORMAT))
def test_older_format_is_backed_up_once_and_upgraded(project, database_url, number):
    older = Stored(project.root, database_url, number)
    before = older.contents()
    done = project.cli("log")
    [backup] = older.backups()
    [said] = done.err.splitlines()
    assert f"from format {number} to {FORMAT}" in said and str(backup) in said
    assert "Long ago" in done.out
    assert (older.format(), older.contents(backup)) == (FORMAT, before)
    assert (project.cli("log").err, older.backups()) == ("", [backup])


def test_new_database_needs_no_backup(project, database_url):
    assert project.cli("log").err == ""
    assert not (project.root / BACKUPS).exists()


def test_backup_can_take_the_place_of_the_database(project, older):
    before = older.contents()
    project.workspace.log()
    project.workspace.close()
    older.go_back(*older.backups())
    assert older.contents() == before
    # Ids go on from where they were, and Pulse's rules still hold.
    older.sql(ROWS[0])
    assert [change.id for change in older.contents()["hw_changes"]] == [1, 2]
    with pytest.raises(sa.exc.IntegrityError, match="pending decision stays open"):
        older.sql("UPDATE pulse_issues SET status = 'closed', action_taken = 'Nothing'")
    assert (project.cli("log").code, older.format()) == (0, FORMAT)


@pytest.mark.parametrize("point", ["during-backup", "after-backup", "after-upgrade", "after-migration"])
def test_kill_leaves_one_format_whole_and_one_backup(project, older, point):
    before = older.contents()
    assert project.start("log", HARDWON_CRASH_AT=point).wait() == -signal.SIGKILL
    if point == "after-migration":
        assert older.format() == FORMAT
    else:
        assert older.contents() == before
        assert project.start("log", HARDWON_CRASH_AT=point).wait() == -signal.SIGKILL
    assert "Long ago" in project.cli("log").out
    assert older.format() == FORMAT
    assert [older.contents(backup) for backup in older.backups()] == [before]
    assert list(older.folder.glob(".partial*")) == []


def test_processes_that_open_together_upgrade_once(project, older):
    children = [project.start("log") for _ in range(2)]
    assert [child.wait() for child in children] == [0, 0]
    assert (older.format(), len(older.backups())) == (FORMAT, 1)


def test_full_disk_refuses_the_upgrade(project):
    older = Stored(project.root, None)
    before = older.place.read_bytes()
    code, printed, _ = doomed(project.root, "log", hamper=len(before) // 2)
    assert code == 1 and "could not be backed up" in printed and "Nothing was changed" in printed
    assert older.place.read_bytes() == before
    assert [file.name for file in older.folder.iterdir()] == [".gitignore"]
    assert (project.cli("log").code, older.format()) == (0, FORMAT)


def test_server_that_cannot_hold_the_backup_refuses_the_upgrade(project, postgres, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", postgres)
    older = Stored(project.root, postgres)
    before = older.contents()
    older.sql(
        "CREATE FUNCTION no_room() RETURNS event_trigger LANGUAGE plpgsql"
        " AS $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$",
        "CREATE EVENT TRIGGER no_room ON ddl_command_end WHEN TAG IN ('CREATE INDEX')"
        " EXECUTE FUNCTION no_room()",
    )
    try:
        with pytest.raises(HardwonError, match=r"could not be backed up.*No space left"):
            project.workspace.log()
    finally:
        older.sql("DROP EVENT TRIGGER no_room")
    assert (older.contents(), older.backups()) == (before, [])


def test_shared_folder_keeps_its_backup_out_of_sight(tmp_path, capsys):
    folder = tmp_path.resolve() / "knowledge"
    older = Stored(folder, None, file=SHARED_FILE, backups=SHARED_BACKUPS)
    before = older.contents()
    Registry.at(folder).log()
    [backup] = older.backups()
    assert str(backup) in capsys.readouterr().err
    assert (older.format(), older.contents(backup)) == (FORMAT, before)
    assert [path.name for path in folder.iterdir()] == [".hardwon"]


def test_one_backup_serves_an_upgrade_and_an_older_programs_tables(project):
    older = Stored(project.root, None)
    with closing(sqlite3.connect(older.place)) as database:
        database.executescript("CREATE TABLE run_concerns (text); INSERT INTO run_concerns VALUES ('Late')")
    before = older.contents()
    project.workspace.log()
    assert (older.format(), len(older.contents()["pulse_issues"])) == (FORMAT, 2)
    assert [older.contents(backup) for backup in older.backups()] == [before]
