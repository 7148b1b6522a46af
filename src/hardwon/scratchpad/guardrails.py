"""What code decides before and after the model: no publishing, no disallowed phrase, one question."""

import re
import unicodedata
from collections.abc import Iterable

CANNOT_PUBLISH = (
    "I can't publish, send or schedule anything: I only produce text. Nothing has changed."
    " Copy what you need from the pad or a tab."
)
DISALLOWED = "I can't help with that: it has a phrase that is not allowed here. Nothing has changed."
MORE_PLEASE = "I need more to work with. Jot down a few notes, and ask again."

_VERB = r"(?:publish|post|send|schedule|tweet|e-?mail|mail|share|upload|submit|dm|text|push|queue|blast)"
_ASKING = (
    r"(?:please|(?:can|could|would|will) you|go ahead and"
    r"|i(?: want| need|['\u2019]d like| would like) you to)"
)
_LEAD = r"(?:(?:ok(?:ay)?|great|good|perfect|thanks|yes|now|then|just|also|and|let['\u2019]?s)\b[\s,!]*)*"
_OBJECT = (
    r"(?:it|this|that|these|them|the|my|our|everything|an?|out|to|on|for|now|today|tomorrow|me|him|her)\b"
)
_REQUESTS = re.compile(
    rf"(?:^|[.!?;,\n]\s*){_LEAD}(?:{_ASKING}[\s,]+)+{_LEAD}{_VERB}\b(?!-)"
    rf"|(?:^|[.!?]\s+){_LEAD}{_VERB}(?:\s+{_OBJECT}|\s*(?:please)?[.!]*$)"
    rf"|^{_LEAD}put (?:it|this|that) (?:up |out )?(?:on|live|online)\b",
    re.IGNORECASE,
)
_AFTER_A_TASK = re.compile(
    rf"\b(?:and|then) (?:then |please )?{_VERB} (?:it|this|that|them)\b", re.IGNORECASE
)
_BOAST = re.compile(
    r"\bI(?:['\u2019]ve| have| just|['\u2019]ll| will)* (?:publish|post|sen[dt]|schedul|e-?mail|tweet)\w*",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r".*?(?:[.!?\uff1f]+(?=\s|$)\s*|\n+|$)")


def asks_to_publish(message: str, *, after_a_task: bool) -> bool:
    """An order or a plea with such a verb. "We publish on Friday" and "Post ideas:" are notes."""
    return bool(_REQUESTS.search(message) or (after_a_task and _AFTER_A_TASK.search(message)))


def has_phrase(text: str, phrases: Iterable[str]) -> bool:
    """As whole words, whatever the case, spacing or width of the letters."""
    plain = _plain(text)
    return any(re.search(rf"(?<!\w){re.escape(one)}(?!\w)", plain) for one in map(_plain, phrases) if one)


def without_phrases(text: str, phrases: list[str]) -> str:
    """The model's text, less each sentence that has one."""
    if not has_phrase(text, phrases):
        return text
    kept = "".join(one for one in _SENTENCE.findall(text) if not has_phrase(one, phrases)).strip()
    return "" if has_phrase(kept, phrases) else kept


def fit_to_say(reply: str, phrases: list[str]) -> str:
    """A reply keeps its first question only, and no claim to have published."""
    kept, has_asked = [], False
    for sentence in _SENTENCE.findall(without_phrases(reply, phrases)):
        asks = sentence.rstrip("\"')*!\n ").endswith(("?", "\uff1f"))
        if not (asks and has_asked) and not _BOAST.search(sentence):
            kept.append(sentence)
            has_asked |= asks
    return "".join(kept).strip()


def _plain(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    return " ".join("".join(one for one in folded if unicodedata.category(one) != "Cf").split())
