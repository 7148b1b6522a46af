"""What a table's fields take from the owner: their types and choices, and which of them she confirms."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hardwon.errors import InputError, did_you_mean, some
from hardwon.ledger.rows import same
from hardwon.tables.choices import answer_fields, choices, list_choices
from hardwon.tables.declarations import Table
from hardwon.tables.respelling import is_respelled, numbers_in, plain
from hardwon.text.json_schema import Schema, text_of, value_of

_QUOTES = "\"'\u2018\u2019\u201c\u201d\u201e"
_YES_OR_NO = {"yes": True, "no": False, "y": True, "n": False, "1": True, "0": False}


@dataclass(frozen=True)
class Fields:
    table: Table
    # Those of the steps that answer in this table.
    schemas: Sequence[Schema] = ()
    # Whether a row is an item with its answer, so that the rest of it belongs to the item's source.
    has_items: bool = False

    @cached_property
    def answers(self) -> list[str]:
        return answer_fields(self.table, self.schemas)

    @cached_property
    def choices(self) -> dict[str, list[Any]]:
        return choices(self.table, self.schemas)

    @cached_property
    def list_choices(self) -> dict[str, list[Any]]:
        return list_choices(self.table, self.schemas)

    @property
    def confirmable(self) -> list[str] | None:
        """What confirming a row pins. None is every field."""
        return self.answers if self.has_items else None

    def typed(self, name: str, cell: str, was: Any = None) -> Any:
        """A cell of text as its field wants it, or else typed like the value that it replaces."""
        cell = cell.strip()
        if isinstance(was, str) and plain(was) == plain(cell):
            return was
        if name in self.choices:
            return cell
        if name in self.list_choices:
            return _elements(cell, self.list_choices[name])
        schemas = [schema for schema in self.schemas if name in schema.fields]
        meant = [value_of(cell), *_local_number(_folded(cell))]
        alike = [one for one in meant if not isinstance(was, str | None) and _kind(one) == _kind(was)]
        for value in (*alike, cell, *meant):
            if self.table.schema.allows(name, value) and _any_allows(schemas, name, value):
                return value
        return self.table.schema.typed(name, cell)

    def held(self, name: str, value: Any) -> Any:
        """The value in the spelling of its field's choices. Raises InputError if no step could answer it."""
        if value is None or value == "":
            return value
        if allowed := self.choices.get(name):
            return _choice(name, value, allowed)
        if allowed := self.list_choices.get(name):
            given = _elements(value, allowed) if isinstance(value, str) else value
            picked = [_choice(name, one, allowed) for one in (given if isinstance(given, list) else [given])]
            value = list({text_of(one): one for one in picked}.values())
        elif name in self.answers and isinstance(value, str):
            value = self.typed(name, value, None) if not self._fits(name, value) else value
        if name in self.answers and not self._fits(name, value):
            wanted = next(schema.fields[name] for schema in self.schemas if name in schema.fields)
            raise InputError(f'"{name}" takes {text_of(wanted):.200}, not "{text_of(value):.100}".')
        return value

    def is_same(self, name: str, one: Any, other: Any) -> bool:
        """The order of a list of choices says nothing."""
        if name in self.list_choices and isinstance(one, list) and isinstance(other, list):
            return {*map(text_of, one)} == {*map(text_of, other)}
        return same(one, other)

    def _fits(self, name: str, value: Any) -> bool:
        return _any_allows([schema for schema in self.schemas if name in schema.fields], name, value)


def _any_allows(schemas: list[Schema], name: str, value: Any) -> bool:
    return not schemas or any(schema.allows(name, value) for schema in schemas)


def _choice(name: str, value: Any, allowed: list[Any]) -> Any:
    if any(same(value, one) for one in allowed):
        return value
    text = plain(text_of(value))
    alike = (
        [one for one in allowed if plain(text_of(one)) == text]
        or [one for one in allowed if _folded(text_of(one)) == _folded(text)]
        or [one for one in allowed if one is _YES_OR_NO.get(text.lower())]
        or [one for one in allowed if is_respelled(text, text_of(one))]
    )
    if len(alike) == 1:
        return alike[0]
    hint = did_you_mean(text[:100], map(text_of, allowed))
    fault = f'"{name}" takes {some(map(text_of, allowed), 20)}, not "{text:.100}".'
    raise InputError(fault + hint if hint.startswith(" Did you mean") else fault)


def _folded(text: str) -> str:
    """Also for the full-width letters and digits that a Japanese or Chinese keyboard types."""
    return unicodedata.normalize("NFKC", plain(text)).casefold()


def _elements(cell: str, allowed: list[Any]) -> list[Any]:
    """A list as JSON, or as people type one: "a, b"."""
    if isinstance(value := value_of(cell), list):
        return value
    whole = {plain(text_of(one)).casefold() for one in allowed}
    if plain(cell).casefold() in whole:
        return [cell]
    elements: list[str] = []
    for part in re.split(r"[;|\n]", cell.removeprefix("[").removesuffix("]")):
        elements += [part] if plain(part).casefold() in whole else part.split(",")
    return [name for one in elements if (name := one.strip().strip(_QUOTES))]


def _local_number(cell: str) -> list[int | float]:
    """12,5 or 1,250.00 as a number. One that could mean two, such as 1,250, is none."""
    numbers = numbers_in(cell)
    if len(numbers) != 1 or "%" in cell or re.match("0[0-9]", cell) or abs(numbers[0].adjusted()) > 300:
        return []
    return [int(numbers[0]) if numbers[0] == int(numbers[0]) else float(numbers[0])]


def _kind(value: Any) -> type:
    return float if type(value) is int else type(value)
