"""The simple conditions that a rule can be made of: a category, a threshold, or a word."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.learning.evidence import Example
from hardwon.ledger.rows import to_json
from hardwon.tables.filters import number_of, words_in
from hardwon.text.json_schema import text_of

_MOST_CATEGORIES, _LONGEST_CATEGORY, _FEWEST_NUMBERS = 50, 60, 4
_MOST_THRESHOLDS = 40
_NUMBER_IN_WORDS = re.compile(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?|-?\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Condition:
    field: str
    # "is", "contains", "gte" or "lte".
    test: str
    value: Any
    # A bit for each example that meets it.
    rows: int
    # The log of how many conditions like it there were to choose from. Those that a reason names are few.
    cost: float

    @property
    def is_threshold(self) -> bool:
        return self.test in ("gte", "lte")


class Conditions:
    """What can be tested about these examples. `ignored` fields, such as keys, are not."""

    def __init__(self, examples: Sequence[Example], ignored: Collection[str]) -> None:
        self._plain: list[Condition] = []
        self._numbers: dict[str, list[float | None]] = {}
        names = [
            name
            for name in dict.fromkeys(name for one in examples for name in one.seen)
            if name not in ignored
        ]
        self._cost_of_a_field = math.log(max(len(names), 1))
        for name in names:
            self._add(name, [one.seen.get(name) for one in examples])

    def for_rows(self, wanted: int, fewest: int, reasons: str) -> list[Condition]:
        """Those that hold for at least `fewest` of the wanted rows."""
        plain = [one for one in self._plain if (one.rows & wanted).bit_count() >= fewest]
        named = set(words_in(reasons.casefold()))
        is_named = [_is_named(one.value, named) for one in self._plain]
        cost_if_named = math.log(2 * max(sum(is_named), 1))
        found = [
            Condition(one.field, one.test, one.value, one.rows, min(one.cost, cost_if_named))
            if _is_named(one.value, named)
            else one
            for one in plain
        ]
        thresholds = (
            one for name in self._numbers for one in self._thresholds(name, wanted, numbers_in(reasons))
        )
        return found + [one for one in thresholds if (one.rows & wanted).bit_count() >= fewest]

    def numbers(self, field: str) -> list[float | None]:
        return self._numbers[field]

    def _add(self, name: str, values: list[Any]) -> None:
        filled = [value for value in values if value not in (None, "")]
        numbers = [number_of(value) for value in values]
        distinct = {number for number in numbers if number is not None}
        if len(distinct) >= _FEWEST_NUMBERS and 2 * sum(one is not None for one in numbers) > len(filled):
            self._numbers[name] = numbers
            return
        counts = Counter(to_json(value) for value in filled)
        are_short = all(
            not isinstance(one, list | dict) and len(text_of(one)) <= _LONGEST_CATEGORY for one in filled
        )
        is_category = are_short and len(counts) <= min(_MOST_CATEGORIES, max(2, len(filled) // 2))
        # A column of a few stock sentences is text all the same.
        is_wordy = any(len(words_in(text_of(one))) > 3 for one in filled)
        rows, spelling = defaultdict[str, int](int), {}
        for place, value in enumerate(values):
            if value in (None, ""):
                continue
            for one in [value] if is_category and not is_wordy else _words_of(value):
                rows[to_json(one)] |= 1 << place
                spelling[to_json(one)] = one
        repeated = {key: bits for key, bits in rows.items() if bits.bit_count() > 1}
        test, cost = "is" if is_category and not is_wordy else "contains", math.log(max(len(repeated), 1))
        self._plain += [
            Condition(name, test, spelling[key], bits, self._cost_of_a_field + cost)
            for key, bits in repeated.items()
        ]

    def _thresholds(self, name: str, wanted: int, named: Collection[float]) -> Iterator[Condition]:
        numbers = self._numbers[name]
        own = sorted({one for place, one in enumerate(numbers) if one is not None and wanted >> place & 1})
        bounds = {*own[:: 1 + len(own) // _MOST_THRESHOLDS], *own[-1:]}
        # Neighbouring thresholds take nearly the same rows, so they count as far fewer than there are.
        usual = self._cost_of_a_field + math.log(2 * math.log2(len(numbers) + 1))
        for bound in sorted(bounds | set(named)):
            cost = min(usual, math.log(4 * len(named))) if bound in named else usual
            above = sum(1 << place for place, one in enumerate(numbers) if one is not None and one >= bound)
            below = sum(1 << place for place, one in enumerate(numbers) if one is not None and one <= bound)
            yield Condition(name, "gte", bound, above, cost)
            yield Condition(name, "lte", bound, below, cost)


def numbers_in(text: str) -> set[float]:
    return {float(found.replace(",", "")) for found in _NUMBER_IN_WORDS.findall(text)}


def _words_of(value: Any) -> set[str]:
    texts = value if isinstance(value, list) else [value]
    return {
        word
        for text in texts
        if isinstance(text, str)
        for word in words_in(text.casefold())
        if not word.isdecimal()
    }


def _is_named(value: Any, named: set[str]) -> bool:
    """A reason may have the word in the plural."""
    words = words_in(text_of(value).casefold())
    return (
        bool(words)
        and all(word in named or f"{word}s" in named for word in words)
        and len(text_of(value)) > 3
    )
