"""Pages, totals and groups of a table's rows, worked out in the database."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.ledger.rows import Row, fetch, to_json
from hardwon.ledger.schema import rows
from hardwon.tables import certainty
from hardwon.tables.filters import Where
from hardwon.tables.sql_filters import Selection, check, ordering
from hardwon.tables.sql_json import Reader, Sql, decoded

MAX_PAGE = 500
Measure = Literal["count", "sum", "mean"]


@dataclass(frozen=True)
class Subset:
    """Which rows of a table. All of these must hold."""

    where: Where | None = None
    search: str = ""
    unconfirmed: bool = False
    # Drawn for review, and still waiting for it.
    spot_checks: bool = False
    # Stored keys.
    keys: Sequence[str] | None = None

    def selection(
        self,
        connection: sa.Connection,
        table: str,
        answers: Sequence[str] = (),
        fields: Sequence[str] = (),
        extra: Sequence[sa.Label[Any]] = (),
    ) -> Selection:
        reader, only = Reader(connection), list[Sql]()
        if self.unconfirmed:
            only.append(certainty.is_unconfirmed(reader, answers))
        if self.spot_checks:
            only.append(certainty.rank(reader, answers) < certainty.NOT_DRAWN)
        if self.keys is not None:
            listed = reader.members(sa.literal(to_json({"keys": [*self.keys]}), sa.Text), "keys")
            only.append(rows.c.key.in_(sa.select(listed.c.value)))
        return Selection(connection, table, self.where, fields, search=self.search, only=only, extra=extra)


@dataclass(frozen=True)
class Group:
    """`label` is None for the rows that lack the field, and `value` where none of them has a number."""

    label: str | None
    value: float | None


@dataclass(frozen=True)
class Grouped:
    groups: list[Group]
    # These count the groups past the limit too.
    total: int
    not_numbers: int


def span_of(subset: Subset, order_by: str | None, offset: int, limit: int) -> range:
    """Raises InputError for a page that cannot be asked for."""
    if not 0 <= limit <= MAX_PAGE:
        raise InputError(f"A page has 0 to {MAX_PAGE} rows, not {limit:,}.")
    if not 0 <= offset < 2**62:
        raise InputError(f"A page cannot start at row {offset:,}.")
    check([order_by or ""], subset.where, subset.search)
    return range(offset, offset + limit)


def keys_in_order(
    connection: sa.Connection,
    table: str,
    subset: Subset,
    order_by: str | None = None,
    answers: Sequence[str] | None = None,
    span: range | None = None,
) -> list[str]:
    """By `order_by`, else by doubt in `answers`, else by age."""
    field = (order_by or "").removeprefix("-")
    is_ranked = not order_by and answers is not None
    ranks = [certainty.rank(Reader(connection), answers or ()).label("rank")] if is_ranked else []
    extra = [rows.c.key.label("key"), *ranks]
    found = subset.selection(connection, table, answers or (), [field] if order_by else [], extra)
    order = (
        ordering(found.cells[field], field != order_by) if order_by else [found.rows.c.rank for _ in ranks]
    )
    query = found.select(found.rows.c.key).order_by(*order, found.rows.c.id)
    return list(connection.scalars(query if span is None else query.offset(span.start).limit(len(span))))


def page(
    connection: sa.Connection,
    table: str,
    subset: Subset,
    order_by: str | None,
    answers: Sequence[str] | None,
    span: range,
) -> tuple[int, list[str]]:
    """How many rows match, and the keys of those in the span."""
    keys = keys_in_order(connection, table, subset, order_by, answers, span)
    if len(keys) < len(span) and (keys or not span.start):
        return span.start + len(keys), keys
    return subset.selection(connection, table, answers or ()).count(), keys


def rows_of(connection: sa.Connection, table: str, keys: Sequence[str]) -> Iterator[tuple[str, Row]]:
    """In the keys' order, without any that was removed a moment ago."""
    stored = fetch(connection, table, keys)
    return ((key, stored[key]) for key in keys if key in stored)


def sizes(connection: sa.Connection, tables: Sequence[str]) -> dict[str, int]:
    return {table: Selection(connection, table).count() for table in tables}


def grouped(
    connection: sa.Connection,
    table: str,
    where: Where | None,
    by: str | None,
    measure: Measure = "count",
    of: str | None = None,
    *,
    order_by: str = "-value",
    limit: int = MAX_PAGE,
) -> Grouped:
    """The count, or the sum or mean `of` a field, for each value of `by`, or for all rows as one group.

    `order_by` is "label" or "value", with "-" for largest first.
    """
    found = Selection(connection, table, where, [name for name in (by, of) if name is not None])
    label: Sql = sa.cast(sa.null(), sa.Text) if by is None else sa.func.nullif(found.cells[by].text, "")
    number: Sql = sa.literal(1) if of is None else found.cells[of].number
    given: Sql = sa.literal(1) if of is None else sa.func.nullif(found.cells[of].text, "")
    each = (
        found.select(label.label("label"), number.label("number"), given.label("given")).offset(0).subquery()
    )
    # As a fraction, because SQLite answers a sum of integers that passes 64 bits with an error.
    fraction = each.c.number * sa.literal_column("1.0")
    value = {"count": sa.func.count(), "sum": sa.func.sum(fraction), "mean": sa.func.avg(fraction)}[measure]
    skipped = sa.func.count(each.c.given) - sa.func.count(each.c.number)
    groups = (
        sa.select(each.c.label, value.label("value"), skipped.label("skipped"))
        .group_by(each.c.label)
        .subquery()
    )
    cell = Reader(connection).text_cell(groups.c.label)
    if order_by.removeprefix("-") == "label":
        order = ordering(cell, order_by != "label")
    else:
        by_value = groups.c.value if order_by == "value" else groups.c.value.desc()
        order = [by_value.nulls_last(), *ordering(cell, descending=False)]
    totals = sa.func.count().over(), sa.func.sum(groups.c.skipped).over()
    query = sa.select(groups.c.label, sa.type_coerce(groups.c.value, sa.types.NullType()), *totals)
    result = connection.execute(query.order_by(*order).limit(limit)).all()
    return Grouped(
        [Group(row[0] and decoded(row[0]), None if row[1] is None else float(row[1])) for row in result],
        *(map(int, result[0][2:]) if result else (0, 0)),
    )
