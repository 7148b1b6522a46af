"""The filter language as SQL, with the results of `filters.py`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.ledger.schema import rows
from hardwon.tables import filters
from hardwon.tables.sql_json import Cell, Reader, Sql, encoded
from hardwon.text.json_schema import value_of

MAX_SEARCH = 200
# Each is a parameter or two, of which SQLite takes 32,766 in a statement and PostgreSQL 65,535.
_MOST_CHOICES = 2000
_JSON_NUMBER = "^[ \t\n\r]*-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?[ \t\n\r]*$"


class Selection:
    """The rows of a table that pass a filter, with a cell for each field that is asked for."""

    def __init__(
        self,
        connection: sa.Connection,
        table: str,
        where: filters.Where | None = None,
        fields: Iterable[str] = (),
        *,
        search: str = "",
        only: Sequence[Sql] = (),
        extra: Sequence[sa.Label[Any]] = (),
    ) -> None:
        fields = list(fields)
        check(fields, where, search)
        names = list(dict.fromkeys([*(where or {}), *fields]))
        self._connection, self._table, self._reader = connection, table, Reader(connection)
        document = self._reader.document(rows.c.data, names)
        parts = [part.label(None) for name in names for part in self._reader.parts(document, name)]
        inner = sa.select(rows.c.id, *extra, *parts).where(rows.c.table_name == table, *only)
        if search:
            inner = inner.where(self._reader.mentions(rows.c.data, search))
        # An offset stops both databases from merging this into the outer query, which would parse each
        # row again wherever a field is mentioned.
        self.rows = (inner.offset(0) if names or extra else inner).subquery()
        read = list(self.rows.c)[1 + len(extra) :]
        self.cells = {name: self._reader.cell(*read[2 * n : 2 * n + 2]) for n, name in enumerate(names)}
        self._tests = [
            self._test(name, test, operand)
            for name, condition in (where or {}).items()
            for test, operand in (
                condition.items() if isinstance(condition, Mapping) else [("in", [condition])]
            )
        ]

    def select(self, *columns: Any) -> sa.Select[*tuple[Any, ...]]:
        return sa.select(*columns).select_from(self.rows).where(*self._tests)

    def count(self) -> int:
        return self._connection.scalar(self.select(sa.func.count())) or 0

    def exists(self) -> bool:
        return self._connection.scalar(self.select(self.rows.c.id).limit(1)) is not None

    def _test(self, field: str, name: str, operand: Any) -> Sql:
        cell = self.cells[field]
        if name == "missing":
            is_missing = sa.func.coalesce(cell.text, "") == ""
            return is_missing if operand else ~is_missing
        if name in filters.ORDERINGS:
            return _in_order(cell, name, operand)
        if name == "contains":
            return self._in_python({field: {name: operand}})
        choices = operand if name == "in" else [operand]
        if len(choices) <= _MOST_CHOICES and all(map(_is_plain, choices)):
            equal = self._among(cell, choices)
        else:
            equal = self._in_python({field: {"in": choices}})
        return equal if name == "in" else ~sa.func.coalesce(equal, False, type_=sa.Boolean)

    def _among(self, cell: Cell, choices: Sequence[Any]) -> Sql:
        texts = [one for one in choices if isinstance(one, str)]
        values = [one for one in choices if not isinstance(one, str)]
        is_text, tests = cell.kind == "string", list[Sql]()
        if texts:
            tests.append(cell.text.in_(map(encoded, texts)) & is_text)
        if None in values:
            tests.append(cell.kind == "null")
        # Text equals the value that it spells, whichever of the two is in the row.
        spelt = [*values, *map(value_of, texts)]
        if truths := _truths(spelt):
            tests.append(cell.text.in_(truths) & (cell.kind == "boolean"))
        if truths := _truths(values):
            tests.append(is_text & sa.func.lower(self._reader.trimmed(cell.text)).in_(truths))
        if numbers := _numbers(spelt):
            tests.append((cell.kind == "number") & cell.number.in_(numbers))
        if numbers := _numbers(values):
            tests.append(is_text & cell.number.in_(numbers) & cell.text.regexp_match(_JSON_NUMBER))
        return sa.or_(sa.false(), *tests)

    def _in_python(self, where: filters.Where) -> Sql:
        """SQLite knows neither words, nor the many spellings of a list, an object or a long number."""
        matches = filters.matcher(where)
        stored = self._connection.execute(sa.select(rows.c.id, rows.c.data).filter_by(table_name=self._table))
        found = [row_id for row_id, data in stored if matches(json.loads(data))]
        return self.rows.c.id.in_(sa.bindparam(None, found, expanding=True, literal_execute=True))


def ordering(cell: Cell, descending: bool) -> list[Sql]:
    """As `filters.ordered` sorts: numbers before text, and rows without the field last."""
    number, text = cell.number, sa.case((cell.number.is_(None), cell.text))
    terms = [number.desc().nulls_first(), text.desc()] if descending else [number.nulls_last(), text]
    return [cell.text.is_(None), *terms]


def check(names: list[str], where: filters.Where | None, search: str) -> None:
    filters.matcher(where)
    if len(search) > MAX_SEARCH:
        raise InputError(f"A search is {MAX_SEARCH} characters at most.")
    if not all(isinstance(name, str) for name in (*names, *(where or ()))):
        raise InputError("The name of a field is text.")
    try:
        json.dumps(
            [names, dict(where or {}), search], ensure_ascii=False, allow_nan=False, default=dict
        ).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"A filter or a search holds JSON values only: {error}.") from None


def _in_order(cell: Cell, name: str, operand: str | float) -> Sql:
    compare, bound = filters.ORDERINGS[name], filters.number_of(operand)
    as_text: Sql = sa.false()
    if isinstance(operand, str):
        as_text = (cell.kind == "string") & (cell.text != "") & compare(cell.text, encoded(operand))
    if bound is None:
        return as_text
    return sa.func.coalesce(compare(cell.number, _bound(bound)), as_text, type_=sa.Boolean)


def _is_plain(choice: Any) -> bool:
    value = value_of(choice) if isinstance(choice, str) else choice
    return value is None or isinstance(value, str) or (isinstance(value, int | float) and abs(value) < 2**63)


def _truths(values: Sequence[Any]) -> list[str]:
    return [json.dumps(one) for one in values if isinstance(one, bool)]


def _numbers(values: Sequence[Any]) -> list[Sql]:
    return [_bound(one) for one in values if isinstance(one, int | float) and not isinstance(one, bool)]


def _bound(number: float) -> Sql:
    """Sent as text, so that the database reads it just as it reads the same number in a row."""
    return sa.cast(sa.literal(repr(number).replace("inf", "1e999"), sa.Text), sa.Numeric)
