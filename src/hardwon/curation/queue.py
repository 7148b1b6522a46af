"""Works through the curators' queues: one writer for each across processes, in the order of arrival."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from filelock import FileLock, Timeout

from hardwon import tracing
from hardwon.curation import jobs
from hardwon.errors import HardwonError, StoppedError
from hardwon.inbox import proposals
from hardwon.ledger import leases
from hardwon.ledger.change import OWNER, Author, Change
from hardwon.ledger.crash import crash_point
from hardwon.ledger.database import STATE_FOLDER, OutageError
from hardwon.ledger.ledger import Ledger
from hardwon.memory import knowledge, notes
from hardwon.memory import staged as learned
from hardwon.progress import say

_POLL_SECONDS = 0.2


@dataclass
class Wanted:
    """What a job wants changed. The owner's own requests apply `whole` or not at all."""

    author: Author
    reason: str
    stage: list[Any]
    seen: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    whole: bool = False
    # What becomes of it if it loses anything: "rejected", or "proposed". With None it is not checked.
    on_loss: str | None = None
    result: dict[str, Any] = field(default_factory=dict)


@contextmanager
def served(
    ledger: Ledger, stop: threading.Event, meanwhile: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Curate beside the block's own work, and at its end drain what has arrived by then."""
    drain_up_to: list[int] = []
    wake, trace = threading.Event(), tracing.carrier()

    def serve(queue: str) -> None:
        with tracing.continued(trace), suppress(OutageError):
            while not stop.is_set():
                up_to = drain_up_to[0] if drain_up_to else None
                if not ledger.database.retried(partial(_take_turn, ledger, queue, up_to, stop)):
                    if up_to is not None:
                        return
                    wake.wait(_POLL_SECONDS)

    def newest() -> int:
        with ledger.database.read() as connection:
            return jobs.newest(connection)

    workers = [threading.Thread(target=serve, args=[queue], daemon=True) for queue in jobs.QUEUES]
    for worker in workers:
        worker.start()
    try:
        yield
        drain_up_to.append(ledger.database.retried(newest))
        wake.set()
        for worker in workers:
            while worker.is_alive():
                meanwhile()
                worker.join(_POLL_SECONDS)
    except BaseException:
        stop.set()
        raise
    ledger.database.retried(partial(notes.refresh_index, ledger))


def lock(ledger: Ledger, queue: str, seconds: float) -> FileLock:
    """While it is held, no other curator writes that store."""
    return FileLock(ledger.root / STATE_FOLDER / f"queue-{queue}.lock", timeout=seconds)


def _take_turn(ledger: Ledger, queue: str, up_to: int | None, stop: threading.Event) -> bool:
    """Whether there was work, here or in the hands of another process."""

    def next_batch() -> Sequence[jobs.Job]:
        with ledger.database.read() as connection:
            return jobs.next_batch(connection, queue, up_to)

    if not next_batch():
        return False
    with suppress(Timeout), lock(ledger, queue, _POLL_SECONDS):
        if batch := next_batch():
            _do(ledger, batch, stop)
    return True


def _do(ledger: Ledger, batch: Sequence[jobs.Job], stop: threading.Event) -> None:
    ids, head = [job.id for job in batch], batch[0]
    try:
        crash_point("before-curation")
        if jobs.has_lapsed(ledger, head):
            raise HardwonError("Whoever asked for this has stopped waiting.")
        wanted = _worked_out(ledger, batch, stop)
        with ledger.change(wanted.author, wanted.reason) as change:
            leases.require(change.connection, ledger)
            result = {"batch": head.id, **wanted.result, **_apply(change, wanted)}
            if jobs.has_lapsed(ledger, head) or not jobs.end(change.connection, ids, "done", result):
                raise StoppedError("The job was dropped meanwhile.")
        crash_point("after-curation")
    except OutageError:
        raise
    except BaseException as error:
        # Whatever a stop cuts off stays pending, for the next run.
        if not stop.is_set() and not isinstance(error, StoppedError):
            message = str(error) if isinstance(error, HardwonError) else repr(error)
            with suppress(StoppedError), ledger.database.write() as connection:
                leases.require(connection, ledger)
                jobs.end(connection, ids, "failed", {"batch": head.id, "error": message})
            if head.step:
                say(f"{head.step}: the curator of the {head.queue} failed: {message}")


def _apply(change: Change, wanted: Wanted) -> dict[str, Any]:
    if wanted.on_loss:
        from hardwon.curation.loss import in_brain, losses

        draft = learned.Staged().draft(change.root, wanted.stage, wanted.seen)
        draft.files |= in_brain(wanted.stage, f"{change.author.actor} of {change.root.name}")
        if lost := losses(draft, wanted.stage, allow_added=not wanted.whole):
            held = proposals.add(
                change,
                wanted.author,
                wanted.reason,
                draft.files,
                lost,
                stage=wanted.stage,
                status=wanted.on_loss,
            )
            notice = f"Its edits would lose or change text, so they are held as {held}."
            return {"change": None, "files": [], "notices": [*wanted.notices, notice], "proposal": held}
    notices = wanted.notices + learned.commit(change, wanted.stage, wanted.seen, whole=wanted.whole)
    change.record()
    return {"change": change.id, "files": sorted(change.files), "notices": notices}


def _worked_out(ledger: Ledger, batch: Sequence[jobs.Job], stop: threading.Event) -> Wanted:
    if batch[0].kind == "clear":
        return Wanted(OWNER, "Cleared the notes", knowledge.forgetting(ledger.root), whole=True)
    # Imported here, so that a queue that needs no model loads no model library.
    from hardwon.curation.tasks import work_out

    return work_out(ledger, batch, stop)
