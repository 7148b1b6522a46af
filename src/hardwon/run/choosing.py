"""Chooses which items of a for_each need an answer, and gathers the rows that they gave."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from hardwon.agent import outputs
from hardwon.agent.task import Task
from hardwon.errors import InputError, some
from hardwon.guard.paths import in_scratch, readable_path
from hardwon.inbox import approvals, questions
from hardwon.layout import shown
from hardwon.ledger import journal, runs, schema
from hardwon.ledger.schema import units
from hardwon.models.profiles import profile_of
from hardwon.plan.steps import AgentStep
from hardwon.plan.variables import NEVER
from hardwon.plan.workflow import fingerprint
from hardwon.run import receipts
from hardwon.run.mending import to_mend
from hardwon.sources import items as sources
from hardwon.sources.items import Item
from hardwon.tables.declarations import item_name
from hardwon.tables.query import known_fields, select
from hardwon.tables.row_files import RowFile

TEST_ITEMS = 3
_IN_A_PAGE = 1000
# Where the journal has the pages of items to answer, and those of the output's keys.
_ITEMS, _ORDER = "@items", "@order"
# With these alone, no item can see what another has done, so their order does not matter.
_PRIVATE_TOOLS = {"read_file", "list_files", "write_file", "search", "db_query"}


class Chosen(NamedTuple):
    """A visit's work. The items themselves are in the journal, a page to an entry."""

    total: int
    skipped: int
    outdated: int
    pending: int
    pages: int
    lanes: int
    # The names of the fields of the items that need a new answer, or None if there is no such item.
    field_names: list[str] | None
    # Runs that stopped short, whose answers this one passes on.
    earlier_runs: list[str]
    notices: list[str]

    def page(self, task: Task[AgentStep], number: int) -> list[Item]:
        with task.run.ledger.database.read() as connection:
            return [Item(*one) for one in journal.get(connection, task.key.of_item(_ITEMS), number) or ()]

    def item(self, task: Task[AgentStep], place: int) -> Item:
        return self.page(task, place // _IN_A_PAGE)[place % _IN_A_PAGE]


def choose(task: Task[AgentStep]) -> Chosen:
    given = task.run.options.items
    items, notices = read_items(task) if given is None else ([Item(*one) for one in given], [])
    total, notices = len(items), list(notices)
    if task.run.options.test and given is None and total > TEST_ITEMS:
        notices.append(f"A test takes the first {TEST_ITEMS} of the {total:,} items.")
        items = sorted(items, key=lambda item: item.key not in task.run.options.first_items)[:TEST_ITEMS]
    with task.run.ledger.database.read() as connection:
        done = _keys(connection, task, [task.run.id], "completed")
        mending = [item for item in to_mend(connection, task, items) if item.key not in done]
        settled = done | {item.key for item in mending}
        unsettled = [item for item in items if item.key not in settled]
        found = receipts.sort(connection, task, unsettled, again=task.run.options.redo)
        pending = found.pending + mending
        earlier = _unfinished_runs(connection, task)
        failed = _keys(connection, task, [task.run.id, *earlier], "failed")
        earlier = earlier if _is_consumed(task) and task.step.save_to and task.visit == 1 else []
        left_over = _keys(connection, task, earlier, "completed")
        if task.is_guarded and not task.run.options.test:
            pending, left_out = _without_held(connection, task, pending)
            notices += left_out
    # Items that keep failing must not stand in the way of new ones.
    pending.sort(key=lambda item: item.key in failed)
    processed = done | {item.key for item in pending}
    if left_over := (left_over - processed) & {item.key for item in items}:
        notices.append(f"The output also has {len(left_over):,} items from runs that did not get to the end.")
    if mending:
        total += sum(item.is_unlisted for item in mending)
        notices.append(
            f"{len(mending):,} unconfirmed rows had their answer from a look-alike, with no check that this"
            " was safe. They are answered again."
        )
    if found.outdated:
        notices.append(
            f"{found.outdated:,} saved rows were answered under older instructions."
            " `--redo` answers them again."
        )
    if blank := [item.key for item in pending if not sources.shown(task.step, item.fields)]:
        notices.append(f"These items have no field that the model is shown: {some(map(item_name, blank))}.")
    work = pending + found.carried
    _keep_in_pages(
        task, _ORDER, [item.key for item in items if item.key in processed or item.key in left_over]
    )
    return Chosen(
        total=total,
        skipped=found.skipped,
        outdated=found.outdated,
        pending=len(work),
        pages=_keep_in_pages(task, _ITEMS, work),
        lanes=min(_lanes(task), len(work)),
        field_names=list({name: None for item in pending for name in item.fields}) if pending else None,
        earlier_runs=earlier,
        notices=notices,
    )


def settled_by_others(
    connection: sa.Connection, task: Task[AgentStep], items: Sequence[Item], outcomes: Sequence[Any]
) -> set[str]:
    """The keys of the items that other runs, by their outcomes, have seen to since these were chosen."""
    if task.run.options.test or not task.plan.table(task.step.save_to):
        return set()
    touched = {one.item for one in outcomes}
    doubtful = [item for item in items if item.key in touched and not item.carried]
    if not doubtful:
        return set()
    unsaved = {item.key for item in receipts.sort(connection, task, doubtful, again=False).pending}
    started = connection.scalar(sa.select(schema.runs.c.started).filter_by(id=task.run.id))
    real = set(connection.scalars(_REAL_RUNS, {"ids": list({one.run for one in outcomes})}))
    fresh = {
        one.item for one in outcomes if one.status == "completed" and one.time > started and one.run in real
    }

    def needs_an_answer(item: Item) -> bool:
        is_asked_again = task.run.options.redo or item.mends
        return item.key in unsaved or bool(is_asked_again and item.key not in fresh)

    pending = list(filter(needs_an_answer, doubtful))
    if task.is_guarded:
        pending = _without_held(connection, task, pending)[0]
    return {item.key for item in doubtful} - {item.key for item in pending}


_REAL_RUNS = sa.select(schema.runs.c.id).where(
    schema.runs.c.id.in_(sa.bindparam("ids", expanding=True)), ~schema.runs.c.test
)


def gather(task: Task[AgentStep], chosen: Chosen) -> list[dict[str, Any]]:
    """The rows that this visit answered, or that an earlier run answered and never passed on."""
    columns = (units.c.item, units.c.output, units.c.details, units.c.run)
    query = _outcomes(task, [task.run.id, *chosen.earlier_runs], "completed", *columns).order_by(units.c.id)
    rows: dict[str, Any] = {}
    with task.run.ledger.database.read() as connection:
        for keys in journal.values(connection, task.key.of_item(_ORDER)):
            rows |= dict.fromkeys(keys, ())
        for key, output, details, run in connection.execute(query):
            is_passed_on = not details.get("carried") and not details.get("unlisted")
            if is_passed_on and (key in rows or run == task.run.id):
                rows[key] = output
    return [row for output in rows.values() for row in output]


def read_items(task: Task[AgentStep]) -> tuple[list[Item], list[str]]:
    """All the source's items, and notices of anything in it that was not read."""
    plan, step = task.plan, task.step
    assert step.for_each
    source = step.for_each.source
    if source in plan.steps:
        read = _from_output(task, source)
    elif table := plan.table(source):
        with task.run.ledger.database.read() as connection:
            rows = select(connection, table, step.for_each.where, group=plan.group)
        read = RowFile([row.data for row in rows], (), False, [])
    else:
        path = readable_path(plan, source)
        if task.scratch and (written := in_scratch(task.scratch, plan.workflow.root, path)).exists():
            path = _plain_file(written)
        read = sources.read_file(plan, step, path, source, _stored_fields(task))
    return sources.keyed(plan, step, read), read.notices


def _from_output(task: Task[AgentStep], source: str) -> RowFile:
    found = outputs.as_inputs(task, [source])
    if source not in found:
        raise InputError(f'Step "{source}" has given no output yet, so there are no items. Run it first.')
    output, path = found[source], task.output_of(source)
    if isinstance(output, str) and path.suffix.lower() in (".csv", ".tsv", ".jsonl"):
        label = shown(task.plan.workflow.root, path)
        return sources.read_file(task.plan, task.step, _plain_file(path), label, _stored_fields(task))
    return sources.rows_in_output(task.plan, task.step, source, output)


def _stored_fields(task: Task[AgentStep]) -> list[str]:
    table = task.plan.table(task.step.save_to)
    with task.run.ledger.database.read() as connection:
        return known_fields(connection, table) if table else []


def _plain_file(path: Path) -> Path:
    """A step may have left a link here."""
    if path.resolve() != path:
        raise InputError(f"{path} is a link that a step left, and Hardwon does not follow those.")
    return path


def _lanes(task: Task[AgentStep]) -> int:
    assert task.step.for_each
    profile, grant = profile_of(task.model), task.grant
    if profile.is_serial and not task.config.tools:
        return 1
    if task.step.for_each.concurrency:
        return task.step.for_each.concurrency
    are_independent = _PRIVATE_TOOLS.issuperset(grant.tools) and not grant.has_effects
    return profile.concurrency if are_independent else 1


def _keep_in_pages(task: Task[AgentStep], name: str, values: Sequence[Any]) -> int:
    """Gives the number of pages. The entry that refers to them is synced, and they with it."""
    key, starts = task.key.of_item(name), range(0, len(values), _IN_A_PAGE)
    with task.run.ledger.database.write(sync=False) as connection:
        task.run.segment.require_live(connection)
        journal.forget(connection, key)
        for number, start in enumerate(starts):
            journal.put(connection, key, number, "page", values[start : start + _IN_A_PAGE])
    return len(starts)


def _without_held(
    connection: sa.Connection, task: Task[AgentStep], items: Sequence[Item]
) -> tuple[list[Item], list[str]]:
    """An item is not asked about again while it waits in another run, or once it was rejected as it is."""
    place = {"step": task.step.id, "group_name": task.plan.group}
    query = sa.select(units.c.item, units.c.status, units.c.run, units.c.details).filter_by(**place)
    query = query.where(units.c.item != "", units.c.status.in_(["waiting", "rejected"]))
    ended = connection.execute(query.order_by(units.c.id)).all()
    paused = {(one.run, one.item) for one in ended if one.status == "waiting"}
    rejected = {
        one.item: one
        for one in ended
        if one.status == "rejected" and (one.run == task.run.id or not task.run.options.redo)
    }
    # An item that was answered, and that its run never came back to, waits for nobody.
    asking = questions.OPEN.where(
        ~schema.runs.c.cancel_requested, *(schema.inbox.c[name] == value for name, value in place.items())
    )
    waits = {
        (one.run, one.item)
        for one in connection.execute(asking)
        if one.kind == approvals.APPROVAL or (one.run, one.item) in paused
    }
    root = task.run.workflow.root
    busy = {run for run in {run for run, _ in paused} if runs.is_running(connection, root, run)}
    waits |= {(run, key) for run, key in paused if run in busy}
    # Two runs that both have an item must not each leave it to the other.
    elsewhere = {key for _, key in waits} - {key for run, key in waits | paused if run == task.run.id}
    counts, pending = Counter[str](), []
    for item in items:
        was = rejected.get(item.key)
        if item.key in elsewhere:
            counts["wait for you in an earlier run"] += 1
        elif not was or was.details.get("fields") != fingerprint(item.fields):
            pending.append(item)
        elif was.run != task.run.id:
            counts["were rejected before; `--redo` asks again"] += 1
    return pending, [f"{count:,} items are left out, which {why}." for why, count in counts.items()]


def _keys(connection: sa.Connection, task: Task[AgentStep], run_ids: list[str], status: str) -> set[str]:
    return set(connection.scalars(_outcomes(task, run_ids, status, units.c.item)))


def _outcomes(
    task: Task[AgentStep], run_ids: list[str], status: str, *columns: sa.Column[Any]
) -> sa.Select[*tuple[Any, ...]]:
    visit = {"group_name": task.plan.group, "step": task.step.id, "visit": task.visit}
    return (
        sa.select(*columns)
        .filter_by(**visit, status=status)
        .where(units.c.item != "", units.c.run.in_(run_ids))
    )


def _unfinished_runs(connection: sa.Connection, task: Task[AgentStep]) -> list[str]:
    """Runs since the group's last success that have stopped short of its last step."""
    run, stored = task.run, schema.runs
    if run.options.test:
        return []
    since = run.options.last_success.get(task.plan.group, NEVER)
    query = sa.select(stored.c.id, stored.c.status).filter_by(test=False)
    found = connection.execute(query.where(stored.c.started > since, stored.c.id != run.id)).all()
    return [
        one.id
        for one in found
        if runs.status(connection, run.workflow.root, one) not in ("running", "waiting")
    ]


def _is_consumed(task: Task[AgentStep]) -> bool:
    for step in task.plan.steps.values():
        source = step.for_each.source if isinstance(step, AgentStep) and step.for_each else None
        if step is not task.step and task.step.id in (*step.inputs, source):
            return True
    return False
