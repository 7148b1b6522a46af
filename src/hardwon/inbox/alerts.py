"""Alerts: each is queued once for each target, and delivered through Apprise by any process."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from hardwon import secrecy
from hardwon.errors import HardwonError, InputError, some
from hardwon.layout import SETTINGS
from hardwon.ledger import runs, schema
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import alerts, inbox, stamp
from hardwon.ledger.stand_ins import revealed_snapshot
from hardwon.plan.notify import Target
from hardwon.plan.options import Options, hide_secrets_of
from hardwon.plan.servers import expanded
from hardwon.plan.settings import environment, hide_settings
from hardwon.plan.unattended import Unattended
from hardwon.plan.workflow import Snapshot, load
from hardwon.progress import printable, say

Clock = Callable[[], datetime]
# The seconds before each further try: about a day in all.
PAUSES = (10, 30, 60, 300, 900, 1800, 3600, 7200, 14400, 28800, 28800)
_SECONDS_TO_SEND, _SECONDS_TO_REPORT = 5, 120
_AT_ONCE, _LONGEST_BODY = 16, 1500
_SPENT = re.compile(r"The next call would pass the (?:token|spending) limit")
_MENTION = re.compile(r"(?<!\w)@(?=[\w&!])|@(?=everyone|here)|<(?=[!#])")
_TONES = {"failure": "failure", "budget": "warning", "waiting": "warning", "accuracy": "warning"}


@dataclass(frozen=True)
class Alert:
    """A target gets it once, for the first of `events` that it listens to. With none, all targets do."""

    key: str
    events: Sequence[str]
    title: str
    body: str
    run: str | None = None


def utc_now() -> datetime:
    return datetime.now(UTC)


def run_ended(ledger: Ledger, run_id: str) -> None:
    """Queues the run's alerts, and those of runs found killed, and tries them once. Never raises."""
    with harmless():
        if Unattended.read(ledger.root).targets:
            if _queue_run(ledger, run_id, utc_now):
                sweep(ledger, set(), days=0)
            deliver(ledger)


@contextmanager
def harmless() -> Iterator[None]:
    """What an alert is about has happened, whatever becomes of the alert."""
    try:
        yield
    except Exception as error:
        say(f"Alerts could not be sent: {cause(error)}")


def cause(error: Exception) -> str:
    return str(secrecy.redacted(str(error) if isinstance(error, HardwonError | OSError) else repr(error)))


def sweep(ledger: Ledger, seen: set[tuple[Any, ...]], clock: Clock = utc_now, days: int = 1) -> None:
    """Queues for runs that were killed, or ended and did not live to say so. `seen` saves work next time."""
    table = schema.runs
    recent = (table.c.status == "running") | (table.c.ended > stamp(clock(), -days * 86_400))
    query = sa.select(table.c.id, table.c.segment, table.c.status).where(recent, ~table.c.test)
    query = query.where(runs.IS_NO_ASK | (table.c.status != "completed"))
    with ledger.database.read() as connection:
        states = {tuple(row) for row in connection.execute(query)}
        fresh = [
            state
            for state in sorted(states - seen)
            if state[2] != "running" or not runs.is_running(connection, ledger.root, state[0])
        ]
    seen &= states
    for state in fresh:
        if _queue_run(ledger, state[0], clock, is_late=True):
            seen.add(state)


def queue(ledger: Ledger, alert: Alert, clock: Clock = utc_now, among: Collection[str] | None = None) -> None:
    read, time = Unattended.read(ledger.root), stamp(clock())
    rows = {}
    for number, target in read.targets.items():
        event = next((one for one in alert.events if one in target.on), None if alert.events else "test")
        if event and (among is None or target.id in among):
            rows[f"{alert.key}:{target.id}"] = {"event": event, "target": number, "target_id": target.id}
    if not rows:
        return
    hide_secrets(ledger)
    title = " ".join(_plain(f"{read.raw.get('name') or ledger.root.name}: {alert.title}", 200).split())
    text = {"title": title, "body": _plain(alert.body, _LONGEST_BODY), "error": None, "sent": None}
    state = {"time": time, "run": alert.run, "status": "pending", "attempts": 0, "next_try": time}
    with ledger.database.write() as connection:
        queued = set(connection.scalars(sa.select(alerts.c.key).where(alerts.c.key.in_(rows))))
        for key in (key for key in rows if key not in queued):
            connection.execute(sa.insert(alerts).values(key=key, details=rows[key] | text, **state))


def deliver(ledger: Ledger, clock: Clock = utc_now, *conditions: sa.ColumnElement[bool]) -> None:
    """Tries those that are due. Each is claimed first, so no other process sends it too."""
    is_open = alerts.c.status.in_(["pending", "sending"])
    due = sa.select(alerts).where(is_open, alerts.c.next_try <= stamp(clock()), *conditions)
    due = due.order_by(alerts.c.attempts, alerts.c.id).limit(_AT_ONCE)
    with ledger.database.read() as connection:
        if not connection.execute(due).first():
            return
    targets = {one.id: one for one in Unattended.read(ledger.root).targets.values()}
    environ, claimed = environment(ledger.root), []
    with ledger.database.write() as connection:
        for row in connection.execute(due).all():
            if row.status == "sending":
                _set(connection, row, "unknown", error="Its process ended while it was being sent.")
            elif row.details["target_id"] not in targets:
                _set(connection, row, "dropped", error=f"Its target is no longer in {SETTINGS}.")
            else:
                lease = stamp(clock(), _SECONDS_TO_REPORT)
                _set(connection, row, "sending", {"attempts": row.attempts + 1, "next_try": lease})
                claimed.append(row)

    def attempt(row: sa.Row[Any]) -> None:
        error = _send(targets[row.details["target_id"]], environ, row.details)
        with ledger.database.write() as connection:
            if not error:
                _set(connection, row, "sent", error=None, sent=stamp(clock()))
            elif row.attempts < len(PAUSES) and row.details["event"] != "test":
                later = {"next_try": stamp(clock(), PAUSES[row.attempts])}
                _set(connection, row, "pending", later, error=error)
            else:
                _set(connection, row, "failed", error=error)
        if error:
            say(f"Alert {row.id} did not reach notify[{row.details['target']}]. {error}")

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        list(pool.map(attempt, claimed))


def send_test(ledger: Ledger) -> list[dict[str, Any]]:
    """One message to each target, tried once."""
    read, key = Unattended.read(ledger.root), f"test:{runs.new_id()}"
    if not read.targets:
        raise InputError("\n".join([f'{SETTINGS} has no target in "notify".', *read.faults]))
    queue(ledger, Alert(key, (), "a test alert", "Alerts from this workflow reach you here."))
    return _tried(ledger, alerts.c.key.startswith(key))


def retry(ledger: Ledger) -> list[dict[str, Any]]:
    """Tries at once every alert that is not known to have arrived."""
    unsent = alerts.c.status.in_(["pending", "failed", "unknown"]) & ~alerts.c.key.startswith("test:")
    with ledger.database.write() as connection:
        ids = list(connection.scalars(sa.select(alerts.c.id).where(unsent)))
        connection.execute(sa.update(alerts).where(unsent).values(status="pending", next_try=schema.now()))
    return _tried(ledger, alerts.c.id.in_(ids))


def deliveries(
    connection: sa.Connection, *conditions: sa.ColumnElement[bool], limit: int | None = None
) -> list[dict[str, Any]]:
    """Newest first. "target" is the place that it had in `notify`."""
    query = sa.select(alerts).where(*conditions).order_by(alerts.c.id.desc()).limit(limit)
    return [
        {
            **{name: getattr(row, name) for name in ("id", "time", "status", "attempts")},
            "run_id": row.run,
            "next_try": row.next_try if row.status == "pending" else None,
            **{name: row.details[name] for name in ("event", "target", "title", "body", "error", "sent")},
        }
        for row in connection.execute(query)
    ]


def hide_secrets(ledger: Ledger, snapshot: Snapshot | None = None, options: Options | None = None) -> None:
    """The targets' URLs, and as many of the workflow's secrets as its faults leave to be known."""
    read, environ = Unattended.read(ledger.root), environment(ledger.root)
    hide_settings(read.raw, environ)
    for number, target in read.targets.items():
        with suppress(InputError):
            if "://" in (url := expanded(target.url, environ)):
                secrecy.hide({f"notify[{number}]": url})
    with suppress(HardwonError):
        workflow = load(ledger.root, snapshot)
        plans = (options or Options(workflow.groups([]))).plans(workflow)
        hide_secrets_of(workflow.settings, plans.values(), environ)


def _tried(ledger: Ledger, which: sa.ColumnElement[bool]) -> list[dict[str, Any]]:
    began = utc_now()
    with ledger.database.read() as connection:
        count = len(deliveries(connection, which))
    for _ in range(0, count, _AT_ONCE):
        deliver(ledger, utc_now, which, alerts.c.next_try <= stamp(began))
    with ledger.database.read() as connection:
        return deliveries(connection, which)


def _queue_run(ledger: Ledger, run_id: str, clock: Clock, is_late: bool = False) -> bool:
    """False for a test run, and one that is still running."""
    with ledger.database.read() as connection:
        run = runs.find(connection, run_id)
        if run.test or (run.status == "running" and runs.is_running(connection, ledger.root, run_id)):
            return False
        # It may have ended since it was read.
        run = runs.find(connection, run_id)
        asked = connection.execute(sa.select(inbox).filter_by(run=run_id).order_by(inbox.c.id)).all()
    if alert := _of_run(run, asked):
        hide_secrets(ledger, run.snapshot, Options(**run.options))
        # A target that was added since is not told of the past.
        then = Unattended.of(revealed_snapshot(ledger.root, run.snapshot).get(SETTINGS, {})).targets.values()
        queue(ledger, alert, clock, {one.id for one in then} if is_late else None)
    return True


def _of_run(run: sa.Row[Any], asked: Sequence[sa.Row[Any]]) -> Alert | None:
    key, resume = f"run:{run.id}:{run.segment}:{run.status}", f"`hardwon resume {run.id}` goes on from there."
    questions = [f"{one.step}: {one.request['question']}" for one in asked if not one.answered]
    listed = some(questions, 5, "\n")
    waits = f"`hardwon inbox` has {len(questions):,} to answer.\n{listed}" if questions else ""
    if run.status == "waiting" and questions:
        # Each answer begins a segment, and what still waits after it is no news.
        key = f"run:{run.id}:waiting:{asked[-1].id}"
        return Alert(key, ["waiting"], "a run is waiting for you", f"Run {run.id} waits. {waits}", run.id)
    if run.status == "completed" and not runs.is_ask(run.id):
        return Alert(key, ["finished"], "a run completed", f"Run {run.id} completed.", run.id)
    if run.status == "running":
        body = f"Run {run.id} was interrupted: its process ended before it did. {resume}"
        return Alert(key, ["failure"], "a run was interrupted", body, run.id)
    if run.status != "failed":
        return None
    is_spent = bool(_SPENT.search(run.error or ""))
    happened = {"budget": is_spent, "failure": True, "waiting": bool(questions), "finished": True}
    events = [event for event, has_happened in happened.items() if has_happened]
    if runs.is_ask(run.id):
        # A day's first is told, since a model that is down fails them all.
        key = f"run:{runs.batch_of(run.id)}:{'budget' if is_spent else 'failed'}"
        title = "asks have reached their budget" if is_spent else "an ask failed"
        return Alert(key, events, title, f"{run.id}: {run.error}\n`hardwon asks` counts them.", run.id)
    title = "a run stopped at its budget" if is_spent else "a run failed"
    return Alert(key, events, title, f"Run {run.id} failed. {resume}\n{run.error}\n{waits}".strip(), run.id)


def _plain(text: str, most: int) -> str:
    """With no secret, no control character, and nothing that a chat service takes as a mention."""
    text = _MENTION.sub("\\g<0>\u200b", printable(secrecy.redacted(text)))
    return text if len(text) <= most else f"{text[:most]}..."


def _set(
    connection: sa.Connection, row: sa.Row[Any], status: str, columns: Mapping[str, Any] = {}, **details: Any
) -> None:
    change = sa.update(alerts).values(status=status, details=row.details | details, **columns)
    connection.execute(change.filter_by(id=row.id))


def _send(target: Target, environ: Mapping[str, str], told: Mapping[str, Any]) -> str | None:
    """What went wrong, in our own words, since Apprise's can quote the URL."""
    try:
        service = target.service(environ)
    except InputError as error:
        return f"The URL: {error}"
    import apprise

    # A longer wait, which the URL may ask for, would go on in a thread that keeps the process alive.
    service.socket_connect_timeout = service.socket_read_timeout = _SECONDS_TO_SEND - 1
    tone = _TONES.get(told["event"], "info")
    while True:
        with apprise.Apprise(service).notify(
            told["body"], told["title"], tone, body_format="text", timeout=_SECONDS_TO_SEND
        ) as result:
            if result:
                return None
            code = re.search(r"error=(\d{3})\b", " ".join(str(entry.message) for entry in result.logs()))
        # Apprise sends a text whole, whatever the service's limit. Many take more than that, and some do not.
        is_long = len(told["title"] + told["body"]) > service.body_maxlen
        if not (
            is_long and code and code[1] in ("400", "413", "422") and service.overflow_mode == "upstream"
        ):
            break
        service.overflow_mode = apprise.OverflowMode.TRUNCATE
    return f"The target answered {code[1]}." if code else "The target was not reached, or did not accept it."
