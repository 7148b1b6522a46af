"""Chooses which items of a for_each need an answer, and gathers the rows that they gave."""

from collections import Counter
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Unit
from hardwon.errors import some
from hardwon.inbox import approvals
from hardwon.inbox import questions as inbox
from hardwon.ledger import runs, schema
from hardwon.ledger.schema import runs as stored_runs
from hardwon.ledger.schema import units
from hardwon.models.names import split_name
from hardwon.plan.steps import AgentStep
from hardwon.plan.variables import NEVER
from hardwon.plan.workflow import fingerprint
from hardwon.run import receipts as saved_items
from hardwon.run.mending import to_mend
from hardwon.sources.items import read_items
from hardwon.tables.declarations import item_name

TEST_ITEMS = 3


def choose(unit: Unit[AgentStep]) -> dict[str, Any]:
    """The "items" to work on and their "lanes", this visit's keys in "order", and "details" of the rest."""
    assert unit.step.for_each
    items, notices = read_items(unit)
    total, notices = len(items), list(notices)
    if unit.run.options.test and total > TEST_ITEMS:
        notices.append(f"A test takes the first {TEST_ITEMS} of the {total:,} items.")
        items = sorted(items, key=lambda item: item["key"] not in unit.run.options.first_items)[:TEST_ITEMS]
    with unit.run.ledger.database.read() as connection:
        done = set(connection.scalars(_items(unit, [unit.run.id], "completed", units.c.item)))
        mending = [item for item in to_mend(connection, unit, items) if item["key"] not in done]
        settled = done | {item["key"] for item in mending}
        found = saved_items.sort(connection, unit, [item for item in items if item["key"] not in settled])
        found.pending += mending
        earlier = _unfinished_runs(connection, unit)
        failed = set(connection.scalars(_items(unit, [unit.run.id, *earlier], "failed", units.c.item)))
        earlier = earlier if _is_consumed(unit) and unit.step.save_to and unit.visit == 1 else []
        left_over = set(connection.scalars(_items(unit, earlier, "completed", units.c.item)))
        if unit.is_guarded and not unit.run.options.test:
            notices += _leave_out_held(connection, unit, found)
    # Items that keep failing must not stand in the way of new ones.
    found.pending.sort(key=lambda item: item["key"] in failed)
    processed = done | {item["key"] for item in found.pending}
    if left_over := (left_over - processed) & {item["key"] for item in items}:
        notices.append(f"The output also has {len(left_over):,} items from runs that did not get to the end.")
    if mending:
        total += sum("unlisted" in item for item in mending)
        notices.append(
            f"{len(mending):,} unconfirmed rows had their answer from a look-alike, with no check that this"
            " was safe. They are answered again."
        )
    if found.outdated:
        notices.append(
            f"{found.outdated:,} saved rows were answered under older instructions."
            " `--redo` answers them again."
        )
    if blank := [item["key"] for item in found.pending if not saved_items.shown(unit.step, item["fields"])]:
        notices.append(f"These items have no field that the model is shown: {some(map(item_name, blank))}.")
    # The embedded model answers one call at a time, so further lanes would only wait out their time limits.
    one_lane = split_name(unit.model)[0] == "local" and not unit.config.tools
    return {
        "lanes": 1 if one_lane else unit.step.for_each.concurrency,
        "items": found.pending + found.carried,
        "order": [item["key"] for item in items if item["key"] in processed or item["key"] in left_over],
        "earlier_runs": earlier,
        "details": {"items": total, "skipped": found.skipped, "outdated": found.outdated, "notices": notices},
    }


def gather(unit: Unit[AgentStep], order: list[str], earlier_runs: list[str]) -> list[dict[str, Any]]:
    """The rows that this visit answered, or that an earlier run answered and never passed on."""
    columns = (units.c.item, units.c.output, units.c.details, units.c.run)
    query = _items(unit, [unit.run.id, *earlier_runs], "completed", *columns).order_by(units.c.id)
    rows: dict[str, Any] = dict.fromkeys(order, ())
    with unit.run.ledger.database.read() as connection:
        for key, output, details, run in connection.execute(query):
            is_passed_on = not details.get("carried") and not details.get("unlisted")
            if is_passed_on and (key in rows or run == unit.run.id):
                rows[key] = output
    return [row for output in rows.values() for row in output]


def _leave_out_held(connection: sa.Connection, unit: Unit[AgentStep], found: saved_items.Sorted) -> list[str]:
    """An item is not asked about again while it waits in another run, or once it was rejected as it is."""
    place = {"step": unit.step.id, "group_name": unit.plan.group}
    query = sa.select(units.c.item, units.c.status, units.c.run, units.c.details).filter_by(**place)
    query = query.where(units.c.item != "", units.c.status.in_(["waiting", "rejected"]))
    ended = connection.execute(query.order_by(units.c.id)).all()
    paused = {(one.run, one.item) for one in ended if one.status == "waiting"}
    rejected = {
        one.item: one
        for one in ended
        if one.status == "rejected" and (one.run == unit.run.id or not unit.run.options.redo)
    }
    # An item that was answered, and that its run never came back to, waits for nobody.
    asking = inbox.OPEN.where(
        ~stored_runs.c.cancel_requested, *(schema.inbox.c[name] == value for name, value in place.items())
    )
    waits = {
        (one.run, one.item)
        for one in connection.execute(asking)
        if one.kind == approvals.APPROVAL or (one.run, one.item) in paused
    }
    root = unit.run.workflow.root
    busy = {run for run in {run for run, _ in paused} if runs.is_running(connection, root, run)}
    waits |= {(run, key) for run, key in paused if run in busy}
    # Two runs that both have an item must not each leave it to the other.
    elsewhere = {key for _, key in waits} - {key for run, key in waits | paused if run == unit.run.id}
    counts, pending = Counter[str](), []
    for item in found.pending:
        was = rejected.get(item["key"])
        if item["key"] in elsewhere:
            counts["waiting"] += 1
        elif was and was.details.get("fields") == fingerprint(item["fields"]):
            counts["rejected"] += was.run != unit.run.id
        else:
            pending.append(item)
    found.pending = pending
    why = {
        "waiting": "wait for you in an earlier run",
        "rejected": "were rejected before; `--redo` asks again",
    }
    return [
        f"{count:,} items are left out, which {why[status]}." for status, count in counts.items() if count
    ]


def _items(
    unit: Unit[AgentStep], run_ids: list[str], status: str, *columns: sa.Column[Any]
) -> sa.Select[*tuple[Any, ...]]:
    visit = {name: value for name, value in unit.key.items() if name not in ("item", "run")}
    return (
        sa.select(*columns)
        .filter_by(**visit, status=status)
        .where(units.c.item != "", units.c.run.in_(run_ids))
    )


def _unfinished_runs(connection: sa.Connection, unit: Unit[AgentStep]) -> list[str]:
    """Runs since the group's last success that have stopped short of its last step."""
    run, since = unit.run, unit.run.options.last_success.get(unit.plan.group, NEVER)
    query = (
        sa.select(stored_runs.c.id, stored_runs.c.status)
        .filter_by(test=False)
        .where(stored_runs.c.started > since)
    )
    found = () if run.options.test else connection.execute(query.where(stored_runs.c.id != run.id)).all()
    return [
        run_id
        for run_id, status in found
        if runs.status(run.workflow.root, run_id, status) not in ("running", "waiting")
    ]


def _is_consumed(unit: Unit[AgentStep]) -> bool:
    later = (step for step in unit.plan.steps.values() if step is not unit.step)
    return any(
        unit.step.id in (*step.inputs, getattr(saved_items.for_each_of(step), "source", None))
        for step in later
    )
