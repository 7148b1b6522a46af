"""What a finished run has for the notes, by today's contributions."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import sqlalchemy as sa

from hardwon.ledger import runs
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import units
from hardwon.plan.options import Options
from hardwon.plan.workflow import Plan, Workflow


class Contribution(NamedTuple):
    plan: Plan
    step: str
    # The step's own, or for a for_each, those of its items.
    outcomes: list[Any]


def contributions(ledger: Ledger, workflow: Workflow, run: runs.StoredRun) -> Iterator[Contribution]:
    """What each contributing step gave in that run, in order."""
    plans = Options(**run.options).plans(workflow, run.id)
    with ledger.database.read() as connection:
        passed = connection.execute(
            sa.select(units).filter_by(run=run.id, status="completed").order_by(units.c.id)
        ).all()
    for (group, step, _), outcomes in groupby(passed, lambda one: (one.group_name, one.step, one.visit)):
        config = plans[group].configs.get(step)
        if config and config.knowledgebase_contribution.strip() and "write" in config.knowledgebase_access:
            usable = [
                one for one in outcomes if "skipped" not in one.details and not one.details.get("cut_short")
            ]
            if usable:
                yield Contribution(plans[group], step, usable)
