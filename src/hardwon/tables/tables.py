"""The owner's way into the tables: `Workspace.tables` and the `db` commands."""

import builtins
import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import sqlalchemy as sa

from hardwon.errors import ConflictError, InputError, did_you_mean, some
from hardwon.layout import TABLES, copy_of
from hardwon.ledger import schema
from hardwon.ledger.change import EXTERNAL, OWNER, Change
from hardwon.ledger.disk import read_or_none
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import Row, fetch, same, to_json
from hardwon.progress import say
from hardwon.tables import certainty, copies, merge, paging
from hardwon.tables.choices import answer_fields, choices
from hardwon.tables.declarations import Table, find_table, parse_tables
from hardwon.tables.filters import Where
from hardwon.tables.query import by_keys, known_fields, sample, select
from hardwon.tables.row_files import RowFile, read_rows
from hardwon.tables.sql_filters import Selection
from hardwon.text.json_schema import Schema, text_of
from hardwon.text.reading import read_json


class PlanFacts(Protocol):
    """What the tables need to know of the plan, which lies in a layer above."""

    def default_group(self) -> str | None: ...

    def fields_of(self, table: str) -> list[str]: ...

    def answers_to(self, table: str) -> list[Schema]: ...


class Tables:
    def __init__(self, ledger: Ledger, plan: PlanFacts) -> None:
        self._ledger, self._plan = ledger, plan
        self._loaded: tuple[bytes | None, dict[str, Table]] = (None, {})

    def upsert(
        self,
        table: str,
        rows: Iterable[Mapping[str, Any]],
        *,
        confirm: bool = False,
        group: str | None = None,
        reason: str | None = None,
    ) -> dict[str, Any]:
        """Merge rows by key, as one durable change. `confirm` pins every field given.

        A row's "_reason", or else `reason`, says why it was corrected.
        """
        try:
            given = [rows] if isinstance(rows, Mapping) else rows
            plain = json.loads(to_json([dict(row) for row in given]).encode())
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"Rows must be objects of JSON values: {error}.") from None
        return self._upsert(self._table(table), RowFile(plain, (), False, []), confirm, group, reason)

    def upsert_file(
        self,
        table: str,
        path: str | Path,
        *,
        confirm: bool = False,
        group: str | None = None,
        reason: str | None = None,
    ) -> dict[str, Any]:
        """The same for the rows of a CSV, JSON or JSONL file."""
        found, path = self._table(table), Path(path)
        with self._ledger.database.read() as connection:
            fields = [*self._plan.fields_of(found.name), *known_fields(connection, found), merge.REASON]
        read = read_rows(path, fields=fields, required=found.declared.key)
        try:
            return self._upsert(found, read, confirm, group, reason, f" from {path.name}")
        except InputError as error:
            raise InputError(f"{path}: {error} Nothing was changed.") from None

    def query(
        self,
        table: str,
        where: Where | None = None,
        *,
        order_by: str | None = None,
        limit: int | None = None,
        explain: bool = False,
        spot_checks: bool = False,
    ) -> builtins.list[dict[str, Any]]:
        """The matching rows, oldest first. `explain` adds `_answered`, `_pinned` and any `_reason` to each.

        With `spot_checks`, only the rows that were drawn for review and still wait for it.
        """
        found = self._table(table)
        with self._ledger.database.read() as connection:
            rows = select(connection, found, where, order_by, None if spot_checks else limit)
        if spot_checks:
            answers = answer_fields(found, self._plan.answers_to(found.name))
            rows = [row for row in rows if "spot_check" in row.origin and certainty.waiting(row, answers)][
                :limit
            ]
        return [_explained(row) if explain else row.data for row in rows]

    def confirm(
        self, table: str, keys: Sequence[Any], *, fields: Sequence[str] = (), group: str | None = None
    ) -> dict[str, Any]:
        """Pin these rows as they are: no step overwrites them, and they serve as precedents."""
        return self._set_pins(table, keys, fields, group, pin=True)

    def release(
        self, table: str, keys: Sequence[Any], *, fields: Sequence[str] = (), group: str | None = None
    ) -> dict[str, Any]:
        """Lift the pins of these rows."""
        return self._set_pins(table, keys, fields, group, pin=False)

    def list(self) -> builtins.list[dict[str, Any]]:
        """Each declared table's name, number of rows, key and fields."""
        tables = self._declared()
        with self._ledger.database.read() as connection:
            sizes = paging.sizes(connection, [*tables])
            return [
                {
                    "name": name,
                    "rows": sizes[name],
                    "key": [*table.key],
                    "fields": known_fields(connection, table),
                }
                for name, table in tables.items()
            ]

    def page(
        self,
        table: str,
        where: Where | None = None,
        *,
        search: str = "",
        order_by: str | None = None,
        unconfirmed: bool = False,
        offset: int = 0,
        limit: int = 50,
    ) -> dict[str, Any]:
        """Up to 500 of the matching rows, for review. With no `order_by`, the least certain come first."""
        found = self._table(table)
        schemas = self._plan.answers_to(found.name)
        answers = answer_fields(found, schemas)
        with self._ledger.database.read() as connection:
            total, rows = paging.page(
                connection,
                found.name,
                where,
                search=search,
                order_by=order_by,
                answers=answers,
                unconfirmed=unconfirmed,
                offset=offset,
                limit=limit,
            )
            known = known_fields(connection, found)
        fields = [*dict.fromkeys([*known, *(name for row in rows.values() for name in row.data), *answers])]
        written = {name for row in rows.values() for name in row.by_step}
        return {
            "total": total,
            "key": [*found.key],
            "fields": fields,
            "answers": answers or [name for name in fields if name in written],
            "choices": choices(found, schemas),
            "rows": [_for_review(key, row, answers) for key, row in rows.items()],
        }

    def rows_by_key(self, table: str, keys: Sequence[str]) -> dict[str, dict[str, Any]]:
        """The rows with these stored keys, as a page has them."""
        found = self._table(table)
        answers = answer_fields(found, self._plan.answers_to(found.name))
        with self._ledger.database.read() as connection:
            rows = _stored(connection, found, keys)
        return {key: _for_review(key, row, answers) for key, row in rows.items()}

    def correct(
        self, table: str, key: str, field: str, value: Any, *, was: Any, reason: str = ""
    ) -> dict[str, Any]:
        """Set and pin one field of the row with this stored key, unless it no longer is what it `was`."""
        found = self._table(table)
        field, value = _correctable(found, field, value)
        schemas = self._plan.answers_to(found.name)
        with self._ledger.change(OWNER, f"Corrected {to_json(field)} in a row of {found.name}") as change:
            row = _stored(change.connection, found, [key])[key]
            if not same(row.data.get(field), was):
                now = text_of(row.data.get(field))
                raise ConflictError(
                    f'"{field}" has changed since you saw it, to "{now:.100}". Nothing was changed.'
                )
            _correct(change, found, key, row, field, value, schemas, reason)
        return {"change": change.id}

    def correct_row(
        self, table: str, key: Any, values: Mapping[str, Any], *, reason: str = "", group: str | None = None
    ) -> dict[str, Any]:
        """Correct and pin these fields of the row with this key. Each is held to the step's choices."""
        found = self._table(table)
        schemas = self._plan.answers_to(found.name)
        with self._ledger.change(OWNER, f"Corrected a row of {found.name}") as change:
            stored_keys = list(by_keys(change.connection, found, [key], group))
            if len(stored_keys) > 1:
                raise InputError(f'Several groups have the row "{key}". Name one with --group.')
            for field, value in values.items():
                row = _stored(change.connection, found, stored_keys)[stored_keys[0]]
                _correct(
                    change, found, stored_keys[0], row, *_correctable(found, field, value), schemas, reason
                )
        return {"change": change.id}

    def confirm_rows(self, table: str, shown: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        """Pin the rows with these stored keys, if each still is as it was shown."""
        found = self._table(table)
        with self._ledger.change(OWNER, f"Confirmed rows of {found.name}") as change:
            rows = _stored(change.connection, found, shown)
            for key, row in rows.items():
                if not same(row.data, dict(shown[key])):
                    raise ConflictError(f"The row {key} has changed since you saw it. Nothing was confirmed.")
            count = merge.set_pins(change, found, rows, (), pin=True)
        return {"change": change.id, "rows": count}

    def release_rows(self, table: str, keys: Iterable[str]) -> dict[str, Any]:
        """Lift the pins of the rows with these stored keys."""
        found = self._table(table)
        with self._ledger.change(OWNER, f"Released rows of {found.name}") as change:
            rows = _stored(change.connection, found, [keys] if isinstance(keys, str) else [*keys])
            count = merge.set_pins(change, found, rows, (), pin=False)
        return {"change": change.id, "rows": count}

    def refresh_copies(self) -> builtins.list[str]:
        """Bring each `db/<table>.json` and `db/README.md` up to date. Gives the copies' paths."""
        tables = self._declared()
        copies.refresh(self._ledger, tables)
        return [copy_of(name) for name in tables]

    def _upsert(
        self,
        table: Table,
        read: RowFile,
        confirm: bool,
        group: str | None,
        reason: str | None,
        source: str = "",
    ) -> dict[str, Any]:
        if table.declared.per_group:
            group = group or self._plan.default_group()
        with self._ledger.change(
            OWNER, reason or f"{'Confirmed' if confirm else 'Upserted'} {table.name}{source}"
        ) as change:
            merged = merge.write_as_owner(
                change,
                table,
                read.rows,
                group,
                confirm=confirm,
                places=read.places,
                is_text=read.is_text,
                reason=(reason or "")[:1000],
            )
        return {"change": change.id, **vars(merged), "notices": read.notices + merged.notices}

    def _set_pins(
        self, table: str, keys: Sequence[Any], fields: Sequence[str], group: str | None, pin: bool
    ) -> dict[str, Any]:
        found = self._table(table)
        with self._ledger.change(
            OWNER, f"{'Confirmed' if pin else 'Released'} rows of {found.name}"
        ) as change:
            rows = by_keys(change.connection, found, [keys] if isinstance(keys, str) else keys, group)
            count = merge.set_pins(change, found, rows, fields, pin)
        return {"change": change.id, "rows": count}

    def _table(self, name: str) -> Table:
        return find_table(self._declared(), name)

    def _declared(self) -> dict[str, Table]:
        """The declarations as they are on disk now, with the stored rows brought in line."""
        path = self._ledger.root / TABLES
        content = read_or_none(path)
        if content != self._loaded[0]:
            tables = {} if content is None else parse_tables(read_json(path, TABLES))
            adopted = copies.derived_files(self._ledger)
            for table in tables.values():
                self._rekey(table)
                if copy_of(table.name) not in adopted:
                    self._import_first_file(table)
            self._loaded = (content, tables)
        return self._loaded[1]

    def _rekey(self, table: Table) -> None:
        with self._ledger.database.read() as connection:
            if all(merge.is_stored_by(table, row.key) for row in sample(connection, table)):
                return
        with self._ledger.change(EXTERNAL, f"The key of {table.name} changed in {TABLES}") as change:
            merge.rekey(change, table)

    def _import_first_file(self, table: Table) -> None:
        path = copy_of(table.name)
        with self._ledger.change(EXTERNAL, f"Imported {path} when its table was declared") as change:
            if change.connection.scalar(sa.select(schema.copies.c.path).filter_by(path=path)):
                return
            content = read_or_none(self._ledger.root / path)
            if content and content.strip():
                read = read_rows(self._ledger.root / path, label=path)
                try:
                    merge.write_as_owner(
                        change, table, read.rows, self._plan.default_group(), places=read.places
                    )
                except InputError as error:
                    raise InputError(f"{path} cannot be imported into its new table: {error}") from None
            copies.adopt(change.connection, path, content)
        if change.id:
            say(f'Imported {len(read.rows):,} rows from {path} into the new table "{table.name}".')


def _stored(connection: sa.Connection, table: Table, keys: Collection[str]) -> dict[str, Row]:
    if not all(isinstance(key, str) and not re.search("[\0\ud800-\udfff]", key) for key in keys):
        raise InputError('A row is named by its "key" in a page of the table.')
    rows = fetch(connection, table.name, keys)
    if gone := [f"{key:.200}" for key in keys if key not in rows]:
        raise ConflictError(f'"{table.name}" has no row {some(gone)} now. Nothing was changed.')
    return rows


def _correctable(table: Table, field: str, value: Any) -> tuple[str, Any]:
    if field in table.key or (field == "group" and table.declared.per_group):
        raise InputError(f'"{field}" says which row of "{table.name}" this is, so it cannot be corrected.')
    try:
        field, value = json.loads(to_json([field, value]).encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"A correction must be a JSON value: {error}.") from None
    return field, value


def _correct(
    change: Change,
    table: Table,
    key: str,
    row: Row,
    field: str,
    value: Any,
    schemas: list[Schema],
    reason: str,
) -> None:
    if field not in row.data:
        _require_field(change.connection, table, field, answer_fields(table, schemas))
    merge.correct(change, table, key, row, field, value, schemas, reason)


def _require_field(connection: sa.Connection, table: Table, field: str, answers: list[str]) -> None:
    known = [*known_fields(connection, table), *answers]
    if field not in known and not Selection(connection, table.name, {field: {"ne": None}}).count():
        raise InputError(f'"{table.name}" has no field "{field:.100}".' + did_you_mean(field, known))


def _for_review(key: str, row: Row, answers: list[str]) -> dict[str, Any]:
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


def _explained(row: Row) -> dict[str, Any]:
    reason = {merge.REASON: row.reason} if row.reason else {}
    return {**row.data, "_answered": row.origin or {"by": "owner"}, "_pinned": sorted(row.pinned), **reason}
