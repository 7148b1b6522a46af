"""One pass: what an earlier one left, then each reviewer that the Gate lets through, then the metrics."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from hardwon.errors import HardwonError, StoppedError
from hardwon.inbox import alerts, decisions
from hardwon.ledger import claims, runs
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import now, passes
from hardwon.plan.notifications import wishes
from hardwon.progress import say
from hardwon.pulse import identity, metrics, records
from hardwon.pulse.findings import Due, Finding, Pass, Review
from hardwon.pulse.learning import learn_where_due
from hardwon.pulse.reviewers import architecture, drift, strategic, technical
from hardwon.signals import interrupted

if TYPE_CHECKING:
    from hardwon.pulse.repairs import Outcome

CLAIM, _BUSY = claims.PULSE, "Another pass of Pulse is under way in this workspace."
REVIEWERS: dict[str, Any] = {one.NAME: one for one in (drift, technical, architecture, strategic)}


def gate(ledger: Ledger, forced: Sequence[str] = ()) -> list[dict[str, Any]]:
    """What a pass would do now. It calls no model and writes nothing."""
    current = _begun(ledger, None)
    return [_receipt(name, reviewer.due(current, name in forced)) for name, reviewer in REVIEWERS.items()]


def run_pass(ledger: Ledger, model: str | None, forced: list[str]) -> dict[str, Any]:
    with Lease(ledger.database) as lease, claims.held(lease, CLAIM, _BUSY):
        current, receipts, started = _begun(ledger, model), list[dict[str, Any]](), now()
        with ledger.database.write() as connection:
            # Only the latest pass's memory is ever read.
            connection.execute(sa.update(passes).where(passes.c.number == _LATEST).values(seen={}))
            connection.execute(
                sa.insert(passes).values(id=current.id, started=started, gate=[], seen=current.seen)
            )
        _record_leftovers(current)
        applied = _apply_approved(current)
        learned = learn_where_due(current)
        for name, reviewer in REVIEWERS.items():
            due = reviewer.due(current, name in forced)
            receipts.append(_receipt(name, due))
            if due.state == "due":
                say(f"{name}: {due.why}")
                _hold(current, name, due)
        applied |= _apply_approved(current)
        measured = metrics.of_pass(current, receipts, started)
        with ledger.database.write() as connection:
            ended = sa.update(passes).values(gate=receipts, seen=current.seen, metrics=measured)
            connection.execute(ended.filter_by(id=current.id))
            reviews = records.reviews(connection, pulse_run_id=current.id)
            issues = records.issues_since(connection, started)
            pending = records.decisions(connection, "pending")
    told = {
        "pulse_run_id": current.id,
        "status": "failed" if any(one["status"] == "failed" for one in reviews) else "completed",
        "model_calls": measured["model_calls"],
        "gate": receipts,
        "applied": [f"{issue_id}: {outcome}" for issue_id, outcome in applied.items()],
        "learned": learned,
        "reviews": sorted(reviews, key=lambda one: list(REVIEWERS).index(one["reviewer_type"])),
        "issues": issues,
        "decisions": pending,
        "metrics": measured,
    }
    with alerts.harmless():
        alert(ledger, told, started)
    return told


def apply_now(ledger: Ledger) -> dict[str, str]:
    """What came of each approved diff, by issue. A pass that is under way applies them itself, as it ends."""
    with suppress(claims.TakenError), Lease(ledger.database) as lease, claims.held(lease, CLAIM, seconds=2):
        current = _begun(ledger, None)
        outcomes = _apply_approved(current)
        with ledger.database.write() as connection:
            connection.execute(sa.update(passes).where(passes.c.number == _LATEST).values(seen=current.seen))
        return outcomes
    return {}


def alert(ledger: Ledger, told: dict[str, Any], started: str) -> None:
    """One message, with the part of the pass's news that the soul asks for."""
    issues = told["issues"]
    news = {
        "failures": [
            f"{one['reviewer_type']} failed: {one['summary']}"
            for one in told["reviews"]
            if one["status"] == "failed"
        ],
        "decisions": [
            f"To decide, {one['id']}: {one['question']}"
            for one in told["decisions"]
            if one["created_at"] >= started
        ],
        "repairs": [
            f"Closed {one['id']}: {one['action_taken']}" for one in issues if one["status"] == "closed"
        ],
        "issues": [f"Open {one['id']}: {one['description']}" for one in issues if one["status"] == "open"],
    }
    news["decisions"] += [f"To decide, {one['id']}: {one['text']}" for one in told["learned"]["proposed"]]
    news["repairs"] += [
        f"Learned rules for {one['step']}. {one['why']}" for one in told["learned"]["applied"]
    ]
    news["quiet"] = [] if any(news.values()) else ["The pass found nothing new."]
    topics = wishes(ledger.root).topics
    if lines := [line for topic, found in news.items() if topic in topics for line in found]:
        name = told["pulse_run_id"]
        alerts.queue(ledger, alerts.Alert(name, ["pulse"], "Pulse's results", "\n".join(lines), name))
        alerts.deliver(ledger)


_UNRECORDED = "unrecorded"
_LATEST = sa.select(sa.func.max(passes.c.number)).scalar_subquery()


def _begun(ledger: Ledger, model: str | None) -> Pass:
    with ledger.database.read() as connection:
        seen = connection.scalar(sa.select(passes.c.seen).where(passes.c.number == _LATEST))
    return Pass(f"pulse-{runs.new_id()}", ledger, model, seen or {})


def _receipt(reviewer: str, due: Due) -> dict[str, Any]:
    return {"reviewer": reviewer, "state": due.state, "why": due.why, "focus": due.focus}


def _note_intent(current: Pass, review: dict[str, str], trying: dict[str, Any]) -> None:
    """Since a kill can fall between such a repair's commit and the closing of its issue."""
    current.seen[_UNRECORDED] = {"review": review, "repairs": [], "trying": trying}
    with current.ledger.database.write() as connection:
        _remember(connection, current)


def _record_leftovers(current: Pass) -> None:
    """The repairs that a killed pass had made, and whose issues it did not live to close."""
    if not (left := current.seen.pop(_UNRECORDED, None)):
        return
    made = left["repairs"]
    if trying := left.get("trying"):
        from hardwon.pulse import repairs

        if action := repairs.recovered(current, left["review"]["pulse_run_id"], trying):
            made = [*made, (*trying["issue"], action)]
    with current.ledger.database.write() as connection:
        if made:
            told = [f"{issue_id}: {action}" for issue_id, *_, action in made]
            summary = "\n".join(["The pass was cut short after it had made these repairs.", *told])
            review_id = records.add_review(connection, status="failed", summary=summary, **left["review"])
            for issue_id, description, evidence, action in made:
                records.report(connection, issue_id, review_id, description, evidence)
                decisions.close_issue(connection, issue_id, action)
        _remember(connection, current)


def _remember(connection: sa.Connection, current: Pass) -> None:
    connection.execute(sa.update(passes).filter_by(id=current.id).values(seen=current.seen))


def _apply_approved(current: Pass) -> dict[str, str]:
    with current.ledger.database.read() as connection:
        waiting = sorted(records.undone(connection).values(), key=lambda one: one["answered_at"] or "")
    outcomes = {}
    for decision in waiting:
        if decision["answer"] == decisions.APPROVE and (edit := records.edit_of(decision)):
            from hardwon.pulse import edits, repairs

            try:
                outcome = repairs.apply_approved(current, decision, edits.Edit(**edit))
                outcomes[decision["issue_id"]] = outcome.action or outcome.remark
            except HardwonError as error:
                outcomes[decision["issue_id"]] = f"It is left for the next pass. {error}"
    return outcomes


def _hold(current: Pass, name: str, due: Due) -> None:
    """A review is filed whole before any repair. One that fails reads the same evidence next time."""
    try:
        review: Review = REVIEWERS[name].review(current, due)
    except HardwonError as error:
        review = Review("", due.why, {}, fault=str(error))
    columns = {"pulse_run_id": current.id, "reviewer_type": name, "evidence": review.evidence}
    review_id, filed = _file(current, review, columns)
    fault, told, in_hand = review.fault, [], set()
    for finding, issue in filed:
        if interrupted.is_set():
            fault = "Interrupted."
        if fault or issue["id"] in in_hand or issue["action_taken"].startswith(decisions.REJECTED):
            continue
        try:
            outcome = _repair(current, finding, issue, columns)
        except HardwonError as error:
            fault = str(error)
            continue
        if outcome.action or outcome.question:
            in_hand.add(issue["id"])
        if outcome.action or outcome.remark:
            told.append(f"{issue['id']}: {outcome.action or outcome.remark}")
    with current.ledger.database.write() as connection:
        summary = "\n".join(filter(None, [fault, review.summary, *told]))
        records.amend_review(connection, review_id, "failed" if fault else "completed", summary)
        if not fault:
            _clear(connection, current, review.cleared, {issue["id"] for _, issue in filed})
            current.seen[name] = review.seen
        current.seen.pop(_UNRECORDED, None)
        _remember(connection, current)
    if interrupted.is_set():
        raise StoppedError("Interrupted.")


def _file(
    current: Pass, review: Review, columns: dict[str, str]
) -> tuple[str, list[tuple[Finding, dict[str, Any]]]]:
    """In one transaction. Gives the review's id, and each finding with its issue as that was before."""
    causes, filed = current.seen.setdefault("causes", {}), []
    with current.ledger.database.read() as connection:
        earlier = (causes.get(finding.cause, "") for finding in review.findings)
        issues = {one["id"]: one for one in records.standing(connection, earlier)}
    for finding in review.findings:
        issue_id = identity.issue_of(current, finding, issues) or records.new_id("PUL")
        causes[finding.cause] = issue_id
        fresh = {"id": issue_id, "status": "open", "evidence": "", "action_taken": ""}
        issue = issues.setdefault(issue_id, fresh | {"description": identity.description_of(finding)})
        filed.append((finding, issue))
    with current.ledger.database.write() as connection:
        status = "failed" if review.fault else "completed"
        review_id = records.add_review(
            connection, status=status, summary=review.fault or review.summary, **columns
        )
        for finding, issue in filed:
            records.report(
                connection, issue["id"], review_id, identity.description_of(finding), finding.evidence
            )
        _remember(connection, current)
    return review_id, filed


def _repair(current: Pass, finding: Finding, issue: dict[str, Any], columns: dict[str, str]) -> "Outcome":
    """Attempts it, and records what came of that."""
    from hardwon.pulse import repairs

    with current.ledger.database.read() as connection:
        decision = records.undone(connection).get(issue["id"])
    if decision and (decision["status"] == "pending" or records.edit_of(decision)):
        return repairs.Outcome()
    if finding.repair and finding.repair.kind in ("consolidate", "curate"):
        about = {"issue": (issue["id"], identity.description_of(finding), finding.evidence)}
        _note_intent(current, columns, repairs.intent(current, finding.repair) | about)
    # The owner's yes to a question with no diff is not asked for again, and holds up no repair.
    outcome = repairs.attempt(current, replace(finding, question="") if decision else finding, issue)
    with current.ledger.database.write() as connection:
        if outcome.remark:
            records.add_remark(connection, issue["id"], outcome.remark)
        if outcome.action:
            decisions.close_issue(connection, issue["id"], outcome.action)
        elif outcome.question and issue["id"] in records.open_ids(connection):
            records.ask(connection, issue["id"], outcome.question)
        current.seen.pop(_UNRECORDED, None)
        _remember(connection, current)
    return outcome


def _clear(connection: sa.Connection, current: Pass, cleared: dict[str, str], reported: set[str]) -> None:
    """An issue that several causes share stays open until the last of them is gone."""
    causes = current.seen.setdefault("causes", {})
    for cause, action in cleared.items():
        issue_id = causes.get(cause)
        if any(other not in cleared for other, issue in causes.items() if issue == issue_id):
            causes.pop(cause, None)
        elif issue_id and issue_id not in reported:
            decisions.close_issue(connection, issue_id, action)
