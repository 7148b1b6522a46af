"""The Scratchpad's calls to its model, within the day's spending limit."""

import hashlib
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic_ai import messages as said

from hardwon.errors import HardwonError, InputError
from hardwon.ledger.schema import now
from hardwon.models import client
from hardwon.models.names import CHARACTERS_PER_TOKEN, context_tokens
from hardwon.scratchpad import store
from hardwon.scratchpad.pad import clean
from hardwon.scratchpad.settings import Settings
from hardwon.text.json_schema import Schema
from hardwon.text.markdown import unfenced
from hardwon.text.reading import parse_json
from hardwon.text.rendering import render

PROMPTS = Path(__file__).with_name("prompts")
_SECONDS = 600
_MOST_TOKENS, _MOST_TOKENS_WHEN_SMALL = 4000, 400


class UnfitError(HardwonError):
    """The model answered twice, and neither answer fitted the form."""


@cache
def prompt_version() -> str:
    """It changes with any prompt or built-in skill, so that a score can be tied to them."""
    files = sorted(path for name in ("prompts", "skills") for path in PROMPTS.with_name(name).rglob("*.*"))
    return "scratchpad-" + hashlib.sha256(b"\0".join(map(Path.read_bytes, files))).hexdigest()[:8]


def prompt(name: str, **values: Any) -> str:
    return render(PROMPTS / f"{name}.md", **values)


@dataclass
class Voice:
    settings: Settings
    calls: int = 0

    @property
    def room(self) -> int:
        """How many characters of the pad a prompt can have."""
        return (
            context_tokens(self.settings.model) * CHARACTERS_PER_TOKEN // (6 if self.settings.is_small else 2)
        )

    def write(
        self,
        system: str,
        request: str,
        on_text: Callable[[str], None] | None = None,
        examples: Sequence[Sequence[str]] = (),
    ) -> str:
        """Free text. One that ran into the length limit loses its unfinished sentence."""
        reply = self._call(_opening(system, examples, request), on_text=on_text)
        text = clean(reply.text or "").strip()
        return text[: max(map(text.rfind, ".!?\n")) + 1] if reply.finish_reason == "length" else text

    def fill(
        self,
        system: str,
        request: str,
        form: dict[str, Any],
        *,
        examples: Sequence[Sequence[str]] = (),
        temperature: float | None = None,
    ) -> Any:
        """An answer that does not fit the form is shown its fault, once."""
        messages = _opening(system, examples, request)
        for _ in range(2):
            reply = self._call(messages, schema=form, temperature=temperature)
            try:
                filled = parse_json(unfenced(reply.text or "").replace("\\u0000", ""), "The answer")
                if not (faults := Schema(form).violations(filled)):
                    return _whole(filled, form) if self.settings.is_small else filled
            except InputError as error:
                faults = [str(error)]
            messages.append(said.ModelResponse([said.TextPart(reply.text or "(nothing)")]))
            again = f"That does not fit: {'; '.join(faults)}\nReply with only the JSON."
            messages.append(said.ModelRequest([said.UserPromptPart(again)]))
        raise UnfitError(f"The model's answer did not fit its form: {faults[0]}")

    def _call(self, messages: list[said.ModelMessage], **options: Any) -> said.ModelResponse:
        model, limit = self.settings.model, self.settings.guardrails.usd_per_day
        most = (
            _MOST_TOKENS_WHEN_SMALL * (1 + ("schema" in options)) if self.settings.is_small else _MOST_TOKENS
        )
        estimate = client.estimate_usd(model, len(str(messages)) // CHARACTERS_PER_TOKEN, 200) or 0.0
        if estimate:
            self._charge(estimate, limit)
        self.calls += 1
        reply = client.call_model(
            client.Request(model, messages, max_tokens=most, seconds=_SECONDS, **options), threading.Event()
        )
        if reply.usd:
            self._charge(reply.usd - estimate, None)
        return reply.response

    def _charge(self, usd: float, limit: float | None) -> None:
        day = now()[:10]
        with store.transaction(self.settings.database, writing=True) as connection:
            spent = connection.scalar(sa.select(store.spend.c.usd).filter_by(day=day)) or 0.0
            if limit is not None and spent + usd > limit:
                raise HardwonError(
                    f"The next call would pass today's limit of ${limit:g} (usd_per_day in guardrails.json)."
                )
            connection.execute(sa.delete(store.spend))
            connection.execute(sa.insert(store.spend).values(day=day, usd=spent + usd))


def _opening(system: str, examples: Sequence[Sequence[str]], request: str) -> list[said.ModelMessage]:
    messages: list[said.ModelMessage] = []
    parts: list[said.ModelRequestPart] = [said.SystemPromptPart(system)]
    for question, answer in examples:
        messages += [
            said.ModelRequest([*parts, said.UserPromptPart(question)]),
            said.ModelResponse([said.TextPart(answer)]),
        ]
        parts = []
    return [*messages, said.ModelRequest([*parts, said.UserPromptPart(request)])]


def _whole(value: Any, form: Any) -> Any:
    """A grammar ends text at its `maxLength`, even within a word. Such text loses its unfinished end."""
    form = form if isinstance(form, dict) else {}
    if isinstance(value, dict):
        return {name: _whole(one, form.get("properties", {}).get(name)) for name, one in value.items()}
    if isinstance(value, list):
        return [_whole(one, form.get("items")) for one in value]
    if isinstance(value, str) and len(value) == form.get("maxLength"):
        found = re.match(r"(?s).{20,}[.!?](?=\s|$)", value) or re.match(r"(?s).+\w(?=\W*\s)", value)
        return found[0] if found else value
    return value
