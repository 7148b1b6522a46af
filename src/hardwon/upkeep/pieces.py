"""Cuts a description into the pieces that can move on their own, and says what code knows of each."""

import re
from dataclasses import dataclass

from hardwon.markdown.blocks import Block, blocks, plain_title
from hardwon.plan.variables import names_in
from hardwon.upkeep.measures import DATED, LAYOUT

TITLES = {
    form
    for title in LAYOUT
    for form in (title.casefold().removesuffix("s"), title.casefold().removesuffix("s") + "s")
}
_STAYING = TITLES - {"goal", "goals", "rule", "rules"}
_LEANS_BACK = re.compile(
    r"\W*(otherwise|then|else|this|these|that|those|it|they|however|but|instead|also|for example|e\.g)\b",
    re.I,
)
_BINDING = re.compile(
    r"\b(must|shall|never|always|only|cannot|not|no|required?|requires|mandatory|forbidden|prohibited|avoid|ensure"
    r"|at (?:least|most)|critical|important|do not|unless|except)\b|n['\u2019]t\b|[❌🚫⛔]",
    re.IGNORECASE,
)
_ENGLISH = re.compile(r"\b(the|and|to|of|is|are|for|with|use|it|that|when|was|were|we)\b", re.IGNORECASE)
_PAST = re.compile(
    r"\b(was|were|had|did|took|saw|broke|ran|found|went|got|lost|sent|gave|came|[a-z]{3,}ed)\b", re.I
)
_PRESENT = re.compile(
    r"\b(is|are|has|have|be|will|should|may|can|needs?|so|since|until|now"
    r"|if|when|from then|hence|therefore)\b",
    re.I,
)
_NARRATIVE_OPENING = re.compile(
    r"\W*(on|in|during|we|it|the|this|that|run|measured|observed|incident|history|note|\d)", re.I
)
_INCIDENT = re.compile(
    r"\b(measured|observed|noticed|saw|failed|broke|crashed|timed out|hung|took|returned|incident|outage)\b",
    re.I,
)
# What was decided back then still holds.
_DECISION = re.compile(
    r"\b(decided|agreed|chose|changed|switched|moved|set|raised|lowered|asked|told|added|renamed|banned|fixed"
    r"|learned|worked|helped|after|before)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Piece:
    """Lines `start` up to `end`. `scope` is its headings, less those of the description's layout."""

    text: str
    start: int
    end: int
    headings: tuple[str, ...]
    scope: tuple[str, ...]
    is_item: bool
    stays: bool

    @property
    def is_hard(self) -> bool:
        """Whether it may be a binding rule. Text in which code cannot tell counts as one."""
        said = "\n".join([*self.scope, self.text])
        under_rules = any("rule" in plain_title(title) for title in self.headings)
        return under_rules or bool(_BINDING.search(said)) or not _ENGLISH.search(said)

    @property
    def may_be_history(self) -> bool:
        """A dated incident, in which every sentence only tells what happened."""
        sentences = re.split(r"(?<=[.!?;])\s+|\n\s*[-*+] ", self.text.strip())
        tells = (
            _PAST.search(one) and _NARRATIVE_OPENING.match(one) and not _PRESENT.search(one)
            for one in sentences
        )
        # "Did not" and "no" in a story forbid nothing.
        orders = _BINDING.search(
            re.sub(r"(?i)\b(?:did|was|were|had|could)(?: not|n['\u2019]t| no)\b", "", self.text)
        )
        is_incident = DATED.search(self.text) and _INCIDENT.search(self.text)
        return bool(is_incident) and all(tells) and not orders and not _DECISION.search(self.text)

    @property
    def can_leave(self) -> bool:
        """Variables are replaced in a description, and not in a guide."""
        return not self.stays and not any(names_in(self.text))


def home_of(found: list[Block]) -> tuple[str, ...]:
    """The description's own title, if its layout sections stand under one."""
    headings = [block.headings for block in found if block.level][:2]
    titled = len(headings) == 2 and len(headings[1]) == 2 and plain_title(headings[1][1]) in TITLES
    return headings[0] if titled and plain_title(headings[0][0]) not in TITLES else ()


def cut(description: str) -> list[Piece]:
    lines, found = description.split("\n"), blocks(description)
    home = home_of(found)
    groups: list[list[Block]] = []
    for block in found:
        if groups and _belongs(groups[-1], block):
            groups[-1].append(block)
        else:
            groups.append([block])
    pieces: list[Piece] = []
    for first, last in (
        (group[0], group[-1]) for group in groups if group[0].kind not in ("heading", "rule")
    ):
        chain = first.headings[len(home) :] if first.headings[: len(home)] == home else first.headings
        section = plain_title(chain[0]) if chain else ""
        named = {"inputs", "guides"}.intersection(map(plain_title, chain))
        # What the step is for, and its sections that code reads, stay where they are.
        stays = (
            section in _STAYING
            or bool(named)
            or first.kind == "html"
            or (not pieces and section in ("", "goal"))
        )
        text = "\n".join(lines[first.start : last.end])
        pieces.append(
            Piece(text, first.start, last.end, chain, chain[section in TITLES :], first.kind == "item", stays)
        )
    return pieces


def _belongs(group: list[Block], block: Block) -> bool:
    """Whether a block would change its meaning, or that of the one before, if the two were parted."""
    first, last = group[0], group[-1]
    if {block.kind, last.kind} & {"heading", "rule"}:
        return False
    introduces = last.text.rstrip("*_ ").endswith((":", "\uff1a")) or re.fullmatch(r"\*\*.*\*\*", last.text)
    if introduces or block.kind in ("code", "table", "quote") or _LEANS_BACK.match(block.text):
        return True
    numbered = block.source.lstrip()[:1].isdigit()
    return block.kind == "item" and (
        numbered or (len(group) > 1 and first.kind != "item" and last.kind == "item")
    )
