"""The Scratchpad's spending limit for a day, kept in its own store."""

from dataclasses import dataclass

import sqlalchemy as sa

from hardwon.agent.budget import Reservation
from hardwon.errors import HaltError
from hardwon.ledger.schema import now
from hardwon.models.client import Reply, estimate_usd
from hardwon.scratchpad import store
from hardwon.scratchpad.settings import Settings

_USUAL_ANSWER_TOKENS = 200


@dataclass
class DailyBudget:
    settings: Settings
    max_tokens: int
    calls: int = 0

    def reserve(self, model: str, prompt_tokens: int) -> Reservation:
        usd = estimate_usd(model, prompt_tokens, _USUAL_ANSWER_TOKENS) or 0.0
        self._charge(usd, self.settings.guardrails.usd_per_day)
        self.calls += 1
        return Reservation(model, prompt_tokens, prompt_tokens + _USUAL_ANSWER_TOKENS, usd, self.max_tokens)

    def settle(self, reserved: Reservation, reply: Reply, answer_tokens: int) -> None:
        if reply.usd:
            self._charge(reply.usd - reserved.usd, None)

    def release(self, reserved: Reservation, billed: bool) -> None:
        if not billed:
            self._charge(-reserved.usd, None)

    def _charge(self, usd: float, limit: float | None) -> None:
        if not usd:
            return
        day = now()[:10]
        with store.transaction(self.settings.database, writing=True) as connection:
            spent = connection.scalar(sa.select(store.spend.c.usd).filter_by(day=day)) or 0.0
            if limit is not None and spent + usd > limit:
                raise HaltError(
                    f"The next call would pass today's limit of ${limit:g} (usd_per_day in guardrails.json)."
                )
            connection.execute(sa.delete(store.spend))
            connection.execute(sa.insert(store.spend).values(day=day, usd=spent + usd))
