"""Finds a table's rows: by a filter, or by the keys that a person types."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError, some
from hardwon.ledger import schema
from hardwon.ledger.rows import Row, fetch, scan
from hardwon.tables import filters
from hardwon.tables.declarations import Table, key_of
from hardwon.text.json_schema import value_of
from hardwon.text.wording import counted


def select(
    connection: sa.Connection,
    table: Table,
    where: filters.Where | None = None,
    order_by: str | None = None,
    limit: int | None = None,
    group: str | None = None,
) -> list[Row]:
    found = matching(connection, table, where, group)
    if limit is not None and limit < 0:
        raise InputError("A limit cannot be negative.")
    if order_by:
        return filters.ordered(list(found), order_by, lambda row: row.data)[:limit]
    return list(islice(found, limit))


def matching(
    connection: sa.Connection, table: Table, where: filters.Where | None, group: str | None
) -> Iterator[Row]:
    """With a group, a per-group table gives that group's rows, unless the filter names "group"."""
    matches = filters.matcher(where)
    where = dict(where or {})
    if group and table.declared.per_group and "group" not in where:
        where["group"] = group
        matches = filters.matcher(where)
    return (row for row in _candidates(connection, table, where) if matches(row.data))


def sample(connection: sa.Connection, table: Table) -> list[sa.Row[str, str]]:
    """The key and data of the oldest and newest rows, which cost the same in a table of any size."""
    query = sa.select(schema.rows.c.key, schema.rows.c.data).filter_by(table_name=table.name).limit(20)
    return [
        row
        for order in (schema.rows.c.id, schema.rows.c.id.desc())
        for row in connection.execute(query.order_by(order))
    ]


def known_fields(connection: sa.Connection, table: Table) -> list[str]:
    """The fields that a table declares, then those that its rows have."""
    return fields_among(table, [json.loads(row.data) for row in sample(connection, table)])


def fields_among(table: Table, rows: Iterable[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys([*table.key, *table.schema.fields, *(name for row in rows for name in row)]))


def _candidates(connection: sa.Connection, table: Table, where: dict[str, Any]) -> Iterable[Row]:
    if table.key:
        with suppress(InputError):
            return fetch(connection, table.name, [key_of(table.key, where)]).values()
    return (row for _, row in scan(connection, table.name))


def by_keys(
    connection: sa.Connection, table: Table, keys: Sequence[Any], group: str | None
) -> dict[str, Row]:
    """The rows with these keys, all of which must be there. Without a group, a key must be in just one."""
    fields = table.declared.key
    if not fields:
        raise InputError(f'"{table.name}" has no key, so its rows cannot be named.')
    named = [dict(zip(fields, parts, strict=True)) for parts in _split(table, keys)]
    groups = [group]
    if table.key != fields and group is None:
        groups = list({row.data["group"] for _, row in scan(connection, table.name)})
    found: dict[str, Row] = {}
    missing = []
    for values in named:
        rows = fetch(connection, table.name, [key_of(table.key, {"group": one, **values}) for one in groups])
        if len(rows) > 1:
            among = some(sorted(json.loads(key)["group"] for key in rows))
            raise InputError(
                f"The key {key_of(fields, values)} is in the groups {among}. Choose one with --group."
            )
        if not rows:
            missing.append(key_of(fields, values))
        found |= rows
    if missing:
        raise InputError(f'"{table.name}" has no row {some(missing)}. Nothing was changed.')
    return found


def _split(table: Table, keys: Sequence[Any]) -> list[Sequence[Any]]:
    """A composite key comes as a list, a JSON list, "a,b", or one argument for each part."""
    fields = table.declared.key
    if len(fields) == 1:
        return [[key] for key in keys]
    parts: list[Any] = []
    for key in keys:
        value = value_of(key) if isinstance(key, str) else key
        parts += value if isinstance(value, list | tuple) else str(key).split(",")
    if len(parts) % len(fields):
        raise InputError(f'A key of "{table.name}" has {counted(len(fields), "part")}: {",".join(fields)}.')
    return [parts[start : start + len(fields)] for start in range(0, len(parts), len(fields))]
