"""Keeps a step's place in a mailbox, so that a run fetches what is new and what is still unanswered.

A fetch leaves the numbers of the messages that it took. The next looks up what became of each, so no crash
between a fetch and its answers can lose one.
"""

from collections.abc import Mapping

import sqlalchemy as sa

from hardwon.agent.task import Task
from hardwon.ledger import bookkeeping, schema
from hardwon.ledger.rows import INTERNAL
from hardwon.ledger.schema import units
from hardwon.ledger.spool import in_pages
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import fingerprint
from hardwon.sources.addresses import Address
from hardwon.sources.mailbox import Bookmark

_TABLE = f"{INTERNAL}mailboxes"


def read(task: Task[AgentStep], address: Address) -> Bookmark:
    with task.run.ledger.database.read() as connection:
        stored = bookkeeping.get(connection, _TABLE, _name(task, address))
        if stored is None or task.run.options.redo:
            return Bookmark()
        settled = _settled(connection, task, stored["run"], list(stored["taken"]))
    again = [number for key, number in stored["taken"].items() if key not in settled]
    return Bookmark(stored["validity"], stored["last"], [*stored["again"], *again])


def move(task: Task[AgentStep], address: Address, reached: Bookmark, taken: Mapping[str, int]) -> None:
    """`taken` has the number of each item's message, by the item's key."""
    record = {**vars(reached), "run": task.run.id, "taken": taken}
    with task.run.ledger.database.write() as connection:
        task.run.segment.require_live(connection)
        bookkeeping.put(connection, _TABLE, {_name(task, address): record})


def _settled(connection: sa.Connection, task: Task[AgentStep], run_id: str, keys: list[str]) -> set[str]:
    runs = schema.runs
    fetched_by = connection.execute(sa.select(runs.c.status, runs.c.options).filter_by(id=run_id)).one()
    has_ended_well = fetched_by.status == "completed"
    # Until a run has gone on to the later steps, they have yet to be handed these answers.
    is_handed_on = has_ended_well and not fetched_by.options["step"]
    if len(task.plan.steps) > 1 and task.step.id != list(task.plan.steps)[-1] and not is_handed_on:
        return set()
    if not task.plan.table(task.step.save_to) and not has_ended_well:
        return set()
    outcomes = (
        sa.select(units.c.item, units.c.status)
        .filter_by(step=task.step.id, group_name=task.plan.group)
        .join(runs, runs.c.id == units.c.run)
        .where(~runs.c.test)
        .order_by(units.c.id)
    )
    latest: dict[str, str] = {}
    for page in in_pages(keys):
        latest |= {one.item: one.status for one in connection.execute(outcomes.where(units.c.item.in_(page)))}
    # An item with no outcome in a run that completed needed none: the owner had answered it.
    unmet = "completed" if has_ended_well else "unanswered"
    return {key for key in keys if latest.get(key, unmet) in ("completed", "rejected")}


def _name(task: Task[AgentStep], address: Address) -> str:
    """A step that asks for other messages than before, or saves them elsewhere, starts again."""
    assert task.step.for_each
    asked = [address.url, address.fetch.since, task.step.for_each.where, task.step.save_to]
    return f"{task.plan.group}/{task.step.id}/{fingerprint(asked)}"
