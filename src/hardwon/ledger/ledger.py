"""Commits changes, puts their files in place, and takes in what was edited by hand."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import sqlalchemy as sa

from hardwon.ledger.change import MAX_FILE_BYTES, Author, Change, record_external
from hardwon.ledger.crash import crash_point
from hardwon.ledger.database import SQLITE_FILE, Database
from hardwon.ledger.disk import digest, place, read_or_none, stamp
from hardwon.ledger.prepared import Prepared
from hardwon.ledger.schema import files
from hardwon.ledger.stand_ins import revealed
from hardwon.progress import say

_UNPLACED = Prepared(sa.select(files).where(files.c.unplaced == sa.true()))


class Follower(Protocol):
    """Is told of each change, outside its transaction. Write-back is one."""

    def before_change(self) -> None: ...

    def after_change(self, tables: Collection[str]) -> None: ...

    def close(self) -> None: ...


class Ledger:
    def __init__(self, root: Path, url: str | None = None, file: str = SQLITE_FILE) -> None:
        self.root = root.resolve()
        self.database = Database(self.root, url, file)
        self.follower: Follower | None = None

    def close(self) -> None:
        if self.follower:
            self.follower.close()
        self.database.close()

    @contextmanager
    def change(self, author: Author, reason: str) -> Iterator[Change]:
        """Commit the edits made in the block, or none of them if it raises."""
        if self.follower:
            self.follower.before_change()
        with self._locked() as connection:
            change = Change(connection, self.root, author, reason)
            yield change
            change.record()
            if change.id:
                crash_point("before-commit")
        if change.id:
            crash_point("after-commit")
            if self.follower:
                self.follower.after_change(change.tables)
        if change.files:
            self.put_in_place()

    @contextmanager
    def rehearsal(self, author: Author) -> Iterator[Change]:
        """A change that is always rolled back, to see whether edits fit and what they would give."""
        with self._locked() as connection:
            yield Change(connection, self.root, author, "", is_rehearsal=True)
            connection.rollback()

    def take_in_edits(self, paths: Iterable[str], ignored: Iterable[str] = (), under: str = "") -> bool:
        """Record what changed outside Hardwon among these files and those that history has `under` a folder.

        Says whether anything may have.
        """
        with self.database.read() as connection:
            states = connection.execute(sa.select(files.c.path, files.c.stamp, files.c.committed_hash)).all()
            crashed = _UNPLACED.first(connection, {}) is not None
        stamps = {
            path: known_stamp
            for path, known_stamp, content_hash in states
            if content_hash and path.startswith(under)
        }
        doubtful = [
            path
            for path in sorted({*paths, *stamps}.difference(ignored))
            if (not stamps.get(path) or stamps[path] != stamp(self.root / path)) and self._can_track(path)
        ]
        if not doubtful and not crashed:
            return False
        with self._locked() as connection:
            # Taken before the read, so that an edit in between spoils the stamp rather than hides.
            new_stamps = [{"file": path, "stamp": stamp(self.root / path)} for path in doubtful]
            contents = {path: read_or_none(self.root / path) for path in doubtful}
            record_external(connection, self.root, {p: c for p, c in contents.items() if p not in stamps})
            for path in sorted(contents.keys() & stamps.keys()):
                record_external(connection, self.root, {path: contents[path]})
            if new_stamps:
                connection.execute(sa.update(files).where(files.c.path == sa.bindparam("file")), new_stamps)
        return True

    def _can_track(self, path: str) -> bool:
        full = self.root / path
        if not full.exists():
            return True
        return full.is_file() and full.resolve() == full and full.stat().st_size <= MAX_FILE_BYTES

    @contextmanager
    def _locked(self) -> Iterator[sa.Connection]:
        """The write transaction, once every committed file is in place."""
        while True:
            with self.database.write() as connection:
                if _UNPLACED.first(connection, {}) is None:
                    yield connection
                    return
            self.put_in_place()

    def put_in_place(self) -> None:
        """Puts committed files where they belong. A crash may have left a change with only some there."""

        def shrinkage(state: Any) -> int:
            path = self.root / state.path
            return (path.stat().st_size if path.is_file() else 0) - len(state.content or b"")

        with self.database.write() as connection:
            # Files that grow go first, so that after a crash, text that moves is in both and not in neither.
            for state in sorted(_UNPLACED.each(connection, {}), key=shrinkage):
                path = self.root / state.path
                on_disk = read_or_none(path)
                if digest(on_disk) not in (state.placed_hash, state.committed_hash):
                    reason = "Conflict: edited outside Hardwon before a committed change was put in place"
                    change_id = record_external(connection, self.root, {state.path: on_disk}, reason)
                    say(
                        f"Conflict: {state.path} was edited while a change to it was under way. It keeps"
                        f" your text; `hardwon diff {change_id}` shows the text that was not put in place."
                    )
                    continue
                if digest(on_disk) != state.committed_hash:
                    place(path, revealed(self.root, state.path, state.content))
                    crash_point("after-rename")
                placed = sa.update(files).values(placed_hash=state.committed_hash, unplaced=False)
                connection.execute(placed.where(files.c.path == state.path))
