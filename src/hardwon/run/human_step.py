"""A step that asks a person. The run stops there, and the answer begins its next segment."""

from functools import partial
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Task
from hardwon.errors import InputError, WaitingError
from hardwon.inbox.questions import QUESTION
from hardwon.ledger import outcomes
from hardwon.ledger.journal import guarded
from hardwon.ledger.outcomes import Outcome
from hardwon.ledger.schema import inbox, now
from hardwon.plan.steps import HumanStep
from hardwon.progress import say
from hardwon.run.commit import Work, commit


def run_question(work: Work[HumanStep]) -> Any:
    task, lease = work.task, work.task.run.segment.lease
    if asked := guarded(lease, partial(_answered, task)):
        try:
            commit(work, asked.answer)
            return asked.answer
        except InputError as error:
            say(f"{task.name}: the answer cannot be saved, so the question stands. {error}")
    guarded(lease, partial(_ask, task, is_refused=asked is not None))
    raise WaitingError("It waits for an answer.")


def _answered(task: Task[HumanStep]) -> sa.Row[Any] | None:
    query = sa.select(inbox).filter_by(**task.key.columns()).where(inbox.c.answered.is_not(None))
    with task.run.ledger.database.read() as connection:
        return connection.execute(query).first()


def _ask(task: Task[HumanStep], *, is_refused: bool) -> None:
    """The question is in the inbox once, however often this is called."""
    step, key = task.step, task.key.columns()
    request = {
        "question": step.question,
        "options": step.options,
        "schema": step.validation_schema,
        "is_row": bool(task.plan.table(step.save_to)),
    }
    with task.run.ledger.database.write() as connection:
        task.run.segment.require_live(connection)
        question = connection.scalar(sa.select(inbox.c.id).filter_by(**key))
        if question is None:
            entry = sa.insert(inbox).values(**key, kind=QUESTION, asked=now(), request=request)
            question = connection.scalar(entry.returning(inbox.c.id))
        elif is_refused:
            connection.execute(sa.update(inbox).filter_by(id=question).values(answered=None))
        waiting = Outcome("waiting", details={"question": question})
        outcomes.record(connection, task.key, task.run.segment.number, waiting)
    options = f" ({', '.join(step.options)})" if step.options else ""
    say(f"{task.name}: {step.question}{options} Reply with `hardwon answer {question} VALUE`.")
