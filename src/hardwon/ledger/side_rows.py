"""Rows of hidden tables that have no history: no change writes them, so no undo brings one back."""

from typing import Any

import sqlalchemy as sa

from hardwon.ledger import schema
from hardwon.ledger.database import upsert
from hardwon.ledger.rows import INTERNAL, fetch, scan, to_json

Data = dict[str, Any]


def get(connection: sa.Connection, table: str, key: str) -> Data | None:
    row = fetch(connection, INTERNAL + table, [key]).get(key)
    return row.data if row else None


def every(connection: sa.Connection, table: str) -> dict[str, Data]:
    """By key, oldest first."""
    return {key: row.data for key, row in scan(connection, INTERNAL + table)}


def put(connection: sa.Connection, table: str, key: str, data: Data) -> None:
    row = {"table_name": INTERNAL + table, "key": key, "pinned": False, "data": to_json(data), "marks": "{}"}
    upsert(connection, schema.rows, ["table_name", "key"], row)


def remove(connection: sa.Connection, table: str, key: str) -> None:
    connection.execute(sa.delete(schema.rows).filter_by(table_name=INTERNAL + table, key=key))
