"""Finds the rows that were copied from look-alikes with no bound on the harm, so they are answered again."""

import json
from collections import defaultdict
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Unit
from hardwon.ledger.rows import Row, to_json
from hardwon.ledger.schema import rows as stored_rows
from hardwon.plan.steps import AgentStep
from hardwon.sources.items import Item, key_fields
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


def to_mend(connection: sa.Connection, unit: Unit[AgentStep], items: list[Item]) -> list[Item]:
    """An item for each such row that is unconfirmed, with the row's key in "mends".

    A row whose item has left the source stands in for it, and is "unlisted": no later step is handed it.
    """
    table = unit.plan.table(unit.step.save_to)
    if table is None or unit.run.options.test:
        return []
    answers = {
        *unit.step.output_schema.fields,
        *(unit.step.precedents.answer if unit.step.precedents else ()),
    }
    rows = {}
    for key, data, marks in connection.execute(_COPIED, {"table": table.name}):
        row = Row.of(json.loads(data), json.loads(marks))
        is_own = (row.origin.get("step"), row.origin.get("group")) == (unit.step.id, unit.plan.group)
        if is_own and row.by_step.intersection(answers) - row.pinned:
            rows[key] = row
    if not rows:
        return []
    keys, names = key_fields(unit.plan, unit.step), {name for item in items for name in item["fields"]}

    def own_fields(data: dict[str, Any]) -> dict[str, Any]:
        return {
            name: one for name, one in data.items() if name not in answers and (not names or name in names)
        }

    listed = defaultdict(list)
    for item in items:
        listed[item["key"] if keys else mark_of(own_fields(item["fields"]))].append(item)
    found = {}
    for row_key, row in rows.items():
        fields = own_fields(row.data)
        has_key = keys and all(row.data.get(name) not in (None, "") for name in keys)
        identity = key_of(keys, row.data) if has_key else mark_of(fields)
        stand_in = {"fields": fields, "is_text": False, "unlisted": True}
        if listed[identity]:
            item = listed[identity].pop(0)
        elif has_key and identity not in found:
            item = {**stand_in, "key": identity}
        else:
            item = {**stand_in, "key": to_json({"row": row_key})}
        found[item["key"]] = {**item, "mends": row_key}
    return list(found.values())
