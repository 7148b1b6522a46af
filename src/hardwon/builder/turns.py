"""The chat's record: a job for each turn, written as it goes, and the claim that keeps turns apart."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.errors import ConflictError, HardwonError
from hardwon.inbox import proposals
from hardwon.ledger import claims, history, runs, schema
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.log import Reversals
from hardwon.ledger.schema import calls, jobs, now
from hardwon.ledger.undo import changes_of_run
from hardwon.run.summary import usage_of

# They are kept as jobs that no worker takes.
_QUEUE = "builder"
_ALL, _UPDATE = sa.select(jobs).filter_by(queue=_QUEUE), sa.update(jobs).filter_by(queue=_QUEUE)
_CLAIM, _BUSY = "builder", "The builder is still working on a message. Wait for its reply."
_SHOWN = ("tool", "told", "refused", "files", "proposal")


@contextmanager
def begun(ledger: Ledger, message: str) -> Iterator[tuple[str, str]]:
    """Stores the message before anything can fail. Gives the ids of the turn and of the claim's holder."""
    turn = f"build-{runs.new_id()}"
    with Lease(ledger.database) as lease, claims.held(lease, _CLAIM, _BUSY):
        with ledger.database.write() as connection:
            connection.execute(_UPDATE.filter_by(status="running").values(status="interrupted"))
            entry = {"queue": _QUEUE, "kind": "turn", "status": "running", "time": now(), "item": turn}
            blank: dict[str, Any] = {"reply": "", "error": None, "actions": []}
            connection.execute(sa.insert(jobs).values(**entry, request={"message": message}, result=blank))
        try:
            yield turn, lease.id
        except HardwonError as error:
            save(ledger, turn, "failed", error=str(error))
        finally:
            save(ledger, turn, "interrupted")


@contextmanager
def taken(ledger: Ledger, turn: str, handed_by: str) -> Iterator[str]:
    """Takes the claim over, since this process may outlive a caller that is killed. Gives the message."""
    with Lease(ledger.database) as lease, claims.held(lease, _CLAIM, _BUSY, handed_by=handed_by):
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
    with ledger.database.read() as connection:
        # A look on both sides, so that a turn which begins or ends meanwhile is not taken for dead.
        was_busy = _is_busy(connection, ledger.root)
        stored = connection.execute(query).all()
        is_alive = was_busy or _is_busy(connection, ledger.root)
        waiting, tried = {one.run_id for one in proposals.waiting(connection)}, trials(connection)
        return [
            _shown(connection, ledger.root, row, tried.get(row.item, []), is_alive, row.item in waiting)
            for row in reversed(stored)
        ]


def trials(connection: sa.Connection, **equal: str) -> dict[str, list[str]]:
    """The ids of the test runs that each turn has started."""
    found, runs = defaultdict(list), schema.runs
    for run_id, options in connection.execute(
        sa.select(runs.c.id, runs.c.options).filter_by(test=True, **equal)
    ):
        found[options.get("turn")].append(run_id)
    return found


def clear(ledger: Ledger) -> None:
    with (
        Lease(ledger.database) as lease,
        claims.held(lease, _CLAIM, _BUSY),
        ledger.database.write() as connection,
    ):
        connection.execute(sa.delete(jobs).filter_by(queue=_QUEUE))


def _shown(
    connection: sa.Connection, root: Path, row: sa.Row[Any], tests: list[str], is_alive: bool, waits: bool
) -> dict[str, Any]:
    status = "interrupted" if row.status == "running" and not is_alive else row.status
    actions, changes = list(row.result["actions"]), sorted(changes_of_run(connection, row.item))
    if status == "interrupted":
        # A kill can fall between a change and its record here. The ledger has it all the same.
        recorded = {action["change"] for action in actions}
        for change in (history.diff(connection, str(one)) for one in changes if one not in recorded):
            told = f"Made change {change['id']}: {change['reason'].splitlines()[0]}"
            action = dict(zip(_SHOWN, ("change", told, False, change["files"], None), strict=True))
            actions.append(action | {"change": change["id"]})
    reversals = Reversals(connection, since=min(changes, default=None))
    undone = {change for change in changes if reversals.of(change, row.item)}

    def state(action: dict[str, Any]) -> str | None:
        """What has become of what it did or proposed."""
        word, change = "applied" if action["change"] else None, action["change"]
        if action["proposal"]:
            word, change = proposals.standing(connection, root, action["proposal"])
        return "undone" if change in undone else word

    made = connection.execute(sa.select(calls).where(calls.c.run.in_([row.item, *tests])))
    return {
        "turn": row.item,
        "time": row.time,
        "message": row.request["message"],
        "reply": row.result["reply"],
        "status": "waiting" if status == "completed" and waits else status,
        "error": row.result["error"],
        "actions": [{name: action[name] for name in _SHOWN} | {"state": state(action)} for action in actions],
        "changes": changes,
        "undone": bool(changes) and len(undone) == len(changes),
        **usage_of(made.all()),
    }


def _is_busy(connection: sa.Connection, root: Path) -> bool:
    return bool(claims.taken(connection, root, [_CLAIM]))
