"""A guide that is sent as needed: its sections, and the rules in them that are sent whatever the item."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from hardwon.text.front_matter import header_length
from hardwon.text.language import reads_as_english
from hardwon.text.markdown import Block, blocks

HEADER, TITLE = "---\ndelivery: as needed\n---\n", "Instructions"
_MARK = re.compile(r"(?im)^delivery:\s*[\"']?as[ _-]needed[\"']?\s*$")
_BINDING = re.compile(
    r"\b(must|shall|never|always|cannot|(?:can|do|should)n?['\u2019]t|(?:do|may|should) not|forbidden"
    r"|prohibited|mandatory|(?:is|are) required|(?:has|have) to|not (?:allowed|permitted)|off limits"
    r"|under no|at all times|without exception|refrain|at (?:least|most)|no (?:more|fewer|less) than"
    r"|(?:every|each|all|any) (?:items?|answers?|reply|replies|responses?|messages?|cases?))\b"
    r"|(?:^|[.!:]\s)\W*(?:no|only|avoid|critical|important|warning)\b|[❌🚫⛔⚠]",
    re.IGNORECASE | re.MULTILINE,
)
# A section with such a heading is about no one kind of item: it is general, or a stage of every item's work.
_GENERAL = re.compile(
    r"\b(general|principles?|core|persona|rules?|constraints?|critical|important|avoid|not|don['\u2019]ts?"
    r"|never|always|must|every|all|tone|voice|(?:output|answer|reply|response) (?:format|style))\b"
    r"|^\W*(?:step|phase|stage) \d"
    r"|^\W*(?:your |project )?(?:overview|purpose|role|objective|goals?|scope|polic(?:y|ies)|safety|outputs?"
    r"|style|format|instructions|guidelines)\W*$",
    re.IGNORECASE,
)
_LEANS_BACK = re.compile(
    r"\W*(otherwise|then|else|this|these|that|those|it|they|however|but|instead|unless|except\w*)\b", re.I
)
_ITEM = re.compile(r"(\s*)(?:[-*+]|\d+[.)])\s")
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`")
_SENTENCE_END = re.compile(r"(?<=[^\s.]{2}[.!?])\s+(?=[A-Z*`])")
# Of a longer paragraph only some sentences are always sent, and a longer section is sent in parts.
_LONG_PARAGRAPH, _LONG_SECTION = 400, 1_500


@dataclass(frozen=True)
class Section:
    """What stands directly under one heading, or a part of that. Every item is sent `always`."""

    headings: tuple[str, ...]
    text: str
    always: str
    # The headings that all of the guide's sections stand under, which `headings` leaves out.
    under: str = ""

    @property
    def title(self) -> str:
        return " > ".join(self.headings)


def is_marked(text: str) -> bool:
    return bool(_MARK.search("\n".join(text.split("\n")[: header_length(text)])))


def is_situational(headings: Sequence[str]) -> bool:
    """Whether headings, less the text's own title, may name a subject that only some items have."""
    return bool(headings) and not any(map(_GENERAL.search, headings))


def title_depth(chains: Sequence[tuple[str, ...]]) -> int:
    """How many headings all of these stand under, and so only give the whole its title."""
    depth, chains = 0, [chain for chain in chains if chain]
    while len({chain[: depth + 1] for chain in chains}) == 1 and any(len(one) > depth + 1 for one in chains):
        depth, chains = depth + 1, [chain for chain in chains if len(chain) > depth + 1]
    return depth


@lru_cache(maxsize=64)
def sections(text: str) -> list[Section]:
    lines, runs = text.split("\n"), list[list[Block]]([[]])
    for block in blocks(text):
        if block.kind == "heading":
            runs.append([])
        elif block.kind != "rule":
            runs[-1].append(block)
    runs = [part for run in runs if run for part in _parts(run)]
    depth, is_english, found = title_depth([run[0].headings for run in runs]), reads_as_english(text), []
    for run in runs:
        headings, whole = run[0].headings[depth:], "\n".join(lines[run[0].start : run[-1].end])
        # In another language, code cannot tell which sentences bind.
        may_wait = is_situational(headings) and is_english and reads_as_english(_CODE.sub("", whole))
        always = "\n".join(_rules_in(run)) if may_wait else whole
        under = " > ".join(title for title in run[0].headings[:depth] if title != TITLE)
        found.append(Section(headings, whole, always, under))
    return found


def _parts(run: list[Block]) -> list[list[Block]]:
    """A long section is cut before paragraphs that stand by themselves, and so never within a list."""
    parts = [run[:1]]
    for before, block in pairwise(run):
        is_full = sum(len(one.source) for one in parts[-1]) + len(block.source) > _LONG_SECTION
        is_free = block.kind == "paragraph" and not _leads_in(before) and not _LEANS_BACK.match(block.text)
        if is_full and is_free:
            parts.append([])
        parts[-1].append(block)
    return parts


def _rules_in(run: list[Block]) -> Iterator[str]:
    """Each block that binds, with what leads in to it, what it leads in to, and what qualifies it."""
    leads: list[int | None] = []
    for at, block in enumerate(run):
        if at and _leads_in(run[at - 1]) and not (block.kind == run[at - 1].kind == "item"):
            leads.append(at - 1)
        else:
            leads.append(leads[-1] if at and block.kind == run[at - 1].kind == "item" else None)
    kept: dict[int, str] = {}
    for at, block in enumerate(run):
        lead = leads[at]
        is_bound = lead is not None and _binds(run[lead].text)
        if is_bound or (at - 1 in kept and _LEANS_BACK.match(block.text)):
            kept[at] = block.source
        elif block.kind != "code" and _binds(block.source):
            kept[at] = _binding_part(block)
            if at and _LEANS_BACK.match(block.text):
                kept[at - 1] = run[at - 1].source
        while at in kept and lead is not None:
            kept[lead], lead = run[lead].source, leads[lead]
    return (kept[at] for at in sorted(kept))


def _binding_part(block: Block) -> str:
    """Of a table, the rows that bind. Of an item, the items below it that do, with those above them."""
    lines = block.source.split("\n")
    if block.kind == "table" and not _binds(lines[0]):
        return "\n".join([*lines[:2], *filter(_binds, lines[2:])])
    if block.kind == "paragraph" and not _leads_in(block):
        return _binding_sentences(block.source)
    if block.kind != "item":
        return block.source
    items: list[tuple[int, list[str]]] = []
    in_code = False
    for line in lines:
        if (marker := _ITEM.match(line)) and not in_code:
            items.append((len(marker[1]), []))
        if not items:
            return block.source
        items[-1][1].append(line)
        in_code ^= line.lstrip().startswith("```")
    kept, above, bound_below = set[int](), list[int](), None
    for at, (indent, own) in enumerate(items):
        above = [*(one for one in above if items[one][0] < indent), at]
        if bound_below is not None and indent <= bound_below:
            bound_below = None
        qualifies = at - 1 in kept and _LEANS_BACK.match(own[0])
        if bound_below is not None or qualifies or _binds("\n".join(own)):
            kept.update(above)
            bound_below = indent if bound_below is None else bound_below
    return "\n".join(line for at in sorted(kept) for line in items[at][1])


def _binding_sentences(paragraph: str) -> str:
    """Those that bind, each with the one before it and those that lean on it, and the one that opens it."""
    if len(paragraph) <= _LONG_PARAGRAPH:
        return paragraph
    sentences, kept = _SENTENCE_END.split(paragraph), {0}
    for at, sentence in enumerate(sentences):
        if _binds(sentence):
            kept |= {max(at - 1, 0), at}
        elif at > 1 and at - 1 in kept and _LEANS_BACK.match(sentence):
            kept.add(at)
    return paragraph if len(kept) == len(sentences) else " ".join(sentences[at] for at in sorted(kept))


def _leads_in(block: Block) -> bool:
    text = block.text
    is_label = bool(re.fullmatch(r"\*\*[^*]*\*\*", text))
    return block.kind != "code" and (is_label or text.rstrip("*_ ").endswith(":") or "the following" in text)


def _binds(text: str) -> bool:
    return bool(_BINDING.search(_CODE.sub("code", text)))
