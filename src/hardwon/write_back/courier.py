"""Delivers for one open ledger, in a thread that each commit to a written-back table wakes."""

import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from hardwon.errors import InputError, StoppedError
from hardwon.inbox import alerts, deliveries
from hardwon.layout import SETTINGS
from hardwon.ledger import claims, outbox
from hardwon.ledger.disk import read_or_none
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.outbox import Failure, Queue
from hardwon.ledger.schema import now
from hardwon.plan.settings import environment, hide_settings
from hardwon.plan.workflow import fingerprint
from hardwon.plan.write_back import WriteBack
from hardwon.progress import say
from hardwon.signals import interrupted
from hardwon.write_back import collecting
from hardwon.write_back.sending import Round, is_due
from hardwon.write_back.targets import read_targets

# A run commits many times a second, and one round takes all that has gathered.
_SECONDS_BETWEEN_ROUNDS = 0.2
_SECONDS_FOR_THE_CLAIM = 10


class Courier:
    """Its thread lives only while there is work, and a program that ends waits for it."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._lock = ledger, threading.Lock()
        self._thread: threading.Thread | None = None
        self._is_woken, self._hurry, self._stop = False, threading.Event(), threading.Event()
        # What failed before this is tried again at once.
        self._since = now()
        # workflow.json as it was last seen, and the tables that it has written back.
        self._settings: tuple[bytes | None, set[str]] | None = None
        self._fault_told = ""

    @classmethod
    def of(cls, ledger: Ledger) -> "Courier":
        """From the first call on, it follows that ledger's commits."""
        if not isinstance(ledger.follower, cls):
            ledger.follower = cls(ledger)
        return ledger.follower

    def before_change(self) -> None:
        """A target that was added since the last change gets this one, and none that came before."""
        content = read_or_none(self._root / SETTINGS)
        if self._settings and content == self._settings[0]:
            return
        # While the file has a fault, the queues stay as they are, and lose nothing.
        with suppress(InputError):
            collecting.enlist(self._ledger, read_targets(self._root))
        with self._ledger.database.read() as connection:
            listed = (queue for queue in outbox.queues(connection) if queue.cursor is not None)
            self._settings = (content, {queue.table for queue in listed})

    def after_change(self, tables: Collection[str]) -> None:
        if self._settings and not self._settings[1].isdisjoint(tables):
            self._wake()

    def look(self) -> None:
        """For a server: sees to what is due, or was left by a process that died."""
        self.before_change()
        if self._settings and self._settings[1]:
            self._wake()

    def flush(self) -> None:
        """Tries all that waits, and returns when that is done."""
        self._since = now()
        self.look()
        self.close()

    def stop(self) -> None:
        """What is unsent stays in the outbox."""
        self._stop.set()

    def close(self) -> None:
        self._hurry.set()
        try:
            while thread := self._thread:
                thread.join(_SECONDS_BETWEEN_ROUNDS)
                if interrupted.is_set():
                    return self.stop()
        except KeyboardInterrupt:
            self.stop()
            raise
        finally:
            self._hurry.clear()

    @property
    def _root(self) -> Path:
        return self._ledger.root

    def _wake(self) -> None:
        with self._lock:
            self._is_woken = True
            if self._thread is None:
                thread = threading.Thread(target=self._work, name="write-back", daemon=False)
                thread.start()
                self._thread = thread

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._is_woken or self._stop.is_set() or interrupted.is_set():
                    self._thread = None
                    return
                self._is_woken = False
            try:
                self._deliver()
                self._fault_told = ""
            except (claims.TakenError, StoppedError):
                # Whoever has the claim looks for new changes once it has let go.
                pass
            except Exception as error:
                if self._fault_told != (cause := alerts.cause(error)):
                    say(f"Write-back is held up, and loses nothing: {cause}")
                self._fault_told = cause
            self._hurry.wait(_SECONDS_BETWEEN_ROUNDS)

    def _deliver(self) -> None:
        ledger, targets = self._ledger, read_targets(self._root)
        pairs = list(zip(collecting.enlist(ledger, targets), targets, strict=True))
        if not any(self._has_work(queue) for queue, _ in pairs):
            return
        with (
            Lease(ledger.database) as lease,
            claims.held(lease, outbox.CLAIM, seconds=_SECONDS_FOR_THE_CLAIM, stop=self._stop),
        ):
            for queue, target in pairs:
                collecting.collect(ledger, queue, target)
                self._send(lease, queue, target)
        with ledger.database.read() as connection:
            if any(collecting.is_behind(connection, queue) for queue in outbox.queues(connection)):
                self._wake()

    def _has_work(self, queue: Queue) -> bool:
        with self._ledger.database.read() as connection:
            if collecting.is_behind(connection, queue):
                return True
            failures = outbox.failures(connection, queue)
            if any(one.holds_all and not is_due(one, self._since) for one in failures):
                return False
            has_untried = outbox.size(connection, queue) > len(failures)
        return has_untried or any(is_due(one, self._since) for one in failures)

    def _send(self, lease: Lease, queue: Queue, target: WriteBack) -> None:
        environ = environment(self._root)
        hide_settings(target.model_dump(), environ)
        sending = Round(lease, queue, target, environ, self._stop)
        sending.send(self._since)
        for failures in deliveries.by_cause(sending.failures).values():
            self._tell(queue, failures)

    def _tell(self, queue: Queue, failures: list[Failure]) -> None:
        """A cause is alerted once a day."""
        text = f"{deliveries.in_words(queue, failures)} See `hardwon inbox`."
        say(text)
        key = f"write-back:{fingerprint([queue.id, failures[0].cause])}:{now()[:10]}"
        with alerts.harmless():
            alerts.queue(self._ledger, alerts.Alert(key, ["failure"], "rows were not written back", text))
            # A program on its way out can start no pool of threads, so its alert waits for the next.
            if threading.main_thread().is_alive():
                alerts.deliver(self._ledger)
