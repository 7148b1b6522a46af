"""A session's turns, and how many of them the model is sent.

A turn that was sent is never changed: a provider's cache, and the signatures on a model's thinking, hold
only for the very turns that came before. To make room, the conversation starts again from its briefing,
with an account of the work so far.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic_ai import messages as said

from hardwon.text.rendering import render

_ACCOUNT = Path(__file__).with_name("prompts") / "account.md"
_WORTH_MOVING = 400
_IDEOGRAPHS = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


@dataclass
class _Event:
    kind: str
    text: str
    tool: str = ""
    # Where its text is, once that is left out of the account.
    path: str | None = None


class Conversation:
    def __init__(self) -> None:
        self.turns: list[said.ModelMessage] = []
        # How many turns are the briefing, and how many the account stands for, the briefing included.
        self._briefed = self._recounted = 0
        self._account: list[said.ModelMessage] = []
        self._events: list[_Event] = []

    @property
    def sent(self) -> list[said.ModelMessage]:
        return [*self.turns[: self._briefed], *self._account, *self.turns[self._recounted :]]

    def end_briefing(self) -> None:
        """The turns so far are always sent. Only the first call of this counts."""
        if not self._briefed:
            self._briefed = self._recounted = len(self.turns)

    def make_room(self, room: int, spill: Callable[[str], str]) -> bool:
        """Whether it started again. It frees half the room at once, so that this is seldom needed."""
        if size_of(self.sent) <= room:
            return False
        events = [*self._events, *_events_in(self.turns[self._recounted :])]
        # What the model was told is never cut, and it has yet to see the latest result.
        movable = [one for one in events[:-1] if one.kind != "told" and not one.path]
        movable = [one for one in movable if len(one.text) > _WORTH_MOVING]
        if not movable:
            return False
        free = (room - size_of(self.turns[: self._briefed])) // 2
        excess = sum(len(one.text) for one in events if not one.path) - free
        for event in movable:
            if excess > 0:
                event.path, excess = spill(event.text), excess - len(event.text)
        self._events, self._recounted = events, len(self.turns)
        self._account = [
            said.ModelResponse([said.TextPart("I have begun.")]),
            said.ModelRequest([said.UserPromptPart(render(_ACCOUNT, events=events))]),
        ]
        return True


def size_of(messages: list[said.ModelMessage]) -> int:
    """In characters."""
    return sum(map(len, _texts(messages)))


def fewest_tokens(messages: list[said.ModelMessage]) -> int:
    """No tokenizer in use would count fewer."""
    text = " ".join(_texts(messages, thinking=False))
    words = text.split()
    ideographs = 0 if text.isascii() else len(_IDEOGRAPHS.findall(text))
    return max(len(words), sum(min(len(word), 30) for word in words) // 6, ideographs // 2)


def _texts(messages: list[said.ModelMessage], thinking: bool = True) -> list[str]:
    parts = (part for message in messages for part in message.parts)
    kept = (part for part in parts if thinking or not isinstance(part, said.ThinkingPart))
    return [str(getattr(part, "content", None) or getattr(part, "args", "")) for part in kept]


def _events_in(messages: list[said.ModelMessage]) -> Iterator[_Event]:
    for message in messages:
        for part in message.parts:
            if isinstance(part, said.UserPromptPart):
                yield _Event("told", str(part.content))
            elif isinstance(part, said.TextPart) and part.content.strip():
                yield _Event("said", part.content)
            elif isinstance(part, said.ToolCallPart):
                yield _Event("called", part.args_as_json_str(), part.tool_name)
            elif isinstance(part, said.ToolReturnPart):
                yield _Event("gave", str(part.content), part.tool_name)
