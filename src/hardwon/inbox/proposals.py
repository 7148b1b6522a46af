"""Changes that wait for the owner's yes, and the memory of those that were turned down."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.inbox.entry import Answered, Entry
from hardwon.layout import TABLES
from hardwon.ledger.change import Author, Change
from hardwon.ledger.disk import read_or_none
from hardwon.ledger.history import file_diffs
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import changes, jobs, now
from hardwon.ledger.stand_ins import concealed, revealed
from hardwon.memory.notes import refresh_index
from hardwon.memory.stage import commit_knowledge
from hardwon.plan.rule_edits import RuleEdit
from hardwon.plan.workflow import fingerprint
from hardwon.tables import merge
from hardwon.tables.declarations import parse_tables
from hardwon.text.reading import decode, parse_json

Sides = Mapping[str, tuple[bytes | None, bytes | None]]
# They are kept as jobs that no worker takes.
_QUEUE = "proposals"
_ALL = sa.select(jobs).filter_by(queue=_QUEUE)
_REMEMBERED = ("proposed", "rejected", "declined")


def add(
    change: Change,
    author: Author,
    reason: str,
    files: Sides,
    why: Sequence[str],
    *,
    stage: Sequence[Any] = (),
    status: str = "proposed",
    mark: str | None = None,
    rule: RuleEdit | None = None,
) -> str:
    """Gives its id, or that of the same one made before. A `stage` or a `rule` is what is applied."""
    # Latin-1 carries any bytes through JSON.
    sides = {
        path: [
            None if side is None else concealed(change.root, path, side).decode("latin-1") for side in pair
        ]
        for path, pair in files.items()
    }
    mark = mark or fingerprint([list(stage) or sides, status])
    if status != "applied" and (earlier := recall(change.connection, change.root, mark)):
        return str(earlier["id"])
    forget(change.connection, mark)
    request = {
        "author": asdict(author),
        "reason": reason,
        "why": list(why),
        "files": sides,
        "stage": list(stage),
        "rule": rule,
    }
    entry = sa.insert(jobs).values(
        queue=_QUEUE, kind="proposal", status=status, time=now(), item=mark, step=author.step, request=request
    )
    return f"p{change.connection.scalar(entry.returning(jobs.c.id))}"


def recall(connection: sa.Connection, root: Path, mark: str) -> dict[str, Any] | None:
    """One that waits on files which have changed since could never be applied, and does not count."""
    found = connection.execute(
        _ALL.filter_by(item=mark).where(jobs.c.status.in_(_REMEMBERED)).order_by(jobs.c.id.desc())
    ).first()
    return _shown(found) if found and not _is_outdated(root, found) else None


def outdated(connection: sa.Connection, root: Path) -> set[str]:
    """Those that wait, and cannot be applied, since their files have changed."""
    rows = connection.execute(_ALL.filter_by(status="proposed"))
    return {f"p{row.id}" for row in rows if _is_outdated(root, row)}


def standing(connection: sa.Connection, root: Path, proposal: str) -> tuple[str, int | None]:
    """Its status, or else "outdated", and the change that applied it."""
    stored = _stored(connection, proposal)
    if stored.status != "applied":
        return ("outdated" if _is_outdated(root, stored) else stored.status), None
    made = sa.select(changes.c.id).filter_by(
        run=stored.request["author"]["run"], reason=_approved(stored.request)
    )
    return "applied", connection.scalar(made.where(changes.c.time >= stored.time).order_by(changes.c.id))


def forget(connection: sa.Connection, mark: str) -> None:
    """A fresh attempt takes the place of the earlier ones."""
    earlier = sa.update(jobs).filter_by(queue=_QUEUE, item=mark).where(jobs.c.status.in_(_REMEMBERED))
    connection.execute(earlier.values(status="superseded"))


def find(connection: sa.Connection, proposal: str) -> dict[str, Any]:
    return _shown(_stored(connection, proposal))


def is_id(name: str) -> bool:
    return name[:1] in ("p", "P") and name[1:].isdecimal()


def waiting(connection: sa.Connection) -> list[Entry]:
    return [_entry(row) for row in connection.execute(_ALL.filter_by(status="proposed").order_by(jobs.c.id))]


def waiting_rules(connection: sa.Connection, step: str) -> dict[str, RuleEdit]:
    """By their proposals' ids."""
    found = connection.execute(_ALL.filter_by(status="proposed", step=step).order_by(jobs.c.id))
    return {f"p{row.id}": RuleEdit(*row.request["rule"]) for row in found if row.request.get("rule")}


def withdraw(connection: sa.Connection, run: str) -> list[str]:
    """Take back what a run or a turn has proposed, for when it is undone."""
    ids = [str(one.id) for one in waiting(connection) if one.run_id == run]
    found = sa.update(jobs).where(jobs.c.id.in_([int(one[1:]) for one in ids]))
    connection.execute(found.values(status="withdrawn"))
    return ids


def withdraw_rules(connection: sa.Connection, step: str, *, but: Collection[str]) -> None:
    """Proposed rules that the evidence no longer gives."""
    for row in connection.execute(_ALL.filter_by(status="proposed", step=step)).all():
        if row.request.get("rule") and f"p{row.id}" not in but:
            connection.execute(sa.update(jobs).filter_by(id=row.id).values(status="superseded"))


def was_applied(connection: sa.Connection, start_of_mark: str) -> bool:
    applied = _ALL.filter_by(status="applied").where(jobs.c.item.startswith(start_of_mark, autoescape=True))
    return connection.execute(applied).first() is not None


def answer(ledger: Ledger, proposal: str, text: str) -> Answered:
    if text.lower() not in ("yes", "no"):
        raise InputError(f'A proposal takes "yes" or "no". `hardwon diff {proposal}` shows it.')
    return Answered(decide(ledger, proposal, approve=text.lower() == "yes"))


def decide(ledger: Ledger, proposal: str, approve: bool) -> dict[str, Any]:
    """Raises ConflictError, and goes on waiting, if what it changes has been changed since."""
    with ledger.database.read() as connection:
        request = _stored(connection, proposal).request
    with ledger.change(Author(**request["author"]), _approved(request)) as change:
        stored = _stored(change.connection, proposal)
        if stored.status != "proposed":
            raise InputError(f"Proposal {proposal} is {stored.status}, and waits for no answer.")
        if approve and request["stage"]:
            commit_knowledge(change, request["stage"], whole=True)
        elif approve and request.get("rule"):
            RuleEdit(*request["rule"]).apply(change)
        elif approve:
            apply_files(change, _sides(request))
        status = "applied" if approve else "declined"
        change.connection.execute(sa.update(jobs).filter_by(id=stored.id).values(status=status))
    refresh_index(ledger)
    return {"proposal": proposal, "status": status, "change": change.id}


def apply_files(change: Change, files: Sides) -> None:
    """What was checked is exactly these files, so nothing is merged into them."""
    change.write_checked(files)
    if TABLES in files and (declared := change.read(TABLES)):
        for table in parse_tables(parse_json(decode(declared, TABLES), TABLES)).values():
            merge.rekey(change, table)


def _approved(request: dict[str, Any]) -> str:
    return f"{request['reason']}\n\nApproved by the owner."


def _is_outdated(root: Path, row: sa.Row[Any]) -> bool:
    """A stage or a rule is applied to the files as they are by then."""
    if row.status != "proposed" or row.request["stage"] or row.request.get("rule"):
        return False
    sides = _sides(row.request).items()
    return any(read_or_none(root / path) != revealed(root, path, before) for path, (before, _) in sides)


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
    return _entry(row).as_json()


def _entry(row: sa.Row[Any]) -> Entry:
    request = row.request
    details = {"status": row.status, "why": request["why"], "files": file_diffs(_sides(request))}
    question, run = request["reason"].split("\n")[0], request["author"]["run"]
    return Entry(f"p{row.id}", "proposal", question, ["yes", "no"], row.time, row.step, run, details=details)
