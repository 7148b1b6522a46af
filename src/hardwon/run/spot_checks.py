"""Draws a few of a visit's answers at random for the owner to review. Accuracy is estimated from those."""

import random

from hardwon.agent.task import Task
from hardwon.plan.steps import AgentStep
from hardwon.run.choosing import Chosen


def draw(task: Task[AgentStep], chosen: Chosen) -> dict[str, float]:
    """The keys of the items, each with how many it stands for. Every process draws the same."""
    assert task.step.for_each
    count = min(task.step.for_each.spot_checks, chosen.pending)
    if not count or task.run.options.test or not task.plan.table(task.step.save_to):
        return {}
    places = random.Random(str(task.key)).sample(range(chosen.pending), count)
    items = (chosen.item(task, place) for place in places)
    return {item.key: round(chosen.pending / count, 2) for item in items if not item.carried}
