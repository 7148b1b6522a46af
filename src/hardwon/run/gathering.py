"""Gathers the rows that the items of a for_each gave, in the order of its source, as the step's output."""

from typing import Any

from hardwon.agent.task import Task
from hardwon.ledger.schema import units
from hardwon.ledger.spool import Spool
from hardwon.plan.steps import AgentStep
from hardwon.run.choosing import Chosen, item_outcomes


def gather(task: Task[AgentStep], chosen: Chosen) -> Spool[dict[str, Any]]:
    """The rows that this visit answered, or that an earlier run answered and never passed on."""
    columns = (units.c.id, units.c.item, units.c.output, units.c.details)
    completed = item_outcomes(task, [task.run.id, *chosen.earlier_runs], "completed", *columns)
    rows = Spool[dict[str, Any]]()
    for keys in chosen.output_keys(task):
        with task.run.ledger.database.read() as connection:
            # Sorted here, since ORDER BY may lead the database away from the index of keys.
            outcomes = sorted(
                connection.execute(completed.where(units.c.item.in_(keys))), key=lambda one: one.id
            )
        latest = {
            key: output
            for _, key, output, details in outcomes
            if (not details.get("carried") or details.get("passes_on")) and not details.get("unlisted")
        }
        rows.extend(row for key in keys for row in latest.get(key, ()))
    return rows
