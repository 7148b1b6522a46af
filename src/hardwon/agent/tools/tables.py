"""The tools for tables."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from hardwon.agent.staged_rows import author_of, merge_rows
from hardwon.agent.task import Task
from hardwon.agent.tools.context import Result, StepContext, Tool
from hardwon.errors import InputError, RefusedError
from hardwon.ledger.rows import to_json
from hardwon.plan.steps import Step
from hardwon.tables.declarations import Table, find_table
from hardwon.tables.query import fields_among, sample, select
from hardwon.text.wording import counted


class DbQuery(Tool):
    """Read rows. where is like {"colour": "red"} or {"size": {"gt": 5}}.
    Its tests are ne, gt, gte, lt, lte, in, missing and contains.
    order_by is like "size", or "-size" for largest first."""

    name = "db_query"
    read_only = True
    table: str
    where: dict[str, Any] | None = None
    order_by: str | None = None
    limit: int | None = Field(default=None, ge=1)

    def run(self, context: StepContext) -> Result:
        task, ledger = context.task, context.task.run.ledger
        table, limit = _table(task, self.table), self.limit or 100
        asked = (table, self.where, self.order_by, limit + 1, task.plan.group)
        if staged := _staged(context, table):
            with ledger.rehearsal(author_of(task)) as change:
                merge_rows(change, task, staged, context.stage.since, {})
                rows = select(change.connection, *asked)
        else:
            with ledger.database.read() as connection:
                rows = select(connection, *asked)
        rows = [row for row in rows if not context.is_hidden(table, row.data)]
        if self.where and not rows:
            return {"text": "\n".join(["[]", *_likely_slips(context, table, self.where)])}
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

    def run(self, context: StepContext) -> Result:
        task = context.task
        table = _table(task, self.table)
        if table.name not in task.grant.writable_tables:
            raise RefusedError(
                f'Step "{task.step.id}" may write only {", ".join(task.grant.writable_tables)}.'
            )
        if table.declared.merge == "replace" and task.for_each:
            raise RefusedError(f'"{table.name}" is replaced as a whole, which one item cannot do.')
        edit = {"table": table.name, "rows": self.rows}
        with task.run.ledger.rehearsal(author_of(task)) as change:
            merge_rows(change, task, _staged(context, table), context.stage.since, {})
            try:
                notices = merge_rows(change, task, [edit], context.stage.since, {})
            except InputError:
                if table.name in task.grant.readable_tables:
                    raise
                # A verdict on the merged row could quote stored values, which this step may not read.
                raise RefusedError(
                    f'The rows do not fit the key or the row_schema of "{table.name}".'
                ) from None
        return {
            "text": " ".join([f'Staged {counted(len(self.rows), "row")} for "{table.name}".', *notices]),
            "edits": [edit],
        }


def _likely_slips(context: StepContext, table: Table, where: dict[str, Any]) -> Iterator[str]:
    """Why a filter may have found nothing. Told only that, a model takes the row not to exist."""
    group = context.task.plan.group
    with context.task.run.ledger.database.read() as connection:
        rows = [json.loads(row.data) for row in sample(connection, table)]
        fields = fields_among(table, rows)
        unknown = [name for name in where if name not in fields]
        if unknown and rows:
            yield f"{to_json(unknown[0])} is not among the usual fields, which are {', '.join(fields)}."
        own = [row for row in rows if not table.declared.per_group or row.get("group") == group]
        for name, value in where.items():
            stored = [row[name] for row in own if name in row and not context.is_hidden(table, row)]
            if type(value) in (int, float) and stored and all(isinstance(one, str) for one in stored):
                yield f"{to_json(name)} holds text, such as {to_json(stored[0][:60])}."
        key = table.declared.key
        if len(key) != 1 or key[0] in where:
            return
        for value in where.values():
            by_key = {key[0]: value}
            named = select(connection, table, by_key, group=group) if isinstance(value, str) else []
            if any(not context.is_hidden(table, row.data) for row in named):
                yield f"{to_json(value)} is a row's {key[0]}. To read that row, use where {to_json(by_key)}."


def _table(task: Task[Step], name: str) -> Table:
    return find_table(task.plan.workflow.tables, name)


def _staged(context: StepContext, table: Table) -> list[dict[str, Any]]:
    return [edit for edit in context.stage.edits if edit.get("table") == table.name]
