"""Copies a SQLite database that may be in use, and proves the copy sound."""

import hashlib
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from hardwon.errors import HardwonError
from hardwon.ledger.crash import crash_point
from hardwon.ledger.disk import place

RECOVER = "Restore a backup, or try sqlite3's .recover on a copy"
_UNKNOWN_CODE = ("no such collation", "unknown function", "no such function")


def copy_into(copy: sqlite3.Connection, file: Path) -> None:
    """Copies every committed row, those in the write-ahead log too, and changes nothing in the file."""
    # On closing, a connection that may write folds a log into the file. One that may not leaves a new log.
    logged = any(Path(f"{file.resolve()}-{log}").exists() for log in ("wal", "journal"))
    address = f"{file.resolve().as_uri()}?mode={'ro' if logged else 'rw'}"
    try:
        _copy(address, copy)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
            raise
        # A writer was killed, and undoing its half-written change is itself a write.
        with TemporaryDirectory() as folder:
            for ending in ("-journal", ""):
                shutil.copyfile(f"{file.resolve()}{ending}", f"{folder}/db{ending}")
            _copy(Path(folder, "db").as_uri(), copy)
    if (verdict := _verdict(copy)) != "ok":
        raise HardwonError(f"It is damaged ({' '.join(verdict.split())}). {RECOVER}.")


def _copy(address: str, copy: sqlite3.Connection) -> None:
    with closing(sqlite3.connect(address, uri=True, isolation_level=None)) as original:
        # A read gives up on a file that stays locked, where backup() would try for ever.
        original.execute("BEGIN")
        original.execute("SELECT count(*) FROM sqlite_master").fetchall()
        original.backup(copy)


def _verdict(copy: sqlite3.Connection) -> str:
    """SQLite's integrity check, as far as it can go without the code of the program that made the file."""
    # A row that breaks a rule of the user's own is not damage.
    copy.execute("PRAGMA ignore_check_constraints=ON")
    try:
        return str(copy.execute("PRAGMA integrity_check(1)").fetchone()[0])
    except sqlite3.OperationalError as error:
        if not str(error).startswith(_UNKNOWN_CODE):
            raise
        return _quick_verdict(copy)
    finally:
        copy.execute("PRAGMA ignore_check_constraints=OFF")


def _quick_verdict(copy: sqlite3.Connection) -> str:
    """This check reads every page but compares no index with its table, so any collation will do."""
    indexes = "sqlite_master AS one, pragma_index_list(one.name) AS ix, pragma_index_xinfo(ix.name)"
    used = copy.execute(f"SELECT upper(coll) FROM {indexes} WHERE one.type = 'table' AND one.rootpage > 0")
    for name in {name for (name,) in used} - {"BINARY", "NOCASE", "RTRIM"}:
        copy.create_collation(name, lambda one, other: (one > other) - (one < other))
    # SQLite has marked those indexes as unusable, and forgets that only with the schema.
    copy.execute("PRAGMA writable_schema=RESET")
    return str(copy.execute("PRAGMA quick_check(1)").fetchone()[0])


def back_up(file: Path, folder: Path) -> Path:
    """The caller holds the write lock, so the backup has exactly the rows that it goes on to change."""
    # An older workspace's own .gitignore knows nothing of this folder.
    place(folder / ".gitignore", b"*\n")
    partial = folder / ".partial"
    for left in folder.glob(".partial*"):
        left.unlink()
    partial.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(partial)) as copy:
            copy.execute("PRAGMA synchronous=FULL")
            copy_into(copy, file)
            # A database in WAL mode cannot be read without writing beside it.
            copy.execute("PRAGMA journal_mode=DELETE")
        crash_point("during-backup")
        with partial.open("rb") as content:
            mark = hashlib.file_digest(content, "sha256").hexdigest()[:12]
        partial.chmod(file.stat().st_mode & 0o400)
        # A migration that fails on every open must not fill the disk with equal copies.
        fresh = folder / f"db-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z-{mark}.sqlite"
        return partial.replace(next(folder.glob(f"db-*-{mark}.sqlite"), fresh))
    finally:
        # This also flushes the folder, and with it the rename.
        place(partial, None)
