"""Statements that run for every item, compiled once.

SQLite answers one of these in a few microseconds, and SQLAlchemy spends ten times that around it. So on
SQLite, SQLAlchemy supplies the SQL and the conversions of each column's type, and the driver runs it. On
PostgreSQL the round trip is the cost, and the statement runs as any other.
"""

import sqlite3
from collections import namedtuple
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from functools import lru_cache
from typing import Any, cast

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from hardwon.ledger.spool import json_text

Statement = sa.Select[*tuple[Any, ...]] | sa.Insert | sa.Update | sa.Delete
Values = Mapping[str, Any]
Conversion = Callable[[Any], Any] | None
_SQLITE = sqlite.dialect(json_serializer=json_text)


def driver(connection: sa.Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


class Prepared:
    """Make it once, at the top of a module. Its rows are named tuples.

    `among` names the one parameter that is a list, for an IN. A column's `default=` is not applied.
    """

    def __init__(self, statement: Statement, *, among: str | None = None) -> None:
        self._statement, self._among = statement, among

    def each(self, connection: sa.Connection, values: Values) -> Generator[Any]:
        """A caller that may stop early closes this, since an open query keeps its snapshot."""
        if connection.dialect.name != "sqlite":
            with connection.execute(self._statement, values) as result:
                yield from result
            return
        compiled = self._compiled(values)
        with closing(driver(connection).execute(compiled.sql, compiled.arguments(values))) as cursor:
            yield from map(compiled.row, cursor)

    def first(self, connection: sa.Connection, values: Values) -> Any:
        with closing(self.each(connection, values)) as rows:
            return next(rows, None)

    def run(self, connection: sa.Connection, *rows: Values) -> None:
        """In a write transaction, once for each of the rows, which name the same values."""
        if connection.dialect.name != "sqlite":
            connection.execute(self._statement, rows)
            return
        compiled = self._compiled(rows[0])
        driver(connection).executemany(compiled.sql, map(compiled.arguments, rows))

    def insert(self, connection: sa.Connection, row: Values) -> int:
        """In a write transaction. Gives the new row's serial id."""
        if connection.dialect.name != "sqlite":
            key: Any = connection.execute(self._statement, row).inserted_primary_key
            return int(key[0])
        compiled = self._compiled(row)
        return cast(int, driver(connection).execute(compiled.sql, compiled.arguments(row)).lastrowid)

    def _compiled(self, values: Values) -> "_Compiled":
        length = len(values[self._among]) if self._among else 0
        return _compile(self._statement, tuple(values), self._among, length)


class _Compiled:
    """A statement as SQLite takes it. The SQL depends on which values are named, and on the list's length."""

    def __init__(self, statement: Statement, names: tuple[str, ...], among: str | None, length: int) -> None:
        compiled: Any = statement.compile(dialect=_SQLITE, column_keys=list(names))
        lists = {among: [""] * length} if among else {}
        self.sql: str = compiled.construct_expanded_state(dict.fromkeys(names) | lists).statement
        self._places: list[tuple[str, sa.BindParameter[Any], Conversion]] = []
        for name in compiled.positiontup:
            place = compiled.binds[name]
            self._places.append((name, place, place.type.dialect_impl(_SQLITE).bind_processor(_SQLITE)))
        columns: Any = statement.exported_columns
        self._row: Any = namedtuple("Row", columns.keys(), rename=True)  # type: ignore[misc]
        self._conversions: list[Conversion] = [
            column.type.dialect_impl(_SQLITE).result_processor(_SQLITE, None) for column in columns
        ]

    def arguments(self, values: Values) -> list[Any]:
        arguments: list[Any] = []
        for name, place, convert in self._places:
            value = values[name] if place.required else values.get(name, place.value)
            if place.expanding:
                arguments.extend(map(convert, value) if convert else value)
            else:
                arguments.append(convert(value) if convert else value)
        return arguments

    def row(self, stored: tuple[Any, ...]) -> Any:
        pairs = zip(self._conversions, stored, strict=True)
        return self._row._make(convert(value) if convert else value for convert, value in pairs)


_compile = lru_cache(maxsize=512)(_Compiled)
