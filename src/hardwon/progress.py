"""Progress on standard error: live bars on a terminal, plain lines elsewhere."""

import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_LINES = 5
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_lock = threading.Lock()


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that it cannot drive a terminal."""
    return _CONTROL.sub(lambda found: ascii(found.group())[1:-1], text)


def say(text: str) -> None:
    """Print one line, above any live bars."""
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
    done, said_at = 0.0, time.monotonic()

    def advance(amount: float) -> None:
        nonlocal done, said_at
        with _lock:
            done += amount
            if total and time.monotonic() - said_at >= _SECONDS_BETWEEN_LINES:
                said_at = time.monotonic()
                say(f"{label}: {done / total:.0%}")

    say(label)
    yield advance
