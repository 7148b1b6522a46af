"""One change in the making: edits to files and rows that commit together or not at all."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import sqlalchemy as sa

from hardwon.errors import ConflictError, InputError
from hardwon.ledger import hunks, schema
from hardwon.ledger.database import upsert
from hardwon.ledger.disk import digest, read_or_none
from hardwon.ledger.prepared import Prepared
from hardwon.ledger.rows import Row, pack, to_json
from hardwon.ledger.stand_ins import concealed, revealed

MAX_FILE_BYTES = 8 * 2**20
_NEW_CHANGE, _NEW_ROW_EDIT = Prepared(sa.insert(schema.changes)), Prepared(sa.insert(schema.row_edits))


@dataclass(frozen=True)
class Author:
    """Who makes a change, and within which run and step."""

    actor: str
    run: str | None = None
    step: str | None = None


OWNER = Author("owner")
EXTERNAL = Author("external")


class Change:
    """Collects edits inside a transaction. Later reads in it see the earlier edits."""

    def __init__(
        self,
        connection: sa.Connection,
        root: Path,
        author: Author,
        reason: str,
        *,
        is_rehearsal: bool = False,
    ) -> None:
        self.is_rehearsal = is_rehearsal
        self.connection, self.root, self.author, self.reason = connection, root, author, reason
        self.id: int | None = None
        self.files: dict[str, tuple[bytes | None, bytes | None]] = {}
        self._rows: dict[tuple[str, str], tuple[str | None, str | None]] = {}

    @property
    def tables(self) -> set[str]:
        """Those whose rows it edits."""
        return {table for table, _ in self._rows}

    def keys_in(self, table: str) -> list[str]:
        """Those of the rows that it edits there."""
        return [key for name, key in self._rows if name == table]

    def read(self, path: str) -> bytes | None:
        """A file as it is now. A hand edit that history lacks is recorded first, as its own change."""
        if path in self.files:
            return self.files[path][1]
        on_disk = read_or_none(located(self.root, path))
        record_external(self.connection, self.root, {path: on_disk})
        return on_disk

    def write(self, path: str, content: bytes | None) -> None:
        """Set a file's content; None removes it. Use `edit` for content made outside this change."""
        content = revealed(self.root, path, content)
        _check_size(path, len(content or b""))
        before = self.files[path][0] if path in self.files else self.read(path)
        if content is not None and (self.root / path).is_dir():
            raise InputError(f"{path} is a folder, so it cannot be written as a file.")
        for folder in map(str, PurePosixPath(path).parents) if content is not None else ():
            if (self.root / folder).is_file() or self.files.get(folder, (None, None))[1] is not None:
                raise InputError(f"{folder} is a file, so it cannot hold {path}.")
        self.files[path] = (before, content)

    def edit(self, path: str, base: bytes | None, content: bytes | None) -> None:
        """Write content that was made from `base`, keeping whatever else has changed since."""
        current = self.read(path)
        base, content = revealed(self.root, path, base), revealed(self.root, path, content)
        if base == content or current == content:
            return
        if current == base:
            self.write(path, content)
            return
        both = None
        if base is not None and current is not None and content is not None:
            both = hunks.merged(*map(hunks.lines_of, (base, current, content)))
        if both is None:
            raise ConflictError(
                f"{path} was changed in the same place since it was read, and stays as it is."
            )
        self.write(path, hunks.content_of(both))

    def require(self, path: str, base: bytes | None) -> None:
        if self.read(path) != revealed(self.root, path, base):
            raise ConflictError(f"{path} has changed since this was worked out, so nothing was changed.")

    def write_checked(self, files: Mapping[str, tuple[bytes | None, bytes | None]]) -> None:
        """Write each file's (before, after). Each must still be as it was: nothing is merged into it."""
        for path, (before, after) in files.items():
            self.require(path, before)
            self.write(path, after)

    def put_rows(self, table: str, edits: Iterable[tuple[str, Row | None, Row | None]]) -> None:
        """Apply (key, before, after) edits; None is a row that is not there."""
        written, removed = [], []
        for key, before, after in edits:
            was, becomes = pack(before), pack(after)
            if was == becomes:
                continue
            self._rows[table, key] = (self._rows.get((table, key), (was,))[0], becomes)
            if after is None:
                removed.append({"gone": key})
            else:
                stored = {"data": to_json(after.data), "marks": to_json(after.marks())}
                written.append({"table_name": table, "key": key, "pinned": bool(after.pinned), **stored})
        if removed:
            found = (schema.rows.c.table_name == table) & (schema.rows.c.key == sa.bindparam("gone"))
            self.connection.execute(sa.delete(schema.rows).where(found), removed)
        upsert(self.connection, schema.rows, ["table_name", "key"], *written)

    def record(self, *, placed: bool = False) -> None:
        """Write the change into history, once. One that changes nothing leaves no entry."""
        if self.id:
            return
        self.files = {path: sides for path, sides in self.files.items() if sides[0] != sides[1]}
        row_edits = [
            {"table_name": table, "key": key, "before": before, "after": after, "position": position}
            for position, ((table, key), (before, after)) in enumerate(self._rows.items())
            if before != after
        ]
        if not self.files and not row_edits:
            return
        entry = {"time": schema.now(), "reason": self.reason, **vars(self.author)}
        self.id = _NEW_CHANGE.insert(self.connection, entry)
        if row_edits:
            _NEW_ROW_EDIT.run(self.connection, *({"change_id": self.id, **edit} for edit in row_edits))
        for path, (before, after) in self.files.items():
            self._record_file(path, before, after, placed)

    def _record_file(self, path: str, before: bytes | None, after: bytes | None, placed: bool) -> None:
        edit = {
            "change_id": self.id,
            "path": path,
            "before_hash": digest(before),
            "after_hash": digest(after),
        }
        before, after = concealed(self.root, path, before), concealed(self.root, path, after)
        changed = hunks.between(hunks.lines_of(before), hunks.lines_of(after))
        self.connection.execute(sa.insert(schema.file_edits), {**edit, "hunks": changed})
        state = {
            "path": path,
            "content": after,
            "committed_hash": edit["after_hash"],
            "placed_hash": edit["after_hash" if placed else "before_hash"],
            "unplaced": not placed,
            "stamp": None,
        }
        upsert(self.connection, schema.files, ["path"], state)


def located(root: Path, path: str) -> Path:
    full = root / path
    if PurePosixPath(path).is_absolute() or full.resolve() != full:
        raise InputError(f"{path} is a link or lies outside the workspace, so Hardwon will not change it.")
    if full.is_file():
        _check_size(path, full.stat().st_size)
    return full


def record_external(
    connection: sa.Connection, root: Path, on_disk: dict[str, bytes | None], reason: str | None = None
) -> int | None:
    """Record, as one change, where these files differ from what history has."""
    change = Change(connection, root, EXTERNAL, "")
    for path, content in on_disk.items():
        known = connection.scalar(sa.select(schema.files.c.content).where(schema.files.c.path == path))
        is_same = known == concealed(root, path, content)
        change.files[path] = (content if is_same else revealed(root, path, known), content)
    added = all(known is None for known, _ in change.files.values())
    removed = all(content is None for content in on_disk.values())
    change.reason = reason or f"{'Added' if added else 'Removed' if removed else 'Edited'} outside Hardwon"
    change.record(placed=True)
    return change.id


def _check_size(path: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over {MAX_FILE_BYTES >> 20} MB, the limit for a file with history.")
