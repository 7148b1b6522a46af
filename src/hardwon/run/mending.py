"""Finds the rows that were copied from look-alikes with no bound on the harm, so they are answered again."""

import json
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Task
from hardwon.ledger.rows import Row, to_json
from hardwon.ledger.schema import rows as stored_rows
from hardwon.plan.steps import AgentStep
from hardwon.sources.items import Item, Items, key_fields
from hardwon.student.evidence import mark_of
from hardwon.tables.declarations import key_of

# An answer of the student's names the "trust" that it earned.
_COPIED = (
    sa.select(stored_rows.c.key, stored_rows.c.data, stored_rows.c.marks)
    .where(
        stored_rows.c.table_name == sa.bindparam("table"),
        stored_rows.c.marks.contains('"by": "precedents"'),
        ~stored_rows.c.marks.contains('"trust": '),
    )
    .order_by(stored_rows.c.id)
)


def to_mend(connection: sa.Connection, task: Task[AgentStep], items: Items | list[Item]) -> list[Item]:
    """An item for each such row that is unconfirmed, which names the row that it mends.

    A row whose item has left the source stands in for it, and no later step is handed it.
    """
    table = task.plan.table(task.step.save_to)
    if table is None or task.run.options.test or task.run.options.asked:
        return []
    answers = {
        *task.step.output_schema.fields,
        *(task.step.precedents.answer if task.step.precedents else ()),
    }
    rows = {}
    for key, data, marks in connection.execute(_COPIED, {"table": table.name}):
        row = Row.of(json.loads(data), json.loads(marks))
        is_own = (row.origin.get("step"), row.origin.get("group")) == (task.step.id, task.plan.group)
        if is_own and row.by_step.intersection(answers) - row.pinned:
            rows[key] = row
    if not rows:
        return []
    keys, names = key_fields(task.plan, task.step), {name for item in items for name in item.fields}

    def own_fields(data: dict[str, Any]) -> dict[str, Any]:
        return {
            name: one for name, one in data.items() if name not in answers and (not names or name in names)
        }

    def has_key(row: Row) -> bool:
        return bool(keys) and all(row.data.get(name) not in (None, "") for name in keys)

    identities = {
        row_key: key_of(keys, row.data) if has_key(row) else mark_of(own_fields(row.data))
        for row_key, row in rows.items()
    }
    listed: dict[str, list[Item]] = {identity: [] for identity in identities.values()}
    for item in items:
        identity = item.key if keys else mark_of(own_fields(item.fields))
        if identity in listed:
            listed[identity].append(item)
    found = {}
    for row_key, row in rows.items():
        identity, fields = identities[row_key], own_fields(row.data)
        if listed[identity]:
            item = listed[identity].pop(0)
        elif has_key(row) and identity not in found:
            item = Item(identity, fields, is_unlisted=True)
        else:
            item = Item(to_json({"row": row_key}), fields, is_unlisted=True)
        found[item.key] = item._replace(mends=row_key)
    return list(found.values())
