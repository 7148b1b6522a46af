"""Hands a run to the workers, if any is alive, and follows it for as long as one is."""

import time

import sqlalchemy as sa

from hardwon.agent.task import interrupted
from hardwon.ledger import leases, runs
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import runs as stored_runs
from hardwon.ledger.schema import units
from hardwon.progress import say

_POLL_SECONDS, _SECONDS_BETWEEN_LINES = 0.2, 5


def submit(ledger: Ledger, run_id: str) -> None:
    """One row says it all, so a crash cannot leave a run half submitted. The workers queue it."""
    if not ledger.database.schema:
        return
    with ledger.database.write() as connection:
        stored = runs.find(connection, run_id)
        if stored.status != "running":
            return
        # What an interrupted lone engine recorded is in its own file, which only such an engine replays.
        has_checkpoints = runs.checkpoint_file(ledger.root, run_id).exists()
        if leases.has_workers(connection, leases.WORKING) and not has_checkpoints:
            options = stored.options | {"shared_segment": stored.segment}
            connection.execute(sa.update(stored_runs).filter_by(id=run_id).values(options=options))
        elif not runs.is_shared(stored):
            leases.announce(connection, run_id)


def followed(ledger: Ledger, run_id: str) -> bool:
    """Waits while workers have the run. False if it is for this process to drive."""
    with ledger.database.read() as connection:
        stored = runs.find(connection, run_id)
    if not ledger.database.schema or not runs.is_shared(stored):
        return False
    say(f"Run {run_id} is with the workers.")
    following = _Following(ledger, run_id, stored.segment)
    try:
        with ledger.database.patient(interrupted):
            while (has_ended := ledger.database.retried(following.look)) is None:
                time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        say(f"Stopped following. The workers go on with the run, and `hardwon cancel {run_id}` stops it.")
        return True
    return has_ended


class _Following:
    def __init__(self, ledger: Ledger, run_id: str, segment: int) -> None:
        self._database, self._run_id, self._segment = ledger.database, run_id, segment
        self._told: set[tuple[str, str, int, str]] = set()
        self._items, self._counted = 0, time.monotonic()

    def look(self) -> bool | None:
        """True once the segment has ended, and False once it is taken back from the workers."""
        with self._database.read() as connection:
            stored = runs.find(connection, self._run_id)
            self._tell(connection)
            if stored.segment != self._segment:
                return True
            if runs.is_running_elsewhere(connection, self._run_id):
                return None
        leases.bury_the_silent(self._database)
        with self._database.write() as connection:
            if runs.is_running_elsewhere(connection, self._run_id):
                return None
            taking = sa.update(stored_runs).filter_by(
                id=self._run_id, status="running", segment=self._segment
            )
            if not connection.execute(taking.values(segment=self._segment + 1)).rowcount:
                return True
            leases.announce(connection, self._run_id)
        say("No worker is left, so this process goes on alone.")
        return False

    def _tell(self, connection: sa.Connection) -> None:
        steps = sa.select(units.c.group_name, units.c.step, units.c.visit, units.c.status)
        for step in connection.execute(steps.filter_by(run=self._run_id, item="").order_by(units.c.id)):
            if step.status == "completed" and tuple(step) not in self._told:
                self._told.add(tuple(step))
                say(f"{step.step}: done")
        if time.monotonic() - self._counted >= _SECONDS_BETWEEN_LINES:
            done = (
                sa.select(sa.func.count()).select_from(units).filter_by(run=self._run_id, status="completed")
            )
            items, self._counted = connection.scalar(done.where(units.c.item != "")) or 0, time.monotonic()
            if items != self._items:
                self._items = items
                say(f"{items:,} items are done.")
