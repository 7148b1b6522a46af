"""Reverses one change, or one run's, as a new change that keeps everything done since."""

import re
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from hardwon.errors import ConflictError, some
from hardwon.layout import NOTES
from hardwon.ledger import history, hunks
from hardwon.ledger.change import Change
from hardwon.ledger.rows import INTERNAL, Row, fetch, same, unpack
from hardwon.ledger.schema import changes, row_edits
from hardwon.text.reading import decode


def changes_of_run(connection: sa.Connection, run: str) -> list[int]:
    return list(connection.scalars(sa.select(changes.c.id).filter_by(run=run)))


def reverse(change: Change, ids: list[int]) -> None:
    """Add the reverse of these changes to `change`, or raise, naming the later ones in the way."""
    blocked: dict[str, set[int]] = {}
    for change_id in sorted(ids, reverse=True):
        for path in history.paths_of(change.connection, change_id):
            current = change.read(path)
            *later, edit = history.edits_since(change.connection, path, change_id)
            if edit.before and edit.after is None and current and path.startswith(f"{NOTES}/"):
                change.write(path, _rejoined(path, edit.before, current))
                continue
            try:
                change.edit(path, edit.after, _earlier(edit, current))
            except ConflictError:
                blocked[path] = _overlapping_edits(edit, later[::-1])
        for table, edits in groupby(history.rows_of(change.connection, change_id), key=lambda edit: edit[0]):
            _reverse_rows(change, change_id, table, {key: (old, new) for _, key, old, new in edits}, blocked)
    if blocked:
        later_ids = sorted(set().union(*blocked.values()) - set(ids))
        entries = (history.entry(change.connection, str(later_id)) for later_id in later_ids)
        names = some((f"{e['id']} ({e['actor']}: {e['reason']})" for e in entries), separator="; ")
        raise ConflictError(
            f"Nothing was undone: later changes overlap in {some(blocked)}. Undo these first: {names}."
        )


def _earlier(edit: history.FileEdit, current: bytes | None) -> bytes | None:
    """A titled file that the edit made, and that others have added to, keeps its title for their lines."""
    title = re.match(rb"# .*\n\s*", edit.after or b"")
    return title[0] if title and edit.before is None and current not in (edit.after, None) else edit.before


def _rejoined(path: str, removed: bytes, begun: bytes) -> bytes:
    """A note that was removed, with what has been noted under its name since."""
    old, new = decode(removed, path).rstrip("\n"), re.sub(r"\A# .*\n", "", decode(begun, path))
    known = {line.rstrip() for line in old.split("\n")}
    # A fact is an unindented line with the indented lines below it.
    facts = [fact for fact in re.split(r"(?m)^(?=\S)", new) if fact.strip()]
    added = "".join(fact for fact in facts if not (fact.startswith("- ") and fact.rstrip() in known))
    if not added:
        return removed
    gap = "\n" if added.startswith("- ") and old.rpartition("\n")[2].startswith(("- ", "  ")) else "\n\n"
    return (old + gap + added).replace("\n", "\r\n" if b"\r" in removed else "\n").encode()


def _overlapping_edits(edit: history.FileEdit, later: list[history.FileEdit]) -> set[int]:
    """Follow the edit's lines through each later edit, and collect those that touch them."""
    spans = [(hunk.start, hunk.end) for hunk in hunks.reversed_hunks(edit.hunks)]
    found = set()
    for other in later:
        moved = []
        for start, end in spans:
            hits = [hunk for hunk in other.hunks if hunks.overlap(start, end, hunk)]
            if hits or None in (edit.before, edit.after, other.after):
                found.add(other.change_id)
            start, end = min([start, *(h.start for h in hits)]), max([end, *(h.end for h in hits)])
            shift = sum(len(h.new) - len(h.old) for h in other.hunks if h.end <= start)
            moved.append((start + shift, end + shift + sum(len(h.new) - len(h.old) for h in hits)))
        spans = moved
    return found or {other.change_id for other in later}


def _reverse_rows(
    change: Change,
    change_id: int,
    table: str,
    edits: dict[str, tuple[Row | None, Row | None]],
    blocked: dict[str, set[int]],
) -> None:
    current = fetch(change.connection, table, edits)
    reversed_rows = []
    restored: Row | None
    for key, (before, after) in edits.items():
        row = current.get(key)
        fields = _differing(before, after) & _differing(row, before)
        if row and before and after:
            clashes, restored = fields & _differing(row, after), _restored(row, before, after, fields)
        elif fields:
            clashes, restored = _differing(row, after), before
        else:
            continue
        if not clashes:
            reversed_rows.append((key, row, restored))
        elif not table.startswith(INTERNAL):
            blocked[f"{table} {key}"] = _later_row_edits(change.connection, change_id, table, key, clashes)
    change.put_rows(table, reversed_rows)


def _differing(one: Row | None, other: Row | None) -> set[str]:
    """The fields whose value or pin differs. A row's being there counts as the field ""."""
    if one is None or other is None:
        present = one or other
        return {"", *present.data} if present else set()
    shared = one.data.keys() & other.data.keys()
    changed = {name for name in shared if not same(one.data[name], other.data[name])}
    return changed | (one.data.keys() ^ other.data.keys()) | (one.pinned ^ other.pinned)


def _restored(row: Row, before: Row, after: Row, fields: set[str]) -> Row:
    data: dict[str, Any] = {
        name: value for name, value in row.data.items() if name in before.data or name not in fields
    }
    data.update({name: value for name, value in before.data.items() if name in fields})
    marked = before.by_step ^ after.by_step
    return Row(
        data,
        (row.pinned - fields) | (before.pinned & fields),
        (row.by_step - marked) | (before.by_step & marked),
        before.origin if row.origin == after.origin else row.origin,
        before.reason if row.reason == after.reason else row.reason,
    )


def _later_row_edits(
    connection: sa.Connection, change_id: int, table: str, key: str, fields: set[str]
) -> set[int]:
    query = sa.select(row_edits).filter_by(table_name=table, key=key).where(row_edits.c.change_id > change_id)
    return {
        e.change_id
        for e in connection.execute(query)
        if fields & _differing(unpack(e.before), unpack(e.after))
    }
