"""Which part of the pad a request is about."""

import re
from dataclasses import dataclass

from hardwon.errors import InputError
from hardwon.scratchpad.claims import spans
from hardwon.scratchpad.pad import MARKER, Pad, Span, blanked

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {word: n for words in (_ORDINALS, _CARDINALS) for n, word in enumerate(words, 1)}
_NUMBERS |= {"last": -1, "final": -1, "penultimate": -2, "second to last": -2, "second last": -2}
_COUNT = rf"(?:\d{{1,4}}|{'|'.join(_CARDINALS)})\b"
_NTH = rf"second (?:to )?last|{'|'.join(_ORDINALS)}|last|final|penultimate|\d{{1,4}}(?:st|nd|rd|th)"
PART = r"(?:paragraph|para|point|note|bullet|line|bit|part|passage|item|section|thought|idea)"
PLACES = {"opening": 1, "intro": 1, "introduction": 1, "lede": 1, "ending": -1, "conclusion": -1}
_QUOTED = re.compile(r"[\"\u201c]([^\"\u201c\u201d]{3,}+)[\"\u201d]|(?<!\w)'([^']{3,}+)'(?!\w)")
_NEW_WORDING = re.compile(r"\b(?:says?|mention|use|include|with|to|into|add|keep|keeping)(?: the \w+)?:? $")
_SPARED = re.compile(r"\b(?:keep(?:ing)?|leav(?:e|ing)|not|don't|without|except)\b[^,.;]*")
_TOPIC = re.compile(rf"\b(?:{PART}|sentence) (?:about|on) (?:the |our |my )?\w")
# Quoted words that only point to a larger part.
_POINTS = re.compile(
    r"\b(?:start|begin|open|end|contain|mention)\w*\b|\b(?:that|which) (?:has|says)\b|\bone with\b"
)
_LARGER = re.compile(r"\b(?:paragraph|para|passage|section|bullet|item|note|point)\b")
_EVERYTHING = re.compile(
    r"\b(?:everything|all of (?:it|this)|it all|the (?:whole|entire) (?:\w*pad|thing|doc\w*))\b"
)
_ASIDE = re.compile(
    r"tighten|shorten|shorter|expand|rewrite|make|more|about|thi|that|with|please|the|and|for|you|can"
    r"|our|could|word|fewer|say|too|out|very|really|sentence|where|mention"
)


@dataclass(frozen=True)
class Selection:
    """Words that the user marked in the pad. Where it has them twice, those nearest to `start` are meant."""

    text: str
    start: int = 0

    def within(self, pad: Pad) -> Span:
        places = [found.span() for found in re.finditer(re.escape(self.text.strip()), pad.body)]
        if not places or not self.text.strip():
            raise InputError("The pad no longer has the selected text. Select it again.")
        start, end = min(places, key=lambda place: abs(place[0] - self.start))
        # Neither a word nor a marker is cut in two.
        for found in re.finditer(rf"{MARKER.pattern}|\w+(?:[.,'\u2019]\w+)*", pad.body):
            start = found.start() if found.start() < start < found.end() else start
            end = found.end() if found.start() < end < found.end() else end
        return start, end


def sentences_of(pad: Pad) -> list[Span]:
    """Each with the markers that follow it."""
    ends = {found.start(): found.end() for found in re.finditer(r"(?: \[TK[^\][\n]*+\])++", pad.body)}
    return [(start, ends.get(end, end)) for start, end in spans(blanked(pad.body))]


def around(span: Span, parts: list[Span]) -> Span:
    """The span, widened to the whole of the parts that it touches."""
    touched = [part for part in parts if part[0] < span[1] and span[0] < part[1]]
    return (min(span[0], touched[0][0]), max(span[1], touched[-1][1])) if touched else span


def names_a_part(message: str) -> bool:
    """Whether it says itself what it is about, so that a selection does not."""
    said = _SPARED.sub("", _QUOTED.sub("", message).casefold())
    return bool(
        _place(said, PART) or _place(said, "sentence") or _TOPIC.search(said) or _EVERYTHING.search(said)
    )


def targets(pad: Pad, message: str, by_model: tuple[int, ...]) -> list[Span]:
    """Quoted words, else a part by its place, by the model's choice or by shared words, else the last.

    There are none if the request names a part that the pad lacks, and several if as many fit it equally.
    """
    if not (passages := pad.passages()):
        return []
    said = _SPARED.sub("", _QUOTED.sub("", message).casefold().replace("\u2019", "'").replace("-", " "))
    place = _place(said.partition(":")[0], PART)
    if place and not (passages := _picked(passages, place)):
        return []
    within = (passages[0][0], passages[-1][1]) if place else (0, len(pad.body))
    sentences = [one for one in sentences_of(pad) if any(start <= one[0] < end for start, end in passages)]
    # In "shorten it to one sentence", the sentence is what is wanted, and not what is meant.
    is_a_sentence = bool(re.search(r"\b(?:the|that|this|my) (?:\w+ ){0,2}(?:sentence|line)\b", said))
    quoted = [
        one[1] or one[2]
        for one in _QUOTED.finditer(message)
        if not _NEW_WORDING.search(before := message[max(0, one.start() - 30) : one.start()])
        or _POINTS.search(before)
    ][:10]
    for words in quoted or [message.partition(":")[2]]:
        opening = re.sub(r"\s*(?:\.{3}|\u2026)$", "", words)
        if found := [one for one in pad.find(opening) if within[0] <= one[0] < within[1]]:
            if _LARGER.search(said) and not is_a_sentence and _POINTS.search(said):
                found = [around(one, passages) for one in found]
            elif is_a_sentence or opening != words or _POINTS.search(said):
                opens = [
                    one for one in found if one[0] in dict(sentences) and re.search("start|begin|open", said)
                ]
                found = [around(one, sentences) for one in opens or found]
            return list(dict.fromkeys(found))
    if nth := _place(said, "sentence"):
        picked = _picked(sentences, nth)
        return [(picked[0][0], picked[-1][1])] if picked else []
    if _EVERYTHING.search(said) or (place and not (is_a_sentence and _TOPIC.search(said))):
        return [within]
    asked = _words(" ".join([re.sub(rf"\b{PART}\b", "", said, count=1), *quoted]))
    if chosen := sorted({number for number in by_model if 1 <= number <= len(passages) and not place}):
        # Only a run of neighbours, so that nothing between two choices is rewritten.
        last = next(number for number in chosen if number + 1 not in chosen)
        within = passages[chosen[0] - 1][0], passages[last - 1][1]
        if not is_a_sentence:
            return [within]
        sentences = [one for one in sentences if within[0] <= one[0] < within[1]]
    shared = {
        one: len(asked & _words(pad.body[one[0] : one[1]]))
        for one in (sentences if is_a_sentence else passages)
    }
    best = [one for one, count in shared.items() if count == max(shared.values())]
    if not (best and shared[best[0]]) and (quoted or _TOPIC.search(said)):
        return best if chosen else []
    return best if is_a_sentence and best and shared[best[0]] else best[-1:]


def _place(said: str, part: str) -> Span | None:
    """The first and last meant, from 1, or from -1 at the end."""
    if found := re.search(rf"\b({_NTH})(?: ({_COUNT}))? {part}s?\b", said):
        nth, more = _number(found[1]), _number(found[2] or "1") - 1
        return (nth - more, nth) if nth < 0 else (nth, nth + more)
    if found := re.search(
        rf"\b{part}s? #?({_COUNT})(?: ?(and|to|through|) #?({_COUNT})(?! (?:sen|word|line)))?", said
    ):
        first, last = _number(found[1]), _number(found[3] or found[1])
        return first, first if found[2] == "and" and last != first + 1 else max(first, last)
    found = re.search(rf"\b(?:the|my|our) ({'|'.join(PLACES)})\b", said) if part == PART else None
    return (PLACES[found[1]],) * 2 if found else None


def _picked(parts: list[Span], place: Span) -> list[Span]:
    first, last = (number + len(parts) + 1 if number < 0 else number for number in place)
    return parts[first - 1 : last] if 1 <= first <= last <= len(parts) else []


def _number(word: str) -> int:
    return _NUMBERS.get(word) or int(word.rstrip("stndrh"))


def _words(text: str) -> set[str]:
    words = {word.removesuffix("s") for word in re.findall(r"\w{3,}", text.casefold())}
    return {word[:6] for word in words if not _ASIDE.fullmatch(word)}
