"""Tells a restored workspace what write-back delivered after its backup."""

from collections.abc import Iterator

import sqlalchemy as sa

from hardwon.inbox import restored
from hardwon.ledger import history, outbox
from hardwon.ledger.change import EXTERNAL
from hardwon.ledger.outbox import Delivery, Queue
from hardwon.ledger.rows import unpack
from hardwon.ledger.schema import changes, row_edits

_AT_A_TIME = 1000


def take_in(newer: sa.Connection, copy: sa.Connection) -> None:
    own = {queue.id: queue for queue in outbox.queues(copy)}
    for queue in outbox.queues(newer):
        unsent, since = list(_waiting(newer, queue)), history.newest_change(copy)
        if older := own.get(queue.id):
            since = since if older.cursor is None else older.cursor
            for gone in {one.id for one in _waiting(copy, older)} - {one.id for one in unsent}:
                outbox.remove(copy, older, gone, was_sent=True)
        edits = (
            sa.select(row_edits.c.key, row_edits.c.after)
            .join(changes, changes.c.id == row_edits.c.change_id)
            .where(row_edits.c.table_name == queue.table, changes.c.actor != EXTERNAL.actor)
            .where(changes.c.id > since, changes.c.id <= (queue.cursor or 0))
            .order_by(row_edits.c.change_id, row_edits.c.position)
        )
        latest = {key: unpack(after) for key, after in newer.execute(edits)}
        in_doubt = {one.row for one in unsent}
        values = {key: row.data if row and key not in in_doubt else None for key, row in latest.items()}
        restored.note_delivered(copy, queue, values)


def _waiting(connection: sa.Connection, queue: Queue) -> Iterator[Delivery]:
    place = 0
    while page := outbox.page(connection, queue, place, _AT_A_TIME):
        yield from (delivery for _, delivery in page)
        place = page[-1][0]
