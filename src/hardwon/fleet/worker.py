"""Makes this process a worker: it takes runs and lanes from the queues, and recovers those of the dead."""

import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, SetWorkflowID, WorkflowHandle

from hardwon import tracing
from hardwon.agent.task import Options, Run, interrupted
from hardwon.curation import queue
from hardwon.errors import HardwonError, StoppedError
from hardwon.ledger import leases, runs
from hardwon.ledger.journal import Interrupted, draining
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import runs as stored_runs
from hardwon.plan.settings import variables_in_file
from hardwon.plan.workflow import load
from hardwon.progress import say
from hardwon.run import driver
from hardwon.run.engine import walk_groups
from hardwon.run.for_each import answer_all
from hardwon.sources.items import Item

# A segment mostly waits for its lanes, so in one queue they could fill a worker and wait forever.
_RUNS, _LANES = "runs", "lanes"
_POLL_SECONDS, _SECONDS_BETWEEN_SWEEPS, _SECONDS_TO_STOP = 0.2, 1, 0.5
_A_DAY = 86_400
Segment = tuple[str, int]


class _Worker:
    """The runs that this process has a part of. Each is open for as long as it has."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self._given = ledger, set(os.environ)
        self._from_file: set[str] = set()
        self.lease: leases.Lease
        self._lock, self._users = threading.Lock(), Counter[Segment]()
        self._open: dict[Segment, Run] = {}
        self._queued: set[Segment] = set()
        self._swept = 0.0

    @contextmanager
    def hosting(self, run_id: str, segment: int) -> Iterator[Run]:
        key = (run_id, segment)
        try:
            with self._lock:
                self._users[key] += 1
                if key not in self._open:
                    self._tell_runs()
                    self._open[key] = self._opened(run_id, segment)
            yield self._open[key]
        finally:
            with self._lock:
                self._users -= Counter([key])
                ended = None if self._users[key] else self._open.pop(key, None)
            if ended:
                ended.close()
            with self._lock, suppress(HardwonError):
                self._tell_runs()

    def stop_runs(self) -> None:
        for run in list(self._open.values()):
            run.stop.set()

    def close_runs(self) -> None:
        for run in list(self._open.values()):
            run.close()

    def look(self) -> None:
        """Passes on cancellations, queues what was submitted, and recovers what the dead left."""
        # Taken before the read, which would not have a run that was submitted and opened after it.
        hosted = dict(self._open)
        columns = (stored_runs.c.id, stored_runs.c.segment, stored_runs.c.options)
        with self.ledger.database.read() as connection:
            running = connection.execute(sa.select(*columns).filter_by(status="running")).all()
        shared = {(one.id, one.segment) for one in running if runs.is_shared(one)}
        for key in hosted.keys() - shared:
            hosted[key].stop.set()
        if draining.is_set():
            return
        if time.monotonic() - self._swept > _SECONDS_BETWEEN_SWEEPS:
            self._swept = time.monotonic()
            leases.bury_the_silent(self.ledger.database)
            self._sweep()
        for run_id, segment in sorted(shared - self._queued):
            with SetWorkflowID(f"{run_id}/{segment}/{driver.VERSION}"):
                DBOS.enqueue_workflow(_RUNS, _shared_segment, run_id, segment)
        self._queued = shared

    def _sweep(self) -> None:
        """By what is pending, not by who has just died: a late waker can still take from a queue."""
        listed = partial(DBOS.list_workflows, load_input=False, load_output=False)
        holders = {one.executor_id for one in listed(status="PENDING") if one.executor_id}
        with self.ledger.database.read() as connection:
            gone = holders - leases.unburied(connection)
        if gone:
            DBOS.recover_workflows(sorted(gone))
        if ended := listed(status=["SUCCESS", "ERROR"], name="shared_segment"):
            DBOS.delete_workflows([one.workflow_id for one in ended], delete_children=True)
            self._queued.clear()

    def _tell_runs(self) -> None:
        self.lease.tell_runs(sorted({run_id for run_id, _ in self._users}))

    def _opened(self, run_id: str, segment: int) -> Run:
        stored = self.stored(run_id)
        self._take_in_variables()
        workflow, options = load(self.ledger.root, stored.snapshot), Options(**stored.options)
        run = Run(run_id, self.ledger, workflow, options, segment=segment, share=partial(_share, segment))
        run.hide_secrets()
        return run

    def _take_in_variables(self) -> None:
        """Each run gets .env as it is now, so a mended key needs no restart."""
        found = variables_in_file(self.ledger.root)
        values = {name: one for name, one in found.items() if name not in self._given}
        for name in self._from_file - values.keys():
            del os.environ[name]
        os.environ.update(values)
        self._from_file = set(values)

    def stored(self, run_id: str) -> sa.Row[Any]:
        def found() -> sa.Row[Any]:
            with self.ledger.database.read() as connection:
                return runs.find(connection, run_id)

        return self.ledger.database.retried(found)

    def is_current(self, run_id: str, segment: int) -> bool:
        stored = self.stored(run_id)
        return bool((stored.status, stored.segment) == ("running", segment))


# A workflow's arguments are stored as JSON, so it finds its worker here.
_worker: _Worker


def work(ledger: Ledger, stop: threading.Event, lanes: int, ready: Callable[[], None]) -> None:
    """Until `stop`, and then until what is in flight has ended."""
    global _worker
    worker = _worker = _Worker(ledger)
    engine, schema = ledger.database.another_engine(), f"{ledger.database.schema}_dbos"
    with leases.held(ledger, worker.stop_runs) as worker.lease:
        driver.launch(engine, worker.lease.id, dbos_system_schema=schema, use_listen_notify=False)
        for name in (_RUNS, _LANES):
            DBOS.register_queue(name, worker_concurrency=lanes, polling_interval_sec=_POLL_SECONDS)
        say(f"Worker {worker.lease.id} takes work for {ledger.root}, up to {lanes} lanes.")
        ready()
        _look_until(stop.is_set)
        if not interrupted.is_set():
            say("Ending the work in flight. A second signal cuts it off.")
            # This stops the queues at once, and then waits for the workflows.
            leaving = threading.Thread(target=partial(DBOS.destroy, workflow_completion_timeout_sec=_A_DAY))
            leaving.daemon = True
            leaving.start()
            draining.set()
            with suppress(HardwonError):
                worker.lease.renew(status=leases.DRAINING)
            _look_until(lambda: not leaving.is_alive())
        if interrupted.is_set():
            worker.stop_runs()
            time.sleep(_SECONDS_TO_STOP)
            worker.close_runs()
    if worker.lease.is_lost:
        raise HardwonError(
            f"Worker {worker.lease.id} was silent for longer than its lease, and was declared dead."
            " It has committed nothing since. Start it again."
        )


def _look_until(is_done: Callable[[], bool]) -> None:
    """In a thread, since DBOS waits out an outage in calls that no signal ends."""
    ended = threading.Event()

    def look() -> None:
        told = ""
        while not ended.wait(_POLL_SECONDS):
            try:
                _worker.look()
            except Exception as error:
                if told != (told := str(error)) and not (ended.is_set() or interrupted.is_set()):
                    say(f"The worker will try again: {error}")

    threading.Thread(target=look, daemon=True).start()
    while not is_done() and not interrupted.is_set():
        time.sleep(0.05)
    ended.set()


@contextmanager
def _handed_over(queue_name: str) -> Iterator[None]:
    """A workflow that a drain stops goes back to its queue now, whatever others still have in flight."""
    try:
        yield
    except BaseException as error:
        if interrupted.is_set():
            raise Interrupted from None
        if isinstance(error, Interrupted) and DBOS.workflow_id:
            # Called from the workflow's own thread, this would be recorded as a step of it.
            with suppress(Exception), ThreadPoolExecutor(1) as outside:
                leases.confirm(surely=True)
                outside.submit(DBOS.resume_workflow, DBOS.workflow_id, queue_name=queue_name)
        raise


@DBOS.workflow(name="shared_segment", max_recovery_attempts=None)
def _shared_segment(run_id: str, segment: int) -> None:
    ledger = _worker.ledger
    with _handed_over(_RUNS):
        if _worker.stored(run_id).segment != segment:
            return
        try:
            with _worker.hosting(run_id, segment) as run:
                # A worker may have died between recording the outcome and what follows it.
                outcome = _walked(run) if _worker.is_current(run_id, segment) else None
                driver.end(run, outcome)
        except Exception as error:
            if interrupted.is_set():
                raise
            say(f"Run {run_id} failed: {error}")
            driver.end_unopened(ledger, run_id, segment, error)


def _walked(run: Run) -> dict[str, Any]:
    # The curators have a stop of their own: a drain ends them, but not the run's lanes in flight here.
    curators_stop = threading.Event()

    def meanwhile() -> None:
        if interrupted.is_set() or draining.is_set():
            raise Interrupted
        if run.stop.is_set():
            curators_stop.set()

    with driver.traced(run) as span, queue.served(run.ledger, curators_stop, meanwhile):
        outcome = walk_groups(run)
        span.output(" ".join(filter(None, outcome.values())))
    say(f"Run {run.id}: {outcome['status']}")
    return outcome


def _share(segment: int, *lane: Any) -> WorkflowHandle[dict[str, Any]]:
    return DBOS.enqueue_workflow(_LANES, _shared_lane, segment, tracing.carrier(), *lane)


@DBOS.workflow(name="shared_lane", max_recovery_attempts=None)
def _shared_lane(
    segment: int, trace: Any, run_id: str, group: str, step: str, visit: int, items: list[Item]
) -> dict[str, Any]:
    with _handed_over(_LANES):
        if not _worker.is_current(run_id, segment):
            return {"failures": [], "cancelled": True}
        try:
            with _worker.hosting(run_id, segment) as run, tracing.continued(trace):
                return answer_all(run.unit(group, step, visit), items)
        except HardwonError as error:
            if isinstance(error, StoppedError):
                raise
            return {"failures": [], "halt": f"Worker {_worker.lease.id} cannot take part: {error}"}
