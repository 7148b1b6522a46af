"""Reads the ledger: what one change did, and a file's earlier versions."""

import difflib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.ledger import hunks
from hardwon.ledger.change import OWNER
from hardwon.ledger.log import Reversals
from hardwon.ledger.prepared import Prepared
from hardwon.ledger.rows import INTERNAL, Row, same, unpack
from hardwon.ledger.schema import changes, file_edits, files, row_edits
from hardwon.ledger.stand_ins import stood_in

_LONG_LINE = 300
_TEXT_LINE = re.compile(r"(?=.)(?:[^\\]|\\[^n]|\\$)*+(?:\\n)?")
# These are asked for each item of a run, and building one costs more than running it.
_NEWEST = Prepared(sa.select(sa.func.max(changes.c.id)))
_OWNERS_EDITS = Prepared(
    sa.select(row_edits)
    .filter_by(table_name=sa.bindparam("table"))
    .join(changes, changes.c.id == row_edits.c.change_id)
    .where(row_edits.c.change_id > sa.bindparam("since"), changes.c.actor == OWNER.actor)
)


@dataclass(frozen=True)
class FileEdit:
    change_id: int
    before: bytes | None
    after: bytes | None
    hunks: list[hunks.Hunk]


def entry(connection: sa.Connection, change_id: str) -> dict[str, Any]:
    found = None
    if change_id.isdecimal() and len(change_id) < 19:
        found = connection.execute(sa.select(changes).filter_by(id=int(change_id))).first()
    if found is None:
        raise InputError(f'There is no change "{change_id}". `hardwon log` lists them.')
    return dict(found._mapping)


def diff(connection: sa.Connection, change_id: str) -> dict[str, Any]:
    """A change with a unified diff of each file, and the before and after of each row."""
    found = entry(connection, change_id)
    found["undone_by"] = Reversals(connection, since=found["id"]).of(found["id"], found["run"])
    edits = {
        path: [*edits_since(connection, path, found["id"])][-1] for path in paths_of(connection, found["id"])
    }
    found["files"] = file_diffs({path: (edit.before, edit.after) for path, edit in edits.items()})
    found["rows"] = [
        {
            "table": table,
            "key": json.loads(key),
            "before": old and old.data,
            "after": new and new.data,
            "pinned": sorted(_pins(new) - _pins(old)),
            "released": sorted(_pins(old) - _pins(new)),
        }
        for table, key, old, new in rows_of(connection, found["id"])
        if not table.startswith(INTERNAL)
    ]
    return found


def file_diffs(sides: Mapping[str, tuple[bytes | None, bytes | None]]) -> list[dict[str, str]]:
    diffs = []
    for path, pair in sorted(sides.items()):
        before, after = _lines(path, pair)
        old, new = ("/dev/null" if side is None else path for side in pair)
        if pair[0] != pair[1]:
            diffs.append(
                {"path": path, "diff": "\n".join(difflib.unified_diff(before, after, old, new, lineterm=""))}
            )
    return diffs


def _lines(path: str, pair: tuple[bytes | None, bytes | None]) -> list[list[str]]:
    """A description is one line of a JSON file. Where one is long, each line of its text counts as a line."""
    sides = [stood_in(path, side or b"")[0].decode(errors="replace").splitlines() for side in pair]
    if path.endswith(".json") and all(sides) and any(line[_LONG_LINE:] for line in {*sides[0]} ^ {*sides[1]}):
        return [[part for line in side for part in _TEXT_LINE.findall(line) or [""]] for side in sides]
    return sides


def newest_change(connection: sa.Connection) -> int:
    return _NEWEST.first(connection, {})[0] or 0


def owners_edits(connection: sa.Connection, table: str, since: int) -> dict[str, set[str]]:
    """For each row that the owner has written after a change, the fields whose value that altered."""
    edited: dict[str, set[str]] = {}
    for edit in _OWNERS_EDITS.each(connection, {"table": table, "since": since}):
        old, new = ((unpack(side) or Row({})).data for side in (edit.before, edit.after))
        edited.setdefault(edit.key, set()).update(name for name in new if not same(new[name], old.get(name)))
    return edited


def removed_lines(connection: sa.Connection, path: str) -> Iterator[str]:
    """Every line that a change has ever taken out of a file."""
    for changed in connection.scalars(sa.select(file_edits.c.hunks).filter_by(path=path)):
        yield from (line for hunk in changed for line in hunks.Hunk(*hunk).old)


def paths_of(connection: sa.Connection, change_id: int) -> list[str]:
    return sorted(connection.scalars(sa.select(file_edits.c.path).filter_by(change_id=change_id)))


def rows_of(connection: sa.Connection, change_id: int) -> list[tuple[str, str, Row | None, Row | None]]:
    query = sa.select(row_edits).filter_by(change_id=change_id).order_by(row_edits.c.position)
    return [(e.table_name, e.key, unpack(e.before), unpack(e.after)) for e in connection.execute(query)]


def edits_since(connection: sa.Connection, path: str, change_id: int) -> Iterator[FileEdit]:
    """A file's edits from the newest back to this change. Only hunks are stored, so each is rebuilt."""
    state = connection.execute(
        sa.select(
            sa.select(files.c.content).filter_by(path=path).scalar_subquery(),
            sa.select(sa.func.max(file_edits.c.change_id)).filter_by(path=path).scalar_subquery(),
        )
    ).one()
    after, newest = state[0], state[1] or 0
    query = (
        sa.select(file_edits).filter_by(path=path).where(file_edits.c.change_id.between(change_id, newest))
    )
    for edit in connection.execute(query.order_by(file_edits.c.change_id.desc())).all():
        changed = [hunks.Hunk(*hunk) for hunk in edit.hunks]
        lines = hunks.applied(hunks.lines_of(after), hunks.reversed_hunks(changed))
        before = hunks.content_of(lines) if edit.before_hash else None
        yield FileEdit(edit.change_id, before, after, changed)
        after = before


def _pins(row: Row | None) -> frozenset[str]:
    return row.pinned if row else frozenset()
