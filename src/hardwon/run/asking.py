"""Answers asks: one item each, now. An ask is a run of one item, which goes the way of any other item.

What a run loads once for all its items stays loaded here from one ask to the next, until it is out of date.
"""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, replace
from functools import partial
from typing import Any, Self

import sqlalchemy as sa

from hardwon.agent.task import Task
from hardwon.errors import ConflictError, RejectedError, WaitingError
from hardwon.ledger import claims, outcomes, runs
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import fingerprint, read_snapshot
from hardwon.run import engine, receipts, spot_checks
from hardwon.run.asked_item import forms_of, item_of
from hardwon.run.asks import Answered, Ask
from hardwon.run.beside_asks import BesideAsks
from hardwon.run.feed import claim_of
from hardwon.run.for_each import answer_item
from hardwon.run.holding import Held
from hardwon.run.loaded_step import LoadedStep
from hardwon.sources.items import Item

# Steps stay loaded apart for each group, model and set of variables.
_MOST_LOADED = 16


class Asker:
    """For any number of threads, within a `with` block, in a process that has the workspace's environment."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._lease = ledger, Lease(ledger.database)
        self._beside, self._held = BesideAsks(ledger, self._lease), ExitStack()
        self._loading, self._joining = threading.Lock(), threading.Lock()
        self._loaded: dict[str, LoadedStep] = {}
        self._under_way: dict[tuple[LoadedStep, str], Future[Answered]] = {}

    def __enter__(self) -> Self:
        self._held.enter_context(self._lease)
        self._held.enter_context(self._beside.working())
        return self

    def __exit__(self, *failure: Any) -> None:
        self._held.__exit__(*failure)

    def ask(self, ask: Ask) -> Answered:
        loaded = self._step(ask)
        answered = self._shared(loaded, ask)
        if not ask.is_guest:
            return answered
        return answered._replace(row=_for_a_guest(loaded.task(self._lease), ask, answered.row))

    def _shared(self, loaded: LoadedStep, ask: Ask) -> Answered:
        """Equal asks that come at once share one outcome, so that a failure too is paid for once."""
        name, own = (loaded, fingerprint([ask.fields, ask.is_text])), Future[Answered]()
        with self._joining:
            first = self._under_way.setdefault(name, own)
        if first is not own:
            return Answered(first.result().row)
        try:
            own.set_result(self._answered(loaded, ask))
        except BaseException as error:
            own.set_exception(error)
        finally:
            del self._under_way[name]
        return own.result()

    def _step(self, ask: Ask) -> LoadedStep:
        name = fingerprint([ask.step, ask.group, ask.variables, ask.model])
        with self._loading:
            snapshot, loaded = read_snapshot(self._ledger.root), self._loaded.pop(name, None)
            if loaded is None or loaded.workflow.snapshot != snapshot:
                loaded = LoadedStep(self._ledger, snapshot, ask)
            self._loaded[name] = loaded
            if len(self._loaded) > _MOST_LOADED:
                del self._loaded[next(iter(self._loaded))]
            return loaded

    def _answered(self, loaded: LoadedStep, ask: Ask) -> Answered:
        task = loaded.task(self._lease)
        item = item_of(task, ask.fields, ask.is_text)
        receipts.check_fits(task, item)
        with self._ledger.database.read() as connection:
            if not _unsaved(connection, task, item):
                return Answered(receipts.saved_row(connection, task, item))
        with loaded.lanes, self._claimed(loaded, task, item) as unsaved:
            if unsaved:
                self._run(loaded, task, *unsaved)
            with self._ledger.database.read() as connection:
                row = receipts.saved_row(connection, task, item)
                outcome = outcomes.stored(connection, task.key.of_item(item.key))
        if not outcome or outcome.details.get("carried"):
            return Answered(row)
        return Answered(row, outcome.details["by"], task.run.id)

    @contextmanager
    def _claimed(
        self, loaded: LoadedStep, task: Task[AgentStep], item: Item
    ) -> Iterator[tuple[Item, float | None] | None]:
        """Waits for whoever has the item. Unless they have saved it, this stores the ask's run."""
        run, lease = task.run, self._lease
        names, deadline = [claim_of(task, item), runs.claim_of(run.id)], time.monotonic() + task.seconds
        while True:
            # One transaction sees that the item needs an answer and claims it, so neither goes stale.
            with lease.database.write(sync=False) as connection:
                if not (unsaved := _unsaved(connection, task, item)):
                    break
                if claims.take(connection, lease, names[:1], run=run.id):
                    _refuse_if_held(connection, task, unsaved)
                    weight = None if unsaved.carried else spot_checks.draw_for_ask(connection, task)
                    options = replace(run.options, asked={"item": unsaved, "spot_check": weight})
                    runs.create(connection, run.ledger.root, run.id, loaded.snapshot_name, asdict(options))
                    claims.take(connection, lease, names[1:], run=run.id)
                    break
            if time.monotonic() > deadline:
                raise ConflictError("Another run is still at work on this item. Ask again later.")
            time.sleep(claims.POLL_SECONDS)
        try:
            yield (unsaved, weight) if unsaved else None
        finally:
            claims.give_up(lease, names if unsaved else [])

    def _run(self, loaded: LoadedStep, task: Task[AgentStep], item: Item, spot_check: float | None) -> None:
        run = task.run
        with engine.traced(run) as span, closing(run), self._beside.watching(task):
            error = answer_item(task, item, partial(loaded.advice, task, item), spot_check)
            ending = engine.Ending.of(error)
            span.output(str(ending))
            # The commit was synced, and is what counts.
            runs.finish(run.segment, *ending, sync=error is not None)
            if error:
                self._beside.tell_of(run)
                raise type(error)(f"{ending.error or error} (Run {run.id}.)")


def ask_once(ledger: Ledger, ask: Ask) -> Answered:
    with Asker(ledger) as asker:
        return asker.ask(ask)


def _for_a_guest(task: Task[AgentStep], ask: Ask, row: Any) -> Any:
    """The row may have been there before, with fields that others have written."""
    if isinstance(row, list):
        return [_for_a_guest(task, ask, one) for one in row]
    table, member = task.plan.table(task.step.save_to), task.step.output_schema.definition.get("items")
    answer = {
        *task.step.output_schema.fields,
        *(member.get("properties", {}) if isinstance(member, dict) else ()),
    }
    if not answer:
        return row
    known = {*answer, *(table.key if table else ())}
    return {name: value for name, value in row.items() if name in known or ask.fields.get(name) == value}


def _unsaved(connection: sa.Connection, task: Task[AgentStep], item: Item) -> Item | None:
    """None if its row is saved. If only its answer is, the item carries that."""
    for form in forms_of(item):
        found = receipts.sort(connection, task, [form], again=False)
        if not found.pending:
            return item._replace(carried=found.carried[0].carried) if found.carried else None
    return item


def _refuse_if_held(connection: sa.Connection, task: Task[AgentStep], item: Item) -> None:
    if task.is_guarded and not (held := Held(connection, task)).leave_out([item]):
        if held.waits(item):
            raise WaitingError("This item waits for the owner already. See `hardwon inbox`.")
        raise RejectedError("The owner has rejected a call for this item as it is.")
