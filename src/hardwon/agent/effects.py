"""Calls that have effects happen at most once: the intent is recorded before one, and its result after.

An effect is "asked" of the owner, then "approved" or "rejected"; "intended"; and then "done", "unknown"
or, if it is known not to have happened, "failed". One that the owner approved is then "asked" again.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Task
from hardwon.errors import (
    HardwonError,
    RefusedError,
    RejectedError,
    StepError,
    TurnedAwayError,
    UncertainError,
    WaitingError,
)
from hardwon.inbox import approvals, once, restored
from hardwon.ledger import runs
from hardwon.ledger.crash import crash_point
from hardwon.ledger.schema import effects, now
from hardwon.ledger.schema import runs as stored_runs
from hardwon.plan.steps import Step
from hardwon.plan.workflow import fingerprint
from hardwon.secrecy import redacted

Result = dict[str, Any]
_URL = re.compile(r"""https?://[^\s'"<>|;&?)]+""")
_COMMANDS = ("shell", "script")


class DoneBeforeError(RefusedError):
    """`once` refuses a call that an earlier run made, word for word, for the same item."""


@dataclass(frozen=True)
class Call:
    """`repeat` tells apart equal calls that are each meant. `schema` is what edited arguments must fit.

    `seen` has the ids of the effects whose results its session has been given.
    """

    tool: str
    arguments: dict[str, Any]
    attempt: int
    has_effects: bool
    schema: dict[str, Any] | None = None
    repeat: int = 0
    seen: Collection[int] = ()

    @property
    def mark(self) -> str:
        return fingerprint([self.tool, self.arguments, self.repeat])


def guarded(task: Task[Step], call: Call, act: Callable[[dict[str, Any]], Result]) -> Result:
    """`act` is given the arguments, which the owner may have edited.

    Its result has "undone" if the call failed and can do no harm by being made again, and "failed" for a
    command that ran and failed. Raises WaitingError when a person must answer first.
    """
    config, database = task.config, task.run.ledger.database
    is_loose = call.tool in _COMMANDS and task.run.workflow.settings.sandbox == "off"
    if task.run.options.test and is_loose and (config.network or config.approves(call.tool)):
        raise RefusedError(f"With the sandbox off, nothing would contain this {call.tool} in a test run.")
    if task.run.options.test or not (
        call.has_effects or config.approves(call.tool) or call.tool in config.once
    ):
        return act(call.arguments)
    with database.write() as connection:
        task.run.segment.require_live(connection)
        effect = _prepared(connection, task, call)
    if isinstance(effect, HardwonError):
        raise effect
    if effect.status == "done":
        again = "This call was made before, so it was not made again. It gave:\n"
        if effect.arguments != call.arguments:
            again = (
                f"This call was made before, with {effect.arguments}, so it was not made again. It gave:\n"
            )
        return {**effect.result, "text": again + effect.result["text"], "reused": True, "effect": effect.id}
    crash_point("after-intent")
    try:
        result: Result = redacted(act(effect.arguments))
    except (UncertainError, StepError) as error:
        if call.tool not in config.safe_to_repeat:
            raise _unknown(task, call, effect, str(error)) from None
        _undo(task, call, effect, str(error))
        raise StepError(str(error)) from None
    except RefusedError as error:
        _undo(task, call, effect, str(error))
        raise
    except TurnedAwayError:
        with database.write() as connection:
            approvals.put_back(connection, effect)
        raise
    crash_point("after-effect")
    if result.get("undone"):
        _undo(task, call, effect, result["text"].removeprefix("Failed: "))
        return result
    is_a_send = call.tool in config.once or config.approves(call.tool)
    if result.get("failed") and is_a_send and _is_risky(task, call):
        raise _unknown(task, call, effect, f"It failed: {result.get('problem') or result['text']}", result)
    if effect.arguments != call.arguments:
        result["text"] = f"The owner changed the arguments to {effect.arguments}.\n{result['text']}"
    _settle(task, effect, result)
    return {**result, "effect": effect.id}


def close(connection: sa.Connection, task: Task[Step], *, only_failed: bool = False) -> None:
    """Once a task has committed, an equal call is a new one. So is a failed command of a failed task.

    One that had the network may have done its work before it failed, so it stays, to be asked about.
    """
    for effect in _earlier(connection, task) if task.is_guarded else ():
        if effect.status not in ("intended", "unknown") and (
            not only_failed or (effect.result or {}).get("failed")
        ):
            closing = sa.update(effects).filter_by(id=effect.id, open=True).values(open=False)
            if effect.status == "done" and not only_failed:
                closing = closing.values(result={**effect.result, "closed": now()})
            elif (
                effect.status == "done"
                and task.config.network
                and effect.tool not in task.config.safe_to_repeat
            ):
                closing = closing.values(open=True, result={**effect.result, "outdated": True})
            connection.execute(closing)
            approvals.withdraw(connection, effect)


def made(connection: sa.Connection, task: Task[Step]) -> list[Any]:
    """The calls that have been made for a task that is about to commit, oldest first."""
    earlier = _earlier(connection, task) if task.is_guarded else ()
    return [one for one in earlier if one.status == "done" and not one.result.get("failed")]


def _prepared(connection: sa.Connection, task: Task[Step], call: Call) -> Any:
    """The effect, done or newly intended, or else the error to raise once this has committed."""
    earlier = _earlier(connection, task)
    for effect in (one for one in earlier if one.status in ("intended", "unknown")):
        if effect.run != task.run.id and runs.is_running(connection, task.run.workflow.root, effect.run):
            return StepError(f"Run {effect.run} is calling {effect.tool} for this item.")
        if effect.tool in task.config.safe_to_repeat:
            approvals.put_back(connection, effect)
            return _prepared(connection, task, call)
        moved = connection.execute(
            sa.update(effects).filter_by(id=effect.id).values(**task.key.columns()).returning(effects)
        )
        return approvals.ask_whether_done(connection, moved.one())
    same = _same(task, call, earlier)
    if same and same.status != "approved":
        return same if same.status == "done" else _held(same)
    keys = once.keys_of(
        call.tool, same.arguments if same else call.arguments, task.config.once.get(call.tool, ())
    )
    rejected = connection.execute(sa.select(effects).filter_by(status="rejected", mark=call.mark)).first()
    if call.tool in _COMMANDS and not task.config.approves(call.tool):
        # The owner was asked only about repeating it. That must not stop tomorrow's run.
        rejected = None
    if taken := once.holder(connection, keys, same and same.id):
        value, holder = taken
        if _was_restored(holder) and holder.id in {one.id for one in earlier} - {*call.seen} and task.item:
            # The draft was lost with the backup, and has been written anew. The item has had its message.
            return next(one for one in earlier if one.id == holder.id)
        if once.is_spent(holder):
            surely = "was" if holder.status == "done" else "may have been"
            refusal = DoneBeforeError if _is_done_for_item(task, call, holder) else RefusedError
            return refusal(
                f"{call.tool} {surely} called for {value} on {holder.time[:10]},"
                " and is never called twice for one."
            )
        rejected = holder
    if rejected and same is None and not task.run.options.redo:
        return _held(rejected)
    hold = restored.hold_of(connection) if _is_risky(task, call) else None
    if same is None:
        for stale in (one for one in earlier if one.status == "asked"):
            approvals.withdraw(connection, stale)
        fresh = {"attempt": call.attempt, "time": now(), "tool": call.tool, "mark": call.mark, "open": True}
        entry = sa.insert(effects).values(
            **task.key.columns(), **fresh, status="asked", arguments=call.arguments
        )
        same = connection.execute(entry.returning(effects)).one()
        doubt = "You rejected it before." if rejected else _doubt(task, call, earlier)
        # The question about a restore shows the call too, and its "retry" is an approval.
        if doubt or (task.config.approves(call.tool) and not hold):
            approvals.ask(connection, same, _form(task, call), doubt)
            return _held(same)
    once.take(connection, keys, same.id)
    intent = sa.update(effects).filter_by(id=same.id).values(status="intended", time=now())
    effect = connection.execute(intent.returning(effects)).one()
    if hold and not approvals.was_asked_under(connection, effect, hold):
        return approvals.ask_whether_sent_since(connection, effect, _form(task, call), hold)
    return effect


def _is_done_for_item(task: Task[Step], call: Call, effect: Any) -> bool:
    if not task.item or effect.status != "done" or effect.result.get("failed"):
        return False
    made = (effect.step, effect.item, effect.tool, effect.arguments)
    return made == (task.step.id, task.item, call.tool, call.arguments)


def _earlier(connection: sa.Connection, task: Task[Step]) -> list[Any]:
    """This task's open effects. An item that is saved once also has those of runs that never saved it.

    It has those of a run that saved it after this one began, too: each took the item for new. Any task
    has those whose commits a restore has lost.
    """
    query = sa.select(effects).filter_by(step=task.step.id, group_name=task.plan.group, item=task.item)
    own = (effects.c.run == task.run.id) & (effects.c.visit == task.visit)
    if not (task.item and task.plan.table(task.step.save_to)):
        still_open = connection.execute(query.where(effects.c.open).order_by(effects.c.id))
        return [
            one
            for one in still_open
            if (one.run, one.visit) == (task.run.id, task.visit) or (one.result or {}).get("restored")
        ]
    own |= (effects.c.run != task.run.id) & effects.c.status.in_(["intended", "unknown", "done", "rejected"])
    began = connection.scalar(sa.select(stored_runs.c.started).filter_by(id=task.run.id))
    found = connection.execute(query.where(own).order_by(effects.c.id))
    return [one for one in found if one.open or (one.result or {}).get("closed", "") >= began]


def _same(task: Task[Step], call: Call, earlier: list[Any]) -> Any:
    """The effect of this very call: as the model worded it, or as the owner's edit left it."""
    standing = [
        one
        for one in reversed(earlier)
        if one.status != "failed"
        and (one.status != "rejected" or one.run == task.run.id)
        and not _is_outdated(one)
    ]
    found = [one for one in standing if one.mark == call.mark]
    if not call.repeat:
        found += [one for one in standing if (one.tool, one.arguments) == (call.tool, call.arguments)]
    return next((one for one in found if one.status == "done"), found[0] if found else None)


def _was_restored(effect: Any) -> bool:
    """Whether it is known from a newer record than the backup which this workspace was restored from."""
    return effect.status == "done" and bool(effect.result.get("restored"))


def _is_outdated(effect: Any) -> bool:
    """Whether it is a command whose result cannot stand for running it now."""
    is_command = effect.status == "done" and effect.tool in _COMMANDS
    return is_command and bool(effect.result.get("outdated") or effect.result.get("restored"))


def _is_risky(task: Task[Step], call: Call) -> bool:
    return call.has_effects and call.tool not in task.config.safe_to_repeat


def _doubt(task: Task[Step], call: Call, earlier: list[Any]) -> str:
    """Why this call may be about to send the same thing twice, if it may."""
    if not _is_risky(task, call):
        return ""
    alike = [one for one in earlier if one.tool == call.tool and one.status in ("done", "rejected")]
    for effect in (one for one in alike if _was_restored(one) and one.id not in call.seen):
        if task.item or (call.tool not in task.config.once and _shared(call, effect)):
            return f"One like it was made on {effect.time[:10]}, after the backup that was restored."
    if call.tool in task.config.once:
        return ""
    for effect in reversed([one for one in alike if one.status == "done"]):
        # Within a session a failed command is routine, unless it is aimed at the same address again.
        shared = _shared(call, effect)
        if any("@" in one or "://" in one for one in shared) or (shared and effect.id not in call.seen):
            if effect.result.get("failed"):
                return "It failed before, and may have done its work all the same."
            break
    for effect in () if call.repeat else alike:
        # A session that starts afresh after a kill has the number of the attempt that was lost.
        if (effect.run, effect.attempt) == (task.run.id, call.attempt) and effect.id in call.seen:
            continue
        for name, value in call.arguments.items():
            if _likeness(value) & _likeness(effect.arguments.get(name)):
                did = "has made this call already" if effect.status == "done" else "had this call rejected"
                return f'An earlier attempt {did}, with a like "{name}".'
    return ""


def _shared(call: Call, effect: Any) -> set[str]:
    pairs = ((value, effect.arguments.get(name)) for name, value in call.arguments.items())
    return {one for value, other in pairs for one in _likeness(value) & _likeness(other)}


def _likeness(value: Any) -> set[str]:
    """A command is one argument, so the addresses and URLs in it count."""
    return {*once.values_in(value), *(_URL.findall(value) if isinstance(value, str) else ())}


def _held(effect: Any) -> HardwonError:
    if effect.status == "rejected":
        return RejectedError(f"The owner rejected the call of {effect.tool}.")
    return WaitingError(f"The call of {effect.tool} waits for approval. See `hardwon inbox`.")


def _settle(task: Task[Step], effect: Any, result: Result) -> None:
    with task.run.ledger.database.write() as connection:
        settled = (
            sa.update(effects).filter_by(id=effect.id).where(effects.c.status.in_(["intended", "unknown"]))
        )
        connection.execute(settled.values(status="done", result=result))
        approvals.withdraw(connection, effect)


def _undo(task: Task[Step], call: Call, effect: Any, why: str) -> None:
    """Frees the call to be made again. Raises WaitingError if the owner approved it: it goes back to them."""
    with task.run.ledger.database.write() as connection:
        if was_approved := approvals.put_back(connection, effect):
            approvals.ask_again(connection, effect, _form(task, call), why)
    if was_approved:
        raise WaitingError(f"The approved call of {effect.tool} failed. See `hardwon inbox`.")


def _unknown(
    task: Task[Step], call: Call, effect: Any, why: str, result: Result | None = None
) -> WaitingError:
    """`result` is what the task gets if the owner says that the call happened."""
    with task.run.ledger.database.write() as connection:
        connection.execute(
            sa.update(effects).filter_by(id=effect.id, status="intended").values(result=result)
        )
        return approvals.ask_whether_done(connection, effect, why, _form(task, call))


def _form(task: Task[Step], call: Call) -> approvals.Form:
    return {"schema": call.schema, "once": task.config.once.get(call.tool, [])}
