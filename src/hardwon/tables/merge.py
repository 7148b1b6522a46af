"""How rows enter a table: the three merge rules, and the pins that put the owner above a step."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from hardwon.errors import InputError, some
from hardwon.ledger.change import Change
from hardwon.ledger.rows import Row, fetch, same, scan
from hardwon.tables.choices import choices
from hardwon.tables.declarations import SERIAL, Table, place_of
from hardwon.text.json_schema import Schema, text_of, value_of

Data = dict[str, Any]
Edited = Mapping[str, set[str]]
# The column in which the owner says why she corrected a row. It is kept beside the row, not in it.
REASON = "_reason"
_LONGEST_REASON = 1000


@dataclass
class Merged:
    """What a write did, by rows."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    pinned: int = 0
    notices: list[str] = field(default_factory=list)


def write_as_step(
    change: Change, table: Table, rows: Sequence[Data], group: str, origin: Data, edited: Edited
) -> Merged:
    """Merge a step's rows. A field that is pinned, or that the owner `edited` meanwhile, keeps its value."""
    if table.declared.per_group and any(row.get("group", group) != group for row in rows):
        raise InputError(f'"{table.name}" is kept per group, and this step writes the group "{group}" only.')
    kept: list[str] = []

    def merge(key: str, old: Row, given: Data) -> Row:
        free = {
            name: value for name, value in given.items() if name not in old.pinned.union(edited.get(key, ()))
        }
        kept.extend(
            f"{name} of {key}" for name in given.keys() - free if not same(given[name], old.data.get(name))
        )
        written = old.by_step | (free.keys() - set(table.key))
        return Row({**old.data, **free}, old.pinned, written, {**origin, "group": group}, old.reason)

    merged = _write(
        change, table, _in_group(table, rows, group), None, merge, table.declared.merge == "append"
    )
    if kept:
        merged.notices.append(f'In "{table.name}", the owner\'s value stays for {some(kept)}.')
    return merged


def mend(change: Change, table: Table, key: str, given: Data, answers: Collection[str], origin: Data) -> None:
    """Replace a row's unpinned `answers` with a step's new values, whatever the table's merge rule."""
    if old := fetch(change.connection, table.name, [key]).get(key):
        kept = {name: value for name, value in old.data.items() if name not in answers or name in old.pinned}
        free = {name: value for name, value in given.items() if name not in old.pinned.union(table.key)}
        if faults := table.violations(kept | free):
            raise InputError(f'{some(faults, separator="; ")} (the row_schema of "{table.name}").')
        new = Row(kept | free, old.pinned, old.by_step.union(free), origin, old.reason)
        change.put_rows(table.name, [(key, old, new)])


def clear_for_replace(change: Change, table: Table, group: str, edited: Edited) -> int:
    """Remove a group's rows, except those with a pin or a fresh edit, and say how many of those stay."""
    own = [
        (key, row)
        for key, row in scan(change.connection, table.name)
        if (row.data if table.declared.per_group else row.origin).get("group", group) == group
    ]
    removed = [(key, row, None) for key, row in own if not row.pinned and key not in edited]
    change.put_rows(table.name, removed)
    return len(own) - len(removed)


def write_as_owner(
    change: Change,
    table: Table,
    rows: Sequence[Data],
    group: str | None,
    *,
    confirm: bool = False,
    places: Sequence[str] | None = None,
    is_text: bool = False,
    reason: str = "",
) -> Merged:
    """Merge the owner's rows, pinning what they confirm and what they change of a step's.

    A row may have its own REASON. `reason` is for the corrected rows that have none.
    """
    blanks: list[str] = []

    def merge(key: str, old: Row, given: Data) -> Row:
        own_reason = _as_reason(given.get(REASON))
        given = {name: value for name, value in given.items() if name != REASON}
        if is_text:
            blanks.extend(
                f"{name} of {key}" for name, cell in given.items() if not cell and old.data.get(name)
            )
            given = _from_cells(table, old, given)
        corrected = {name for name in given.keys() & old.by_step if not same(given[name], old.data.get(name))}
        confirmed = {name for name, value in given.items() if not (is_text and value == "")}
        pinned = old.pinned | ((confirmed if confirm else corrected) - {*table.key})
        # A reason goes with the answer that it was given for.
        why = own_reason or (_as_reason(reason) if corrected else old.reason)
        return replace(old, data={**old.data, **given}, pinned=pinned, reason=why)

    only_add = table.declared.merge == "append" and not confirm
    merged = _write(change, table, _in_group(table, rows, group), places, merge, only_add)
    if blanks:
        merged.notices.append(f"An empty cell does not clear a value, so these stay: {some(blanks)}.")
    return merged


def set_pins(change: Change, table: Table, rows: dict[str, Row], fields: Sequence[str], pin: bool) -> int:
    """Pin or release these fields, or all but the key. Gives the number of rows that changed."""
    edits = []
    for key, row in rows.items():
        if unknown := set(fields) - row.data.keys():
            raise InputError(f'The row {key} of "{table.name}" has no field {some(sorted(unknown))}.')
        chosen = set(fields or row.data.keys() | row.pinned) - {*table.key}
        pinned = row.pinned | chosen if pin else row.pinned - chosen
        if pinned != row.pinned:
            edits.append((key, row, replace(row, pinned=pinned, reason=row.reason if pinned else "")))
    change.put_rows(table.name, edits)
    return len(edits)


def correct(
    change: Change,
    table: Table,
    key: str,
    old: Row,
    name: str,
    value: Any,
    answers: Sequence[Schema],
    reason: str = "",
) -> None:
    """Set one field and pin it. Text is typed as a cell of a CSV is, and no text clears the field."""
    if value is None or (isinstance(value, str) and not value.strip()):
        without = {other: kept for other, kept in old.data.items() if other != name}
        forms = [{**old.data, name: None}, without, {**old.data, name: ""}]
    else:
        allowed = choices(table, answers).get(name)
        if isinstance(value, str):
            value = _typed_answer(table, old, name, value, allowed, answers)
        if allowed and not any(same(value, one) for one in allowed):
            raise InputError(
                f'"{name}" takes {some(map(text_of, allowed), 20)}, not "{text_of(value):.100}".'
            )
        forms = [{**old.data, name: value}]
    # A fault that the row has elsewhere must not stand in the way of mending this field.
    known = table.violations(old.data)
    faults = [[fault for fault in table.violations(data) if fault not in known] for data in forms]
    if all(faults):
        raise InputError(f'{some(faults[0], separator="; ")} (the row_schema of "{table.name}").')
    new = replace(
        old,
        data=forms[faults.index([])],
        pinned=old.pinned | {name},
        reason=_as_reason(reason) or ("" if name in old.pinned else old.reason),
    )
    change.put_rows(table.name, [(key, old, new)])


def is_stored_by(table: Table, key: str) -> bool:
    """Whether a stored key is made of the fields that the table declares now."""
    return bool(json.loads(key).keys() == set(table.key or [SERIAL]))


def rekey(change: Change, table: Table) -> None:
    """Store rows under the table's present key, which must tell them all apart."""
    stored = dict(scan(change.connection, table.name))
    if all(is_stored_by(table, key) for key in stored):
        return
    rows = []
    for row in stored.values():
        adopted = table.declared.per_group and "group" in row.origin and "group" not in row.data
        rows.append(replace(row, data={"group": row.origin["group"], **row.data}) if adopted else row)
    try:
        keys = table.keys_of([row.data for row in rows], [f"the row {key}" for key in stored])
    except InputError as error:
        raise InputError(
            f'The new key of "{table.name}" does not fit its rows: {error} Put the old key back.'
        ) from None
    change.put_rows(table.name, [(key, row, None) for key, row in stored.items()])
    change.put_rows(table.name, [(key, None, row) for key, row in zip(keys, rows, strict=True)])


def _write(
    change: Change,
    table: Table,
    rows: Sequence[Data],
    places: Sequence[str] | None,
    merge: Callable[[str, Row, Data], Row],
    only_add: bool,
) -> Merged:
    keys = table.keys_of(rows, places)
    stored = fetch(change.connection, table.name, keys)
    merged, edits, faults, left = Merged(), [], [], []
    for index, (key, given) in enumerate(zip(keys, rows, strict=True)):
        old = stored.get(key)
        if old and only_add:
            merged.unchanged += 1
            if any(text_of(value) != text_of(old.data.get(name)) for name, value in given.items()):
                left.append(key)
            continue
        if old:
            given = {name: value for name, value in given.items() if name not in table.key}
        new = merge(key, old or Row({}), given)
        faults += [f"{place_of(places, index)}: {fault}" for fault in table.violations(new.data)]
        if old is None:
            merged.added += 1
        elif same(old.data, new.data):
            merged.unchanged += 1
        else:
            merged.updated += 1
        if new.pinned != (old.pinned if old else frozenset()):
            merged.pinned += 1
        edits.append((key, old, new))
    if faults:
        raise InputError(f'{some(faults, separator="; ")} (the row_schema of "{table.name}").')
    change.put_rows(table.name, edits)
    if left:
        merged.notices.append(
            f'"{table.name}" only adds, so these rows stay as they were: {some(left)}.'
            " `hardwon db upsert --confirm` corrects one."
        )
    return merged


def _as_reason(given: Any) -> str:
    text = "" if given is None else " ".join(text_of(given).split())
    if len(text) > _LONGEST_REASON:
        raise InputError(f'A reason may have {_LONGEST_REASON:,} characters, and "{text:.40}..." has more.')
    return text


def _in_group(table: Table, rows: Sequence[Data], group: str | None) -> Sequence[Data]:
    if not table.declared.per_group:
        return rows
    if group is None and not all(row.get("group") for row in rows):
        raise InputError(f'"{table.name}" is kept per group. Give each row a "group", or pass --group.')
    return [{**row, "group": row.get("group") or group} for row in rows]


def _from_cells(table: Table, old: Row, cells: Data) -> Data:
    """Cells as values: typed like the value that they replace, or as the row schema wants them."""
    values = {}
    for name, padded in cells.items():
        was, cell = old.data.get(name), padded.strip()
        if cell == "":
            if not old.data and table.schema.allows(name, cell):
                values[name] = cell
        elif isinstance(was, str) and was.split() == cell.split():
            values[name] = was
        elif was is not None and not isinstance(was, str) and _kind(value_of(cell)) == _kind(was):
            values[name] = value_of(cell)
        else:
            values[name] = table.schema.typed(name, cell)
    return values


def _typed_answer(
    table: Table, old: Row, name: str, cell: str, allowed: list[Any] | None, answers: Sequence[Schema]
) -> Any:
    if allowed:
        return Schema({"properties": {name: {"enum": allowed}}}).typed(name, cell.strip())
    value = _from_cells(table, old, {name: cell})[name]
    wanted = (schema.typed(name, value) for schema in answers if name in schema.fields)
    return next((one for one in wanted if table.schema.allows(name, one)), value)


def _kind(value: Any) -> type:
    return float if type(value) is int else type(value)
