"""Makes this process a run's engine, until the run ends, waits or is interrupted."""

import logging
import signal
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSPortableJSONSerializer, SetWorkflowID, WorkflowHandle

from hardwon import tracing
from hardwon.agent.task import ACTIVE_RUNS, Options, Run, interrupted
from hardwon.curation import queue
from hardwon.errors import message_of
from hardwon.inbox import alerts
from hardwon.ledger import leases, runs
from hardwon.ledger.database import OutageError
from hardwon.ledger.journal import Interrupted, awaited
from hardwon.ledger.ledger import Ledger
from hardwon.plan.workflow import fingerprint, load
from hardwon.run.engine import run_segment
from hardwon.secrecy import redacted
from hardwon.tables import copies

# The order of checkpoints within a workflow; change it when that changes. A pending segment of
# another version is not replayed: its run goes on in a new workflow that skips what is committed.
VERSION = "2"
_SECONDS_TO_STOP = 0.5

# DBOS's own handler would keep writing to whatever standard error was at its first launch.
logging.getLogger("dbos").addHandler(logging.lastResort or logging.NullHandler())


def drive(ledger: Ledger, run_id: str) -> None:
    """DBOS is one instance a process, so this is one run at a time, from the main thread."""
    with runs.engine_lock(ledger.root, run_id):
        with ledger.database.read() as connection:
            stored = runs.find(connection, run_id)
        if stored.status == "running":
            _drive(ledger, stored)


def _drive(ledger: Ledger, stored: sa.Row[Any]) -> None:
    workflow, options = load(ledger.root, stored.snapshot), Options(**stored.options)
    run = Run(stored.id, ledger, workflow, options, segment=stored.segment)
    run.hide_secrets()
    path = runs.checkpoint_file(ledger.root, run.id)
    with leases.held(ledger, run.stop.set, run.id) if ledger.database.schema else nullcontext():
        with traced(run, whole_process=True) as span, _interruptible(run), closing(run), _launched(run, path):
            with SetWorkflowID(f"{run.id}/{stored.segment}/{VERSION}"):
                handle = DBOS.start_workflow(run_segment, run.id)
            with queue.served(ledger, run.stop, partial(_pass_on_cancellation, run)):
                outcome = _followed(run, handle)
            span.output(" ".join(filter(None, (outcome or {"status": "interrupted"}).values())))
        if outcome and not interrupted.is_set():
            end(run, outcome)
        else:
            copies.refresh(ledger, workflow.tables)


def traced(run: Run, *, whole_process: bool = False) -> AbstractContextManager[tracing.Span]:
    name = run.workflow.settings.name or run.ledger.root.name
    version = f"plan-{fingerprint(run.workflow.snapshot)[:8]}"
    return tracing.trace("run", name, user=None, session=run.id, version=version, whole_process=whole_process)


def end(run: Run, outcome: dict[str, Any] | None) -> None:
    """What follows a segment. With no outcome, that is recorded already. Safe to repeat."""
    ledger, retried = run.ledger, run.ledger.database.retried
    if outcome:
        retried(partial(runs.finish, ledger, run.id, outcome["status"], outcome["error"], run.segment or 0))
    if not run.share:
        runs.drop_checkpoints(ledger.root, run.id)
    retried(partial(copies.refresh, ledger, run.workflow.tables))
    retried(partial(alerts.run_ended, ledger, run.id))


def end_unopened(ledger: Ledger, run_id: str, segment: int, error: Exception) -> None:
    """For a segment that failed outside any step."""
    message = message_of(error)
    ledger.database.retried(partial(runs.finish, ledger, run_id, "failed", redacted(message), segment))
    ledger.database.retried(partial(alerts.run_ended, ledger, run_id))


def launch(engine: sa.Engine, executor: str, **more: Any) -> None:
    """DBOS reads only the kind of database from the URL, since it is given the engine."""
    config: Any = {
        "name": "hardwon",
        "system_database_url": "sqlite://"
        if engine.dialect.name == "sqlite"
        else "postgresql://unused/unused",
        "system_database_engine": engine,
        "application_version": VERSION,
        "executor_id": executor,
        "serializer": DBOSPortableJSONSerializer(),
        "log_level": "ERROR",
    }
    DBOS(config=config | more)
    DBOS.launch()


def _followed(run: Run, handle: WorkflowHandle[dict[str, Any]]) -> dict[str, Any] | None:
    """The segment's outcome, or None on Ctrl-C."""
    try:
        return awaited(handle, partial(_pass_on_cancellation, run))
    except Interrupted:
        time.sleep(_SECONDS_TO_STOP)
        return None
    except Exception as error:
        run.stop.set()
        return {"status": "failed", "error": f"{type(error).__name__}: {error}"}


def _pass_on_cancellation(run: Run) -> None:
    with suppress(OutageError), run.ledger.database.read() as connection:
        if runs.is_cancelled(connection, run.id):
            run.stop.set()


@contextmanager
def _launched(run: Run, path: Path) -> Iterator[None]:
    """Workflows that a crash left pending in the file start again by themselves."""
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
    ACTIVE_RUNS[run.id] = run
    # An engine of our own, because a folder's name need not survive being written as a URL.
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        connect_args={"timeout": 120, "isolation_level": "IMMEDIATE"},
        max_overflow=-1,
    )
    try:
        launch(engine, "local", notification_listener_polling_interval_sec=0.1)
        yield
    finally:
        DBOS.destroy()
        engine.dispose()


@contextmanager
def _interruptible(run: Run) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        interrupted.set()
        run.stop.set()

    earlier = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
