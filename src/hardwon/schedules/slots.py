"""Each schedule's slots in the ledger: which have come due, which may start, and why any did not."""

from datetime import datetime
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.ledger import claims, runs, schema
from hardwon.ledger.database import upsert
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import slots, stamp
from hardwon.plan.schedules import Schedule
from hardwon.plan.unattended import Unattended
from hardwon.plan.workflow import fingerprint

# A slot that is found later than this was missed. A claim that is this old has lost its scheduler.
ON_TIME_SECONDS, CLAIM_SECONDS = 120, 30
_MOST_MISSED, _MOST_KEPT, _CLOCK_ERROR_SECONDS = 200, 1000, 3600
# The row with no wall time holds how far its schedule has been followed.
_CURSOR = ""
UNSERVED = "No scheduler has taken these up. `hardwon serve` or `hardwon worker` runs them."
_PULSE = " pulse"
_OPEN = sa.select(slots).where(slots.c.status.in_(["queued", "claimed"])).order_by(slots.c.due, slots.c.slot)


def claim(ledger: Ledger, time: datetime) -> list[sa.Row[Any]]:
    """Records the slots that have come due, and gives those that the caller must now start."""
    with ledger.database.read() as connection:
        if not _has_work(connection, ledger.root, Unattended.read(ledger.root).schedules, time):
            return []
    with ledger.database.write() as connection:
        # Read under the lock, so that no scheduler undoes an edit that another has taken in.
        schedules = Unattended.read(ledger.root).schedules
        connection.execute(sa.delete(slots).filter_by(slot=_CURSOR).where(slots.c.schedule.not_in(schedules)))
        for name, schedule in schedules.items():
            if not schedule.watch:
                _take_in(connection, name, schedule, time)
        mine = []
        for row in connection.execute(_OPEN).all():
            status, why = _verdict(connection, ledger.root, row, schedules.get(row.schedule), time)
            if status == "claimed":
                # The run's id is fixed here, so a second start of this slot meets the first one's run.
                run_id = None if row.details["pulse"] else row.run or runs.new_id()
                until, tries = stamp(time, CLAIM_SECONDS), row.details.get("tries", 0) + 1
                mine.append(settle(connection, row, status, run_id, why=None, until=until, tries=tries))
            elif status:
                settle(connection, row, status, why=why)
        return mine


def note_sources(
    ledger: Ledger, name: str, schedule: Schedule, state: str | None, has_settled: bool, time: datetime
) -> None:
    """Queues a slot if a watch's sources have settled in a new state. The first state seen starts none."""

    def has_changed(cursor: sa.Row[Any]) -> bool:
        return has_settled and cursor.details["sources"] != state

    with ledger.database.read() as connection:
        cursor = _cursors(connection).get(name)
    # Its time is renewed now and then, to show that a scheduler is watching.
    if cursor and not has_changed(cursor) and stamp(time, -ON_TIME_SECONDS // 2) < cursor.due <= stamp(time):
        return
    with ledger.database.write() as connection:
        cursor = _cursors(connection).get(name)
        noted = state if cursor is None or has_changed(cursor) else cursor.details["sources"]
        queued = connection.execute(_OPEN.filter_by(schedule=name, status="queued")).all()
        # A run that has yet to start will read the sources as they are then.
        if cursor and has_changed(cursor) and state and all("after" in row.details for row in queued):
            details = _about(schedule) | {"waits": True, "why": None}
            _add(connection, name, f"{schedule.wall_time(time)}:{time:%S}", stamp(time), "queued", details)
            _forget_oldest(connection, name)
        place = {"schedule": name, "slot": _CURSOR, "due": stamp(time), "status": "cursor"}
        upsert(connection, slots, ["schedule", "slot"], place | {"details": {"sources": noted}})


def settle(
    connection: sa.Connection, row: sa.Row[Any], status: str, run: str | None = None, **details: Any
) -> sa.Row[Any]:
    change = sa.update(slots).filter_by(schedule=row.schedule, slot=row.slot)
    change = change.values(status=status, run=run, details=row.details | details)
    return connection.execute(change.returning(slots)).one()


def started(connection: sa.Connection, row: sa.Row[Any]) -> None:
    settle(connection, row, "started", row.run)
    if row.details["then_pulse"]:
        details = row.details | {"pulse": True, "after": row.run, "waits": True, "until": "", "tries": 0}
        _add(connection, row.schedule, row.slot + _PULSE, row.due, "queued", details)


def overview(ledger: Ledger, time: datetime, limit: int = 20) -> dict[str, Any]:
    """The schedules with their next slots, the latest slots, and what keeps any schedule from running."""
    read = Unattended.read(ledger.root)
    latest = sa.select(slots).where(slots.c.slot != _CURSOR).order_by(slots.c.due.desc(), slots.c.slot.desc())
    with ledger.database.read() as connection:
        cursors, recent = _cursors(connection), connection.execute(latest.limit(limit)).all()
        outcomes = [_outcome(connection, ledger.root, row, time) for row in recent]
    listed = read.schedules | read.paused
    return {
        "schedules": [
            {
                "id": name,
                **one.model_dump(),
                "words": one.in_words(),
                "entry": entry,
                "next": [
                    {"slot": one.wall_time(due), "due": stamp(due)}
                    for due in islice(one.after(time), 0 if one.paused else 3)
                ],
                "served": one.paused or _is_served(cursors.get(name), one, time),
            }
            for name, entry in read.entries.items()
            for one in [listed[name]]
        ],
        "slots": [
            {
                "schedule": row.schedule,
                "slot": row.slot.removesuffix(_PULSE),
                "due": row.due,
                "status": row.status,
                "outcome": outcome,
                "run_id": row.run,
                **{name: row.details[name] for name in ("cron", "timezone", "groups", "pulse", "why")},
            }
            for row, outcome in zip(recent, outcomes, strict=True)
        ],
        "errors": read.faults,
    }


def work_of(told: dict[str, Any]) -> str:
    """What a schedule or a slot of the overview starts."""
    if told["pulse"] in (True, "only"):
        return "Pulse"
    run = ", ".join(told["groups"]) or "a run"
    return f"{run}, then Pulse" if told["pulse"] == "after" else run


def when_of(told: dict[str, Any]) -> str:
    """What makes a schedule or a slot of the overview come due."""
    return str(told["cron"] or "a source changes")


def _outcome(connection: sa.Connection, root: Path, row: sa.Row[Any], time: datetime) -> str:
    """A slot's status, but for one that has started: then that of its run or its pass."""
    if row.status != "started":
        return str(row.status)
    if not row.details["pulse"]:
        is_kept = connection.scalar(sa.select(schema.runs.c.id).filter_by(id=row.run))
        return runs.status(connection, root, runs.find(connection, row.run)) if is_kept else "ended"
    if row.run:
        return str(row.details.get("outcome", "ended"))
    is_at_work = row.details["until"] > stamp(time) or claims.taken(connection, root, [claims.PULSE])
    return "running" if is_at_work else "interrupted"


def _cursors(connection: sa.Connection) -> dict[str, sa.Row[Any]]:
    return {row.schedule: row for row in connection.execute(sa.select(slots).filter_by(slot=_CURSOR))}


def _version(schedule: Schedule) -> str:
    return fingerprint(schedule.model_dump(exclude={"watch", "settle_seconds", "paused"}))


def _is_current(cursor: sa.Row[Any], schedule: Schedule, time: datetime) -> bool:
    """Not once the schedule is edited, nor once a clock that had run far ahead is put right."""
    is_same = cursor.details["version"] == _version(schedule)
    return bool(is_same and cursor.due < stamp(time, _CLOCK_ERROR_SECONDS))


def _next_due(cursor: sa.Row[Any], schedule: Schedule) -> str:
    return stamp(next(schedule.after(datetime.fromisoformat(cursor.due))))


def _is_served(cursor: sa.Row[Any] | None, schedule: Schedule, time: datetime) -> bool:
    """False if no scheduler has seen it as it is now, or its last slot went by unseen."""
    if schedule.watch:
        return bool(cursor and cursor.due > stamp(time, -ON_TIME_SECONDS))
    if cursor is None or not _is_current(cursor, schedule, time):
        return False
    return _next_due(cursor, schedule) > stamp(time, -ON_TIME_SECONDS)


def _has_work(connection: sa.Connection, root: Path, schedules: dict[str, Schedule], time: datetime) -> bool:
    """So that a scheduler with nothing to do takes no lock."""
    cursors, timed = _cursors(connection), {name: one for name, one in schedules.items() if not one.watch}
    return (
        not timed.keys() <= cursors.keys() <= schedules.keys()
        or any(
            not _is_current(cursors[name], one, time) or _next_due(cursors[name], one) <= stamp(time)
            for name, one in timed.items()
        )
        or any(
            _verdict(connection, root, row, schedules.get(row.schedule), time)[0]
            for row in connection.execute(_OPEN).all()
        )
    )


def _take_in(connection: sa.Connection, name: str, schedule: Schedule, time: datetime) -> None:
    cursor = _cursors(connection).get(name)
    if cursor and _is_current(cursor, schedule, time):
        since = datetime.fromisoformat(cursor.due)
        start = max(since, schedule.rewound(time, _MOST_MISSED))
        come = list(takewhile(lambda due: due <= time, schedule.after(start)))
        if not come:
            return
        earlier = f" Earlier slots, back to {schedule.wall_time(since)}, were missed too."
        _record(
            connection, name, schedule, come, time, earlier if next(schedule.after(since)) < come[0] else ""
        )
    place = {"schedule": name, "slot": _CURSOR, "due": stamp(time), "status": "cursor"}
    version = {"version": _version(schedule)}
    upsert(connection, slots, ["schedule", "slot"], place | {"details": version})


def _record(
    connection: sa.Connection, name: str, schedule: Schedule, come: list[datetime], time: datetime, gap: str
) -> None:
    on_time = (time - come[-1]).total_seconds() <= ON_TIME_SECONDS
    wanted = {"none": int(on_time), "latest": 1, "all": schedule.catch_up_limit + on_time}[schedule.catch_up]
    is_backlog = schedule.catch_up == "all" and len(come) > on_time
    queued = connection.execute(_OPEN.filter_by(schedule=name, status="queued")).all()
    rule = f'catch_up is "{schedule.catch_up}"' + (f", up to {schedule.catch_up_limit}" if is_backlog else "")
    about = _about(schedule) | {"waits": is_backlog or schedule.overlap == "queue"}
    for number, due in enumerate(come):
        status, why = "queued", None
        if number < len(come) - wanted:
            status, why = "missed", f"No scheduler was running, and {rule}.{'' if number else gap}"
        elif any("after" not in row.details for row in queued):
            status, why = "skipped", "An earlier slot is still waiting for its turn."
        _add(connection, name, schedule.wall_time(due), stamp(due), status, about | {"why": why})
    _forget_oldest(connection, name)


def _about(schedule: Schedule) -> dict[str, Any]:
    pulse = {"pulse": schedule.pulse == "only", "then_pulse": schedule.pulse == "after"}
    return schedule.model_dump(include={"cron", "timezone", "groups"}) | pulse


def _forget_oldest(connection: sa.Connection, name: str) -> None:
    own = (slots.c.schedule == name, slots.c.slot != _CURSOR)
    oldest = sa.select(slots.c.due).where(*own).order_by(slots.c.due.desc()).offset(_MOST_KEPT).limit(1)
    if edge := connection.scalar(oldest):
        is_over = slots.c.status.not_in(["queued", "claimed"])
        connection.execute(sa.delete(slots).where(*own, is_over, slots.c.due <= edge))


def _add(connection: sa.Connection, name: str, slot: str, due: str, status: str, details: Any) -> None:
    if not connection.execute(sa.select(slots.c.due).filter_by(schedule=name, slot=slot)).first():
        connection.execute(
            sa.insert(slots).values(schedule=name, slot=slot, due=due, status=status, details=details)
        )


def _verdict(
    connection: sa.Connection, root: Path, row: sa.Row[Any], schedule: Schedule | None, time: datetime
) -> tuple[str | None, str | None]:
    """An open slot's next status and the reason for it. None leaves it as it is."""
    if row.details.get("until", "") > stamp(time):
        return None, None
    if row.status == "claimed":
        return "claimed", None
    if schedule is None:
        return "skipped", "The schedule was changed, paused or removed before its turn came."
    if row.details["pulse"]:
        after = row.details.get("after")
        return None if after and after in _live(connection, root) else "claimed", None
    if schedule.overlap == "allow" and not row.details["waits"]:
        return "claimed", None
    groups = set(row.details["groups"])
    for run_id, theirs in _live(connection, root).items():
        if not groups or not theirs or groups.intersection(theirs):
            if not row.details["waits"]:
                return "skipped", f'Run {run_id} was still running, and overlap is "skip".'
            why = f"It waits for run {run_id}."
            return "queued" if why != row.details["why"] else None, why
    return "claimed", None


def _live(connection: sa.Connection, root: Path) -> dict[str, list[str]]:
    """The groups of each run that is running or about to."""
    query = sa.select(schema.runs.c.id, schema.runs.c.options).filter_by(status="running", test=False)
    running = connection.execute(query.where(runs.IS_NO_ASK)).all()
    claimed = connection.execute(_OPEN.filter_by(status="claimed")).all()
    return {row.run: row.details["groups"] for row in claimed if row.run} | {
        row.id: row.options["groups"] for row in running if runs.is_running(connection, root, row.id)
    }
