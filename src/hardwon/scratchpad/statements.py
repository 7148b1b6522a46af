"""How two sentences stand to each other: one restates the other, supersedes it, or corrects it."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from hardwon.scratchpad.claims import specifics_in, unsupported
from hardwon.scratchpad.pad import blanked, find
from hardwon.scratchpad.topics import DIRECTIONS, PRICE, subject, terms

HEDGED = re.compile(
    r"\?|\[(?:TK|assumption)|\b(?:maybe|perhaps|might|could"
    r"|probably|possibly|guess|think|not sure|what if|idea)\b",
    re.IGNORECASE,
)
DISPUTES = re.compile(
    r"n['\u2019]t\b|\b(?:not|no|never|wrong|false|untrue|incorrect|made (?:\w+ )?up|invented"
    r"|remove|delete|drop|check|verify|doubt)\b",
    re.IGNORECASE,
)
_CORRECTS = re.compile(
    r"(?:(?:actually|correction|sorry|oops|whoops|typo|update(?=:)|(?:no|nope|wait|wrong)(?=[,.:!])|i meant"
    r"|make (?:that|it)|my (?:mistake|bad)|(?:that['\u2019]s|that is) wrong)\b[\s,.:!\u2013\u2014-]*+)+",
    re.IGNORECASE,
)
_SAYS_SO = re.compile(
    r" actually |^it(?:['\u2019]s| is| costs) (?:now .{1,20}|.{1,20} now\W*)$", re.IGNORECASE
)
_DENIES = re.compile(r",? (?:and |but )?(?:not|instead of|rather than) (?P<old>\S+(?: \S+)??)[.!]?$", re.I)
_ROUGHLY = re.compile(
    r"(?:\b(?:about|around|roughly|nearly|almost|over|under|at least|up to|(?:more|less) than) |~)$", re.I
)
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_PRONOUN = re.compile(r"(?:it|they|that|this)(?= (?:\w+ )?\S)", re.IGNORECASE)


@dataclass(frozen=True)
class _Detail:
    """A specific in its sentence. What a number counts is left to the sentence."""

    start: int
    end: int
    text: str
    kind: str
    keys: frozenset[Hashable]

    def is_among(self, others: Iterable["_Detail"]) -> bool:
        return any(self.keys & one.keys for one in others)


@dataclass(frozen=True)
class Correction:
    """A message without the words that only say that it corrects: "Actually, ..." and "..., not $12"."""

    text: str
    denied: str
    is_said_to_correct: bool

    @classmethod
    def read(cls, message: str) -> "Correction":
        opening = _CORRECTS.match(message)
        text = message[opening.end() :] if opening else message
        denial = _DENIES.search(text)
        if denial and _details_of(denial["old"]):
            return cls(text[: denial.start()] + ("." if text.endswith(".") else ""), denial["old"], True)
        return cls(text, "", bool(opening or _SAYS_SO.search(text)))


def is_specific(sentence: str) -> bool:
    return bool(_details(sentence))


def is_a_specific(words: str) -> bool:
    return bool(_details_of(words))


def names_a_thing(sentence: str) -> bool:
    """Whether it has any word of meaning beside its specifics."""
    return bool(_terms(sentence))


def found_in(sentence: str, specifics: Iterable[str]) -> tuple[str, ...]:
    """Those that it has, as it writes them: "35 percent" for "35%"."""
    found = []
    for one in specifics:
        if find(one, blanked(sentence)):
            found.append(one)
        else:
            found += [own.text for own in _details(sentence) if own.is_among(_details_of(one))]
    return tuple(dict.fromkeys(found))


def new_in(sentence: str, before: str) -> tuple[str, ...]:
    """Its specifics that the other text lacks."""
    return tuple(one for found in unsupported(blanked(sentence), [], [before]) for one in found.specifics)


def only(sentence: str, specifics: Sequence[str]) -> str:
    """The sentence with its other specifics struck out."""
    kept = [span for one in found_in(sentence, specifics) for span in find(one, sentence)]
    for one in _details(sentence):
        if not any(start < one.end and one.start < end for start, end in kept):
            sentence = sentence[: one.start] + "~" * len(one.text) + sentence[one.end :]
    return sentence


def without(sentence: str, specifics: Sequence[str]) -> str:
    """The sentence with these specifics struck out."""
    for one in found_in(sentence, specifics):
        for start, end in find(one, sentence):
            sentence = sentence[:start] + "~" * (end - start) + sentence[end:]
    return sentence


def restates(fact: str, claim: str) -> bool:
    return _terms(claim) <= terms(fact) and bool(_details(claim)) and not new_in(claim, fact)


@lru_cache(maxsize=16_384)
def subjects(sentence: str) -> frozenset[frozenset[str]]:
    """What its specifics are said of. Only a sentence that shares one can outdate it."""
    text = Correction.read(sentence).text
    found = (subject(text, one.start) for one in _details(text))
    return frozenset(terms(one) for one in found if one is not None)


def outdated(old: str, new: str) -> str | None:
    """The figure or date in `old` for which `new` gives another value, if it is plainly about the same."""
    told = Correction.read(new)
    its, own = _terms(old) - DIRECTIONS, _terms(told.text) - DIRECTIONS
    if not own or not (own <= terms(old) or (told.is_said_to_correct and its and its <= own)):
        return None
    changes = _changes(old, told, ())
    if not changes or len(changes) > 1 or changes[0][0].kind == "name":
        return None
    was, now = changes[0]
    # "Room 4 is free" does not outdate "Room 5 is free".
    then, since = subject(old, was.start), subject(told.text, now.start)
    if then is None or since is None or terms(then) != terms(since):
        return None
    return was.text


def gainsaid(olds: Sequence[str], new: str) -> tuple[int, str] | None:
    """Which sentence a correction in other words is about, and its old value.

    That is the only one with the value that it denies, or the last if it speaks of "it".
    """
    if not (told := Correction.read(new)).is_said_to_correct:
        return None
    changed = {index: changes for index, old in enumerate(olds) if (changes := _changes(old, told, ()))}
    if not told.denied:
        is_of_the_last = _PRONOUN.match(told.text.replace("'", " ").replace("\u2019", " "))
        changed = {
            index: changes for index, changes in changed.items() if is_of_the_last and index == len(olds) - 1
        }
    if len(changed) != 1:
        return None
    index, changes = changed.popitem()
    return index, changes[0][0].text


def corrected(old: str, told: Correction, doubts: Sequence[str] = ()) -> str | None:
    """The old sentence with the new values in their places. None if the correction says anything more.

    A name is replaced only if it is denied or among the `doubts`.
    """
    is_a_value = [one.text for one in _details_of(told.text)] == [told.text.rstrip(".!")]
    if HEDGED.search(told.text) or not (is_a_value or _terms(told.text) <= terms(old)):
        return None
    changes = _changes(old, told, doubts)
    meant = found_in(old, [told.denied, *doubts] if told.denied else doubts)
    if not changes or any(was.kind == "name" and not _is_in(was, meant) for was, _ in changes):
        return None
    for was, now in sorted(changes, key=lambda change: -change[0].start):
        value = _DIGITS.sub(now.text, was.text, count=1) if now.kind != was.kind else now.text
        roughly = _ROUGHLY.search(told.text[: now.start])
        before = old[: was.start] if was.kind in ("name", "date") else _ROUGHLY.sub("", old[: was.start])
        old = before + (roughly[0].lower() if roughly else "") + value + old[was.end :]
    return old


def in_place_of(old: str, answer: str) -> str:
    """The answer as a sentence that can stand where the old one stood: "It" is the old one's subject."""
    details = _details(old)
    about = subject(old, details[-1].start if details else len(old)) or subject(old, len(old.split(",")[0]))
    if (
        about
        and terms(about)
        and (pronoun := _PRONOUN.match(answer))
        and subject(answer, len(answer)) == pronoun[0]
    ):
        answer = about + answer[pronoun.end() :]
    answer = answer[0].upper() + answer[1:] if answer.split()[0].islower() else answer
    return (
        answer if re.search(r"[.!?][\"'\u201d\u2019)]*$", answer) else answer + old[len(old.rstrip(".!")) :]
    )


def _changes(old: str, told: Correction, doubts: Sequence[str]) -> list[tuple[_Detail, _Detail]] | None:
    """Each new value, after the one that it replaces. None if that is not plain."""
    its, own = _details(old), _details(told.text) if len(told.text.split()) > 2 else _details_of(told.text)
    # A word may pass for a name in one sentence, and not at the start of the other.
    own = tuple(one for one in own if one.kind != "name" or not find(one.text, old))
    gone = [
        one for one in its if not one.is_among(own) and not (one.kind == "name" and find(one.text, told.text))
    ]
    if told.denied:
        gone = [one for one in gone if _is_in(one, found_in(old, [told.denied]))]
    changes: list[tuple[_Detail, _Detail]] = []
    for kind in dict.fromkeys(one.kind for one in own):
        fresh = [one for one in own if one.kind == kind and not one.is_among(its)]
        places = [one for one in gone if one.kind == kind]
        if not places and kind == "number":
            # "8" may answer "15%".
            places = [one for one in gone if _is_in(one, doubts) and _DIGITS.search(one.text)]
        if len(places) > len(fresh):
            places = [one for one in places if _is_in(one, doubts)]
        if fresh and len(places) != len(fresh):
            return None
        changes += zip(places, fresh, strict=False)
    return changes


def _is_in(detail: _Detail, specifics: Sequence[str]) -> bool:
    return any(find(detail.text, one) for one in specifics)


def _details_of(words: str) -> tuple[_Detail, ...]:
    """Of words that are no sentence, whose capital therefore says that they are a name."""
    opening = "" if subject(words, len(words)) is not None else "We spoke about "
    found = _details(f"{opening}{words.rstrip('.!')} and nothing else.")
    return tuple(replace(one, start=one.start - len(opening), end=one.end - len(opening)) for one in found)


@lru_cache(maxsize=16_384)
def _details(sentence: str) -> tuple[_Detail, ...]:
    found: list[_Detail] = []
    for one in specifics_in(blanked(sentence)):
        start, end = one.start, one.end
        keys = frozenset(one.gives if one.kind == "number" else one.needs)
        if any(isinstance(key, tuple) and key[0] == "count" for key in one.needs):
            end = start + len(re.sub(r"[ -][^\W\d]+$", "", sentence[start:end]))
        if found and found[-1].kind == one.kind == "name" and sentence[found[-1].end : start] == " ":
            start, keys = found[-1].start, keys | found.pop().keys
        found.append(_Detail(start, end, sentence[start:end], one.kind, keys))
    return tuple(found)


@lru_cache(maxsize=16_384)
def _terms(sentence: str) -> frozenset[str]:
    return terms(blanked(only(sentence, ()))) - {PRICE}
