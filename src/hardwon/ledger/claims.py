"""A claim says who works on a run, an item or a job. It lasts no longer than its holder's lease."""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from hardwon.errors import ConflictError, HardwonError
from hardwon.ledger import leases
from hardwon.ledger.database import upsert
from hardwon.ledger.leases import Lease
from hardwon.ledger.prepared import Prepared
from hardwon.ledger.schema import claims

POLL_SECONDS = 0.1
# The claim of a pass of Pulse.
PULSE = "pulse"
_NAMED = claims.c.name.in_(sa.bindparam("names", expanding=True))
_HOLDERS = Prepared(sa.select(claims.c.name, claims.c.holder).where(_NAMED), among="names")
_RELEASE = Prepared(sa.delete(claims).where(_NAMED, claims.c.holder == sa.bindparam("lease")), among="names")


class TakenError(ConflictError):
    """Someone else is at work on it."""


def taken(connection: sa.Connection, root: Path, names: Collection[str]) -> set[str]:
    """Those of the names that a living holder has."""
    holders = _holders(connection, names)
    living = leases.alive(connection, root, set(holders.values()))
    return {name for name, holder in holders.items() if holder in living}


def take(
    connection: sa.Connection,
    lease: Lease,
    names: Collection[str],
    *,
    run: str | None = None,
    most: int | None = None,
    handed_by: str | None = None,
) -> list[str]:
    """In a write transaction. Gives the first `most` names that were free, or whose holder is gone.

    `run` is the run that the work belongs to. `handed_by` is a living holder that hands its claim over.
    """
    lease.require(connection)
    holders = _holders(connection, names)
    others = {holder for holder in holders.values() if holder != handed_by}
    living = leases.alive(connection, lease.database.root, others)
    if gone := others - living:
        leases.bury(connection, gone)
        connection.execute(sa.delete(claims).where(claims.c.holder.in_(gone)))
    free = [name for name in names if holders.get(name) not in living][:most]
    upsert(connection, claims, ["name"], *({"name": name, "holder": lease.id, "run": run} for name in free))
    return free


def release(connection: sa.Connection, lease: Lease, names: Collection[str]) -> None:
    if names:
        _RELEASE.run(connection, {"names": list(names), "lease": lease.id})


def of_run(connection: sa.Connection, root: Path, run: str) -> set[str]:
    """The claims that living holders have for a run."""
    found = connection.execute(sa.select(claims.c.name, claims.c.holder).filter_by(run=run)).all()
    living = leases.alive(connection, root, {holder for _, holder in found})
    return {name for name, holder in found if holder in living}


@contextmanager
def held(
    lease: Lease,
    name: str,
    refusal: str = "",
    *,
    seconds: float = 0,
    stop: threading.Event | None = None,
    run: str | None = None,
    handed_by: str | None = None,
) -> Iterator[None]:
    """Waits up to `seconds` for the claim, or until `stop`, and then raises TakenError with the refusal."""
    database, deadline = lease.database, time.monotonic() + seconds
    while True:
        with database.write(sync=False) as connection:
            is_won = take(connection, lease, [name], run=run, handed_by=handed_by)
        if is_won:
            break
        if time.monotonic() >= deadline or (stop and stop.is_set()):
            raise TakenError(refusal)
        time.sleep(POLL_SECONDS)
    try:
        yield
    finally:
        give_up(lease, [name])


def give_up(lease: Lease, names: Collection[str]) -> None:
    """In a transaction of its own. What cannot be given up now ends with the lease."""

    def released(names: Collection[str]) -> None:
        with lease.database.write(sync=False) as connection:
            release(connection, lease, names)

    if names and not lease.is_lost:
        with suppress(HardwonError):
            lease.database.retried(partial(released, names))


def _holders(connection: sa.Connection, names: Collection[str]) -> dict[str, str]:
    return dict(_HOLDERS.each(connection, {"names": list(names)})) if names else {}
