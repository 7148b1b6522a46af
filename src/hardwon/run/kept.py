"""The answers that earlier scores paid for. They serve again where the model would be sent the same."""

from typing import Any

import sqlalchemy as sa

from hardwon.agent.briefing import Briefing
from hardwon.agent.task import Task
from hardwon.ledger import history, runs
from hardwon.ledger.schema import units
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import fingerprint


def mark_of(connection: sa.Connection, task: Task[AgentStep], told: Briefing) -> str:
    """Tools may read what the briefing does not show, so with those any change of the workspace counts."""
    stores = history.newest_change(connection) if task.grant.tools else None
    sent = [told["system"], told["examples"], told["turns"], task.step.validation_schema, task.grant.tools]
    return fingerprint([task.model, task.attempts, sent, stores])


def find(connection: sa.Connection, task: Task[AgentStep], item: str, mark: str) -> sa.Row[Any] | None:
    """An outcome with an answer, or with the finding that the model gave none that fits."""
    place = {"step": task.step.id, "group_name": task.plan.group, "item": item}
    query = sa.select(units).filter_by(**place).where(units.c.run.startswith(runs.SCORE))
    for outcome in connection.execute(query.order_by(units.c.id.desc())).all():
        has_ended = outcome.status == "completed" or outcome.details.get("never_fitted")
        if has_ended and outcome.details.get("prompt") == mark and not outcome.details.get("cut_short"):
            return outcome
    return None
