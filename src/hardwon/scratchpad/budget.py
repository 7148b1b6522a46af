"""The Scratchpad's spending limit for a day, kept in its own store."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import sqlalchemy as sa

from hardwon.agent.budget import Reservation, passes
from hardwon.agent.costs import Costs
from hardwon.errors import HaltError
from hardwon.ledger.schema import now
from hardwon.models.client import Reply
from hardwon.models.prices import is_assumed_free
from hardwon.models.stated import Stated
from hardwon.scratchpad import store
from hardwon.scratchpad.settings import Settings


@dataclass
class DailyBudget:
    settings: Settings
    calls: int = 0

    def reserve(self, model: str, prompt_tokens: int) -> Reservation:
        costs, stated = self._costs, self.settings.stated
        usd, limit = costs.expected(prompt_tokens), self.settings.guardrails.usd_per_day
        most = None
        # A server nearby may turn out to be a gateway, and the day's spending its own.
        may_charge = not costs.has_answered and is_assumed_free(model, stated)
        if usd != 0 or may_charge:
            with store.transaction(self.settings.database, writing=True) as connection:
                spent = _spent(connection)
                if passes(limit, spent, usd) or (may_charge and spent and spent >= limit):
                    raise HaltError(
                        f"The next call would pass today's limit of ${limit:g}"
                        " (usd_per_day in guardrails.json)."
                    )
                _record(connection, spent + (usd or 0))
            if usd and (of_a_token := costs.price_of_a_token):
                most = costs.longest_answer + int((limit - spent - usd) / of_a_token)
        self.calls += 1
        return Reservation(model, prompt_tokens, prompt_tokens + costs.longest_answer, usd or 0.0, most)

    def settle(self, reserved: Reservation, reply: Reply, answer_tokens: int) -> None:
        self._add(self._costs.add(reserved.prompt_tokens, reply, answer_tokens)[1] - reserved.usd)

    def release(self, reserved: Reservation, billed: bool) -> None:
        if not billed:
            self._add(-reserved.usd)

    @property
    def _costs(self) -> Costs:
        return _costs_of(self.settings.database, self.settings.model, self.settings.stated, now()[:10])

    def _add(self, usd: float) -> None:
        if usd:
            with store.transaction(self.settings.database, writing=True) as connection:
                _record(connection, _spent(connection) + usd)


@cache
def _costs_of(database: Path, model: str, stated: Stated, day: str) -> Costs:
    return Costs(model, stated, "guardrails.json")


def _spent(connection: sa.Connection) -> float:
    return connection.scalar(sa.select(store.spend.c.usd).filter_by(day=now()[:10])) or 0.0


def _record(connection: sa.Connection, spent: float) -> None:
    connection.execute(sa.delete(store.spend))
    connection.execute(sa.insert(store.spend).values(day=now()[:10], usd=spent))
