"""The pad: one document, its confirmed facts and its open questions."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from hardwon.errors import InputError
from hardwon.scratchpad.settings import LONGEST_PAD, MOST_QUESTIONS
from hardwon.text.markdown import blocks

ASSUMPTION = "[assumption]"
MARKER = re.compile(r" ?\[(?:TK\b[^\][\n]*+|assumption)\]")


@dataclass(frozen=True)
class Pad:
    title: str = ""
    body: str = ""
    sources: list[str] = field(default_factory=list)
    open_questions: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def with_text(self, text: str) -> "Pad":
        return replace(self, body=f"{self.body.rstrip()}\n\n{text}".lstrip("\n"))

    def with_sources(self, facts: Iterable[str]) -> "Pad":
        return replace(self, sources=list(dict.fromkeys([*self.sources, *facts])))

    def with_questions(self, questions: Iterable[str]) -> "Pad":
        return replace(self, open_questions=list(dict.fromkeys([*self.open_questions, *questions])))

    def passages(self) -> list[tuple[int, int]]:
        """Where each paragraph or list item starts and ends in the body. Headings are none."""
        starts = [0, *(found.end() for found in re.finditer("\n", self.body))]
        found = (block for block in blocks(self.body) if block.kind not in ("heading", "rule"))
        return [(starts[block.start], starts[block.start] + len(block.source)) for block in found]

    def within_limits(self) -> "Pad":
        size = len(self.title) + len(self.body) + sum(map(len, self.sources))
        if size > LONGEST_PAD or len(self.open_questions) > MOST_QUESTIONS:
            raise InputError(
                f"A pad may have {LONGEST_PAD:,} characters, its sources included, and {MOST_QUESTIONS} open"
                " questions. Shorten it, or start a new thread. It stays as it was."
            )
        return self


def clean(text: str) -> str:
    """Text that can be stored and sent: plain line ends, no NUL, no half of a surrogate pair."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", re.sub(r"\r\n?", "\n", text))
