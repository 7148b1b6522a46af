"""Makes this process a worker: it takes runs and lanes from DBOS's queues, and recovers those of the dead.

A queued workflow has no steps of its own. It replays the ledger's journal, so it may start any number of
times, and one that ends with work left is simply queued again.
"""

import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSPortableJSONSerializer, SetEnqueueOptions
from dbos import error as dbos_errors

from hardwon import tracing
from hardwon.agent.task import Run, Task
from hardwon.curation import queue
from hardwon.errors import HardwonError, StoppedError, message_of
from hardwon.inbox import alerts
from hardwon.ledger import claims, leases, runs, schema
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.plan.settings import variables_in_file
from hardwon.progress import say
from hardwon.run import engine
from hardwon.run.choosing import Chosen
from hardwon.run.feed import Feed
from hardwon.run.for_each import Visit, open_visits
from hardwon.secrecy import redacted
from hardwon.signals import Interrupted, draining, interrupted, raise_if_leaving

# A run mostly waits for its lanes, so in one queue they could fill a worker and wait forever.
_RUNS, _LANES = "runs", "lanes"
# DBOS gives a worker only the workflows of its own version. Change it with their arguments.
_VERSION = "3"
_POLL_SECONDS, _SECONDS_BETWEEN_SWEEPS, _SECONDS_TO_STOP = 0.2, 1, 0.5
_A_DAY = 86_400
# A run's id, and the number of its segment.
Shared = tuple[str, int]

# DBOS's own handler would keep writing to whatever standard error was at its first launch.
logging.getLogger("dbos").addHandler(logging.lastResort or logging.NullHandler())


@dataclass
class _Hosted:
    run: Run
    visits: dict[tuple[str, str, int], Visit] = field(default_factory=dict)


class _Worker:
    """The runs that this process has a part of. Each is open for as long as it has."""

    def __init__(self, ledger: Ledger, lease: Lease) -> None:
        self.ledger, self.lease = ledger, lease
        self._given, self._from_file = set(os.environ), set[str]()
        self._lock, self._users = threading.Lock(), Counter[Shared]()
        self._open: dict[Shared, _Hosted] = {}
        self._queued: set[str] = set()
        self._swept = 0.0

    def take_part(self, shared: Shared, work: Callable[[_Hosted], None]) -> None:
        """Does nothing for a segment that has ended, or has been taken back from the workers."""
        try:
            stored = self.ledger.database.retried(partial(runs.read, self.ledger, shared[0]))
            if (stored.status, stored.segment) == ("running", shared[1]) and runs.is_shared(stored):
                with self._hosting(stored) as hosted:
                    work(hosted)
        except (Interrupted, StoppedError, claims.TakenError):
            pass
        except Exception as error:
            if not interrupted.is_set():
                self._fail(shared, f"Worker {self.lease.id} cannot take part: {message_of(error)}")

    def stop_runs(self) -> None:
        for hosted in list(self._open.values()):
            hosted.run.stop.set()

    def close_runs(self) -> None:
        for hosted in list(self._open.values()):
            hosted.run.close()

    def look(self) -> None:
        """Passes on cancellations, queues what is to be done, and recovers what the dead left."""
        # Taken before the read, which would not have a run that was handed over and opened after it.
        hosted, stored = dict(self._open), schema.runs
        running = sa.select(stored.c.id, stored.c.segment, stored.c.options).filter_by(status="running")
        with self.ledger.database.read() as connection:
            shared = [(one.id, one.segment) for one in connection.execute(running) if runs.is_shared(one)]
            visits = {key: open_visits(connection, key[0]) for key in sorted(shared)}
        for key in hosted.keys() - visits.keys():
            hosted[key].run.stop.set()
        if draining.is_set():
            return
        if time.monotonic() - self._swept > _SECONDS_BETWEEN_SWEEPS:
            self._swept = time.monotonic()
            self._sweep()
        for (run_id, segment), found in visits.items():
            self._enqueue(f"{run_id}/{segment}", _RUNS, _walk, run_id, segment)
            for visit, chosen, trace in found:
                place = [visit.group_name, visit.step, visit.visit]
                for lane in range(chosen.lanes):
                    name = "/".join(map(str, (run_id, segment, *place, lane)))
                    self._enqueue(name, _LANES, _lane, run_id, segment, place, list(chosen), trace)

    def _enqueue(self, name: str, queue_name: str, workflow: Callable[..., None], *arguments: Any) -> None:
        """Unless one of that name is queued or under way."""
        if name not in self._queued:
            with suppress(dbos_errors.DBOSQueueDeduplicatedError), SetEnqueueOptions(deduplication_id=name):
                DBOS.enqueue_workflow(queue_name, workflow, *arguments)
            self._queued.add(name)

    def _sweep(self) -> None:
        """By what is pending, not by who has just died: a late waker can still take from a queue."""
        leases.bury_the_gone(self.ledger.database)
        listed = DBOS.list_workflows(load_input=False, load_output=False, app_version=_VERSION)
        holders = {one.executor_id for one in listed if one.status == "PENDING" and one.executor_id}
        with self.ledger.database.read() as connection:
            gone = holders - leases.unburied(connection)
        if gone:
            DBOS.recover_workflows(sorted(gone))
        if ended := [one.workflow_id for one in listed if one.status in ("SUCCESS", "ERROR")]:
            DBOS.delete_workflows(ended)
        self._queued = {one.deduplication_id for one in listed if one.deduplication_id}

    @contextmanager
    def _hosting(self, stored: runs.StoredRun) -> Iterator[_Hosted]:
        key = (stored.id, stored.segment)
        try:
            with self._lock:
                self._users[key] += 1
                if key not in self._open:
                    self._take_in_variables()
                    run = Run.of(self.ledger, stored, self.lease)
                    run.hide_secrets()
                    self._open[key] = _Hosted(run)
            yield self._open[key]
        finally:
            with self._lock:
                self._users -= Counter([key])
                ended = None if self._users[key] else self._open.pop(key, None)
            if ended:
                ended.run.close()

    def _take_in_variables(self) -> None:
        """Each run gets .env as it is now, so a mended key needs no restart."""
        found = variables_in_file(self.ledger.root)
        values = {name: one for name, one in found.items() if name not in self._given}
        for name in self._from_file - values.keys():
            del os.environ[name]
        os.environ.update(values)
        self._from_file = set(values)

    def _fail(self, shared: Shared, message: str) -> None:
        """For a failure outside any step."""
        retried, message = self.ledger.database.retried, redacted(message)
        say(f"Run {shared[0]} failed: {message}")
        retried(partial(runs.finish, runs.Segment(*shared, self.lease), "failed", message))
        retried(partial(alerts.run_ended, self.ledger, shared[0]))


# A workflow's arguments are stored as JSON, so it finds its worker here.
_worker: _Worker


@DBOS.workflow(name="walk", max_recovery_attempts=None)
def _walk(run_id: str, segment: int) -> None:
    def walk(hosted: _Hosted) -> None:
        run = hosted.run
        # The curators have a stop of their own: a drain ends them, but not the run's lanes in flight here.
        curators_stop = threading.Event()

        def meanwhile() -> None:
            raise_if_leaving()
            if run.stop.is_set():
                curators_stop.set()

        with claims.held(_worker.lease, runs.claim_of(run_id), run=run_id):
            if not runs.is_shared(runs.read(run.ledger, run_id)):
                return
            with (
                engine.traced(run) as span,
                queue.served(run.ledger, _worker.lease, curators_stop, meanwhile),
            ):
                ending = engine.walk(run)
                span.output(str(ending))
            say(f"Run {run_id}: {ending.status}")
            engine.end(run, ending)

    _worker.take_part((run_id, segment), walk)


@DBOS.workflow(name="lane", max_recovery_attempts=None)
def _lane(run_id: str, segment: int, place: list[Any], chosen: list[Any], trace: Any) -> None:
    def answer(hosted: _Hosted) -> None:
        group, step, number = place
        task: Task[Any] = hosted.run.task(group, step, number)
        visit = hosted.visits.get((group, step, number)) or Visit(task, Chosen(*chosen))
        visit = hosted.visits.setdefault((group, step, number), visit)
        with tracing.continued(trace), closing(Feed(visit.task, visit.chosen, lanes=1, waits=False)) as feed:
            visit.run_lane(feed)

    _worker.take_part((run_id, segment), answer)


def work(ledger: Ledger, stop: threading.Event, lanes: int, ready: Callable[[], None]) -> None:
    """Until `stop`, and then until what is in flight has ended."""
    global _worker
    with ledger.database.patient(interrupted), Lease(ledger.database, leases.WORKING) as lease:
        _worker = _Worker(ledger, lease)
        _launch(ledger, lease.id, lanes)
        say(f"Worker {lease.id} takes work for {ledger.root}, up to {lanes} lanes.")
        ready()
        _look_until(stop.is_set)
        if not interrupted.is_set():
            _drain(lease)
        if interrupted.is_set():
            _worker.stop_runs()
            time.sleep(_SECONDS_TO_STOP)
            _worker.close_runs()
    if lease.is_lost:
        raise HardwonError(
            f"Worker {lease.id} was silent for longer than its lease, and was declared dead."
            " It has committed nothing since. Start it again."
        )


def _launch(ledger: Ledger, executor: str, lanes: int) -> None:
    config: Any = {
        "name": "hardwon",
        # DBOS reads only the kind of database from this, since it is given the engine.
        "system_database_url": "postgresql://unused/unused",
        "system_database_engine": ledger.database.another_engine(),
        "dbos_system_schema": f"{ledger.database.schema}_dbos",
        "application_version": _VERSION,
        "executor_id": executor,
        "serializer": DBOSPortableJSONSerializer(),
        "use_listen_notify": False,
        "log_level": "ERROR",
    }
    DBOS(config=config)
    DBOS.launch()
    for name in (_RUNS, _LANES):
        DBOS.register_queue(name, worker_concurrency=lanes, polling_interval_sec=_POLL_SECONDS)


def _drain(lease: Lease) -> None:
    say("Ending the work in flight. A second signal cuts it off.")
    # This stops the queues at once, and then waits for the workflows.
    leaving = threading.Thread(
        target=partial(DBOS.destroy, workflow_completion_timeout_sec=_A_DAY), daemon=True
    )
    leaving.start()
    draining.set()
    with suppress(HardwonError):
        lease.renew(status=leases.DRAINING)
    _look_until(lambda: not leaving.is_alive())


def _look_until(is_done: Callable[[], bool]) -> None:
    """In a thread, since DBOS waits out an outage in calls that no signal ends."""
    ended = threading.Event()

    def look() -> None:
        told = ""
        while not ended.wait(_POLL_SECONDS):
            try:
                _worker.look()
            except Exception as error:
                if str(error) != told and not (ended.is_set() or interrupted.is_set()):
                    say(f"The worker will try again: {error}")
                told = str(error)

    threading.Thread(target=look, daemon=True).start()
    while not is_done() and not interrupted.is_set():
        time.sleep(0.05)
        if _worker.lease.is_lost:
            interrupted.set()
    ended.set()
