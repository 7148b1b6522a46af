"""A stored row, with the marks that say who decided its fields, and the ways to read rows."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from hardwon.ledger.prepared import Prepared
from hardwon.ledger.schema import row_edits, rows

# Tables whose name starts with this are Hardwon's own: they are undone like rows, and not shown.
INTERNAL = "@"
_KEYS_PER_QUERY = 500
_COLUMNS = sa.select(rows.c.key, rows.c.data, rows.c.marks).where(rows.c.table_name == sa.bindparam("table"))
_BY_KEY = Prepared(_COLUMNS.where(rows.c.key.in_(sa.bindparam("keys", expanding=True))), among="keys")
_IN_ORDER = Prepared(_COLUMNS.order_by(rows.c.id))
_PINNED = Prepared(_COLUMNS.where(rows.c.pinned).order_by(rows.c.id))

to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


@dataclass(frozen=True, slots=True)
class Row:
    data: dict[str, Any]
    pinned: frozenset[str] = frozenset()
    by_step: frozenset[str] = frozenset()
    origin: dict[str, Any] = field(default_factory=dict)
    # Why the owner corrected it.
    reason: str = ""

    def marks(self) -> dict[str, Any]:
        marks = {"pinned": sorted(self.pinned), "by_step": sorted(self.by_step), "origin": self.origin}
        return {name: value for name, value in (marks | {"reason": self.reason}).items() if value}

    @classmethod
    def of(cls, data: dict[str, Any], marks: dict[str, Any]) -> "Row":
        pinned, by_step = frozenset(marks.get("pinned", ())), frozenset(marks.get("by_step", ()))
        return cls(data, pinned, by_step, marks.get("origin", {}), marks.get("reason", ""))


def same(one: Any, other: Any) -> bool:
    """Equality of JSON values: Python alone would take true for 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(value, other[name]) for name, value in one.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def pack(row: Row | None) -> str | None:
    """One side of an edit, as history stores it."""
    return None if row is None else to_json({"data": row.data, **row.marks()})


def unpack(text: str | None) -> Row | None:
    if text is None:
        return None
    stored = json.loads(text)
    return Row.of(stored["data"], stored)


def fetch(connection: sa.Connection, table: str, keys: Iterable[str]) -> dict[str, Row]:
    wanted, found = list(keys), {}
    for start in range(0, len(wanted), _KEYS_PER_QUERY):
        chunk = wanted[start : start + _KEYS_PER_QUERY]
        for key, data, marks in _BY_KEY.each(connection, {"table": table, "keys": chunk}):
            found[key] = Row.of(json.loads(data), json.loads(marks))
    return found


def scan(connection: sa.Connection, table: str, *, pinned_only: bool = False) -> Iterator[tuple[str, Row]]:
    """A table's rows, oldest first."""
    query = _PINNED if pinned_only else _IN_ORDER
    with closing(query.each(connection, {"table": table})) as result:
        for key, data, marks in result:
            yield key, Row.of(json.loads(data), json.loads(marks))


def last_change(connection: sa.Connection, table: str) -> int:
    """The newest change that touched a table, or 0."""
    query = sa.select(sa.func.max(row_edits.c.change_id)).where(row_edits.c.table_name == table)
    return connection.scalar(query) or 0
