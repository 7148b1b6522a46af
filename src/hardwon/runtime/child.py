"""The process that does a caller's model work: one run, or the curators' queues."""

import os
import sys
import threading
from contextlib import closing
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.ledger.ledger import Ledger
from hardwon.plan.settings import environment, open_ledger
from hardwon.runtime.curation import queue
from hardwon.runtime.unit import interrupted


def work(ledger: Ledger, run_id: str | None) -> None:
    """Takes this process over: its environment, its signals and its one DBOS."""
    os.environ.update(environment(ledger.root))
    if run_id:
        from hardwon.runtime.driver import drive

        drive(ledger, run_id)
    else:
        with queue.served(ledger, threading.Event()):
            pass


def leave_if_interrupted(code: int) -> None:
    """Python would wait for a thread that cannot be stopped, such as one that downloads a model."""
    if interrupted.is_set():
        sys.stdout.flush()
        os._exit(code)


if __name__ == "__main__":
    try:
        with closing(open_ledger(Path(sys.argv[1]))) as opened:
            work(opened, sys.argv[2] or None)
    except (HardwonError, OSError) as error:
        print(error)
        sys.exit(1)
    leave_if_interrupted(0)
