"""Drives a run: walks its plan, group by group and step by step, until it ends, waits or is interrupted."""

import signal
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent import futures
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

from hardwon import progress, tracing
from hardwon.agent import outputs
from hardwon.agent.task import Run, Task
from hardwon.curation import queue
from hardwon.errors import (
    HaltError,
    HardwonError,
    RejectedError,
    StepError,
    StoppedError,
    WaitingError,
    message_of,
)
from hardwon.inbox import alerts
from hardwon.ledger import claims, runs
from hardwon.ledger.database import OutageError
from hardwon.ledger.journal import guarded
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.plan.steps import END, AgentStep, HumanStep, RoutingStep, ScriptedStep
from hardwon.plan.workflow import fingerprint
from hardwon.run import accuracy, following
from hardwon.run.commit import Work, begin, committed, fail
from hardwon.run.for_each import run_for_each
from hardwon.run.human_step import run_question
from hardwon.run.routing_step import run_routing
from hardwon.run.scripted_step import run_script
from hardwon.run.threads import in_thread
from hardwon.secrecy import redacted
from hardwon.signals import interrupted
from hardwon.tables import copies
from hardwon.write_back.courier import Courier

_SECONDS_BETWEEN_LOOKS, _SECONDS_TO_STOP = 0.2, 0.5


class Ending(NamedTuple):
    """How a segment of a run ended."""

    status: str
    error: str | None = None

    @classmethod
    def of(cls, error: HardwonError | None) -> "Ending":
        """For a run of one task."""
        if error is None or isinstance(error, RejectedError):
            return cls("completed")
        if isinstance(error, WaitingError):
            return cls("waiting")
        return (
            cls("cancelled", "Cancelled.") if isinstance(error, StoppedError) else cls("failed", str(error))
        )

    def __str__(self) -> str:
        return f"{self.status} {self.error}" if self.error else self.status


def drive(ledger: Ledger, run_id: str, handed_by: str) -> None:
    """Takes the run's claim over from the lease `handed_by`. While workers have the run, it only follows."""
    with ledger.database.patient(interrupted), Lease(ledger.database) as lease:
        if runs.is_shared(runs.read(ledger, run_id)):
            if not following.follow(ledger, lease, run_id):
                return
            handed_by = lease.id
        refusal = runs.taken_message(run_id)
        with claims.held(lease, runs.claim_of(run_id), refusal, run=run_id, handed_by=handed_by):
            stored = runs.read(ledger, run_id)
            if stored.status == "running":
                _drive(Run.of(ledger, stored, lease))


def _drive(run: Run) -> None:
    run.hide_secrets()
    look = partial(watch, run)
    with traced(run, whole_process=True) as span, _interruptible(run), closing(run):
        with queue.served(run.ledger, run.segment.lease, run.stop, look):
            # In a thread, so that Ctrl-C need not wait for work that cannot be stopped, such as a download.
            walking = in_thread(partial(walk, run))
            while not futures.wait([walking], _SECONDS_BETWEEN_LOOKS).done and not interrupted.is_set():
                look()
            futures.wait([walking], _SECONDS_TO_STOP)
        if not run.options.test and not run.stop.is_set():
            # Before the run is marked as ended, so that after a kill `resume` sends the rest.
            Courier.of(run.ledger).flush()
        span.output("interrupted" if interrupted.is_set() else str(walking.result()))
    if interrupted.is_set():
        copies.refresh(run.ledger, run.workflow.tables)
    else:
        end(run, walking.result())


def walk(run: Run) -> Ending:
    """Goes as far as it can, skipping what is committed. One group's failure does not stop the next."""
    errors, is_waiting = [], False
    for group in run.options.groups:
        try:
            _walk_group(run, group)
        except WaitingError:
            is_waiting = True
        except RejectedError:
            # The steps after a rejected one would build on what did not happen.
            continue
        except StoppedError:
            return Ending("cancelled", "Cancelled.")
        except Exception as error:
            errors.append(redacted(message_of(error)))
            if isinstance(error, HaltError) or not isinstance(error, HardwonError):
                break
    if errors:
        return Ending("failed", "\n".join(errors))
    return Ending("waiting" if is_waiting else "completed")


def _walk_group(run: Run, group: str) -> None:
    plan, visits = run.plans[group], Counter[str]()
    step_id = run.options.step or next(iter(plan.steps))
    while step_id != END:
        visits[step_id] += 1
        task = run.task(group, step_id, visits[step_id])
        try:
            with tracing.span(f"step {step_id}"):
                output = _visit(task)
        except HardwonError as error:
            raise type(error)(f'Step "{task.name}": {error}') from None
        if run.options.step:
            return
        step_id = output["route"] if isinstance(task.step, RoutingStep) else plan.after(task.step)


def _visit(task: Task[Any]) -> Any:
    """The output of one visit to a step, from the ledger if that has it."""
    lease, work = task.run.segment.lease, None
    if earlier := guarded(lease, partial(committed, task)):
        if earlier.is_of_this_segment:
            # A kill may have fallen between the commit and the file.
            guarded(lease, partial(_write_output, task, earlier.output))
        return earlier.output
    try:
        work = begin(task)
        for notice in work.notices:
            progress.say(f"{task.name}: {notice}")
        if task.visit > task.step.max_visits:
            raise StepError(
                f"The loop came back to this step after its max_visits of {task.step.max_visits}."
            )
        output = _do(work)
    except HardwonError as error:
        fail(task, work, error)
        raise
    guarded(lease, partial(_write_output, task, output))
    progress.say(
        f"{task.name}: " + (f"goes to {output['route']}" if isinstance(task.step, RoutingStep) else "done")
    )
    return output


def _do(work: Work[Any]) -> Any:
    """Each kind of step commits its output, and gives it."""
    task = work.task
    if task.for_each:
        return run_for_each(work)
    if isinstance(task.step, AgentStep):
        # Imported here, so that a run that needs no model loads no model library.
        from hardwon.run.agent_step import run_agent

        with progress.task(f"{task.name}: asking {task.model}"):
            return run_agent(work)
    if isinstance(task.step, ScriptedStep):
        with progress.task(f"{task.name}: running {task.step.script}"):
            return run_script(work)
    if isinstance(task.step, HumanStep):
        return run_question(work)
    return run_routing(work)


def end(run: Run, ending: Ending) -> None:
    retried = run.ledger.database.retried
    retried(partial(runs.finish, run.segment, *ending))
    retried(partial(copies.refresh, run.ledger, run.workflow.tables))
    if not run.options.test:
        accuracy.alert_on_falls(run.ledger, run.plans[run.options.groups[0]])
    retried(partial(alerts.run_ended, run.ledger, run.id))


def traced(run: Run, *, whole_process: bool = False) -> AbstractContextManager[tracing.Span]:
    name = run.workflow.settings.name or run.ledger.root.name
    version = f"plan-{fingerprint(run.workflow.snapshot)[:8]}"
    return tracing.trace("run", name, user=None, session=run.id, version=version, whole_process=whole_process)


def _write_output(task: Task[Any], output: Any) -> None:
    if not isinstance(task.step, ScriptedStep):
        outputs.write_output(task.output_of(task.step.id), output)


def watch(run: Run) -> None:
    """Stops the run's work once it is cancelled, or this process is declared dead."""
    if run.segment.lease.is_lost:
        interrupted.set()
        run.stop.set()
        return
    with suppress(OutageError), run.ledger.database.read() as connection:
        if runs.is_cancelled(connection, run.id):
            run.stop.set()


@contextmanager
def _interruptible(run: Run) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        interrupted.set()
        run.stop.set()

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
