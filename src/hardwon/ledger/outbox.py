"""The outbox of write-back: a queue of deliveries for each target, and how far into history it reaches."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from hardwon.ledger import bookkeeping
from hardwon.ledger.rows import INTERNAL

# Held by whoever sends, so that one process at a time does.
CLAIM = "write-back"
_QUEUES = f"{INTERNAL}outbox"


@dataclass
class Queue:
    id: str
    table: str
    # The target's place in `write_back`, and fingerprints of its address and of all its settings.
    number: int
    url: str
    settings: str
    # The last change that it has taken in. None once the target has left workflow.json.
    cursor: int | None
    sent: int = 0

    @property
    def name(self) -> str:
        return f"write_back[{self.number}]"


@dataclass
class Delivery:
    """One change of one row. `id` never changes, and `key` is the idempotency key."""

    id: str
    key: str
    row: str
    values: dict[str, Any]
    is_removal: bool = False


@dataclass
class Failure:
    """How a delivery's last try went. One with no `next_try` was refused, and waits for the owner."""

    delivery: str
    row: str
    cause: str
    reply: str
    tries: int
    first_try: str
    last_try: str
    next_try: str | None
    # Whether the service named that time, and whether the other rows would fail in the same way.
    is_asked_to_wait: bool = False
    holds_all: bool = False


def queues(connection: sa.Connection) -> list[Queue]:
    found = (Queue(**record) for *_, record in bookkeeping.page(connection, _QUEUES))
    return sorted(found, key=lambda queue: queue.number)


def save(connection: sa.Connection, queue: Queue) -> None:
    bookkeeping.put(connection, _QUEUES, {queue.id: vars(queue)})


def forget(connection: sa.Connection, queue: Queue) -> None:
    """With all that it holds."""
    bookkeeping.remove(connection, _QUEUES, queue.id)
    bookkeeping.clear(connection, _waiting(queue))
    bookkeeping.clear(connection, _failed(queue))


def add(connection: sa.Connection, queue: Queue, deliveries: Iterable[Delivery]) -> None:
    bookkeeping.put(connection, _waiting(queue), {one.id: vars(one) for one in deliveries})


def size(connection: sa.Connection, queue: Queue) -> int:
    return bookkeeping.count(connection, _waiting(queue))


def page(connection: sa.Connection, queue: Queue, after: int, most: int) -> list[tuple[int, Delivery]]:
    """Oldest first, each after its place."""
    found = bookkeeping.page(connection, _waiting(queue), after, most)
    return [(place, Delivery(**record)) for place, _, record in found]


def find(connection: sa.Connection, queue: Queue, delivery: str) -> Delivery | None:
    record = bookkeeping.get(connection, _waiting(queue), delivery)
    return Delivery(**record) if record else None


def remove(connection: sa.Connection, queue: Queue, delivery: str, *, was_sent: bool = False) -> None:
    bookkeeping.remove(connection, _waiting(queue), delivery)
    bookkeeping.remove(connection, _failed(queue), delivery)
    if was_sent and (stored := bookkeeping.get(connection, _QUEUES, queue.id)):
        bookkeeping.put(connection, _QUEUES, {queue.id: stored | {"sent": stored["sent"] + 1}})


def failures(connection: sa.Connection, queue: Queue) -> list[Failure]:
    return [Failure(**record) for *_, record in bookkeeping.page(connection, _failed(queue))]


def note_failure(connection: sa.Connection, queue: Queue, failure: Failure) -> None:
    bookkeeping.put(connection, _failed(queue), {failure.delivery: vars(failure)})


def clear_failure(connection: sa.Connection, queue: Queue, failure: Failure) -> None:
    bookkeeping.remove(connection, _failed(queue), failure.delivery)


def _waiting(queue: Queue) -> str:
    return f"{_QUEUES}/{queue.id}"


def _failed(queue: Queue) -> str:
    return f"{_QUEUES}/{queue.id}/failed"
