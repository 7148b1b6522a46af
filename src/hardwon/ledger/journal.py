"""The journal: what a task has done so far, so that it can be replayed without being done again.

A model call, a tool call and a read that steers the task are an entry each. Resuming after a kill, going
on after an approval and recovering a dead worker all replay these. The task's commit removes them.
"""

import os
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from hardwon.errors import HardwonError, InputError, StepError, message_of
from hardwon.ledger.database import upsert
from hardwon.ledger.leases import Lease
from hardwon.ledger.prepared import Prepared
from hardwon.ledger.runs import Segment
from hardwon.ledger.schema import TASK_KEY, journal
from hardwon.secrecy import redacted
from hardwon.signals import Interrupted, interrupted, raise_if_leaving

Value = TypeVar("Value")
_OF_TASK = [journal.c[name] == sa.bindparam(name) for name in TASK_KEY]
_ENTRIES = Prepared(
    sa.select(journal.c.name, journal.c.outcome).where(*_OF_TASK).order_by(journal.c.position)
)
_ONE = Prepared(sa.select(journal.c.outcome).where(*_OF_TASK, journal.c.position == sa.bindparam("position")))
_FORGET = Prepared(sa.delete(journal).where(*_OF_TASK, journal.c.position >= sa.bindparam("position")))


class TaskKey(NamedTuple):
    """Names one visit to a step, or one item of that visit. The fields are the database's columns."""

    run: str
    group_name: str
    step: str
    visit: int = 1
    item: str = ""

    def columns(self) -> dict[str, Any]:
        return self._asdict()

    def visit_columns(self) -> dict[str, Any]:
        return {"run": self.run, "group_name": self.group_name, "step": self.step, "visit": self.visit}

    def of_item(self, item: str) -> "TaskKey":
        return self._replace(item=item)


class Journal:
    """One task's entries. If it is not `is_stored`, work is guarded in the same way, and leaves no entry."""

    def __init__(self, segment: Segment, key: TaskKey, *, is_stored: bool = True) -> None:
        self._segment, self._key, self.is_stored = segment, key, is_stored
        self._database = segment.lease.database
        self._entries = self._database.retried(self._read) if is_stored else []
        self._position = 0

    def first(self) -> Any:
        """What the first entry gave, if there is one."""
        return self._entries[0].outcome["value"] if self._entries else None

    def start_afresh(self) -> None:
        self._entries = []

    def record(self, name: str, work: Callable[[], Value]) -> Value:
        """Does the work, unless an entry has its outcome. The work gives plain JSON."""
        return self._replayed(name, work, keeps_value=True)

    def record_refusal(self, name: str, work: Callable[[], object]) -> None:
        """For a commit, which is its own record if it passes. Only an InputError leaves an entry."""
        self._replayed(name, work, keeps_value=False)

    def _replayed(self, name: str, work: Callable[[], Value], *, keeps_value: bool) -> Value:
        if self._position < len(self._entries) and self._entries[self._position].name == name:
            outcome = self._entries[self._position].outcome
            self._position += 1
        else:
            self._entries = []
            if self.is_stored:
                raise_if_leaving()
            try:
                outcome = {"value": guarded(self._segment.lease, work)}
            except InputError as error:
                outcome = {"error": "rejected", "message": str(error)}
            if self.is_stored and (keeps_value or "error" in outcome):
                guarded(self._segment.lease, partial(self._append, name, outcome))
                self._position += 1
        if "error" in outcome:
            raise InputError(outcome["message"])
        value: Value = outcome["value"]
        return value

    def _read(self) -> list[Any]:
        with self._database.read() as connection:
            return list(_ENTRIES.each(connection, self._key.columns()))

    def _append(self, name: str, outcome: dict[str, Any]) -> None:
        with self._database.write() as connection:
            self._segment.require_live(connection)
            # Entries past this point belong to a course that the task has not taken this time.
            forget(connection, self._key, self._position)
            _put(connection, self._key, self._position, name, outcome)


@dataclass(frozen=True)
class Unrecorded:
    """In place of a journal, for a session that starts again after a kill."""

    lease: Lease | None = None

    def record(self, name: str, work: Callable[[], Value]) -> Value:
        return guarded(self.lease, work)


def guarded(lease: Lease | None, work: Callable[[], Value]) -> Value:
    """Does work that is safe to repeat. It raises Interrupted, or a HardwonError with no secret in it."""
    try:
        if interrupted.is_set():
            raise Interrupted
        if lease is None:
            return work()
        lease.confirm()
        # Work that an outage cuts off starts again, as it would after a crash.
        value = lease.database.retried(work)
        lease.confirm()
        return value
    except Exception as error:
        if lease:
            _stand_still_if_lost(lease)
        if interrupted.is_set():
            raise Interrupted from None
        if not isinstance(error, HardwonError | OSError) and os.environ.get("HARDWON_DEBUG"):
            traceback.print_exc()
        message = redacted(message_of(error)).encode(errors="backslashreplace").decode()
        raise (type(error) if isinstance(error, HardwonError) else StepError)(message) from None


def put(connection: sa.Connection, key: TaskKey, position: int, name: str, value: Any) -> None:
    """For entries that are read one at a time, by other threads and processes too."""
    _put(connection, key, position, name, {"value": value})


def get(connection: sa.Connection, key: TaskKey, position: int) -> Any:
    entry = _ONE.first(connection, {**key.columns(), "position": position})
    return entry.outcome["value"] if entry else None


def named(connection: sa.Connection, run: str, name: str) -> list[tuple[TaskKey, Any]]:
    """What each entry of that name gave, among the run's visits."""
    found = connection.execute(sa.select(journal).filter_by(run=run, item="", name=name))
    return [(TaskKey(run, one.group_name, one.step, one.visit), one.outcome["value"]) for one in found]


def forget(connection: sa.Connection, key: TaskKey, from_position: int = 0) -> None:
    _FORGET.run(connection, {**key.columns(), "position": from_position})


def forget_visit(connection: sa.Connection, key: TaskKey) -> None:
    connection.execute(sa.delete(journal).filter_by(**key.visit_columns()))


def keep(connection: sa.Connection, key: TaskKey) -> None:
    """The task waits for a person, so its entries outlast the segment."""
    connection.execute(sa.update(journal).filter_by(**key.columns()).values(is_kept=True))


def _stand_still_if_lost(lease: Lease) -> None:
    """A process that has slept meets time limits, and those are no failures of its task."""
    with suppress(HardwonError):
        lease.confirm(surely=True)
    if lease.is_lost:
        # The process is on its way out. A thread that unwound would write its log over its successor's.
        threading.Event().wait()


def _put(connection: sa.Connection, key: TaskKey, position: int, name: str, outcome: dict[str, Any]) -> None:
    entry = {**key.columns(), "position": position, "name": name, "outcome": outcome, "is_kept": False}
    upsert(connection, journal, [*TASK_KEY, "position"], entry)
