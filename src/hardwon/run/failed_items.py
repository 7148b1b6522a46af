"""Keeps a failed item beside its table, where the owner sees it and can answer it by hand."""

from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Task
from hardwon.errors import InputError
from hardwon.run import receipts
from hardwon.sources.items import UNREADABLE, Item
from hardwon.tables import failed
from hardwon.tables.declarations import key_of


def remember(connection: sa.Connection, task: Task[Any], item: Item, error: str) -> None:
    table, group = task.plan.table(task.step.save_to), task.plan.group
    if table is None or task.run.options.test:
        return
    data = {name: value for name, value in receipts.bare_row(task, item).items() if name != UNREADABLE}
    if table.declared.per_group:
        data["group"] = group
    key = None
    with suppress(InputError):
        key = key_of(table.key, data) if table.key else None
    failure = failed.Failure(task.step.id, group, item.key, task.run.id, error, data, key)
    failed.remember(connection, table.name, failure)


def forget(connection: sa.Connection, task: Task[Any], item: Item) -> None:
    if table := task.plan.table(task.step.save_to):
        failed.forget(connection, table.name, failed.name_of(task.step.id, task.plan.group, item.key))
