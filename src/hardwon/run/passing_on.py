"""An ask runs no later step. So the first run that meets an asked item takes its outcome as its own."""

from collections.abc import Sequence

import sqlalchemy as sa

from hardwon.agent.task import Task
from hardwon.ledger import outcomes, runs, schema
from hardwon.ledger.outcomes import Outcome
from hardwon.ledger.schema import units
from hardwon.ledger.spool import in_pages
from hardwon.plan.steps import AgentStep


def not_passed_on(connection: sa.Connection, task: Task[AgentStep]) -> dict[str, int]:
    """By key, the outcomes of the asked items for which no run has one since."""
    place, later = {"step": task.step.id, "group_name": task.plan.group}, units.alias("later")
    in_a_run = (
        sa.select(later.c.id)
        .filter_by(**place, item=units.c.item, status="completed")
        .join(schema.runs, schema.runs.c.id == later.c.run)
        .where(later.c.id > units.c.id, ~schema.runs.c.test, runs.IS_NO_ASK)
    )
    query = sa.select(units.c.item, units.c.id, units.c.details).filter_by(**place, status="completed")
    query = query.where(units.c.run.startswith(runs.ASK), units.c.item != "", ~in_a_run.exists())
    latest: dict[str, int] = {}
    for key, number, details in connection.execute(query.order_by(units.c.id)):
        if key in latest or not details.get("carried"):
            latest[key] = number
    return latest


def take_over(task: Task[AgentStep], asked: Sequence[int]) -> None:
    segment = task.run.segment
    for page in in_pages(asked):
        with task.run.ledger.database.write(sync=False) as connection:
            segment.require_live(connection)
            for one in connection.execute(sa.select(units).where(units.c.id.in_(page))).all():
                outcome = Outcome("completed", output=one.output, details={"answered_in": one.run})
                outcomes.record(connection, task.key.of_item(one.item), segment.number, outcome)
