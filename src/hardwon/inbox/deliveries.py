"""Deliveries of write-back that failed, gathered by their cause, and the answers "retry" and "drop"."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import sqlalchemy as sa

from hardwon.errors import InputError, some
from hardwon.inbox import restored
from hardwon.inbox.entry import Answered, Entry
from hardwon.layout import SETTINGS
from hardwon.ledger import claims, outbox
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.outbox import Failure, Queue
from hardwon.ledger.schema import now
from hardwon.plan.workflow import fingerprint
from hardwon.tables.declarations import item_name
from hardwon.text.wording import counted

KIND, RETRY, DROP = "write_back", "retry", "drop"
_PREFIX = "wb-"
_SECONDS_FOR_THE_CLAIM = 30


def is_id(name: str) -> bool:
    return name.startswith(_PREFIX)


def waiting(connection: sa.Connection) -> list[Entry]:
    return [entry for entry, _, _ in _found(connection)]


def answer(ledger: Ledger, name: str, text: str) -> Answered:
    """It waits for whoever is sending, who would else go on with what is dropped here."""
    choice, busy = text.strip().lower(), "Rows are being written back right now. Try again in a moment."
    with (
        Lease(ledger.database) as lease,
        claims.held(lease, outbox.CLAIM, busy, seconds=_SECONDS_FOR_THE_CLAIM),
        ledger.database.write() as connection,
    ):
        found = next((one for one in _found(connection) if one[0].id == name), None)
        if found is None:
            raise InputError(f'No delivery "{name}" is waiting. `hardwon inbox` lists those that are.')
        entry, queue, failures = found
        if choice not in entry.options:
            raise InputError(f'"{text}" is not one of the options: {", ".join(entry.options)}.')
        count = len(failures) or outbox.size(connection, queue)
        if queue.cursor is None:
            outbox.forget(connection, queue)
        for failure in failures:
            if choice == DROP:
                outbox.remove(connection, queue, failure.delivery)
            elif failure.cause in (restored.OVERTAKEN, restored.UNRECORDED):
                # It keeps its key, by which the service can know one that it has had.
                outbox.clear_failure(connection, queue, failure)
                restored.clear_row(connection, queue, failure.row)
                restored.release_deliveries(connection)
            else:
                try_again(connection, queue, failure)
    return Answered({"write_back": queue.number, "answer": choice, "deliveries": count})


def try_again(connection: sa.Connection, queue: Queue, failure: Failure) -> None:
    """What was refused has not happened, and gets a new key: a service repeats its answer to an old one."""
    outbox.clear_failure(connection, queue, failure)
    if failure.next_try is None and (delivery := outbox.find(connection, queue, failure.delivery)):
        outbox.add(connection, queue, [replace(delivery, key=str(uuid.uuid4()))])


def in_words(queue: Queue, failures: list[Failure]) -> str:
    """Of failures with one cause."""
    first, rows = failures[0], some((item_name(one.row) for one in failures), 5)
    said = f" It said: {first.reply}" if first.reply else ""
    what = f'{counted(len(failures), "change")} of "{queue.table}" ({rows})'
    return f"{queue.name} could not deliver {what}. {first.cause}{said}"


def by_cause(failures: list[Failure]) -> dict[str, list[Failure]]:
    gathered = defaultdict[str, list[Failure]](list)
    for failure in failures:
        gathered[failure.cause].append(failure)
    return gathered


def _found(connection: sa.Connection) -> Iterator[tuple[Entry, Queue, list[Failure]]]:
    for queue in outbox.queues(connection):
        size = outbox.size(connection, queue)
        details = {"table": queue.table, "write_back": queue.number, "waiting": size}
        if queue.cursor is None:
            question = (
                f'A write_back has left {SETTINGS} with {counted(size, "change")} of "{queue.table}" unsent.'
                " Put it back to send them."
            )
            yield Entry(_id(queue, ""), KIND, question, [DROP], now(), details=details), queue, []
            continue
        for cause, failures in by_cause(outbox.failures(connection, queue)).items():
            first = failures[0]
            outlook = "Not tried again unless you say so."
            if first.next_try:
                outlook = f"To be tried again, with {counted(size, 'change')} waiting in all."
            rows = {"rows": [item_name(one.row) for one in failures], "next_try": first.next_try}
            asked = (f"{in_words(queue, failures)} ({outlook})", [RETRY, DROP], first.first_try)
            yield Entry(_id(queue, cause), KIND, *asked, details=details | rows), queue, failures


def _id(queue: Queue, cause: str) -> str:
    return _PREFIX + fingerprint([queue.id, cause])[:6]
