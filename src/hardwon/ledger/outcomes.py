"""How each task ended: its status, its output and its details. A commit writes this with its change."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from hardwon.ledger.database import upsert
from hardwon.ledger.journal import TaskKey
from hardwon.ledger.prepared import Prepared
from hardwon.ledger.runs import IS_NO_ASK
from hardwon.ledger.schema import TASK_KEY, now, runs, units

_BY_KEY = Prepared(sa.select(units).filter_by(**{name: sa.bindparam(name) for name in TASK_KEY}))
_NEWEST = Prepared(
    sa.select(units.c.status, units.c.details)
    .filter_by(**{name: sa.bindparam(name) for name in ("step", "group_name", "item")})
    .join(runs, runs.c.id == units.c.run)
    .where(~runs.c.test)
    .order_by(units.c.id.desc())
)


@dataclass
class Outcome:
    """`status` is "completed", "failed", "waiting", "rejected" or "cancelled"."""

    status: str
    attempts: int = 0
    output: Any = None
    error: str | None = None
    details: dict[str, Any] = field(default_factory=dict)


def stored(connection: sa.Connection, key: TaskKey) -> Any:
    """The task's row of the table, or None."""
    return _BY_KEY.first(connection, key.columns())


def record(connection: sa.Connection, key: TaskKey, segment: int | None, outcome: Outcome) -> None:
    upsert(connection, units, TASK_KEY, {**key.columns(), "segment": segment, "time": now(), **vars(outcome)})


def last_verdict(connection: sa.Connection, key: TaskKey) -> str | None:
    """Why this step or item last failed validation, in any run, unless it has passed since."""
    with closing(_NEWEST.each(connection, key.columns())) as outcomes:
        for status, details in outcomes:
            if status == "completed" or "verdict" in details:
                verdict: str | None = details.get("verdict")
                return verdict
    return None


def outputs(connection: sa.Connection, run: str | None, group: str, steps: Sequence[str]) -> dict[str, Any]:
    """The latest output of each step that has one, in that run, or with None in any real run."""
    found = {}
    for step in steps:
        query = sa.select(units.c.output).filter_by(step=step, group_name=group, item="", status="completed")
        if run is None:
            query = query.join(runs, runs.c.id == units.c.run).where(~runs.c.test, IS_NO_ASK)
        else:
            query = query.filter_by(run=run)
        if latest := connection.execute(query.order_by(units.c.id.desc()).limit(1)).first():
            found[step] = latest.output
    return found


def outputs_by_group(connection: sa.Connection, run: str, step: str) -> dict[str, Any]:
    query = sa.select(units.c.group_name, units.c.output).filter_by(
        run=run, step=step, item="", status="completed"
    )
    return dict[str, Any](connection.execute(query.order_by(units.c.id)).all())
