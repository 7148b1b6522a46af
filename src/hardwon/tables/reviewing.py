"""Single rows under review: how one is shown, found again and corrected."""

import json
import re
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from hardwon.errors import ConflictError, InputError, did_you_mean, some
from hardwon.ledger.change import Change
from hardwon.ledger.rows import Row, fetch, to_json
from hardwon.tables import certainty, merge
from hardwon.tables.declarations import Table
from hardwon.tables.fields import Fields
from hardwon.tables.query import known_fields
from hardwon.tables.sql_filters import Selection


def stored_rows(connection: sa.Connection, table: Table, keys: Collection[str]) -> dict[str, Row]:
    if not all(isinstance(key, str) and not re.search("[\0\ud800-\udfff]", key) for key in keys):
        raise InputError('A row is named by its "key" in a page of the table.')
    rows = fetch(connection, table.name, keys)
    if gone := [f"{key:.200}" for key in keys if key not in rows]:
        raise ConflictError(f'"{table.name}" has no row {some(gone)} now. Nothing was changed.')
    return rows


def correctable(table: Table, field: str, value: Any) -> tuple[str, Any]:
    if field in table.key or (field == "group" and table.declared.per_group):
        raise InputError(f'"{field}" says which row of "{table.name}" this is, so it cannot be corrected.')
    try:
        field, value = json.loads(to_json([field, value]).encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"A correction must be a JSON value: {error}.") from None
    return field, value


def correct_field(
    change: Change, fields: Fields, key: str, row: Row, field: str, value: Any, reason: str
) -> None:
    if field not in row.data:
        _require_field(change.connection, fields.table, field, fields.answers)
    merge.correct(change, fields, key, row, field, value, reason)


def _require_field(connection: sa.Connection, table: Table, field: str, answers: list[str]) -> None:
    known = [*known_fields(connection, table), *answers]
    if field not in known and not Selection(connection, table.name, {field: {"ne": None}}).count():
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
