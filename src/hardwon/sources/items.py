"""The items of a for_each, and how the rows of a source become items."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, NotRequired, TypedDict

from hardwon.errors import InputError, did_you_mean
from hardwon.ledger.rows import to_json
from hardwon.ledger.spool import Spool
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan, fingerprint
from hardwon.tables.declarations import SERIAL, with_keys
from hardwon.tables.filters import matcher
from hardwon.tables.row_stream import PlacedRow, RowStream

Fields = dict[str, Any]
# In place of its content, an item that could not be read has the cause in this field.
UNREADABLE = "@unreadable"


class ReadyAnswer(TypedDict):
    """An answer that needs no model, and how it came about."""

    answer: Any
    origin: dict[str, Any]
    # It was given to an ask, so no later step has had it yet.
    passes_on: NotRequired[bool]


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


@dataclass(frozen=True)
class Items:
    """All of a source's items, found to be sound. They are on disk, and can be gone through many times."""

    # Each item's key and fields.
    spool: Spool[tuple[str, Fields]]
    is_text: bool
    notices: list[str]
    # What `version_of` gave for them.
    version: str | None

    def __len__(self) -> int:
        return len(self.spool)

    def __iter__(self) -> Iterator[Item]:
        for page in self.spool.pages():
            yield from [Item(key, fields, self.is_text) for key, fields in page]


def shown(step: AgentStep, fields: Fields) -> Fields:
    """The part of an item that the model sees."""
    assert step.for_each
    if step.for_each.fields:
        return {name: fields[name] for name in step.for_each.fields if name in fields}
    return fields


def key_fields(plan: Plan, step: AgentStep) -> list[str]:
    """Unless the step names a key: the source table's, or the saved table's if items bring it."""
    assert step.for_each
    source = None if step.for_each.source in plan.steps else plan.table(step.for_each.source)
    saved = plan.table(step.save_to)
    brought = [name for name in saved.declared.key if name not in step.output_schema.fields] if saved else []
    return step.for_each.key or (source.declared.key if source else []) or brought


def needed_fields(step: AgentStep) -> list[str]:
    """Those that the model is shown or the student matches, so that some item must have each."""
    assert step.for_each
    return [*step.for_each.fields, *(step.precedents.match if step.precedents else [])]


def version_of(plan: Plan, step: AgentStep, source: RowStream) -> str | None:
    """Equal only where `keyed` would give the same items. It reads no row."""
    assert step.for_each
    if source.version is None:
        return None
    asked = [step.for_each.source, step.for_each.where, key_fields(plan, step), needed_fields(step)]
    return fingerprint([source.version, asked])


def keyed(plan: Plan, step: AgentStep, source: RowStream) -> Items:
    """The rows that pass the filter. Raises InputError, naming the lines, for missing or repeated keys."""
    assert step.for_each
    label, where = step.for_each.label, step.for_each.where
    fields = key_fields(plan, step) or list(source.key)
    first = next(source.rows, None)
    rows: Iterable[PlacedRow] = chain([first], source.rows) if first else ()
    if source.is_text:
        rows = _trimmed(rows)
    if where:
        matches = matcher(where)
        rows = ((place, row) for place, row in rows if matches(row) or _may_match(where, source, row))
    unreadable: list[PlacedRow] = []
    if source.key and fields != list(source.key):
        rows = _set_aside(rows, unreadable)
    spool = Spool(with_keys(fields, rows, f"{label}, ") if fields else _with_keys_by_content(rows))
    spool.extend(with_keys(source.key, unreadable))
    items = Items(spool, source.is_text, source.notices, version_of(plan, step, source))
    _require_needed_fields(step, items)
    if first and source.is_text:
        _require_tested_columns(step, list(first[1]))
    return items


def emptiness(step: AgentStep, items: Items) -> list[str]:
    """A notice, if there are no items."""
    assert step.for_each
    which = ' that pass "where"' if step.for_each.where else ""
    return [] if items else [f"{step.for_each.label} has no items{which}."]


def _may_match(where: dict[str, Any], source: RowStream, row: Fields) -> bool:
    """Only a test of its key can rule out an item that could not be read."""
    return UNREADABLE in row and matcher({name: where[name] for name in source.key if name in where})(row)


def _set_aside(rows: Iterable[PlacedRow], unreadable: list[PlacedRow]) -> Iterator[PlacedRow]:
    """An item that could not be read lacks the fields of the step's key."""
    for place, row in rows:
        if UNREADABLE in row:
            unreadable.append((place, row))
        else:
            yield place, row


def _trimmed(rows: Iterable[PlacedRow]) -> Iterator[PlacedRow]:
    for place, row in rows:
        for name, cell in row.items():
            row[name] = cell.strip()
        yield place, row


def _with_keys_by_content(rows: Iterable[PlacedRow]) -> Iterator[tuple[str, Fields]]:
    seen = Counter[str]()
    for _, row in rows:
        mark = fingerprint(row)
        seen[mark] += 1
        yield to_json({SERIAL: f"{mark}-{seen[mark]}"}), row


def _require_needed_fields(step: AgentStep, items: Items) -> None:
    assert step.for_each
    for name in needed_fields(step):
        if items and not any(name in item.fields or UNREADABLE in item.fields for item in items):
            hint = did_you_mean(name, next(iter(items)).fields)
            raise InputError(f'No item of {step.for_each.source} has the field "{name}".{hint}')


def _require_tested_columns(step: AgentStep, columns: list[str]) -> None:
    assert step.for_each
    for name, condition in step.for_each.where.items():
        may_be_missing = isinstance(condition, dict) and "missing" in condition
        if name not in columns and not may_be_missing:
            raise InputError(
                f'"where" tests "{name}", which {step.for_each.source} lacks.' + did_you_mean(name, columns)
            )
