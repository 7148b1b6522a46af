"""Draws a few of a visit's answers at random for the owner to review. Accuracy is estimated from those."""

import random

import sqlalchemy as sa

from hardwon.agent.task import Task
from hardwon.ledger import runs, side_rows
from hardwon.plan.steps import AgentStep
from hardwon.run.choosing import Chosen

_ASK_COUNTS = "ask-counts"


def draw(task: Task[AgentStep], chosen: Chosen) -> dict[str, float]:
    """The keys of the items, each with how many it stands for. Every process draws the same."""
    assert task.step.for_each
    if asked := task.run.options.asked:
        return {asked["item"][0]: asked["spot_check"]} if asked["spot_check"] else {}
    count = min(task.step.for_each.spot_checks, chosen.pending)
    if not count or task.run.options.test or not task.plan.table(task.step.save_to):
        return {}
    places = random.Random(str(task.key)).sample(range(chosen.pending), count)
    items = (chosen.item(task, place) for place in places)
    return {item.key: round(chosen.pending / count, 2) for item in items if not item.carried}


def draw_for_ask(connection: sa.Connection, task: Task[AgentStep]) -> float | None:
    """In a write transaction. If this ask is drawn, how many it stands for.

    A day's asks get about as many as a run does. How many will come is judged by the last day that had any.
    """
    assert task.step.for_each
    name, today = f"{task.plan.group}/{task.step.id}", runs.batch_of(task.run.id)
    counts = side_rows.get(connection, _ASK_COUNTS, name) or {"day": today, "asks": 0, "before": 0}
    if counts["day"] < today:
        counts = {"day": today, "asks": 0, "before": counts["asks"]}
    counts["asks"] += 1
    side_rows.put(connection, _ASK_COUNTS, name, counts)
    chance: float = min(1.0, task.step.for_each.spot_checks / max(counts["asks"], counts["before"]))
    return round(1 / chance, 2) if random.Random(str(task.key)).random() < chance else None
