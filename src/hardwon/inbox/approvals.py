"""What the owner is asked about a call: whether it may be made, or whether it happened."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError, WaitingError
from hardwon.inbox import once, restored
from hardwon.ledger import runs
from hardwon.ledger.schema import TASK_KEY, effects, inbox, now
from hardwon.secrecy import redacted
from hardwon.text.json_schema import Schema, value_of

APPROVAL, UNCERTAIN = "approval", "uncertain"
RELEASE = "release"
FAILED = "You approved it, and it failed"
# What an edit of a call must keep to: the "schema" of its arguments, and those that "once" names.
Form = dict[str, Any]
_LONGEST_ERROR = 1500
_OPTIONS = {APPROVAL: ["approve", "reject"], UNCERTAIN: ["happened", "retry", "reject"]}
_ALSO = {APPROVAL: {"yes": "approve", "no": "reject"}, UNCERTAIN: {"done": "happened", "sent": "happened"}}


def ask(connection: sa.Connection, effect: Any, form: Form, doubt: str) -> None:
    _put(connection, APPROVAL, effect, f"Call {effect.tool}? {doubt}".strip(), **form)


def ask_again(connection: sa.Connection, effect: Any, form: Form, error: str) -> None:
    """For an approved call that failed. It has the owner's edits."""
    connection.execute(sa.update(effects).filter_by(id=effect.id).values(status="asked"))
    ask(connection, effect, form, f"{FAILED}: {_quoted(error)}")


def ask_whether_done(
    connection: sa.Connection, effect: Any, why: str = "The run stopped during it.", form: Form | None = None
) -> WaitingError:
    unknown = sa.update(effects).filter_by(id=effect.id, status="intended").values(status="unknown")
    if connection.execute(unknown).rowcount:
        _put(
            connection,
            UNCERTAIN,
            effect,
            f"Did this call of {effect.tool} happen? {_quoted(why)}",
            **form or {},
        )
    else:
        connection.execute(
            _amend(connection, effect).values({name: getattr(effect, name) for name in TASK_KEY})
        )
    return WaitingError(f"It is not known whether the call of {effect.tool} happened. See `hardwon inbox`.")


def ask_whether_sent_since(
    connection: sa.Connection, effect: Any, form: Form, hold: restored.Hold
) -> WaitingError:
    since = hold.since[:16].replace("T", " ")
    why = (
        f"This workspace was restored, and has no record of calls after {since} UTC."
        f' "{RELEASE}" says that none of the calls still to come was made then, and ends these questions.'
    )
    held = {"hold": hold.began, "options": [*_OPTIONS[UNCERTAIN], RELEASE]}
    return ask_whether_done(connection, effect, why, form | held)


def was_asked_under(connection: sa.Connection, effect: Any, hold: restored.Hold) -> bool:
    return any(one.request.get("hold") == hold.began for one in requests_of(connection, effect))


def requests_of(connection: sa.Connection, effect: Any, **conditions: Any) -> list[Any]:
    """Its rows of the inbox, oldest first, in whichever run. PostgreSQL cannot look into JSON with a NUL."""
    task = {name: getattr(effect, name) for name in ("group_name", "step", "item")}
    asked = connection.execute(sa.select(inbox).filter_by(**task, **conditions).order_by(inbox.c.id))
    return [one for one in asked if one.request.get("effect") == effect.id]


def as_proposed(connection: sa.Connection, effect: Any) -> dict[str, Any]:
    """Its arguments before any edit of the owner's."""
    if "proposed" in (effect.result or {}):
        return dict(effect.result["proposed"])
    asked = requests_of(connection, effect)
    return dict(asked[0].request["arguments"] if asked else effect.arguments)


def put_back(connection: sa.Connection, effect: Any) -> bool:
    """For a call that may be made again. Says whether the owner had approved it, which still holds."""
    withdraw(connection, effect)
    once.release(connection, effect.id)
    answers = (one.answer for one in requests_of(connection, effect))
    is_approved = any(isinstance(answer, dict) or answer in ("approve", "retry") for answer in answers)
    state = {"status": "approved" if is_approved else "failed", "result": None}
    connection.execute(sa.update(effects).filter_by(id=effect.id).values(state))
    return is_approved


def with_those_released(connection: sa.Connection, named: list[Any], text: str) -> list[Any]:
    """The answer that ends the hold after a restore is the answer to every call that it holds."""
    if text.strip().casefold() != RELEASE or not all("hold" in one.request for one in named):
        return named
    waiting = connection.execute(sa.select(inbox).filter_by(kind=UNCERTAIN, answered=None))
    return [one for one in waiting if "hold" in one.request]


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
    word, is_edit = _ALSO[asked.kind].get(word, word), isinstance(edits, dict)
    if word not in asked.request["options"] and not is_edit:
        also = ", or a JSON object of the arguments to change" if asked.request.get("schema") else ""
        raise InputError(
            f'"{text:.100}" is not one of the options: {", ".join(asked.request["options"])}{also}.'
        )
    if word == RELEASE:
        restored.release(connection)
        put_back(connection, effect)
        return word
    arguments = effect.arguments | edits if is_edit else effect.arguments
    keys = once.keys_of(effect.tool, arguments, asked.request.get("once") or ())
    taken, outcome = once.holder(connection, keys, effect.id), dict[str, Any](status="approved")
    if is_edit:
        _check_edit(asked.request.get("schema"), effect, arguments, taken)
    if word == "happened":
        confirmed = {"text": "It happened, as the owner has confirmed. Its result is lost."}
        outcome = {"status": "done", "result": confirmed | (effect.result or {})}
    elif word == "reject":
        outcome = {"status": "rejected"}
        if asked.kind == UNCERTAIN:
            outcome["result"] = {"text": "It is not known whether it happened."}
        # A rejection holds for these values however the call is worded next time.
        once.remember(connection, keys, effect.id)
    elif asked.kind == UNCERTAIN:
        outcome["result"] = None
        # Its own run may never go on, and whichever makes the call takes the values again.
        once.release(connection, effect.id)
    connection.execute(sa.update(effects).filter_by(id=effect.id).values(**outcome, arguments=arguments))
    return arguments if is_edit else word


def _check_edit(schema: dict[str, Any] | None, effect: Any, arguments: dict[str, Any], taken: Any) -> None:
    if schema is None:
        raise InputError(f"{effect.tool} cannot be edited here. Answer with one of its options.")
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
    request = {"effect": effect.id, "tool": effect.tool, "arguments": effect.arguments}
    request |= {"question": question, "options": _OPTIONS[kind], **more}
    task = {name: getattr(effect, name) for name in TASK_KEY}
    connection.execute(sa.insert(inbox).values(**task, kind=kind, asked=now(), request=request))


def _amend(connection: sa.Connection, effect: Any) -> sa.Update:
    """Its open row of the inbox."""
    ids = [one.id for one in requests_of(connection, effect, answered=None)]
    return sa.update(inbox).where(inbox.c.id.in_(ids))


def _quoted(error: str) -> str:
    """The start says what failed, and the end of a command's output says why."""
    text, half = str(redacted(error)).strip(), _LONGEST_ERROR // 2
    return text if len(text) <= _LONGEST_ERROR else f"{text[:half]} [...] {text[-half:]}"
