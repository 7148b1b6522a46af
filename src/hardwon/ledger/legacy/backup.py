"""Copies a database that may be in use, and proves the copy sound."""

import hashlib
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.ledger.crash import crash_point
from hardwon.ledger.disk import place


def copy_into(copy: sqlite3.Connection, file: Path) -> None:
    """Copies every committed row, those in the write-ahead log too, and changes nothing in the file."""
    # On closing, a connection that may write folds a log into the file. One that may not leaves a new log.
    logged = any(Path(f"{file.resolve()}-{log}").exists() for log in ("wal", "journal"))
    address = f"{file.resolve().as_uri()}?mode={'ro' if logged else 'rw'}"
    with closing(sqlite3.connect(address, uri=True)) as original:
        original.backup(copy)
    verdict = copy.execute("PRAGMA integrity_check(1)").fetchone()[0]
    if verdict != "ok":
        raise HardwonError(f"It is damaged ({' '.join(verdict.split())}). Try sqlite3's .recover on a copy.")


def back_up(file: Path, folder: Path) -> Path:
    """The caller holds the write lock, so the backup has exactly the rows that it goes on to migrate."""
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
        partial.chmod(file.stat().st_mode & 0o444)
        # A migration that fails on every open must not fill the disk with equal copies.
        fresh = folder / f"db-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z-{mark}.sqlite"
        return partial.replace(next(folder.glob(f"db-*-{mark}.sqlite"), fresh))
    finally:
        # This also flushes the folder, and with it the rename.
        place(partial, None)
