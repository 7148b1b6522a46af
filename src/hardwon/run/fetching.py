"""Fetches the items of a source that is an address, once for each visit to its step.

They are recorded in the run's folder, so a resumed run sees the same items, whatever the source has by then.
"""

import json
from dataclasses import replace
from itertools import chain
from pathlib import Path

from hardwon.agent.task import Task
from hardwon.errors import InputError
from hardwon.guard import nofollow
from hardwon.ledger.rows import to_json
from hardwon.ledger.schema import now
from hardwon.ledger.spool import Spool
from hardwon.plan.steps import AgentStep
from hardwon.sources.addresses import Address
from hardwon.sources.items import Fields, Items, emptiness, key_fields, keyed
from hardwon.tables.row_stream import RowStream


def fetched_items(task: Task[AgentStep]) -> Items:
    assert task.step.for_each
    if task.run.is_started and (recorded := _recorded(task)) is not None:
        return recorded
    task.run.hide_secrets()
    address = Address.of(task.step.for_each, task.run.environ)
    items = _from_mailbox(task, address) if address.is_mailbox else _from_the_web(task, address)
    if task.run.is_started:
        _record(task, items)
    return items


def _from_the_web(task: Task[AgentStep], address: Address) -> Items:
    # Imported here, like the mailbox, so that a run with neither starts no slower.
    from hardwon.sources.web import rows_at

    key = [address.fetch.names.get(name, name) for name in key_fields(task.plan, task.step)]
    items = _keyed(task, address, rows_at(address, key, task.run.stop))
    items.notices.extend(emptiness(task.step, items))
    return items


def _from_mailbox(task: Task[AgentStep], address: Address) -> Items:
    from hardwon.run import bookmarks
    from hardwon.sources.mailbox import Mailbox

    is_test, own_id = task.run.options.test, _our_name(address, "id")
    if address.fetch.names.get(own_id, "id") != "id":
        raise InputError('fetch.names: in a mailbox, "id" is what tells messages apart, so it must stay.')
    mailbox = Mailbox(address, bookmarks.read(task, address), task.run.stop, is_test=is_test)
    items = _keyed(task, address, mailbox.stream())
    if not items:
        items.notices.append(f"{address.label} has no new messages.")
    if task.run.is_started and not is_test:
        taken = {item.key: mailbox.numbers[item.fields[own_id]] for item in items}
        bookmarks.move(task, address, mailbox.reached, taken)
    return items


def _keyed(task: Task[AgentStep], address: Address, source: RowStream) -> Items:
    rows = ((place, _renamed(address, address.without_credentials(row))) for place, row in source.rows)
    key = tuple(_our_name(address, name) for name in source.key)
    return keyed(task.plan, task.step, replace(source, rows=rows, key=key))


def _our_name(address: Address, theirs: str) -> str:
    return next((ours for ours, name in address.fetch.names.items() if name == theirs), theirs)


def _renamed(address: Address, row: Fields) -> Fields:
    if not (names := address.fetch.names):
        return row
    others = {name: value for name, value in row.items() if name not in (*names, *names.values())}
    return {ours: row[theirs] for ours, theirs in names.items() if theirs in row} | others


def _record(task: Task[AgentStep], items: Items) -> None:
    assert task.step.for_each
    heading = {
        "source": task.step.for_each.label,
        "time": now(),
        "items": len(items),
        "notices": items.notices,
    }
    lines = chain([heading], ({"key": item.key, "fields": item.fields} for item in items))
    nofollow.write_bytes(_file(task), (f"{to_json(line)}\n".encode() for line in lines))


def _recorded(task: Task[AgentStep]) -> Items | None:
    """None too for a record that a power cut has damaged."""
    try:
        with _file(task).open("rb") as file:
            heading = json.loads(file.readline())
            spool = Spool((line["key"], line["fields"]) for line in map(json.loads, file))
    except (FileNotFoundError, ValueError):
        return None
    return Items(spool, False, heading["notices"], None) if len(spool) == heading["items"] else None


def _file(task: Task[AgentStep]) -> Path:
    return task.run.folder / task.plan.group / "fetched" / f"{task.step.id}-{task.visit}.jsonl"
