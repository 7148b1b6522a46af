"""The owner's confirmed rows as items again, with their answers held apart."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError, some
from hardwon.ledger.rows import Row, scan
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan, fingerprint
from hardwon.sources.items import Fields, Item, key_fields, shown
from hardwon.tables.declarations import Table, item_name
from hardwon.text.json_schema import text_of
from hardwon.text.wording import counted


@dataclass(frozen=True)
class Case:
    """One confirmed row."""

    item: Item
    # The answer's fields that the owner has pinned, and the reason that she gave.
    truth: dict[str, Any]
    reason: str
    # The same for rows that would give each other's answer away.
    likeness: str

    @cached_property
    def name(self) -> str:
        return item_name(self.item.key)


def table_of(plan: Plan, step: AgentStep) -> Table | None:
    """Where the step's confirmed rows are, if it is a step that can have any."""
    schema = step.output_schema
    if not step.for_each or not schema.fields or schema.definition.get("type") == "array":
        return None
    return plan.table(step.save_to) or plan.table(step.precedents.table if step.precedents else None)


def steps_with_cases(plan: Plan, step_id: str | None = None) -> list[AgentStep]:
    """The steps that can have confirmed rows, or the one named. Raises InputError if there is none."""
    named = [plan.step(step_id)] if step_id else plan.steps.values()
    steps = [step for step in named if isinstance(step, AgentStep) and table_of(plan, step)]
    if not steps:
        which = (
            f'Step "{step_id}" cannot have confirmed rows' if step_id else "No step can have confirmed rows"
        )
        raise InputError(
            f"{which}. That takes a for_each, a validation_schema for one object, and a table in save_to."
        )
    return steps


def cases_of(connection: sa.Connection, plan: Plan, step: AgentStep) -> tuple[list[Case], list[str]]:
    """Oldest first, and notices of the confirmed rows that are left out."""
    table, schema = table_of(plan, step), step.output_schema
    assert table
    # What the other steps answer about a row could give this one's answer away.
    sharing = (one for one in plan.steps.values() if plan.table(one.save_to) is table)
    of_steps = {name for one in sharing for name in one.output_schema.fields} - {*table.key}
    withheld = of_steps - _written_earlier(plan, step, table) | schema.fields.keys() - {*table.key}
    cases, unfit, blank = [], Counter[str](), []
    for key, row in scan(connection, table.name, pinned_only=True):
        pinned = [name for name in schema.fields if name in row.pinned]
        if not pinned or not _is_of_group(row, table, plan.group):
            continue
        truth = {name: schema.typed(name, row.data.get(name)) for name in pinned}
        fields = _item_fields(row, table, withheld)
        if bad := [
            name for name, value in truth.items() if value is not None and not schema.allows(name, value)
        ]:
            unfit[f'{bad[0]} "{text_of(truth[bad[0]]):.60}"'] += 1
        elif not any(name not in table.key for name in shown(step, fields)):
            blank.append(item_name(key))
        else:
            cases.append(Case(Item(key, fields), truth, row.reason, likeness(plan, step, fields)))
    notices = []
    if unfit:
        notices.append(
            f"{counted(unfit.total(), 'confirmed row is', 'confirmed rows are')} left out:"
            f" the step can no longer answer {some(unfit)}."
        )
    if blank:
        notices.append(
            f"These confirmed rows are left out, as they have nothing to show the model: {some(blank)}."
        )
    return cases, notices


def likeness(plan: Plan, step: AgentStep, fields: Fields) -> str:
    """It is the same for items that differ only in their keys, their spacing and their letter case."""
    ignored = {*key_fields(plan, step), *step.output_schema.fields}
    seen = shown(step, fields)
    telling = {name: value for name, value in seen.items() if name not in ignored} or seen
    plain = {name: " ".join(text_of(value).casefold().split()) for name, value in telling.items()}
    return fingerprint({name: text for name, text in plain.items() if text})


def _written_earlier(plan: Plan, step: AgentStep, table: Table) -> set[str]:
    """The fields that a step has from those before it, where its items are their rows."""
    assert step.for_each
    if step.for_each.source not in plan.steps and plan.table(step.for_each.source) is not table:
        return set()
    order = list(plan.steps)
    earlier = (plan.steps[name] for name in order[: order.index(step.id)])
    return {name for one in earlier for name in one.output_schema.fields}


def _item_fields(row: Row, table: Table, withheld: set[str]) -> Fields:
    """A column that the owner added to a step's row, such as a remark, is no part of the item."""
    added = row.data.keys() - row.by_step - {*table.key} if row.by_step - withheld else set()
    group = {"group"} if table.declared.per_group else set()
    return {name: value for name, value in row.data.items() if name not in withheld | added | group}


def _is_of_group(row: Row, table: Table, group: str) -> bool:
    return bool((row.data if table.declared.per_group else row.origin).get("group", group) == group)
