"""Receipts for the items that a for_each has saved, so that a rerun costs only what is new."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import sqlalchemy as sa

from hardwon.agent import sent
from hardwon.agent.task import Task
from hardwon.errors import ConflictError, InputError
from hardwon.ledger import runs
from hardwon.ledger.change import Change
from hardwon.ledger.rows import INTERNAL, Row, fetch, to_json
from hardwon.ledger.schema import rows as stored_rows
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import fingerprint, fingerprints
from hardwon.sources.items import UNREADABLE, Item, ReadyAnswer, shown
from hardwon.tables.declarations import Table, key_of
from hardwon.text.json_schema import text_of

Data = dict[str, Any]
# The field of the key under which a confirmed row is put to the model, to learn its record.
RECORD = "@record"


@dataclass
class Sorted:
    """A source's items by what they need."""

    pending: list[Item] = field(default_factory=list)
    # Only fields that the model is not shown have changed, so these carry their saved answer.
    carried: list[Item] = field(default_factory=list)
    skipped: int = 0
    outdated: int = 0


def save(
    change: Change, task: Task[Any], item: Item, answer: Any, origin: Data, calls: Sequence[sent.Sent] = ()
) -> tuple[list[Data], list[Data]]:
    """Write the item's receipt. Gives its whole rows, and what of them is to be merged into the table."""
    table = task.plan.table(task.step.save_to)
    rows = _rows(task, item, answer)
    if table is None:
        return rows, []
    name, key = _receipts(task), item.key
    before = fetch(change.connection, name, [key]).get(key)
    receipt = {
        "answer": answer,
        "by": origin["by"],
        "instructions": task.plan.instructions_version(task.step),
        # The schema that the answer has passed, so that a rerun need not check it again.
        "passed": fingerprint(task.step.validation_schema),
    }
    is_asked = runs.is_ask(task.run.id)
    if is_asked:
        # A source may have the same item with other types: 25 as "25", say.
        receipt["as_text"] = _text_mark(task, item)
    if before and item.carried:
        receipt = {**before.data, "answer": answer, "by": origin["by"]}
    # An item that is saved again with no new call has still had its old ones.
    calls = calls or (before.data.get("calls", ()) if before else ())
    corrected: Data = {}
    if sent.change_rows(calls):
        receipt["calls"], as_answered, rows = calls, rows, sent.in_task_rows(rows, calls, table)
        if saves_to_its_source(task) and not isinstance(answer, list):
            # These go back into the item, which must not look changed for it.
            corrected = {
                name: new for name, new in rows[0].items() if (name, new) not in as_answered[0].items()
            }
            item = item._replace(fields=item.fields | corrected)
    [(_, shown_mark, whole_mark)] = _marked(task, [item], {key: {"answer": answer}})
    is_again = task.run.options.redo or item.mends
    if before and not table.key and not is_again and _holds(task, before.data, shown_mark):
        # Another run has saved this item meanwhile, and a table with no key would take it twice.
        return rows, []
    if before and table.declared.merge == "upsert":
        _retire(change, task, table, item, before.data["answer"], answer)
    change.put_rows(name, [(key, before, Row({**receipt, "shown": shown_mark, "whole": whole_mark}))])
    if saves_to_its_source(task) and not isinstance(answer, list) and not is_asked:
        # Writing the item's own fields back would undo any edit made to them since they were read.
        kept = {*table.key, *_parts(answer)[0], *corrected}
        return rows, [{name: value for name, value in rows[0].items() if name in kept}]
    return rows, rows


def saved_row(connection: sa.Connection, task: Task[AgentStep], item: Item) -> Data | list[Data]:
    """As the table has it now, with the owner's corrections. An answer that is a list has a list of rows."""
    table = task.plan.table(task.step.save_to)
    assert table
    receipt = fetch(connection, _receipts(task), [item.key]).get(item.key)
    answer = receipt.data["answer"] if receipt else {}
    rows = _rows(task, item, answer)
    if table.key:
        keys = _row_keys(task, table, item, answer)
        stored = fetch(connection, table.name, keys)
        rows = [stored[key].data for key in keys if key in stored]
    if isinstance(answer, list):
        return rows
    if not rows:
        raise ConflictError("The item's row was removed just now. Ask again.")
    return rows[0]


def bare_row(task: Task[AgentStep], item: Item) -> Data:
    """The item as a row of its table, with no answer yet."""
    return _rows(task, item, {})[0]


def check_fits(task: Task[AgentStep], item: Item) -> None:
    """No answer can mend an item's own field, so one that the table rejects is not worth a call."""
    if table := task.plan.table(task.step.save_to):
        for name, value in bare_row(task, item).items():
            if name not in task.step.output_schema.fields and not table.schema.allows(name, value):
                raise InputError(
                    f'Its {name}, {to_json(value):.100}, does not fit the row_schema of "{table.name}".'
                )


def sort(connection: sa.Connection, task: Task[AgentStep], items: list[Item], *, again: bool) -> Sorted:
    """Takes a page of items. With `again`, a saved answer counts only where the owner has pinned it."""
    table, result = task.plan.table(task.step.save_to), Sorted()
    if table is None or task.run.options.test:
        return Sorted(items)
    step = task.step
    version, schema = task.plan.instructions_version(step), fingerprint(step.validation_schema)

    @cache
    def checked(answer: str) -> bool:
        return not step.output_schema.violations(json.loads(answer))

    def passes(receipt: Data) -> bool:
        return receipt.get("passed") == schema or checked(to_json(receipt["answer"]))

    def is_of(receipt: Data, item: Item, shown_mark: str) -> bool:
        if receipt["shown"] == shown_mark:
            return True
        return "as_text" in receipt and receipt["as_text"] == _text_mark(task, item)

    def skip(receipt: Data) -> None:
        result.skipped += 1
        if receipt["instructions"] != version:
            result.outdated += 1

    # Most items of a rerun are as they were, and are settled without reading their rows.
    plain = {} if again else _with_own_row(connection, task, table, items)
    doubtful = []
    for item, shown_mark, whole_mark in _marked(task, items, plain):
        receipt = plain.get(item.key)
        if (
            receipt
            and receipt["shown"] == shown_mark
            and receipt["whole"] == whole_mark
            and not isinstance(receipt["answer"], list)
            and passes(receipt)
        ):
            skip(receipt)
        else:
            doubtful.append(item)
    if not doubtful:
        return result

    found = fetch(connection, _receipts(task), (item.key for item in doubtful))
    receipts = {key: row.data for key, row in found.items()}
    row_keys = [
        _row_keys(task, table, item, receipts.get(item.key, {}).get("answer", {})) for item in doubtful
    ]
    stored = fetch(connection, table.name, (key for keys in row_keys for key in keys))
    may_carry = table.declared.merge == "upsert" and not saves_to_its_source(task)
    marked = _marked(task, doubtful, receipts)
    for (item, shown_mark, whole_mark), keys in zip(marked, row_keys, strict=True):
        rows = [stored[key] for key in keys if key in stored]
        receipt = receipts.get(item.key) if len(rows) == len(keys) else None
        if len(rows) == 1 and _owner_answered(step, item, rows[0]):
            result.skipped += 1
            continue
        if not receipt or again or not is_of(receipt, item, shown_mark) or not passes(receipt):
            result.pending.append(item)
            continue
        skip(receipt)
        if may_carry and whole_mark != receipt["whole"]:
            origin = rows[0].origin if rows else {}
            saved: ReadyAnswer = {"answer": receipt["answer"], "origin": {**origin, "by": receipt["by"]}}
            result.carried.append(item._replace(carried=saved))
    return result


def _with_own_row(
    connection: sa.Connection, task: Task[AgentStep], table: Table, items: list[Item]
) -> dict[str, Data]:
    """The receipts of the items that have an unpinned row under their own key."""
    asked = {"receipts": _receipts(task), "table": table.name, "keys": json.dumps([one.key for one in items])}
    keys, receipts = connection.execute(_own_row_query(connection.dialect.name), asked).one()
    return dict(zip(keys.split("\n"), json.loads(f"[{receipts}]"), strict=True)) if keys else {}


@cache
def _own_row_query(dialect: str) -> sa.Select[str, str]:
    """Keys go in as one text, and keys and receipts come out as one each, which halves the time."""
    keys = sa.bindparam("keys", type_=sa.Text)
    if dialect == "sqlite":
        listed = sa.func.json_each(keys).table_valued("value")
    else:
        listed = sa.func.json_array_elements_text(sa.cast(keys, sa.JSON)).table_valued("value")
    receipt, own = stored_rows.c, stored_rows.alias("own").c
    return sa.select(
        sa.func.aggregate_strings(receipt.key, "\n"), sa.func.aggregate_strings(receipt.data, ",")
    ).where(
        receipt.table_name == sa.bindparam("receipts"),
        receipt.key.in_(sa.select(listed.c.value)),
        sa.exists().where(own.table_name == sa.bindparam("table"), own.key == receipt.key, ~own.pinned),
    )


def _holds(task: Task[AgentStep], receipt: Data, shown_mark: str) -> bool:
    return receipt["shown"] == shown_mark and not task.step.output_schema.violations(receipt["answer"])


def _retire(change: Change, task: Task[AgentStep], table: Table, item: Item, old: Any, new: Any) -> None:
    """Remove the rows that only an item's earlier answer gave, where the key shows they are its alone."""
    if json.loads(item.key).keys() < {*table.key}:
        gone = {*_row_keys(task, table, item, old)} - {*_row_keys(task, table, item, new)}
        rows = fetch(change.connection, table.name, gone).items()
        own = [
            (key, row, None) for key, row in rows if not row.pinned and row.origin.get("step") == task.step.id
        ]
        change.put_rows(table.name, own)


def _owner_answered(step: AgentStep, item: Item, row: Row) -> bool:
    """Whether the row is this very item with its whole answer pinned, so no model could change it."""
    fields = step.output_schema.fields.keys()
    if not fields or not row.pinned >= fields or step.output_schema.definition.get("type") == "array":
        return False
    if UNREADABLE in item.fields:
        return True
    given = ((name, value) for name, value in item.fields.items() if name not in row.pinned)
    return all(name in row.data and str(row.data[name]) == str(value) for name, value in given)


def _rows(task: Task[AgentStep], item: Item, answer: Any) -> list[Data]:
    fields, table = item.fields, task.plan.table(task.step.save_to)
    if table and item.is_text and table.schema.fields:
        typed = ((name, table.schema.typed(name, cell)) for name, cell in fields.items())
        fields = {name: value for name, value in typed if value != "" or table.schema.allows(name, value)}
    # An answer wins a clash, but a single one cannot move its row onto another item's.
    own_key = (
        {}
        if isinstance(answer, list)
        else {name: fields[name] for name in json.loads(item.key) if name in fields}
    )
    return [{**fields, **part, **own_key} for part in _parts(answer)]


def _parts(answer: Any) -> list[Data]:
    parts = answer if isinstance(answer, list) else [answer]
    return [part if isinstance(part, dict) else {"answer": part} for part in parts]


def _row_keys(task: Task[AgentStep], table: Table, item: Item, answer: Any) -> list[str]:
    group = {"group": task.plan.group} if table.declared.per_group else {}
    try:
        return [key_of(table.key, {**row, **group}) for row in _rows(task, item, answer)] if table.key else []
    except InputError:
        return [""]


def _marked(
    task: Task[AgentStep], items: list[Item], receipts: dict[str, Data]
) -> Iterator[tuple[Item, str, str]]:
    """Each item with the two fingerprints that its receipt has if the item is unchanged.

    The first is of what the model is shown, with the variables that the step uses. The second is of the whole
    item, unless the model is shown all of it, and then of the step's rules, if it has any.
    """
    step = task.step
    assert step.for_each
    if saves_to_its_source(task):
        # Else the answer, once saved, would make its own item look changed.
        wholes = [_unanswered(step, item.fields, receipts.get(item.key)) for item in items]
    else:
        wholes = [item.fields for item in items]
    if step.for_each.fields:
        seen, whole_marks = [shown(step, fields) for fields in wholes], fingerprints(wholes)
    else:
        seen, whole_marks = wholes, [""] * len(items)
    if step.rules:
        # So that a change to the rules reaches the saved rows, as one to a hidden field does.
        of_rules = fingerprint([[rule.when, rule.then] for rule in step.rules])
        whole_marks = [mark + of_rules for mark in whole_marks]
    shown_marks = fingerprints(seen, paired_with=task.plan.values_used_by(step))
    return zip(items, shown_marks, whole_marks, strict=True)


def _text_mark(task: Task[AgentStep], item: Item) -> str:
    """The fingerprint of what the model is shown, as a sheet would hold it."""
    fields = _unanswered(task.step, item.fields, None) if saves_to_its_source(task) else item.fields
    cells = {name: as_cell(value) for name, value in shown(task.step, fields).items()}
    return fingerprint(
        [{name: cell for name, cell in cells.items() if cell}, task.plan.values_used_by(task.step)]
    )


def as_cell(value: Any) -> str:
    return "" if value is None else text_of(value).strip()


def _unanswered(step: AgentStep, fields: Data, receipt: Data | None) -> Data:
    parts = _parts(receipt["answer"]) if receipt else []
    answered = {*step.output_schema.fields, *(name for part in parts for name in part)}
    return {name: value for name, value in fields.items() if name not in answered}


def saves_to_its_source(task: Task[AgentStep]) -> bool:
    assert task.step.for_each
    source = task.step.for_each.source
    return source not in task.plan.steps and task.plan.table(source) is task.plan.table(task.step.save_to)


def _receipts(task: Task[AgentStep]) -> str:
    table = task.plan.table(task.step.save_to)
    return f"{INTERNAL}saved/{table.name if table else ''}/{task.step.id}/{task.plan.group}"
