"""The time that a session has left."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hardwon.errors import StepError, StoppedError


class Deadline:
    def __init__(self, seconds: float, stop: threading.Event) -> None:
        self.stop, self._seconds, self._end = stop, seconds, time.monotonic() + seconds

    def seconds_left(self) -> float:
        """Raises once there are none, or the work is stopped."""
        if self.stop.is_set():
            raise StoppedError("Cancelled.")
        if (left := self._end - time.monotonic()) <= 0:
            raise StepError(f"The step passed its time limit of {self._seconds:g} seconds (limits.seconds).")
        return left

    @contextmanager
    def paused(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            self._end += time.monotonic() - began
