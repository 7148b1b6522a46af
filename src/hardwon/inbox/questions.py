"""Questions and calls that a run waits on, and their answers."""

from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.inbox import approvals
from hardwon.inbox.entry import Answered, Entry
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import TASK_KEY, inbox, now, runs, units
from hardwon.tables.declarations import item_name
from hardwon.text.json_schema import Schema, value_of

QUESTION = "question"
_CAN_GO_ON = ~runs.c.cancel_requested & (runs.c.status != "completed")
# Whether a call happened matters even once its run is over. Nothing else that it asked does.
OPEN = (
    sa.select(inbox)
    .join(runs, runs.c.id == inbox.c.run)
    .where(inbox.c.answered.is_(None), _CAN_GO_ON | (inbox.c.kind == approvals.UNCERTAIN))
)


def take_in_orphans(ledger: Ledger) -> None:
    """Calls that a kill or a cancellation cut off are put in the inbox."""
    with ledger.database.read() as connection:
        has_orphans = bool(approvals.orphans(connection, ledger.root))
    if has_orphans:
        with ledger.database.write() as connection:
            for effect in approvals.orphans(connection, ledger.root):
                approvals.ask_whether_done(connection, effect)


def waiting(connection: sa.Connection) -> list[Entry]:
    entries = []
    for row in connection.execute(OPEN.order_by(inbox.c.id)):
        request = row.request
        details = {name: request[name] for name in ("tool", "arguments") if name in request}
        if row.item:
            details["item"] = item_name(row.item)
        asked = (row.id, row.kind, request["question"], request["options"], row.asked)
        entries.append(Entry(*asked, row.step, row.run, row.group_name, details))
    return entries


def answer(ledger: Ledger, named: str, text: str) -> Answered:
    """One answer for an id, several with commas between them, or "all" approvals. All or none is kept."""
    asking: dict[str, bool] = {}
    with ledger.database.write() as connection:
        found = approvals.with_those_released(connection, _named(connection, named.strip()), text)
        if len(found) > 1 and isinstance(value_of(text), dict):
            raise InputError("Edit one call at a time.")
        for asked in found:
            if asked.kind == QUESTION:
                request = asked.request
                value = _accepted(text, request["options"], Schema(request["schema"]), request["is_row"])
            else:
                value = approvals.decide(connection, asked, text)
            connection.execute(sa.update(inbox).filter_by(id=asked.id).values(answered=now(), answer=value))
            asking[asked.run] = bool(connection.scalar(sa.select(_CAN_GO_ON).where(runs.c.id == asked.run)))
    return Answered(runs=asking)


def has_unused_answer(connection: sa.Connection, run_id: str) -> bool:
    """If so, the segment is out of date: on replay that task would only wait again."""
    of_task = (units.c[name] == inbox.c[name] for name in TASK_KEY)
    query = sa.select(inbox.c.id).where(inbox.c.run == run_id, inbox.c.answered.is_not(None))
    return connection.scalar(query.where(*of_task, units.c.status == "waiting").limit(1)) is not None


def _named(connection: sa.Connection, named: str) -> list[sa.Row[Any]]:
    if named == "all":
        if not (found := list(connection.execute(OPEN.where(inbox.c.kind == approvals.APPROVAL)))):
            raise InputError("No call waits for approval.")
        return found
    found = []
    for one in dict.fromkeys(map(str.strip, named.split(","))):
        asked = (
            connection.execute(OPEN.where(inbox.c.id == int(one))).first()
            if one.isdecimal() and len(one) < 19
            else None
        )
        if asked is None:
            raise InputError(f'No question "{one}" is waiting. `hardwon inbox` lists those that are.')
        found.append(asked)
    return found


def _accepted(text: str, options: list[str], schema: Schema, is_row: bool) -> Any:
    if options and text not in options:
        alike = [option for option in options if option.casefold() == text.strip().casefold()]
        if len(alike) != 1:
            raise InputError(f'"{text}" is not one of the options: {", ".join(options)}.')
        text = alike[0]
    value = value_of(text) if schema.violations(text) or is_row else text
    if violations := schema.violations(value):
        raise InputError("The answer does not fit the step's schema: " + "; ".join(violations))
    return value
