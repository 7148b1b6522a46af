"""A for_each: chooses its items, answers them in lanes side by side, and gathers their rows.

Each item commits alone. On one machine a lane is a thread. With workers, each takes some of the lanes.
"""

import threading
from collections.abc import Callable
from concurrent import futures
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from hardwon import progress, tracing
from hardwon.agent.task import Task
from hardwon.errors import (
    HaltError,
    HardwonError,
    InputError,
    StepError,
    StoppedError,
    UnansweredError,
    WaitingError,
    some,
)
from hardwon.ledger import journal
from hardwon.ledger.journal import TaskKey, guarded
from hardwon.ledger.schema import units
from hardwon.ledger.spool import Spool
from hardwon.plan.steps import AgentStep
from hardwon.run import receipts, spot_checks
from hardwon.run.advice import Advice
from hardwon.run.choosing import Chosen, choose
from hardwon.run.commit import Work, begin, commit, fail
from hardwon.run.feed import Feed
from hardwon.run.gathering import gather
from hardwon.run.ready import needs_advice, ready_answer
from hardwon.run.threads import in_thread
from hardwon.run.unanswerable import why_unanswerable
from hardwon.sources.items import Item
from hardwon.tables.declarations import item_name
from hardwon.text.wording import counted

if TYPE_CHECKING:
    from hardwon.run.advisor import Advisor

# With a server that is down, every further item would only wait out its retries.
_MOST_UNANSWERED_IN_A_ROW = 5
# The journal's entry that says that the lanes may begin. Workers look for it.
_LANES = "lanes"


def run_for_each(work: Work[AgentStep]) -> Spool[dict[str, Any]]:
    task, record = work.task, work.journal.record
    chosen = Chosen(*record("choose", partial(choose, task)))
    work.details |= chosen.counts()
    work.tell(chosen.notices)
    visit, feed = Visit(task, chosen), Feed(task, chosen, lanes=chosen.lanes)
    if visit.has_student:
        record("record", visit.learn_record)
    record(_LANES, lambda: {"chosen": chosen, "trace": tracing.carrier()})
    with closing(feed):
        if task.run.options.shared_segment == task.run.segment.number:
            feed.wait_for_the_workers()
        else:
            _answer_in_threads(visit, feed)
    if feed.left_to_others:
        work.details["skipped"] += feed.left_to_others
        work.details["to_do"] -= feed.left_to_others
        work.tell([f"Another run took {counted(feed.left_to_others, 'item')} meanwhile."])
    if visit.has_student:
        account = record("student", lambda: visit.advisor.account())
        work.details["student"] = account["student"]
        work.tell(account["notices"])
    if feed.halted:
        raise HaltError(feed.halted)
    guarded(task.run.segment.lease, partial(_require_all_passed, task, chosen))
    rows = guarded(task.run.segment.lease, partial(gather, task, chosen))
    commit(work, rows)
    return rows


def _answer_in_threads(visit: "Visit", feed: Feed) -> None:
    chosen = visit.chosen
    label = f"{visit.task.name}: {chosen.pending:,} to answer, {chosen.skipped:,} saved already"
    with progress.task(label, chosen.pending) as advance:
        lanes = [in_thread(partial(visit.run_lane, feed, advance)) for _ in range(chosen.lanes)]
        futures.wait(lanes, return_when=futures.FIRST_EXCEPTION)
        feed.stop()
        futures.wait(lanes)
    for lane in lanes:
        lane.result()


class Visit:
    """What the lanes of one visit share in one process."""

    def __init__(self, task: Task[AgentStep], chosen: Chosen) -> None:
        self.task, self.chosen = task, chosen
        self.has_student = bool(task.step.precedents and chosen.field_names is not None)
        self._advisor: Advisor | None = None
        self._opening = threading.Lock()
        self._spot_checks = guarded(task.run.segment.lease, partial(spot_checks.draw, task, chosen))

    def run_lane(self, feed: Feed, advance: Callable[[float], None] = lambda _: None) -> None:
        """Answers one item after another, until the feed has no more."""
        unanswered = 0
        while item := feed.take():
            try:
                advise = partial(self._advice, item, feed)
                error = answer_item(self.task, item, advise, self._spot_checks.get(item.key))
            finally:
                feed.done(item)
            unanswered = unanswered + 1 if isinstance(error, UnansweredError) else 0
            if isinstance(error, StoppedError):
                raise error
            if isinstance(error, HaltError):
                feed.halt(str(error))
            elif unanswered == _MOST_UNANSWERED_IN_A_ROW:
                feed.halt(f"Gave up after {unanswered} items in a row got no answer. {error}")
            advance(1)

    def _advice(self, item: Item, feed: Feed) -> Advice | None:
        if not self.has_student or not needs_advice(self.task, item):
            return None
        self.advisor.expect(feed.page)
        return self.advisor.advise(item)

    @property
    def advisor(self) -> "Advisor":
        # Imported here, so that a run with no new item loads no classifier.
        from hardwon.run.advisor import Advisor

        with self._opening:
            if self._advisor is None:
                self._advisor = Advisor(self.task, self.chosen.field_names or [])
            return self._advisor

    def learn_record(self) -> None:
        from hardwon.run.model_record import learn_record

        assert self.task.step.precedents
        if self.task.step.precedents.reuse and not self.task.run.options.test:
            self.advisor.expect(self.chosen.page(self.task, 0))
            learn_record(self.task, self.advisor, self.chosen)


def answer_item(
    whole: Task[AgentStep], item: Item, advise: Callable[[], Advice | None], spot_check: float | None
) -> HardwonError | None:
    """Commits the item, or else records how it ended, and gives that."""
    task, work = whole.for_item(item.key), None
    try:
        if why := why_unanswerable(task, item):
            raise InputError(why)
        work = begin(task, item, advise)
        work.spot_check = spot_check
        receipts.check_fits(task, item)
        if not _commit_ready_answer(work):
            # Imported here, so that a run that needs no model loads no model library.
            from hardwon.run.agent_step import run_agent

            run_agent(work)
    except HardwonError as error:
        if not isinstance(error, StoppedError) or (work and work.attempts):
            fail(task, work, error, item)
        return error
    return None


def open_visits(connection: sa.Connection, run_id: str) -> list[tuple[TaskKey, Chosen, Any]]:
    """The run's visits whose lanes are under way, each with its items and its trace."""
    found = journal.named(connection, run_id, _LANES)
    return [(key, Chosen(*value["chosen"]), value["trace"]) for key, value in found]


def _commit_ready_answer(work: Work[AgentStep]) -> bool:
    """Whether the rules, a saved answer or the student has done for it."""
    assert work.item
    if ready := ready_answer(work.task, work.item, work.advice):
        work.origin, work.details["carried"] = ready["origin"], bool(work.item.carried)
        if work.item.carried and work.item.carried.get("passes_on"):
            work.details["passes_on"] = True
        # A table that wants more than the ready answer has sends the item to the model after all.
        with suppress(InputError):
            commit(work, ready["answer"])
            return True
        del work.details["carried"]
    work.item = work.item._replace(carried=None)
    return False


def _require_all_passed(task: Task[AgentStep], chosen: Chosen) -> None:
    of_segment = sa.select(units.c.item, units.c.status, units.c.error).filter_by(
        **task.key.visit_columns(), segment=task.run.segment.number
    )
    query = of_segment.where(units.c.item != "", units.c.status.in_(["failed", "waiting"]))
    with task.run.ledger.database.read() as connection:
        unsaved = connection.execute(query.order_by(units.c.id)).all()
    if failed := [one for one in unsaved if one.status == "failed"]:
        names = some(item_name(one.item) for one in failed)
        raise StepError(
            f"{len(failed):,} of {counted(chosen.pending, 'item')} failed: {names}."
            f" The first: {failed[0].error}"
        )
    if unsaved:
        verb, of = "waits" if len(unsaved) == 1 else "wait", counted(chosen.pending, "item")
        raise WaitingError(f"{len(unsaved):,} of {of} {verb} for you. See `hardwon inbox`.")
