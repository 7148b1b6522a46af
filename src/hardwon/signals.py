"""What this process has been asked to do about its work: stop at once, or wind down."""

import threading

# Set on Ctrl-C. Work then ends as in a crash, with no outcome, so that `resume` goes on from it.
interrupted = threading.Event()
# Set when a worker is asked to stop. A call that is under way ends, and no other begins.
draining = threading.Event()


class Interrupted(BaseException):
    """Not an Exception, so that nothing records it as a failure of the work."""


def raise_if_leaving() -> None:
    if interrupted.is_set() or draining.is_set():
        raise Interrupted
