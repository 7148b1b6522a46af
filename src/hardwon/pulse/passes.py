"""One pass: approved diffs first, then each reviewer that the Gate lets through, then the metrics."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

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
from hardwon.pulse.findings import Due, Pass, Review
from hardwon.pulse.learning import learn_where_due
from hardwon.pulse.reviewers import architecture, drift, strategic, technical
from hardwon.signals import interrupted

CLAIM, _BUSY = "pulse", "Another pass of Pulse is under way in this workspace."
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
        "applied": applied,
        "learned": learned,
        "reviews": sorted(reviews, key=lambda one: list(REVIEWERS).index(one["reviewer_type"])),
        "issues": issues,
        "decisions": pending,
        "metrics": measured,
    }
    with alerts.harmless():
        alert(ledger, told, started)
    return told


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


def _note_intent(current: Pass, review: dict[str, str], made: Sequence[Any], trying: dict[str, Any]) -> None:
    """Before each repair, since a kill can fall between its commit and any record of it."""
    current.seen[_UNRECORDED] = {"review": review, "repairs": made, "trying": trying}
    with current.ledger.database.write() as connection:
        _remember(connection, current)


def _record_leftovers(current: Pass) -> None:
    """The repairs that a killed pass had made, and whose review it did not live to write."""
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


def _apply_approved(current: Pass) -> list[str]:
    with current.ledger.database.read() as connection:
        waiting = sorted(records.undone(connection).values(), key=lambda one: one["answered_at"] or "")
    done = []
    for decision in waiting:
        if decision["answer"] == decisions.APPROVE and (edit := records.edit_of(decision)):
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
        earlier = (current.seen.get("causes", {}).get(finding.cause, "") for finding in review.findings)
        issues = {one["id"]: one for one in records.standing(connection, earlier)}
        asked = records.undone(connection)
    columns = {"pulse_run_id": current.id, "reviewer_type": name, "evidence": review.evidence}
    settled: list[tuple[str, str, str, repairs.Outcome]] = []
    for finding in review.findings:
        issue_id = identity.issue_of(current, finding, issues) or records.new_id("PUL")
        description = identity.description_of(finding)
        fresh = {"description": description, "status": "open", "evidence": "", "action_taken": ""}
        issue = issues.setdefault(issue_id, {"id": issue_id, **fresh})
        decision = asked.get(issue_id)
        # The owner's yes to a question with no diff is not asked for again, and holds up no repair.
        is_waiting = decision and (decision["status"] == "pending" or records.edit_of(decision))
        is_in_hand = any(one.action or one.question for other, *_, one in settled if other == issue_id)
        current.seen["causes"][finding.cause], outcome = issue_id, repairs.Outcome()
        if not (issue["action_taken"].startswith(decisions.REJECTED) or is_waiting or is_in_hand or faults):
            try:
                if finding.repair:
                    made = [(*issue_row, one.action) for *issue_row, one in settled if one.action]
                    about = {"issue": (issue_id, description, finding.evidence)}
                    _note_intent(current, columns, made, repairs.intent(current, finding.repair) | about)
                outcome = repairs.attempt(
                    current, replace(finding, question="") if decision else finding, issue
                )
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
            status="failed" if faults else "completed",
            summary="\n".join(filter(None, [*faults[:1], review.summary, *told])),
            **columns,
        )
        for issue_id, description, evidence, _ in settled:
            records.report(connection, issue_id, review_id, description, evidence)
        for issue_id, *_, outcome in settled:
            if outcome.action:
                decisions.close_issue(connection, issue_id, outcome.action)
            elif outcome.question:
                records.ask(connection, issue_id, outcome.question)
        if not faults:
            _clear(connection, current, review.cleared, {one[0] for one in settled})
            current.seen[name] = review.seen
        current.seen.pop(_UNRECORDED, None)
        _remember(connection, current)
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
            decisions.close_issue(connection, issue_id, action)
