"""Copies all of Hardwon's tables from one database to another, of either kind."""

import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from hardwon.errors import HardwonError
from hardwon.ledger import schema
from hardwon.ledger.backup import copy_into
from hardwon.ledger.database import SQLITE_FILE, Database

_ROWS_AT_A_TIME = 2000


def copy_tables(source: sa.Connection, target: sa.Connection) -> None:
    """Into empty tables, in the target's transaction. Each table's rows are counted there."""
    for table in schema.metadata.sorted_tables:
        copied = 0
        rows = source.execute(
            sa.select(table).order_by(*table.primary_key).execution_options(stream_results=True)
        )
        for chunk in rows.mappings().partitions(_ROWS_AT_A_TIME):
            target.execute(sa.insert(table), [dict(row) for row in chunk])
            copied += len(chunk)
        if target.scalar(sa.select(sa.func.count()).select_from(table)) != copied:
            raise HardwonError(f"The copy of {table.name} is not whole. Nothing was changed.")
        serial = table.autoincrement_column
        if target.dialect.name == "postgresql" and serial is not None and copied:
            sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))


def as_sqlite(locked: sa.Connection, root: Path, folder: Path) -> Path:
    """A checked copy of the database that this connection has locked, as `folder`'s own SQLite file."""
    file = folder / SQLITE_FILE
    if locked.dialect.name == "sqlite":
        # Page by page, so that the user's own tables come too.
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file)) as copy:
            copy_into(copy, root / SQLITE_FILE)
    else:
        with closing(Database(folder)) as database, database.write() as target:
            copy_tables(locked, target)
    return file
