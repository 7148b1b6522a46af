"""Chooses which items of a for_each need an answer, going through them a page at a time."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import sqlalchemy as sa

from hardwon.agent.task import Task
from hardwon.errors import some
from hardwon.ledger import journal, runs, schema
from hardwon.ledger.schema import units
from hardwon.ledger.spool import IN_A_PAGE, Spool, in_pages
from hardwon.models.profiles import profile_of
from hardwon.plan.steps import AgentStep
from hardwon.plan.variables import NEVER
from hardwon.run import passing_on, receipts
from hardwon.run.holding import Held
from hardwon.run.mending import to_mend
from hardwon.run.reading import read_items
from hardwon.sources.items import Item, Items, shown
from hardwon.tables.declarations import item_name
from hardwon.text.wording import counted

__all__ = ["TEST_ITEMS", "Chosen", "choose", "item_outcomes", "lanes_for", "read_items", "settled_by_others"]

TEST_ITEMS = 3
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
    # The items that the visit had completed before it was resumed.
    done_before: int = 0

    def counts(self) -> dict[str, int]:
        """For the run's record."""
        to_do = self.done_before + self.pending
        return {"items": self.total, "skipped": self.skipped, "outdated": self.outdated, "to_do": to_do}

    def page(self, task: Task[AgentStep], number: int) -> list[Item]:
        return [Item(*one) for one in _page(task, _ITEMS, number)]

    def output_keys(self, task: Task[AgentStep]) -> Iterator[list[str]]:
        """The keys of the items that may have rows for the output, in its order, a page at a time."""
        number = 0
        while keys := _page(task, _ORDER, number):
            yield keys
            number += 1

    def item(self, task: Task[AgentStep], place: int) -> Item:
        return self.page(task, place // IN_A_PAGE)[place % IN_A_PAGE]


def choose(task: Task[AgentStep]) -> Chosen:
    items, total, notices = _items_of_run(task)
    with task.run.ledger.database.read() as connection:
        choice = _Choice(connection, task, items)
        for page in in_pages(items):
            choice.consider(page)
        choice.finish()
    passing_on.take_over(task, choice.asked)
    _keep_in_pages(task, _ORDER, choice.output_keys)
    work = (choice.new, choice.failed_before, choice.carried)
    pending = sum(map(len, work))
    return Chosen(
        total=total + sum(item.is_unlisted for item in choice.mending.values()),
        skipped=choice.skipped,
        outdated=choice.outdated,
        pending=pending,
        pages=_keep_in_pages(task, _ITEMS, chain(*work)),
        lanes=min(lanes_for(task), pending),
        field_names=list(choice.field_names) if choice.new or choice.failed_before else None,
        earlier_runs=choice.earlier_runs,
        notices=notices + choice.notices(),
        done_before=choice.done_before,
    )


def _items_of_run(task: Task[AgentStep]) -> tuple[Items | list[Item], int, list[str]]:
    """The items to choose among, how many their source has, and notices. A test takes only some."""
    options = task.run.options
    if options.asked:
        return [Item(*options.asked["item"])._replace(carried=None)], 1, []
    if options.items is not None:
        return [Item(*one) for one in options.items], len(options.items), []
    items, notices = read_items(task)
    total = len(items)
    if options.test and total > TEST_ITEMS:
        taken = heapq.nsmallest(TEST_ITEMS, items, key=lambda item: item.key not in options.first_items)
        return taken, total, [*notices, f"A test takes the first {TEST_ITEMS} of the {total:,} items."]
    return items, total, notices


class _Choice:
    """Sorts items by what they need. It holds keys in memory, and the items themselves on disk."""

    def __init__(self, connection: sa.Connection, task: Task[AgentStep], items: Items | list[Item]) -> None:
        self._connection, self._task = connection, task
        # What this visit completed before it was resumed. A key leaves once its item is met in the source.
        self._done = dict.fromkeys(_keys(connection, task, [task.run.id], "completed"))
        self.done_before = len(self._done)
        unfinished = _unfinished_runs(connection, task)
        self._failed = set(_keys(connection, task, [task.run.id, *unfinished], "failed"))
        passes_on = _is_consumed(task) and task.step.save_to and task.visit == 1
        self.earlier_runs = unfinished if passes_on else []
        self._left_over = set(_keys(connection, task, self.earlier_runs, "completed"))
        is_whole_run = not (task.run.options.test or task.run.options.asked)
        self._asked = passing_on.not_passed_on(connection, task) if passes_on and is_whole_run else {}
        # The outcomes of the asks that have answered items of this source, which this run passes on.
        self.asked: list[int] = []
        self.mending = {one.key: one for one in to_mend(connection, task, items) if one.key not in self._done}
        self._held = Held(connection, task) if task.is_guarded and not task.run.options.test else None
        self._to_mend = {item.key: item for item in self._not_held(self.mending.values())}
        # The work, in the order in which it is done: items that keep failing must not hold up new ones.
        self.new, self.failed_before, self.carried = (Spool[tuple[Any, ...]]() for _ in range(3))
        self.output_keys = Spool[str]()
        self.field_names: dict[str, None] = {}
        self.skipped = self.outdated = self._passed_on = self._asked_carried = 0
        self._blank: list[str] = []

    def consider(self, page: list[Item]) -> None:
        unsettled = [item for item in page if item.key not in self._done and item.key not in self.mending]
        found = receipts.sort(self._connection, self._task, unsettled, again=self._task.run.options.redo)
        self.skipped += found.skipped
        self.outdated += found.outdated
        pending = self._not_held(found.pending)
        self._add(pending)
        self.carried.extend(tuple(self._passing_on_if_asked(item)) for item in found.carried)
        self._place_in_output(page, {item.key for item in pending})

    def finish(self) -> None:
        """Adds what has no place in the source's order."""
        self._add(list(self._to_mend.values()))
        self.output_keys.extend(self._done)
        # A carried item has rows for the output if its table sends it to the model after all.
        self.output_keys.extend(key for key, *_ in self.carried if key not in self._left_over)

    def notices(self) -> list[str]:
        notices = self._held.notices() if self._held else []
        if self._passed_on:
            notices.append(
                f"The output also has {counted(self._passed_on, 'item')}"
                " from runs that did not get to the end."
            )
        if asked := self._asked_carried + len(self.asked):
            some_asked = counted(asked, "item that was asked by itself", "items that were asked one by one")
            notices.append(f"The output also has {some_asked}.")
        if self.mending:
            notices.append(
                f"{counted(len(self.mending), 'unconfirmed row had its', 'unconfirmed rows had their')}"
                " answer from a look-alike, with no check that this was safe. They are answered again."
            )
        if self.outdated:
            notices.append(
                f"{counted(self.outdated, 'saved row was', 'saved rows were')} answered under older"
                " instructions. `--redo` answers them again."
            )
        if self._blank:
            names = some(map(item_name, self._blank))
            notices.append(f"These items have no field that the model is shown: {names}.")
        return notices

    def _not_held(self, items: Iterable[Item]) -> list[Item]:
        return self._held.leave_out(items) if self._held else list(items)

    def _add(self, pending: list[Item]) -> None:
        self.new.extend(tuple(item) for item in pending if item.key not in self._failed)
        self.failed_before.extend(tuple(item) for item in pending if item.key in self._failed)
        self.field_names |= {name: None for item in pending for name in item.fields}
        self._blank += [item.key for item in pending if not shown(self._task.step, item.fields)]

    def _passing_on_if_asked(self, item: Item) -> Item:
        """A carried item gets an outcome of its own in this run, so it needs none of the ask's."""
        assert item.carried
        if self._asked.pop(item.key, None) is None:
            return item
        self._asked_carried += 1
        return item._replace(carried={**item.carried, "passes_on": True})

    def _place_in_output(self, page: list[Item], pending: set[str]) -> None:
        if not (pending or self._done or self._to_mend or self._left_over or self._asked):
            return
        keys = []
        for item in page:
            if item.key in pending or item.key in self._done or item.key in self._to_mend:
                self._done.pop(item.key, None)
                keys.append(item.key)
            elif item.key in self._asked:
                self.asked.append(self._asked[item.key])
                keys.append(item.key)
            elif item.key in self._left_over:
                self._passed_on += 1
                keys.append(item.key)
        self.output_keys.extend(keys)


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
        pending = Held(connection, task).leave_out(pending)
    return {item.key for item in doubtful} - {item.key for item in pending}


_REAL_RUNS = sa.select(schema.runs.c.id).where(
    schema.runs.c.id.in_(sa.bindparam("ids", expanding=True)), ~schema.runs.c.test
)


def lanes_for(task: Task[AgentStep], usual: int | None = None) -> int:
    """How many items are answered side by side. `usual` takes the place of the model's own number."""
    assert task.step.for_each
    profile, grant = profile_of(task.model), task.grant
    if profile.is_serial and not task.config.tools:
        return 1
    if task.step.for_each.concurrency:
        return task.step.for_each.concurrency
    are_independent = _PRIVATE_TOOLS.issuperset(grant.tools) and not grant.has_effects
    return (usual or profile.concurrency) if are_independent else 1


def _page(task: Task[AgentStep], name: str, number: int) -> list[Any]:
    """Empty past the last page."""
    with task.run.ledger.database.read() as connection:
        return journal.get(connection, task.key.of_item(name), number) or []


def _keep_in_pages(task: Task[AgentStep], name: str, values: Iterable[Any]) -> int:
    """Gives the number of pages. The entry that refers to them is synced, and they with it."""
    key, database, count = task.key.of_item(name), task.run.ledger.database, 0
    with database.write(sync=False) as connection:
        task.run.segment.require_live(connection)
        journal.forget(connection, key)
    for page in in_pages(values):
        # A transaction each, so that a long source keeps no other writer waiting.
        with database.write(sync=False) as connection:
            task.run.segment.require_live(connection)
            journal.put(connection, key, count, "page", page)
        count += 1
    return count


def _keys(connection: sa.Connection, task: Task[AgentStep], run_ids: list[str], status: str) -> list[str]:
    """Oldest first."""
    query = item_outcomes(task, run_ids, status, units.c.item).order_by(units.c.id)
    return list(connection.scalars(query.execution_options(yield_per=IN_A_PAGE)))


def item_outcomes(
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
    if run.options.test or run.options.asked:
        return []
    since = run.options.last_success.get(task.plan.group, NEVER)
    query = sa.select(stored.c.id, stored.c.status).filter_by(test=False).where(runs.IS_NO_ASK)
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
