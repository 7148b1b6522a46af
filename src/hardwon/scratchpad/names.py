"""Finds names. Where a capital says nothing, as at a sentence's start, an English word list decides."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from hardwon.scratchpad.specifics import Specific, words_of

_WORD = re.compile(r"[^\W_]+(?:['\u2019][^\W_]{1,2}\b)?")
_OPENS = re.compile(r"[:;.!?\"\u201c\u2018'(\[|\u2013\u2014#*_\0]|\s-\s|[^\x00-\u2100]")
_SEGMENT = re.compile(r"[^:*|\"\u201c\u201d()\u2014]+")
_HASHTAG = re.compile(r"(?<![\w#])#[^\W\d_]\w*")
_IN_A_HASHTAG = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\WA-Z\d_]*|\d+")
# Written with capitals, and the name of nothing.
_GENERIC = re.compile(
    r"(?:i|ok|ai|api|app|faq|cta|seo|sem|kpi|okr|roi|ctr|cpc|cpa|cac|ltv|nps|ppc|ux|ui|qa|pr|hr|it|tv|diy|ceo"
    r"|cto|cfo|crm|mvp|b2b|b2c|saas|sdk|cli|url|pdf|sms|dm|qr|id|cpu|gpu|rsvp|asap|tbd|tl|dr|mr|mrs|ms|p?s|vs"
    r"|a|b|q|internet|web|devops)s?"
)
# The list has these with a capital too.
_PLAIN_FIRST = re.compile(
    r"data|standard|zero|may|will|job|net|new|good|best|young|earth|west|east|north|south"
)
_ACTS = re.compile(
    r" (?:said|says|told|wrote|announced|acquired|bought|hired|signed|joined|sent|featured|launched|handles"
    r"|predicts|estimates|reported|found|recommends|chose|agreed|invested|uses|loves|wants|thinks|believes"
    r"|owns|partnered|raised|ranked|reports that|Inc|Ltd)\b"
)
_IS_SUBJECT = re.compile(r"['\u2019]s | (?:is|was|has|had|will|did|does|can|also|and I|[a-z]{2,}ed)\b")
_NO_ACTOR = re.compile(
    r"we|you|he|she|they|one|who|what|this|that|which|(?:some|every|no|any)\w*|many|most|all|few|both|each"
    r"|research|science|data|history|experience|people|staff|feedback|testing|just|get|be|now|then|well|once"
)
_AFFIXES = re.compile(
    r"^(?:un|re|pre|non|over|under|multi|micro|co)(?=.{4})|(?<=.{4})(?:less|able|ness|ups?)$"
)


def names(sentence: str, is_heading: bool) -> Iterator[Specific]:
    for tag in _HASHTAG.finditer(sentence):
        parts = (one for one in _IN_A_HASHTAG.findall(tag[0]) if not one.islower())
        if rare := [one for one in parts if not _is_ordinary(one.casefold())]:
            keys = (" ".join(words_of(" ".join(rare))), *words_of(tag[0]))
            yield Specific(tag.start() + 1, tag.end(), keys)
    sentence = _HASHTAG.sub(lambda found: "\0" * len(found[0]), sentence)
    for segment in _SEGMENT.finditer(sentence):
        words = list(_WORD.finditer(sentence, *segment.span()))
        long = [one[0][0].isupper() for one in words[1:] if len(one[0]) > 3]
        is_title = bool(long) and sum(long) > len(long) * (0.5 if is_heading else 0.8)
        is_title &= is_heading or not segment[0].rstrip().endswith(".") or len(long) > 2
        last: tuple[int, str] | None = None
        for index, word in enumerate(words):
            gap = sentence[words[index - 1].end() : word.start()] if index else ":"
            written = re.split("['\u2019]", word[0])[0]
            key, end = " ".join(words_of(written)), word.start() + len(written)
            if word[0].lower().endswith(("'t", "\u2019t")) or not _is_name(
                written, key, is_title or bool(_OPENS.search(gap)), sentence[end : end + 20]
            ):
                last = None
                continue
            # Two known names do not make a known person.
            is_pair = last and gap == " " and not _is_ordinary(key) and not _is_ordinary(last[1])
            if last and is_pair:
                yield Specific(last[0], end, (f"{last[1]} {key}",))
            yield Specific(word.start(), end, (key, key.removesuffix("s"), f"{key}s"))
            last = word.start(), key


def is_english(text: str) -> bool:
    """Unlike a count of common words, the word list can tell by a few words."""
    words = words_of(re.sub(r"\d+", "", text[:2000]))
    return (
        not words or sum(word in _lemmas() or word.title() in _lemmas() for word in words) > len(words) * 0.6
    )


def lemma(word: str) -> str:
    return _lemmas().get(word, word).casefold()


def _is_name(written: str, key: str, is_opening: bool, following: str) -> bool:
    if not key or _GENERIC.fullmatch(key) or written.isdecimal():
        return False
    if any(map(str.isdecimal, written)):
        return True
    if written == written.lower():
        return False
    if written.isupper():
        return (len(key) > 1 and not _is_ordinary(key)) or (
            len(key) < 4 and not is_opening and not _bends(key)
        )
    if not (is_opening and written.istitle()):
        return True
    if not _is_ordinary(key):
        return True
    # A word that may be either is a name where it acts as people and firms do.
    if key.endswith(("s", "ly", "ing")) or _NO_ACTOR.fullmatch(key) or _PLAIN_FIRST.fullmatch(key):
        return False
    return bool(_ACTS.match(following) or (written in _lemmas() and _IS_SUBJECT.match(following)))


@lru_cache(maxsize=50_000)
def _is_ordinary(word: str) -> bool:
    known = _lemmas()
    if _GENERIC.fullmatch(word) or _PLAIN_FIRST.fullmatch(word):
        return True
    if word.title() in known and len(word) > 2 and not word.endswith(("ing", "ed")):
        return word in known and _bends(known[word].lower())
    return word in known or _AFFIXES.sub("", word) in known


def _bends(word: str) -> bool:
    """A word with a verb's endings is seldom only a name."""
    forms = (f"{word}ing", f"{word[:-1]}ing", f"{word}{word[-1]}ing")
    return word in ("now", "new", "all", "not", "you") or any(_lemmas().get(one) == word for one in forms)


@cache
def _lemmas() -> Mapping[str, str]:
    from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY

    return DEFAULT_DICTIONARY_FACTORY.get_dictionary("en")
