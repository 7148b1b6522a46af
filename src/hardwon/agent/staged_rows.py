"""Merges a step's staged rows into their tables: for good at its commit, or to see what that would give."""

from collections.abc import Sequence
from typing import Any

from hardwon.agent.task import Task
from hardwon.ledger import history
from hardwon.ledger.change import OWNER, Author, Change
from hardwon.memory.stage import StagedEdit
from hardwon.plan.steps import ScriptedStep, Step
from hardwon.tables import merge
from hardwon.text.wording import counted


def author_of(task: Task[Step]) -> Author:
    as_owner = isinstance(task.step, ScriptedStep) and task.step.save_as == "owner"
    return Author(OWNER.actor if as_owner else f"step:{task.step.id}", task.run.id, task.step.id)


def origin_of(task: Task[Step], how: dict[str, Any]) -> dict[str, Any]:
    """What a row keeps of how its answer came about."""
    return {"by": "step", **how, "run": task.run.id, "step": task.step.id, "group": task.plan.group}


def merge_rows(
    change: Change, task: Task[Step], edits: Sequence[StagedEdit], since: int, how: dict[str, Any]
) -> list[str]:
    """Gives notices of what was left as it was. The owner's edits after the change `since` are kept."""
    notices, group = [], task.plan.group
    tables = {edit["table"]: task.plan.workflow.tables[edit["table"]] for edit in edits}
    if change.author.actor == OWNER.actor:
        writes = (merge.write_as_owner(change, tables[edit["table"]], edit["rows"], group) for edit in edits)
        return [notice for merged in writes for notice in merged.notices]
    edited = {name: history.owners_edits(change.connection, name, since) for name in tables}
    for name, table in tables.items():
        if table.declared.merge != "replace":
            continue
        if kept := merge.clear_for_replace(change, table, group, edited[name]):
            notices.append(
                f'Replacing "{name}" kept {counted(kept, "row")} that the owner pinned or has just edited.'
            )
    origin = origin_of(task, how)
    for edit in edits:
        name = edit["table"]
        merged = merge.write_as_step(change, tables[name], edit["rows"], group, origin, edited[name])
        notices += merged.notices
    return notices
