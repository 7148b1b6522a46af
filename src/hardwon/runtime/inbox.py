"""Questions that a run waits on, and their answers."""

from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.json_schema import Schema, value_of
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import inbox, now, runs
from hardwon.plan.steps import HumanStep
from hardwon.progress import say
from hardwon.runtime import records
from hardwon.runtime.unit import Unit

_OPEN = (
    sa.select(inbox)
    .join(runs, runs.c.id == inbox.c.run)
    .where(inbox.c.answered.is_(None), ~runs.c.cancel_requested)
)


def ask(unit: Unit[HumanStep], rejected: str | None = None) -> dict[str, Any]:
    """{"answer": ...} once there is one. Until then the question is in the inbox, once, and this is empty."""
    step = unit.step
    with unit.run.ledger.database.write() as connection:
        asked = connection.execute(sa.select(inbox).filter_by(**unit.key)).first()
        if rejected:
            say(f"{unit.name}: the answer cannot be saved, so the question stands. {rejected}")
            connection.execute(sa.update(inbox).filter_by(**unit.key).values(answered=None))
        elif asked and asked.answered:
            return {"answer": asked.answer}
        request = {
            "question": step.question,
            "options": step.options,
            "schema": step.validation_schema,
            "is_row": bool(unit.plan.table(step.save_to)),
        }
        entry = sa.insert(inbox).values(**unit.key, kind="question", asked=now(), request=request)
        question_id = asked.id if asked else connection.scalar(entry.returning(inbox.c.id))
        records.record(connection, unit, "waiting", details={"question": question_id})
    options = f" ({', '.join(step.options)})" if step.options else ""
    say(f"{unit.name}: {step.question}{options} Reply with `hardwon answer {question_id} VALUE`.")
    return {}


def waiting(ledger: Ledger) -> list[dict[str, Any]]:
    with ledger.database.read() as connection:
        return [
            {
                **{name: getattr(row, name) for name in ("id", "kind", "step", "asked")},
                "run_id": row.run,
                "group": row.group_name,
                "question": row.request["question"],
                "options": row.request["options"],
            }
            for row in connection.execute(_OPEN.order_by(inbox.c.id))
        ]


def answer(ledger: Ledger, question_id: str, text: str) -> str:
    """Record the answer, and give the id of the run that waits for it."""
    with ledger.database.write() as connection:
        asked = None
        if question_id.isdecimal() and len(question_id) < 19:
            asked = connection.execute(_OPEN.where(inbox.c.id == int(question_id))).first()
        if asked is None:
            raise InputError(f'No question "{question_id}" is waiting. `hardwon inbox` lists those that are.')
        value = _accepted(
            text, asked.request["options"], Schema(asked.request["schema"]), asked.request["is_row"]
        )
        connection.execute(sa.update(inbox).filter_by(id=asked.id).values(answered=now(), answer=value))
    return str(asked.run)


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
