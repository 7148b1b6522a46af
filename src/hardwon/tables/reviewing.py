"""Single rows under review: how one is shown, found again and corrected."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from hardwon.errors import ConflictError, InputError, did_you_mean, some
from hardwon.ledger.change import Change
from hardwon.ledger.rows import Row, fetch, same, to_json
from hardwon.tables import certainty, merge
from hardwon.tables.declarations import Table, item_name
from hardwon.tables.fields import Fields
from hardwon.tables.query import known_fields
from hardwon.tables.sql_filters import Selection
from hardwon.text.json_schema import text_of


def stored_rows(connection: sa.Connection, table: Table, keys: Collection[str]) -> dict[str, Row]:
    if not all(isinstance(key, str) and not re.search("[\0\ud800-\udfff]", key) for key in keys):
        raise InputError('A row is named by its "key" in a page of the table.')
    rows = fetch(connection, table.name, keys)
    if gone := [f"{key:.200}" for key in keys if key not in rows]:
        raise ConflictError(f'"{table.name}" has no row {some(gone)} now. Nothing was changed.')
    return rows


def as_shown(
    connection: sa.Connection, table: Table, shown: Mapping[str, Mapping[str, Any]], done: str
) -> dict[str, Row]:
    rows = stored_rows(connection, table, shown)
    for key, row in rows.items():
        if not same(row.data, dict(shown[key])):
            raise ConflictError(f"The row {item_name(key)} has changed since you saw it. Nothing was {done}.")
    return rows


def correctable(table: Table, field: str, value: Any) -> tuple[str, Any]:
    if field in table.key or (field == "group" and table.declared.per_group):
        raise InputError(f'"{field}" says which row of "{table.name}" this is, so it cannot be corrected.')
    [pair] = as_json({field: value}).items()
    return pair


def as_json(values: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return dict(json.loads(to_json([*values.items()]).encode()))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"A field must be given a JSON value: {error}.") from None


def edit(
    change: Change,
    fields: Fields,
    key: str,
    values: Mapping[str, Any],
    was: Mapping[str, Any],
    reason: str | None,
) -> None:
    """With no `reason`, the row keeps its own, unless a field that she had pinned is corrected again."""

    def stored() -> Row:
        return stored_rows(change.connection, fields.table, [key])[key]

    for name, value in values.items():
        row = stored()
        if not same(row.data.get(name), was.get(name)):
            now = text_of(row.data.get(name))
            raise ConflictError(
                f'"{name}" has changed since you saw it, to "{now:.100}". Nothing was changed.'
            )
        correct_field(change, fields, key, row, name, value, "")
    if reason is not None:
        merge.give_reason(change, fields.table, key, stored(), reason)


def correct_field(
    change: Change, fields: Fields, key: str, row: Row, field: str, value: Any, reason: str
) -> None:
    if field not in row.data:
        require_field(change.connection, fields.table, field, fields.answers)
    merge.correct(change, fields, key, row, field, value, reason)


def require_field(connection: sa.Connection, table: Table, field: str, answers: list[str]) -> None:
    known = [*known_fields(connection, table), *answers]
    if field not in known and not Selection(connection, table.name, {field: {"ne": None}}).exists():
        raise InputError(f'"{table.name}" has no field "{field:.100}".' + did_you_mean(field, known))


def for_review(key: str, row: Row, answers: list[str]) -> dict[str, Any]:
    sure, why = certainty.assess(row, answers)
    return {
        "key": key,
        "data": row.data,
        "pinned": sorted(row.pinned),
        "certainty": sure,
        "why": why,
        "reason": row.reason,
        "spot_check": "spot_check" in row.origin,
    }


def explained(row: Row) -> dict[str, Any]:
    reason = {merge.REASON: row.reason} if row.reason else {}
    return {**row.data, "_answered": row.origin or {"by": "owner"}, "_pinned": sorted(row.pinned), **reason}
