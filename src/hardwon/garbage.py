"""Garbage collection in the processes that are Hardwon's own."""

import atexit
import gc


def collect_rarely() -> None:
    """The libraries make many objects that live on, and scanning them is a third of a short command."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
