"""Exactly what a step would send to the model, without sending it."""

from contextlib import closing
from typing import Any

from hardwon.agent import briefing, outputs
from hardwon.agent.task import Task
from hardwon.agent.tools import remote, toolbox
from hardwon.errors import InputError, did_you_mean
from hardwon.plan.steps import AgentStep
from hardwon.run import receipts
from hardwon.run.advice import Advice
from hardwon.run.choosing import read_items
from hardwon.sources.items import Item
from hardwon.tables.declarations import item_name


def preview(task: Task[Any], key: str | None) -> dict[str, Any]:
    """For a for_each: the item with this key, else the first that needs an answer, else the first."""
    if not isinstance(task.step, AgentStep):
        raise InputError(f'Step "{task.step.id}" is of the type {task.step.type}, which calls no model.')
    item, advice, notices = _item(task, key) if task.step.for_each else (None, Advice(), [])
    task = task.for_item(item.key) if item else task
    with task.run.ledger.database.read() as connection:
        told = briefing.brief(
            task, outputs.of_steps(connection, task, briefing.handed(task.step)), item, advice.examples
        )
    with closing(task.run):
        tools = toolbox.definitions(task.grant, remote.offered(task))
    turns = [("system", told["system"])]
    turns += [turn for pair in told["examples"] for turn in zip(("user", "assistant"), pair, strict=True)]
    turns += [("user", text) for text in told["turns"]]
    return {
        "step": task.step.id,
        "group": task.plan.group,
        "model": task.model,
        "messages": [{"role": role, "content": text} for role, text in turns],
        "tools": tools,
        "schema": task.step.validation_schema,
        "notices": notices,
    }


def _item(task: Task[AgentStep], key: str | None) -> tuple[Item, Advice, list[str]]:
    assert task.step.for_each
    source = task.step.for_each.source
    with task.run.ledger.database.read() as connection:
        unborn = source in task.plan.steps and not outputs.of_steps(connection, task, [source])
        items = [] if unborn else read_items(task)[0]
        by_name = {item_name(item.key): item for item in items}
        if key is not None and key not in by_name:
            raise InputError(f'{source} has no item "{key}".' + did_you_mean(key, by_name))
        if not items:
            return Item("", {}), Advice(), [f"{source} has no items yet, so an empty one stands in."]
        item = (
            by_name[key] if key else (receipts.sort(connection, task, items, again=False).pending or items)[0]
        )
    if not task.step.precedents:
        return item, Advice(), []
    from hardwon.run.advisor import Advisor

    advice = Advisor(task, list(item.fields)).advise(item)
    return item, advice, ["The student would answer this item, with no call."] if advice.ready else []
