"""Goes once through a queue, oldest first. A delivery leaves it only after the service has taken it."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from hardwon.errors import InputError
from hardwon.inbox import restored
from hardwon.ledger import outbox
from hardwon.ledger.crash import crash_point
from hardwon.ledger.leases import Lease
from hardwon.ledger.outbox import Delivery, Failure, Queue
from hardwon.ledger.schema import now, stamp
from hardwon.plan.servers import expanded
from hardwon.plan.write_back import WriteBack
from hardwon.progress import say
from hardwon.signals import interrupted
from hardwon.tables.declarations import item_name
from hardwon.write_back.request import request_for, require_fixed_host

if TYPE_CHECKING:
    from hardwon.network import Client, Reply

# The seconds before each later try. The last goes on for as long as it takes.
PAUSES = (10, 30, 60, 300, 900, 1800, 3600)
_AT_A_TIME, _MOST_FAILURES_IN_A_ROW = 200, 5
# These say nothing about the row.
_OF_THE_SERVICE = (0, 401, 407, 408, 429, 502, 503, 504)


@dataclass(frozen=True)
class _Fault:
    cause: str
    reply: str = ""
    may_pass: bool = False
    holds_all: bool = False
    wait: float | None = None


def is_due(failure: Failure, since: str) -> bool:
    """What last failed before `since` does not sit out its pause, unless the service asked for that."""
    if failure.next_try is None:
        return False
    return failure.next_try <= now() or (failure.last_try < since and not failure.is_asked_to_wait)


class Round:
    """The lease holds the claim on the outbox."""

    def __init__(
        self, lease: Lease, queue: Queue, target: WriteBack, environ: Mapping[str, str], stop: threading.Event
    ) -> None:
        self._lease, self._database, self._stop = lease, lease.database, stop
        self._queue, self._target, self._environ = queue, target, environ
        self.failures: list[Failure] = []

    def send(self, since: str) -> None:
        from hardwon.network import Client

        with self._database.read() as connection:
            earlier = {one.delivery: one for one in outbox.failures(connection, self._queue)}
        if any(one.holds_all and not is_due(one, since) for one in earlier.values()):
            return
        # By row: the failure that stands before its later changes.
        ahead: dict[str, Failure] = {}
        in_a_row = 0
        with Client(self._queue.name, self._target.seconds, self._stop) as client:
            for delivery in self._waiting():
                if self._stop.is_set() or interrupted.is_set():
                    return
                if before := ahead.get(delivery.row):
                    if before.next_try:
                        continue
                    self._supersede(ahead.pop(delivery.row))
                failure = earlier.get(delivery.id)
                if failure is None or is_due(failure, since):
                    failure = self._try(client, delivery, failure)
                    is_new = failure and failure.next_try and failure.tries == 1
                    in_a_row = in_a_row + 1 if is_new else 0
                if failure:
                    ahead[delivery.row] = failure
                    if failure.holds_all or in_a_row == _MOST_FAILURES_IN_A_ROW:
                        return

    def _waiting(self) -> Iterator[Delivery]:
        place = 0
        while True:
            with self._database.read() as connection:
                page = outbox.page(connection, self._queue, place, _AT_A_TIME)
            yield from (delivery for _, delivery in page)
            if len(page) < _AT_A_TIME:
                return
            place = page[-1][0]

    def _supersede(self, refused: Failure) -> None:
        """Sent after the row's newer value, it would overwrite that."""
        with self._database.write() as connection:
            outbox.remove(connection, self._queue, refused.delivery)
        say(f"{self._queue.name}: a newer change of {item_name(refused.row)} replaces the refused one.")

    def _try(self, client: "Client", delivery: Delivery, earlier: Failure | None) -> Failure | None:
        self._lease.confirm()
        with self._database.read() as connection:
            is_delivered = restored.is_delivered(connection, self._queue, delivery)
            doubt = restored.doubt_about(connection, self._queue, delivery)
        if is_delivered:
            fault = None
        else:
            fault = _Fault(doubt) if doubt else self._fault(client, delivery, is_first=earlier is None)
        crash_point("after-delivery")
        # After a power cut, the last few are sent again, in order and under the same keys.
        with self._database.write(sync=False) as connection:
            self._lease.require(connection)
            if fault is None:
                outbox.remove(connection, self._queue, delivery.id, was_sent=True)
                if is_delivered:
                    restored.clear_row(connection, self._queue, delivery.row)
                return None
            failure = _failure(delivery, fault, earlier)
            outbox.note_failure(connection, self._queue, failure)
        self.failures.append(failure)
        return failure

    def _fault(self, client: "Client", delivery: Delivery, *, is_first: bool) -> _Fault | None:
        target = self._target
        try:
            expanded([target.url, target.headers, target.body], self._environ)
            require_fixed_host(target, self._environ)
        except InputError as error:
            return _Fault(f"Its settings cannot be used: {error}", may_pass=True, holds_all=True)
        try:
            request = request_for(target, delivery, self._environ)
            return _fault_in(client.send(target.method, *request, retry=is_first))
        except InputError as error:
            return _Fault(str(error))


def _fault_in(reply: "Reply") -> _Fault | None:
    if reply.is_success:
        if reply.is_login_page:
            return _Fault("The service answered with a login page.", may_pass=True, holds_all=True)
        return None
    cause = f"The service {reply.outcome}."
    if 300 <= reply.status < 400:
        return _Fault(f"{cause} A row is sent to no address but its own.", may_pass=True, holds_all=True)
    wait = reply.retry_after if reply.may_pass else None
    holds_all = reply.status in _OF_THE_SERVICE or bool(wait)
    return _Fault(cause, reply.excerpt, reply.may_pass or holds_all, holds_all, wait)


def _failure(delivery: Delivery, fault: _Fault, earlier: Failure | None) -> Failure:
    tries = earlier.tries + 1 if earlier else 1
    pause = fault.wait or PAUSES[min(tries, len(PAUSES)) - 1]
    return Failure(
        delivery=delivery.id,
        row=delivery.row,
        cause=fault.cause,
        reply=fault.reply,
        tries=tries,
        first_try=earlier.first_try if earlier else now(),
        last_try=now(),
        next_try=stamp(datetime.now(UTC), pause) if fault.may_pass else None,
        is_asked_to_wait=bool(fault.wait),
        holds_all=fault.holds_all,
    )
