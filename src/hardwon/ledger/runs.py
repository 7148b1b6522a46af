"""The record of each run: its start, its status, its segments, and whether anyone is at work on it."""

import secrets
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError, StoppedError
from hardwon.layout import RUNS
from hardwon.ledger import claims, leases, side_rows
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.prepared import Prepared
from hardwon.ledger.privacy import private_folder
from hardwon.ledger.schema import inbox, jobs, journal, now, runs
from hardwon.ledger.stand_ins import concealed_snapshot

# A row of the table of runs, or those of its columns that are needed.
StoredRun = sa.Row[*tuple[Any, ...]]
# The ids of the trials that score a step begin with this. They are not listed among the runs.
SCORE = "score-"
# Nor are asks, which are runs of one item each.
ASK = "ask-"
IS_NO_ASK = ~runs.c.id.startswith(ASK)
_IS_LISTED = ~runs.c.id.startswith(SCORE) & IS_NO_ASK
_SNAPSHOTS = "snapshots"
_CREATE = Prepared(sa.insert(runs))
_NEWEST_FIRST = (runs.c.started.desc(), runs.c.id.desc())
_STANDING = Prepared(
    sa.select(*runs.c["cancel_requested", "segment", "status"]).filter_by(id=sa.bindparam("run"))
)
_END = Prepared(sa.update(runs).where(runs.c.id == sa.bindparam("run")))
_OF_RUN = sa.delete(journal).where(journal.c.run == sa.bindparam("id"))
_FORGET, _FORGET_UNKEPT = Prepared(_OF_RUN), Prepared(_OF_RUN.where(~journal.c.is_kept))


@dataclass(frozen=True)
class Segment:
    """A stretch of a run, from its start or a resumption until it ends or waits, and who works on it.

    With no `number` it stands for the whole run, as it does for a curator.
    """

    run: str
    number: int | None
    lease: Lease

    def require_live(self, connection: sa.Connection, *, even_if_cancelled: bool = False) -> None:
        """Called in the transaction of whatever a run may not do once it is cancelled, or taken over."""
        self.lease.require(connection)
        stored = _STANDING.first(connection, {"run": self.run})
        if self.number not in (None, stored.segment) or (stored.cancel_requested and not even_if_cancelled):
            raise StoppedError("Cancelled.")


def new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def new_ask_id() -> str:
    """Hundreds may begin within a second."""
    return ASK + new_id() + secrets.token_hex(3)


def is_ask(run_id: str) -> bool:
    return run_id.startswith(ASK)


def batch_of(run_id: str) -> str:
    """A day's asks count as one run: in the limits, in samples of the answers, and in alerts."""
    return run_id[: len(f"{ASK}YYYYMMDD")] if is_ask(run_id) else run_id


def by_batch(counts: Iterable[Sequence[Any]]) -> Counter[str]:
    """Adds up pairs of a run and its count."""
    totals = Counter[str]()
    for run_id, count in counts:
        totals[batch_of(str(run_id))] += count
    return totals


def asks_of_day(days_ago: int) -> str:
    """The batch of that day, in UTC."""
    return f"{ASK}{datetime.now(UTC) - timedelta(days_ago):%Y%m%d}"


def day_of_ask(run_id: str) -> str:
    return str(date.fromisoformat(batch_of(run_id).removeprefix(ASK)))


def claim_of(run_id: str) -> str:
    return f"run:{run_id}"


def keep_snapshot(connection: sa.Connection, root: Path, name: str, snapshot: dict[str, Any]) -> None:
    """For many runs, which then store only its name."""
    side_rows.put(connection, _SNAPSHOTS, name, concealed_snapshot(root, snapshot))


def create(
    connection: sa.Connection,
    root: Path,
    run_id: str,
    snapshot: dict[str, Any] | str,
    options: dict[str, Any],
) -> None:
    private_folder(root, RUNS)
    state = {"status": "running", "started": now(), "segment": 1, "cancel_requested": False}
    kept = snapshot if isinstance(snapshot, str) else concealed_snapshot(root, snapshot)
    _CREATE.run(
        connection, {"id": run_id, **state, "test": options["test"], "options": options, "snapshot": kept}
    )


def last_successes(connection: sa.Connection, groups: list[str]) -> dict[str, str]:
    """When each group's last whole, successful run started: nothing that came later was seen for sure."""
    found: dict[str, str] = {}
    query = sa.select(runs.c.started, runs.c.options).filter_by(status="completed", test=False)
    with connection.execute(query.where(IS_NO_ASK).order_by(*_NEWEST_FIRST)) as completed:
        for started, options in completed:
            if not options["step"]:
                found = {group: started for group in options["groups"] if group in groups} | found
            if len(found) == len(groups):
                break
    return found


def find(connection: sa.Connection, run: str) -> StoredRun:
    """By its id, by a start of its id that only it has, or "last"."""
    query = sa.select(runs).order_by(*_NEWEST_FIRST)
    if not (run and run.isprintable()):
        found: Sequence[StoredRun] = []
    elif run == "last":
        found = connection.execute(query.where(_IS_LISTED).limit(1)).all()
    else:
        begun = query.where(runs.c.id.startswith(run, autoescape=True)).limit(2)
        found = connection.execute(query.filter_by(id=run)).all() or connection.execute(begun).all()
    if len(found) != 1:
        raise InputError(
            f'There is {"more than one" if found else "no"} run "{run}". `hardwon runs` lists them.'
        )
    return _with_snapshot(connection, found[0]) if isinstance(found[0].snapshot, str) else found[0]


def _with_snapshot(connection: sa.Connection, stored: StoredRun) -> StoredRun:
    kept = sa.literal(side_rows.get(connection, _SNAPSHOTS, stored.snapshot), sa.JSON)
    columns = (kept.label(one.name) if one.name == "snapshot" else one for one in runs.c)
    return connection.execute(sa.select(*columns).where(runs.c.id == stored.id)).one()


def read(ledger: Ledger, run: str) -> StoredRun:
    with ledger.database.read() as connection:
        return find(connection, run)


def has_later(connection: sa.Connection, run: StoredRun) -> bool:
    later = sa.select(runs.c.id).filter_by(test=False).where(runs.c.started > run.started)
    return connection.execute(later.limit(1)).first() is not None


def recent(connection: sa.Connection, limit: int | None, *, tests: bool = True) -> list[str]:
    query = sa.select(runs.c.id).where(_IS_LISTED).order_by(*_NEWEST_FIRST).limit(limit)
    return list(connection.scalars(query if tests else query.filter_by(test=False)))


def under_way(connection: sa.Connection, root: Path) -> list[str]:
    query = sa.select(runs.c.id).filter_by(status="running").where(_IS_LISTED).order_by(*_NEWEST_FIRST)
    return [run_id for run_id in connection.scalars(query).all() if is_running(connection, root, run_id)]


def latest_unfinished(ledger: Ledger) -> str:
    """The newest run that waits, or that stopped short with no completed run after it."""
    query = (
        sa.select(runs.c.id, runs.c.status).filter_by(test=False).where(IS_NO_ASK).order_by(*_NEWEST_FIRST)
    )
    resumable = {"waiting", "interrupted", "failed"}
    with ledger.database.read() as connection:
        for stored in connection.execute(query).all():
            if status(connection, ledger.root, stored) in resumable:
                return str(stored.id)
            if stored.status == "completed":
                resumable = {"waiting"}
    raise InputError(
        "There is nothing to resume. `hardwon runs` lists the runs, and `hardwon resume RUN` takes any."
    )


def status(connection: sa.Connection, root: Path, stored: StoredRun) -> str:
    """A run that is recorded as running, with nobody at work on it, was interrupted."""
    if stored.status != "running" or is_running(connection, root, stored.id):
        return str(stored.status)
    # It may have ended since it was read, and is then reported as it was.
    is_unended = connection.scalar(sa.select(runs.c.status).filter_by(id=stored.id)) == "running"
    return "interrupted" if is_unended else "running"


def status_of(ledger: Ledger, run: str) -> str:
    with ledger.database.read() as connection:
        return status(connection, ledger.root, find(connection, run))


def is_running(connection: sa.Connection, root: Path, run_id: str) -> bool:
    """Whether anyone has a claim for it, if only to wind down, or it waits in the workers' queue."""
    if claims.of_run(connection, root, run_id):
        return True
    if not leases.has_workers(connection, root):
        return False
    columns = (runs.c.segment, runs.c.options)
    stored = connection.execute(sa.select(*columns).filter_by(id=run_id, status="running")).first()
    return stored is not None and is_shared(stored)


def is_shared(stored: StoredRun) -> bool:
    return bool(stored.options.get("shared_segment") == stored.segment)


def share(connection: sa.Connection, stored: StoredRun, *, is_shared: bool) -> None:
    """Hands the present segment to the workers, or takes it back."""
    options = stored.options | {"shared_segment": stored.segment if is_shared else None}
    connection.execute(sa.update(runs).filter_by(id=stored.id).values(options=options))


def is_cancelled(connection: sa.Connection, run_id: str) -> bool:
    stored = _STANDING.first(connection, {"run": run_id})
    return bool(stored and stored.cancel_requested)


def claim(lease: Lease, run_id: str, *, wait: bool) -> None:
    """Takes a run that nobody is at work on. Without `wait`, raises InputError if somebody is."""
    database = lease.database
    while True:
        with database.write(sync=False) as connection:
            if not is_running(connection, database.root, run_id):
                claims.take(connection, lease, [claim_of(run_id)], run=run_id)
                return
        if not wait:
            raise InputError(taken_message(run_id))
        time.sleep(2 * claims.POLL_SECONDS)


def taken_message(run_id: str) -> str:
    return f"Run {run_id} is running in another process. `hardwon cancel {run_id}` stops it."


def begin_segment(ledger: Ledger, run_id: str, snapshot: dict[str, Any], options: dict[str, Any]) -> None:
    state = {"status": "running", "segment": runs.c.segment + 1, "cancel_requested": False}
    fresh = {"ended": None, "error": None, "options": options}
    with ledger.database.write() as connection:
        fresh["snapshot"] = concealed_snapshot(ledger.root, snapshot)
        connection.execute(sa.update(runs).filter_by(id=run_id).values(**state, **fresh))
        _forget_segment(connection, run_id)


def cancel(ledger: Ledger, run: str) -> str:
    """From now on the run commits nothing. Whoever works on it stops within a moment."""
    with ledger.database.write() as connection:
        found = find(connection, run)
        asking = connection.execute(sa.select(inbox.c.id).filter_by(run=found.id, answered=None)).first()
        if found.status not in ("running", "waiting") and not (asking and found.status == "failed"):
            raise InputError(f"Run {found.id} has already ended as {found.status}.")
        ending = sa.update(runs).values(
            cancel_requested=True, status="cancelled", ended=now(), error="Cancelled."
        )
        connection.execute(ending.filter_by(id=found.id))
        drop_pending_jobs(connection, found.id)
        _forget_segment(connection, found.id)
    return str(found.id)


def drop_pending_jobs(connection: sa.Connection, run_id: str) -> None:
    connection.execute(sa.update(jobs).filter_by(run=run_id, status="pending").values(status="dropped"))


def finish(segment: Segment, outcome: str, error: str | None, *, sync: bool = True) -> None:
    with segment.lease.database.write(sync=sync) as connection:
        segment.lease.require(connection)
        stored = _STANDING.first(connection, {"run": segment.run})
        if (stored.status, stored.segment) == ("running", segment.number):
            _END.run(connection, {"run": segment.run, "status": outcome, "ended": now(), "error": error})
            _forget_segment(connection, segment.run, even_kept=outcome == "completed")


def _forget_segment(connection: sa.Connection, run_id: str, *, even_kept: bool = False) -> None:
    """The next segment goes by what is committed, and by the sessions that wait for a person."""
    (_FORGET if even_kept else _FORGET_UNKEPT).run(connection, {"id": run_id})
