"""Works through the curators' queues: one writer for each across processes, in the order of arrival."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from hardwon import tracing
from hardwon.curation import jobs
from hardwon.curation.result import Curated
from hardwon.errors import HardwonError, StoppedError
from hardwon.inbox import proposals
from hardwon.ledger import claims
from hardwon.ledger.change import OWNER, Change
from hardwon.ledger.crash import crash_point
from hardwon.ledger.database import OutageError
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.memory import knowledge, notes
from hardwon.memory.stage import Stage, commit_knowledge
from hardwon.progress import say
from hardwon.signals import Interrupted

_POLL_SECONDS = 0.2


def drain(ledger: Ledger, stop: threading.Event | None = None) -> None:
    """Does the jobs that are waiting."""
    with Lease(ledger.database) as lease, served(ledger, lease, stop or threading.Event()):
        pass


@contextmanager
def served(
    ledger: Ledger, lease: Lease, stop: threading.Event, meanwhile: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Curate beside the block's own work, and at its end drain what has arrived by then."""
    drain_up_to: list[int] = []
    wake, trace = threading.Event(), tracing.carrier()

    def serve(queue: str) -> None:
        with tracing.continued(trace), suppress(OutageError, StoppedError):
            while not stop.is_set():
                up_to = drain_up_to[0] if drain_up_to else None
                if not ledger.database.retried(partial(_take_turn, ledger, lease, queue, up_to, stop)):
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


def claim_of(queue: str) -> str:
    """While it is held, no other curator writes that store."""
    return f"queue:{queue}"


def _take_turn(ledger: Ledger, lease: Lease, queue: str, up_to: int | None, stop: threading.Event) -> bool:
    """Whether there was work, here or in the hands of another process."""

    def next_batch() -> Sequence[jobs.Job]:
        with ledger.database.read() as connection:
            return jobs.next_batch(connection, queue, up_to)

    if not next_batch():
        return False
    with suppress(claims.TakenError), claims.held(lease, claim_of(queue), seconds=_POLL_SECONDS):
        if batch := next_batch():
            _do(ledger, lease, batch, stop)
    return True


def _do(ledger: Ledger, lease: Lease, batch: Sequence[jobs.Job], stop: threading.Event) -> None:
    ids, head = [job.id for job in batch], batch[0]
    try:
        crash_point("before-curation")
        with ledger.database.read() as connection:
            if jobs.has_lapsed(connection, ledger.root, head):
                raise HardwonError("Whoever asked for this has stopped waiting.")
        curated = _worked_out(ledger, lease, batch, stop)
        with ledger.change(curated.author, curated.reason) as change:
            lease.require(change.connection)
            result = {"batch": head.id, **_apply(change, curated)}
            has_lapsed = jobs.has_lapsed(change.connection, ledger.root, head)
            if has_lapsed or not jobs.end(change.connection, ids, "done", result):
                raise StoppedError("The job was dropped meanwhile.")
        crash_point("after-curation")
    except OutageError:
        raise
    except BaseException as error:
        # Whatever a stop cuts off stays pending, for the next run.
        if not stop.is_set() and not isinstance(error, StoppedError | Interrupted):
            message = str(error) if isinstance(error, HardwonError) else repr(error)
            with suppress(StoppedError), ledger.database.write() as connection:
                lease.require(connection)
                jobs.end(connection, ids, "failed", {"batch": head.id, "error": message})
            if head.step:
                say(f"{head.step}: the curator of the {head.queue} failed: {message}")


def _apply(change: Change, curated: Curated) -> dict[str, Any]:
    edits, seen = curated.stage.edits, curated.stage.notes_seen
    if curated.on_loss:
        from hardwon.curation.loss import in_brain, losses

        draft = Stage(edits, opened=set(seen)).draft(change.root)
        draft.files |= in_brain(edits, f"{change.author.actor} of {change.root.name}")
        if lost := losses(draft, edits, allow_added=curated.may_add):
            held = proposals.add(
                change, curated.author, curated.reason, draft.files, lost, stage=edits, status=curated.on_loss
            )
            fate = "are refused" if curated.on_loss == "rejected" else f"are held as {held}"
            notice = f"Its edits would lose or change text, so they {fate}."
            return {"change": None, "files": [], "notices": [*curated.notices, notice], "proposal": held}
    notices = curated.notices + commit_knowledge(change, edits, seen, whole=curated.whole)
    change.record()
    return {"change": change.id, "files": sorted(change.files), "notices": notices}


def _worked_out(ledger: Ledger, lease: Lease, batch: Sequence[jobs.Job], stop: threading.Event) -> Curated:
    if batch[0].kind == "clear":
        return Curated(OWNER, "Cleared the notes", Stage(knowledge.forgetting(ledger.root)), whole=True)
    # Imported here, so that a queue that needs no model loads no model library.
    from hardwon.curation.tasks import work_out

    return work_out(ledger, lease, batch, stop)
