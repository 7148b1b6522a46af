"""Fills the outbox: a queue for each target, with each change that history has past its cursor."""

import json
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.layout import SETTINGS
from hardwon.ledger import history, outbox
from hardwon.ledger.change import EXTERNAL
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.outbox import Delivery, Queue
from hardwon.ledger.rows import last_change, same, scan, unpack
from hardwon.ledger.schema import changes, row_edits
from hardwon.ledger.spool import in_pages
from hardwon.plan.facts import Facts
from hardwon.plan.workflow import fingerprint
from hardwon.plan.write_back import WriteBack
from hardwon.tables.declarations import table_name
from hardwon.tables.filters import matcher

Data = dict[str, Any]
_CHANGES_AT_A_TIME = 1000
# The signs that a queue is a target's, the surest first. So an edited target keeps what it has yet to send.
_LIKENESSES: tuple[Callable[[Queue, Queue], bool], ...] = (
    lambda old, new: old.settings == new.settings,
    lambda old, new: (old.table, old.url) == (new.table, new.url),
    lambda old, new: old.table == new.table and old.cursor is not None,
)


def enlist(ledger: Ledger, targets: Sequence[WriteBack]) -> list[Queue]:
    """Gives each target's queue. That of a new target starts at the present, so no old row is sent."""
    with ledger.database.read() as connection:
        listed = [queue for queue in outbox.queues(connection) if queue.cursor is not None]
    if [queue.settings for queue in listed] == [fingerprint(one.model_dump()) for one in targets]:
        return listed
    if not (ledger.root / SETTINGS).exists():
        # An editor or Git may take the file away for a moment.
        raise InputError(f"{SETTINGS} is missing.")
    with ledger.database.write() as connection:
        unmatched, newest = outbox.queues(connection), history.newest_change(connection)
        queues = [_new_queue(number, target, newest) for number, target in enumerate(targets)]
        new = list(queues)
        for is_alike in _LIKENESSES:
            for queue in list(new):
                if old := next((one for one in unmatched if is_alike(one, queue)), None):
                    queue.id, queue.sent = old.id, old.sent
                    queue.cursor = newest if old.cursor is None else old.cursor
                    unmatched.remove(old)
                    new.remove(queue)
        for queue in queues:
            outbox.save(connection, queue)
        for old in unmatched:
            if outbox.size(connection, old):
                outbox.save(connection, replace(old, cursor=None))
            else:
                outbox.forget(connection, old)
    return queues


def is_behind(connection: sa.Connection, queue: Queue) -> bool:
    return queue.cursor is not None and last_change(connection, queue.table) > queue.cursor


def collect(ledger: Ledger, queue: Queue, target: WriteBack) -> None:
    """The deliveries and the cursor commit together, so a kill neither loses a change nor repeats one."""
    maker = _Maker(ledger.root, queue, target)
    while True:
        with ledger.database.read() as connection:
            stored = _stored(connection, queue)
            if not stored or not is_behind(connection, stored):
                return
        with ledger.database.write() as connection:
            _collect_some(connection, queue, maker)


def queue_all_rows(ledger: Ledger, queue: Queue, target: WriteBack) -> int:
    """Adds each row as it is now, behind the changes that led to it. Gives their number."""
    maker, count = _Maker(ledger.root, queue, target), 0
    with ledger.database.write() as connection:
        while _collect_some(connection, queue, maker):
            pass
        rows = ((key, row.data) for key, row in list(scan(connection, queue.table)) if maker.wants(row.data))
        for page in in_pages(rows):
            outbox.add(
                connection, queue, (maker.delivery(uuid.uuid4().hex, key, None, data) for key, data in page)
            )
            count += len(page)
    return count


class _Maker:
    """Makes one target's deliveries."""

    def __init__(self, root: Path, queue: Queue, target: WriteBack) -> None:
        self._root, self._queue = root, queue
        self.wants = matcher(target.where)

    def of_edit(self, edit: sa.Row[Any]) -> Iterator[Delivery]:
        before, after = (row.data if row else None for row in map(unpack, (edit.before, edit.after)))
        if not same(before, after) and self.wants(after or before or {}):
            # A restored backup gives a change's id out again, but not its time.
            yield self.delivery(f"{edit.change_id}/{edit.time}/{edit.position}", edit.key, before, after)

    def delivery(self, occasion: str, row: str, before: Data | None, after: Data | None) -> Delivery:
        """A field that is gone is null, so the service clears it. A removed row loses only its answers."""
        if after is None:
            values = {
                **(before or {}),
                **{name: None for name in self._answers if name not in json.loads(row)},
            }
        else:
            values = after | {name: None for name in (*(before or ()), *self._answers) if name not in after}
        key = str(uuid.uuid5(uuid.UUID(self._queue.id), occasion))
        return Delivery(key, key, row, values, is_removal=after is None)

    @cached_property
    def _answers(self) -> list[str]:
        return [name for schema in Facts(self._root).answers_to(self._queue.table) for name in schema.fields]


def _collect_some(connection: sa.Connection, queue: Queue, maker: _Maker) -> bool:
    """False if there was nothing to take in."""
    stored = _stored(connection, queue)
    if not stored or stored.cursor is None:
        return False
    unseen = (row_edits.c.table_name == queue.table, row_edits.c.change_id > stored.cursor)
    ids = sa.select(row_edits.c.change_id).where(*unseen).distinct().order_by(row_edits.c.change_id)
    last = max(connection.scalars(ids.limit(_CHANGES_AT_A_TIME)), default=None)
    if last is None:
        return False
    # What comes from outside is a table's first file, or its rows under a new key: old rows, either way.
    edits = (
        sa.select(row_edits, changes.c.time)
        .join(changes, changes.c.id == row_edits.c.change_id)
        .where(*unseen, row_edits.c.change_id <= last, changes.c.actor != EXTERNAL.actor)
        .order_by(row_edits.c.change_id, row_edits.c.position)
    )
    for page in in_pages(connection.execute(edits)):
        outbox.add(connection, queue, (delivery for edit in page for delivery in maker.of_edit(edit)))
    outbox.save(connection, replace(stored, cursor=last))
    return True


def _stored(connection: sa.Connection, queue: Queue) -> Queue | None:
    return next((one for one in outbox.queues(connection) if one.id == queue.id), None)


def _new_queue(number: int, target: WriteBack, cursor: int) -> Queue:
    settings = fingerprint(target.model_dump())
    return Queue(
        uuid.uuid4().hex, table_name(target.table), number, fingerprint(target.url), settings, cursor
    )
