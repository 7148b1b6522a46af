"""Which part of the pad a request is about."""

import re

from hardwon.scratchpad.pad import Pad

Span = tuple[int, int]
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {word: n for words in (_ORDINALS, _CARDINALS) for n, word in enumerate(words, 1)}
_NUMBERS |= {"last": -1, "final": -1, "penultimate": -2, "second to last": -2, "second last": -2}
_COUNT = rf"(?:\d{{1,4}}|{'|'.join(_CARDINALS)})\b"
_NTH = rf"second (?:to )?last|{'|'.join(_ORDINALS)}|last|final|penultimate|\d{{1,4}}(?:st|nd|rd|th)"
PART = r"(?:paragraph|para|point|note|bullet|line|bit|part|passage|item|section|thought|idea)"
PLACES = {"opening": 1, "intro": 1, "introduction": 1, "lede": 1, "ending": -1, "conclusion": -1}
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?: \[TK[^\][]*\])?(?=\s+(?:[^a-z\s\[]|\[as))|$)", re.DOTALL)
_QUOTED = re.compile(r"[\"\u201c]([^\"\u201c\u201d]{3,}+)[\"\u201d]|(?<!\w)'([^']{3,}+)'(?!\w)")
_NEW_WORDING = re.compile(r"\b(?:says?|mention|use|include|with|to|into|add|keep|keeping)(?: the \w+)?:? $")
_SPARED = re.compile(r"\b(?:keep(?:ing)?|leav(?:e|ing)|not|don't|without|except)\b[^,.;]*")
_TOPIC = re.compile(rf"\b{PART} (?:about|on) (?:the |our |my )?\w")
_ASIDE = re.compile(
    r"tighten|shorten|shorter|expand|rewrite|make|more|about|thi|that|with|please|the|and|for|you|can"
    r"|our|could|word|fewer|say|too|out|very|really"
)


def target(pad: Pad, message: str, by_model: tuple[int, ...]) -> Span | None:
    """Quoted words, else a passage by its place, by the model's choice or by shared words, else the last.

    None if the request names a part that the pad lacks.
    """
    if not (passages := pad.passages()):
        return None
    said = _SPARED.sub("", _QUOTED.sub("", message).casefold().replace("\u2019", "'").replace("-", " "))
    place = _place(said.partition(":")[0], PART)
    if place and not (passages := _picked(passages, place)):
        return None
    quoted = [
        one[1] or one[2]
        for one in _QUOTED.finditer(message)
        if not _NEW_WORDING.search(message[max(0, one.start() - 30) : one.start()])
    ][:10]
    within = (passages[0][0], passages[-1][1]) if place else (0, len(pad.body))
    for words in filter(None, map(str.split, quoted or [message.partition(":")[2]])):
        pattern = re.compile(r"(?<!\w)" + r"\s+".join(map(re.escape, words)) + r"(?!\w)", re.IGNORECASE)
        if found := pattern.search(pad.body, *within):
            return found.span()
    if nth := _place(said, "sentence"):
        spans = _picked([one.span() for span in passages for one in _SENTENCE.finditer(pad.body, *span)], nth)
        return (spans[0][0], spans[-1][1]) if spans else None
    if place:
        return within
    if re.search(
        r"\b(?:everything|all of (?:it|this)|it all|the (?:whole|entire) (?:\w*pad|thing|doc\w*))\b", said
    ):
        return within
    if chosen := sorted({number for number in by_model if 1 <= number <= len(passages)}):
        # Only a run of neighbours, so that nothing between two choices is rewritten.
        last = next(number for number in chosen if number + 1 not in chosen)
        return passages[chosen[0] - 1][0], passages[last - 1][1]
    asked = _words(" ".join([re.sub(rf"\b{PART}\b", "", said, count=1), *quoted]))
    shared, best = max((len(asked & _words(pad.body[start:end])), (start, end)) for start, end in passages)
    return best if shared or not (quoted or _TOPIC.search(said)) else None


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


def _picked(spans: list[Span], place: Span) -> list[Span]:
    first, last = (number + len(spans) + 1 if number < 0 else number for number in place)
    return spans[first - 1 : last] if 1 <= first <= last <= len(spans) else []


def _number(word: str) -> int:
    return _NUMBERS.get(word) or int(word.rstrip("stndrh"))


def _words(text: str) -> set[str]:
    words = {word.removesuffix("s") for word in re.findall(r"\w{3,}", text.casefold())}
    return {word[:6] for word in words if not _ASIDE.fullmatch(word)}
