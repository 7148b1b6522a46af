"""A lease says that whoever holds claims is still alive.

It is a file lock, which tells of a death on this machine at once. On PostgreSQL it is a heartbeat too,
by the database's clock, which tells of one on any other.
"""

import fcntl
import os
import secrets
import socket
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa

from hardwon.errors import HardwonError, InputError, StoppedError
from hardwon.layout import STATE_FOLDER
from hardwon.ledger.database import Database, process_name
from hardwon.ledger.schema import claims, workers
from hardwon.progress import say

# A "working" holder takes the fleet's work, a "draining" one only ends its own, and one "alone" is no worker.
WORKING, DRAINING, ALONE, DEAD = "working", "draining", "alone", "dead"
_USUAL_SECONDS, _BEATS_IN_A_LEASE, _SECONDS_TO_KEEP_THE_DEAD = 30, 6, 86_400
_NOW = sa.extract("epoch", sa.func.clock_timestamp())
# Nobody could beat while the server was down, so a restart gives each holder a whole lease.
_HEARD = sa.func.greatest(workers.c.heartbeat, sa.extract("epoch", sa.func.pg_postmaster_start_time()))
_IS_SILENT = workers.c.details["seconds"].as_float() < _NOW - _HEARD
_UNBURIED = sa.select(workers, _IS_SILENT.label("is_silent")).where(workers.c.status != DEAD)


class Lease:
    """Held for the length of a `with` block. Its claims end with it."""

    def __init__(self, database: Database, status: str = ALONE) -> None:
        self.id = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(3)}"
        self.database, self.is_lost = database, False
        self._status, self._held = status, ExitStack()
        self._seconds = _seconds() if database.schema else 0.0
        self._renewed = time.monotonic()

    def __enter__(self) -> Self:
        with ExitStack() as held:
            self._lock_file(held)
            held.callback(self._give_up_claims)
            if self.database.schema:
                self._start_beating(held)
            self._held = held.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def renew(self, **values: Any) -> None:
        """Needs no ledger lock, so that a long commit silences nobody. Raises StoppedError if it is lost."""
        began = time.monotonic()
        beat = sa.update(workers).filter_by(id=self.id).where(workers.c.status != DEAD)

        def is_renewed() -> bool:
            with self.database.read() as connection:
                alone = connection.execution_options(isolation_level="AUTOCOMMIT")
                return bool(alone.execute(beat.values(heartbeat=_NOW, **values)).rowcount)

        if not self.database.retried(is_renewed):
            self._lose()
        self._renewed = began

    def confirm(self, *, surely: bool = False) -> None:
        """Raises StoppedError if this process has slept through its lease."""
        is_doubtful = surely or self.is_lost or time.monotonic() - self._renewed > self._seconds / 2
        if self.database.schema and is_doubtful:
            self.renew()

    def require(self, connection: sa.Connection) -> None:
        """In a write transaction: the lock that it holds keeps the answer true until it commits."""
        if self.database.schema and not connection.execute(_UNBURIED.filter_by(id=self.id)).first():
            self._lose()

    def _lose(self) -> None:
        self.is_lost = True
        raise StoppedError("This process was silent for longer than its lease, and was declared dead.")

    def _lock_file(self, held: ExitStack) -> None:
        path = _file_of(self.database.root, self.id)
        path.parent.mkdir(exist_ok=True)
        _remove_files_of_the_dead(path.parent)
        fcntl.flock(held.enter_context(path.open("w")), fcntl.LOCK_EX)
        held.callback(path.unlink, missing_ok=True)

    def _start_beating(self, held: ExitStack) -> None:
        bury_the_gone(self.database)
        details = {"host": socket.gethostname(), "process": process_name(), "seconds": self._seconds}
        with self.database.write() as connection:
            row = sa.insert(workers).values(id=self.id, status=self._status, heartbeat=_NOW, details=details)
            connection.execute(row)
        ended = threading.Event()
        threading.Thread(target=self._beat, args=[ended], daemon=True).start()
        held.callback(ended.set)

    def _beat(self, ended: threading.Event) -> None:
        while not ended.wait(self._seconds / _BEATS_IN_A_LEASE) and not self.is_lost:
            with suppress(HardwonError):
                self.renew()
                # Every other thread may be waiting for a lock that a frozen process holds.
                _cut_off_the_silent(self.database)

    def _give_up_claims(self) -> None:
        """Only tidiness: whatever is left behind has a holder that is gone."""
        if self.is_lost:
            return
        with suppress(HardwonError), self.database.write(sync=False) as connection:
            connection.execute(sa.delete(claims).filter_by(holder=self.id))
            connection.execute(sa.delete(workers).filter_by(id=self.id).where(workers.c.status != DEAD))


def alive(connection: sa.Connection, root: Path, holders: Collection[str]) -> set[str]:
    """Those of the holders that still have their lease."""
    if connection.dialect.name == "sqlite" or not holders:
        return {holder for holder in holders if _is_locked(_file_of(root, holder))}
    found = connection.execute(_UNBURIED.where(workers.c.id.in_(holders)))
    return {row.id for row in found if not _is_gone(root, row)}


def has_workers(connection: sa.Connection, root: Path) -> bool:
    if connection.dialect.name == "sqlite":
        return False
    return any(not _is_gone(root, row) for row in connection.execute(_UNBURIED.filter_by(status=WORKING)))


def unburied(connection: sa.Connection) -> set[str]:
    return {row.id for row in connection.execute(_UNBURIED)}


def bury(connection: sa.Connection, holders: Collection[str]) -> None:
    """In a write transaction. Should one of them wake up after this, it can commit nothing."""
    if connection.dialect.name == "sqlite" or not holders:
        return
    for row in connection.execute(_UNBURIED.where(workers.c.id.in_(holders))).all():
        connection.execute(sa.update(workers).filter_by(id=row.id).values(status=DEAD))
        if row.status != ALONE:
            say(f"Worker {row.id} has ended or fallen silent, and is declared dead.")
    connection.execute(sa.delete(workers).where(_HEARD < _NOW - _SECONDS_TO_KEEP_THE_DEAD))


def bury_the_gone(database: Database) -> None:
    if any(_is_gone(database.root, row) for row in _cut_off_the_silent(database)):
        with database.write() as connection:
            gone = [row.id for row in connection.execute(_UNBURIED) if _is_gone(database.root, row)]
            bury(connection, gone)


def _cut_off_the_silent(database: Database) -> Sequence[sa.Row[Any]]:
    """A frozen process may hold the ledger's lock in an open transaction. Gives all who are not buried."""
    ending = sa.text(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
        " WHERE application_name = :name AND usename = current_user AND xact_start IS NOT NULL"
    )
    with database.read() as connection:
        holders = connection.execute(_UNBURIED).all()
        for name in {row.details["process"] for row in holders if row.is_silent} - {process_name()}:
            connection.execute(ending, {"name": name})
    return holders


def _is_gone(root: Path, row: sa.Row[Any]) -> bool:
    is_here = row.details["host"] == socket.gethostname()
    return bool(row.is_silent) or (is_here and not _is_locked(_file_of(root, row.id)))


def _file_of(root: Path, holder: str) -> Path:
    return root / STATE_FOLDER / "leases" / holder


def _is_locked(path: Path) -> bool:
    """The look takes a shared lock, so that two who look at once do not mistake each other for the holder."""
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        return False
    return False


def _remove_files_of_the_dead(folder: Path) -> None:
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > _SECONDS_TO_KEEP_THE_DEAD and not _is_locked(path):
                path.unlink()


def _seconds() -> float:
    given = os.environ.get("HARDWON_LEASE_SECONDS", "").strip() or str(_USUAL_SECONDS)
    with suppress(ValueError):
        if 1 <= float(given) <= 3600:
            return float(given)
    raise InputError(f'HARDWON_LEASE_SECONDS must be a number from 1 to 3600, not "{given}".')
