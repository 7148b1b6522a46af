"""The Scratchpad's requests to its model: for free text, or for a form."""

import hashlib
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from hardwon.agent.deadline import Deadline
from hardwon.agent.session import Session
from hardwon.models.context import context_of
from hardwon.models.profiles import Profile
from hardwon.scratchpad.budget import DailyBudget
from hardwon.scratchpad.pad import clean
from hardwon.scratchpad.settings import Settings
from hardwon.text.rendering import render

PROMPTS = Path(__file__).with_name("prompts")
_SECONDS, _TRIES = 600, 2
# In tokens. A model that attends to little at a time is given less.
_MOST_TOKENS, _MOST_OF_A_SHORT_TEXT, _MOST_OF_A_SHORT_FORM = 4000, 400, 800


@cache
def prompt_version() -> str:
    """It changes with any prompt or built-in skill, so that a score can be tied to them."""
    files = sorted(path for name in ("prompts", "skills") for path in PROMPTS.with_name(name).rglob("*.*"))
    return "scratchpad-" + hashlib.sha256(b"\0".join(map(Path.read_bytes, files))).hexdigest()[:8]


def prompt(name: str, **values: Any) -> str:
    return render(PROMPTS / f"{name}.md", **values)


@dataclass
class Writer:
    settings: Settings
    calls: int = 0

    @property
    def profile(self) -> Profile:
        return self.settings.profile

    @property
    def room(self) -> int:
        """How many characters of the pad a prompt can have."""
        context = context_of(self.settings.model, self.settings.stated)
        return context.characters // (2 if self.profile.takes_batches else 6)

    def write(
        self,
        system: str,
        request: str,
        on_text: Callable[[str], None] | None = None,
        examples: Sequence[Sequence[str]] = (),
    ) -> str:
        """Free text. One that ran into the length limit loses its unfinished sentence."""
        with self._session(system, examples, _MOST_OF_A_SHORT_TEXT, on_text=on_text) as session:
            reply = session.ask(request)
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
        """An answer that does not fit the form is shown its fault, once. Then this raises UnfitError."""
        with self._session(system, examples, _MOST_OF_A_SHORT_FORM, temperature=temperature) as session:
            filled = session.fill(request, form, tries=_TRIES)
        return _whole(filled, form) if self.profile.is_cut_at_max_length else filled

    @contextmanager
    def _session(
        self, system: str, examples: Sequence[Sequence[str]], most_if_short: int, **options: Any
    ) -> Iterator[Session]:
        budget = DailyBudget(self.settings)
        deadline = Deadline(_SECONDS, threading.Event())
        try:
            yield Session(
                self.settings.model,
                system,
                examples,
                stated=self.settings.stated,
                budget=budget,
                deadline=deadline,
                turns=_TRIES,
                length=_MOST_TOKENS if self.profile.takes_batches else most_if_short,
                is_patient=False,
                **options,
            )
        finally:
            self.calls += budget.calls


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
