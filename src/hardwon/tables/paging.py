"""Pages, totals and groups of a table's rows, worked out in the database."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.ledger.rows import Row
from hardwon.ledger.schema import rows
from hardwon.tables import certainty
from hardwon.tables.filters import Where
from hardwon.tables.sql_filters import Selection, ordering
from hardwon.tables.sql_json import Reader, Sql, decoded

MAX_PAGE = 500
Measure = Literal["count", "sum", "mean"]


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


def page(
    connection: sa.Connection,
    table: str,
    where: Where | None = None,
    *,
    search: str = "",
    order_by: str | None = None,
    answers: Sequence[str] | None = None,
    unconfirmed: bool = False,
    offset: int = 0,
    limit: int = 50,
) -> tuple[int, dict[str, Row]]:
    """How many rows match, and a page of them: by `order_by`, else by doubt in `answers`, else by age."""
    if not 0 <= limit <= MAX_PAGE:
        raise InputError(f"A page has 0 to {MAX_PAGE} rows, not {limit:,}.")
    if not 0 <= offset < 2**62:
        raise InputError(f"A page cannot start at row {offset:,}.")
    reader, field = Reader(connection), (order_by or "").removeprefix("-")
    only = [certainty.is_unconfirmed(reader, answers or ())] if unconfirmed else []
    ranks = [] if order_by or answers is None else [certainty.rank(reader, answers).label("rank")]
    sort_fields = [field] if order_by else []
    found = Selection(connection, table, where, sort_fields, search=search, only=only, extra=ranks)
    order = (
        ordering(found.cells[field], field != order_by) if order_by else [found.rows.c.rank for _ in ranks]
    )
    query = found.select(found.rows.c.id).order_by(*order, found.rows.c.id)
    ids = connection.scalars(query.offset(offset).limit(limit)).all()
    stored = {row.id: row for row in connection.execute(sa.select(rows).where(rows.c.id.in_(ids)))}
    shown = {
        row.key: Row.of(json.loads(row.data), json.loads(row.marks))
        for row in filter(None, map(stored.get, ids))
    }
    if len(ids) < limit and (ids or not offset):
        return offset + len(ids), shown
    return Selection(connection, table, where, search=search, only=only).count(), shown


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
