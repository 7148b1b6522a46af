"""Moves a workspace from SQLite to PostgreSQL, or back. The old copy is kept, and closed to writes."""

import shutil
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import sqlalchemy as sa

from hardwon.errors import ConflictError, InputError
from hardwon.layout import BACKUPS, STATE_FOLDER
from hardwon.ledger import runs, schema
from hardwon.ledger.change import OWNER
from hardwon.ledger.crash import crash_point
from hardwon.ledger.database import SCHEMA_NAME_FILE, SQLITE_FILE, Database
from hardwon.ledger.disk import place
from hardwon.ledger.ledger import Ledger
from hardwon.operations.copying import as_sqlite, copy_tables

_CLOSED = "This workspace has moved to another database. Restart this process, or run hardwon move-db again."
_GUARD = "hw_moved"


def move(root: Path, to: str, url: str | None) -> dict[str, Any]:
    """After a kill, the same command finishes it. Until then the old database takes no write."""
    if not url:
        raise InputError("Set HARDWON_DATABASE_URL to the PostgreSQL database that it moves to or from.")
    has_file, has_schema = (root / SQLITE_FILE).exists(), (root / SCHEMA_NAME_FILE).exists()
    if not (has_file if to == "postgres" else has_schema):
        raise InputError(f"Nothing was moved: it is on {to} already, or has never been opened.")
    stamp = f"{datetime.now(UTC):%Y%m%d_%H%M%S}"
    with (
        closing(Ledger(root, None if to == "postgres" else url)) as ledger,
        TemporaryDirectory(dir=root / STATE_FOLDER) as made,
    ):
        with ledger.rehearsal(OWNER) as change:
            was_closed = is_closed(change.connection)
        if has_file and has_schema and not was_closed:
            raise InputError(
                f"Both {SQLITE_FILE} and {SCHEMA_NAME_FILE} are here. Set aside the one that is not in use."
            )
        if not (has_file and has_schema):
            with ledger.database.write() as connection:
                _require_quiet(connection, root)
                _close(connection, was_closed)
                copy = _copy(connection, root, Path(made), url)
            crash_point("after-closing")
            shutil.move(copy, root / copy.relative_to(made))
            crash_point("after-moving")
    if to == "sqlite":
        kept = f"the schema {(root / SCHEMA_NAME_FILE).read_text().strip()}"
        place(root / SCHEMA_NAME_FILE, None)
        return {"database": to, "kept": kept}
    (root / BACKUPS).mkdir(parents=True, exist_ok=True)
    kept = f"{BACKUPS}/before-postgres-{stamp}.sqlite"
    for ending in ("-wal", "-shm", ""):
        if (root / f"{SQLITE_FILE}{ending}").exists():
            (root / f"{SQLITE_FILE}{ending}").rename(root / f"{kept}{ending}")
    return {"database": to, "kept": kept}


def _copy(source: sa.Connection, root: Path, folder: Path, url: str) -> Path:
    """Gives the file that makes the copy the workspace's database, once it is in the workspace."""
    if source.dialect.name != "sqlite":
        return as_sqlite(source, root, folder)
    with closing(Database(folder, url)) as database, database.write() as target:
        copy_tables(source, target)
    return folder / SCHEMA_NAME_FILE


def _require_quiet(connection: sa.Connection, root: Path) -> None:
    for run_id in connection.scalars(sa.select(schema.runs.c.id).filter_by(status="running")).all():
        if runs.is_running(connection, root, run_id):
            raise ConflictError(f"Run {run_id} is running. Let it end, or cancel it. Nothing was moved.")


def is_closed(connection: sa.Connection) -> bool:
    return sa.inspect(connection).has_table(_GUARD)


def _close(connection: sa.Connection, was_closed: bool) -> None:
    """A server or a worker that still has it open must not go on writing there."""
    if was_closed:
        return
    is_sqlite, run = connection.dialect.name == "sqlite", connection.exec_driver_sql
    run(f"CREATE TABLE {_GUARD} (unused INTEGER)")
    if not is_sqlite:
        run(
            f"CREATE FUNCTION {_GUARD}() RETURNS trigger LANGUAGE plpgsql"
            f" AS $$ BEGIN RAISE '{_CLOSED}'; END $$"
        )
    refusal = f"BEGIN SELECT RAISE(ABORT, '{_CLOSED}'); END" if is_sqlite else f"EXECUTE FUNCTION {_GUARD}()"
    for table in schema.metadata.tables:
        for event in ("INSERT", "UPDATE", "DELETE"):
            run(f"CREATE TRIGGER {_GUARD}_{table}_{event} BEFORE {event} ON {table} FOR EACH ROW {refusal}")
