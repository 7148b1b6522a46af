"""What a page of a table needs of all its rows, in memory: how much each needs a look, and its short fields.

One pass over the table builds it. From then on it reads only the rows that history says have changed,
whichever process changed them. The rows themselves always come from the database.
"""

import json
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from hardwon.ledger.rows import last_change
from hardwon.ledger.schema import row_edits, rows
from hardwon.tables import certainty
from hardwon.tables.columns import Column, grown
from hardwon.tables.declarations import Table
from hardwon.tables.paging import Subset
from hardwon.tables.query import sample
from hardwon.tables.sql_json import Reader
from hardwon.text.json_schema import text_of

# These bound its memory. What lies past them is left to the database.
_MOST_ROWS, _MOST_FIELDS, _LONGEST_VALUE = 500_000, 16, 60
_AT_A_TIME = 20_000


class PageIndex:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # The table's latest change and its answers' fields, as of which it is true.
        self._as_of = 0
        self._answers: list[str] | None = None
        self._clear([])

    def page(
        self,
        connection: sa.Connection,
        table: Table,
        answers: list[str],
        subset: Subset,
        order_by: str | None,
        span: range,
    ) -> tuple[int, list[str]] | None:
        """How many rows match, and the keys of those in the span. None if the database must be asked."""
        if subset.search or subset.keys is not None:
            return None
        field = (order_by or "").removeprefix("-")
        with self._lock:
            if not self._catch_up(connection, table, answers):
                return None
            if not self._columns.keys() >= {*(subset.where or ()), *([field] if order_by else [])}:
                return None
            passes = ~np.isnan(self._ranks)
            if subset.unconfirmed:
                passes &= self._ranks < certainty.REVIEWED
            if subset.spot_checks:
                passes &= self._ranks < certainty.NOT_DRAWN
            for name, condition in (subset.where or {}).items():
                passes &= self._columns[name].passing(condition)
            places = np.flatnonzero(passes)
            total = len(places)
            order = (self._columns[field].sort_keys(field != order_by) if order_by else self._ranks)[places]
            if 0 < span.stop < total:
                # Only the rows up to the page's end need sorting.
                is_early = order <= np.partition(order, span.stop)[span.stop]
                places, order = places[is_early], order[is_early]
            in_order = places[np.lexsort((self._ids[places], order))]
            return total, [self._keys[place] for place in in_order[span.start : span.stop]]

    def _clear(self, fields: Sequence[str]) -> None:
        self._keys: list[str] = []
        self._places: dict[str, int] = {}
        # By place. A row that was removed keeps its place, with the rank NaN.
        self._ids, self._ranks = np.empty(0, np.int64), np.empty(0)
        self._columns = {name: Column() for name in fields}

    def _catch_up(self, connection: sa.Connection, table: Table, answers: list[str]) -> bool:
        """False for a table that is too large."""
        # Read first, so that a change which commits during the pass is met again.
        as_of = last_change(connection, table.name)
        if (as_of, answers) == (self._as_of, self._answers):
            return True
        rank = certainty.rank(Reader(connection), answers)
        query = sa.select(rows.c.key, rows.c.id, rank, rows.c.data).where(rows.c.table_name == table.name)
        was_true, self._answers = answers == self._answers and 0 < self._as_of < as_of, None
        changed = sa.select(row_edits.c.key).filter_by(table_name=table.name)
        changed = changed.where(row_edits.c.change_id > self._as_of, row_edits.c.change_id <= as_of)
        keys = connection.scalars(changed.limit(len(self._keys) // 2)).all() if was_true else []
        if len(keys) < len(self._keys) // 2 and was_true and len(self._keys) <= _MOST_ROWS:
            self._ranks[[self._places[key] for key in keys if key in self._places]] = np.nan
            query = query.where(rows.c.key.in_(changed))
        elif Subset().selection(connection, table.name).count() > _MOST_ROWS:
            self._clear([])
            return False
        else:
            self._clear(_short_fields(connection, table, answers))
        for some in connection.execute(query.execution_options(yield_per=_AT_A_TIME)).partitions():
            self._put(*zip(*some, strict=True))
        self._as_of, self._answers = as_of, answers
        return True

    def _put(
        self, keys: Sequence[str], ids: Sequence[int], ranks: Sequence[float], texts: Sequence[str]
    ) -> None:
        for key in keys:
            if key not in self._places:
                self._places[key] = len(self._keys)
                self._keys.append(key)
        places, size = np.array([self._places[key] for key in keys], np.intp), len(self._keys)
        self._ids, self._ranks = grown(self._ids, size), grown(self._ranks, size)
        self._ids[places], self._ranks[places] = ids, ranks
        data = json.loads(f"[{','.join(texts)}]")
        for name, column in self._columns.items():
            column.put(places, [one.get(name) for one in data], size)


def _short_fields(connection: sa.Connection, table: Table, answers: list[str]) -> list[str]:
    """Going by the oldest and the newest rows. The key and the answers come first."""
    seen: list[dict[str, Any]] = [json.loads(row.data) for row in sample(connection, table)]
    names = dict.fromkeys([*table.key, *answers, *(name for row in seen for name in row)])
    short = [name for name in names if all(len(text_of(row.get(name))) <= _LONGEST_VALUE for row in seen)]
    return short[:_MOST_FIELDS]
