"""Receipts for the items that a for_each has saved, so that a rerun costs only what is new."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Unit
from hardwon.errors import InputError
from hardwon.ledger.change import Change
from hardwon.ledger.rows import INTERNAL, Row, fetch, to_json
from hardwon.ledger.schema import rows as stored_rows
from hardwon.plan.steps import AgentStep, ForEach, Step
from hardwon.plan.workflow import fingerprint
from hardwon.tables.declarations import Table, key_of

Data = dict[str, Any]
# The field of the key under which a confirmed row is put to the model, to learn its record.
RECORD = "@record"
_CHUNK = 5000
_OWN = stored_rows.alias("own")
_WITH_OWN_ROW = sa.select(stored_rows.c.key, stored_rows.c.data).where(
    stored_rows.c.table_name == sa.bindparam("receipts"),
    stored_rows.c.key.in_(sa.bindparam("keys", expanding=True)),
    sa.exists().where(
        _OWN.c.table_name == sa.bindparam("table"), _OWN.c.key == stored_rows.c.key, ~_OWN.c.pinned
    ),
)


@dataclass
class Sorted:
    """A source's items by what they need. Each is {"key", "fields", "is_text"}."""

    pending: list[Data] = field(default_factory=list)
    # Only fields that the model is not shown have changed, so these carry their saved "answer".
    carried: list[Data] = field(default_factory=list)
    skipped: int = 0
    outdated: int = 0


def for_each_of(step: Step) -> ForEach | None:
    return step.for_each if isinstance(step, AgentStep) else None


def shown(step: AgentStep, fields: Data) -> Data:
    """The part of an item that the model sees."""
    assert step.for_each
    if step.for_each.fields:
        return {name: fields[name] for name in step.for_each.fields if name in fields}
    return fields


def save(
    change: Change, unit: Unit[Any], item: Data, answer: Any, origin: Data
) -> tuple[list[Data], list[Data]]:
    """Write the item's receipt. Gives its whole rows, and what of them is to be merged into the table."""
    table = unit.plan.table(unit.step.save_to)
    rows = _rows(unit, item, answer)
    if table is None:
        return rows, []
    name, key = _receipts(unit), item["key"]
    before = fetch(change.connection, name, [key]).get(key)
    receipt = {
        "answer": answer,
        "by": origin["by"],
        "instructions": unit.plan.instructions_version(unit.step),
        # The schema that the answer has passed, so that a rerun need not check it again.
        "passed": fingerprint(unit.step.validation_schema),
    }
    if before and "carried" in item:
        receipt = before.data
    marks = _fingerprints(unit)(item, answer)
    is_again = unit.run.options.redo or "mends" in item
    if before and not table.key and not is_again and _holds(unit, before.data, marks[0]):
        # Another run has saved this item meanwhile, and a table with no key would take it twice.
        return rows, []
    if before and table.declared.merge == "upsert":
        _retire(change, unit, table, item, before.data["answer"], answer)
    change.put_rows(name, [(key, before, Row({**receipt, "shown": marks[0], "whole": marks[1]}))])
    if saves_to_its_source(unit) and not isinstance(answer, list):
        # Writing the item's own fields back would undo any edit made to them since they were read.
        kept = {*table.key, *_parts(answer)[0]}
        return rows, [{name: value for name, value in rows[0].items() if name in kept}]
    return rows, rows


def check_fits(unit: Unit[AgentStep], item: Data) -> None:
    """No answer can mend an item's own field, so one that the table rejects is not worth a call."""
    if table := unit.plan.table(unit.step.save_to):
        for name, value in _rows(unit, item, {})[0].items():
            if name not in unit.step.output_schema.fields and not table.schema.allows(name, value):
                raise InputError(
                    f'Its {name}, {to_json(value):.100}, does not fit the row_schema of "{table.name}".'
                )


def sort(connection: sa.Connection, unit: Unit[AgentStep], items: list[Data]) -> Sorted:
    table, result = unit.plan.table(unit.step.save_to), Sorted()
    if table is None or unit.run.options.test:
        return Sorted(items)
    step, marks_of = unit.step, _fingerprints(unit)
    version, schema = unit.plan.instructions_version(step), fingerprint(step.validation_schema)

    @cache
    def checked(answer: str) -> bool:
        return not step.output_schema.violations(json.loads(answer))

    def passes(receipt: Data) -> bool:
        return receipt.get("passed") == schema or checked(to_json(receipt["answer"]))

    for start in range(0, len(items), _CHUNK):
        chunk, batch = [], items[start : start + _CHUNK]
        # Most items of a rerun are as they were, and are settled without reading their rows.
        plain = {} if unit.run.options.redo else _with_own_row(connection, unit, table, batch)
        for item in batch:
            receipt = plain.get(item["key"])
            marks = receipt and (receipt["shown"], receipt["whole"])
            if receipt and marks == marks_of(item, receipt["answer"]) and passes(receipt):
                result.skipped += 1
                result.outdated += receipt["instructions"] != version
            else:
                chunk.append(item)
        receipts = fetch(connection, _receipts(unit), (item["key"] for item in chunk))
        answers = {key: receipt.data["answer"] for key, receipt in receipts.items()}
        row_keys = [_row_keys(unit, table, item, answers.get(item["key"], {})) for item in chunk]
        stored = fetch(connection, table.name, (key for keys in row_keys for key in keys))
        for item, keys in zip(chunk, row_keys, strict=True):
            rows = [stored[key] for key in keys if key in stored]
            receipt = (
                receipts[item["key"]].data if item["key"] in receipts and len(rows) == len(keys) else None
            )
            if len(rows) == 1 and _owner_answered(step, item, rows[0]):
                result.skipped += 1
                continue
            marks = marks_of(item, receipt["answer"]) if receipt else ("", "")
            if not receipt or unit.run.options.redo or marks[0] != receipt["shown"] or not passes(receipt):
                result.pending.append(item)
                continue
            result.skipped += 1
            result.outdated += receipt["instructions"] != version
            if (
                marks[1] != receipt["whole"]
                and table.declared.merge == "upsert"
                and not saves_to_its_source(unit)
            ):
                origin = rows[0].origin if rows else {}
                result.carried.append(
                    {
                        **item,
                        "carried": True,
                        "answer": receipt["answer"],
                        "origin": {**origin, "by": receipt["by"]},
                    }
                )
    return result


def _with_own_row(
    connection: sa.Connection, unit: Unit[AgentStep], table: Table, items: list[Data]
) -> dict[str, Data]:
    """The receipts of the items whose one answer is in an unpinned row that has the item's own key."""
    asked = {"receipts": _receipts(unit), "table": table.name, "keys": [item["key"] for item in items]}
    found = connection.execute(_WITH_OWN_ROW, asked).all()
    receipts = json.loads(f"[{','.join(data for _, data in found)}]")
    pairs = zip((key for key, _ in found), receipts, strict=True)
    return {key: receipt for key, receipt in pairs if not isinstance(receipt["answer"], list)}


def _holds(unit: Unit[AgentStep], receipt: Data, shown_mark: str) -> bool:
    return receipt["shown"] == shown_mark and not unit.step.output_schema.violations(receipt["answer"])


def _retire(change: Change, unit: Unit[AgentStep], table: Table, item: Data, old: Any, new: Any) -> None:
    """Remove the rows that only an item's earlier answer gave, where the key shows they are its alone."""
    if json.loads(item["key"]).keys() < {*table.key}:
        gone = {*_row_keys(unit, table, item, old)} - {*_row_keys(unit, table, item, new)}
        rows = fetch(change.connection, table.name, gone).items()
        own = [
            (key, row, None) for key, row in rows if not row.pinned and row.origin.get("step") == unit.step.id
        ]
        change.put_rows(table.name, own)


def _owner_answered(step: AgentStep, item: Data, row: Row) -> bool:
    """Whether the row is this very item with its whole answer pinned, so no model could change it."""
    fields = step.output_schema.fields.keys()
    if not fields or not row.pinned >= fields or step.output_schema.definition.get("type") == "array":
        return False
    given = ((name, value) for name, value in item["fields"].items() if name not in row.pinned)
    return all(name in row.data and str(row.data[name]) == str(value) for name, value in given)


def _rows(unit: Unit[AgentStep], item: Data, answer: Any) -> list[Data]:
    fields, table = item["fields"], unit.plan.table(unit.step.save_to)
    if table and item["is_text"] and table.schema.fields:
        typed = ((name, table.schema.typed(name, cell)) for name, cell in fields.items())
        fields = {name: value for name, value in typed if value != "" or table.schema.allows(name, value)}
    # An answer wins a clash, but a single one cannot move its row onto another item's.
    own_key = (
        {}
        if isinstance(answer, list)
        else {name: fields[name] for name in json.loads(item["key"]) if name in fields}
    )
    return [{**fields, **part, **own_key} for part in _parts(answer)]


def _parts(answer: Any) -> list[Data]:
    parts = answer if isinstance(answer, list) else [answer]
    return [part if isinstance(part, dict) else {"answer": part} for part in parts]


def _row_keys(unit: Unit[AgentStep], table: Table, item: Data, answer: Any) -> list[str]:
    group = {"group": unit.plan.group} if table.declared.per_group else {}
    try:
        return [key_of(table.key, {**row, **group}) for row in _rows(unit, item, answer)] if table.key else []
    except InputError:
        return [""]


def _fingerprints(unit: Unit[AgentStep]) -> Callable[[Data, Any], tuple[str, str]]:
    """Of what the model is shown with the variables that the step uses, and of the whole item."""
    step, values, is_in_place = unit.step, unit.plan.values_used_by(unit.step), saves_to_its_source(unit)

    def of(item: Data, answer: Any) -> tuple[str, str]:
        fields = item["fields"]
        if is_in_place:
            # Else the answer, once saved, would make its own item look changed.
            answered = {*step.output_schema.fields, *(name for part in _parts(answer) for name in part)}
            fields = {name: value for name, value in fields.items() if name not in answered}
        seen = shown(step, fields)
        return fingerprint([seen, values]), "" if seen is fields else fingerprint(fields)

    return of


def saves_to_its_source(unit: Unit[AgentStep]) -> bool:
    assert unit.step.for_each
    source = unit.step.for_each.source
    return source not in unit.plan.steps and unit.plan.table(source) is unit.plan.table(unit.step.save_to)


def _receipts(unit: Unit[AgentStep]) -> str:
    table = unit.plan.table(unit.step.save_to)
    return f"{INTERNAL}saved/{table.name if table else ''}/{unit.step.id}/{unit.plan.group}"
