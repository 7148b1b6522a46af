"""The figures that each pass records, to be compared over time."""

from typing import Any

import sqlalchemy as sa

from hardwon.ledger.schema import calls, passes, runs, units
from hardwon.pulse.findings import Pass
from hardwon.pulse.records import limited
from hardwon.run.summary import usage_of
from hardwon.upkeep import health

_UNITS_EACH_SIDE = 200


def of_pass(current: Pass, receipts: list[dict[str, Any]], started: str) -> dict[str, Any]:
    sizes = [*map(len, health.descriptions(current.workflow).values())]
    triggers = health.of_plan(current.workflow)
    states = {receipt["reviewer"]: receipt["state"] for receipt in receipts}
    with current.ledger.database.read() as connection:
        later = connection.execute(sa.select(runs.c.id, runs.c.options).where(runs.c.started >= started))
        own = [current.id, *(run for run, options in later if options.get("pulse") == current.id)]
        made = connection.execute(sa.select(calls).where(calls.c.run.in_(own))).all()
        consolidated = current.seen.get("consolidated", {})
        rates = [_validation_rate(connection, consolidated, after) for after in (False, True)]
    return {
        "total_size": sum(sizes),
        "largest_size": max(sizes, default=0),
        "steps_over_budget": sum(one.kind == "oversized" for one in triggers),
        "dated_lines": sum(one.kind == "dated" for one in triggers),
        "duplicated_characters": sum(one.characters for one in triggers if one.kind == "duplicated"),
        "architecture_runs": int(states["architecture_review"] == "due"),
        "consolidations_applied": current.consolidated,
        "validation_rate_before": rates[0],
        "validation_rate_after": rates[1],
        **usage_of(made),
    }


def over_time(connection: sa.Connection, limit: int | None) -> list[dict[str, Any]]:
    """Newest first. A pass that was killed has none."""
    ended = sa.select(passes).where(passes.c.metrics.is_not(None)).order_by(passes.c.number.desc())
    return [
        {"pulse_run_id": one.id, "started": one.started, **one.metrics, "gate": one.gate}
        for one in connection.execute(limited(ended, limit))
    ]


def _validation_rate(connection: sa.Connection, consolidated: dict[str, str], after: bool) -> float | None:
    """The share of attempts that passed in real runs, on one side of each step's latest consolidation."""
    passed = attempts = 0
    for step, time in consolidated.items():
        query = sa.select(units.c.status, units.c.attempts, units.c.details).filter_by(step=step)
        query = query.join(runs, runs.c.id == units.c.run).where(~runs.c.test, units.c.attempts > 0)
        query = query.where(units.c.time > time if after else units.c.time <= time)
        for unit in connection.execute(query.order_by(units.c.id.desc()).limit(_UNITS_EACH_SIDE)):
            if unit.status == "completed":
                passed += 1
                attempts += unit.attempts
            elif "verdict" in unit.details:
                attempts += unit.attempts
    return round(passed / attempts, 3) if attempts else None
