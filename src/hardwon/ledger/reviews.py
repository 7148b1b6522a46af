"""Steps' answers that the owner has reviewed, as they stand now: an undone correction is none."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from hardwon.ledger.change import OWNER
from hardwon.ledger.rows import INTERNAL, Row, fetch, same, unpack
from hardwon.ledger.schema import changes, row_edits


@dataclass(frozen=True)
class Review:
    table: str
    key: str
    row: Row
    # What the step had written in the fields that are pinned now, and how that answer came about.
    said: dict[str, Any]
    origin: dict[str, Any]
    # The owner's latest change to its pins or their values.
    change: int

    @property
    def corrected(self) -> dict[str, list[Any]]:
        """For each field that the owner altered, the step's value and then the owner's."""
        pairs = {name: [was, self.row.data.get(name)] for name, was in sorted(self.said.items())}
        return {name: pair for name, pair in pairs.items() if not same(*pair)}


def reviews(connection: sa.Connection, table: str | None = None, *, since: int = 0) -> list[Review]:
    """In the order in which they were last touched. With `since`, only those touched after that change."""
    query = sa.select(row_edits).join(changes, changes.c.id == row_edits.c.change_id)
    query = query.where(changes.c.actor == OWNER.actor, row_edits.c.before.is_not(None))
    of_table = row_edits.c.table_name == table if table else ~row_edits.c.table_name.startswith(INTERNAL)
    found: dict[tuple[str, str], Review] = {}
    for edit in connection.execute(query.where(of_table).order_by(changes.c.id, row_edits.c.position)):
        old, new = unpack(edit.before), unpack(edit.after)
        if old and new and new.pinned & old.by_step:
            earlier = found.pop((edit.table_name, edit.key), None)
            found[edit.table_name, edit.key] = _after(edit, old, new, earlier)
    touched = [one for one in found.values() if one.change > since]
    now = {
        name: fetch(connection, name, (one.key for one in touched if one.table == name))
        for name in {one.table for one in touched}
    }
    standing = []
    for one in touched:
        row = now[one.table].get(one.key)
        if row and (said := {name: was for name, was in one.said.items() if name in row.pinned}):
            standing.append(Review(one.table, one.key, row, said, one.origin, one.change))
    return standing


def _after(edit: sa.Row[Any], old: Row, new: Row, earlier: Review | None) -> Review:
    said = {name: old.data.get(name) for name in (new.pinned - old.pinned) & old.by_step}
    origin = old.origin
    if earlier and earlier.origin == old.origin:
        # No step has written since, so what is pinned anew may be the owner's own value.
        said |= earlier.said
    elif earlier:
        kept = {name: was for name, was in earlier.said.items() if name in old.pinned}
        said, origin = kept | said, earlier.origin if kept else origin
    return Review(edit.table_name, edit.key, new, said, origin, edit.change_id)
