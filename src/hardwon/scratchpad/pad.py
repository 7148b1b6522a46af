"""The pad: one document, the standing of each sentence, its confirmed facts and its open questions."""

import re
from dataclasses import asdict, dataclass, field
from typing import Any

from hardwon.errors import InputError
from hardwon.scratchpad.settings import LONGEST_PAD, MOST_QUESTIONS
from hardwon.text.markdown import blocks

ASSUMPTION, SUPERSEDED = "[assumption]", "[TK: superseded]"
MARKER = re.compile(r" ?\[(?:TK\b[^\][\n]*+|assumption)\]")
Span = tuple[int, int]


@dataclass(frozen=True)
class Claim:
    """One sentence of the body, and what stands behind it. The record follows the sentence through edits."""

    text: str
    # The user wrote or confirmed it, so it needs no other support.
    is_users: bool = False
    # What the user has vouched for here, and which of that is fact. A model's rewording keeps her words.
    gives: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    # The specifics that it came with and nobody gave. No figure elsewhere can clear them.
    invented: tuple[str, ...] = ()
    # What its marker lists: those, and the ones whose support has gone since.
    doubts: tuple[str, ...] = ()
    is_superseded: bool = False

    @property
    def statement(self) -> str:
        return " ".join(MARKER.sub("", self.text).split())

    @property
    def listed(self) -> str:
        shown = (re.sub(r"[\[\]]|: ", " ", " ".join(one.split()))[:60].strip() for one in self.doubts)
        return ", ".join(shown)

    @property
    def marker(self) -> str:
        if not self.doubts:
            return ""
        return f" {SUPERSEDED}" if self.is_superseded else f" [TK: confirm {self.listed}]"

    @property
    def question(self) -> str | None:
        return f"Confirm {self.listed}: \u201c{self.statement}\u201d" if self.doubts else None


@dataclass(frozen=True)
class Collision:
    """Two wordings of one place, from an edit and from what changed the pad meanwhile."""

    mine: str
    theirs: str


@dataclass(frozen=True)
class Pad:
    """The body's markers, `sources` and `open_questions` follow from the rest: see `grounding.settled`."""

    title: str = ""
    body: str = ""
    sources: list[str] = field(default_factory=list)
    open_questions: list[str] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    # Sources with no place in the body, such as the answer to an editor's question.
    facts: list[str] = field(default_factory=list)
    # An editor's questions.
    fixes: list[str] = field(default_factory=list)
    collisions: list[Collision] = field(default_factory=list)
    # The source that has taken the place of each earlier one.
    replaced: dict[str, str] = field(default_factory=dict)
    # A digest of the latest hand edit, so that saving it a second time changes nothing.
    last_edit: str = ""

    @classmethod
    def from_json(cls, shown: dict[str, Any], grounds: dict[str, Any]) -> "Pad":
        claims = [
            {name: tuple(value) if isinstance(value, list) else value for name, value in one.items()}
            for one in grounds["claims"]
        ]
        return cls(
            shown.get("title", ""),
            shown["body"],
            shown.get("sources", []),
            shown["open_questions"],
            [Claim(**one) for one in claims],  # type: ignore[arg-type]
            grounds["facts"],
            grounds["fixes"],
            [Collision(**one) for one in shown.get("collisions", ())],
            grounds["replaced"],
            grounds["last_edit"],
        )

    def as_json(self) -> dict[str, Any]:
        """What users and their programs see."""
        shown = {name: getattr(self, name) for name in ("title", "body", "sources", "open_questions")}
        return shown | ({"collisions": [asdict(one) for one in self.collisions]} if self.collisions else {})

    def grounds(self) -> dict[str, Any]:
        """The rest, which is stored beside that."""
        claims = [{name: value for name, value in vars(one).items() if value} for one in self.claims]
        rest = {name: getattr(self, name) for name in ("facts", "fixes", "replaced", "last_edit")}
        return {"claims": claims, **rest}

    @property
    def support(self) -> list[str]:
        """All that the user vouches for, as the pad stands."""
        return [*(text for one in self.claims for text in one.gives), *self.facts]

    @property
    def current_facts(self) -> list[str]:
        return list(dict.fromkeys([*(text for one in self.claims for text in one.sources), *self.facts]))

    @property
    def current_body(self) -> str:
        """Without the sentences that a later fact has superseded."""
        body = self.body
        for one in (one for one in self.claims if one.is_superseded):
            body = body.replace(one.text + one.marker, "")
        return body

    def followed_by(self, text: str) -> str:
        return f"{self.body.rstrip()}\n\n{text}".lstrip("\n")

    def find(self, words: str) -> list[Span]:
        """Where the body has these whole words or figures, outside its markers."""
        return find(words, blanked(self.body))

    def passages(self) -> list[Span]:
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


def find(words: str, text: str) -> list[Span]:
    pattern = r"(?<!\w)(?<!\d[.,])" + r"\s+".join(map(re.escape, words.split())) + r"(?!\w|[.,]\d)"
    return [found.span() for found in re.finditer(pattern, text, re.IGNORECASE)] if words.strip() else []


def title_from(text: str) -> str:
    """Its opening words."""
    opening = re.split(r"(?<=[.!?:])\s|\n", text.strip(), maxsplit=1)[0]
    title = " ".join(opening.split()[:8]).strip("#*.,:;!? ")
    return title[:1].upper() + title[1:100]


def blanked(text: str) -> str:
    """With spaces for its markers, so that every position holds."""
    return MARKER.sub(lambda found: " " * len(found[0]), text)


def clean(text: str) -> str:
    """Text that can be stored and sent: plain line ends, no NUL, no half of a surrogate pair."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", re.sub(r"\r\n?", "\n", text))
