"""Notices that the sources on disk have changed and then settled, and queues one slot for that.

It compares sizes and times, since a file system's own events miss network drives, and all that happens while
no scheduler runs.
"""

import time
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from hardwon.errors import InputError
from hardwon.ledger.ledger import Ledger
from hardwon.plan.schedules import Schedule
from hardwon.plan.unattended import Unattended
from hardwon.plan.workflow import load
from hardwon.schedules import slots
from hardwon.sources.on_disk import state_of_sources

# A large folder is looked at less often, so that looking takes a twentieth of a core at most.
_REST_PER_SECOND_OF_WORK = 20
_SHORTEST_REST = 2


@dataclass
class Changes:
    ledger: Ledger
    # Why the sources cannot be looked at.
    faults: list[str] = field(default_factory=list)
    # By schedule: the state in which its sources were last seen, and since when.
    _seen: dict[str, tuple[str | None, datetime]] = field(default_factory=dict)
    _rests_until: float = 0

    def look(self, now: datetime) -> None:
        if time.monotonic() < self._rests_until:
            return
        began, self.faults = time.thread_time(), []
        for name, schedule in Unattended.read(self.ledger.root).schedules.items():
            if schedule.watch:
                try:
                    self._look_at(name, schedule, now)
                except InputError as error:
                    self.faults.append(f"The sources cannot be watched: {error}")
        rest = (time.thread_time() - began) * _REST_PER_SECOND_OF_WORK
        self._rests_until = time.monotonic() + rest if rest > _SHORTEST_REST else 0

    def _look_at(self, name: str, schedule: Schedule, now: datetime) -> None:
        state = state_of_sources(load(self.ledger.root), schedule.groups)
        if name not in self._seen or self._seen[name][0] != state or now < self._seen[name][1]:
            self._seen[name] = state, now
        has_settled = now - self._seen[name][1] >= timedelta(seconds=schedule.settle_seconds)
        slots.note_sources(self.ledger, name, schedule, state, has_settled, now)
