"""Finds the specific claims in a text that the user's own words do not support."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from hardwon.scratchpad.names import names
from hardwon.scratchpad.quantities import quantities
from hardwon.scratchpad.specifics import Specific, dates, links, words_of
from hardwon.scratchpad.topics import Topic, topic_of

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
_NO_FIGURES = ("name", "link", "date", "time", "quotation")


@dataclass(frozen=True)
class Finding:
    """A sentence, `text[start:end]`, and the numbers, names, dates and quotations in it that are new."""

    start: int
    end: int
    specifics: tuple[str, ...]


@dataclass(frozen=True)
class _Known:
    """What some texts give, their words in order, each between spaces, and what each figure is said of."""

    keys: frozenset[Hashable]
    words: str
    topics: Mapping[Hashable, frozenset[Topic]]

    def supports(self, specific: Specific, sentence: str | None = None) -> bool:
        """Within a `sentence`, a figure needs to be said of the same thing."""
        met = [
            need
            for need in specific.needs
            if need in self.keys or (isinstance(need, str) and " " in need and f" {need} " in self.words)
        ]
        if not met or sentence is None or specific.kind in _NO_FIGURES:
            return bool(met) or not specific.needs
        own = topic_of(sentence, specific)
        return any(topic.covers(own) for need in met for topic in self.topics.get(need, ()))


def unsupported(text: str, given: Sequence[str], loosely: Sequence[str] = ()) -> list[Finding]:
    """What is given `loosely`, as in a request, supports its figures whatever they are said of."""
    findings = []
    for start, end, new in _new(text, given, loosely):
        runs: list[tuple[int, int]] = []
        for one in sorted(new, key=lambda one: one.start):
            # Neighbours are shown as one: "Marcus Webb", "ISO 27001".
            if runs and text[start + runs[-1][1] : start + one.start] in ("", " ", "-", "\u2013"):
                runs[-1] = runs[-1][0], max(one.end, runs[-1][1])
            else:
                runs.append((one.start, one.end))
        shown = tuple(dict.fromkeys(text[start + a : start + b] for a, b in runs))
        findings.append(Finding(start, end, shown))
    return findings


def specifics_in(sentence: str) -> list[Specific]:
    """In order, and without those that lie within another."""
    found: list[Specific] = []
    for one in sorted(_specifics(sentence, ""), key=lambda one: (one.start, -one.end)):
        if one.needs and (not found or one.start >= found[-1].end):
            found.append(one)
    return found


def spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends."""
    return [(start, end) for start, end, _ in _spans(text)]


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


def _new(
    text: str, given: Sequence[str], loosely: Sequence[str] = ()
) -> Iterator[tuple[int, int, list[Specific]]]:
    known, loose = _known(tuple(given)), _known(tuple(loosely))
    for start, end, found in _sentences(text):
        if new := [
            one for one in found if not known.supports(one, text[start:end]) and not loose.supports(one)
        ]:
            yield start, end, new


@lru_cache(maxsize=16)
def _known(given: tuple[str, ...]) -> _Known:
    each = [_told(text) for text in given]
    topics = _joined((key, topic) for one in each for key, own in one.topics.items() for topic in own)
    return _Known(
        frozenset().union(*(one.keys for one in each)), "\n".join(one.words for one in each), topics
    )


@lru_cache(maxsize=8192)
def _told(text: str) -> _Known:
    words = words_of(text)
    topics = _joined(
        (key, topic_of(text[start:end], one))
        for start, end, found in _sentences(text, False)
        for one in found
        for key in one.gives
    )
    return _Known(frozenset((*words, *topics)), f" {' '.join(words)} ", topics)


def _joined(pairs: Iterable[tuple[Hashable, Topic]]) -> dict[Hashable, frozenset[Topic]]:
    topics: defaultdict[Hashable, set[Topic]] = defaultdict(set)
    for key, topic in pairs:
        topics[key].add(topic)
    return {key: frozenset(own) for key, own in topics.items()}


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
    quoted = [found.span() for found in re.finditer(_QUOTATION, sentence)]
    fewest = 1 if quoted and _CITES.search(sentence) else 3
    quotations = [
        Specific(start, end, (" ".join(words),), kind="quotation")
        for start, end in quoted or ([(0, len(sentence))] if ">" in marks else [])
        if len(words := words_of(sentence[start:end])) >= fewest
    ]
    return (*figures, *names(rest, "#" in marks), *quotations)
