"""Rows that the owner types in: a new one, and the answer to an item that failed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hardwon.errors import ConflictError, InputError, some
from hardwon.ledger.change import Change
from hardwon.ledger.rows import Row, fetch
from hardwon.tables import failed, merge
from hardwon.tables.declarations import item_name
from hardwon.tables.fields import Fields
from hardwon.tables.merge import REASON, Data


def add(change: Change, fields: Fields, cells: Mapping[str, Any], group: str | None) -> str:
    """Gives the new row's stored key. The answers that it has are confirmed."""
    table, typed = fields.table, _typed(fields, cells)
    if not typed.keys() - {REASON}:
        raise InputError("The row is empty.")
    [row] = merge.in_group(table, [typed], group)
    [key] = table.keys_of([row], ["The row"])
    if fetch(change.connection, table.name, [key]):
        raise ConflictError(f'"{table.name}" has the row {item_name(key)} already. Nothing was changed.')
    return _write(change, fields, row)


def answer(change: Change, fields: Fields, name: str, cells: Mapping[str, Any]) -> str:
    """Saves the item's row with her answer, whole and pinned, so that no run asks for it again."""
    table, typed = fields.table, _typed(fields, cells)
    [failure] = failed.take(change, table.name, [name])
    stored = fetch(change.connection, table.name, [failure.key or ""]).get(failure.key or "", Row({}))
    row = {**failure.data, **typed}
    required = {one for schema in fields.schemas for one in schema.definition.get("required", ())}
    if lacking := [one for one in fields.answers if one in required and one not in stored.data | row]:
        raise InputError(f"Give an answer for {some(lacking)}.")
    if not typed.keys() - {REASON}:
        raise InputError("Give an answer.")
    key = _write(change, fields, row)
    # To leave an optional field empty is an answer too.
    saved = fetch(change.connection, table.name, [key])[key]
    change.put_rows(table.name, [(key, saved, replace(saved, pinned=saved.pinned.union(fields.answers)))])
    return key


def _typed(fields: Fields, cells: Mapping[str, Any]) -> Data:
    """Text is typed as a cell of a CSV is, and an empty one is left out."""
    row = {}
    for name, cell in cells.items():
        if cell is None or (isinstance(cell, str) and not cell.strip()):
            continue
        if name == REASON:
            row[name] = cell
        else:
            row[name] = fields.held(name, fields.typed(name, cell) if isinstance(cell, str) else cell)
    return row


def _write(change: Change, fields: Fields, row: Data) -> str:
    merge.write_as_owner(
        change, fields.table, [row], None, confirm=True, confirmable=fields.confirmable, places=["The row"]
    )
    # A table with no key makes one up for each row.
    return (fields.table.keys_of([row]) if fields.table.key else change.keys_in(fields.table.name))[0]
