"""Does a piece of work once: on replay, its recorded outcome comes back instead."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from dbos import DBOS, WorkflowHandle

from hardwon.agent.task import HaltError, RejectedError, StepError, UnansweredError, WaitingError, interrupted
from hardwon.errors import ConflictError, HardwonError, InputError, StoppedError, message_of
from hardwon.ledger import leases
from hardwon.secrecy import redacted

Value = TypeVar("Value")
# The tags are stored, so they outlive any renaming of the classes. The first that fits is used.
_TAGS: dict[str, type[HardwonError]] = {
    "halted": HaltError,
    "waiting": WaitingError,
    "declined": RejectedError,
    "cancelled": StoppedError,
    "rejected": InputError,
    "conflict": ConflictError,
    "unanswered": UnansweredError,
    "failed": StepError,
}


_journal: ContextVar[tuple[list[Any], list[Any]] | None] = ContextVar("journal", default=None)
# Set when a worker is asked to stop. A checkpoint under way ends, and no other begins.
draining = threading.Event()


class Interrupted(BaseException):
    """Not an Exception, so that DBOS records nothing and leaves the workflow pending."""


def checkpoint(name: str, work: Callable[[], Value]) -> Value:
    """`work` gives plain JSON. Inside another checkpoint, or outside a workflow, it is simply called."""
    ahead, behind = _journal.get() or ([], [])
    if ahead and ahead[0][0] == name:
        outcome = ahead.pop(0)[1]
    else:
        ahead.clear()
        is_recorded = DBOS.workflow_id and DBOS.step_id is None
        if is_recorded and draining.is_set():
            raise Interrupted
        outcome = DBOS.run_step({"name": name}, _outcome, work) if is_recorded else _outcome(work)
    if outcome.get("error") not in ("waiting", "declined"):
        behind.append([name, outcome])
    if "error" in outcome:
        raise _TAGS[outcome["error"]](outcome["message"])
    value: Value = outcome["value"]
    return value


@contextmanager
def journaled(entries: list[Any]) -> Iterator[None]:
    """Checkpoints give these recorded outcomes first. Afterwards the list has all of the block's.

    That is how a conversation is saved when it waits, and taken up by a later workflow.
    """
    token = _journal.set((entries[:], entries))
    entries.clear()
    try:
        yield
    finally:
        _journal.reset(token)


def awaited(workflow: WorkflowHandle[Value], meanwhile: Callable[[], None] = lambda: None) -> Value:
    """A workflow's result. DBOS's own wait would outlast Ctrl-C, so it gets a thread to leave behind."""
    result: futures.Future[Value] = futures.Future()

    def wait() -> None:
        try:
            result.set_result(workflow.get_result(polling_interval_sec=0.05))
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=wait, daemon=True).start()
    while not futures.wait([result], 0.2).done:
        if interrupted.is_set() or draining.is_set():
            raise Interrupted
        meanwhile()
    return result.result()


def _outcome(work: Callable[[], Any]) -> dict[str, Any]:
    try:
        leases.confirm()
        if interrupted.is_set():
            raise Interrupted
        # Work that an outage cuts off starts again, as it would after a crash.
        value = leases.retried(work)
        leases.confirm()
        return {"value": value}
    except Exception as error:
        # A process that has slept meets time limits, and those are no failures of its unit.
        with suppress(HardwonError):
            leases.confirm(surely=True)
        leases.stand_still_if_lost()
        if interrupted.is_set():
            raise Interrupted from None
        if not isinstance(error, HardwonError | OSError) and os.environ.get("HARDWON_DEBUG"):
            DBOS.logger.exception("Unexpected error")
        tag = next((tag for tag, kind in _TAGS.items() if isinstance(error, kind)), "failed")
        message = message_of(error)
        return {"error": tag, "message": redacted(message).encode(errors="backslashreplace").decode()}
