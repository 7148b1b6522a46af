"""What a run does beside its items and at its end, done for asks in threads that no answer waits for."""

import signal
import threading
import time
from collections.abc import Iterator
from concurrent import futures
from contextlib import contextmanager
from queue import SimpleQueue

from hardwon.agent.task import Run, Task
from hardwon.curation import queue
from hardwon.errors import message_of
from hardwon.inbox import alerts
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.plan.steps import AgentStep
from hardwon.progress import say
from hardwon.run import accuracy, engine
from hardwon.run.catching_up import take_in_edits
from hardwon.run.threads import in_thread
from hardwon.secrecy import redacted
from hardwon.tables import copies

_SECONDS_BETWEEN_LOOKS = 0.2
# A large table's copy takes long to write, so a round is followed by a rest that many times as long.
_LEAST_REST_SECONDS, _RESTS_TO_A_ROUND = 1.0, 20


class BesideAsks:
    def __init__(self, ledger: Ledger, lease: Lease) -> None:
        self._ledger, self._lease = ledger, lease
        self._running: dict[str, Run] = {}
        self._unanswered = SimpleQueue[str]()
        self._latest: Task[AgentStep] | None = None
        self._copies_due, self._curation_due = threading.Event(), threading.Event()
        self._closing, self._stop = threading.Event(), threading.Event()

    @contextmanager
    def working(self) -> Iterator[None]:
        """At the block's end, what is due is done first. On Ctrl-C it is left."""
        threads = [in_thread(work) for work in (self._watch, self._keep_up, self._curate)]
        try:
            yield
        except KeyboardInterrupt:
            threads = []
            raise
        finally:
            self._closing.set()
            futures.wait(threads)
            self._stop.set()
            for run in list(self._running.values()):
                run.stop.set()

    @contextmanager
    def watching(self, task: Task[AgentStep]) -> Iterator[None]:
        run = self._running[task.run.id] = task.run
        try:
            yield
        finally:
            run.stop.set()
            del self._running[run.id]
            self._latest = task
            self._copies_due.set()
            if task.grant.curated:
                self._curation_due.set()

    def tell_of(self, run: Run) -> None:
        """For an ask that failed or waits."""
        self._unanswered.put(run.id)

    def _watch(self) -> None:
        while not self._closing.wait(_SECONDS_BETWEEN_LOOKS):
            for run in list(self._running.values()):
                engine.watch(run)
            if self._lease.is_lost:
                # Its threads stand still from now on, so the process ends as on Ctrl-C.
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
                return

    def _keep_up(self) -> None:
        for _ in self._rounds(self._copies_due):
            assert self._latest
            began, task = time.monotonic(), self._latest
            with _told("The tables' copies are behind"):
                take_in_edits(self._ledger)
                copies.refresh(self._ledger, task.run.workflow.tables)
            accuracy.alert_on_falls(self._ledger, task.plan)
            while not self._unanswered.empty():
                alerts.run_ended(self._ledger, self._unanswered.get())
            self._closing.wait(max(_LEAST_REST_SECONDS, _RESTS_TO_A_ROUND * (time.monotonic() - began)))

    def _curate(self) -> None:
        for _ in self._rounds(self._curation_due):
            with _told("The curators' jobs wait for the next run"):
                queue.drain(self._ledger, self._stop)

    def _rounds(self, due: threading.Event) -> Iterator[None]:
        while not self._stop.is_set() and (due.is_set() or not self._closing.is_set()):
            if due.is_set():
                due.clear()
                yield
            else:
                self._closing.wait(_SECONDS_BETWEEN_LOOKS)


@contextmanager
def _told(consequence: str) -> Iterator[None]:
    """The answers are saved, whatever becomes of this."""
    try:
        yield
    except Exception as error:
        say(f"{consequence}: {redacted(message_of(error))}")
