"""What a finished run has for the notes, by today's contributions."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Run, Unit
from hardwon.ledger.schema import units


def contributions(run: Run, source: str) -> Iterator[tuple[Unit[Any], list[Any]]]:
    """What each contributing step gave in that run, in order. For a for_each, that is its items."""
    with run.ledger.database.read() as connection:
        passed = connection.execute(
            sa.select(units).filter_by(run=source, status="completed").order_by(units.c.id)
        ).all()
    for (group, step, visit), outcomes in groupby(passed, lambda one: (one.group_name, one.step, one.visit)):
        config = run.plans[group].configs.get(step)
        if config and config.knowledgebase_contribution.strip() and "write" in config.knowledgebase_access:
            usable = [
                one for one in outcomes if "skipped" not in one.details and not one.details.get("cut_short")
            ]
            if usable:
                yield run.unit(group, step, visit), usable
