"""Finds numbers, in digits or in words, each with its unit or with what it counts."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from hardwon.scratchpad.specifics import Specific

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
    " seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SUFFIXES = {"k": 1e3, "m": 1e6, "mm": 1e6, "b": 1e9, "bn": 1e9}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_TIMES = {"twice": 2, "doubl": 2, "tripl": 3, "quadr": 4, "halve": 0.5, "halvi": 0.5}
# The words for a unit, and how many of which measure it is.
_MEASURES = {
    "% percent pct per-cent": (1, "%"),
    "x \u00d7 times fold": (1, "x"),
    "$ usd dollar buck": (1, "$"),
    "cent": (0.01, "$"),
    "\u20ac eur euro": (1, "\u20ac"),
    "\u00a3 gbp pound quid": (1, "\u00a3"),
    "\u00a5 jpy yen": (1, "\u00a5"),
    "\u20b9 inr rupee": (1, "\u20b9"),
    "ms msec millisecond": (0.001, "s"),
    "s sec second": (1, "s"),
    "min minute": (60, "s"),
    "h hr hour": (3600, "s"),
    "day": (86_400, "s"),
    "wk week": (604_800, "s"),
    "mo month": (1, "month"),
    "yr year": (12, "month"),
    "decade": (120, "month"),
    "kb kilobyte": (1e3, "byte"),
    "mb megabyte": (1e6, "byte"),
    "gb gigabyte": (1e9, "byte"),
    "tb terabyte": (1e12, "byte"),
    "cm centimetre centimeter": (0.01, "m"),
    "metre meter": (1, "m"),
    "km kilometre kilometer": (1000, "m"),
    "mi mile": (1609.344, "m"),
    "g gram": (1, "g"),
    "kg kilo kilogram": (1000, "g"),
    "\u00b0 degree": (1, "degree"),
}
_UNITS = {word: measure for words, measure in _MEASURES.items() for word in words.split()}
_WORD, _SCALE = "|".join(_VALUES), "|".join(_SCALES)
_UNIT = "|".join(re.escape(one).replace(r"\-", "[ ]") for one in sorted(_UNITS, key=len, reverse=True))
_NUMBER = re.compile(
    rf"""(?<!\w)(?:
    (?P<idiom>24/7|(?:1|one)[-:](?:on-|to-)?(?:1|one))\b
    | (?P<vague>(?:(?:tens|hundreds)\ of\ )?(?:{_SCALE})s)
    | (?P<times>twice|(?:doubl|tripl|quadrupl)(?:e[ds]?|ing)|halv(?:ed?|ing))(?!-|\ (?:down|check|as\ an?\b))
    | (?P<share>(?:(?:an?|{_WORD})[ -])(?:third|quarter|fifth|tenth)(?:s|(?=\ of\b|[.,;]|$))
        | (?<!first\ )(?<!second\ )(?<!other\ )half(?!-|\ (?:an?|the\ battle)\b))
    | (?P<rank>\#|no\.\ ?|number\ )?(?P<currency>[$\u20ac\u00a3\u00a5\u20b9]\ ?|(?:usd|eur|gbp)\ ?)?
      (?P<amount>(?:\d{{1,3}}(?:,\d{{3}}){{1,9}}(?!\d)|\d{{1,30}}+)(?:\.\d{{1,30}}+)?|(?<!\.)\.\d{{1,30}}+
        | (?:half\ )?an?(?=\ (?:{_SCALE}|{_UNIT})\b) | (?:{_WORD})\b)
      (?P<more>(?:(?:(?<=hundred)|(?<=thousand))\ and(?=\ (?:{_WORD})\b)
        | [ -](?:{_SCALE})\b | (?<=ty)[ -](?:{_WORD})\b
        | (?:(?<=hundred)|(?<=thousand)|(?<=illion)|(?<=\ and))\ (?:{_WORD})\b){{0,12}})
      (?P<suffix>(?:k|mm?|bn?)\b)?(?P<nth>(?:st|nd|rd|th)\b)?\+?
      (?:\ (?:in|out\ of)\ (?:every\ )?(?P<whole>\d{{1,3}}(?![\d,.]?\d)|{_WORD})\b(?![ -](?:{_UNIT})s?\b)
        | [ -]?(?P<unit>{_UNIT})(?:(?<=[a-z]{{2}})s)?(?:(?<!\w)|(?!\w)))?
    )(?:(?<!\w)|(?!\w))""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_RANGE = re.compile(r" ?(?:[-\u2013]|to|or|and) ?", re.IGNORECASE)
_FOLLOWING = re.compile(r"(?:[ -][^\W\d_]{1,40}\b){1,3}")
_DENIED = re.compile(r"(?:\bnot|n['\u2019]t|\bnever) $", re.IGNORECASE)
_NO_NOUN = re.compile(
    r"a|an|the|of|in|on|at|to|for|by|from|with|and|or|but|so|as|is|are|was|were|has|have|had|will|would|can"
    r"|that|which|who|we|it|they|each|per|now|when|if|than|this|last|next|since|after|before|until|about"
    r"|too|more|already|today|people|others"
)
# "Three reasons" counts the parts of the text itself, and "Step 2" numbers one.
_PIECE = (
    "(?:way|reason|thing|step|point|idea|angle|question|tip|lesson|part|section|option|side|phase|paragraph"
    "|para|sentence|line|bullet|word|takeaway|item|note|chapter|stage)"
)
_COUNTS_PIECES = re.compile(rf"(?:[ -]\w+)?[ -]{_PIECE}s?\b", re.IGNORECASE)
_NUMBERS_A_PIECE = re.compile(rf"\b{_PIECE}s? $|^\W*(?:week|day|month) $", re.IGNORECASE)


@dataclass(frozen=True)
class _Number:
    start: int
    end: int
    value: float
    # A measure's size and name.
    unit: tuple[float, str] | None
    # "A week" and "one" can support a claim, and are too often mere words to be one.
    is_claim: bool = True


def quantities(sentence: str) -> Iterator[Specific]:
    numbers = [one for found in _NUMBER.finditer(sentence) if (one := _number(found))]
    for index, one in enumerate(numbers):
        # The ends of a range share a unit: "10 to 20%", "$10-20".
        for other in numbers[max(0, index - 1) : index + 2]:
            gap = (one.end, other.start) if other.start > one.start else (other.end, one.start)
            is_shared = other.unit and (other.start > one.start or other.unit[1] in "$\u20ac\u00a3")
            if not one.unit and is_shared and other.is_claim and _RANGE.fullmatch(sentence, *gap):
                one = replace(one, unit=other.unit)
        yield _specific(sentence, one)


def _specific(sentence: str, number: _Number) -> Specific:
    size, measure = number.unit or (1, "")
    value, end = float(f"{number.value * size:.9g}"), number.end
    following = _FOLLOWING.match(sentence, end)
    nouns: list[str] = []
    for word in re.findall(r"\w+", following[0]) if following and not measure else ():
        if _NO_NOUN.fullmatch(word.casefold()) or (not nouns and word.istitle() and 1900 < value < 2100):
            break
        nouns.append(word)
    needs: list[Hashable] = [(measure or "number", value)]
    gives = needs
    if nouns and not (1900 < value < 2100 and sentence[number.start : end].isdecimal()):
        counted = [("count", value, noun.casefold().rstrip("s")[:5]) for noun in nouns]
        needs, gives = [*counted, ("bare", value)], [*counted, *gives]
        end += len(nouns[0]) + 1
    elif not measure:
        gives = [*gives, ("bare", value)]
    if _DENIED.search(sentence[max(0, number.start - 7) : number.start]):
        needs, gives = [*needs, ("not", value)], [("not", value)]
    return Specific(
        number.start, end, tuple(needs) if number.is_claim else (), tuple(gives), measure or "number"
    )


def _number(found: re.Match[str]) -> _Number | None:
    (start, end), sentence = found.span(), found.string
    if found["idiom"]:
        return None
    if found["vague"]:
        return _Number(start, end, 1, (1, found[0].lower()))
    if found["times"]:
        return _Number(start, end, _TIMES[found[0][:5].lower()], _UNITS["x"])
    if found["share"]:
        *count, part = re.split("[ -]", found[0].lower().removesuffix("s"))
        return _Number(start, end, round(100 * _VALUES.get("".join(count), 1) / _PARTS[part]), _UNITS["%"])
    amount, value = found["amount"].lower(), _value(found["amount"] + found["more"])
    value *= _SUFFIXES[found["suffix"].lower()] if found["suffix"] else 1
    if found["whole"] and (whole := _value(found["whole"])) >= max(value, 1):
        return _Number(start, end, round(100 * value / whole), _UNITS["%"])
    unit = _UNITS.get((found["currency"] or found["unit"] or "").strip().lower().replace(" ", "-"))
    if not unit and (found["nth"] or (found["rank"] and amount != "one") or found[0].lower() == "number one"):
        unit = (1, "rank")
    is_piece = _NUMBERS_A_PIECE.search(sentence[max(0, start - 12) : start]) or _COUNTS_PIECES.match(
        sentence, end
    )
    if is_piece and value <= 12 and (not unit or unit[1] == "rank"):
        return None
    is_word = not found["more"] and (
        amount in ("a", "an") or (amount in ("one", "zero") and (not unit or found[0][-3:].lower() == "day"))
    )
    return _Number(start, end, value, unit, not is_word)


def _value(written: str) -> float:
    total, group = 0.0, 0.0
    for word in re.findall(r"[\d.]+|[a-z]+", written.lower().replace(",", "")):
        if word in ("dozen", "hundred"):
            group *= _SCALES[word]
        elif word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        elif word in ("a", "an", "half"):
            group = group or (0.5 if word == "half" else 1)
        elif word != "and":
            group += _VALUES[word] if word in _VALUES else float(word)
    return total + group
