"""One pass: approved diffs first, then each reviewer that the Gate lets through, then the metrics."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from filelock import FileLock, Timeout

from hardwon.errors import ConflictError, HardwonError, StoppedError
from hardwon.ledger.database import STATE_FOLDER
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import now, passes
from hardwon.progress import say
from hardwon.pulse import identity, metrics, records
from hardwon.pulse.findings import Due, Pass, Review
from hardwon.pulse.reviewers import architecture, drift, strategic, technical
from hardwon.runtime.unit import interrupted

REVIEWERS: dict[str, Any] = {one.NAME: one for one in (drift, technical, architecture, strategic)}


def gate(ledger: Ledger) -> list[dict[str, Any]]:
    """What a pass would do now. It calls no model and writes nothing."""
    current = _begun(ledger, None)
    return [_receipt(name, reviewer.due(current, False)) for name, reviewer in REVIEWERS.items()]


def run_pass(ledger: Ledger, model: str | None, forced: list[str]) -> dict[str, Any]:
    with _alone(ledger):
        current, receipts, started = _begun(ledger, model), list[dict[str, Any]](), now()
        with ledger.database.write() as connection:
            # Only the latest pass's memory is ever read.
            connection.execute(sa.update(passes).where(passes.c.number == _LATEST).values(seen={}))
            connection.execute(
                sa.insert(passes).values(id=current.id, started=started, gate=[], seen=current.seen)
            )
        applied = _apply_approved(current)
        for name, reviewer in REVIEWERS.items():
            due = reviewer.due(current, name in forced)
            receipts.append(_receipt(name, due))
            if due.state == "due":
                say(f"{name}: {due.why}")
                _hold(current, name, due)
        measured = metrics.of_pass(current, receipts, started)
        with ledger.database.write() as connection:
            ended = sa.update(passes).values(gate=receipts, seen=current.seen, metrics=measured)
            connection.execute(ended.filter_by(id=current.id))
            reviews = [one for one in records.reviews(connection, 50) if one["pulse_run_id"] == current.id]
            issues = [one for one in records.issues(connection) if one["updated_at"] >= started]
            pending = records.decisions(connection, "pending")
    return {
        "pulse_run_id": current.id,
        "status": "failed" if any(one["status"] == "failed" for one in reviews) else "completed",
        "model_calls": measured["model_calls"],
        "gate": receipts,
        "applied": applied,
        "reviews": reviews[::-1],
        "issues": issues,
        "decisions": pending,
        "metrics": measured,
    }


_LATEST = sa.select(sa.func.max(passes.c.number)).scalar_subquery()


def _begun(ledger: Ledger, model: str | None) -> Pass:
    with ledger.database.read() as connection:
        seen = connection.scalar(sa.select(passes.c.seen).where(passes.c.number == _LATEST))
    return Pass(f"pulse-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}", ledger, model, seen or {})


@contextmanager
def _alone(ledger: Ledger) -> Iterator[None]:
    try:
        held = FileLock(ledger.root / STATE_FOLDER / "pulse.lock").acquire(timeout=0)
    except Timeout:
        raise ConflictError("Another pass of Pulse is under way in this workspace.") from None
    with held:
        yield


def _receipt(reviewer: str, due: Due) -> dict[str, Any]:
    return {"reviewer": reviewer, "state": due.state, "why": due.why, "focus": due.focus}


def _apply_approved(current: Pass) -> list[str]:
    with current.ledger.database.read() as connection:
        waiting = sorted(records.undone(connection).values(), key=lambda one: one["answered_at"] or "")
    done = []
    for decision in waiting:
        if decision["answer"] == records.APPROVE and (edit := records.edit_of(decision)):
            from hardwon.pulse import edits, repairs

            try:
                told = repairs.apply_approved(current, decision, edits.Edit(**edit)).action
            except HardwonError as error:
                told = f"It is left for the next pass. {error}"
            done.append(f"{decision['issue_id']}: {told or 'Its base has changed, so you are asked again.'}")
    return done


def _hold(current: Pass, name: str, due: Due) -> None:
    """A review, its repairs, and then its one write. One that fails reads the same evidence next time."""
    from hardwon.pulse import repairs

    memory, faults = deepcopy(current.seen.get(name, {})), []
    try:
        review: Review = REVIEWERS[name].review(current, due)
    except HardwonError as error:
        review, faults = Review("", due.why, memory), [str(error)]
    with current.ledger.database.read() as connection:
        issues, asked = {one["id"]: one for one in records.issues(connection)}, records.undone(connection)
    settled: list[tuple[str, str, str, repairs.Outcome]] = []
    for finding in review.findings:
        issue_id = identity.issue_of(current, finding, issues) or records.new_id("PUL")
        description = identity.description_of(finding)
        known = {"id": issue_id, "description": description, "status": "open", "action_taken": ""}
        is_answered = issues.setdefault(issue_id, known)["action_taken"].startswith(records.REJECTED)
        is_in_hand = issue_id in asked or any(one[0] == issue_id for one in settled)
        current.seen["causes"][finding.cause], outcome = issue_id, repairs.Outcome()
        if not is_answered and not is_in_hand and not faults:
            try:
                outcome = repairs.attempt(current, finding, issue_id)
            except HardwonError as error:
                faults.append(str(error))
        settled.append((issue_id, description, f"{finding.evidence}\n{outcome.remark}".strip(), outcome))
        if interrupted.is_set():
            faults.append("Interrupted.")

    with current.ledger.database.write() as connection:
        told = [
            f"{issue}: {one.action or one.remark}" for issue, *_, one in settled if one.action or one.remark
        ]
        review_id = records.add_review(
            connection,
            pulse_run_id=current.id,
            reviewer_type=name,
            status="failed" if faults else "completed",
            summary="\n".join(filter(None, [*faults[:1], review.summary, *told])),
            evidence=review.evidence,
        )
        for issue_id, description, evidence, _ in settled:
            records.report(connection, issue_id, review_id, description, evidence)
        for issue_id, *_, outcome in settled:
            if outcome.action:
                records.close(connection, issue_id, outcome.action)
            elif outcome.question:
                records.ask(connection, issue_id, outcome.question)
        if not faults:
            _clear(connection, current, review.cleared, {one[0] for one in settled})
            current.seen[name] = review.seen
        connection.execute(sa.update(passes).filter_by(id=current.id).values(seen=current.seen))
    if interrupted.is_set():
        raise StoppedError("Interrupted.")


def _clear(connection: sa.Connection, current: Pass, cleared: dict[str, str], reported: set[str]) -> None:
    """An issue that several causes share stays open until the last of them is gone."""
    causes = current.seen.setdefault("causes", {})
    for cause, action in cleared.items():
        issue_id = causes.get(cause)
        if any(other not in cleared for other, issue in causes.items() if issue == issue_id):
            causes.pop(cause, None)
        elif issue_id and issue_id not in reported:
            records.close(connection, issue_id, action)
