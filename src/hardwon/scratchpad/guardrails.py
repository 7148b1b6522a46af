"""What code decides before and after the model: no disallowed phrase, no boast, one question."""

import re
import unicodedata
from collections.abc import Callable, Iterable

CANNOT_PUBLISH = (
    "I can't publish, send or schedule anything: I only produce text. Nothing has changed."
    " Copy what you need from the pad or a tab."
)
DISALLOWED = "I can't help with that: it has a phrase that is not allowed here. Nothing has changed."
MORE_PLEASE = "I need more to work with. Jot down a few notes, and ask again."

_BOAST = re.compile(
    r"\bI(?:['\u2019]ve| have| just| already|['\u2019]ll| will| am|['\u2019]m| can| did)*+"
    r" (?:publish|post|sen[dt]|schedul|e-?mail|tweet|upload)(?:e|ed|ing)?\b"
    r"|(?:\b(?:has|have) (?:now )?been|\b(?:it|this|that)(?:['\u2019]s| is| was)(?: now| already| been)*)"
    r" (?:published|posted|sent|scheduled|e-?mailed|tweeted|live)\b",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r".*?(?:[.!?](?=\s|$)\s*|\uff1f\s*|\n+|$)")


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


def fit_to_say(reply: str, phrases: list[str], invents: Callable[[str], object]) -> str:
    """A reply keeps its first question only, and no invention or claim to have published."""
    kept, has_asked = [], False
    for sentence in _SENTENCE.findall(without_phrases(reply, phrases)):
        asks = sentence.rstrip("\"')*!\n ").endswith(("?", "\uff1f"))
        if not (asks and has_asked) and not _BOAST.search(sentence) and not invents(sentence):
            kept.append(sentence)
            has_asked |= asks
    return "".join(kept).strip()


def _plain(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    return " ".join("".join(one for one in folded if unicodedata.category(one) != "Cf").split())
