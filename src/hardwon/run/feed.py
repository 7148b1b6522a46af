"""Hands a visit's items to its lanes, each under a claim.

So lanes, workers and runs that overlap answer an item once between them. An item that someone else has is
come back to, until it is saved or its holder is gone.
"""

import threading
import time
from collections import deque
from collections.abc import Sequence
from functools import partial

import sqlalchemy as sa

from hardwon.agent.task import Task
from hardwon.errors import StoppedError
from hardwon.ledger import claims, journal, runs
from hardwon.ledger.database import OutageError
from hardwon.ledger.journal import guarded
from hardwon.ledger.schema import units
from hardwon.plan.steps import AgentStep
from hardwon.run.choosing import Chosen, settled_by_others
from hardwon.signals import raise_if_leaving
from hardwon.sources.items import Item

# The journal's entry that tells every lane why to stop.
_HALT = "@halt"
_OUTCOMES = sa.select(
    *(units.c[name] for name in ("run", "visit", "item", "status", "segment", "time"))
).where(
    units.c.step == sa.bindparam("step"),
    units.c.group_name == sa.bindparam("group"),
    units.c.item.in_(sa.bindparam("keys", expanding=True)),
)


def claim_of(task: Task[AgentStep], item: Item) -> str:
    return _claims_of(task) + item.key


def _claims_of(task: Task[AgentStep]) -> str:
    """An item that is saved to a table is the same work in any run. Any other is this visit's own."""
    is_common = task.plan.table(task.step.save_to) and not task.run.options.test
    scope = "" if is_common else f"{task.run.id}/{task.visit}/"
    return f"item:{scope}{task.plan.group}/{task.step.id}/"


class Feed:
    """`lanes` is how many take from it. Unless it `waits`, it ends when others have all that is left."""

    def __init__(self, task: Task[AgentStep], chosen: Chosen, *, lanes: int, waits: bool = True) -> None:
        self._task, self._chosen, self._lanes, self._waits = task, chosen, lanes, waits
        self._segment, self._lock = task.run.segment, threading.Lock()
        self._prefix = _claims_of(task)
        # An item goes from its page to those that are looked at, to those that are claimed, to a lane.
        self._pages_read, self._unread = 0, deque[Item]()
        self._looked_at: list[Item] = []
        self._claimed, self._done = deque[Item](), deque[Item]()
        self._in_others_hands, self._is_stopped = 0, False
        self.page: Sequence[Item] = ()
        self.left_to_others = 0
        self.halted: str | None = None

    def take(self) -> Item | None:
        with self._lock:
            while not self._is_stopped:
                self._raise_if_stopped()
                if self._claimed:
                    return self._claimed.popleft()
                if not self._advance(self._lanes):
                    break
            return None

    def done(self, item: Item) -> None:
        """Its claim is released along with the next that are taken."""
        self._done.append(item)

    def halt(self, why: str) -> None:
        """Stops every lane of the visit, on any machine."""

        def tell() -> None:
            with self._segment.lease.database.write() as connection:
                self._segment.require_live(connection)
                journal.put(connection, self._task.key.of_item(_HALT), 0, "halt", self.halted)

        self.halted = self.halted or why
        self.stop()
        guarded(self._segment.lease, tell)

    def stop(self) -> None:
        self._is_stopped = True

    def close(self) -> None:
        claims.give_up(self._segment.lease, [self._name(item) for item in (*self._claimed, *self._done)])

    def wait_for_the_workers(self) -> None:
        """Until every item has ended, or the lanes have halted."""
        while self._advance(0):
            self._raise_if_stopped()
        while self.halted and guarded(self._segment.lease, self._has_items_in_hand):
            self._raise_if_stopped()
            time.sleep(claims.POLL_SECONDS)

    def _raise_if_stopped(self) -> None:
        raise_if_leaving()
        if self._task.run.stop.is_set():
            raise StoppedError("Cancelled.")

    def _advance(self, wanted: int) -> bool:
        """Claims up to that many items, or else waits a moment. False once there is no more to wait for."""
        reach = self._in_others_hands + 2 * self._chosen.lanes
        while len(self._looked_at) < reach and (self._unread or self._read_page()):
            self._looked_at.append(self._unread.popleft())
        before = len(self._looked_at)
        if not before:
            return False
        guarded(self._segment.lease, partial(self._claim, wanted))
        if self.halted:
            self.stop()
            return False
        if len(self._looked_at) == before and (not wanted or before < reach):
            if not self._waits:
                return False
            time.sleep(claims.POLL_SECONDS)
        return True

    def _read_page(self) -> bool:
        def unended() -> list[Item]:
            self.page = self._chosen.page(self._task, self._pages_read)
            with self._segment.lease.database.read() as connection:
                ended = self._ended(self._outcomes(connection, self.page))
            return [item for item in self.page if item.key not in ended]

        while not self._unread and self._pages_read < self._chosen.pages:
            self._unread.extend(guarded(self._segment.lease, unended))
            self._pages_read += 1
        return bool(self._unread)

    def _claim(self, wanted: int) -> None:
        """One transaction sees that an item is still to be answered and claims it, so neither goes stale."""
        lease, finished, won = self._segment.lease, list(self._done), list[str]()
        try:
            with lease.database.write(sync=False) as connection:
                self._segment.require_live(connection)
                claims.release(connection, lease, [self._name(item) for item in finished])
                halted = journal.get(connection, self._task.key.of_item(_HALT), 0)
                open_items, settled = self._still_open(connection)
                if wanted and not halted:
                    names = [self._name(item) for item in open_items]
                    won = claims.take(connection, lease, names, run=self._task.run.id, most=wanted)
        except OutageError:
            # The transaction may have committed all the same.
            claims.give_up(lease, won)
            raise
        for _ in finished:
            self._done.popleft()
        self._claimed.extend(item for item in open_items if self._name(item) in won)
        self._looked_at = [item for item in open_items if self._name(item) not in won]
        self._in_others_hands = len(self._looked_at) if len(won) < wanted else 0
        self.left_to_others += settled
        self.halted = self.halted or halted

    def _still_open(self, connection: sa.Connection) -> tuple[list[Item], int]:
        """Those that are looked at and need an answer, and how many another run has settled."""
        outcomes = self._outcomes(connection, self._looked_at)
        ended = self._ended(outcomes)
        unended = [item for item in self._looked_at if item.key not in ended]
        of_others = [one for one in outcomes if one.run != self._task.run.id]
        settled = settled_by_others(connection, self._task, unended, of_others) if of_others else set()
        return [item for item in unended if item.key not in settled], len(settled)

    def _outcomes(
        self, connection: sa.Connection, items: Sequence[Item]
    ) -> Sequence[sa.Row[*tuple[str, ...]]]:
        place = {"step": self._task.step.id, "group": self._task.plan.group}
        return connection.execute(_OUTCOMES, {**place, "keys": [item.key for item in items]}).all()

    def _ended(self, outcomes: Sequence[sa.Row[*tuple[str, ...]]]) -> set[str]:
        """What failed or waits in this segment is not paid for again. A later segment takes it up."""
        own = (one for one in outcomes if (one.run, one.visit) == (self._task.run.id, self._task.visit))
        return {
            one.item
            for one in own
            if one.status == "completed"
            or (one.segment == self._segment.number and one.status != "cancelled")
        }

    def _has_items_in_hand(self) -> bool:
        run = self._task.run
        with run.ledger.database.read() as connection:
            return bool(claims.of_run(connection, run.ledger.root, run.id) - {runs.claim_of(run.id)})

    def _name(self, item: Item) -> str:
        return self._prefix + item.key
