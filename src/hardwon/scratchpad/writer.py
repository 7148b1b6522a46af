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
# A note waits no longer than this for a server's plan. The embedded model may have to be loaded first.
_SECONDS_TO_PLAN = 30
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

    def plan(self, system: str, request: str, form: dict[str, Any], examples: Sequence[Sequence[str]]) -> Any:
        seconds = _SECONDS if self.profile.is_serial else _SECONDS_TO_PLAN
        temperature = self.settings.interpret_temperature
        with self._session(
            system, examples, _MOST_OF_A_SHORT_FORM, seconds, temperature=temperature
        ) as session:
            return session.fill(request, form, tries=_TRIES)

    def fill(
        self, system: str, request: str, form: dict[str, Any], *, examples: Sequence[Sequence[str]] = ()
    ) -> Any:
        """An answer that is too long is trimmed. Any other fault is shown to the model, once."""
        is_cut = self.profile.is_cut_at_max_length
        with self._session(system, examples, _MOST_OF_A_SHORT_FORM) as session:
            filled = session.fill(request, form if is_cut else _unlimited(form), tries=_TRIES)
        return _trimmed(filled, form, is_cut)

    @contextmanager
    def _session(
        self,
        system: str,
        examples: Sequence[Sequence[str]],
        most_if_short: int,
        seconds: float = _SECONDS,
        **options: Any,
    ) -> Iterator[Session]:
        budget = DailyBudget(self.settings)
        deadline = Deadline(seconds, threading.Event())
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


def _unlimited(form: Any) -> Any:
    """The form, less the limits that `_trimmed` applies."""
    if not isinstance(form, dict):
        return form
    kept = {name: one for name, one in form.items() if name not in ("maxLength", "maxItems")}
    if "properties" in form:
        kept["properties"] = {name: _unlimited(one) for name, one in form["properties"].items()}
    return kept | ({"items": _unlimited(form["items"])} if "items" in form else {})


def _trimmed(value: Any, form: Any, is_cut: bool) -> Any:
    """Text ends with its last whole sentence that fits, or else word. `is_cut`: a grammar ended it there."""
    form = form if isinstance(form, dict) else {}
    if isinstance(value, dict):
        fields = form.get("properties", {})
        return {name: _trimmed(one, fields.get(name), is_cut) for name, one in value.items()}
    if isinstance(value, list):
        return [_trimmed(one, form.get("items"), is_cut) for one in value[: form.get("maxItems")]]
    most = form.get("maxLength")
    if isinstance(value, str) and most and (len(value) > most or (is_cut and len(value) == most)):
        start = value[: most + 1]
        stop = r"(?=\s|$)" if is_cut else r"(?=\s)"
        found = re.match(rf"(?s).{{20,}}[.!?]{stop}", start) or re.match(r"(?s).+\w(?=\W*\s)", start)
        return found[0] if found else value[:most]
    return value
