"""The curators' jobs: rows in the database, in one queue for each store."""

import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Task
from hardwon.errors import HardwonError
from hardwon.inbox import proposals
from hardwon.ledger import claims, outcomes
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import calls, jobs, now
from hardwon.plan.steps import Step

QUEUES = ("knowledgebase", "learnings")
BATCH = 20
_LONGEST_TRAIL = 40
_VISIT = ("run", "group_name", "step", "visit")

Job = sa.Row[Any]


def add_for(connection: sa.Connection, task: Task[Step], trail: list[str]) -> None:
    """Called in the task's own commit, before its outcome is recorded."""
    for queue in task.grant.curated:
        request = {}
        if queue == "learnings":
            earlier, lines = outcomes.last_verdict(connection, task.key), []
            if earlier:
                lines.append(f"In an earlier run it was rejected: {earlier}")
            if len(trail) > _LONGEST_TRAIL:
                lines.append(f"({len(trail) - _LONGEST_TRAIL} earlier events are left out.)")
            request["trail"] = [*lines, *trail[-_LONGEST_TRAIL:]]
        add(connection, queue, "step", request, **task.key.columns())


def add(connection: sa.Connection, queue: str, kind: str, request: dict[str, Any], **key: Any) -> int:
    entry = sa.insert(jobs).values(
        queue=queue, kind=kind, status="pending", time=now(), request=request, **key
    )
    return int(connection.scalar(entry.returning(jobs.c.id)) or 0)


def submit(
    ledger: Ledger, queue: str, kind: str, request: dict[str, Any], drain: Callable[[], None]
) -> dict[str, Any]:
    """Queue a request of the owner's, and wait for its result. It lapses if this process ends first."""
    name = f"request:{uuid.uuid4().hex}"
    with Lease(ledger.database) as lease, claims.held(lease, name):
        with ledger.database.write() as connection:
            job = add(connection, queue, kind, {**request, "claim": name})
        drain()
    with ledger.database.read() as connection:
        result: dict[str, Any] = connection.scalar(sa.select(jobs.c.result).filter_by(id=job)) or {
            "error": "Interrupted."
        }
    if "error" in result:
        raise HardwonError(f"{result['error']} Nothing was changed.")
    return result


def has_lapsed(connection: sa.Connection, root: Path, job: Job) -> bool:
    """Whether whoever asked for a job has stopped waiting, so that nobody would see what it did."""
    return "claim" in job.request and not claims.taken(connection, root, [job.request["claim"]])


def newest(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(jobs.c.id))) or 0


def next_batch(connection: sa.Connection, queue: str, up_to: int | None) -> Sequence[Job]:
    """The oldest job, with its step's later items. Items wait for a full batch, except in a drain."""
    pending = sa.select(jobs).filter_by(status="pending", queue=queue).order_by(jobs.c.id)
    head = connection.execute(pending.limit(1)).first()
    if head is None or (up_to is not None and head.id > up_to):
        return []
    if not head.item:
        return [head]
    batch = connection.execute(
        pending.filter_by(**{name: getattr(head, name) for name in _VISIT}).limit(BATCH)
    ).all()
    others_wait = connection.execute(pending.offset(len(batch)).limit(1)).first()
    return batch if up_to is not None or len(batch) == BATCH or others_wait else []


def end(connection: sa.Connection, batch: Sequence[int], status: str, result: dict[str, Any]) -> bool:
    """Whether the jobs were still pending. In the transaction of their edits, this applies them just once."""
    ending = sa.update(jobs).values(status=status, result=result).where(jobs.c.id.in_(batch))
    return connection.execute(ending.filter_by(status="pending")).rowcount == len(batch)


def tell_progress(ledger: Ledger, job: int, done: int, total: int) -> None:
    with ledger.database.write() as connection:
        under_way = sa.update(jobs).filter_by(id=job, status="pending")
        connection.execute(under_way.values(result={"done": done, "total": total}))


def requests(connection: sa.Connection, limit: int) -> list[dict[str, Any]]:
    """The owner's latest updates and reorganizations, newest first, and how far each has come."""
    query = sa.select(jobs).where(jobs.c.kind.in_(["update", "reorganize"])).order_by(jobs.c.id.desc())
    made = sa.select(sa.func.count()).select_from(calls)
    return [
        {
            "job_id": job.id,
            **{name: getattr(job, name) for name in ("kind", "status", "time")},
            "about": job.request.get("run") or job.request.get("instruction"),
            "replace": bool(job.request.get("replace")),
            "model_calls": connection.scalar(made.filter_by(run=f"kb-{job.id}")),
            **{
                name: (job.result or {}).get(name)
                for name in ("done", "total", "change", "proposal", "error")
            },
            **_held(connection, (job.result or {}).get("proposal")),
        }
        for job in connection.execute(query.limit(limit)).all()
    ]


def _held(connection: sa.Connection, proposal: str | None) -> dict[str, Any]:
    """A request whose edits were held back has the status of their proposal, and its findings."""
    if proposal is None:
        return {"why": []}
    held = proposals.find(connection, proposal)
    return {"status": held["status"], "why": held["why"]}


def of_run(connection: sa.Connection, run: str) -> list[dict[str, Any]]:
    """A run's curation, a batch to an entry."""
    batches: dict[Any, dict[str, Any]] = {}
    for job in connection.execute(sa.select(jobs).filter_by(run=run).order_by(jobs.c.id)):
        result = job.result or {}
        entry = {
            "store": job.queue,
            "step": job.step,
            "group": job.group_name,
            "status": job.status,
            "jobs": 0,
        }
        told = {
            "files": result.get("files", []),
            "error": result.get("error"),
            "proposal": result.get("proposal"),
            "notices": result.get("notices", []),
        }
        batches.setdefault((*entry.values(), result.get("batch")), entry | told)["jobs"] += 1
    return list(batches.values())
