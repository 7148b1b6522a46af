"""Which of Pulse's results the soul's `## Notifications` asks for, read by rules and by no model."""

import re
from dataclasses import dataclass
from pathlib import Path

from hardwon.layout import SOUL
from hardwon.text.markdown import section
from hardwon.text.reading import read_text

_TOPICS = {
    "decisions": r"decisions?|decide|approv\w+|questions?|my input|needs? me",
    "repairs": r"repair\w*|fix(es|ed)?",
    "issues": r"issues?|problems?|findings?|wrong",
    "failures": r"fail\w*|errors?",
    "quiet": r"quiet pass\w*|all[- ]clear",
}
_NEWS = frozenset(_TOPICS) - {"quiet"}
_ITEM = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d+[.)])\s+")
_SENTENCE_END = re.compile(r"[.;!](?:\s|$)|\n\s*\n|(?<!nothing) but |, (?=not )", re.IGNORECASE)
_NOTHING_NEW = re.compile(r"\b(?:when|if) (?:there (?:is|are) )?(?:no|nothing)\b[^,]*")
_EXCEPTION = re.compile(r"\b(?:unless|except|other than|but)\b")
_NO = re.compile(r"\b(?:no|not|never|nothing|mute|skip|ignore|silent)\b|n['\u2019]t\b")
_ALWAYS = re.compile(r"\b(?:everything|(?:every|each) (?:pulse )?(?:pass|review))\b")
_SILENCE = re.compile(
    r"never|none|off|no (?:notifications|alerts)|(?:never|do not|don.t) (?:notify|alert)(?: me)?"
)


@dataclass(frozen=True)
class Wishes:
    topics: frozenset[str]
    # The sentences that no rule reads.
    unread: list[str]


def wishes(root: Path) -> Wishes:
    text = section(read_text(root / SOUL, SOUL), "Notifications") if (root / SOUL).exists() else None
    wanted, muted, unread, only, list_mutes = set[str](), set[str](), [], False, False
    for part in _SENTENCE_END.split(_ITEM.sub("\n\n- ", re.sub(r"(?s)<!--.*?-->", "", text or ""))):
        is_item, written = part.lstrip().startswith("- "), part.strip().removeprefix("- ")
        sentence = " ".join(re.sub("[*_`]", "", written).lower().split())
        head, *rest = _EXCEPTION.split(_NOTHING_NEW.sub("quiet passes", sentence), maxsplit=1)
        named, excepted = _named(head), _named("".join(rest))
        refuses = bool(_NO.search(head))
        if sentence.endswith(":"):
            list_mutes = refuses and not rest
        if refuses or (is_item and list_mutes):
            muted |= named
            wanted |= excepted
            only |= bool(rest and not named) or bool(_SILENCE.fullmatch(sentence))
        else:
            wanted |= named or (set(_TOPICS) if _ALWAYS.search(head) or head == "always" else set())
            muted |= excepted
            only |= bool(re.search(r"\bonly\b", head) and (named or sentence.endswith(":")))
        is_read = named or excepted or _ALWAYS.search(head) or _SILENCE.fullmatch(sentence)
        if sentence and not (is_read or sentence == "always" or sentence.endswith(":")):
            unread.append(" ".join(written.split()))
    # An exception that no rule reads must not silence everything.
    usual = frozenset[str]() if only and (wanted or not unread) else _NEWS
    return Wishes((usual | wanted) - muted, unread)


def _named(text: str) -> set[str]:
    return {topic for topic, words in _TOPICS.items() if re.search(rf"\b(?:{words})\b", text)}
