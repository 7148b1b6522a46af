"""What the owner is asked about a call: whether it may be made, or whether it happened."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError, WaitingError
from hardwon.inbox import once
from hardwon.ledger import runs
from hardwon.ledger.schema import TASK_KEY, effects, inbox, now
from hardwon.secrecy import redacted
from hardwon.text.json_schema import Schema, value_of

APPROVAL, UNCERTAIN = "approval", "uncertain"
_OPTIONS = {APPROVAL: ["approve", "reject"], UNCERTAIN: ["happened", "retry", "reject"]}
_ALSO = {APPROVAL: {"yes": "approve", "no": "reject"}, UNCERTAIN: {"done": "happened", "sent": "happened"}}


def ask(
    connection: sa.Connection, effect: Any, schema: dict[str, Any] | None, names: list[str], doubt: str
) -> None:
    _put(connection, APPROVAL, effect, f"Call {effect.tool}? {doubt}".strip(), schema=schema, once=names)


def ask_whether_done(
    connection: sa.Connection, effect: Any, why: str = "The run stopped during it."
) -> WaitingError:
    unknown = sa.update(effects).filter_by(id=effect.id, status="intended").values(status="unknown")
    if connection.execute(unknown).rowcount:
        _put(connection, UNCERTAIN, effect, f"Did this call of {effect.tool} happen? {redacted(why)}")
    else:
        connection.execute(
            _amend(connection, effect).values({name: getattr(effect, name) for name in TASK_KEY})
        )
    return WaitingError(f"It is not known whether the call of {effect.tool} happened. See `hardwon inbox`.")


def orphans(connection: sa.Connection, root: Path) -> list[Any]:
    """The calls that were under way when their run stopped."""
    intended = connection.execute(sa.select(effects).filter_by(status="intended")).all()
    return [effect for effect in intended if not runs.is_running(connection, root, effect.run)]


def withdraw(connection: sa.Connection, effect: Any) -> None:
    connection.execute(_amend(connection, effect).values(answered=now(), answer="withdrawn"))
    connection.execute(sa.update(effects).filter_by(id=effect.id, status="asked").values(status="failed"))


def decide(connection: sa.Connection, asked: Any, text: str) -> Any:
    """Gives the answer as it is kept. A JSON object approves the call with those arguments changed."""
    effect = connection.execute(sa.select(effects).filter_by(id=asked.request["effect"])).one()
    word, edits = text.strip().casefold(), value_of(text.strip().removeprefix("edit").strip())
    word, is_edit = _ALSO[asked.kind].get(word, word), asked.kind == APPROVAL and isinstance(edits, dict)
    if word not in _OPTIONS[asked.kind] and not is_edit:
        also = ", or a JSON object of the arguments to change" if asked.kind == APPROVAL else ""
        raise InputError(f'"{text:.100}" is not one of the options: {", ".join(_OPTIONS[asked.kind])}{also}.')
    arguments = effect.arguments | edits if is_edit else effect.arguments
    keys = once.keys_of(effect.tool, arguments, asked.request.get("once", ()))
    taken, outcome = once.holder(connection, keys, effect.id), dict[str, Any](status="approved")
    if is_edit:
        _check_edit(asked.request["schema"], effect, arguments, taken)
    if word == "happened":
        outcome = {
            "status": "done",
            "result": {"text": "It happened, as the owner has confirmed. Its result is lost."},
        }
    elif word == "reject":
        outcome = {"status": "rejected"}
        if asked.kind == UNCERTAIN:
            outcome["result"] = {"text": "It is not known whether it happened."}
        # A rejection holds for these values however the call is worded next time.
        once.remember(connection, keys, effect.id)
    elif word == "retry":
        # Its own run may never go on, and whichever makes the call takes the values again.
        once.release(connection, effect.id)
    connection.execute(sa.update(effects).filter_by(id=effect.id).values(**outcome, arguments=arguments))
    return arguments if is_edit else word


def _check_edit(schema: dict[str, Any] | None, effect: Any, arguments: dict[str, Any], taken: Any) -> None:
    if schema is None:
        raise InputError(f"{effect.tool} has no arguments to edit. Approve it, or reject it.")
    form = Schema(schema)
    unknown = [
        name for name in arguments if name not in effect.arguments and form.fields and name not in form.fields
    ]
    if faults := [f'it has no argument "{name}"' for name in unknown] or (
        [] if form.faults() else form.violations(arguments)
    ):
        raise InputError(f"The arguments do not fit {effect.tool}: {'; '.join(faults)}. It still waits.")
    if taken and once.is_spent(taken[1]):
        raise InputError(f"{effect.tool} has been called for {taken[0]} already. It still waits.")


def _put(connection: sa.Connection, kind: str, effect: Any, question: str, **more: Any) -> None:
    request = {"effect": effect.id, "tool": effect.tool, "arguments": effect.arguments, **more}
    request |= {"question": question, "options": _OPTIONS[kind]}
    task = {name: getattr(effect, name) for name in TASK_KEY}
    connection.execute(sa.insert(inbox).values(**task, kind=kind, asked=now(), request=request))


def _amend(connection: sa.Connection, effect: Any) -> sa.Update:
    """Its open row of the inbox, in whichever run. PostgreSQL cannot look into JSON that has a NUL."""
    task = {name: getattr(effect, name) for name in ("group_name", "step", "item")}
    asked = connection.execute(sa.select(inbox.c.id, inbox.c.request).filter_by(**task, answered=None))
    ids = [one.id for one in asked if one.request.get("effect") == effect.id]
    return sa.update(inbox).where(inbox.c.id.in_(ids))
