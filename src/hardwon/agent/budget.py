"""Limits on tokens and money, reserved in the database before each model call and settled after it."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Protocol

import sqlalchemy as sa

from hardwon.agent.costs import Costs
from hardwon.errors import HaltError, StoppedError
from hardwon.ledger.database import Database, upsert
from hardwon.ledger.journal import TaskKey
from hardwon.ledger.prepared import Prepared
from hardwon.ledger.runs import Segment, batch_of, is_ask
from hardwon.ledger.schema import calls, now, spend
from hardwon.models.client import Reply
from hardwon.models.stated import Stated
from hardwon.plan.options import Options
from hardwon.plan.settings import Settings, StepLimits

# How many of the latest calls are looked at for what a model costs.
_RECALLED = 200
# Sums of dollars are not exact.
_ROUNDING = 1e-9
_SECONDS_BETWEEN_LOOKS = 0.05
_SPENT = Prepared(
    sa.select(spend).where(spend.c.scope.in_(sa.bindparam("scopes", expanding=True))), among="scopes"
)
_ADD = Prepared(
    sa.update(spend)
    .where(spend.c.scope == sa.bindparam("within"))
    .values(tokens=spend.c.tokens + sa.bindparam("more_tokens"), usd=spend.c.usd + sa.bindparam("more_usd"))
)
_RESERVE = Prepared(sa.insert(calls))
_SETTLE = Prepared(sa.update(calls).where(calls.c.id == sa.bindparam("call")))


@dataclass(frozen=True)
class Reservation:
    """What is set aside for one call."""

    model: str
    prompt_tokens: int
    tokens: int
    usd: float
    # The longest answer that the limits leave room for.
    max_tokens: int | None
    call: int = 0
    scopes: tuple[str, ...] = ()


class Budget(Protocol):
    def reserve(self, model: str, prompt_tokens: int) -> Reservation:
        """Raises HaltError if the call would pass a limit. A call that dies unsettled keeps its estimate."""

    def settle(self, reserved: Reservation, reply: Reply, answer_tokens: int) -> None:
        """`answer_tokens` is an estimate, for a server that reports no usage."""

    def release(self, reserved: Reservation, billed: bool) -> None:
        """For a failed call. One that the provider charges for keeps its estimate."""


# By run and step, and then by model and what is stated of it.
_seen: defaultdict[tuple[str, str], dict[tuple[str, Stated], Costs]] = defaultdict(dict)


@dataclass(frozen=True)
class _Cap:
    # Where the owner sets it, with "{}" for "tokens" or "usd".
    setting: str
    tokens: int | None
    usd: float | None


@dataclass(frozen=True)
class WorkflowBudget:
    """A workflow's limits, across lanes, processes and machines. Calls are recorded under `key`."""

    database: Database
    settings: Settings
    key: TaskKey
    options: Options
    own_limits: StepLimits
    stop: threading.Event
    # For work of a run's: no call is made once that is cancelled or taken over.
    segment: Segment | None = None

    def reserve(self, model: str, prompt_tokens: int) -> Reservation:
        while not isinstance(reserved := self._reserved(model, prompt_tokens), Reservation):
            if self.stop.wait(reserved):
                raise StoppedError("Cancelled.")
        return reserved

    def settle(self, reserved: Reservation, reply: Reply, answer_tokens: int) -> None:
        costs = self._costs(reserved.model)
        counts = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens, "usd": reply.usd}
        # Under one lock, or a lane could learn that the call has ended and not yet see what it cost.
        with self.database.write(sync=False) as connection:
            costs.in_flight.pop(reserved.call, None)
            tokens, usd = costs.add(reserved.prompt_tokens, reply, answer_tokens)
            _settle(connection, reserved, tokens, usd, {"status": "answered", **counts})

    def release(self, reserved: Reservation, billed: bool) -> None:
        costs = self._costs(reserved.model)
        tokens, usd = (reserved.tokens, reserved.usd) if billed else (0, 0.0)
        counts = {} if billed else {"input_tokens": 0, "output_tokens": 0, "usd": 0.0}
        with self.database.write(sync=False) as connection:
            costs.in_flight.pop(reserved.call, None)
            _settle(connection, reserved, tokens, usd, {"status": "failed", **counts})

    def share_spent(self) -> float:
        """Of whichever limit is the nearest to being reached."""
        caps = self._caps()
        with self.database.read() as connection:
            spent = _spent(connection, list(caps))
        shares = [spent[scope][0] / cap.tokens for scope, cap in caps.items() if cap.tokens]
        shares += [spent[scope][1] / cap.usd for scope, cap in caps.items() if cap.usd]
        return max(shares, default=0)

    @property
    def _seen(self) -> dict[tuple[str, Stated], Costs]:
        return _seen[batch_of(self.key.run), self.key.step]

    @cached_property
    def _cure(self) -> str:
        if self.options.pulse:
            return "Raise it, or leave the rest to the next pass."
        if is_ask(self.key.run):
            return "A day's asks share the limits of one run. Raise it, or ask again tomorrow (UTC)."
        if self.options.turn:
            return "Raise it, then ask again."
        return f"Raise it, then `hardwon resume {self.key.run}`."

    def _caps(self) -> dict[str, _Cap]:
        """By the scope that each counts in."""
        limits, own, options = self.settings.limits, self.own_limits, self.options
        run = batch_of(self.key.run)
        caps = {
            # A turn of the builder and its test runs share the allowance of one run.
            f"run:{options.turn or run}": _Cap("limits.{} in workflow.json", limits.tokens, limits.usd),
            f"day:{now()[:10]}": _Cap("limits.{}_per_day in workflow.json", None, limits.usd_per_day),
        }
        if own.tokens is not None or own.usd is not None:
            caps[f"step:{run}:{self.key.step}"] = _Cap("this step's limits.{}", own.tokens, own.usd)
        if options.pulse:
            most = self.settings.pulse.limits
            caps[f"pulse:{options.pulse}"] = _Cap("pulse.limits.{} in workflow.json", most.tokens, most.usd)
        return caps

    def _costs(self, model: str) -> Costs:
        stated = self.settings.stated(model)
        if (model, stated) not in self._seen:
            costs = Costs(model, stated, "workflow.json")
            if not stated.usd_per_million:
                self._recall(costs)
            self._seen.setdefault((model, stated), costs)
        return self._seen[model, stated]

    def _recall(self, costs: Costs) -> None:
        """What other steps and processes have learned, so that each does not pass a limit to learn it."""
        newest = sa.select(sa.func.max(calls.c.id)).scalar_subquery()
        query = sa.select(*calls.c["run", "step", "time", "usd"]).filter_by(
            model=costs.model, status="answered"
        )
        with self.database.read() as connection:
            recent = connection.execute(
                query.where(calls.c.id > newest - _RECALLED).order_by(calls.c.id)
            ).all()
        today = now()[:10]
        own = [one for one in recent if batch_of(one.run) == batch_of(self.key.run)]
        alike = [one for one in recent if one.step == self.key.step and one.time.startswith(today)]
        costs.has_charged = bool(recent and recent[-1].usd)
        costs.reports_none = bool(own) and all(one.usd is None for one in own)
        costs.dearest = (alike[-1].usd or 0.0) if alike else 0.0

    def _reserved(self, model: str, prompt_tokens: int) -> Reservation | float:
        """Or else the seconds to wait."""
        caps, seen = self._caps(), self._costs(model)
        room = []
        with self.database.write(sync=False) as connection:
            if self.segment:
                self.segment.require_live(connection)
            if pause := _pause(connection, self.settings.limits.calls_per_minute):
                return pause
            answer, expected = seen.longest_answer, seen.expected(prompt_tokens)
            # The first call that may cost money goes alone, so that many are not let through on a guess.
            if expected != 0 and not seen.has_answered and seen.awaits_an_answer:
                return _SECONDS_BETWEEN_LOOKS
            tokens, usd, spent = prompt_tokens + answer, expected or 0.0, _spent(connection, list(caps))
            of_a_token = seen.price_of_a_token if usd else 0
            for scope, cap in caps.items():
                used_tokens, used_usd = spent[scope]
                # What is set aside for the calls in flight may be far more than they turn out to cost.
                if cap.usd is not None and passes(cap.usd, used_usd, expected) and seen.awaits_an_answer:
                    return _SECONDS_BETWEEN_LOOKS
                self._require_room(cap, used_tokens, used_usd, tokens, expected)
                if cap.tokens is not None:
                    room.append(cap.tokens - used_tokens - prompt_tokens)
                if of_a_token and cap.usd is not None:
                    room.append(answer + int((cap.usd - used_usd - usd) / of_a_token))
            call = {
                **self.key.columns(),
                "model": model,
                "status": "sent",
                "usd": 0.0 if expected == 0 else None,
            }
            totals = (
                {"scope": one, "tokens": was[0] + tokens, "usd": was[1] + usd} for one, was in spent.items()
            )
            upsert(connection, spend, ["scope"], *totals)
            call_id = _RESERVE.insert(connection, {**call, "time": now()})
            seen.in_flight[call_id] = self.stop
        return Reservation(model, prompt_tokens, tokens, usd, min(room), call_id, tuple(caps))

    def _require_room(
        self, cap: _Cap, used_tokens: int, used_usd: float, tokens: int, usd: float | None
    ) -> None:
        if cap.tokens is not None and used_tokens + tokens > cap.tokens:
            raise HaltError(
                f"The next call would pass the token limit of {cap.tokens:,}"
                f" ({cap.setting.format('tokens')}; {used_tokens:,} used). {self._cure}"
            )
        if cap.usd is not None and passes(cap.usd, used_usd, usd):
            raise HaltError(
                f"The next call would pass the spending limit of ${cap.usd:g}"
                f" ({cap.setting.format('usd')}; ${used_usd:.4f} spent). {self._cure}"
            )


def _settle(
    connection: sa.Connection, reserved: Reservation, tokens: int, usd: float, record: dict[str, Any]
) -> None:
    more = {"more_tokens": tokens - reserved.tokens, "more_usd": usd - reserved.usd}
    _ADD.run(connection, *({"within": scope, **more} for scope in reserved.scopes))
    _SETTLE.run(connection, {"call": reserved.call, **record})


def passes(limit: float, spent: float, expected: float | None) -> bool:
    """Whether the next call would pass a limit in dollars. One of unknown cost needs some room."""
    if expected is None:
        return spent >= limit - _ROUNDING
    return expected > 0 and spent + expected > limit + _ROUNDING


def _pause(connection: sa.Connection, per_minute: int | None) -> float:
    """Until a minute has passed since the call that many calls ago, by whichever process."""
    if per_minute is None:
        return 0
    then = connection.scalar(
        sa.select(calls.c.time).order_by(calls.c.id.desc()).offset(per_minute - 1).limit(1)
    )
    return max(0.0, 60 - (datetime.now(UTC) - datetime.fromisoformat(then)).total_seconds()) if then else 0


def _spent(connection: sa.Connection, scopes: list[str]) -> dict[str, tuple[int, float]]:
    stored = {row.scope: (row.tokens, row.usd) for row in _SPENT.each(connection, {"scopes": scopes})}
    return dict.fromkeys(scopes, (0, 0.0)) | stored
