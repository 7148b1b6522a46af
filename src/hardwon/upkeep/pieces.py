"""Cuts a description into the pieces that can move on their own, and says what code knows of each."""

import re
from dataclasses import dataclass

from hardwon.plan.variables import names_in
from hardwon.text.markdown import Block, blocks, plain_title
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
    r"\b(must|shall|never|always|only|cannot|not|no|required?|requires|mandatory|forbidden|prohibited"
    r"|avoid|ensure|refrain|should|(?:has|have|needs?) to|make sure|off limits"
    r"|at (?:least|most)|critical|important|do not|unless|except)\b|n['\u2019]t\b|[❌🚫⛔]",
    re.IGNORECASE,
)
_ENGLISH = re.compile(r"\b(the|and|to|of|is|are|for|with|use|it|that|when|was|were|we)\b", re.IGNORECASE)
_PRESENT = re.compile(
    r"\b(is|are|has|have|be|will|should|may|can|needs?|so|since|until|now"
    r"|if|when|from then|hence|therefore)\b",
    re.I,
)
# A clause that only places an incident, or one that tells it with a subject of its own.
_SETTING = re.compile(
    r"\W*(?:(?:observed |measured )?(?:on|in|during)|incident|history|note)(?: run)?[ #\w-]*?[\d-]*\W*", re.I
)
_SUBJECT = re.compile(
    r"\W*(?:(?:on|in|during)(?: run)? \S*\d\S* )?(?:we|it|the|this|that|run|measured|observed|\d+)\b", re.I
)
_CLAUSE_END = re.compile(
    r"[.,:;!?](?:\s+(?:and |but )?|$)|\s[-\u2013\u2014]+\s|\s(?:and|but)\s|[()]|\n\s*[-*+] "
)
_GOVERNS_WHAT_FOLLOWS = re.compile(
    r"\b(the following|below|as follows|appl(?:y|ies) (?:only )?to|this section)\b", re.I
)
_STATEMENT = re.compile(
    r"\W*(?:[Tt]he|[Oo]ur|[Ww]e|[Ii]ts?|[Tt]hey|[A-Z]\w*(?: [A-Z]\w*)*(?:'s)?(?= is| are| has| was))\b"
)
_REFERENCES = [("", " section"), ("", '" section'), ("", "** section"), ("section ", ""), ('section "', "")]
_THRESHOLD = re.compile(r"\b(?:over|under|above|below|within|than|up to|max\w*|min\w*)\W+\d", re.I)
_INCIDENT = re.compile(
    r"\b(measured|observed|noticed?|saw|failed|broke|crashed|timed out|hung|took|returned|incident|outage)\b",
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
    def is_under_rules(self) -> bool:
        return any(
            "rule" in plain_title(title) for title in self.headings[: len(self.headings) - len(self.scope)]
        )

    @property
    def is_hard(self) -> bool:
        """Whether it may be a binding rule. Text in which code cannot tell counts as one."""
        said = "\n".join([*self.scope, self.text])
        under_rules = any("rule" in plain_title(title) for title in self.headings)
        return (
            under_rules or bool(_BINDING.search(said) or _THRESHOLD.search(said)) or not _ENGLISH.search(said)
        )

    @property
    def may_be_history(self) -> bool:
        """A dated incident, in which every clause only tells what happened."""
        clauses = [one for one in _CLAUSE_END.split(self.text) if one.strip()]
        told = [one for one in clauses if not (_SETTING.fullmatch(one) and len(one.split()) <= 3)]
        # "Did not" and "no" in a story forbid nothing.
        plain = re.sub(r"(?i)\b(?:did|was|were|had|could)(?: not|n['\u2019]t| no)\b", "", self.text)
        holds_today = _BINDING.search(plain) or _PRESENT.search(plain) or _DECISION.search(plain)
        is_story = told and all(_SUBJECT.match(one) and _INCIDENT.search(one) for one in told)
        return bool(DATED.search(self.text) and is_story and not holds_today)

    @property
    def may_be_note(self) -> bool:
        """Curators rewrite notes, so only plain statements go there, and nothing that may be an order."""
        sentences = re.split(r"(?<=[.!?])\s+|\n\s*[-*+] ", self.text.strip())
        return not self.is_hard and all(_STATEMENT.match(one) for one in sentences)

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
    referred_to = {
        block.headings[-1] for block in found if block.level and _is_referred_to(block, description)
    }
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
            or bool(referred_to.intersection(chain))
            or (not pieces and section in ("", "goal"))
        )
        text = "\n".join(lines[first.start : last.end])
        scope = chain[1:] if section in TITLES else chain
        pieces.append(Piece(text, first.start, last.end, chain, scope, first.kind == "item", stays))
    return pieces


def _is_referred_to(heading: Block, description: str) -> bool:
    """As in "the Paging section below", which would point at nothing once that has moved."""
    title = heading.headings[-1]
    return any(f"{before}{title}{after}" in description for before, after in _REFERENCES)


def _belongs(group: list[Block], block: Block) -> bool:
    """Whether a block would change its meaning, or that of the one before, if the two were parted."""
    first, last = group[0], group[-1]
    if {block.kind, last.kind} & {"heading", "rule"}:
        return False
    if any(_GOVERNS_WHAT_FOLLOWS.search(one.text) for one in (first, last)):
        return True
    introduces = last.text.rstrip("*_ ").endswith((":", "\uff1a")) or re.fullmatch(r"\*\*.*\*\*", last.text)
    if introduces or block.kind in ("code", "table", "quote") or _LEANS_BACK.match(block.text):
        return True
    numbered = block.source.lstrip()[:1].isdigit()
    return block.kind == "item" and (
        numbered or (len(group) > 1 and first.kind != "item" and last.kind == "item")
    )
