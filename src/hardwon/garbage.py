"""Garbage collection in the processes that are Hardwon's own."""

import atexit
import gc

# In objects made and not yet freed. Loading the libraries for a run makes about 450,000.
_BEFORE_THE_FIRST, _BETWEEN_COLLECTIONS = 700_000, 50_000


def collect_rarely() -> None:
    """The libraries make many objects that live on, and scanning them is a third of a short command."""
    gc.set_threshold(_BEFORE_THE_FIRST)
    gc.callbacks.append(_past_start_up)
    atexit.register(gc.freeze)


def _past_start_up(*_: object) -> None:
    gc.set_threshold(_BETWEEN_COLLECTIONS)
