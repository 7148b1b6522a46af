"""The items of a for_each, and how the rows of a source become items."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from hardwon.errors import InputError, did_you_mean
from hardwon.ledger.rows import to_json
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan, fingerprint
from hardwon.tables.declarations import SERIAL, keys_of, place_of
from hardwon.tables.filters import matcher
from hardwon.tables.row_files import RowFile, read_rows
from hardwon.text.json_schema import value_of

Fields = dict[str, Any]


class ReadyAnswer(TypedDict):
    """An answer that needs no model, and how it came about."""

    answer: Any
    origin: dict[str, Any]


class Item(NamedTuple):
    """A tuple, so that the journal holds it as it is."""

    # The values of its key fields, as JSON.
    key: str
    fields: Fields
    # Whether its source has no types, so that every value is a string.
    is_text: bool = False
    # Its saved answer, where only fields that the model is not shown have changed.
    carried: ReadyAnswer | None = None
    # The key of a row whose answer it replaces.
    mends: str | None = None
    # It has left its source, so no later step is handed it.
    is_unlisted: bool = False


def shown(step: AgentStep, fields: Fields) -> Fields:
    """The part of an item that the model sees."""
    assert step.for_each
    if step.for_each.fields:
        return {name: fields[name] for name in step.for_each.fields if name in fields}
    return fields


def read_file(plan: Plan, step: AgentStep, path: Path, label: str, stored: Sequence[str] = ()) -> RowFile:
    assert step.for_each
    table, matched = plan.table(step.save_to), step.precedents.match if step.precedents else []
    needed = [*key_fields(plan, step), *step.for_each.fields, *matched]
    known = [*needed, *step.named_fields]
    if table:
        known += [*table.declared.key, *table.schema.fields]
    return read_rows(path, fields=[*known, *stored], required=list(dict.fromkeys(needed)), label=label)


def rows_in_output(plan: Plan, step: AgentStep, source: str, output: Any) -> RowFile:
    output = value_of(output) if isinstance(output, str) else output
    if isinstance(output, dict):
        # Models like to wrap a list, as in {"tasks": [...]}.
        lists = {name: value for name, value in output.items() if isinstance(value, list)}
        filled = [name for name, value in lists.items() if value]
        if not lists or any(name in output for name in key_fields(plan, step)):
            output = [output]
        elif len(filled) > 1:
            raise InputError(
                f'The output of step "{source}" has several lists ({", ".join(filled)}). Have it give one.'
            )
        else:
            output = lists[filled[0]] if filled else []
    if not isinstance(output, list):
        raise InputError(
            f'The output of step "{source}" is not a list. Give that step a validation_schema for one.'
        )
    return RowFile([row if isinstance(row, dict) else {"value": row} for row in output], (), False, [])


def key_fields(plan: Plan, step: AgentStep) -> list[str]:
    """Unless the step names a key: the source table's, or the saved table's if items bring it."""
    assert step.for_each
    source = None if step.for_each.source in plan.steps else plan.table(step.for_each.source)
    saved = plan.table(step.save_to)
    brought = [name for name in saved.declared.key if name not in step.output_schema.fields] if saved else []
    return step.for_each.key or (source.declared.key if source else []) or brought


def keyed(plan: Plan, step: AgentStep, read: RowFile) -> list[Item]:
    """The rows that pass the filter. Raises InputError, naming the lines, for missing or repeated keys."""
    assert step.for_each
    matches, fields = matcher(step.for_each.where), key_fields(plan, step)
    rows = (
        [{name: cell.strip() for name, cell in row.items()} for row in read.rows]
        if read.is_text
        else read.rows
    )
    places = read.places
    if step.for_each.where:
        chosen = [index for index, row in enumerate(rows) if matches(row)]
        rows, places = [rows[index] for index in chosen], [place_of(places, index) for index in chosen]
    try:
        keys = keys_of(fields, rows, places) if fields else _keys_by_content(rows)
    except InputError as error:
        raise InputError(f"{step.for_each.source}, {error}") from None
    for name in [*step.for_each.fields, *(step.precedents.match if step.precedents else [])]:
        if rows and not any(name in row for row in rows):
            raise InputError(
                f'No item of {step.for_each.source} has the field "{name}".' + did_you_mean(name, rows[0])
            )
    for name, condition in step.for_each.where.items() if read.is_text and read.rows else ():
        if name not in read.rows[0] and not (isinstance(condition, dict) and "missing" in condition):
            raise InputError(
                f'"where" tests "{name}", which {step.for_each.source} lacks.'
                + did_you_mean(name, read.rows[0])
            )
    return [Item(key, row, read.is_text) for key, row in zip(keys, rows, strict=True)]


def _keys_by_content(rows: list[Fields]) -> list[str]:
    seen: dict[str, int] = {}
    keys = []
    for row in rows:
        mark = fingerprint(row)
        seen[mark] = seen.get(mark, 0) + 1
        keys.append(to_json({SERIAL: f"{mark}-{seen[mark]}"}))
    return keys
