"""Follows a run that the workers have, for as long as one of them is alive."""

import time

import sqlalchemy as sa

from hardwon.ledger import claims, leases, runs
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import units
from hardwon.progress import Pace, say
from hardwon.text.wording import counted

_POLL_SECONDS = 0.2


def follow(ledger: Ledger, lease: Lease, run_id: str) -> bool:
    """Whether the run was taken back from the workers, and is now this lease's to drive."""
    say(f"Run {run_id} is with the workers.")
    follower = _Follower(ledger, lease, runs.read(ledger, run_id))
    try:
        while (is_taken_back := ledger.database.retried(follower.look)) is None:
            time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        say(f"Stopped following. The workers go on with the run, and `hardwon cancel {run_id}` stops it.")
        return False
    return is_taken_back


class _Follower:
    def __init__(self, ledger: Ledger, lease: Lease, stored: runs.StoredRun) -> None:
        self._database, self._lease, self._run_id, self._segment = (
            ledger.database,
            lease,
            stored.id,
            stored.segment,
        )
        self._told: set[tuple[str, str, int, str]] = set()
        self._items, self._pace = 0, Pace()

    def look(self) -> bool | None:
        """None while the workers have it."""
        with self._database.read() as connection:
            self._tell(connection)
            if runs.find(connection, self._run_id).segment != self._segment:
                return False
            if runs.is_running(connection, self._database.root, self._run_id):
                return None
        leases.bury_the_gone(self._database)
        with self._database.write() as connection:
            if runs.is_running(connection, self._database.root, self._run_id):
                return None
            stored = runs.find(connection, self._run_id)
            if (stored.status, stored.segment) != ("running", self._segment):
                return False
            runs.share(connection, stored, is_shared=False)
            claims.take(connection, self._lease, [runs.claim_of(stored.id)], run=stored.id)
        say("No worker is left, so this process goes on alone.")
        return True

    def _tell(self, connection: sa.Connection) -> None:
        steps = sa.select(units.c.group_name, units.c.step, units.c.visit, units.c.status)
        for step in connection.execute(steps.filter_by(run=self._run_id, item="").order_by(units.c.id)):
            if step.status == "completed" and tuple(step) not in self._told:
                self._told.add(tuple(step))
                say(f"{step.step}: done")
        if self._pace.is_due():
            done = (
                sa.select(sa.func.count()).select_from(units).filter_by(run=self._run_id, status="completed")
            )
            items = connection.scalar(done.where(units.c.item != "")) or 0
            if items != self._items:
                self._items = items
                say(f"{counted(items, 'item is', 'items are')} done.")
