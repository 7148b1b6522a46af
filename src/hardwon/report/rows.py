"""The rows that a widget shows: a table's, which stay in the database, or a document's list."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from hardwon.tables import filters, paging
from hardwon.tables.paging import Group, Grouped, Measure
from hardwon.tables.sql_filters import Selection
from hardwon.text.json_schema import text_of

Data = dict[str, Any]


@dataclass(frozen=True)
class TableRows:
    connection: sa.Connection
    table: str
    where: filters.Where
    # Those that are declared, or that its first and last rows have.
    fields: list[str]

    def count(self) -> int:
        return Selection(self.connection, self.table, self.where).count()

    def has(self, field: str) -> bool:
        return field in self.fields or Selection(self.connection, self.table, {field: {"ne": None}}).exists()

    def page(self, order_by: str, offset: int, limit: int) -> tuple[int, list[Data]]:
        subset, span = paging.Subset(self.where), range(offset, offset + limit)
        total, keys = paging.page(self.connection, self.table, subset, order_by, None, span)
        return total, [row.data for _, row in paging.rows_of(self.connection, self.table, keys)]

    def grouped(self, by: str | None, measure: Measure, of: str | None, order_by: str, limit: int) -> Grouped:
        return paging.grouped(
            self.connection, self.table, self.where, by, measure, of, order_by=order_by, limit=limit
        )


class ListRows:
    """Gives what `TableRows` gives for the same rows."""

    def __init__(self, items: list[Any], where: filters.Where) -> None:
        rows = [item if isinstance(item, dict) else {"value": item} for item in items]
        self.fields = list(dict.fromkeys(name for row in rows for name in row))
        self._rows = list(filter(filters.matcher(where), rows))

    def count(self) -> int:
        return len(self._rows)

    def has(self, field: str) -> bool:
        return field in self.fields or not self.fields

    def page(self, order_by: str, offset: int, limit: int) -> tuple[int, list[Data]]:
        rows = filters.ordered(self._rows, order_by, lambda row: row) if order_by else self._rows
        return len(rows), rows[offset : offset + limit]

    def grouped(self, by: str | None, measure: Measure, of: str | None, order_by: str, limit: int) -> Grouped:
        numbers: dict[str | None, list[float]] = {}
        skipped = 0
        for row in self._rows:
            label, given = row.get(by) if by else None, row.get(of) if of else 1
            own = numbers.setdefault(None if label is None else text_of(label) or None, [])
            if (number := number_of(given)) is not None:
                own.append(number)
            elif given not in (None, ""):
                skipped += 1
        groups = [Group(label, _measured(own, measure)) for label, own in numbers.items()]
        groups = filters.ordered(filters.ordered(groups, "label", vars), order_by, vars)
        return Grouped(groups[:limit], len(groups), skipped)


def number_of(value: Any) -> float | None:
    """A number, or text that spells one."""
    number = filters.number_of(value)
    return None if number is None else float(str(number))


Rows = TableRows | ListRows


def _measured(numbers: list[float], measure: str) -> float | None:
    """A group's mean or sum. A group with no numbers has neither."""
    if not numbers:
        return None
    return sum(numbers) / len(numbers) if measure == "mean" else sum(numbers)
