"""Exactly what a step would send to the model, without sending it."""

from contextlib import closing
from typing import Any

from hardwon.agent import briefing
from hardwon.agent import outputs as records
from hardwon.agent.task import Unit
from hardwon.agent.tools import calls, remote
from hardwon.errors import InputError, did_you_mean
from hardwon.plan.steps import AgentStep
from hardwon.run import receipts as saved_items
from hardwon.sources.items import read_items
from hardwon.tables.declarations import item_name


def preview(unit: Unit[Any], key: str | None) -> dict[str, Any]:
    """For a for_each: the item with this key, else the first that needs an answer, else the first."""
    if not isinstance(unit.step, AgentStep):
        raise InputError(f'Step "{unit.step.id}" is of the type {unit.step.type}, which calls no model.')
    item, notices = _item(unit, key) if unit.step.for_each else (None, [])
    unit = unit.for_item(item["key"]) if item else unit
    with unit.run.ledger.database.read() as connection:
        told = briefing.brief(unit, records.outputs(connection, unit, briefing.handed(unit.step)), item)
    with closing(unit.run):
        tools = calls.Toolbox.of(unit.grant, remote.offered(unit)).definitions()
    turns = [("system", told["system"])]
    turns += [turn for pair in told["examples"] for turn in zip(("user", "assistant"), pair, strict=True)]
    turns += [("user", text) for text in told["turns"]]
    return {
        "step": unit.step.id,
        "group": unit.plan.group,
        "model": unit.model,
        "messages": [{"role": role, "content": text} for role, text in turns],
        "tools": tools,
        "schema": unit.step.validation_schema,
        "notices": notices,
    }


def _item(unit: Unit[AgentStep], key: str | None) -> tuple[dict[str, Any], list[str]]:
    assert unit.step.for_each
    source = unit.step.for_each.source
    with unit.run.ledger.database.read() as connection:
        unborn = source in unit.plan.steps and not records.outputs(connection, unit, [source])
        items = [] if unborn else read_items(unit)[0]
        by_name = {item_name(item["key"]): item for item in items}
        if key is not None and key not in by_name:
            raise InputError(f'{source} has no item "{key}".' + did_you_mean(key, by_name))
        if not items:
            return {"key": "", "fields": {}}, [f"{source} has no items yet, so an empty one stands in."]
        item = by_name[key] if key else (saved_items.sort(connection, unit, items).pending or items)[0]
    if unit.step.precedents:
        from hardwon.run.advisor import advisor_of

        item = advisor_of(unit, [item]).advise(item)
    reused = "answer" in item
    return item, ["The student would answer this item, with no call."] if reused else []
