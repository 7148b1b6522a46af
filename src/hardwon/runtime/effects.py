"""Calls that have effects happen at most once: the intent is recorded before one, and its result after.

An effect is "asked" of the owner, then "approved" or "rejected"; "intended"; and then "done", "unknown"
or, if it is known not to have happened, "failed".
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from hardwon.errors import HardwonError, RefusedError
from hardwon.ledger.crash import crash_point
from hardwon.ledger.schema import effects, now
from hardwon.plan.steps import Step
from hardwon.plan.workflow import fingerprint
from hardwon.runtime import approvals, once, runs
from hardwon.runtime.unit import RejectedError, StepError, UncertainError, Unit, WaitingError
from hardwon.secrecy import redacted

Result = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """`repeat` tells apart equal calls that are each meant. `schema` is what edited arguments must fit."""

    tool: str
    arguments: dict[str, Any]
    attempt: int
    has_effects: bool
    schema: dict[str, Any] | None = None
    repeat: int = 0

    @property
    def mark(self) -> str:
        return fingerprint([self.tool, self.arguments, self.repeat])


def guarded(unit: Unit[Step], call: Call, act: Callable[[dict[str, Any]], Result]) -> Result:
    """`act` is given the arguments, which the owner may have edited.

    Its result has "undone" if the call is known not to have happened, and "failed" for a command that
    ran and failed. Raises WaitingError when a person must answer first.
    """
    config, database = unit.config, unit.run.ledger.database
    if unit.run.options.test or not (
        call.has_effects or config.approves(call.tool) or call.tool in config.once
    ):
        return act(call.arguments)
    with database.write() as connection:
        runs.require_live(connection, unit.run)
        effect = _prepared(connection, unit, call)
    if isinstance(effect, HardwonError):
        raise effect
    if effect.status == "done":
        again = "This call was made before, so it was not made again. It gave:\n"
        return {**effect.result, "text": again + effect.result["text"], "reused": True}
    crash_point("after-intent")
    try:
        result: Result = redacted(act(effect.arguments))
    except (UncertainError, StepError) as error:
        with database.write() as connection:
            waiting = approvals.ask_whether_done(connection, effect, str(error))
        raise waiting from None
    except RefusedError:
        _settle(unit, effect, {"text": "", "undone": True})
        raise
    crash_point("after-effect")
    if effect.arguments != call.arguments:
        result["text"] = f"The owner changed the arguments to {effect.arguments}.\n{result['text']}"
    _settle(unit, effect, result)
    return result


def close(connection: sa.Connection, unit: Unit[Step], *, only_failed: bool = False) -> None:
    """Once a unit has committed, an equal call is a new one. So is a failed command of a failed unit."""
    for effect in _earlier(connection, unit) if unit.is_guarded else ():
        if effect.status not in ("intended", "unknown") and (
            not only_failed or (effect.result or {}).get("failed")
        ):
            connection.execute(sa.update(effects).filter_by(id=effect.id).values(open=False))
            approvals.withdraw(connection, effect)


def _prepared(connection: sa.Connection, unit: Unit[Step], call: Call) -> Any:
    """The effect, done or newly intended, or else the error to raise once this has committed."""
    earlier = _earlier(connection, unit)
    for effect in (one for one in earlier if one.status in ("intended", "unknown")):
        if effect.run != unit.run.id and runs.is_running(connection, unit.run.workflow.root, effect.run):
            return StepError(f"Run {effect.run} is calling {effect.tool} for this item.")
        moved = connection.execute(
            sa.update(effects).filter_by(id=effect.id).values(**unit.key).returning(effects)
        )
        return approvals.ask_whether_done(connection, moved.one())
    same = next((one for one in reversed(earlier) if one.mark == call.mark and one.status != "failed"), None)
    if same and same.status != "approved":
        return same if same.status == "done" else _held(same)
    keys = once.keys_of(
        call.tool, same.arguments if same else call.arguments, unit.config.once.get(call.tool, ())
    )
    if refusal := _refusal(connection, unit, call, keys, same):
        return refusal
    if same is None:
        for stale in (one for one in earlier if one.status == "asked"):
            approvals.withdraw(connection, stale)
        fresh = {"attempt": call.attempt, "time": now(), "tool": call.tool, "mark": call.mark, "open": True}
        entry = sa.insert(effects).values(**unit.key, **fresh, status="asked", arguments=call.arguments)
        same = connection.execute(entry.returning(effects)).one()
        doubt = _doubt(unit, call, earlier)
        if doubt or unit.config.approves(call.tool):
            approvals.ask(connection, same, call.schema, unit.config.once.get(call.tool, []), doubt)
            return _held(same)
    once.take(connection, keys, same.id)
    intent = sa.update(effects).filter_by(id=same.id).values(status="intended", time=now())
    return connection.execute(intent.returning(effects)).one()


def _earlier(connection: sa.Connection, unit: Unit[Step]) -> list[Any]:
    """This unit's open effects. An item that is saved once also has those of runs that never saved it."""
    query = sa.select(effects).filter_by(
        step=unit.step.id, group_name=unit.plan.group, item=unit.item, open=True
    )
    own = (effects.c.run == unit.run.id) & (effects.c.visit == unit.visit)
    if unit.item and unit.plan.table(unit.step.save_to):
        own |= (effects.c.run != unit.run.id) & effects.c.status.in_(["intended", "unknown", "done"])
    return list(connection.execute(query.where(own).order_by(effects.c.id)))


def _refusal(connection: sa.Connection, unit: Unit[Step], call: Call, keys: dict[str, str], same: Any) -> Any:
    asks_anew = unit.run.options.redo or same is not None
    if taken := once.holder(connection, keys, same and same.id):
        value, holder = taken
        if holder.status != "rejected":
            surely = "was" if holder.status == "done" else "may have been"
            return RefusedError(
                f"{call.tool} {surely} called for {value} on {holder.time[:10]},"
                " and is never called twice for one."
            )
        if not asks_anew:
            return _held(holder)
    rejected = connection.execute(sa.select(effects).filter_by(status="rejected", mark=call.mark)).first()
    return _held(rejected) if rejected and not asks_anew else None


def _doubt(unit: Unit[Step], call: Call, earlier: list[Any]) -> str:
    """A later attempt that words a call anew may be about to send the same thing twice."""
    for effect in (one for one in earlier if (one.tool, one.status) == (call.tool, "done")):
        is_of_another_try = (effect.run, effect.attempt) != (unit.run.id, call.attempt)
        shared = [name for name, value in call.arguments.items() if effect.arguments.get(name) == value]
        if (
            is_of_another_try
            and shared
            and call.has_effects
            and call.tool not in unit.config.once
            and not call.repeat
        ):
            return f'An earlier attempt has made this call already, with the same "{shared[0]}".'
    return ""


def _held(effect: Any) -> HardwonError:
    if effect.status == "rejected":
        return RejectedError(f"The owner rejected the call of {effect.tool}.")
    return WaitingError(f"The call of {effect.tool} waits for approval. See `hardwon inbox`.")


def _settle(unit: Unit[Step], effect: Any, result: Result) -> None:
    with unit.run.ledger.database.write() as connection:
        settled = (
            sa.update(effects).filter_by(id=effect.id).where(effects.c.status.in_(["intended", "unknown"]))
        )
        connection.execute(settled.values(status="failed" if result.get("undone") else "done", result=result))
        approvals.withdraw(connection, effect)
        if result.get("undone"):
            once.release(connection, effect.id)
