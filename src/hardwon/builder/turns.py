"""The chat's record: a job for each turn, written as it goes, and the locks that keep turns apart."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from filelock import FileLock, Timeout

from hardwon.errors import ConflictError, HardwonError
from hardwon.inbox import proposals
from hardwon.ledger import history, runs
from hardwon.ledger.database import STATE_FOLDER
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import calls, jobs, now
from hardwon.ledger.undo import changes_of_run
from hardwon.run.summary import usage_of

# They are kept as jobs that no worker takes.
_QUEUE = "builder"
_ALL, _UPDATE = sa.select(jobs).filter_by(queue=_QUEUE), sa.update(jobs).filter_by(queue=_QUEUE)
# The engine may be a child, which outlives a caller that is killed, so each has a lock.
_CALLER, _ENGINE = "builder.lock", "builder-engine.lock"
_SHOWN = ("tool", "told", "refused", "files", "proposal")


@contextmanager
def begun(ledger: Ledger, message: str) -> Iterator[str]:
    """Stores the message before anything can fail, and gives the turn's id."""
    turn = f"build-{runs.new_id()}"
    with _held(ledger, _CALLER):
        with _held(ledger, _ENGINE), ledger.database.write() as connection:
            connection.execute(_UPDATE.filter_by(status="running").values(status="interrupted"))
            entry = {"queue": _QUEUE, "kind": "turn", "status": "running", "time": now(), "item": turn}
            blank: dict[str, Any] = {"reply": "", "error": None, "actions": [], "runs": []}
            connection.execute(sa.insert(jobs).values(**entry, request={"message": message}, result=blank))
        try:
            yield turn
        except HardwonError as error:
            save(ledger, turn, "failed", error=str(error))
        finally:
            save(ledger, turn, "interrupted")


@contextmanager
def taken(ledger: Ledger, turn: str) -> Iterator[str]:
    """The engine's hold on a turn. Gives its message."""
    with _held(ledger, _ENGINE):
        with ledger.database.read() as connection:
            stored = connection.execute(_ALL.filter_by(item=turn, status="running")).first()
        if stored is None:
            raise ConflictError(f"The turn {turn} has already ended.")
        yield stored.request["message"]


def save(ledger: Ledger, turn: str, status: str = "running", **result: Any) -> None:
    """A turn that has ended stays as it is."""
    with ledger.database.write() as connection:
        if stored := connection.execute(_ALL.filter_by(item=turn, status="running")).first():
            connection.execute(
                _UPDATE.filter_by(id=stored.id).values(status=status, result=stored.result | result)
            )


def read(ledger: Ledger, *, limit: int | None = None, turn: str | None = None) -> list[dict[str, Any]]:
    query = (_ALL.filter_by(item=turn) if turn else _ALL).order_by(jobs.c.id.desc()).limit(limit)
    # A look on both sides of the read, so that a turn which begins or ends meanwhile is not taken for dead.
    was_busy = _is_busy(ledger)
    with ledger.database.read() as connection:
        stored = connection.execute(query).all()
        is_alive = was_busy or _is_busy(ledger)
        waiting = {one["run_id"] for one in proposals.waiting(connection)}
        return [_shown(connection, row, is_alive, row.item in waiting) for row in reversed(stored)]


def clear(ledger: Ledger) -> None:
    with _held(ledger, _CALLER), _held(ledger, _ENGINE), ledger.database.write() as connection:
        connection.execute(sa.delete(jobs).filter_by(queue=_QUEUE))


def _shown(connection: sa.Connection, row: sa.Row[Any], is_alive: bool, waits: bool) -> dict[str, Any]:
    status = "interrupted" if row.status == "running" and not is_alive else row.status
    actions, changes = list(row.result["actions"]), sorted(changes_of_run(connection, row.item))
    if status == "interrupted":
        # A kill can fall between a change and its record here. The ledger has it all the same.
        recorded = {action["change"] for action in actions}
        for change in (history.diff(connection, str(one)) for one in changes if one not in recorded):
            told = f"Made change {change['id']}: {change['reason'].splitlines()[0]}"
            actions.append(dict(zip(_SHOWN, ("change", told, False, change["files"], None), strict=True)))
    made = connection.execute(sa.select(calls).where(calls.c.run.in_([row.item, *row.result["runs"]])))
    return {
        "turn": row.item,
        "time": row.time,
        "message": row.request["message"],
        "reply": row.result["reply"],
        "status": "waiting" if status == "completed" and waits else status,
        "error": row.result["error"],
        "actions": [{name: action[name] for name in _SHOWN} for action in actions],
        "changes": changes,
        **usage_of(made.all()),
    }


@contextmanager
def _held(ledger: Ledger, name: str, seconds: float = 1) -> Iterator[None]:
    """The short wait outlasts a look by a reader."""
    try:
        held = FileLock(ledger.root / STATE_FOLDER / name).acquire(timeout=seconds)
    except Timeout:
        raise ConflictError("The builder is still working on a message. Wait for its reply.") from None
    with held:
        yield


def _is_busy(ledger: Ledger) -> bool:
    try:
        with _held(ledger, _CALLER, 0), _held(ledger, _ENGINE, 0):
            return False
    except ConflictError:
        return True
