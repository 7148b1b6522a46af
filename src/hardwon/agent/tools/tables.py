"""The tools for tables."""

from typing import Any

from pydantic import Field

from hardwon.agent.task import Unit
from hardwon.agent.tools.bench import Bench, Result, Tool
from hardwon.errors import InputError, RefusedError
from hardwon.ledger.rows import to_json
from hardwon.plan.steps import Step
from hardwon.run.commit import apply_stage, author
from hardwon.run.receipts import for_each_of
from hardwon.tables.declarations import Table, find_table
from hardwon.tables.query import select


class DbQuery(Tool):
    """Read rows. where is {field: value} or {field: {"ne"|"gt"|"gte"|"lt"|"lte"|"in"|"missing": value}}.
    order_by is "field", or "-field" for largest first."""

    name = "db_query"
    table: str
    where: dict[str, Any] | None = None
    order_by: str | None = None
    limit: int | None = Field(default=None, ge=1)

    def run(self, bench: Bench) -> Result:
        unit, ledger = bench.unit, bench.unit.run.ledger
        table, limit = _table(unit, self.table), self.limit or 100
        asked = (table, self.where, self.order_by, limit + 1, unit.plan.group)
        if staged := _staged(bench, table):
            with ledger.rehearsal(author(unit)) as change:
                apply_stage(change, unit, staged, bench.work)
                rows = select(change.connection, *asked)
        else:
            with ledger.database.read() as connection:
                rows = select(connection, *asked)
        more = (
            f"\nMore than these {limit} rows match. Narrow the filter, or raise limit."
            if rows[limit:]
            else ""
        )
        return {"text": to_json([row.data for row in rows[:limit]]) + more}


class DbUpsert(Tool):
    """Save rows to a table, merged by its key. They are kept if the step passes."""

    name = "db_upsert"
    table: str
    rows: list[dict[str, Any]]

    def run(self, bench: Bench) -> Result:
        unit = bench.unit
        table = _table(unit, self.table)
        if table.name not in unit.grant.writable_tables:
            raise RefusedError(
                f'Step "{unit.step.id}" may write only {", ".join(unit.grant.writable_tables)}.'
            )
        if table.declared.merge == "replace" and for_each_of(unit.step):
            raise RefusedError(f'"{table.name}" is replaced as a whole, which one item cannot do.')
        edit = {"table": table.name, "rows": self.rows}
        with unit.run.ledger.rehearsal(author(unit)) as change:
            apply_stage(change, unit, _staged(bench, table), bench.work)
            try:
                notices = apply_stage(change, unit, [edit], bench.work)
            except InputError:
                if table.name in unit.grant.readable_tables:
                    raise
                # A verdict on the merged row could quote stored values, which this step may not read.
                raise RefusedError(
                    f'The rows do not fit the key or the row_schema of "{table.name}".'
                ) from None
        return {
            "text": " ".join([f'Staged {len(self.rows):,} rows for "{table.name}".', *notices]),
            "edits": [edit],
        }


def _table(unit: Unit[Step], name: str) -> Table:
    return find_table(unit.plan.workflow.tables, name)


def _staged(bench: Bench, table: Table) -> list[dict[str, Any]]:
    return [edit for edit in bench.work.stage if edit.get("table") == table.name]
