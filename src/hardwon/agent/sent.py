"""Makes the rows of a task show its calls as they were made, whatever the model or the item says."""

from collections.abc import Sequence
from typing import Any, TypedDict

import sqlalchemy as sa

from hardwon.agent import effects
from hardwon.agent.task import Task
from hardwon.inbox import approvals
from hardwon.plan.steps import Step
from hardwon.tables.declarations import Table
from hardwon.text.json_schema import text_of

Data = dict[str, Any]


class Sent(TypedDict):
    """A call's arguments as the model gave them, and as they went out."""

    proposed: Data
    arguments: Data
    # Whether `save_arguments` names its tool.
    is_saved: bool


def calls_of(connection: sa.Connection, task: Task[Step]) -> list[Sent]:
    """Oldest first."""
    return [
        {
            "proposed": approvals.as_proposed(connection, effect),
            "arguments": effect.arguments,
            "is_saved": effect.tool in task.config.save_arguments,
        }
        for effect in effects.made(connection, task)
    ]


def change_rows(calls: Sequence[Sent]) -> bool:
    return any(call["is_saved"] or call["proposed"] != call["arguments"] for call in calls)


def in_task_rows(rows: Sequence[Data], calls: Sequence[Sent], table: Table) -> list[Data]:
    """For the rows of a task's answer. Where that is one row, all of its calls are about it."""
    if len(rows) != 1:
        return in_rows(rows, calls, table)
    row = rows[0]
    for call in calls:
        row = _showing(row, call, table)
    return [row]


def in_rows(rows: Sequence[Data], calls: Sequence[Sent], table: Table) -> list[Data]:
    """Each row is about the call with which it shares most text, if there is one."""
    if not change_rows(calls):
        return list(rows)
    texts = [(_texts(call["proposed"]) | _texts(call["arguments"]), call) for call in reversed(calls)]
    shown = []
    for row in rows:
        own = _texts(row)
        shared, call = max(((len(own & said), call) for said, call in texts), key=lambda pair: pair[0])
        shown.append(_showing(row, call, table) if shared else row)
    return shown


def _showing(row: Data, call: Sent, table: Table) -> Data:
    """A key says which item the row is, so it stays, and the edited value goes beside it."""
    changes: Data = {}
    for name, value in call["arguments"].items():
        is_edited = name not in call["proposed"] or call["proposed"][name] != value
        holders = _holders(row, name, call["proposed"].get(name)) if is_edited else []
        replaced = {field: value for field in holders if field not in table.key}
        changes |= replaced
        if call["is_saved"]:
            changes[f"sent_{name}" if name in table.key and row.get(name) != value else name] = value
        elif is_edited and not replaced and text_of(value) not in map(text_of, row.values()):
            field = f"sent_{name}" if name in row else name
            if not table.schema.violations({**row, field: value}):
                changes[field] = value
    return row | changes


def _holders(row: Data, name: str, proposed: Any) -> list[str]:
    """The fields that an argument came from. An equal number or flag under another name is chance."""
    if name in row and text_of(row[name]) == text_of(proposed):
        return [name]
    if not isinstance(proposed, str) or not proposed.strip():
        return []
    return [
        field for field, value in row.items() if isinstance(value, str) and value.split() == proposed.split()
    ]


def _texts(data: Data) -> set[str]:
    parts = (part for value in data.values() for part in (value if isinstance(value, list) else [value]))
    return {part for part in parts if isinstance(part, str) and part}
