"""What a sentence is about, by its words: enough to tell "Revenue grew 20%" from "Refunds rose 20%"."""

import re
from dataclasses import dataclass
from functools import lru_cache

from hardwon.scratchpad.names import lemma
from hardwon.scratchpad.specifics import Specific, words_of

_UP = r"rose|ris(?:es?|en|ing)|gr[eo]w(?:s|n|ing)?|increas\w+|climb\w*|jump\w*|improv\w+|up"
_DOWN = r"f[ae]ll(?:s|en|ing)?|drop\w*|declin\w+|decreas\w+|shr[aiu]nks?|down"
_PRICE = r"costs?|prices?|fees?|charges?"
_IS = (
    r"is|are|was|were|be|been|has|have|had|will|would|costs?|takes?|took|hits?|reach(?:e[sd])?|stands?|stood"
    r"|went|go(?:es)?|comes?|came|starts?|runs?|lasts?|charges?|total(?:s|led)"
)
_VERB = re.compile(rf"(?<=\S)(?: (?:{_UP}|{_DOWN}|{_IS})\b|['\u2019]s\b(?! \w)|: )", re.IGNORECASE)
_EMPTY = re.compile(
    rf"{_IS}|an?|the|of|in|on|at|to|for|by|from|with|and|or|but|so|as|than|per|each|i|we|you|he|she|it|they|s|re"
    r"|my|our|your|its|their|this|that|these|those|there|which|what|now|just|only|also|still|really|actually"
    r"|all|about|around|roughly|nearly|almost|over|under|more|like|do|does|did|can|should|then|used"
    r"|rates?|figures?|numbers?"
)
_REFERS_BACK = re.compile(
    r"(?:it|they|that|this)(?:['\u2019]| (?:is|are|was|were|costs?|takes?)\b)", re.IGNORECASE
)
_MONEY = ("$", "\u20ac", "\u00a3", "\u00a5", "\u20b9")
_STEM = 5
DIRECTIONS, PRICE = frozenset({"+", "-"}), "$"


@dataclass(frozen=True)
class Topic:
    """What a figure is said of: the terms of its subject, and of its whole sentence."""

    subject: frozenset[str]
    sentence: frozenset[str]
    # In "It costs $12", the figure could be anything's.
    is_open: bool

    def covers(self, other: "Topic") -> bool:
        """One may say less than the other, but "student fines" are not "evening fines"."""
        if self.is_open or other.subject <= self.sentence:
            return True
        return bool(other.subject & self.sentence) and self.subject <= other.sentence


def topic_of(sentence: str, figure: Specific) -> Topic:
    whole = terms(sentence) | {PRICE} if figure.kind in _MONEY else terms(sentence)
    is_open = bool(_REFERS_BACK.match(sentence)) or len(sentence) <= figure.end - figure.start + 1
    return Topic(terms(subject(sentence, figure.start) or ""), whole, is_open)


@lru_cache(maxsize=16_384)
def terms(text: str) -> frozenset[str]:
    """Its words that carry meaning, each in one form. Every word for a rise is "+", and for a fall "-"."""
    return frozenset(
        _term(word) for word in words_of(text) if re.fullmatch(_PRICE, word) or not _EMPTY.fullmatch(word)
    )


def subject(sentence: str, before: int) -> str | None:
    """What the clause that leads up to that position speaks of. None if no verb that takes figures says."""
    start = max((found.end() for found in re.finditer(r"[,;] | and | but ", sentence[:before])), default=0)
    verb = _VERB.search(sentence, start, before)
    return sentence[start : verb.start()] if verb else None


def _term(word: str) -> str:
    if re.fullmatch(_UP, word):
        return "+"
    if re.fullmatch(_DOWN, word):
        return "-"
    if re.fullmatch(_PRICE, word):
        return PRICE
    return word if word.isdecimal() else lemma(word)[:_STEM]
