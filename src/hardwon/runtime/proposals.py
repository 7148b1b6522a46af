"""Changes that wait for the owner's yes, and the memory of those that were turned down."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.ledger.change import Author
from hardwon.ledger.history import file_diffs
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import jobs, now
from hardwon.plan.workflow import fingerprint
from hardwon.runtime import learned
from hardwon.stores.notes import refresh_index

Sides = Mapping[str, tuple[bytes | None, bytes | None]]
# They are kept as jobs that no worker takes.
_QUEUE = "proposals"
_ALL = sa.select(jobs).filter_by(queue=_QUEUE)
_REMEMBERED = ("proposed", "rejected", "declined")


def add(
    connection: sa.Connection,
    author: Author,
    reason: str,
    files: Sides,
    why: Sequence[str],
    *,
    stage: Sequence[Any] = (),
    status: str = "proposed",
    mark: str | None = None,
) -> str:
    """Gives its id, or that of the same one made before. With a `stage`, those edits are what is applied."""
    # Latin-1 carries any bytes through JSON.
    sides = {
        path: [None if side is None else side.decode("latin-1") for side in pair]
        for path, pair in files.items()
    }
    mark = mark or fingerprint([list(stage) or sides, status])
    if status != "applied" and (earlier := recall(connection, mark)):
        return str(earlier["id"])
    request = {
        "author": asdict(author),
        "reason": reason,
        "why": list(why),
        "files": sides,
        "stage": list(stage),
    }
    entry = sa.insert(jobs).values(
        queue=_QUEUE, kind="proposal", status=status, time=now(), item=mark, step=author.step, request=request
    )
    return f"p{connection.scalar(entry.returning(jobs.c.id))}"


def recall(connection: sa.Connection, mark: str) -> dict[str, Any] | None:
    found = connection.execute(
        _ALL.filter_by(item=mark).where(jobs.c.status.in_(_REMEMBERED)).order_by(jobs.c.id.desc())
    ).first()
    return _shown(found) if found else None


def forget(connection: sa.Connection, mark: str) -> None:
    """A fresh attempt takes the place of the earlier ones."""
    earlier = sa.update(jobs).filter_by(queue=_QUEUE, item=mark).where(jobs.c.status.in_(_REMEMBERED))
    connection.execute(earlier.values(status="superseded"))


def find(connection: sa.Connection, proposal: str) -> dict[str, Any]:
    return _shown(_stored(connection, proposal))


def waiting(connection: sa.Connection) -> list[dict[str, Any]]:
    return [_shown(row) for row in connection.execute(_ALL.filter_by(status="proposed").order_by(jobs.c.id))]


def decide(ledger: Ledger, proposal: str, approve: bool) -> dict[str, Any]:
    """Raises ConflictError, and goes on waiting, if what it changes has been changed since."""
    with ledger.database.read() as connection:
        request = _stored(connection, proposal).request
    with ledger.change(
        Author(**request["author"]), f"{request['reason']}\n\nApproved by the owner."
    ) as change:
        stored = _stored(change.connection, proposal)
        if stored.status != "proposed":
            raise InputError(f"Proposal {proposal} is {stored.status}, and waits for no answer.")
        if approve and request["stage"]:
            learned.commit(change, request["stage"], (), whole=True)
        elif approve:
            for path, (before, after) in _sides(request).items():
                change.require(path, before)
                change.write(path, after)
        status = "applied" if approve else "declined"
        change.connection.execute(sa.update(jobs).filter_by(id=stored.id).values(status=status))
    refresh_index(ledger)
    return {"proposal": proposal, "status": status, "change": change.id}


def _stored(connection: sa.Connection, proposal: str) -> sa.Row[Any]:
    number = proposal.lower().removeprefix("p")
    found = (
        connection.execute(_ALL.filter_by(id=int(number))).first()
        if number.isdecimal() and len(number) < 19
        else None
    )
    if found is None:
        raise InputError(f'There is no proposal "{proposal}". `hardwon inbox` lists those that wait.')
    return found


def _sides(request: dict[str, Any]) -> Sides:
    def content(side: str | None) -> bytes | None:
        return None if side is None else side.encode("latin-1")

    return {path: (content(before), content(after)) for path, (before, after) in request["files"].items()}


def _shown(row: sa.Row[Any]) -> dict[str, Any]:
    request = row.request
    asked = {"question": request["reason"].split("\n")[0], "options": ["yes", "no"], "asked": row.time}
    told = {"status": row.status, "why": request["why"], "files": file_diffs(_sides(request))}
    return {
        "id": f"p{row.id}",
        "kind": "proposal",
        "step": row.step,
        "run_id": request["author"]["run"],
        "group": None,
        **asked,
        **told,
    }
