"""Finds the row that a line of a file is about, when a spreadsheet has respelled its key."""

import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import product
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError, some
from hardwon.ledger import schema
from hardwon.ledger.rows import Row, fetch
from hardwon.tables.declarations import item_name, key_of
from hardwon.tables.fields import Fields
from hardwon.tables.respelling import is_float, is_respelled, moment_in, numbers_in, plain, rounding_of
from hardwon.text.json_schema import text_of

Cells = dict[str, Any]
# A number that went through a float has moved by less than this share of itself.
_FLOAT_ERROR = Decimal("3e-16")


class KeyMatcher:
    def __init__(
        self, connection: sa.Connection, fields: Fields, lines: Sequence[Cells], is_export: bool
    ) -> None:
        self._connection, self._fields, self._table = connection, fields, fields.table
        self._is_export = is_export
        self._spelled_out = {key for cells in lines if (key := self._own_key(cells))}
        self._exact = fetch(connection, self._table.name, self._spelled_out)
        self._rivals: dict[str, _Rivals] = {}

    def key_cells(self, cells: Cells) -> Cells | None:
        """The stored key that these cells stand for, if they misspell one. Raises InputError if unclear."""
        own = self._own_key(cells)
        if own is None or self._is_own_row(own, cells):
            return None
        if own not in self._rivals:
            keys = self._possible(own)
            if not keys or keys == [own]:
                return None
            self._rivals[own] = _Rivals(fetch(self._connection, self._table.name, keys))
        rivals = self._rivals[own]
        told = self._telling(cells, rivals.fields)
        alike = rivals.most_like(told)
        if len(alike) == 1:
            found = next(iter(alike))
        elif own in rivals.rows and (not alike or own in alike):
            found = own
        else:
            found = self._by_key_alone(own, alike or {*rivals.rows}, is_unlike=bool(told) and not alike)
        return None if found == own else json.loads(found)

    def _telling(self, cells: Cells, stored: Collection[str]) -> Cells:
        """The cells that say which item this is."""
        return {
            name: cell
            for name, cell in cells.items()
            if name in stored and name not in (*self._table.key, *self._fields.answers) and cell != ""
        }

    def _is_own_row(self, own: str, cells: Cells) -> bool:
        data = self._exact[own].data if own in self._exact else {}
        told = self._telling(cells, data)
        return bool(told) and all(cell == text_of(data[name]) for name, cell in told.items())

    def _by_key_alone(self, own: str, keys: set[str], is_unlike: bool) -> str:
        # A file that has both 007 and 7 was not damaged, and means two rows.
        free = keys - self._spelled_out
        if not free:
            return own
        if len(free) == 1 and (self._is_export or not is_unlike):
            return free.pop()
        names = some((f'"{item_name(key)}"' for key in sorted(free)), 5, " or ")
        raise InputError(
            f'The key "{item_name(own)}" may be what a spreadsheet made of {names}, and the other cells do'
            " not settle it. Write the key in full, or use --force if this is a new row."
        )

    def _own_key(self, cells: Cells) -> str | None:
        """None where the key is missing, which the merge reports."""
        with suppress(InputError):
            return key_of(self._table.key, cells)
        return None

    def _possible(self, own: str) -> list[str]:
        parts = json.loads(own)
        spellings = [[cell, *self._spellings[name].respelled_as(cell)] for name, cell in parts.items()]
        keys = (key_of(self._table.key, dict(zip(parts, one, strict=True))) for one in product(*spellings))
        return [key for key in keys if key in self._stored]

    @cached_property
    def _stored(self) -> set[str]:
        query = sa.select(schema.rows.c.key).filter_by(table_name=self._table.name)
        return set(self._connection.scalars(query))

    @cached_property
    def _spellings(self) -> dict[str, "_Spellings"]:
        keys = [json.loads(key) for key in self._stored]
        return {name: _Spellings({key[name] for key in keys}) for name in self._table.key}


class _Spellings:
    """The values that one part of the key has, arranged so that a cell is compared with few of them."""

    def __init__(self, texts: set[str]) -> None:
        self._texts = texts
        self._found: dict[str, list[str]] = {}

    def respelled_as(self, cell: str) -> list[str]:
        if cell not in self._found:
            near = dict.fromkeys(self._near(cell))
            self._found[cell] = [text for text in near if text != cell and is_respelled(cell, text)]
        return self._found[cell]

    def _near(self, cell: str) -> list[str]:
        if numbers := numbers_in(cell):
            near = []
            for number in numbers:
                reach = rounding_of(cell, number)
                if is_float(number):
                    reach = max(reach, abs(number) * _FLOAT_ERROR)
                start = bisect_left(self._numbers, number - reach, key=lambda entry: entry[0])
                end = bisect_right(self._numbers, number + reach, key=lambda entry: entry[0])
                near += [text for _, text in self._numbers[start:end]]
            return near
        if day := _day_of(cell):
            return self._dates.get(day, [])
        is_marked = cell in ("TRUE", "FALSE") or cell.startswith("'") or any(one in cell for one in "?ÃÐ")
        return self._other if is_marked and cell not in self._texts else []

    @cached_property
    def _numbers(self) -> list[tuple[Decimal, str]]:
        return sorted((number, text) for text in self._texts for number in numbers_in(text))

    @cached_property
    def _dates(self) -> dict[tuple[int, ...], list[str]]:
        dates = defaultdict(list)
        for text in self._texts:
            if day := _day_of(text):
                dates[day].append(text)
        return dates

    @cached_property
    def _other(self) -> list[str]:
        return [
            text
            for text in self._texts
            if not text.isascii() or text.lower() in ("true", "false") or text[0] in "=+-@"
        ]


def _day_of(text: str) -> tuple[int, ...] | None:
    """The same however a date is spelled."""
    moment = moment_in(text)
    if moment is None:
        return None
    return (*sorted([moment.month or 1, moment.day or 1]), moment.hour or 0, moment.minute or 0)


class _Rivals:
    """The rows that one key in a file could stand for."""

    def __init__(self, rows: dict[str, Row]) -> None:
        self.rows = rows
        self.fields = {name for row in rows.values() for name in row.data}
        self._having: dict[tuple[str, str], set[str]] = defaultdict(set)
        for key, row in rows.items():
            for name, value in row.data.items():
                self._having[name, plain(text_of(value))].add(key)

    def most_like(self, cells: Cells) -> set[str]:
        """Those that have all of these cells that any has. Empty if none has any, or they point apart."""
        found = [keys for name, cell in cells.items() if (keys := self._with(name, plain(text_of(cell))))]
        return set.intersection(*sorted(found, key=len)) if found else set()

    def _with(self, name: str, cell: str) -> set[str]:
        keys = self._having.get((name, cell), set())
        # Among many, looking for respelled cells would take the square of their number.
        if len(self.rows) > 20:
            return keys
        return keys | {
            key for key, row in self.rows.items() if is_respelled(cell, text_of(row.data.get(name, "")))
        }
