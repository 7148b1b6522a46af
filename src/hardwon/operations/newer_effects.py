"""Tells a restored workspace what was sent after its backup, or holds its sends if that is not known."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import sqlalchemy as sa

from hardwon.errors import HardwonError, InputError
from hardwon.inbox import approvals, once, restored
from hardwon.ledger import bookkeeping, runs, schema
from hardwon.ledger.database import SCHEMA_NAME_FILE, SQLITE_FILE, Database, has_schema
from hardwon.ledger.disk import place
from hardwon.ledger.rows import INTERNAL, scan
from hardwon.ledger.schema import alerts, effects, now
from hardwon.operations import newer_deliveries
from hardwon.operations.moving import is_closed
from hardwon.plan.settings import environment

# The folders that a workspace's backups were restored into. Work may have gone on in any of them.
_COPIES = f"{INTERNAL}restored/copies"
# From the least to the most that is known to have happened. A call in any other state was never made.
_SETTLED = ("rejected", "intended", "unknown", "done")
_SAME_CALL = ("group_name", "step", "item", "tool", "mark")


@dataclass(frozen=True)
class Origin:
    """Where and when a backup was made. `is_named` if the owner says that the newer record is there."""

    time: str
    folder: Path | None = None
    postgres_schema: str | None = None
    is_named: bool = False


@dataclass
class Outcome:
    read: list[str] = field(default_factory=list)
    calls: int = 0
    # Why sends wait for the owner. With no reason, they do not.
    doubts: list[str] = field(default_factory=list)


def take_in(copy: sa.Connection, origin: Origin, destination: Path, *, writes_back: bool) -> Outcome:
    """Raises InputError if the folder that the owner has named is not this backup's workspace."""
    outcome, folders = Outcome(), [origin.folder] if origin.folder else []
    bookkeeping.clear(copy, _COPIES)
    _set_alerts_aside(copy)
    if not folders:
        outcome.doubts.append("The backup does not say where it was made.")
    for folder in folders:
        is_first = folder == origin.folder
        try:
            with _opened(folder, origin.postgres_schema if is_first else None) as database:
                with database.write() as newer:
                    if is_closed(newer) or (is_first and not _continues(newer, copy)):
                        raise HardwonError("it does not have this backup's history")
                    outcome.calls += _merge(newer, copy)
                    newer_deliveries.take_in(newer, copy)
                    outcome.doubts += _gaps(newer, database.root, folder)
                    later = (
                        Path(key) for key, row in scan(newer, _COPIES) if row.data["time"] >= origin.time
                    )
                    folders += [one for one in later if one not in folders]
                    bookkeeping.put(newer, _COPIES, {str(destination): {"time": now()}})
                outcome.read.append(str(folder))
        except (HardwonError, OSError) as error:
            why = f"The record in {folder} cannot be used: {str(error).rstrip('.')}."
            if is_first and origin.is_named:
                raise InputError(f"{why} Nothing was restored.") from None
            outcome.doubts.append(why)
    if outcome.doubts:
        restored.hold(copy, origin.time, deliveries_too=writes_back)
    return outcome


@contextmanager
def _opened(folder: Path, postgres_schema: str | None) -> Iterator[Database]:
    """Opening makes a database where there is none, so this looks first. A schema can outlive its folder."""
    if (folder / SQLITE_FILE).is_file():
        with closing(Database(folder)) as database:
            yield database
        return
    is_there = (folder / SCHEMA_NAME_FILE).is_file()
    name = (folder / SCHEMA_NAME_FILE).read_text().strip() if is_there else postgres_schema
    if not name:
        raise HardwonError("there is no workspace")
    url = environment(folder).get("HARDWON_DATABASE_URL")
    if not url or not has_schema(url, name):
        raise HardwonError(f"HARDWON_DATABASE_URL does not lead to its schema {name}")
    with TemporaryDirectory() as stand_in:
        place(Path(stand_in, SCHEMA_NAME_FILE), name.encode())
        with closing(Database(folder if is_there else Path(stand_in), url)) as database:
            yield database


def _continues(newer: sa.Connection, copy: sa.Connection) -> bool:
    """Whether it has the backup's last change and last run. Another workspace may have taken its place."""
    is_shown = False
    for id_column, time in (
        (schema.changes.c.id, schema.changes.c.time),
        (schema.runs.c.id, schema.runs.c.started),
    ):
        last = copy.execute(sa.select(id_column, time).order_by(time.desc()).limit(1)).first()
        if last and newer.scalar(sa.select(time).where(id_column == last[0])) != last[1]:
            return False
        is_shown |= last is not None
    return is_shown


def _gaps(newer: sa.Connection, root: Path, folder: Path) -> Iterator[str]:
    if restored.holds_anything(newer):
        yield f"{folder} was itself restored with no record of its sends."
    for run_id in newer.scalars(sa.select(schema.runs.c.id).filter_by(status="running", test=False)).all():
        if runs.is_running(newer, root, run_id):
            yield f"Run {run_id} is still running in {folder}."


def _merge(newer: sa.Connection, copy: sa.Connection) -> int:
    """Gives the number of calls that the copy did not know to have been made, or perhaps made."""
    count = 0
    for effect in newer.execute(
        sa.select(effects).where(effects.c.status.in_(_SETTLED)).order_by(effects.c.id)
    ):
        same_call = sa.select(effects).filter_by(**{name: getattr(effect, name) for name in _SAME_CALL})
        known = copy.execute(
            same_call.where((effects.c.id == effect.id) | (effects.c.time == effect.time))
        ).first()
        if known and known.status in _SETTLED[_SETTLED.index(effect.status) :]:
            continue
        taken = _put(newer, copy, effect, known)
        keys = dict.fromkeys(newer.scalars(sa.select(schema.once.c.key).filter_by(effect=effect.id)), "")
        (once.take if once.is_spent(taken) else once.remember)(copy, keys, taken.id)
        if taken.status == "intended":
            _put_run(newer, copy, taken.run)
            asked = approvals.requests_of(newer, effect)
            forms = [{name: one.request.get(name) for name in ("schema", "once")} for one in asked]
            approvals.ask_whether_done(copy, taken, "It was begun after the backup.", *forms[-1:])
        count += taken.status != "rejected"
    return count


def _put(newer: sa.Connection, copy: sa.Connection, effect: Any, known: Any) -> Any:
    """The effect is open again, since the commit of its task is lost."""
    values = {name: value for name, value in effect._mapping.items() if name != "id"} | {"open": True}
    if effect.status != "rejected":
        result = {name: value for name, value in (effect.result or {}).items() if name != "closed"}
        values["result"] = {**result, "restored": True, "proposed": approvals.as_proposed(newer, effect)}
        values["status"] = "done" if effect.status == "done" else "intended"
    if known:
        approvals.withdraw(copy, known)
    writing = sa.update(effects).filter_by(id=known.id) if known else sa.insert(effects)
    return copy.execute(writing.values(values).returning(effects)).one()


def _put_run(newer: sa.Connection, copy: sa.Connection, run_id: str) -> None:
    """An entry of the inbox needs its run. That run's work is not in the backup, so it cannot go on."""
    query = sa.select(schema.runs).filter_by(id=run_id)
    if not copy.execute(query).first():
        ending = {"status": "cancelled", "cancel_requested": True, "ended": now()}
        ending["error"] = "It ran after the backup from which this workspace was restored."
        copy.execute(sa.insert(schema.runs).values({**newer.execute(query).one()._mapping, **ending}))


def _set_alerts_aside(copy: sa.Connection) -> None:
    for alert in copy.execute(sa.select(alerts).filter_by(status="pending")).all():
        details = alert.details | {"error": "It may have been sent after the backup."}
        copy.execute(sa.update(alerts).filter_by(id=alert.id).values(status="unknown", details=details))
