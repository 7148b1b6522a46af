"""Remembers a table's exports and imports, so that an import knows what its file held before she edited it.

Only the moment of an export is kept. What the rows were at that moment comes from history.
"""

import uuid
from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from typing import Any

import sqlalchemy as sa

from hardwon.ledger import schema
from hardwon.ledger.change import Change
from hardwon.ledger.database import upsert
from hardwon.ledger.rows import INTERNAL, Row, scan, to_json, unpack
from hardwon.tables.fields import Fields
from hardwon.tables.merge import REASON

_FILES = f"{INTERNAL}files/"


@dataclass(frozen=True)
class Exchange:
    """One export or import."""

    # None for a download, an upload and standard output.
    path: str | None
    # The file's, while it holds nothing that the table lacks.
    digest: str | None
    # The table's latest change at that time.
    as_of: int
    is_export: bool
    columns: list[str] = field(default_factory=list)
    # The values that an import took from an edited export, by key and field.
    taken: dict[str, dict[str, Any]] = field(default_factory=dict)


def remember(connection: sa.Connection, table: str, exchange: Exchange) -> None:
    """Outside history, for what changed no row. The same file of the same rows is remembered once."""
    key = to_json([exchange.path, exchange.as_of, exchange.digest])
    where = (schema.rows.c.table_name == _FILES + table) & (schema.rows.c.key == key)
    if not exchange.is_export and connection.scalar(sa.select(schema.rows.c.id).where(where)):
        return
    connection.execute(sa.delete(schema.rows).where(where))
    stored = {"data": to_json(asdict(exchange)), "marks": "{}", "pinned": False}
    upsert(
        connection, schema.rows, ["table_name", "key"], {"table_name": _FILES + table, "key": key, **stored}
    )


def remember_with(change: Change, table: str, exchange: Exchange) -> None:
    """As part of an import's change, so that after an undo the same file can be imported again."""
    change.put_rows(_FILES + table, [(uuid.uuid4().hex, None, Row(asdict(exchange)))])


def holds_nothing_new(connection: sa.Connection, digest: str) -> bool:
    """Whether this very file was exported, or wholly imported."""
    rows = schema.rows.c
    found = sa.select(rows.id).where(rows.table_name.startswith(_FILES), rows.data.contains(digest))
    return connection.scalar(found.limit(1)) is not None


def cells_of(row: Row | None) -> dict[str, Any]:
    return {**row.data, REASON: row.reason} if row else {}


class Baseline:
    """The values that a file may have held before the owner edited it.

    A file is known by the stamp in a workbook, or else by its path. One that is not known, and has the
    columns of an export, may be a copy of any export.
    """

    def __init__(
        self,
        connection: sa.Connection,
        fields: Fields,
        path: str | None,
        stamp: int | None,
        columns: Collection[str],
    ) -> None:
        self._connection, self._table = connection, fields.table.name
        known = [Exchange(**row.data) for _, row in scan(connection, _FILES + self._table)]
        exports = [(place, one) for place, one in enumerate(known) if one.is_export]
        stamped = [(place, one) for place, one in exports if one.as_of == stamp]
        named = [(place, one) for place, one in stamped or exports if path and one.path == path]
        start, origin = next(iter(named[-1:] or stamped), (-1, None))
        later = known[start + 1 :]
        # Standard output may have gone to the same path since.
        rivals = [] if stamped else [one for one in later if one.is_export and not (origin and one.path)]
        self._origin = origin
        self._rivals = [one for one in rivals if _could_be(one, fields, columns)]
        self._imports = [one for one in later if one.taken and (not named or one.path == path)]
        self._path, self._order = path, {id(one): place for place, one in enumerate(known)}
        self._edits: dict[str, list[tuple[int, dict[str, Any]]]] = defaultdict(list)

    @property
    def is_known(self) -> bool:
        return self._origin is not None

    @property
    def is_export(self) -> bool:
        return self.is_known or bool(self._rivals)

    def load(self, keys: Collection[str]) -> None:
        """Reads the history of the rows that `values` will be asked about."""
        if not keys or not self.is_export:
            return
        edits = schema.row_edits.c
        since = min(one.as_of for one in (self._origin, *self._rivals) if one)
        query = sa.select(edits.key, edits.change_id, edits.before).filter_by(table_name=self._table)
        query = query.where(edits.change_id > since).order_by(edits.change_id)
        for key, change_id, before in self._connection.execute(query.execution_options(yield_per=1000)):
            if key in keys:
                self._edits[key].append((change_id, cells_of(unpack(before))))

    def values(self, key: str, row: Row, name: str) -> list[Any]:
        """None stands for an empty cell. There are no values for a file that is no export."""
        if not self.is_export:
            return []
        imports = [one for one in self._imports if name in one.taken.get(key, ())]
        exports = [one for one in (self._origin, *self._rivals) if one]
        if own := [one for one in imports if self._path and one.path == self._path]:
            # What this file last brought in is what it held, whatever it was exported with.
            imports, last = own[-1:], self._order[id(own[-1])]
            exports = [one for one in exports if not one.path and self._order[id(one)] > last]
        moments = {one.as_of for one in exports}
        then = [self._as_of(key, row, moment) for moment in moments]
        return [cells.get(name) for cells in then if cells] + [one.taken[key][name] for one in imports]

    def _as_of(self, key: str, row: Row, moment: int) -> dict[str, Any]:
        later = (before for change_id, before in self._edits.get(key, ()) if change_id > moment)
        return next(later, cells_of(row))


def _could_be(export: Exchange, fields: Fields, columns: Collection[str]) -> bool:
    """A file of keys and answers alone was written by hand, and one with no answers is a source."""
    shared = {*export.columns}.intersection(columns) - {*fields.table.key, REASON}
    has_all = {*export.columns} - {REASON} <= {*columns}
    return has_all or bool(shared.intersection(fields.answers) and shared.difference(fields.answers))
