"""Tries a model with a few tiny real calls, and says what works, its context and its price."""

import json
import secrets
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from hardwon.agent.budget import Reservation
from hardwon.agent.deadline import Deadline
from hardwon.agent.session import Session
from hardwon.agent.tools.context import Arguments, Result
from hardwon.errors import HaltError, HardwonError, StepError, UnansweredError
from hardwon.models import prices
from hardwon.models.client import Reply, estimate_usd
from hardwon.models.context import context_of
from hardwon.models.stated import Stated
from hardwon.text.json_schema import form_of

Finding = tuple[str, str, str]

_SECONDS, _TURNS, _ANSWER_TOKENS = 120, 3, 300
_SYSTEM = "This is a test of the connection. Be brief."
_SOURCES = {
    "stated": 'as stated in "models"',
    "file": "by the model's file",
    "server": "by its server",
    "list": "by the list in genai-prices",
    "assumed": 'assumed: state "context" in "models"',
}


@dataclass
class _Tally:
    """A budget that only keeps count, since the calls are few and short."""

    replies: list[Reply] = field(default_factory=list)

    def reserve(self, model: str, prompt_tokens: int) -> Reservation:
        return Reservation(model, prompt_tokens, 0, 0.0, None)

    def settle(self, reserved: Reservation, reply: Reply, answer_tokens: int) -> None:
        self.replies.append(reply)

    def release(self, reserved: Reservation, billed: bool) -> None:
        """A call that failed has nothing to count."""


@dataclass
class _Locker:
    """One tool, whose result the model cannot guess."""

    deadline: Deadline
    code: str = field(default_factory=lambda: str(1000 + secrets.randbelow(9000)))

    def definitions(self) -> list[dict[str, Any]]:
        told = {"name": "look_up_code", "description": "Gives the code of a locker."}
        return [{**told, "parameters_json_schema": form_of(locker={"type": "string"})}]

    def call(self, name: str, arguments: Arguments) -> Result:
        return {"text": json.dumps({"code": self.code}), "arguments": arguments}

    def take(self, result: Result) -> None:
        """It changes nothing."""

    def spill(self, text: str) -> str:
        return "no file"


class Probe:
    def __init__(self, model: str, stated: Stated) -> None:
        self._model, self._stated, self._tally = model, stated, _Tally()

    def findings(self) -> Iterator[Finding]:
        trials = {"plain call": self._plain, "structured answer": self._structured, "tool call": self._tool}
        for name, trial in trials.items():
            try:
                yield name, "ok", trial()
            except HardwonError as error:
                yield name, "error", str(error)
                if isinstance(error, HaltError | UnansweredError):
                    return
        context = context_of(self._model, self._stated)
        status = "warning" if context.source == "assumed" else "ok"
        yield "context", status, f"{context.tokens:,} tokens, {_SOURCES[context.source]}"
        yield self._price()

    def _session(self, toolbox: _Locker | None = None) -> Session:
        return Session(
            self._model,
            _SYSTEM,
            stated=self._stated,
            budget=self._tally,
            deadline=toolbox.deadline if toolbox else _deadline(),
            turns=_TURNS,
            toolbox=toolbox,
            length=_ANSWER_TOKENS,
            is_patient=False,
        )

    def _plain(self) -> str:
        if not (text := (self._session().ask("Say hello.").text or "").strip()):
            raise StepError("The answer was empty.")
        return f"{self._model} said {text!r:.60}"

    def _structured(self) -> str:
        form = form_of(colour={"enum": ["red", "green", "blue"]})
        request = f"What colour is grass? Reply with only JSON that fits this schema: {json.dumps(form)}"
        return f"{json.dumps(self._session().fill(request, form))} fits its schema"

    def _tool(self) -> str:
        locker = _Locker(_deadline())
        session = self._session(locker)
        text = session.ask("Look up the code of locker A, and tell me that code.").text or ""
        if not session.called:
            raise StepError("It did not call the tool. Use it only for steps with no tools.")
        if locker.code not in text:
            raise StepError(f"It called the tool, but its answer does not have the result: {text!r:.100}")
        return "it called the tool, and used the result"

    def _price(self) -> Finding:
        replies, model, stated = self._tally.replies, self._model, self._stated
        costs = [reply.usd for reply in replies if reply.usd is not None]
        spent = f"; these {len(costs)} calls cost ${sum(costs):.6f}" if costs else ""
        # Of a thousand, since some models charge more for a long prompt.
        sent, received = estimate_usd(model, 1000, 0, stated), estimate_usd(model, 0, 1000, stated)
        is_reported = any(reply.response.usage.cost is not None for reply in replies)
        if sent is not None and received is not None and (sent or received):
            rates = f"${sent * 1000:g} for a million input tokens and ${received * 1000:g} for output"
            source = _SOURCES["stated" if stated.usd_per_million else "list"]
            return "price", "ok", f"{rates}, {source}{spent}"
        if any(costs) or (is_reported and sent is None):
            return "price", "ok", f"known from each reply{spent}"
        if sent is None:
            return "price", "error", 'unknown, so a run would stop: state "usd_per_million" in "models"'
        if prices.is_assumed_free(model, stated):
            return (
                "price",
                "ok",
                'free, since its server is local; if not, state "usd_per_million" in "models"',
            )
        return "price", "ok", f"free, {_SOURCES['stated']}" if stated.usd_per_million else "free"


def _deadline() -> Deadline:
    return Deadline(_SECONDS, threading.Event())
