"""Each step's accuracy over time, the spot checks that wait for review, and the alert when it falls."""

from collections.abc import Iterator
from typing import Any

from hardwon.errors import InputError
from hardwon.inbox import alerts
from hardwon.ledger.ledger import Ledger
from hardwon.plan.steps import AgentStep
from hardwon.plan.unattended import Unattended
from hardwon.plan.workflow import Plan
from hardwon.tables import accuracy
from hardwon.tables.declarations import item_name


def of_steps(ledger: Ledger, plan: Plan, step_id: str | None = None) -> list[dict[str, Any]]:
    found = []
    for step, table in saving_steps(plan, step_id):
        answers = step.reviewed_fields
        with ledger.database.read() as connection:
            weeks = accuracy.by_week(connection, table, step.id, answers)
            drawn = list(accuracy.spot_checks(connection, table, step.id))
        waiting = [
            key
            for key, marks in drawn
            if {*answers} & {*marks.get("by_step", ())} - {*marks.get("pinned", ())}
        ]
        found.append(
            {
                "step": step.id,
                "table": table,
                "weeks": [week.as_json() for week in weeks],
                "fell": accuracy.fall(weeks),
                "spot_checks": [item_name(key) for key in reversed(waiting)],
            }
        )
    if step_id and not found:
        raise InputError(f'Step "{step_id}" saves no items to a table, so it has no answers to review.')
    return found


def alert_on_falls(ledger: Ledger, plan: Plan) -> None:
    """Queues one alert for each step and week. It never raises."""
    with alerts.harmless():
        if not any("accuracy" in target.on for target in Unattended.read(ledger.root).targets.values()):
            return
        for told in (one for one in of_steps(ledger, plan) if one["fell"]):
            week = next(one["week"] for one in reversed(told["weeks"]) if one["accuracy"] is not None)
            body = f"{told['step']}: {told['fell']} `hardwon accuracy` has the weeks."
            alerts.queue(
                ledger, alerts.Alert(f"accuracy:{told['step']}:{week}", ["accuracy"], "accuracy fell", body)
            )


def saving_steps(plan: Plan, step_id: str | None) -> Iterator[tuple[AgentStep, str]]:
    for step in [plan.step(step_id)] if step_id else plan.steps.values():
        if isinstance(step, AgentStep) and step.for_each and (table := plan.table(step.save_to)):
            yield step, table.name
