"""How a task begins and ends. Its output and its staged writes commit as one change, or none of them does."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import sqlalchemy as sa

from hardwon.agent import effects, sent, sharing
from hardwon.agent.delivery import shortfalls
from hardwon.agent.outputs import json_bytes
from hardwon.agent.staged_rows import author_of, merge_rows, origin_of
from hardwon.agent.task import Task
from hardwon.curation import jobs
from hardwon.errors import (
    ConflictError,
    HaltError,
    HardwonError,
    InputError,
    RejectedError,
    StepError,
    StoppedError,
    WaitingError,
)
from hardwon.ledger import history, journal, outcomes
from hardwon.ledger.change import Change
from hardwon.ledger.disk import read_or_none
from hardwon.ledger.journal import Journal, guarded
from hardwon.ledger.outcomes import Outcome
from hardwon.memory.stage import Stage, commit_entries, commit_knowledge
from hardwon.plan.rules import before_rules
from hardwon.plan.steps import AgentStep, HumanStep, Step
from hardwon.plan.workflow import fingerprint
from hardwon.progress import say
from hardwon.run import failed_items, receipts
from hardwon.run.advice import Advice
from hardwon.sources.items import Item
from hardwon.student.evidence import ModelAnswer
from hardwon.student.stored import keep
from hardwon.tables import merge
from hardwon.text.reading import decode, parse_json

UNFIT = "The output does not fit its schema: "

Kind = TypeVar("Kind", bound=Step)
_ENDINGS = {"cancelled": StoppedError, "waiting": WaitingError, "rejected": RejectedError}


@dataclass
class Work(Generic[Kind]):
    """What a task has done so far. None of it reaches a store before `commit`."""

    task: Task[Kind]
    journal: Journal
    item: Item | None = None
    advice: Advice = field(default_factory=Advice)
    stage: Stage = field(default_factory=Stage)
    # The save_to document as it was when the task began.
    document: str | None = None
    attempts: int = 0
    # Why its last attempt was rejected, and why the model may not have seen all of its briefing.
    verdict: str | None = None
    cut_short: str | None = None
    # Tool calls and rejected attempts, for the learning curator.
    trail: list[str] = field(default_factory=list)
    # How the answer came about, which is kept with its rows; and more for the run's own record.
    origin: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    # If the item was drawn for review, how many it stands for.
    spot_check: float | None = None

    def tell(self, notices: Iterable[str]) -> None:
        for notice in notices:
            self.notices.append(notice)
            say(f"{self.task.name}: {notice}")


class Committed(NamedTuple):
    output: Any
    is_of_this_segment: bool


def committed(task: Task[Step]) -> Committed | None:
    """What the task has committed. If it failed or waits in this segment, that is raised again."""
    with task.run.ledger.database.read() as connection:
        stored = outcomes.stored(connection, task.key)
    if stored and stored.status == "completed":
        return Committed(stored.output, stored.segment in (None, task.run.segment.number))
    if stored and stored.segment == task.run.segment.number and stored.status != "cancelled":
        failure = HaltError if stored.details.get("halted") else StepError
        raise _ENDINGS.get(stored.status, failure)(stored.error)
    return None


def begin(
    task: Task[Kind], item: Item | None = None, advise: Callable[[], Advice | None] = lambda: None
) -> Work[Kind]:
    """Takes the task up where its journal ends."""
    # An item with no tools has nothing to replay, and its commit is record enough that it passed.
    entries = Journal(task.run.segment, task.key, is_stored=item is None or bool(task.config.tools))
    mark = _mark(item) if entries.is_stored else None
    if (first := entries.first()) and first["fields"] != mark:
        entries.start_afresh()
    start: dict[str, Any] = entries.record(
        "begin", lambda: {**_start(task), "fields": mark, "advice": advise()}
    )
    return Work(
        task,
        entries,
        item,
        Advice(*start["advice"] or ()),
        Stage(since=start["since"]),
        start["document"],
        start["attempts"],
        notices=list(start["notices"]),
    )


def validate(task: Task[Step], output: Any) -> None:
    if violations := task.step.output_schema.violations(output):
        raise InputError(UNFIT + "; ".join(violations))


def commit(work: Work[Any], output: Any) -> None:
    """Raises InputError, with the verdict, for an output that its table does not take. Safe to repeat."""
    work.journal.record_refusal("commit", partial(_commit, work, output))


def _commit(work: Work[Any], output: Any) -> None:
    task, ledger, is_test = work.task, work.task.run.ledger, work.task.run.options.test
    if work.spot_check:
        work.origin["spot_check"] = work.spot_check
    outcome = Outcome("completed", work.attempts, output, details={**work.origin, **_details(work)})
    if task.run.options.is_scored:
        # Only the answer matters, and the row that it would go to is pinned.
        outcome.output = [output] if work.item else output
        _record_trial(work, outcome)
        return
    entries = list(work.stage.edits)
    if task.plan.saves_to_registry(task.step) and not task.gathers_items:
        entries += sharing.edits_in(task, output, work.item.fields if work.item else {})
    author = author_of(task)
    with ledger.rehearsal(author) if is_test else ledger.change(author, f"Step {task.name} passed") as change:
        task.run.segment.require_live(change.connection)
        stored = outcomes.stored(change.connection, task.key)
        if stored and stored.status == "completed":
            return
        notices = _save(change, work, outcome) + _learn(change, work)
        # Last, since these may commit to a ledger of their own.
        if task.grant.records_in and not work.cut_short:
            outcome.details["registry"] = commit_entries(change, entries)
        outcome.details["notices"] = work.notices + notices
        _record(change.connection, work, outcome)
        effects.close(change.connection, task)
    if is_test:
        _record_trial(work, outcome)
    for notice in notices:
        say(f"{task.name}: {notice}")


def fail(task: Task[Any], work: Work[Any] | None, error: HardwonError, item: Item | None = None) -> None:
    """Records how a task ended short of its commit. A session that waits for a person keeps its journal."""
    status = next((name for name, kind in _ENDINGS.items() if isinstance(error, kind)), "failed")
    if isinstance(task.step, HumanStep) and status == "waiting":
        # That was recorded along with its question.
        return
    outcome = Outcome(
        status, error=str(error), details={"halted": True} if isinstance(error, HaltError) else {}
    )
    if work:
        outcome.attempts = work.attempts
        notices = [*work.notices, work.cut_short] if work.cut_short else work.notices
        outcome.details |= {**_details(work), "notices": notices, "fields": _mark(work.item)}
        if work.verdict:
            outcome.details["verdict"] = work.verdict
    guarded(task.run.segment.lease, partial(_record_failure, task, outcome, item))
    # What halts a run is met by every lane, and the step says it once.
    if not (task.item and isinstance(error, HaltError)):
        say(f"{task.name}: cancelled" if status == "cancelled" else f"{task.name}: {status}: {error}")


def keep_lesson(change: Change, work: Work[AgentStep], output: Any) -> None:
    """Keeps the model's own answer for the student."""
    lesson = work.advice.lesson
    answer = before_rules(output, work.origin.get("rules", {})) if isinstance(output, dict) else {}
    assert lesson
    has_written, since = bool(work.stage.edits), work.stage.since
    said = ModelAnswer(**lesson["answer"], answer=answer, has_written=has_written, change=since)
    keep(change, lesson["table"], fingerprint(work.task.key.columns()), said)


def _start(task: Task[Step]) -> dict[str, Any]:
    with task.run.ledger.database.read() as connection:
        stored, since = outcomes.stored(connection, task.key), history.newest_change(connection)
    attempts = stored.attempts if stored else 0
    # An attempt that was interrupted left a log and no outcome.
    while task.log_of(attempts + 1).exists():
        attempts += 1
    path = _document(task)
    content = read_or_none(task.run.workflow.root / path) if path else None
    return {
        # Latin-1 carries any bytes through JSON.
        "document": None if content is None else content.decode("latin-1"),
        "since": since,
        "attempts": attempts,
        "notices": [] if task.item else shortfalls(task.grant, isinstance(task.step, AgentStep)),
    }


def _save(change: Change, work: Work[Any], outcome: Outcome) -> list[str]:
    """Writes the output and the staged rows. An item's outcome gets its whole rows as its output."""
    task, item, output = work.task, work.item, outcome.output
    if task.gathers_items:
        return []
    staged, table = [edit for edit in work.stage.edits if "table" in edit], task.plan.table(task.step.save_to)
    rows = output if isinstance(output, list) else [output]
    calls = sent.calls_of(change.connection, task)
    staged = [
        {**edit, "rows": sent.in_rows(edit["rows"], calls, task.plan.workflow.tables[edit["table"]])}
        for edit in staged
    ]
    if item:
        outcome.output, rows = receipts.save(change, task, item, output, work.origin, calls)
        failed_items.forget(change.connection, task, item)
        if (
            work.advice.lesson
            and work.origin["by"] == "model"
            and not work.cut_short
            and "carried" not in work.details
        ):
            keep_lesson(change, work, output)
        if table and item.mends:
            outcome.details["unlisted"] = item.is_unlisted
            answered = task.step.output_schema.fields.keys()
            merge.mend(change, table, item.mends, rows.pop(), answered, origin_of(task, work.origin))
    if table:
        if not all(isinstance(row, dict) for row in rows):
            raise InputError(
                f'The output is saved to "{table.name}", so it must be an object or a list of objects.'
            )
        staged.append({"table": table.name, "rows": rows if item else sent.in_task_rows(rows, calls, table)})
    elif path := _document(task):
        _save_document(change, path, work.document, output)
    return merge_rows(change, task, staged, work.stage.since, work.origin)


def _save_document(change: Change, path: str, was: str | None, output: Any) -> None:
    change.edit(path, None if was is None else was.encode("latin-1"), json_bytes(output))
    try:
        parse_json(decode(change.read(path) or b"null", path), path)
    except InputError:
        raise ConflictError(f"{path} was edited while the step ran, and stays as it is.") from None


def _learn(change: Change, work: Work[Any]) -> list[str]:
    """Commits the staged notes and lessons, and queues the curators' jobs."""
    if work.cut_short:
        return [work.cut_short]
    is_new_work = work.origin.get("by") not in ("precedents", "rules") and not work.details.get("carried")
    if is_new_work and not work.task.gathers_items:
        jobs.add_for(change.connection, work.task, work.trail)
    return commit_knowledge(change, work.stage.edits, work.stage.notes_seen)


def _record(connection: sa.Connection, work: Work[Any], outcome: Outcome) -> None:
    task = work.task
    outcomes.record(connection, task.key, task.run.segment.number, outcome)
    if task.gathers_items:
        journal.forget_visit(connection, task.key)
    elif work.journal.is_stored:
        journal.forget(connection, task.key)


def _record_trial(work: Work[Any], outcome: Outcome) -> None:
    with work.task.run.ledger.database.write() as connection:
        work.task.run.segment.require_live(connection)
        _record(connection, work, outcome)


def _record_failure(task: Task[Step], outcome: Outcome, item: Item | None) -> None:
    is_session = isinstance(task.step, AgentStep) and not task.gathers_items
    with task.run.ledger.database.write() as connection:
        task.run.segment.require_live(connection, even_if_cancelled=True)
        stored = outcomes.stored(connection, task.key)
        if stored and stored.status == "completed":
            return
        outcomes.record(connection, task.key, task.run.segment.number, outcome)
        if is_session and outcome.status in ("waiting", "rejected"):
            journal.keep(connection, task.key)
        else:
            journal.forget(connection, task.key)
        if outcome.status == "failed":
            effects.close(connection, task, only_failed=True)
            if item:
                failed_items.remember(connection, task, item, outcome.error or "")


def _details(work: Work[Any]) -> dict[str, Any]:
    details = {**work.details, "handed": work.stage.handed}
    if work.stage.opened:
        details["opened"] = sorted(work.stage.opened)
    if work.cut_short:
        details["cut_short"] = True
    return details


def _document(task: Task[Step]) -> str | None:
    is_store = task.plan.table(task.step.save_to) or task.plan.saves_to_registry(task.step)
    return None if is_store else task.step.save_to


def _mark(item: Item | None) -> str:
    return fingerprint(item.fields if item else None)
