"""Runs the items of a for_each in parallel lanes. Each item commits alone."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from dbos import DBOS, WorkflowHandle

from hardwon.agent.task import (
    ACTIVE_RUNS,
    HaltError,
    RejectedError,
    StepError,
    UnansweredError,
    Unit,
    WaitingError,
)
from hardwon.errors import HardwonError, InputError, StoppedError, some
from hardwon.ledger.journal import awaited, checkpoint, draining
from hardwon.plan.steps import AgentStep
from hardwon.progress import say, task
from hardwon.run.choosing import choose, gather
from hardwon.run.commit import Work, beginning, commit, fail
from hardwon.run.model_record import learn_record
from hardwon.run.receipts import check_fits
from hardwon.sources.items import Item
from hardwon.tables.declarations import item_name

if TYPE_CHECKING:
    from hardwon.run.advisor import Advisor

# With a server that is down, every further item would only wait out its retries.
_MOST_UNANSWERED_IN_A_ROW = 5
_progress: dict[str, Callable[[float], None]] = {}


def run_for_each(unit: Unit[AgentStep], work: Work) -> list[dict[str, Any]]:
    """Gives the committed output: the rows that it processed."""
    chosen = checkpoint("choose", partial(choose, unit))
    items, notices = chosen["items"], chosen["details"]["notices"]
    work.details = {**chosen["details"], "notices": work.details["notices"] + notices}
    for notice in notices:
        say(f"{unit.name}: {notice}")
    pending = [item for item in items if "carried" not in item]
    has_student = bool(unit.step.precedents and pending)
    if has_student:
        checkpoint("record", partial(_learn_record, unit, pending, chosen["lanes"]))
    count = min(chosen["lanes"], len(items))
    label = f"{unit.name}: {len(items):,} to answer, {work.details['skipped']:,} saved already"
    # A worker sees only its own share of the items, so whoever follows the run counts them.
    with nullcontext() if unit.run.share else task(label, len(items)) as advance:
        if advance:
            _progress[unit.run.id] = advance
        place = (unit.run.id, unit.plan.group, unit.step.id, unit.visit)
        start: Callable[..., Any] = unit.run.share or _start_here
        lanes = [start(*place, items[number::count]) for number in range(count)]
        results = [awaited(lane) for lane in lanes]
    if has_student:
        told = checkpoint("student", partial(_account, unit, pending))
        work.details["student"] = told["student"]
        work.details["notices"] += told["notices"]
        for notice in told["notices"]:
            say(f"{unit.name}: {notice}")
    failures = [failure for result in results for failure in result["failures"]]
    if halts := [result["halt"] for result in results if result.get("halt")]:
        raise HaltError(halts[0])
    if any(result.get("cancelled") for result in results):
        raise StoppedError("Cancelled.")
    if failures:
        names = some(item_name(key) for key, _ in failures)
        raise StepError(
            f"{len(failures):,} of {len(items):,} items failed: {names}. The first: {failures[0][1]}"
        )
    if waiting := sum(result.get("waiting", 0) for result in results):
        raise WaitingError(f"{waiting:,} of {len(items):,} items wait for you. See `hardwon inbox`.")
    rows = checkpoint("gather", partial(gather, unit, chosen["order"], chosen["earlier_runs"]))
    checkpoint("commit", partial(commit, unit, rows, work))
    return rows


def _advisor(unit: Unit[AgentStep], coming: list[Item]) -> "Advisor":
    # Imported here, so that a run with no new item loads no classifier.
    from hardwon.run.advisor import advisor_of

    return advisor_of(unit, coming)


def _learn_record(unit: Unit[AgentStep], pending: list[Item], lanes: int) -> None:
    assert unit.step.precedents
    if unit.step.precedents.reuse and not unit.run.options.test:
        learn_record(unit, _advisor(unit, pending), len(pending), lanes)


def _account(unit: Unit[AgentStep], pending: list[Item]) -> dict[str, Any]:
    return _advisor(unit, pending).account()


def _start_here(*lane: Any) -> WorkflowHandle[dict[str, Any]]:
    return DBOS.start_workflow(_lane, *lane)


@DBOS.workflow(name="lane", max_recovery_attempts=None)
def _lane(run_id: str, group: str, step: str, visit: int, items: list[Item]) -> dict[str, Any]:
    return answer_all(ACTIVE_RUNS[run_id].unit(group, step, visit), items)


def answer_all(whole: Unit[AgentStep], items: list[Item]) -> dict[str, Any]:
    """One lane's work."""
    result: dict[str, Any] = {"failures": []}
    if whole.step.precedents and (pending := [item for item in items if "carried" not in item]):
        # Not a checkpoint, since a worker or a resumed run needs it as much as the first.
        with suppress(HardwonError):
            _advisor(whole, pending)
    position, unanswered, met = 0, 0, list[HardwonError]()
    while position < len(items):
        item, taken = items[position], 1
        try:
            if whole.config.tools:
                _answer(whole.for_item(item["key"]), item)
            else:
                # A checkpoint that holds no count stands for one item.
                taken = checkpoint("item", partial(_answer_stretch, whole, items, position, met)) or 1
            unanswered = 0
        except StoppedError:
            return {**result, "cancelled": True}
        except HaltError as error:
            return {**result, "halt": str(error)}
        except WaitingError:
            result["waiting"] = result.get("waiting", 0) + 1
        except RejectedError:
            pass
        except HardwonError as error:
            result["failures"].append([item["key"], str(error)])
            unanswered = unanswered + 1 if isinstance(error, UnansweredError) else 0
            if unanswered == _MOST_UNANSWERED_IN_A_ROW:
                return {**result, "halt": f"Gave up after {unanswered} items in a row got no answer. {error}"}
        position += taken
        _count_one(whole)
    return result


def _answer_stretch(whole: Unit[AgentStep], items: list[Item], start: int, met: list[HardwonError]) -> int:
    """Answers items until one fails, and says how many passed. The next stretch raises what it `met`.

    With no tools there is nothing to replay within an item, and its commit is record enough that it
    passed. Only a failure needs a checkpoint, so that it is not paid for twice.
    """
    if met:
        raise met.pop()
    for done, item in enumerate(islice(items, start, None)):
        if done and draining.is_set():
            return done
        try:
            checkpoint("item", partial(_answer, whole.for_item(item["key"]), item))
        except HardwonError as error:
            if not done:
                raise
            met.append(error)
            return done
        if done:
            _count_one(whole)
    return len(items) - start


def _count_one(whole: Unit[AgentStep]) -> None:
    if advance := _progress.get(whole.run.id):
        advance(1)


def _answer(unit: Unit[AgentStep], item: Item) -> None:
    begun = checkpoint("begin", partial(beginning, unit, item))
    if "output" in begun:
        return
    work = Work(**begun, item=item)
    try:
        check_fits(unit, item)
        if unit.step.precedents and "carried" not in item:
            item = work.item = checkpoint("advise", lambda: _advisor(unit, [item]).advise(item))
        if "answer" in item:
            ready = replace(work, origin=item["origin"], details={"carried": "carried" in item})
            # A table that wants more than the ready answer has sends the item to the model after all.
            with suppress(InputError):
                checkpoint("commit", partial(commit, unit, item["answer"], ready))
                return
            work.item = {name: value for name, value in item.items() if name not in ("answer", "carried")}
        # Imported here, so that a run that needs no model loads no model library.
        from hardwon.run.agent_step import run_agent

        run_agent(unit, work)
    except HardwonError as error:
        if work.attempts or not isinstance(error, StoppedError):
            checkpoint("fail", partial(fail, unit, work, error))
        raise
