"""Finds the specific claims in a text that the user's own words do not support."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from hardwon.scratchpad.names import names
from hardwon.scratchpad.quantities import quantities
from hardwon.scratchpad.specifics import Specific, dates, links, words_of

_LINE = re.compile(r"(?m)^(?P<marks>(?:[ \t>]|(?:[-*+\u2022]|#{1,6}|\d{1,2}[.)])[ \t])*+)(?P<text>.+)")
_QUOTATION = (
    r"(?<![\w\"])\"[^\"\n]{2,1000}+\"|\u201c[^\u201c\u201d\n]{2,1000}+\u201d|\u00ab[^\u00ab\u00bb\n]{2,1000}+\u00bb"
    r"|(?<![\w'\u2018])['\u2018](?=\w)(?:[^'\u2018\u2019\n]|(?<=\w)['\u2019](?=\w)){2,1000}+['\u2019]"
)
_STOP = re.compile(
    rf"(?P<quoted>{_QUOTATION})|(?P<stop>[.!?\u2026]++[\"'\u201d\u2019)*_]*+(?=\s)|[\u3002\uff01\uff1f])"
)
_GOES_ON = re.compile(
    r"\b(?:Dr|Mrs?|Ms|Prof|St|vs|approx|e\.g|i\.e|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec|[A-Z])\.$"
)
_CITES = re.compile(r"\b(?:sa(?:id|ys?)|told|call(?:s|ed)?|wrote|put it|describ\w+|words)\b")
_NEXT = re.compile(r"\s*+(.?)")


@dataclass(frozen=True)
class Claim:
    """A sentence, `text[start:end]`, and the numbers, names, dates and quotations in it that are new."""

    start: int
    end: int
    specifics: tuple[str, ...]


@dataclass(frozen=True)
class _Known:
    """What some texts give, and their words in order, each between spaces."""

    keys: frozenset[Hashable]
    words: str

    def supports(self, specific: Specific) -> bool:
        return not specific.needs or any(
            need in self.keys or (isinstance(need, str) and " " in need and f" {need} " in self.words)
            for need in specific.needs
        )


def unsupported(text: str, given: Sequence[str]) -> list[Claim]:
    claims = []
    for start, end, new in _new(text, given):
        spans: list[tuple[int, int]] = []
        for one in sorted(new, key=lambda one: one.start):
            # Neighbours are shown as one: "Marcus Webb", "ISO 27001".
            if spans and text[start + spans[-1][1] : start + one.start] in ("", " ", "-", "\u2013"):
                spans[-1] = spans[-1][0], max(one.end, spans[-1][1])
            else:
                spans.append((one.start, one.end))
        claims.append(Claim(start, end, tuple(dict.fromkeys(text[start + a : start + b] for a, b in spans))))
    return claims


def without_echoes(message: str, shown: str, given: Sequence[str]) -> str:
    """The message, less what it repeats of the unsupported specifics in `shown`."""
    if not (doubted := {need for *_, new in _new(shown, given) for one in new for need in one.needs}):
        return message
    kept, said = list(message), _known((message,))
    for start, _, found in _sentences(message):
        for one in (one for one in found if doubted.intersection(one.gives)):
            kept[start + one.start : start + one.end] = "_" * (one.end - one.start)
    phrases = (need for need in doubted if isinstance(need, str) and f" {need} " in said.words)
    words = {word for phrase in phrases for word in phrase.split()}
    return re.sub(r"[^\W_]+", lambda word: "_" if words & {*words_of(word[0])} else word[0], "".join(kept))


def sentences(text: str) -> list[str]:
    """Without the marks of their lists and headings."""
    return [text[start:end] for start, end, _ in _spans(text)]


def _new(text: str, given: Sequence[str]) -> Iterator[tuple[int, int, list[Specific]]]:
    known = _known(tuple(given))
    for start, end, found in _sentences(text):
        if new := [one for one in found if not known.supports(one)]:
            yield start, end, new


@lru_cache(maxsize=8)
def _known(given: tuple[str, ...]) -> _Known:
    each = [_told(text) for text in given]
    return _Known(frozenset().union(*(one.keys for one in each)), "\n".join(one.words for one in each))


@lru_cache(maxsize=8192)
def _told(text: str) -> _Known:
    words = words_of(text)
    gives = (key for *_, found in _sentences(text, False) for one in found for key in one.gives)
    return _Known(frozenset((*words, *gives)), f" {' '.join(words)} ")


def _sentences(text: str, is_checked: bool = True) -> Iterator[tuple[int, int, tuple[Specific, ...]]]:
    for start, end, marks in _spans(text):
        sentence = text[start:end]
        yield start, end, _specifics(sentence, marks) if is_checked else _figures(sentence)[0]


def _spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Each sentence, and the marks that its line opens with. A quotation is never cut."""
    for line in _LINE.finditer(text):
        start, last = line.start("text"), line.start("text") + len(line["text"].rstrip())
        for found in _STOP.finditer(text, start, last):
            ending, following = (
                text[max(start, found.end() - 8) : found.end()],
                _NEXT.match(text, found.end(), last),
            )
            is_stop = ending[-2] in ".!?" if found["quoted"] else not _GOES_ON.search(ending)
            if is_stop and following and following[1] and not following[1].islower():
                yield start, found.end(), line["marks"]
                start = following.start(1)
        if start < last:
            yield start, last, line["marks"]


@lru_cache(maxsize=16_384)
def _figures(sentence: str) -> tuple[tuple[Specific, ...], str]:
    """Links, dates and numbers, and the sentence with those blanked, so that nothing is read twice."""
    found: list[Specific] = []
    rest = list(sentence.replace("\u00a0", " ").replace("_", "*"))
    for find in (links, dates, quantities):
        for one in find(sentence if find is links else "".join(rest)):
            found.append(one)
            # What a number counts may be a name.
            end = one.start + len(re.sub(r" [A-Z]\w*$", "", sentence[one.start : one.end]))
            end = end if any(isinstance(key, tuple) and key[0] == "count" for key in one.gives) else one.end
            rest[one.start : end] = "~" * (end - one.start)
    return tuple(found), "".join(rest)


@lru_cache(maxsize=16_384)
def _specifics(sentence: str, marks: str) -> tuple[Specific, ...]:
    figures, rest = _figures(sentence)
    spans = [found.span() for found in re.finditer(_QUOTATION, sentence)]
    fewest = 1 if spans and _CITES.search(sentence) else 3
    quotations = [
        Specific(start, end, (" ".join(words),))
        for start, end in spans or ([(0, len(sentence))] if ">" in marks else [])
        if len(words := words_of(sentence[start:end])) >= fewest
    ]
    return (*figures, *names(rest, "#" in marks), *quotations)
