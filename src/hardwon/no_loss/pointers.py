"""Recognises a sentence that only says where a text is."""

import re
from collections.abc import Container

from hardwon.no_loss import cues
from hardwon.no_loss.words import key, words

_FILE = r"[\w./~@-]{1,300}\.(?:md|mdx|mdc|markdown|txt|rst|adoc)(?:#[\w-]*)?"
_OPENER = (
    r"(?:(?:see|read|also|refer|consult|moved|to|for|in|the|more|further|full|details?|guides?|references?"
    r"|information|docs|siehe|voir|ver|참고|参见)\b[:,]? ?){0,8}"
)
_POINTER = re.compile(
    rf"{_OPENER}(?:\[(?P<label>[^\]]{{0,200}})\]\({_FILE}\)|<?{_FILE}>?)"
    r"(?: for (?:more|(?:more |the )?(?:details|information)))?"
    r"(?:(?::| [-\u2013\u2014]) (?P<titles>.+?))?\.?",
    re.IGNORECASE,
)
_LONGEST = 2_000


def is_pointer(sentence: str, titles: Container[str]) -> bool:
    """`titles` holds the keys of the headings that may be named after the path."""
    plain = " ".join(re.sub("[`*]", "", sentence).split()) if len(sentence) < _LONGEST else ""
    found = _POINTER.fullmatch(plain)
    if not found:
        return False
    label = key(words(found["label"] or ""), title=True)
    if label not in titles and any(cue.search(label) for cue in (cues.NEGATION, cues.FORCE, cues.EXCEPTION)):
        return False
    # A title may hold commas itself, so each run of parts is tried.
    parts = re.split(r"([,;] (?:and )?| and | > )", found["titles"]) if found["titles"] else []
    reached = {0}
    for start in range(0, len(parts), 2):
        for end in range(start + 1, min(start + 12, len(parts) + 1), 2) if start in reached else ():
            if key(words("".join(parts[start:end])), title=True) in titles:
                reached.add(end + 1)
    return not parts or len(parts) + 1 in reached


def is_opener(sentence: str) -> bool:
    """Such as "See also:", above a list of pointers."""
    return sentence.rstrip("*").endswith(":") and bool(re.fullmatch(_OPENER, sentence.strip("*"), re.I))
