"""What the database and the run's folder say about units: outcomes, outputs and attempt logs."""

import json
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Unit
from hardwon.guard import nofollow
from hardwon.ledger.database import upsert
from hardwon.ledger.schema import UNIT_KEY, now, runs, units
from hardwon.plan.steps import Step

_BY_KEY = sa.select(units).filter_by(**{name: sa.bindparam(name) for name in UNIT_KEY})
_NEWEST_OUTCOMES = (
    sa.select(units.c.status, units.c.details)
    .filter_by(**{name: sa.bindparam(name) for name in ("step", "group_name", "item")})
    .join(runs, runs.c.id == units.c.run)
    .where(~runs.c.test)
    .order_by(units.c.id.desc())
)


def stored(connection: sa.Connection, unit: Unit[Step]) -> sa.Row[Any] | None:
    return connection.execute(_BY_KEY, unit.key).first()


def record(
    connection: sa.Connection,
    unit: Unit[Step],
    status: str,
    *,
    attempts: int = 0,
    output: Any = None,
    error: str | None = None,
    details: dict[str, Any] | None = None,
) -> None:
    outcome = {
        "status": status,
        "attempts": attempts,
        "output": output,
        "error": error,
        "details": details or {},
    }
    upsert(connection, units, UNIT_KEY, {**unit.key, "time": now(), **outcome})


def last_verdict(connection: sa.Connection, unit: Unit[Step]) -> str | None:
    """Why this step or item last failed validation, unless it has passed since."""
    with connection.execute(_NEWEST_OUTCOMES, unit.key) as outcomes:
        for status, details in outcomes:
            if status == "completed" or "verdict" in details:
                verdict: str | None = details.get("verdict")
                return verdict
    return None


def outputs(connection: sa.Connection, unit: Unit[Step], steps: list[str]) -> dict[str, Any]:
    """The latest output of each step that has one. A run of a single step looks in earlier runs."""
    found = {}
    for step in steps:
        query = sa.select(units.c.output).filter_by(
            step=step, group_name=unit.plan.group, item="", status="completed"
        )
        if unit.run.options.step:
            query = query.join(runs, runs.c.id == units.c.run).where(~runs.c.test)
        else:
            query = query.filter_by(run=unit.run.id)
        if latest := connection.execute(query.order_by(units.c.id.desc()).limit(1)).first():
            found[step] = latest.output
    return found


def outputs_by_group(connection: sa.Connection, run: str, step: str) -> dict[str, Any]:
    query = sa.select(units.c.group_name, units.c.output).filter_by(
        run=run, step=step, item="", status="completed"
    )
    return dict[str, Any](connection.execute(query.order_by(units.c.id)).all())


def inputs(unit: Unit[Step], steps: list[str]) -> dict[str, Any]:
    """Those outputs, each also in its file in this run's folder."""
    if not steps:
        return {}
    with unit.run.ledger.database.read() as connection:
        found = outputs(connection, unit, steps)
    for step, output in found.items():
        if step == unit.step.id or not unit.input_from(step).exists():
            write_output(unit.input_from(step), output)
    return found


def write_output(path: Path, output: Any) -> None:
    is_text = path.suffix.lower() != ".json" and isinstance(output, str | None)
    nofollow.write_bytes(path, (output or "").encode() if is_text else json_bytes(output))


def write_log(unit: Unit[Step], attempt: int, log: dict[str, Any]) -> None:
    heading = {
        "step": unit.step.id,
        "visit": unit.visit,
        "item": json.loads(unit.item or "null"),
        "attempt": attempt,
    }
    nofollow.write_bytes(unit.log_of(attempt), json_bytes({**heading, **log}))


def json_bytes(value: Any) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")
