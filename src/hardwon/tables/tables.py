"""The owner's way into the tables: `Workspace.tables` and the `db` commands."""

import builtins
import json
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from hardwon.errors import InputError
from hardwon.layout import copy_of
from hardwon.ledger.change import OWNER
from hardwon.ledger.disk import digest_of_file
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import last_change, to_json
from hardwon.progress import say
from hardwon.tables import by_hand, copies, exporting, failed, merge, paging, reviewing
from hardwon.tables.declarations import Table, find_table, item_name
from hardwon.tables.declared import Declared
from hardwon.tables.fields import Fields
from hardwon.tables.filters import Where
from hardwon.tables.importing import Request, Source, import_rows
from hardwon.tables.paging import Subset
from hardwon.tables.query import by_keys, known_fields, select
from hardwon.tables.row_files import RowFile, read_rows
from hardwon.tables.uploads import uploaded
from hardwon.tables.workbook import stamp_of
from hardwon.text.wording import counted

if TYPE_CHECKING:
    from hardwon.tables.page_index import PageIndex


class PlanFacts(Protocol):
    """What the tables need to know of the plan, which lies in a layer above."""

    def default_group(self) -> str | None: ...

    def fields_of(self, table: str) -> list[str]: ...

    def fields_of_table(self, table: Table) -> Fields: ...


class Tables:
    def __init__(self, ledger: Ledger, plan: PlanFacts) -> None:
        self._ledger, self._plan = ledger, plan
        self._declared = Declared(ledger, plan.default_group)
        self._indexes: dict[str, PageIndex] = {}

    def upsert(
        self,
        table: str,
        rows: Iterable[Mapping[str, Any]],
        *,
        confirm: bool = False,
        group: str | None = None,
        reason: str | None = None,
    ) -> dict[str, Any]:
        """Merge rows by key, as one durable change. `confirm` pins the answers given.

        A row's "_reason", or else `reason`, says why it was corrected.
        """
        try:
            given = [rows] if isinstance(rows, Mapping) else rows
            plain = json.loads(to_json([dict(row) for row in given]).encode())
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"Rows must be objects of JSON values: {error}.") from None
        request = Request(confirm, group, reason or "")
        return self._import(self._fields(table), RowFile(plain, (), False, []), request)

    def upsert_file(
        self,
        table: str,
        path: str | Path,
        *,
        confirm: bool = False,
        group: str | None = None,
        reason: str | None = None,
        force: bool = False,
        sheet: str | None = None,
        dry_run: bool = False,
    ) -> dict[str, Any]:
        """The same for a sheet or a file of rows. Of an edited export it takes the edits, and nothing else.

        It counts the rows "confirmed" and "corrected", and lists the "corrections", the cells "ignored" and
        the rows "refused". `force` takes every key and cell as it is written.
        """
        path, request = Path(path), Request(confirm, group, reason or "", force, sheet)
        return self._import_file(table, path, str(path), str(path.resolve()), request, dry_run)

    def upsert_bytes(
        self,
        table: str,
        name: str,
        content: bytes,
        *,
        confirm: bool = False,
        group: str | None = None,
        reason: str | None = None,
        force: bool = False,
        sheet: str | None = None,
        dry_run: bool = False,
    ) -> dict[str, Any]:
        """`upsert_file` for an upload, whose `name` tells its format."""
        with uploaded(name, content) as path:
            request = Request(confirm, group, reason or "", force, sheet)
            return self._import_file(table, path, name, None, request, dry_run)

    def export(
        self,
        table: str,
        path: str | Path,
        *,
        where: Where | None = None,
        format: str | None = None,
        spot_checks: bool = False,
        force: bool = False,
    ) -> dict[str, Any]:
        """Write the matching rows as .xlsx, .csv, .tsv, .json or .jsonl.

        Raises ConflictError, unless `force`, where the file holds edits that were not imported.
        """
        fields, path = self._fields(table), Path(path)
        subset = Subset(where, spot_checks=spot_checks)
        made = exporting.render(self._ledger, fields, format or exporting.format_of(path), subset)
        exporting.save(self._ledger, fields.table.name, made, path, force)
        return {"files": [str(path)], "rows": len(made.rows), "notices": made.notices}

    def export_bytes(
        self,
        table: str,
        format: str = "xlsx",
        *,
        where: Where | None = None,
        spot_checks: bool = False,
        search: str = "",
        unconfirmed: bool = False,
        keys: Sequence[str] | None = None,
    ) -> bytes:
        """`export` for a download, of the rows that `page` gives for the same arguments."""
        fields = self._fields(table)
        made = exporting.render(
            self._ledger, fields, format, Subset(where, search, unconfirmed, spot_checks, keys)
        )
        exporting.save(self._ledger, fields.table.name, made, None)
        for notice in made.notices:
            say(notice)
        return made.content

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
            rows = exporting.waiting_spot_checks(rows, self._fields(table))[:limit]
        return [reviewing.explained(row) if explain else row.data for row in rows]

    def confirm(
        self, table: str, keys: Sequence[Any], *, fields: Sequence[str] = (), group: str | None = None
    ) -> dict[str, Any]:
        """Pin these rows' answers as they are: no step overwrites them, and they serve as precedents."""
        return self._set_pins(table, keys, fields, group, pin=True)

    def release(
        self, table: str, keys: Sequence[Any], *, fields: Sequence[str] = (), group: str | None = None
    ) -> dict[str, Any]:
        """Lift the pins of these rows."""
        return self._set_pins(table, keys, fields, group, pin=False)

    def list(self) -> builtins.list[dict[str, Any]]:
        """Each declared table's name, number of rows, key and fields."""
        tables = self._declared.tables()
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
        spot_checks: bool = False,
        keys: Sequence[str] | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> dict[str, Any]:
        """Up to 500 of the matching rows, for review. With no `order_by`, the least certain come first.

        `keys` are stored keys, as a page gives them.
        """
        from hardwon.tables.page_index import PageIndex

        of_table = self._fields(table)
        found, answers = of_table.table, of_table.answers
        subset = Subset(where, search, unconfirmed, spot_checks, keys)
        span = paging.span_of(subset, order_by, offset, limit)
        index = self._indexes.setdefault(found.name, PageIndex())
        with self._ledger.database.read() as connection:
            version = last_change(connection, found.name)
            indexed = index.page(connection, found, answers, subset, order_by, span)
            total, shown = indexed or paging.page(connection, found.name, subset, order_by, answers, span)
            rows = dict(paging.rows_of(connection, found.name, shown))
            known = known_fields(connection, found)
        fields = [*dict.fromkeys([*known, *(name for row in rows.values() for name in row.data), *answers])]
        written = {name for row in rows.values() for name in row.by_step}
        return {
            "total": total,
            "version": version,
            "key": [*found.key],
            "fields": fields,
            "answers": answers or [name for name in fields if name in written],
            "choices": of_table.choices,
            "list_choices": of_table.list_choices,
            "rows": [reviewing.for_review(key, row, answers) for key, row in rows.items()],
        }

    def version(self, table: str) -> int:
        """The newest change to its rows."""
        found = self._table(table)
        with self._ledger.database.read() as connection:
            return last_change(connection, found.name)

    def rows_by_key(self, table: str, keys: Sequence[str]) -> dict[str, dict[str, Any]]:
        """The rows with these stored keys, as a page has them."""
        found = self._table(table)
        answers = self._fields(table).answers
        with self._ledger.database.read() as connection:
            rows = reviewing.stored_rows(connection, found, keys)
        return {key: reviewing.for_review(key, row, answers) for key, row in rows.items()}

    def correct(
        self, table: str, key: str, field: str, value: Any, *, was: Any, reason: str = ""
    ) -> dict[str, Any]:
        """Set and pin one field of the row with this stored key, unless it no longer is what it `was`."""
        return self.edit_row(table, key, {field: value}, was={field: was}, reason=reason or None)

    def edit_row(
        self,
        table: str,
        key: str,
        values: Mapping[str, Any],
        *,
        was: Mapping[str, Any],
        reason: str | None = None,
    ) -> dict[str, Any]:
        """`correct` for any number of fields. A `reason` alone is given to the row's earlier correction."""
        fields = self._fields(table)
        found = fields.table
        values = dict(reviewing.correctable(found, name, value) for name, value in values.items())
        what = f"Corrected {', '.join(map(to_json, values))} in" if values else "Gave a reason to"
        with self._ledger.change(OWNER, f"{what} a row of {found.name}") as change:
            reviewing.edit(change, fields, key, values, was, reason)
        return {"change": change.id}

    def correct_row(
        self, table: str, key: Any, values: Mapping[str, Any], *, reason: str = "", group: str | None = None
    ) -> dict[str, Any]:
        """Correct and pin these fields of the row with this key. Each is held to the step's choices."""
        found = self._table(table)
        fields = self._plan.fields_of_table(found)
        with self._ledger.change(OWNER, f"Corrected a row of {found.name}") as change:
            stored_keys = list(by_keys(change.connection, found, [key], group))
            if len(stored_keys) > 1:
                raise InputError(f'Several groups have the row "{key}". Name one with --group.')
            for field, value in values.items():
                row = reviewing.stored_rows(change.connection, found, stored_keys)[stored_keys[0]]
                reviewing.correct_field(
                    change, fields, stored_keys[0], row, *reviewing.correctable(found, field, value), reason
                )
        return {"change": change.id}

    def confirm_rows(self, table: str, shown: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        """Pin the rows with these stored keys, if each still is as it was shown."""
        found, confirmable = self._table(table), self._fields(table).confirmable
        with self._ledger.change(OWNER, f"Confirmed rows of {found.name}") as change:
            rows = reviewing.as_shown(change.connection, found, shown, "confirmed")
            count = merge.set_pins(change, found, rows, (), pin=True, confirmable=confirmable)
        return {"change": change.id, "rows": count}

    def release_rows(self, table: str, keys: Iterable[str]) -> dict[str, Any]:
        """Lift the pins of the rows with these stored keys."""
        found = self._table(table)
        with self._ledger.change(OWNER, f"Released rows of {found.name}") as change:
            rows = reviewing.stored_rows(
                change.connection, found, [keys] if isinstance(keys, str) else [*keys]
            )
            count = merge.set_pins(change, found, rows, (), pin=False)
        return {"change": change.id, "rows": count}

    def add_row(self, table: str, cells: Mapping[str, Any], *, group: str | None = None) -> dict[str, Any]:
        """Add one row, whose key must be new. Text is typed as a sheet's is, and its answers are pinned."""
        fields = self._fields(table)
        with self._ledger.change(OWNER, f"Added a row to {fields.table.name}") as change:
            key = by_hand.add(change, fields, reviewing.as_json(cells), group or self._plan.default_group())
        return {"change": change.id, "key": key}

    def delete_rows(self, table: str, shown: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        """Remove the rows with these stored keys, if each still is as it was shown."""
        found = self._table(table)
        with self._ledger.change(OWNER, f"Deleted {counted(len(shown), 'row')} of {found.name}") as change:
            rows = reviewing.as_shown(change.connection, found, shown, "deleted")
            change.put_rows(found.name, [(key, row, None) for key, row in rows.items()])
        return {"change": change.id, "rows": len(rows)}

    def failed(self, table: str, *, offset: int = 0, limit: int = 50) -> dict[str, Any]:
        """The "total" of the items that a step failed to answer and nobody has since, and a page of them."""
        found = self._table(table)
        paging.span_of(Subset(), None, offset, limit)
        with self._ledger.database.read() as connection:
            items = [
                {**vars(one), "id": one.name, "item": item_name(one.item)}
                for one in failed.listed(connection, found.name, offset, limit)
            ]
            return {"total": failed.count(connection, found.name), "items": items}

    def failures(self) -> dict[str, int]:
        """How many failed items each table has."""
        tables = self._declared.tables()
        with self._ledger.database.read() as connection:
            return {name: failed.count(connection, name) for name in tables}

    def answer_failed(self, table: str, item: str, cells: Mapping[str, Any]) -> dict[str, Any]:
        """Save the failed item with this "id" as a row, with the owner's answer."""
        fields = self._fields(table)
        with self._ledger.change(OWNER, f"Answered a failed item of {fields.table.name}") as change:
            key = by_hand.answer(change, fields, item, reviewing.as_json(cells))
        return {"change": change.id, "key": key}

    def dismiss_failed(self, table: str, items: Sequence[str]) -> dict[str, Any]:
        """Stop listing these failed items. A run still tries any that is in its source."""
        found = self._table(table)
        with self._ledger.change(
            OWNER, f"Dismissed {counted(len(items), 'failed item')} of {found.name}"
        ) as change:
            failed.take(change, found.name, items)
        return {"change": change.id}

    def check_fields(self, table: str, names: Iterable[str]) -> None:
        """Raises InputError for a name that is no field of the table."""
        fields = self._fields(table)
        with self._ledger.database.read() as connection:
            for name in names:
                reviewing.require_field(connection, fields.table, name, fields.answers)

    def refresh_copies(self) -> builtins.list[str]:
        """Bring each `db/<table>.json` and `db/README.md` up to date. Gives the copies' paths."""
        tables = self._declared.tables()
        copies.refresh(self._ledger, tables)
        return [copy_of(name) for name in tables]

    def _import_file(
        self, table: str, path: Path, label: str, known_as: str | None, request: Request, dry_run: bool
    ) -> dict[str, Any]:
        fields = self._fields(table)
        found = fields.table
        with self._ledger.database.read() as connection:
            names = [*self._plan.fields_of(found.name), *known_fields(connection, found), merge.REASON]
        started = time.time_ns()
        read = read_rows(path, fields=names, required=found.declared.key, label=label, sheet=request.sheet)
        digest = digest_of_file(path)
        # If it was saved again meanwhile, it may hold edits that were not read.
        is_steady = not started < path.stat().st_ctime_ns <= time.time_ns()
        source = Source(Path(label).name, known_as, digest if is_steady else None, stamp_of(path, found.name))
        try:
            return self._import(fields, read, request, source, dry_run)
        except InputError as error:
            raise InputError(f"{label}: {error} Nothing was changed.") from None

    def _import(
        self,
        fields: Fields,
        read: RowFile,
        request: Request,
        source: Source | None = None,
        dry_run: bool = False,
    ) -> dict[str, Any]:
        if fields.table.declared.per_group:
            request = replace(request, group=request.group or self._plan.default_group())
        what = f"{'Confirmed' if request.confirm else 'Upserted'} {fields.table.name}"
        reason = request.reason or (f"{what} from {source.name}" if source else what)
        with self._ledger.rehearsal(OWNER) if dry_run else self._ledger.change(OWNER, reason) as change:
            account = import_rows(change, fields, read, request, source)
        return {"change": change.id, **account}

    def _set_pins(
        self, table: str, keys: Sequence[Any], fields: Sequence[str], group: str | None, pin: bool
    ) -> dict[str, Any]:
        found, confirmable = self._table(table), self._fields(table).confirmable
        with self._ledger.change(
            OWNER, f"{'Confirmed' if pin else 'Released'} rows of {found.name}"
        ) as change:
            rows = by_keys(change.connection, found, [keys] if isinstance(keys, str) else keys, group)
            count = merge.set_pins(change, found, rows, fields, pin, confirmable)
        return {"change": change.id, "rows": count}

    def _fields(self, name: str) -> Fields:
        return self._plan.fields_of_table(self._table(name))

    def _table(self, name: str) -> Table:
        return find_table(self._declared.tables(), name)
