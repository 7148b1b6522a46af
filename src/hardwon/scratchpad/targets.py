"""Which part of the pad a request is about."""

import re

from hardwon.scratchpad.pad import Pad

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_PART = r"(?:paragraph|para|point|note|bullet|line|bit|part|passage|item)"
_PLACES = {"opening": 1, "intro": 1, "introduction": 1, "lede": 1, "ending": 0, "conclusion": 0}
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?: \[TK[^\]]*\])?(?=\s+[^a-z\s\[])|$)", re.DOTALL)
_ASIDE = {
    "tighten",
    "shorten",
    "expand",
    "make",
    "more",
    "about",
    "this",
    "that",
    "with",
    "please",
    "paragraph",
}


def target(pad: Pad, message: str, by_model: tuple[int, ...]) -> tuple[int, int] | None:
    """Quoted words, else a passage by its place, by the model's choice or by shared words, else the last."""
    if not (passages := pad.passages()):
        return None
    for quoted in re.findall(r"[\"\u201c](.{3,}?)[\"\u201d]", message, re.DOTALL) or [
        message.partition(":")[2].strip()
    ]:
        if quoted and (start := pad.body.find(quoted)) >= 0:
            return start, start + len(quoted)
    said = message.casefold()
    if re.search(r"\b(?:everything|all of it|the (?:whole|entire) (?:\w*pad|thing|doc\w*))\b", said):
        return 0, len(pad.body)
    number = _place(said, _PART)
    if number is not None and number > len(passages):
        return None
    if (nth := _place(said, "sentence")) is not None:
        within = passages if number is None else [passages[number - 1]]
        found = [one.span() for span in within for one in _SENTENCE.finditer(pad.body, *span)]
        return found[nth - 1] if nth <= len(found) else None
    if number is not None:
        return passages[number - 1]
    if chosen := sorted({number for number in by_model if 1 <= number <= len(passages)}):
        # Only a run of neighbours, so that nothing between two choices is rewritten.
        last = next(number for number in chosen if number + 1 not in chosen)
        return passages[chosen[0] - 1][0], passages[last - 1][1]
    words = _words(said) - _ASIDE
    return max(reversed(passages), key=lambda span: len(words & _words(pad.body[span[0] : span[1]])))


def _place(said: str, part: str) -> int | None:
    """From 1. The last is 0."""
    if found := re.search(rf"\b({'|'.join(_ORDINALS)}|last|final|\d{{1,3}})(?:st|nd|rd|th)? {part}\b", said):
        return (
            _ORDINALS.index(found[1]) + 1
            if found[1] in _ORDINALS
            else int(found[1])
            if found[1].isdecimal()
            else 0
        )
    if found := re.search(rf"\b{part} #?(\d{{1,3}})\b", said):
        return int(found[1])
    places = _PLACES if part == _PART else {}
    return next((place for word, place in places.items() if re.search(rf"\bthe {word}\b", said)), None)


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w{4,}", text.casefold())}
