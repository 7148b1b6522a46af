"""Exactly what a step would send to the model, without sending it."""

from contextlib import closing
from typing import Any

import sqlalchemy as sa

from hardwon.agent import briefing, outputs
from hardwon.agent.task import Task
from hardwon.agent.tools import remote, toolbox
from hardwon.errors import InputError, did_you_mean
from hardwon.ledger.spool import in_pages
from hardwon.plan.steps import AgentStep
from hardwon.run import receipts
from hardwon.run.advice import Advice
from hardwon.run.reading import read_items
from hardwon.sources.items import Item, Items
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
        items: Items | list[Item] = [] if unborn else read_items(task)[0]
        if key is not None:
            item = _named(items, key, source)
        elif items:
            item = _first_to_answer(connection, task, items)
        else:
            return Item("", {}), Advice(), [f"{source} has no items yet, so an empty one stands in."]
    if not task.step.precedents:
        return item, Advice(), []
    from hardwon.run.advisor import Advisor

    advice = Advisor(task, list(item.fields)).advise(item)
    return item, advice, ["The student would answer this item, with no call."] if advice.ready else []


def _named(items: Items | list[Item], name: str, source: str) -> Item:
    for item in items:
        if item_name(item.key) == name:
            return item
    names = [item_name(item.key) for item in items]
    raise InputError(f'{source} has no item "{name}".' + did_you_mean(name, names))


def _first_to_answer(connection: sa.Connection, task: Task[AgentStep], items: Items | list[Item]) -> Item:
    for page in in_pages(items):
        if pending := receipts.sort(connection, task, page, again=False).pending:
            return pending[0]
    return next(iter(items))
