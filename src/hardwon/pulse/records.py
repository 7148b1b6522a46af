"""Pulse's three tables: reviews, issues and decisions."""

import json
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError, did_you_mean
from hardwon.ledger.rows import to_json
from hardwon.ledger.schema import Prose, now, pulse_decisions, pulse_issues, pulse_reviews

APPROVE, REJECT = "approve", "reject"
REJECTED = "Rejected by the owner"
# The words that options written by older programs use for a no.
_NO = {REJECT, "rejected", "no", "decline", "deny", "dismiss"}
_EVIDENCE_KEPT = 8_000
_LARGEST_LIMIT = 2**31 - 1


@dataclass(frozen=True)
class Question:
    """`edit` is what an approval applies, and `files` its diff."""

    text: str
    edit: dict[str, Any] | None = None
    files: list[dict[str, str]] = field(default_factory=list)


def new_id(prefix: str) -> str:
    return f"{prefix}-{secrets.token_hex(4).upper()}"


def limited(query: sa.Select[Any], limit: int | None) -> sa.Select[Any]:
    if limit is not None and limit < 0:
        raise InputError(f"The limit cannot be negative, and is {limit}.")
    return query if limit is None else query.limit(min(limit, _LARGEST_LIMIT))


def reviews(connection: sa.Connection, limit: int | None = None, **equal: str) -> list[dict[str, Any]]:
    query = sa.select(pulse_reviews).order_by(pulse_reviews.c.created_at.desc(), pulse_reviews.c.id)
    return [dict(row) for row in connection.execute(limited(query.filter_by(**equal), limit)).mappings()]


def issues(connection: sa.Connection, status: str | None = None) -> list[dict[str, Any]]:
    return _issues(connection, _has_status(pulse_issues, status, "open", "closed"))


def issues_since(connection: sa.Connection, time: str) -> list[dict[str, Any]]:
    return _issues(connection, pulse_issues.c.updated_at >= time)


def standing(connection: sa.Connection, also: Iterable[str] = ()) -> list[dict[str, Any]]:
    """The issues that a finding may repeat: the open, the rejected, and those with these ids."""
    columns = pulse_issues.c
    is_rejected = sa.func.substr(columns.action_taken, 1, len(REJECTED)) == REJECTED
    named = columns.id.in_([sa.literal(name, Prose) for name in set(also)])
    return _issues(connection, (columns.status == "open") | is_rejected | named)


def open_ids(connection: sa.Connection) -> set[str]:
    return set(connection.scalars(sa.select(pulse_issues.c.id).filter_by(status="open")))


def closing_times(connection: sa.Connection) -> dict[str, str]:
    query = sa.select(pulse_issues.c.id, pulse_issues.c.updated_at).filter_by(status="closed")
    return {row.id: row.updated_at for row in connection.execute(query)}


def find_issue(connection: sa.Connection, name: str) -> dict[str, Any] | None:
    found = _issues(connection, _is_named(pulse_issues.c.id, name))
    return min(found, key=lambda one: one["id"] != name.strip(), default=None)


def decisions(connection: sa.Connection, status: str | None = None) -> list[dict[str, Any]]:
    return _decisions(connection, _has_status(pulse_decisions, status, "pending", "answered"))


def undone(connection: sa.Connection) -> dict[str, dict[str, Any]]:
    """For each open issue, its latest decision, if that waits for an answer or to be acted on."""
    still_open = pulse_decisions.c.issue_id.in_(sa.select(pulse_issues.c.id).filter_by(status="open"))
    latest = {one["issue_id"]: one for one in reversed(_decisions(connection, still_open))}
    return {issue: one for issue, one in latest.items() if not _approval(one).get("spent")}


def edit_of(decision: dict[str, Any]) -> dict[str, Any] | None:
    return _approval(decision).get("edit")


def files_of(decision: dict[str, Any]) -> list[dict[str, str]]:
    return list(_approval(decision).get("files", ()))


def add_review(connection: sa.Connection, **columns: str) -> str:
    review_id = new_id("REV")
    connection.execute(sa.insert(pulse_reviews).values(id=review_id, created_at=now(), **columns))
    return review_id


def report(connection: sa.Connection, issue_id: str, review_id: str, description: str, evidence: str) -> None:
    """Open an issue, or put new evidence on top of an earlier one's. It reopens, unless it was rejected."""
    known = connection.execute(sa.select(pulse_issues).filter_by(id=issue_id)).first()
    if known is None:
        fresh = {"review_id": review_id, "description": description, "evidence": evidence}
        times = {"created_at": now(), "updated_at": now()}
        entry = sa.insert(pulse_issues).values(id=issue_id, status="open", action_taken="")
        connection.execute(entry.values(**fresh, **times))
        return
    if description != known.description:
        evidence = f"{description}\n{evidence}"
    if known.status == "closed" and not known.action_taken.startswith(REJECTED):
        evidence += f"\nIt came back after this: {known.action_taken}"
        connection.execute(
            sa.update(pulse_issues).filter_by(id=issue_id).values(status="open", action_taken="")
        )
    add_evidence(connection, issue_id, evidence)


def add_evidence(connection: sa.Connection, issue_id: str, evidence: str) -> None:
    earlier = connection.scalar(sa.select(pulse_issues.c.evidence).filter_by(id=issue_id)) or ""
    if len(earlier) > _EVIDENCE_KEPT:
        earlier = earlier[:_EVIDENCE_KEPT] + "\n(Older evidence is in the reviews.)"
    both = earlier if earlier.startswith(evidence) else f"{evidence}\n\nEarlier:\n{earlier}"
    connection.execute(sa.update(pulse_issues).filter_by(id=issue_id).values(evidence=both, updated_at=now()))


def close(connection: sa.Connection, issue_id: str, action: str) -> None:
    """Whatever the owner was asked about it needs no answer now."""
    _spend(connection, issue_id)
    closing = sa.update(pulse_issues).values(status="closed", action_taken=action, updated_at=now())
    connection.execute(closing.filter_by(id=issue_id, status="open"))


def ask(connection: sa.Connection, issue_id: str, question: Question) -> None:
    _spend(connection, issue_id)
    carried = {"edit": question.edit, "files": question.files} if question.edit else {}
    options = [
        {"id": APPROVE, "title": "Apply it" if question.edit else "Yes, keep it open", **carried},
        {"id": REJECT, "title": "No, close it"},
    ]
    asked = {"question": question.text, "options": to_json(options), "created_at": now()}
    entry = sa.insert(pulse_decisions).values(id=new_id("DEC"), issue_id=issue_id, status="pending")
    connection.execute(entry.values(**asked))


def find_decision(connection: sa.Connection, name: str) -> dict[str, Any] | None:
    """By its id, or by the id of the issue that waits on it."""
    columns = pulse_decisions.c
    found = _decisions(connection, _is_named(columns.id, name)) or _decisions(
        connection, _is_named(columns.issue_id, name), columns.status == "pending"
    )
    return min(found, key=lambda one: one["id"] != name.strip(), default=None)


def decide(connection: sa.Connection, name: str, answer: str) -> dict[str, Any]:
    decision = find_decision(connection, name)
    if decision is None:
        raise InputError(f'There is no decision "{name}". `hardwon pulse decisions` lists them.')
    if decision["status"] != "pending":
        raise InputError(f'Decision {decision["id"]} was answered already: "{decision["answer"]}".')
    choice, issue_id = _chosen(decision["options"], answer), decision["issue_id"]
    _answer(connection, decision["id"], choice)
    others_wait = connection.scalar(
        sa.select(pulse_decisions.c.id).filter_by(issue_id=issue_id, status="pending").limit(1)
    )
    if choice.casefold() in _NO and not others_wait:
        close(connection, issue_id, f'{REJECTED}, who answered "{choice}" to: {decision["question"]}')
    status = connection.scalar(sa.select(pulse_issues.c.status).filter_by(id=issue_id))
    return {**(find_decision(connection, decision["id"]) or {}), "issue_status": status}


def _chosen(options: list[dict[str, Any]], answer: str) -> str:
    given = answer.strip().casefold()
    for word in (given, {"yes": APPROVE, "no": REJECT}.get(given)):
        for option in options:
            if word in (str(option["id"]).casefold(), str(option.get("title")).casefold()):
                return str(option["id"])
    if options or not given:
        named = ", ".join(str(option["id"]) for option in options) or "any text"
        raise InputError(f'"{answer}" is not one of the options: {named}.')
    return answer.strip()


def _answer(connection: sa.Connection, decision_id: str, answer: str) -> None:
    answered = sa.update(pulse_decisions).values(status="answered", answer=answer, answered_at=now())
    connection.execute(answered.filter_by(id=decision_id, status="pending"))


def _spend(connection: sa.Connection, issue_id: str) -> None:
    """An approval holds once: not for the same issue when it comes back."""
    for decision in connection.execute(sa.select(pulse_decisions).filter_by(issue_id=issue_id)).all():
        _answer(connection, decision.id, "withdrawn")
        options = json.loads(decision.options)
        spent = [{**one, "spent": True} if one["id"] == APPROVE else one for one in options]
        connection.execute(
            sa.update(pulse_decisions).filter_by(id=decision.id).values(options=to_json(spent))
        )


def _approval(decision: dict[str, Any]) -> dict[str, Any]:
    return next((option for option in decision["options"] if option["id"] == APPROVE), {})


def _issues(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[dict[str, Any]]:
    query = sa.select(pulse_issues).order_by(pulse_issues.c.updated_at.desc(), pulse_issues.c.id)
    return [dict(row) for row in connection.execute(query.where(*conditions)).mappings()]


def _decisions(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[dict[str, Any]]:
    query = sa.select(pulse_decisions).order_by(pulse_decisions.c.created_at.desc(), pulse_decisions.c.id)
    found = connection.execute(query.where(*conditions)).mappings()
    return [{**row, "options": json.loads(row["options"])} for row in found]


def _is_named(column: sa.ColumnElement[str], name: str) -> sa.ColumnElement[bool]:
    """In either case, since ids that older programs wrote are not all in capitals."""
    return sa.func.upper(column) == sa.func.upper(sa.literal(name.strip(), Prose))


def _has_status(table: sa.Table, status: str | None, *known: str) -> sa.ColumnElement[bool]:
    if status and status not in known:
        raise InputError(f'There is no status "{status}".' + did_you_mean(status, known))
    return table.c.status == status if status else sa.true()
