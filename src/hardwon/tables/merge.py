"""How rows enter a table: the three merge rules, and the pins that put the owner above a step."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from hardwon.errors import InputError, some
from hardwon.ledger.change import Change
from hardwon.ledger.rows import Row, fetch, same, scan
from hardwon.tables.declarations import SERIAL, Table, place_of
from hardwon.tables.fields import Fields
from hardwon.text.json_schema import text_of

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
        change, table, in_group(table, rows, group), None, merge, table.declared.merge == "append"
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
    confirmable: Collection[str] | None = None,
    places: Sequence[str] | None = None,
    is_text: bool = False,
    reason: str = "",
) -> Merged:
    """Merge the owner's rows, pinning what they confirm and what they change of a step's.

    A row may have its own REASON. `reason` is for the corrected rows that have none. Where the rows were
    text, an empty one confirms only a step's own empty answer.
    """

    def merge(key: str, old: Row, given: Data) -> Row:
        own_reason = _as_reason(given.get(REASON))
        given = {name: value for name, value in given.items() if name != REASON}
        corrected = {name for name in given.keys() & old.by_step if not same(given[name], old.data.get(name))}
        confirmed = {
            name
            for name, value in given.items()
            if confirm
            and (confirmable is None or name in confirmable)
            and not (is_text and value == "" and name not in old.by_step)
        }
        pinned = old.pinned | ((confirmed | corrected) - {*table.key})
        # A reason goes with the answer that it was given for.
        why = own_reason or (_as_reason(reason) if corrected else old.reason)
        return replace(old, data={**old.data, **given}, pinned=pinned, reason=why)

    only_add = table.declared.merge == "append" and not confirm
    return _write(change, table, in_group(table, rows, group), places, merge, only_add)


def set_pins(
    change: Change,
    table: Table,
    rows: dict[str, Row],
    fields: Sequence[str],
    pin: bool,
    confirmable: Collection[str] | None = None,
) -> int:
    """Pin or release these fields. With none, pin the `confirmable`, or release all. Counts changed rows."""
    edits = []
    for key, row in rows.items():
        if unknown := set(fields) - row.data.keys():
            raise InputError(f'The row {key} of "{table.name}" has no field {some(sorted(unknown))}.')
        usual = row.data.keys() if confirmable is None else row.data.keys() & confirmable
        if pin:
            pinned = row.pinned | (set(fields or usual) - {*table.key})
        else:
            pinned = row.pinned - set(fields or row.pinned)
        if pinned != row.pinned:
            edits.append((key, row, replace(row, pinned=pinned, reason=row.reason if pinned else "")))
    change.put_rows(table.name, edits)
    return len(edits)


def correct(
    change: Change, fields: Fields, key: str, old: Row, name: str, value: Any, reason: str = ""
) -> None:
    """Set one field and pin it. Text is typed as a cell of a CSV is, and no text clears the field."""
    table = fields.table
    if value is None or (isinstance(value, str) and not value.strip()):
        without = {other: kept for other, kept in old.data.items() if other != name}
        forms = [{**old.data, name: None}, without, {**old.data, name: ""}]
    else:
        if isinstance(value, str):
            value = fields.typed(name, value, old.data.get(name))
        forms = [{**old.data, name: fields.held(name, value)}]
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


def give_reason(change: Change, table: Table, key: str, row: Row, reason: str) -> None:
    if reason.strip() and not row.pinned:
        raise InputError("A reason goes with a correction. Correct or confirm the row first.")
    change.put_rows(table.name, [(key, row, replace(row, reason=_as_reason(reason)))])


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


def in_group(table: Table, rows: Sequence[Data], group: str | None) -> Sequence[Data]:
    if not table.declared.per_group:
        return rows
    if group is None and not all(row.get("group") for row in rows):
        raise InputError(f'"{table.name}" is kept per group. Give each row a "group", or pass --group.')
    return [{**row, "group": row.get("group") or group} for row in rows]
