"""Gives a comparison one form, whether it is written as a sign or in words."""

from collections.abc import Sequence
from typing import NamedTuple


class Word(NamedTuple):
    """`form` is what is compared. The offsets lead back to what was written."""

    form: str
    start: int
    end: int


SIGNS = frozenset("<>≤≥=≠")
# Follows a plus or minus that belongs to a word, so that it differs from a hyphen or a dash.
SIGNED = "\u2040"
_CURRENCIES, _MINUS = frozenset("$€£¥"), f"-{SIGNED}"
# Each is tried on the words as they stand once the earlier part of a phrase has become its sign.
_PHRASES: dict[tuple[str, ...], str] = {
    **{(word, "than"): "<" for word in ("fewer", "less", "lower", "smaller")},
    **{(word, "than"): ">" for word in ("more", "greater", "higher", "larger")},
    **{(word, ">"): "≤" for word in ("no", "not")},
    **{(word, "<"): "≥" for word in ("no", "not")},
    ("<", "or", "="): "≤",
    (">", "or", "="): "≥",
    ("equal", "to"): "=",
    ("not", "="): "≠",
}
# These have other meanings too, so they count only before an amount.
_BEFORE_AN_AMOUNT: dict[tuple[str, ...], str] = {
    **dict.fromkeys([("under",), ("below",)], "<"),
    **dict.fromkeys([("over",), ("above",), ("exceeds",), ("exceed",)], ">"),
    ("up", "to"): "≤",
    ("equals",): "=",
}
_AFTER_AN_AMOUNT = {
    **dict.fromkeys(["more", "greater", "higher"], "≥"),
    **dict.fromkeys(["fewer", "less", "lower"], "≤"),
}
_LAST_WORDS = {phrase[-1] for phrase in (*_PHRASES, *_BEFORE_AN_AMOUNT)} | {*_AFTER_AN_AMOUNT}


def with_signs(words: list[Word]) -> list[Word]:
    found: list[Word] = []
    for at, word in enumerate(words):
        found.append(word)
        if _plain(word) not in _LAST_WORDS:
            continue
        following = words[at + 1 : at + 3]
        if _opens_with_amount(following):
            _merge(found, _BEFORE_AN_AMOUNT)
        while _merge(found, _PHRASES):
            pass
        if not following or following[0].form != "than":
            _turn_round(found)
    return [word for at, word in enumerate(found) if not _is_part_of_a_sign(word, found[at + 1 : at + 4])]


def _is_part_of_a_sign(word: Word, following: Sequence[Word]) -> bool:
    """As the "is" of "the count is less than 4", which "the count < 4" does without."""
    return word.form in ("is", "are") and _opens_with_amount(following[1:]) and following[0].form in SIGNS


def _merge(found: list[Word], phrases: dict[tuple[str, ...], str]) -> bool:
    for length in (3, 2, 1):
        last = found[-length:]
        if sign := phrases.get(tuple(map(_plain, last))):
            found[-length:] = [Word(sign, last[0].start, last[-1].end)]
            return True
    return False


def _turn_round(found: list[Word]) -> None:
    """Puts the sign of "$4 or more" before its amount."""
    sign = _AFTER_AN_AMOUNT.get(found[-1].form)
    if not sign or len(found) < 3 or found[-2].form != "or":
        return
    length = 2 if found[-3].form == "%" or (len(found) > 3 and found[-4].form in _CURRENCIES) else 1
    amount = found[-2 - length : -2]
    if _opens_with_amount(amount):
        start, end = amount[0].start, found[-1].end
        found[-2 - length :] = [Word(form, start, end) for form in (sign, *(one.form for one in amount))]


def _opens_with_amount(words: Sequence[Word]) -> bool:
    forms = [word.form for word in words if word.form not in _CURRENCIES and word.form != _MINUS]
    return bool(forms) and forms[0][0].isdecimal()


def _plain(word: Word) -> str:
    """A word in capitals has a force that its sign would lose."""
    return word.form.lower() if word.form.istitle() else word.form
