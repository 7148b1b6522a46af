"""One workspace's migration: a backup, then one transaction that imports, validates and stamps."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import sqlalchemy as sa

from hardwon.errors import HardwonError, InputError, some
from hardwon.importers.older_database import tables
from hardwon.importers.older_database.intake import Intake
from hardwon.importers.older_database.validation import validate
from hardwon.importers.older_database.values import is_pulses
from hardwon.layout import BACKUPS
from hardwon.ledger.backup import RECOVER, back_up, copy_into
from hardwon.ledger.crash import crash_point
from hardwon.ledger.database import SQLITE_FILE, open_lock, sqlite_engine
from hardwon.ledger.prepared import driver
from hardwon.ledger.schema import FORMAT
from hardwon.ledger.upgrade import apply_migrations, stored_format
from hardwon.progress import say

_FIRST_FORMAT_WITH_PULSE = 3
_CURES = {
    "is locked": "Stop the program that is writing to it, and try again",
    "is malformed": RECOVER,
    "not a database": RECOVER,
    "readonly database": "Make the file and its folder writable",
    "disk is full": "Free space for one more copy of the file",
    "already exists": "Hardwon needs that name, so rename yours",
    "already another table": "Hardwon needs that name, so rename yours",
}


@dataclass(frozen=True)
class Migration:
    """What was done, or in a dry run would be. `added` and `updated` count reviews, issues and decisions."""

    status: Literal["migrated", "preview", "current", "no-legacy"]
    added: dict[str, int] = field(default_factory=dict)
    updated: dict[str, int] = field(default_factory=dict)
    # Rows that both sides changed, which keep what was done here.
    kept: list[str] = field(default_factory=list)
    merged: int = 0
    retired: dict[str, int] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    backup: str | None = None
    # Tables that had the name of one of Pulse's, each with its new name.
    renamed: dict[str, str] = field(default_factory=dict)


def migrate(root: Path, *, dry_run: bool = False, drop_legacy: bool = False) -> Migration:
    """Takes in a workspace's legacy Pulse rows. Raises HardwonError, with nothing changed, if it cannot."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder.")
    if not (root / SQLITE_FILE).exists():
        return Migration("no-legacy")
    with _explained():
        if dry_run:
            return _rehearse(root, drop_legacy)
        with open_lock(root), _connected(sqlite_engine(root)) as connection:
            return _migrate(connection, root, drop_legacy)


def migrate_on_open(connection: sa.Connection, root: Path) -> None:
    """The caller holds the open lock. A failure stops the open only if Pulse has no tables of ours yet."""
    usable = stored_format(connection) >= _FIRST_FORMAT_WITH_PULSE
    try:
        with _explained():
            done = _migrate(connection, root, drop_legacy=False)
    except HardwonError as error:
        connection.rollback()
        if not usable:
            raise
        say(str(error))
        return
    if done.backup:
        say(f"Took in an older program's Pulse records. The database as it was is in {done.backup}.")
    for old, new in done.renamed.items():
        say(f"The table {old} is now {new}, as Pulse needs its name.")
    if done.kept:
        say(f"Changed on both sides, and kept as they are here: {some(done.kept)}.")


def _rehearse(root: Path, drop_legacy: bool) -> Migration:
    """The real migration, on a temporary copy."""
    with closing(sqlite3.connect("", isolation_level=None)) as copy:
        copy_into(copy, root / SQLITE_FILE)
        with _connected(sa.create_engine("sqlite://", creator=lambda: copy)) as connection:
            done = _migrate(connection, None, drop_legacy)
    return replace(done, status="preview") if done.status == "migrated" else done


def _migrate(connection: sa.Connection, root: Path | None, drop_legacy: bool) -> Migration:
    """With no root, makes no backup."""
    database = driver(connection)
    if not tables.present(database):
        return Migration("no-legacy")
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    format_found = stored_format(connection)
    source = tables.read(database)
    intake = Intake(source, database if format_found >= _FIRST_FORMAT_WITH_PULSE else None)
    askers = {row["source"] for row in source[tables.INPUTS] if is_pulses(row)} if drop_legacy else set()
    dropped = tables.droppable(database) if drop_legacy else []
    tables.refuse_if_used(database, dropped)
    notes = [note for target in intake.targets for note in target.new_notes()]
    changes = format_found < FORMAT or notes or dropped or askers or any(t.changed() for t in intake.targets)
    backup, renamed = None, {}
    if changes and root:
        backup = back_up(root / SQLITE_FILE, root / BACKUPS).relative_to(root).as_posix()
        crash_point("after-backup")
    if format_found < FORMAT:
        renamed = tables.set_aside(database)
        apply_migrations(connection)
        crash_point("after-upgrade")
    intake.write(database)
    crash_point("after-import")
    validate(database, source, intake)
    if drop_legacy:
        tables.drop(database, askers)
    if tables.has_news(database):
        notes.append((tables.STAMP, tables.outline(database)))
    database.executemany("INSERT OR REPLACE INTO hw_imported (source, fingerprint) VALUES (?, ?)", notes)
    crash_point("after-stamp")
    connection.commit()
    crash_point("after-migration")
    if askers:
        dropped.append(f"Pulse's rows of {tables.INPUTS}")
    kinds = {target.name.removeprefix("pulse_"): target for target in intake.targets}
    return Migration(
        "migrated" if changes else "current",
        added={kind: len(one.rows) - len(one.before) for kind, one in kinds.items()},
        updated={kind: len(one.changed().keys() & one.before.keys()) for kind, one in kinds.items()},
        kept=sorted(name for target in intake.targets for name in target.conflicts),
        merged=len(intake.issues.folded),
        retired=dict(sorted(intake.reviews.retired.items())),
        dropped=dropped,
        backup=backup,
        renamed=renamed,
    )


@contextmanager
def _connected(engine: sa.Engine) -> Iterator[sa.Connection]:
    try:
        with engine.connect() as connection:
            yield connection
    finally:
        engine.dispose()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (HardwonError, OSError, sqlite3.Error, sa.exc.DBAPIError) as error:
        cause = str(error.orig if isinstance(error, sa.exc.DBAPIError) else error).rstrip(".")
        if isinstance(error, sqlite3.Error | sa.exc.DBAPIError):
            cures = [cure for sign, cure in _CURES.items() if sign in cause]
            cause = ". ".join([f'SQLite says "{cause}"', *cures[:1]])
        raise HardwonError(
            f"{SQLITE_FILE} was not migrated, and its rows are as they were. {cause}."
        ) from error
