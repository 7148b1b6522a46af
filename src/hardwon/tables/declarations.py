"""db/schema.json: each table's key, merge rule, row schema and writers."""

import json
import re
import unicodedata
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from json.encoder import encode_basestring
from typing import Any, Literal, TypeVar

from hardwon.errors import InputError, did_you_mean, some
from hardwon.layout import TABLES
from hardwon.ledger.rows import to_json
from hardwon.text.formats import Names, Strict, parse
from hardwon.text.json_schema import Schema, text_of

# PostgreSQL cannot index much more than this.
MAX_KEY_BYTES = 2000
SERIAL = "#"
Data = TypeVar("Data", bound=Mapping[str, Any])


class _File(Strict):
    tables: dict[str, Any] = {}


class Declaration(Strict):
    description: str = ""
    key: Names = []
    merge: Literal["upsert", "append", "replace"] = "upsert"
    per_group: bool = False
    row_schema: dict[str, Any] | None = None
    writers: Names | None = None


@dataclass(frozen=True)
class Table:
    name: str
    declared: Declaration

    @cached_property
    def key(self) -> list[str]:
        """Empty for a table whose rows have no identity."""
        grouped = self.declared.per_group and self.declared.key and "group" not in self.declared.key
        return ["group", *self.declared.key] if grouped else self.declared.key

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.declared.row_schema)

    def keys_of(self, rows: Sequence[Mapping[str, Any]], places: Sequence[str] | None = None) -> list[str]:
        if not self.key:
            return [to_json({SERIAL: uuid.uuid4().hex}) for _ in rows]
        placed = ((place_of(places, index), row) for index, row in enumerate(rows))
        return [key for key, _ in with_keys(self.key, placed)]

    def violations(self, row: dict[str, Any]) -> list[str]:
        if self.declared.per_group and self.declared.row_schema and "group" not in self.schema.fields:
            row = {name: value for name, value in row.items() if name != "group"}
        return self.schema.violations(row)

    def is_written_by(self, step: str) -> bool:
        return self.declared.writers is None or step in self.declared.writers


def key_of(fields: Sequence[str], row: Mapping[str, Any]) -> str:
    """A row's identity as stored. It is all text, so 7 from JSON and "7" from a CSV are one row."""
    return _key(_labelled(tuple(fields)), row)


@cache
def _labelled(fields: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each field in its order within a key, with the JSON that comes before its value."""
    return [(name, f"{to_json(name)}: ") for name in sorted(fields)]


def _key(labelled: list[tuple[str, str]], row: Mapping[str, Any]) -> str:
    parts = []
    for name, label in labelled:
        value = row.get(name)
        text = (value if isinstance(value, str) else _key_text(name, value)).strip()
        if not text:
            raise InputError(f'the key "{name}" is missing')
        parts.append(label + encode_basestring(unicodedata.normalize("NFC", text)))
    key = f"{{{', '.join(parts)}}}"
    if len(key.encode()) > MAX_KEY_BYTES:
        raise InputError(f"the key is longer than {MAX_KEY_BYTES:,} bytes")
    return key


def _key_text(name: str, value: Any) -> str:
    if isinstance(value, dict | list):
        raise InputError(f'the key "{name}" must be text or a number')
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else text_of(value)


def item_name(key: str) -> str:
    return ",".join(json.loads(key).values())


def with_keys(
    fields: Sequence[str], rows: Iterable[tuple[str, Data]], prefix: str = ""
) -> Iterator[tuple[str, Data]]:
    """Each row with its key instead of its place.

    After the last, it raises InputError if any key was missing or repeated: `prefix`, then the places.
    """
    labelled = _labelled(tuple(fields))
    first_places: dict[str, str] = {}
    faults = []
    for place, row in rows:
        try:
            key = _key(labelled, row)
            if key in first_places:
                raise InputError(f"duplicate key {key}, as on {first_places[key]}")
        except InputError as error:
            faults.append(f"{place}: {error}")
        else:
            first_places[key] = place
            yield key, row
    if faults:
        raise InputError(prefix + some(faults, separator="; ") + ".")


def place_of(places: Sequence[str] | None, index: int) -> str:
    return places[index] if places else f"row {index + 1}"


def parse_tables(raw: Any) -> dict[str, Table]:
    tables: dict[str, Table] = {}
    faults = []
    for name, body in parse(_File, raw, TABLES).tables.items():
        place = f'{TABLES}, table "{name}"'
        try:
            table = Table(name, parse(Declaration, body, place))
        except InputError as error:
            faults.append(str(error))
            continue
        if not re.fullmatch(r"\w[\w-]{0,63}", name) or name.lower() in ("schema", *map(str.lower, tables)):
            faults.append(
                f'{place}: a name is up to 64 letters, digits, "_" and "-", unlike any other and "schema".'
            )
        if not table.key and table.declared.merge == "upsert":
            faults.append(f'{place}: the merge rule "upsert" needs a "key", such as ["id"].')
        if len(set(table.key)) < len(table.key):
            faults.append(f'{place}: "key" names a field twice.')
        faults += [f"{place}, row_schema: {fault}" for fault in table.schema.faults()]
        tables[name] = table
    if faults:
        raise InputError("\n".join(faults))
    return tables


def table_name(reference: str) -> str:
    """A table is named as "leads" or by its copy, "db/leads.json"."""
    found = re.fullmatch(r"(?:\./)?db/([^/]+)\.json", reference)
    return found[1] if found else reference


def find_table(tables: Mapping[str, Table], reference: str) -> Table:
    name = table_name(reference)
    if name not in tables:
        raise InputError(f'The table "{name}" is not declared in {TABLES}.' + did_you_mean(name, tables))
    return tables[name]
