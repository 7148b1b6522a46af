"""Which engines are alive on a PostgreSQL workspace: each holds a lease, by the database's clock."""

import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import interrupted
from hardwon.errors import HardwonError, InputError, StoppedError
from hardwon.ledger.database import PROCESS_NAME, Database, upsert
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import workers
from hardwon.progress import say

# A "working" engine takes the fleet's work, a "draining" one only ends its own, and one "alone" has one run.
WORKING, DRAINING, ALONE, DEAD = "working", "draining", "alone", "dead"
_USUAL_SECONDS, _BEATS_IN_A_LEASE, _SECONDS_TO_KEEP_THE_DEAD = 30, 6, 86_400
_NOW = sa.extract("epoch", sa.func.clock_timestamp())
# Nobody could beat while the server was down, so a restart gives each engine a whole lease.
_HEARD = sa.func.greatest(workers.c.heartbeat, sa.extract("epoch", sa.func.pg_postmaster_start_time()))
_IS_SILENT = workers.c.details["seconds"].as_float() < _NOW - _HEARD
_UNBURIED = sa.select(workers).where(workers.c.status != DEAD)
_held: list["Lease"] = []


class Lease:
    """This process's. Once it is lost, the process ends its work as in a crash."""

    def __init__(self, ledger: Ledger, on_loss: Callable[[], None]) -> None:
        self.id = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(3)}"
        self.ledger, self.seconds, self.is_lost, self._on_loss = ledger, seconds(), False, on_loss
        self._renewed = time.monotonic()

    def renew(self, **values: Any) -> None:
        """Needs no ledger lock, so that a long commit silences nobody. Raises StoppedError if it is lost."""
        began = time.monotonic()
        beat = sa.update(workers).filter_by(id=self.id).where(workers.c.status != DEAD)

        def is_renewed() -> bool:
            with self.ledger.database.read() as connection:
                alone = connection.execution_options(isolation_level="AUTOCOMMIT")
                return bool(alone.execute(beat.values(heartbeat=_NOW, **values)).rowcount)

        if not self.ledger.database.retried(is_renewed):
            self.lose()
        self._renewed = began

    def tell_runs(self, run_ids: Sequence[str]) -> None:
        self.renew(details=_details(run_ids, self.seconds))

    def confirm(self, *, surely: bool) -> None:
        if surely or self.is_lost or time.monotonic() - self._renewed > self.seconds / 2:
            self.renew()

    def lose(self) -> None:
        self.is_lost = True
        interrupted.set()
        self._on_loss()
        raise StoppedError("This process was silent for longer than its lease, and was declared dead.")


def seconds() -> float:
    given = os.environ.get("HARDWON_LEASE_SECONDS", "").strip() or str(_USUAL_SECONDS)
    with suppress(ValueError):
        if 1 <= float(given) <= 3600:
            return float(given)
    raise InputError(f'HARDWON_LEASE_SECONDS must be a number from 1 to 3600, not "{given}".')


@contextmanager
def held(ledger: Ledger, on_loss: Callable[[], None], run_id: str | None = None) -> Iterator[Lease]:
    """A worker's lease, or that of the engine of one run. Meanwhile the process waits out an outage."""
    lease, ended, database = Lease(ledger, on_loss), threading.Event(), ledger.database
    bury_the_silent(database)
    with database.write() as connection:
        if run_id:
            connection.execute(sa.delete(workers).filter_by(id=f"start-{run_id}"))
            if has_engine_elsewhere(connection, run_id):
                raise InputError(f"Run {run_id} is running on another machine.")
        _enter(connection, lease.id, ALONE if run_id else WORKING, [run_id] if run_id else [])

    def beat() -> None:
        while not ended.wait(lease.seconds / _BEATS_IN_A_LEASE) and not lease.is_lost:
            with suppress(HardwonError):
                lease.renew()
                # Every other thread may be waiting for a lock that one of them holds.
                _cut_off_the_silent(database)

    beating = threading.Thread(target=beat, daemon=True)
    _held.append(lease)
    try:
        with database.patient(interrupted):
            beating.start()
            yield lease
    finally:
        if not lease.is_lost:
            _held.remove(lease)
        ended.set()
        beating.join(lease.seconds)
        with suppress(HardwonError), database.read() as connection:
            connection.execute(sa.delete(workers).filter_by(id=lease.id).where(workers.c.status != DEAD))
            connection.commit()


def announce(connection: sa.Connection, run_id: str) -> None:
    """Tells other machines that the run's engine is loading."""
    _enter(connection, f"start-{run_id}", ALONE, [run_id])


def require(connection: sa.Connection, ledger: Ledger) -> None:
    """In a write transaction: the lock that it holds keeps the answer true until it commits."""
    for lease in (one for one in _held if one.ledger.root == ledger.root):
        if not connection.execute(_UNBURIED.filter_by(id=lease.id)).first():
            lease.lose()


def confirm(*, surely: bool = False) -> None:
    """Raises StoppedError if this process has slept through its lease."""
    for lease in _held:
        lease.confirm(surely=surely)


def stand_still_if_lost() -> None:
    """The process is on its way out. A thread that unwound would write its log over its successor's."""
    if any(lease.is_lost for lease in _held):
        threading.Event().wait()


def retried(work: Callable[[], Any]) -> Any:
    return _held[0].ledger.database.retried(work) if _held else work()


def alive(connection: sa.Connection) -> Sequence[sa.Row[Any]]:
    return connection.execute(_UNBURIED.where(~_IS_SILENT).order_by(workers.c.id)).all()


def unburied(connection: sa.Connection) -> set[str]:
    return {row.id for row in connection.execute(_UNBURIED)}


def has_workers(connection: sa.Connection, *statuses: str) -> bool:
    return any(row.status in statuses for row in alive(connection))


def has_engine_elsewhere(connection: sa.Connection, run_id: str) -> bool:
    """Leaves out a lone engine on this machine: its file lock tells of its death at once."""
    return any(
        run_id in row.details["runs"] and (row.status, row.details["host"]) != (ALONE, socket.gethostname())
        for row in alive(connection)
    )


def bury_the_silent(database: Database) -> None:
    if silent := _cut_off_the_silent(database):
        with database.write() as connection:
            burial = sa.update(workers).where(workers.c.status != DEAD, _IS_SILENT).values(status=DEAD)
            buried = set(connection.scalars(burial.returning(workers.c.id)))
            connection.execute(sa.delete(workers).where(_HEARD < _NOW - _SECONDS_TO_KEEP_THE_DEAD))
        for row in (one for one in silent if one.id in buried and one.status != ALONE):
            say(f"Worker {row.id} has been silent for {row.details['seconds']:g} s, and is declared dead.")


def _cut_off_the_silent(database: Database) -> Sequence[sa.Row[Any]]:
    """A frozen process may hold the ledger's lock, or a workflow's row, in an open transaction."""
    ending = sa.text(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
        " WHERE application_name = :name AND usename = current_user AND xact_start IS NOT NULL"
    )
    with database.read() as connection:
        silent = connection.execute(_UNBURIED.where(_IS_SILENT)).all()
        for name in {row.details["process"] for row in silent} - {PROCESS_NAME, None}:
            connection.execute(ending, {"name": name})
    return silent


def _enter(connection: sa.Connection, name: str, status: str, run_ids: Sequence[str]) -> None:
    # A starter's row never beats, and its process may have other work, such as serving the console.
    details = _details(run_ids, seconds()) | ({"process": None} if name.startswith("start-") else {})
    row = {"id": name, "status": status, "heartbeat": float(connection.scalar(sa.select(_NOW)) or 0)}
    upsert(connection, workers, ["id"], row | {"details": details})


def _details(run_ids: Sequence[str], lease: float) -> dict[str, Any]:
    return {"host": socket.gethostname(), "process": PROCESS_NAME, "seconds": lease, "runs": list(run_ids)}
