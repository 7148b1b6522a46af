"""What a model's calls have cost so far, by which the next is judged where no price list is right."""

import threading
from dataclasses import dataclass, field
from functools import cache

from hardwon import progress
from hardwon.errors import HaltError
from hardwon.models.client import Reply, estimate_usd
from hardwon.models.prices import is_assumed_free
from hardwon.models.stated import Stated

# Set aside for the answer, whose true size is known only afterwards.
_ANSWER_TOKENS = 100


@dataclass
class Costs:
    """Of the calls for one piece of work. `file` is where its owner states a price."""

    model: str
    stated: Stated
    file: str
    longest_answer: int = _ANSWER_TOKENS
    # The dearest call, and the size of its prompt.
    dearest: float = 0.0
    dearest_prompt: int = 0
    has_answered: bool = False
    # Whether the model's replies have had a cost, one above 0, or none at all.
    has_cost: bool = False
    has_charged: bool = False
    reports_none: bool = False
    # Each call that is out, with the stop of the work that made it.
    in_flight: dict[int, threading.Event] = field(default_factory=dict)

    @property
    def awaits_an_answer(self) -> bool:
        return any(not stop.is_set() for stop in list(self.in_flight.values()))

    @property
    def price_of_a_token(self) -> float:
        """Of an answer's token, or 0 where that is not known."""
        return (estimate_usd(self.model, 0, 1000, self.stated) or 0) / 1000

    def expected(self, prompt_tokens: int) -> float | None:
        """What the next call should cost: 0 for a free model, and None until a reply has shown it."""
        price = estimate_usd(self.model, prompt_tokens, self.longest_answer, self.stated)
        if price:
            return max(price, self.dearest)
        if self.dearest:
            return self.dearest * max(1, prompt_tokens // (self.dearest_prompt or prompt_tokens or 1))
        if price is None and self.reports_none:
            raise HaltError(self._unpriced)
        if self.has_cost:
            return 0.0
        return None if self.has_charged else price

    def add(self, prompt_tokens: int, reply: Reply, answer_tokens: int) -> tuple[int, float]:
        """The tokens and dollars to count. Estimates stand in for what the server did not report."""
        sent = reply.input_tokens or prompt_tokens
        received = answer_tokens if reply.output_tokens is None else reply.output_tokens
        usd = estimate_usd(self.model, sent, received, self.stated) if reply.usd is None else reply.usd
        if usd is None and not self.has_answered:
            progress.say(self._unpriced)
        if usd == 0 and not self.has_answered and is_assumed_free(self.model, self.stated):
            _say_it_is_free(self.model, self.file)
        if usd is not None and (usd > self.dearest or not self.has_answered):
            self.dearest, self.dearest_prompt = usd, prompt_tokens
        self.longest_answer = max(received, self.longest_answer)
        self.has_cost |= usd is not None
        self.reports_none = not self.has_cost
        self.has_answered = True
        return sent + received, self.dearest if usd is None else usd

    @property
    def _unpriced(self) -> str:
        return (
            f"{self.model} has no known price and reports no cost, so no limit in dollars can be kept."
            f' State its price in {self.file}, or 0 if it is free: "models": {{"{self.model}":'
            ' {"usd_per_million": {"input": ..., "output": ...}}}.'
        )


@cache
def _say_it_is_free(model: str, file: str) -> None:
    progress.say(f'{model} is local, so its calls count as free. If they are not, see "models" in {file}.')
