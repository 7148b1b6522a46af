"""Progress on standard error: live bars on a terminal, plain lines elsewhere."""

import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 15, 600
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_lock = threading.Lock()


class Pace:
    """When the next line about some work is due. Each wait is twice the last, up to ten minutes."""

    def __init__(self) -> None:
        self._wait, self._last = _FIRST_WAIT_SECONDS, time.monotonic()

    def is_due(self) -> bool:
        if time.monotonic() - self._last < self._wait:
            return False
        self._wait, self._last = min(2 * self._wait, _LONGEST_WAIT_SECONDS), time.monotonic()
        return True


# Work of no known size can recur for every item, as curating does.
_recurring: dict[str, Pace] = {}


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that it cannot drive a terminal."""
    return _CONTROL.sub(lambda found: ascii(found.group())[1:-1], text)


def say(text: str) -> None:
    """Print one line, above any live bars. Work does not stop for a log that cannot be written."""
    with suppress(OSError):
        sys.stderr.write(printable(text) + "\n")
        sys.stderr.flush()


@contextmanager
def task(label: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show work under way. Yields a thread-safe function that takes the amount just done."""
    show = _bar if sys.stderr.isatty() else _lines
    with show(printable(label), total) as advance:
        yield advance


@cache
def _bars() -> "Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )


@contextmanager
def _bar(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    with _lock:
        bars = _bars()
        bar = bars.add_task(label, total=total)
        bars.start()
    try:
        yield lambda amount: bars.advance(bar, amount)
    finally:
        with _lock:
            bars.remove_task(bar)
            if not bars.tasks:
                bars.stop()


@contextmanager
def _lines(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    done, pace = 0.0, Pace()

    def advance(amount: float) -> None:
        nonlocal done
        with _lock:
            done += amount
            if total and pace.is_due():
                say(f"{label}: {done / total:.0%}")

    with _lock:
        if total or _recurring.setdefault(label, pace) is pace or _recurring[label].is_due():
            say(label)
    yield advance
