"""Pulse's three tables: reviews, issues and decisions."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError, did_you_mean
from hardwon.inbox.decisions import APPROVE, REJECT, REJECTED, approval_in, is_named, select, spend
from hardwon.ledger.rows import to_json
from hardwon.ledger.schema import Prose, now, pulse_decisions, pulse_issues, pulse_reviews

_EVIDENCE_KEPT, _EARLIER = 8_000, "\n\nEarlier:\n"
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
    found = _issues(connection, is_named(pulse_issues.c.id, name))
    return min(found, key=lambda one: one["id"] != name.strip(), default=None)


def decisions(connection: sa.Connection, status: str | None = None) -> list[dict[str, Any]]:
    return select(connection, _has_status(pulse_decisions, status, "pending", "answered"))


def undone(connection: sa.Connection) -> dict[str, dict[str, Any]]:
    """For each open issue, its latest decision, if that waits for an answer or to be acted on."""
    still_open = pulse_decisions.c.issue_id.in_(sa.select(pulse_issues.c.id).filter_by(status="open"))
    latest = {one["issue_id"]: one for one in reversed(select(connection, still_open))}
    return {issue: one for issue, one in latest.items() if not approval_in(one).get("spent")}


def edit_of(decision: dict[str, Any]) -> dict[str, Any] | None:
    return approval_in(decision).get("edit")


def add_review(connection: sa.Connection, **columns: str) -> str:
    review_id = new_id("REV")
    connection.execute(sa.insert(pulse_reviews).values(id=review_id, created_at=now(), **columns))
    return review_id


def amend_review(connection: sa.Connection, review_id: str, status: str, summary: str) -> None:
    connection.execute(
        sa.update(pulse_reviews).filter_by(id=review_id).values(status=status, summary=summary)
    )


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
    both = earlier if earlier.startswith(evidence) else evidence + _EARLIER + earlier
    connection.execute(sa.update(pulse_issues).filter_by(id=issue_id).values(evidence=both, updated_at=now()))


def add_remark(connection: sa.Connection, issue_id: str, remark: str) -> None:
    """After the latest evidence."""
    known = connection.scalar(sa.select(pulse_issues.c.evidence).filter_by(id=issue_id)) or ""
    latest, divider, earlier = known.partition(_EARLIER)
    both = f"{latest}\n{remark}".strip() + divider + earlier
    connection.execute(sa.update(pulse_issues).filter_by(id=issue_id).values(evidence=both, updated_at=now()))


def ask(connection: sa.Connection, issue_id: str, question: Question) -> None:
    spend(connection, issue_id)
    carried = {"edit": question.edit, "files": question.files} if question.edit else {}
    options = [
        {"id": APPROVE, "title": "Apply it" if question.edit else "Yes, keep it open", **carried},
        {"id": REJECT, "title": "No, close it"},
    ]
    asked = {"question": question.text, "options": to_json(options), "created_at": now()}
    entry = sa.insert(pulse_decisions).values(id=new_id("DEC"), issue_id=issue_id, status="pending")
    connection.execute(entry.values(**asked))


def _issues(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[dict[str, Any]]:
    query = sa.select(pulse_issues).order_by(pulse_issues.c.updated_at.desc(), pulse_issues.c.id)
    return [dict(row) for row in connection.execute(query.where(*conditions)).mappings()]


def _has_status(table: sa.Table, status: str | None, *known: str) -> sa.ColumnElement[bool]:
    if status and status not in known:
        raise InputError(f'There is no status "{status}".' + did_you_mean(status, known))
    return table.c.status == status if status else sa.true()
