"""Reads the items of a for_each: from a file, a table or an earlier step's output."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hardwon.agent import outputs as records
from hardwon.agent.task import Unit
from hardwon.errors import InputError, did_you_mean
from hardwon.guard.paths import in_scratch, readable_path
from hardwon.ledger.rows import to_json
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan, fingerprint
from hardwon.tables.declarations import SERIAL, keys_of, place_of
from hardwon.tables.filters import matcher
from hardwon.tables.query import known_fields, select
from hardwon.tables.row_files import RowFile, read_rows
from hardwon.text.json_schema import value_of

Item = dict[str, Any]


def read_items(unit: Unit[AgentStep]) -> tuple[list[Item], list[str]]:
    """The items, each as {"key", "fields", "is_text"}, and notices of anything that was not read."""
    plan, step = unit.plan, unit.step
    assert step.for_each
    source = step.for_each.source
    if source in plan.steps:
        read = _from_output(unit, source)
    elif table := plan.table(source):
        with unit.run.ledger.database.read() as connection:
            rows = select(connection, table, step.for_each.where, group=plan.group)
        read = RowFile([row.data for row in rows], (), False, [])
    else:
        path = readable_path(plan, source)
        if unit.scratch and (written := in_scratch(unit.scratch, plan.workflow.root, path)).exists():
            path = _plain_file(written)
        read = read_file(plan, step, path, source, _stored_fields(unit))
    return keyed(plan, step, read), read.notices


def read_file(plan: Plan, step: AgentStep, path: Path, label: str, stored: Sequence[str] = ()) -> RowFile:
    assert step.for_each
    table, matched = plan.table(step.save_to), step.precedents.match if step.precedents else []
    needed = [*key_fields(plan, step), *step.for_each.fields, *matched]
    known = [*needed, *step.named_fields]
    if table:
        known += [*table.declared.key, *table.schema.fields]
    return read_rows(path, fields=[*known, *stored], required=list(dict.fromkeys(needed)), label=label)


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
    return [{"key": key, "fields": row, "is_text": read.is_text} for key, row in zip(keys, rows, strict=True)]


def _keys_by_content(rows: list[Item]) -> list[str]:
    seen: dict[str, int] = {}
    keys = []
    for row in rows:
        mark = fingerprint(row)
        seen[mark] = seen.get(mark, 0) + 1
        keys.append(to_json({SERIAL: f"{mark}-{seen[mark]}"}))
    return keys


def _from_output(unit: Unit[AgentStep], source: str) -> RowFile:
    found = records.inputs(unit, [source])
    if source not in found:
        raise InputError(f'Step "{source}" has given no output yet, so there are no items. Run it first.')
    output, path = found[source], unit.output_of(source)
    if isinstance(output, str) and path.suffix.lower() in (".csv", ".tsv", ".jsonl"):
        return read_file(unit.plan, unit.step, _plain_file(path), unit.shown(path), _stored_fields(unit))
    output = value_of(output) if isinstance(output, str) else output
    if isinstance(output, dict):
        # Models like to wrap a list, as in {"tasks": [...]}.
        lists = {name: value for name, value in output.items() if isinstance(value, list)}
        filled = [name for name, value in lists.items() if value]
        if not lists or any(name in output for name in key_fields(unit.plan, unit.step)):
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


def _stored_fields(unit: Unit[AgentStep]) -> list[str]:
    table = unit.plan.table(unit.step.save_to)
    with unit.run.ledger.database.read() as connection:
        return known_fields(connection, table) if table else []


def _plain_file(path: Path) -> Path:
    """A step may have left a link here."""
    if path.resolve() != path:
        raise InputError(f"{path} is a link that a step left, and Hardwon does not follow those.")
    return path
