"""Limits on tokens and money, reserved in the database before each model call and settled after it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import HaltError, Unit
from hardwon.errors import StoppedError
from hardwon.ledger import runs
from hardwon.ledger.database import upsert
from hardwon.ledger.schema import calls, now, spend
from hardwon.models.client import Reply, estimate_usd
from hardwon.plan.steps import Step

# Set aside for the answer, whose true size is known only afterwards.
_ANSWER_TOKENS = 100
# By run and step. A step that has answered at length has as much set aside from then on.
_longest_answers: dict[tuple[str, str], int] = {}
_SPENT = sa.select(spend).where(spend.c.scope.in_(sa.bindparam("scopes", expanding=True)))
_ADD = (
    sa.update(spend)
    .where(spend.c.scope == sa.bindparam("within"))
    .values(tokens=spend.c.tokens + sa.bindparam("more_tokens"), usd=spend.c.usd + sa.bindparam("more_usd"))
)
_RESERVE = sa.insert(calls)
_SETTLE = sa.update(calls).where(calls.c.id == sa.bindparam("call"))


@dataclass(frozen=True)
class Reservation:
    call: int
    scopes: list[str]
    tokens: int
    usd: float
    # The longest answer that the limits leave room for.
    max_tokens: int
    prompt_tokens: int


def reserve(unit: Unit[Step], prompt_tokens: int) -> Reservation:
    """Waits for the rate to allow a call, and raises HaltError if it would pass a limit.

    A call that dies unsettled keeps its estimate.
    """
    while not isinstance(reserved := _reserved(unit, prompt_tokens), Reservation):
        if unit.run.stop.wait(reserved):
            raise StoppedError("Cancelled.")
    return reserved


def share_spent(unit: Unit[Step]) -> float:
    """Of whichever limit is the nearest to being reached."""
    caps = _caps(unit)
    with unit.run.ledger.database.read() as connection:
        spent = _spent(connection, list(caps))
    pairs = (pair for scope, (_, *most) in caps.items() for pair in zip(spent[scope], most, strict=True))
    return max((used / most for used, most in pairs if most), default=0)


def _caps(unit: Unit[Step]) -> dict[str, tuple[str, int | None, float | None]]:
    """By scope: the setting, and the most tokens and dollars."""
    settings, own, options = unit.run.workflow.settings, unit.config.limits, unit.run.options
    limits = settings.limits
    caps: dict[str, tuple[str, int | None, float | None]] = {
        # A turn of the builder and its test runs share the allowance of one run.
        f"run:{options.turn or unit.run.id}": ("limits.{} in workflow.json", limits.tokens, limits.usd),
        f"day:{now()[:10]}": ("limits.{}_per_day in workflow.json", None, limits.usd_per_day),
    }
    if own.tokens is not None or own.usd is not None:
        caps[f"step:{unit.run.id}:{unit.step.id}"] = ("this step's limits.{}", own.tokens, own.usd)
    if options.pulse:
        most = settings.pulse.limits
        caps[f"pulse:{options.pulse}"] = ("pulse.limits.{} in workflow.json", most.tokens, most.usd)
    return caps


def _reserved(unit: Unit[Step], prompt_tokens: int) -> Reservation | float:
    """Or else the seconds to wait."""
    limits, caps = unit.run.workflow.settings.limits, _caps(unit)
    if unit.run.options.pulse:
        cure = "Raise it, or leave the rest to the next pass."
    elif unit.run.options.turn:
        cure = "Raise it, then ask again."
    else:
        cure = f"Raise it, then `hardwon resume {unit.run.id}`."
    answer = _longest_answers.get((unit.run.id, unit.step.id), _ANSWER_TOKENS)
    tokens, price = prompt_tokens + answer, estimate_usd(unit.model, prompt_tokens, answer)
    usd, room = price or 0.0, []
    with unit.run.ledger.database.write(sync=False) as connection:
        runs.require_live(connection, unit.run)
        if pause := _pause(connection, limits.calls_per_minute):
            return pause
        spent = _spent(connection, list(caps))
        for scope, (setting, most_tokens, most_usd) in caps.items():
            used_tokens, used_usd = spent[scope]
            if most_tokens is not None:
                room.append(most_tokens - used_tokens - prompt_tokens)
                if used_tokens + tokens > most_tokens:
                    raise HaltError(
                        f"The next call would pass the token limit of {most_tokens:,}"
                        f" ({setting.format('tokens')}; {used_tokens:,} used). {cure}"
                    )
            if usd and most_usd is not None and used_usd + usd > most_usd:
                raise HaltError(
                    f"The next call would pass the spending limit of ${most_usd:g}"
                    f" ({setting.format('usd')}; ${used_usd:.4f} spent). {cure}"
                )
            if usd and most_usd is not None and (of_a_token := _price_of_a_token(unit.model)):
                room.append(answer + int((most_usd - used_usd - usd) / of_a_token))
        totals = (
            {"scope": one, "tokens": was[0] + tokens, "usd": was[1] + usd} for one, was in spent.items()
        )
        upsert(connection, spend, ["scope"], *totals)
        call = {
            **unit.key,
            "time": now(),
            "model": unit.model,
            "status": "sent",
            "usd": 0.0 if price == 0 else None,
        }
        inserted: Any = connection.execute(_RESERVE, call).inserted_primary_key
    return Reservation(inserted[0], list(caps), tokens, usd, min(room), prompt_tokens)


def settle(unit: Unit[Step], reserved: Reservation, reply: Reply, answer_tokens: int) -> None:
    """Where the server reports no usage, estimates count toward the limits, and the record says unknown."""
    sent = reply.input_tokens or reserved.prompt_tokens
    received = answer_tokens if reply.output_tokens is None else reply.output_tokens
    usd = (estimate_usd(unit.model, sent, received) or 0.0) if reply.usd is None else reply.usd
    place = (unit.run.id, unit.step.id)
    _longest_answers[place] = max(received, _longest_answers.get(place, _ANSWER_TOKENS))
    known = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens}
    priced = {} if reply.usd is None else {"usd": reply.usd}
    _settle(unit, reserved, sent + received, usd, {"status": "answered", **known, **priced})


def release(unit: Unit[Step], reserved: Reservation, billed: bool) -> None:
    """A failed call that the provider charges for keeps its estimate."""
    _settle(unit, reserved, reserved.tokens * billed, reserved.usd * billed, {"status": "failed"})


def _settle(unit: Unit[Step], reserved: Reservation, tokens: int, usd: float, record: dict[str, Any]) -> None:
    more = {"more_tokens": tokens - reserved.tokens, "more_usd": usd - reserved.usd}
    with unit.run.ledger.database.write(sync=False) as connection:
        connection.execute(_ADD, [{"within": scope, **more} for scope in reserved.scopes])
        connection.execute(_SETTLE, {"call": reserved.call, **record})


def _pause(connection: sa.Connection, per_minute: int | None) -> float:
    """Until a minute has passed since the call that many calls ago, by whichever process."""
    if per_minute is None:
        return 0
    then = connection.scalar(
        sa.select(calls.c.time).order_by(calls.c.id.desc()).offset(per_minute - 1).limit(1)
    )
    return max(0.0, 60 - (datetime.now(UTC) - datetime.fromisoformat(then)).total_seconds()) if then else 0


@cache
def _price_of_a_token(model: str) -> float:
    return (estimate_usd(model, 0, 1000) or 0) / 1000


def _spent(connection: sa.Connection, scopes: list[str]) -> dict[str, tuple[int, float]]:
    stored = {row.scope: (row.tokens, row.usd) for row in connection.execute(_SPENT, {"scopes": scopes})}
    return dict.fromkeys(scopes, (0, 0.0)) | stored
