"""Records of what happened outside, in hidden tables. No undo can take it back, so history omits them."""

import json
from typing import Any

import sqlalchemy as sa

from hardwon.ledger.database import upsert
from hardwon.ledger.rows import fetch, to_json
from hardwon.ledger.schema import rows

Record = dict[str, Any]


def get(connection: sa.Connection, table: str, key: str) -> Record | None:
    found = fetch(connection, table, [key]).get(key)
    return found.data if found else None


def put(connection: sa.Connection, table: str, records: dict[str, Record]) -> None:
    """A record that is there already keeps its place in the order."""
    stored = (
        {"table_name": table, "key": key, "data": to_json(record), "marks": "{}", "pinned": False}
        for key, record in records.items()
    )
    upsert(connection, rows, ["table_name", "key"], *stored)


def remove(connection: sa.Connection, table: str, key: str) -> None:
    connection.execute(sa.delete(rows).filter_by(table_name=table, key=key))


def clear(connection: sa.Connection, table: str) -> None:
    connection.execute(sa.delete(rows).filter_by(table_name=table))


def count(connection: sa.Connection, table: str) -> int:
    return connection.scalar(sa.select(sa.func.count()).where(rows.c.table_name == table)) or 0


def page(
    connection: sa.Connection, table: str, after: int = 0, most: int | None = None
) -> list[tuple[int, str, Record]]:
    """Records in the order in which they were added, each after its place in that order and its key."""
    query = sa.select(rows.c.id, rows.c.key, rows.c.data).where(rows.c.table_name == table, rows.c.id > after)
    found = connection.execute(query.order_by(rows.c.id).limit(most))
    return [(place, key, json.loads(data)) for place, key, data in found]
