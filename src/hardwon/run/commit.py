"""Validates a unit's output and commits it, with its staged writes, as one change."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hardwon.agent import effects, sharing
from hardwon.agent import outputs as records
from hardwon.agent.delivery import shortfalls
from hardwon.agent.task import RejectedError, Unit, WaitingError
from hardwon.curation import jobs
from hardwon.errors import ConflictError, HardwonError, InputError, StoppedError
from hardwon.ledger import history, runs
from hardwon.ledger.change import OWNER, Author, Change
from hardwon.ledger.disk import read_or_none
from hardwon.memory import staged as learned
from hardwon.memory.knowledge import Draft
from hardwon.plan.steps import AgentStep, ScriptedStep, Step
from hardwon.plan.workflow import fingerprint
from hardwon.progress import say
from hardwon.run import receipts as saved_items
from hardwon.student.evidence import ModelAnswer
from hardwon.student.stored import keep
from hardwon.tables import merge
from hardwon.text.reading import decode, parse_json

_ENDINGS = {StoppedError: "cancelled", WaitingError: "waiting", RejectedError: "rejected"}


@dataclass
class Work:
    """What a unit has done so far. None of it reaches a store before `commit`."""

    # The save_to document as it was when the unit began.
    document: str | None = None
    # The newest change at that time. What the owner changes after it, the unit cannot have weighed.
    since: int = 0
    attempts: int = 0
    verdict: str | None = None
    item: dict[str, Any] | None = None
    # Tool calls and rejected attempts, for the learning curator.
    trail: list[str] = field(default_factory=list)
    # Why the model may not have seen all of its briefing.
    cut_short: str | None = None
    # Edits that tools returned: {"table", "rows"}, or edits to notes and learnings.
    stage: list[Any] = field(default_factory=list)
    # How the answer came about, which is kept with its rows; and more for the run's own record.
    origin: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    # The outcomes of its checkpoints so far, and how it stood before the first, for when it has to wait.
    journal: list[Any] = field(default_factory=list)
    start: dict[str, Any] = field(default_factory=dict)
    _staged: learned.Staged = field(default_factory=learned.Staged)

    @property
    def effects_seen(self) -> set[int]:
        results = (outcome.get("value", {}) for name, outcome in self.journal if name == "tool")
        return {result["effect"] for result in results if "effect" in result}

    def draft(self, root: Path) -> Draft:
        return self._staged.draft(root, self.stage, learned.handed(self.details))


def beginning(unit: Unit[Step], item: dict[str, Any] | None = None) -> dict[str, Any]:
    """How a unit stands: its output if it is committed, else what its `Work` starts from."""
    with unit.run.ledger.database.read() as connection:
        stored, since = records.stored(connection, unit), history.newest_change(connection)
    if stored and stored.status == "completed":
        return {"output": stored.output}
    attempts = stored.attempts if stored else 0
    # An attempt that was interrupted left a log and no record.
    while unit.log_of(attempts + 1).exists():
        attempts += 1
    path = _document(unit)
    content = read_or_none(unit.run.workflow.root / path) if path else None
    # Latin-1 carries any bytes through a JSON checkpoint.
    start = {
        "document": None if content is None else content.decode("latin-1"),
        "since": since,
        "attempts": attempts,
    }
    saved = stored.output if stored and stored.status in ("waiting", "rejected") and stored.output else {}
    if is_paused := saved.get("journal") and stored and stored.details.get("fields") == _mark(item):
        start = saved["start"]
    return {
        **start,
        **({"start": start, "journal": saved["journal"] if is_paused else []} if unit.is_guarded else {}),
        "details": {"notices": [] if unit.item else shortfalls(unit.grant, isinstance(unit.step, AgentStep))},
    }


def commit(unit: Unit[Step], output: Any, work: Work) -> None:
    """Raises InputError, with the verdict, for an output that does not pass. Safe to repeat."""
    ledger, test = unit.run.ledger, unit.run.options.test
    outcome: dict[str, Any] = {
        "attempts": work.attempts,
        "output": output,
        "details": {**work.origin, **work.details, **({"cut_short": True} if work.cut_short else {})},
    }
    reason, entries = f"Step {unit.name} passed", []
    if unit.plan.saves_to_registry(unit.step) and (unit.item or not saved_items.for_each_of(unit.step)):
        entries = sharing.edits_in(unit, output, work.item)
    with ledger.rehearsal(author(unit)) if test else ledger.change(author(unit), reason) as change:
        runs.require_live(change.connection, unit.run)
        stored = records.stored(change.connection, unit)
        if stored and stored.status == "completed":
            return
        notices = _save(change, unit, output, work, outcome) + _learn(change, unit, work)
        # Last, since these may commit to ledgers of their own.
        if unit.grant.records_in and not work.cut_short:
            outcome["details"]["registry"] = sharing.record(change, [*work.stage, *entries])
        if notices:
            outcome["details"]["notices"] = [*outcome["details"].get("notices", ()), *notices]
        records.record(change.connection, unit, "completed", **outcome)
        effects.close(change.connection, unit)
    if test:
        with ledger.database.write() as connection:
            records.record(connection, unit, "completed", **outcome)
    for notice in notices:
        say(f"{unit.name}: {notice}")


def keep_lesson(change: Change, unit: Unit[Step], output: Any, work: Work) -> None:
    """Keeps the model's answer for the student."""
    assert work.item
    lesson, answer = work.item["lesson"], output if isinstance(output, dict) else {}
    said = ModelAnswer(**lesson["answer"], answer=answer, has_written=bool(work.stage), change=work.since)
    keep(change, lesson["table"], fingerprint(unit.key), said)


def fail(unit: Unit[Step], work: Work, error: HardwonError) -> None:
    """Records how a unit ended short of its commit. One that waits keeps its conversation."""
    status = next((name for kind, name in _ENDINGS.items() if isinstance(error, kind)), "failed")
    saved = {"journal": work.journal, "start": work.start} if status in ("waiting", "rejected") else None
    details = {
        **({"fields": _mark(work.item)} if saved else {}),
        **work.details,
        **({"notices": [work.cut_short]} if work.cut_short else {}),
        **({"verdict": work.verdict} if work.verdict else {}),
    }
    with unit.run.ledger.database.write() as connection:
        stored = records.stored(connection, unit)
        if not stored or stored.status != "completed":
            records.record(
                connection,
                unit,
                status,
                attempts=work.attempts,
                output=saved,
                error=str(error),
                details=details,
            )
            if status == "failed":
                effects.close(connection, unit, only_failed=True)
    say(f"{unit.name}: {status}" + f": {error}" * (status != "cancelled"))


def validate(unit: Unit[Step], output: Any) -> None:
    if violations := unit.step.output_schema.violations(output):
        raise InputError("The output does not fit its schema: " + "; ".join(violations))


def author(unit: Unit[Step]) -> Author:
    as_owner = isinstance(unit.step, ScriptedStep) and unit.step.save_as == "owner"
    return Author(OWNER.actor if as_owner else f"step:{unit.step.id}", unit.run.id, unit.step.id)


def apply_stage(change: Change, unit: Unit[Step], stage: Sequence[dict[str, Any]], work: Work) -> list[str]:
    """Merge staged rows into their tables. Gives notices of what was left as it was."""
    notices, group = [], unit.plan.group
    tables = {edit["table"]: unit.plan.workflow.tables[edit["table"]] for edit in stage}
    if change.author.actor == OWNER.actor:
        writes = (merge.write_as_owner(change, tables[edit["table"]], edit["rows"], group) for edit in stage)
        return [notice for merged in writes for notice in merged.notices]
    edited = {name: history.owners_edits(change.connection, name, work.since) for name in tables}
    for name, table in tables.items():
        if table.declared.merge == "replace" and (
            kept := merge.clear_for_replace(change, table, group, edited[name])
        ):
            notices.append(f'Replacing "{name}" kept {kept:,} rows that the owner pinned or has just edited.')
    origin = _origin(unit, work)
    for edit in stage:
        name = edit["table"]
        notices += merge.write_as_step(
            change, tables[name], edit["rows"], group, origin, edited[name]
        ).notices
    return notices


def _origin(unit: Unit[Step], work: Work) -> dict[str, Any]:
    place = {"run": unit.run.id, "step": unit.step.id, "group": unit.plan.group}
    return {"by": "step", **work.origin, **place}


def _save(change: Change, unit: Unit[Step], output: Any, work: Work, outcome: dict[str, Any]) -> list[str]:
    stage, table = [edit for edit in work.stage if "table" in edit], unit.plan.table(unit.step.save_to)
    if work.item is not None:
        outcome["output"], rows = saved_items.save(change, unit, work.item, output, work.origin)
        if "lesson" in work.item and work.origin["by"] == "model" and not work.cut_short:
            keep_lesson(change, unit, output, work)
        if table and "mends" in work.item:
            outcome["details"]["unlisted"] = "unlisted" in work.item
            answered = unit.step.output_schema.fields.keys()
            merge.mend(change, table, work.item["mends"], rows.pop(), answered, _origin(unit, work))
    elif saved_items.for_each_of(unit.step):
        return []
    else:
        rows = output if isinstance(output, list) else [output]
    if table:
        if not all(isinstance(row, dict) for row in rows):
            raise InputError(
                f'The output is saved to "{table.name}", so it must be an object or a list of objects.'
            )
        stage.append({"table": table.name, "rows": rows})
    elif path := _document(unit):
        base = None if work.document is None else work.document.encode("latin-1")
        change.edit(path, base, records.json_bytes(output))
        try:
            parse_json(decode(change.read(path) or b"null", path), path)
        except InputError:
            raise ConflictError(f"{path} was edited while the step ran, and stays as it is.") from None
    return apply_stage(change, unit, stage, work)


def _learn(change: Change, unit: Unit[Step], work: Work) -> list[str]:
    if work.cut_short:
        return [work.cut_short]
    if (
        work.origin.get("by") != "precedents"
        and not work.details.get("carried")
        and (unit.item or not saved_items.for_each_of(unit.step))
    ):
        jobs.add_for(change.connection, unit, work.trail)
    return learned.commit(change, work.stage, learned.handed(work.details))


def _document(unit: Unit[Step]) -> str | None:
    is_store = unit.plan.table(unit.step.save_to) or unit.plan.saves_to_registry(unit.step)
    return None if is_store else unit.step.save_to


def _mark(item: dict[str, Any] | None) -> str:
    return fingerprint(item and item["fields"])
