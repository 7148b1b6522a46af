"""Slows all the calls to one model together when its server says that they are too many."""

import asyncio
import bisect
import math
import time
from dataclasses import dataclass, field

from hardwon import progress
from hardwon.models.faults import Fault

_FEWEST_ANSWERS_TO_WIDEN = 5
# A refusal after this long without one is news again.
_QUIET_SECONDS = 300


@dataclass(eq=False)
class Caller:
    """One call, through all its tries. `alone` means that no other was in flight beside its last try."""

    deadline: float
    began: float = field(default_factory=time.monotonic)
    alone: bool = False
    halvings_at_entry: int = 0
    turned_away_by: Fault | None = None


class TurnedAwayError(Exception):
    """Waiting is of no use. `seconds` is the wait that would outlast the caller, if that is why."""

    def __init__(self, fault: Fault, seconds: float | None = None) -> None:
        self.fault, self.seconds = fault, seconds


class Gate:
    """Lets every call through until one is refused. Only the event loop uses it, so it needs no lock."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._width = math.inf
        self._answers = self._halvings = 0
        self._flying: set[Caller] = set()
        # Oldest first, so that a refused call goes again before newer ones use up the allowance.
        self._waiting: list[Caller] = []
        self._on_last_try: set[Caller] = set()
        self._changed = asyncio.Event()
        self._pause: asyncio.Task[None] | None = None
        self._paused_by: Fault | None = None
        self._paused_until = self._refused_at = -math.inf

    async def enter(self, caller: Caller) -> None:
        """Wait for a turn, which `leave` must end. Raises TurnedAwayError."""
        if self._waiting or not self._has_room():
            await self._wait(caller)
        if len(self._flying) == 1:
            next(iter(self._flying)).alone = False
        caller.alone, caller.halvings_at_entry = not self._flying, self._halvings
        self._flying.add(caller)

    def leave(self, caller: Caller) -> None:
        self._flying.remove(caller)
        self._wake()

    def answered(self) -> None:
        """Allow one more call in flight after each round of answers."""
        self._on_last_try.clear()
        self._answers += 1
        if self._answers >= max(self._width, _FEWEST_ANSWERS_TO_WIDEN):
            self._width, self._answers = self._width + 1, 0

    def refused(self, caller: Caller, fault: Fault) -> None:
        """Halve the calls allowed in flight. Raises TurnedAwayError if the limit is not going to lift."""
        # Calls that went out together are refused together, which is one sign and not many.
        if caller.halvings_at_entry == self._halvings:
            self._width = max(1, min(self._width, len(self._flying) + 1) // 2)
            self._halvings += 1
        self._answers = 0
        if time.monotonic() - self._refused_at > _QUIET_SECONDS:
            progress.say(f"{self._model} is rate limited or overloaded, so calls to it are slowing down.")
        self._refused_at = time.monotonic()
        self.hold(fault, fault.retry_after or 0)
        if caller.alone and caller in self._on_last_try:
            for other in self._on_last_try:
                other.turned_away_by = fault
            self._on_last_try.clear()
            self._wake()
            raise TurnedAwayError(fault)

    def gave_up(self) -> None:
        """The server may have refused only that one request, so the next in line tries for all who wait."""
        self._on_last_try = set(self._waiting)

    def hold(self, fault: Fault, seconds: float) -> None:
        """Let no call through for at least this long."""
        until = time.monotonic() + seconds
        if seconds > 0 and (self._paused_by is None or until > self._paused_until):
            if self._pause:
                self._pause.cancel()
            self._paused_by, self._paused_until = fault, until
            self._pause = asyncio.create_task(self._open_after(seconds))
            self._wake()

    def _has_room(self) -> bool:
        return self._paused_by is None and len(self._flying) < self._width

    async def _wait(self, caller: Caller) -> None:
        bisect.insort(self._waiting, caller, key=lambda one: one.began)
        try:
            while True:
                if caller.turned_away_by:
                    raise TurnedAwayError(caller.turned_away_by)
                if self._paused_by and self._paused_until >= caller.deadline:
                    raise TurnedAwayError(self._paused_by, self._paused_until - time.monotonic())
                if self._waiting[0] is caller and self._has_room():
                    return
                await self._changed.wait()
        finally:
            self._waiting.remove(caller)
            self._wake()

    async def _open_after(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        self._paused_by = None
        self._wake()

    def _wake(self) -> None:
        if self._waiting:
            self._changed.set()
            self._changed.clear()
