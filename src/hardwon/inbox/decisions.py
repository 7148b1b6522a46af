"""What Pulse has asked the owner about its issues. These are rows of its public table, `pulse_decisions`."""

import json
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.inbox.entry import Answered, Entry
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import to_json
from hardwon.ledger.schema import Prose, now, pulse_decisions, pulse_issues

APPROVE, REJECT, _WITHDRAWN = "approve", "reject", "withdrawn"
REJECTED = "Rejected by the owner"
# The words that options written by older programs use for a no.
_NO = {REJECT, "rejected", "no", "decline", "deny", "dismiss"}


def waiting(connection: sa.Connection) -> list[Entry]:
    """Oldest first."""
    return [
        Entry(
            one["id"],
            "decision",
            one["question"],
            [option["id"] for option in one["options"]],
            one["created_at"],
            details={
                "issue_id": one["issue_id"],
                "files": files_of(one),
                "titles": {option["id"]: option.get("title") or option["id"] for option in one["options"]},
            },
        )
        for one in reversed(select(connection, pulse_decisions.c.status == "pending"))
    ]


def answer(ledger: Ledger, name: str, text: str) -> Answered:
    """A rejection closes the issue. An approved diff is Pulse's to apply."""
    with ledger.database.write() as connection:
        return Answered(_decide(connection, name, text))


def find(connection: sa.Connection, name: str) -> dict[str, Any] | None:
    """By its id, or by the id of the issue that waits on it."""
    columns = pulse_decisions.c
    found = select(connection, is_named(columns.id, name)) or select(
        connection, is_named(columns.issue_id, name), columns.status == "pending"
    )
    return min(found, key=lambda one: one["id"] != name.strip(), default=None)


def _decide(connection: sa.Connection, name: str, answer: str) -> dict[str, Any]:
    decision = find(connection, name)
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
        close_issue(connection, issue_id, f'{REJECTED}, who answered "{choice}" to: {decision["question"]}')
    status = connection.scalar(sa.select(pulse_issues.c.status).filter_by(id=issue_id))
    return {**(find(connection, decision["id"]) or {}), "issue_status": status}


def close_issue(connection: sa.Connection, issue_id: str, action: str, applied: str = "") -> None:
    """Whatever the owner was asked about it needs no answer now. `applied` is the decision that closes it."""
    spend(connection, issue_id, applied)
    closing = sa.update(pulse_issues).values(status="closed", action_taken=action, updated_at=now())
    connection.execute(closing.filter_by(id=issue_id, status="open"))


def files_of(decision: dict[str, Any]) -> list[dict[str, str]]:
    return list(approval_in(decision).get("files", ()))


def approval_in(decision: dict[str, Any]) -> dict[str, Any]:
    return next((option for option in decision["options"] if option["id"] == APPROVE), {})


def select(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[dict[str, Any]]:
    query = sa.select(pulse_decisions).order_by(pulse_decisions.c.created_at.desc(), pulse_decisions.c.id)
    found = connection.execute(query.where(*conditions)).mappings()
    return [{**row, "options": json.loads(row["options"])} for row in found]


def is_named(column: sa.ColumnElement[str], name: str) -> sa.ColumnElement[bool]:
    """In either case, since ids that older programs wrote are not all in capitals."""
    return sa.func.upper(column) == sa.func.upper(sa.literal(name.strip(), Prose))


def spend(connection: sa.Connection, issue_id: str, applied: str = "") -> None:
    """An approval holds once: not for the same issue when it comes back.

    One whose diff was not applied is withdrawn, so that "approve" always stands for a change.
    """
    for decision in select(connection, pulse_decisions.c.issue_id == issue_id):
        _answer(connection, decision["id"], _WITHDRAWN)
        spent = [{**one, "spent": True} if one["id"] == APPROVE else one for one in decision["options"]]
        values = {"options": to_json(spent)}
        if waits_to_apply(decision) and decision["id"] != applied:
            values["answer"] = _WITHDRAWN
        connection.execute(sa.update(pulse_decisions).filter_by(id=decision["id"]).values(values))


def waits_to_apply(decision: dict[str, Any]) -> bool:
    approval = approval_in(decision)
    return decision["answer"] == APPROVE and bool(approval.get("edit")) and not approval.get("spent")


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
