"""Lists the ledger's changes: all, or those that a search finds, one by one or by run."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from hardwon.ledger.change import OWNER
from hardwon.ledger.rows import INTERNAL
from hardwon.ledger.schema import Prose, changes, file_edits, row_edits

Entry = dict[str, Any]
_SHOWN = ~row_edits.c.table_name.startswith(INTERNAL)
# An undo is a change whose reason names what it reversed.
_UNDO = re.compile(r"Undo (?:change (?P<change>\d+)|run (?P<run>\S+))")


@dataclass(frozen=True)
class Filter:
    """`path` is a file or a folder. `search` looks in reasons, actors, paths and the names of rows."""

    path: str | None = None
    table: str | None = None
    run: str | None = None
    step: str | None = None
    search: str | None = None

    def conditions(self) -> list[sa.ColumnElement[bool]]:
        found = [
            changes.c[name] == sa.literal(value, Prose)
            for name, value in (("run", self.run), ("step", self.step))
            if value
        ]
        if self.table:
            found.append(_edits_rows(row_edits.c.table_name == self.table))
        elif self.path:
            path = file_edits.c.path
            under = _edits_files((path == self.path) | path.startswith(self.path + "/", autoescape=True))
            found.append(under | _edits_rows() if self.path == "db" else under)
        return found + [_mentions(word) for word in (self.search or "").split()]


def entries(
    connection: sa.Connection, wanted: Filter, limit: int | None, before: int | None = None
) -> list[Entry]:
    """Newest first."""
    query = sa.select(changes.c.id).where(*wanted.conditions()).order_by(changes.c.id.desc()).limit(limit)
    query = query.where(changes.c.id < before) if before else query
    # Bounded from above, so that a change made meanwhile is not picked up half way.
    newest = connection.scalar(sa.select(sa.func.max(changes.c.id))) or 0
    return _described(connection, query.where(changes.c.id <= newest))


def by_run(connection: sa.Connection, wanted: Filter, offset: int, limit: int) -> dict[str, Any]:
    """A page of "entries", and their "total". A run's newest change stands for its "count" of them.

    The changes of the one run that the filter names are listed singly.
    """
    single = sa.cast(changes.c.id, sa.Text)
    groups = (
        sa.select(sa.func.max(changes.c.id).label("newest"), sa.func.count().label("size"))
        .where(*wanted.conditions())
        .group_by(changes.c.id if wanted.run else sa.func.coalesce(changes.c.run, single))
        .subquery()
    )
    query = sa.select(groups, sa.func.count().over()).order_by(groups.c.newest.desc())
    page = connection.execute(query.offset(offset).limit(limit)).all()
    found = _described(connection, [one.newest for one in page])
    reversals = Reversals(connection, since=page[-1].newest if page else None)
    for entry, group in zip(found, page, strict=True):
        entry["count"] = group.size
        if group.size > 1:
            entry["undone_by"] = reversals.of_run(entry["run"], entry["id"])
    return {"total": page[0][-1] if page else 0, "entries": found}


class Reversals:
    """The undos after a change that still hold. One that was undone in its turn does not."""

    def __init__(self, connection: sa.Connection, since: int | None) -> None:
        self._of_changes: dict[int, int] = {}
        self._of_runs: dict[str, list[int]] = {}
        if since is None:
            return
        undos = sa.select(changes.c.id, changes.c.reason).where(
            changes.c.id > since, changes.c.actor == OWNER.actor, changes.c.reason.startswith("Undo ")
        )
        for undo, reason in connection.execute(undos.order_by(changes.c.id.desc())):
            if undo in self._of_changes or not (named := _UNDO.match(reason)):
                continue
            if named["run"]:
                self._of_runs.setdefault(named["run"], []).append(undo)
            else:
                self._of_changes[int(named["change"])] = undo

    def of(self, change: int, run: str | None) -> int | None:
        """The change that undid this one, by itself or with its run."""
        return self._of_changes.get(change) or self.of_run(run, change)

    def of_run(self, run: str | None, after: int) -> int | None:
        return min((undo for undo in self._of_runs.get(run or "", ()) if undo > after), default=None)


def _described(connection: sa.Connection, ids: Sequence[int] | sa.Select[Any]) -> list[Entry]:
    """Each has its "files", its count of "rows" for each table, and the name of the "first_rows"."""
    stored = connection.execute(sa.select(changes).where(changes.c.id.in_(ids)).order_by(changes.c.id.desc()))
    found = {row.id: {**row._mapping, "files": [], "rows": {}, "first_rows": {}} for row in stored}
    reversals = Reversals(connection, since=min(found, default=None))
    for entry in found.values():
        entry["undone_by"] = reversals.of(entry["id"], entry["run"])
    paths = sa.select(file_edits.c.change_id, file_edits.c.path).where(file_edits.c.change_id.in_(ids))
    for change, path in connection.execute(paths.order_by(file_edits.c.path)):
        found[change]["files"].append(path)
    per_table = (row_edits.c.change_id, row_edits.c.table_name)
    counts = sa.select(*per_table, sa.func.count(), sa.func.min(row_edits.c.key)).group_by(*per_table)
    for change, table, count, key in connection.execute(counts.where(row_edits.c.change_id.in_(ids), _SHOWN)):
        found[change]["rows"][table] = count
        found[change]["first_rows"][table] = ",".join(map(str, json.loads(key).values()))
    return list(found.values())


def _mentions(word: str) -> sa.ColumnElement[bool]:
    plain = re.sub(r"([/%_])", r"/\1", word)

    def has(column: sa.ColumnElement[str], after: str = "") -> sa.ColumnElement[bool]:
        return column.ilike(sa.literal(f"%{after}{plain}%", Prose), escape="/")

    return sa.or_(
        has(changes.c.reason),
        has(changes.c.actor),
        changes.c.run == sa.literal(word, Prose),
        _edits_files(has(file_edits.c.path)),
        # A key is a JSON object, whose first name is no part of what the row is called.
        _edits_rows(_SHOWN, has(row_edits.c.key, after='": "%') | has(row_edits.c.table_name)),
    )


def _edits_rows(*conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    return changes.c.id.in_(sa.select(row_edits.c.change_id).where(*conditions))


def _edits_files(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    return changes.c.id.in_(sa.select(file_edits.c.change_id).where(condition))
