"""The record of each run: its start, status and segments, and the lock that its engine holds."""

import secrets
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock, Timeout

from hardwon.agent.task import Options, Run
from hardwon.curation import jobs
from hardwon.errors import InputError, StoppedError
from hardwon.ledger import leases
from hardwon.ledger.database import STATE_FOLDER, on_postgres
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import inbox, now, runs
from hardwon.plan.workflow import Snapshot

_NEWEST_FIRST = (runs.c.started.desc(), runs.c.id.desc())
_STANDING = sa.select(runs.c.cancel_requested, runs.c.segment).filter_by(id=sa.bindparam("run"))
_STARTER = ".starter"


def new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def create(ledger: Ledger, snapshot: Snapshot, options: Options, run_id: str | None = None) -> str:
    run_id = run_id or new_id()
    with ledger.database.write() as connection:
        options = replace(
            options, last_success=last_successes(connection, options.groups), shared_segment=None
        )
        state = {"status": "running", "started": now(), "segment": 1, "cancel_requested": False}
        stored = {"test": options.test, "options": asdict(options), "snapshot": snapshot}
        connection.execute(sa.insert(runs).values(id=run_id, **state, **stored))
    return run_id


def last_successes(connection: sa.Connection, groups: list[str]) -> dict[str, str]:
    """When each group's last whole, successful run started: nothing that came later was seen for sure."""
    found: dict[str, str] = {}
    query = sa.select(runs.c.started, runs.c.options).filter_by(status="completed", test=False)
    with connection.execute(query.order_by(*_NEWEST_FIRST)) as completed:
        for started, options in completed:
            if not options["step"]:
                found = {group: started for group in options["groups"] if group in groups} | found
            if len(found) == len(groups):
                break
    return found


def find(connection: sa.Connection, run: str) -> sa.Row[Any]:
    """By its id, by a start of its id that only it has, or "last"."""
    query = sa.select(runs).order_by(*_NEWEST_FIRST)
    query = (
        query.limit(1) if run == "last" else query.where(runs.c.id.startswith(run, autoescape=True)).limit(2)
    )
    found = connection.execute(query).all() if run and run.isprintable() else []
    if len(found) != 1:
        raise InputError(
            f'There is {"more than one" if found else "no"} run "{run}". `hardwon runs` lists them.'
        )
    return found[0]


def has_later(connection: sa.Connection, run: sa.Row[Any]) -> bool:
    later = sa.select(runs.c.id).filter_by(test=False).where(runs.c.started > run.started)
    return connection.execute(later.limit(1)).first() is not None


def recent(connection: sa.Connection, limit: int | None, *, tests: bool = True) -> list[str]:
    query = sa.select(runs.c.id).order_by(*_NEWEST_FIRST).limit(limit)
    return list(connection.scalars(query if tests else query.filter_by(test=False)))


def latest_unfinished(ledger: Ledger) -> str:
    """The newest run that waits, or that stopped short with no completed run after it."""
    query = sa.select(runs.c.id, runs.c.status).filter_by(test=False).order_by(*_NEWEST_FIRST)
    resumable = {"waiting", "interrupted", "failed"}
    with ledger.database.read() as connection:
        for run_id, stored in connection.execute(query).all():
            if status(ledger.root, run_id, stored) in resumable:
                return str(run_id)
            if stored == "completed":
                resumable = {"waiting"}
    raise InputError(
        "There is nothing to resume. `hardwon runs` lists the runs, and `hardwon resume RUN` takes any."
    )


def status(root: Path, run_id: str, stored: str) -> str:
    """A run that is recorded as running but has no engine was interrupted."""
    if stored == "running" and not _is_locked(root, run_id) and not _is_elsewhere(root, run_id):
        return "interrupted"
    return stored


def starter_lock(root: Path, run_id: str, *, wait: bool = False) -> AbstractContextManager[None]:
    """Held by whoever starts an engine, so that the run counts as running while the engine loads."""
    return engine_lock(root, run_id, wait=wait, kind=_STARTER)


@contextmanager
def turn(root: Path, run_id: str, *, wait: bool) -> Iterator[None]:
    """Held to reopen a run: it has no engine, here, on another machine or among the workers."""
    with engine_lock(root, run_id, wait=wait):
        while _is_elsewhere(root, run_id):
            if not wait:
                raise _taken(run_id)
            time.sleep(0.2)
        yield


@contextmanager
def engine_lock(root: Path, run_id: str, *, wait: bool = False, kind: str = ".lock") -> Iterator[None]:
    try:
        # The short wait outlasts a look by `status`. The long one is finite: filelock takes an endless
        # wait for a deadlock if this thread took the lock before, though another now holds it.
        held = _lock(root, run_id, kind).acquire(timeout=10**9 if wait else 1)
    except Timeout:
        raise _taken(run_id) from None
    with held:
        yield


def checkpoint_file(root: Path, run_id: str) -> Path:
    return root / STATE_FOLDER / "runs" / f"{run_id}.sqlite"


def begin_segment(ledger: Ledger, run_id: str, snapshot: Snapshot, options: Options) -> None:
    drop_checkpoints(ledger.root, run_id)
    state = {"status": "running", "segment": runs.c.segment + 1, "cancel_requested": False}
    fresh = {"ended": None, "error": None, "snapshot": snapshot, "options": asdict(options)}
    with ledger.database.write() as connection:
        connection.execute(sa.update(runs).filter_by(id=run_id).values(**state, **fresh))


def drop_checkpoints(root: Path, run_id: str) -> None:
    """Only the segment that wrote them can use them: a new one goes by what is committed."""
    path = checkpoint_file(root, run_id)
    for suffix in ("-wal", "-shm", ""):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def cancel(ledger: Ledger, run: str) -> str:
    """From now on the run commits nothing. Its engine, if it has one, stops within a moment."""
    with ledger.database.write() as connection:
        found = find(connection, run)
        asking = connection.execute(sa.select(inbox.c.id).filter_by(run=found.id, answered=None)).first()
        if found.status not in ("running", "waiting") and not (asking and found.status == "failed"):
            raise InputError(f"Run {found.id} has already ended as {found.status}.")
        ending = sa.update(runs).values(
            cancel_requested=True, status="cancelled", ended=now(), error="Cancelled."
        )
        connection.execute(ending.filter_by(id=found.id))
        jobs.drop_pending(connection, found.id)
    return str(found.id)


def finish(ledger: Ledger, run_id: str, outcome: str, error: str | None, segment: int) -> None:
    with ledger.database.write() as connection:
        leases.require(connection, ledger)
        ending = sa.update(runs).values(status=outcome, ended=now(), error=error)
        connection.execute(ending.filter_by(id=run_id, status="running", segment=segment))


def require_live(connection: sa.Connection, run: Run) -> None:
    """Called in the transaction of whatever a run may not do once it is cancelled, or taken over."""
    leases.require(connection, run.ledger)
    stored = connection.execute(_STANDING, {"run": run.id}).first()
    if stored and (stored.cancel_requested or run.segment not in (None, stored.segment)):
        raise StoppedError("Cancelled.")


def is_running(connection: sa.Connection, root: Path, run_id: str) -> bool:
    """Whether it has an engine, even one that is only winding down after a cancellation."""
    return _is_locked(root, run_id) or is_running_elsewhere(connection, run_id)


def is_running_elsewhere(connection: sa.Connection, run_id: str) -> bool:
    """Whether another machine has it, or the workers do, be it only in their queue."""
    if connection.dialect.name != "postgresql":
        return False
    columns = (runs.c.segment, runs.c.options)
    stored = connection.execute(sa.select(*columns).filter_by(id=run_id, status="running")).first()
    if stored and is_shared(stored) and leases.has_workers(connection, leases.WORKING):
        return True
    return leases.has_engine_elsewhere(connection, run_id)


def is_shared(stored: Any) -> bool:
    return bool(stored.options.get("shared_segment") == stored.segment)


def is_cancelled(connection: sa.Connection, run_id: str) -> bool:
    return bool(connection.scalar(_STANDING, {"run": run_id}))


def _is_elsewhere(root: Path, run_id: str) -> bool:
    if not (database := on_postgres(root)):
        return False
    with database.read() as connection:
        return is_running_elsewhere(connection, run_id)


def _is_locked(root: Path, run_id: str) -> bool:
    try:
        with _lock(root, run_id, _STARTER).acquire(timeout=0), _lock(root, run_id).acquire(timeout=0):
            return False
    except Timeout:
        return True


def _taken(run_id: str) -> InputError:
    return InputError(f"Run {run_id} is running in another process. `hardwon cancel {run_id}` stops it.")


def _lock(root: Path, run_id: str, kind: str = ".lock") -> FileLock:
    return FileLock(checkpoint_file(root, run_id).with_suffix(kind), thread_local=False)
