"""The items that a step failed to answer, kept beside their table until someone answers them."""

import json
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from hardwon.errors import ConflictError
from hardwon.ledger import bookkeeping
from hardwon.ledger.change import Change
from hardwon.ledger.prepared import Prepared
from hardwon.ledger.rows import INTERNAL, fetch, to_json
from hardwon.ledger.schema import rows
from hardwon.tables.sql_json import Reader

_FORGET = Prepared(sa.delete(rows).filter_by(table_name=sa.bindparam("table"), key=sa.bindparam("name")))


@dataclass(frozen=True)
class Failure:
    step: str
    group: str
    # The item's key.
    item: str
    run: str
    error: str
    # The row that it would have been, without its answer.
    data: dict[str, Any]
    # That row's key, unless it depends on the answer.
    key: str | None

    @property
    def name(self) -> str:
        return name_of(self.step, self.group, self.item)


def name_of(step: str, group: str, item: str) -> str:
    return f"{to_json([step, group])}{item}"


def remember(connection: sa.Connection, table: str, failure: Failure) -> None:
    # An error may quote half a surrogate pair, which no database holds.
    error = failure.error.encode(errors="backslashreplace").decode()
    bookkeeping.put(connection, _beside(table), {failure.name: asdict(failure) | {"error": error}})


def forget(connection: sa.Connection, table: str, name: str) -> None:
    """For a step that has answered the item after all."""
    _FORGET.run(connection, {"table": _beside(table), "name": name})


def take(change: Change, table: str, names: Collection[str]) -> list[Failure]:
    """Removes them as part of the owner's change, so that an undo brings them back."""
    found = fetch(change.connection, _beside(table), names)
    if found.keys() != set(names):
        raise ConflictError("That item has been answered or dismissed since you saw it. Nothing was changed.")
    change.put_rows(_beside(table), [(name, row, None) for name, row in found.items()])
    return [Failure(**row.data) for row in found.values()]


def count(connection: sa.Connection, table: str) -> int:
    return connection.scalar(sa.select(sa.func.count()).where(*_open(connection, table))) or 0


def listed(
    connection: sa.Connection, table: str, offset: int = 0, limit: int | None = None
) -> Iterator[Failure]:
    """Oldest first."""
    query = sa.select(rows.c.data).where(*_open(connection, table)).order_by(rows.c.id)
    return (Failure(**json.loads(data)) for data in connection.scalars(query.offset(offset).limit(limit)))


def _open(connection: sa.Connection, table: str) -> list[sa.ColumnElement[bool]]:
    """Not those whose row the owner has brought in herself, with its answer, in some other way."""
    reader, own = Reader(connection), rows.alias("own").c
    key = reader.text_at(reader.document(rows.c.data), "key")
    is_answered = sa.exists().where(own.table_name == table, own.key == key, own.pinned).correlate(rows)
    return [rows.c.table_name == _beside(table), ~is_answered]


def _beside(table: str) -> str:
    return f"{INTERNAL}failed/{table}"
