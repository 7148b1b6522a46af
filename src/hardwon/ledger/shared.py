"""The ledger of a folder that several workflows share. Its history and lock are in the folder itself."""

from contextlib import AbstractContextManager
from functools import lru_cache
from pathlib import Path
from typing import Any

from hardwon.errors import InputError
from hardwon.ledger import history, undo
from hardwon.ledger.change import Author, Change
from hardwon.ledger.database import SHARED_FILE
from hardwon.ledger.ledger import Ledger


def ledger_at(folder: Path) -> Ledger:
    """Makes the folder if need be. A process keeps it open, until the folder's database is replaced."""
    database = folder / SHARED_FILE
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder.")
    if not database.exists():
        database.parent.mkdir(parents=True, exist_ok=True)
        database.with_name(".gitignore").write_text("*\n")
        Ledger(folder, file=SHARED_FILE).close()
    return _opened(folder, database.stat().st_ino)


def beside(change: Change, folder: Path) -> AbstractContextManager[Change]:
    """A change there by the same author. It commits first, so whatever it does must be safe to repeat."""
    ledger = ledger_at(folder)
    if change.is_rehearsal:
        return ledger.rehearsal(change.author)
    return ledger.change(change.author, f"{change.reason} ({change.root.name})")


def undo_run(change: Change, folder: Path, run: str) -> list[int]:
    """Reverses what a run of the change's workspace did there."""
    if not (folder / SHARED_FILE).exists():
        return []
    with beside(change, folder) as there:
        undo.reverse(there, ids := undo.changes_of_run(there.connection, run))
    return ids if there.id else []


def undo_change(ledger: Ledger, author: Author, change_id: str) -> dict[str, Any]:
    with ledger.change(author, f"Undo change {change_id}") as change:
        undo.reverse(change, ids := [history.entry(change.connection, change_id)["id"]])
    return {"change": change.id, "undone": ids if change.id else []}


@lru_cache(maxsize=32)
def _opened(folder: Path, inode: int) -> Ledger:
    return Ledger(folder, file=SHARED_FILE)
