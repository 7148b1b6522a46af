"""What a restored workspace holds back, since it may have been sent after the backup."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from hardwon.ledger import bookkeeping
from hardwon.ledger.outbox import Delivery, Queue
from hardwon.ledger.rows import INTERNAL, same
from hardwon.ledger.schema import now

_HOLDS, _CALLS, _DELIVERIES = f"{INTERNAL}restored", "calls", "deliveries"
OVERTAKEN = (
    "After the backup that was restored, the service was sent other values, which these would replace."
)
UNRECORDED = (
    "This workspace was restored, and the service may have had these, or newer values, after the backup."
    ' "retry" sends them, and all later changes unasked.'
)


class Hold(NamedTuple):
    """The time from which sends are unknown, and the time of the restore."""

    since: str
    began: str


def hold_of(connection: sa.Connection) -> Hold | None:
    found = bookkeeping.get(connection, _HOLDS, _CALLS)
    return Hold(**found) if found else None


def holds_anything(connection: sa.Connection) -> bool:
    return bookkeeping.count(connection, _HOLDS) > 0


def hold(connection: sa.Connection, since: str, *, deliveries_too: bool) -> None:
    """For a workspace with no record of what was sent since then."""
    earlier = hold_of(connection)
    held = Hold(min(since, earlier.since) if earlier else since, now())._asdict()
    bookkeeping.put(
        connection, _HOLDS, {_CALLS: held, _DELIVERIES: held} if deliveries_too else {_CALLS: held}
    )


def release(connection: sa.Connection) -> None:
    bookkeeping.remove(connection, _HOLDS, _CALLS)


def note_delivered(connection: sa.Connection, queue: Queue, rows: dict[str, dict[str, Any] | None]) -> None:
    """What the service has of each row that changed after the backup. None if that is not known."""
    bookkeeping.put(connection, _delivered(queue), {key: {"values": row} for key, row in rows.items()})


def is_delivered(connection: sa.Connection, queue: Queue, delivery: Delivery) -> bool:
    """Whether the service was sent these very values after the backup."""
    noted = bookkeeping.get(connection, _delivered(queue), delivery.row)
    if not noted or noted["values"] is None or delivery.is_removal:
        return False
    return same(_filled(noted["values"]), _filled(delivery.values))


def doubt_about(connection: sa.Connection, queue: Queue, delivery: Delivery) -> str | None:
    if bookkeeping.get(connection, _HOLDS, _DELIVERIES):
        return UNRECORDED
    return OVERTAKEN if bookkeeping.get(connection, _delivered(queue), delivery.row) else None


def clear_row(connection: sa.Connection, queue: Queue, row: str) -> None:
    bookkeeping.remove(connection, _delivered(queue), row)


def release_deliveries(connection: sa.Connection) -> None:
    bookkeeping.remove(connection, _HOLDS, _DELIVERIES)


def _delivered(queue: Queue) -> str:
    """Not by the queue's id: a target that the backup had not yet used gets another."""
    return f"{_HOLDS}/delivered/{queue.table}/{queue.url}"


def _filled(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
