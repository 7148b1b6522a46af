"""Holds back all the calls to one model together, when they are too many or its server is down."""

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
# Between the tries at a server that is down: ten minutes in all.
OUTAGE_PAUSES: tuple[float, ...] = (5, 10, *[15] * 39)
_PAUSES_BETWEEN_NOTICES = 4


@dataclass(eq=False)
class Caller:
    """One call, through all its tries. `alone` means that no other was in flight beside its last try."""

    deadline: float
    began: float = field(default_factory=time.monotonic)
    sent_at: float = -math.inf
    first_failed_at: float = math.inf
    tries_failed: int = 0
    alone: bool = False
    halvings_at_entry: int = 0
    turned_away_by: Fault | None = None


@dataclass
class _Outage:
    last_failure: float
    pauses_taken: int = 0
    has_lasted_too_long: bool = False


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
        self._outage: _Outage | None = None
        # When the latest call to be answered was sent.
        self._worked_at = -math.inf

    @property
    def has_answered(self) -> bool:
        return self._worked_at > -math.inf

    @property
    def is_waiting_for_server(self) -> bool:
        if (
            self._outage
            and time.monotonic() - self._outage.last_failure > _QUIET_SECONDS
            and not self._paused_by
        ):
            self._outage = None
        return self._outage is not None and not self._outage.has_lasted_too_long

    async def enter(self, caller: Caller) -> None:
        """Wait for a turn, which `leave` must end. Raises TurnedAwayError."""
        if self._waiting or not self._has_room():
            await self._wait(caller)
        if len(self._flying) == 1:
            next(iter(self._flying)).alone = False
        caller.alone, caller.halvings_at_entry = not self._flying, self._halvings
        caller.sent_at = time.monotonic()
        self._flying.add(caller)

    def leave(self, caller: Caller) -> None:
        self._flying.remove(caller)
        self._wake()

    def answered(self, caller: Caller) -> None:
        """Allow one more call in flight after each round of answers."""
        if self.is_waiting_for_server:
            progress.say(f"{self._model} is answering again.")
        self._outage, self._worked_at = None, max(self._worked_at, caller.sent_at)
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

    def wait_for_server(self, caller: Caller, fault: Fault, said: str) -> bool:
        """Lets one call through now and then, until one is answered. False if waiting is of no use."""
        now = time.monotonic()
        if not self.is_waiting_for_server:
            # Where later calls were answered, the fault is this one's own.
            if self._outage or not OUTAGE_PAUSES or self._worked_at > caller.first_failed_at:
                if self._outage:
                    self._outage.last_failure = now
                return False
            self._outage = _Outage(now)
        outage = self._outage
        assert outage
        outage.last_failure = now
        # To the back of the line, so that a request that always fails is not the only one to be tried.
        caller.began = now
        if self._paused_by and outage.pauses_taken:
            return True
        if outage.pauses_taken == len(OUTAGE_PAUSES):
            outage.has_lasted_too_long = True
            for other in self._waiting:
                other.turned_away_by = fault
            self._wake()
            return False
        if outage.pauses_taken % _PAUSES_BETWEEN_NOTICES == 0:
            left = min(sum(OUTAGE_PAUSES[outage.pauses_taken :]), caller.deadline - now)
            progress.say(f"{said} Waiting for it, for up to {math.ceil(left / 60)} more min.")
        self.hold(fault, max(OUTAGE_PAUSES[outage.pauses_taken], fault.retry_after or 0))
        outage.pauses_taken += 1
        return True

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
        width = 1 if self.is_waiting_for_server else self._width
        return self._paused_by is None and len(self._flying) < width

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
