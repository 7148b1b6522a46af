"""One field of every row, held in memory so that it is filtered and sorted with no pass over the table."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hardwon.ledger.rows import to_json
from hardwon.tables import filters
from hardwon.text.json_schema import text_of, value_of

Mask = NDArray[np.bool_]
Places = NDArray[np.intp]


class Column:
    """Each distinct value is kept once, and each row has the code of its own. Results are `filters.py`'s."""

    def __init__(self) -> None:
        self.codes: Places = np.empty(0, np.intp)
        self._values: list[Any] = []
        self._codes_of: dict[Hashable, int] = {}
        # By code. NaN for what is no number, and "" for what is no text.
        self._numbers = np.empty(0)
        self._texts = np.empty(0, object)
        # By code, its place in ascending order. It is worked out again once there are new values.
        self._order = np.empty(0)

    def put(self, places: Places, values: Sequence[Any], size: int) -> None:
        """Sets the values of these rows, among `size` rows in all."""
        known, codes = len(self._values), []
        for value in values:
            codes.append(self._codes_of.setdefault(_identity(value), len(self._values)))
            if codes[-1] == len(self._values):
                self._values.append(value)
        self.codes = grown(self.codes, size)
        self.codes[places] = codes
        if new := self._values[known:]:
            texts = np.array([one if isinstance(one, str) else "" for one in new], object)
            self._texts = np.concatenate([self._texts, texts])
            self._numbers = np.concatenate([self._numbers, [_number(one) for one in new]])

    def passing(self, condition: Any) -> Mask:
        """By row."""
        passes = np.ones(len(self._values), bool)
        for name, operand in condition.items() if isinstance(condition, Mapping) else [("in", [condition])]:
            passes &= self._test(name, operand)
        return passes[self.codes]

    def sort_keys(self, descending: bool) -> NDArray[np.float64]:
        """By row, lowest for the one that comes first. Rows without the field come last either way."""
        if len(self._order) < len(self._values):
            is_number = ~np.isnan(self._numbers)
            rest = [code for code in np.flatnonzero(~is_number).tolist() if self._values[code] is not None]
            texts = [text_of(self._values[code]) for code in rest]
            places = {text: place for place, text in enumerate(sorted(set(texts)), len(self._values))}
            self._order = np.full(len(self._values), np.nan)
            self._order[is_number] = np.unique(self._numbers[is_number], return_inverse=True)[1]
            self._order[rest] = [places[text] for text in texts]
        keys = np.where(np.isnan(self._order), np.inf, -self._order if descending else self._order)
        return keys[self.codes]

    def _test(self, name: str, operand: Any) -> Mask:
        """By code."""
        if name == "missing":
            is_missing = self._just([None, ""])
            return is_missing if operand else ~is_missing
        if name in filters.ORDERINGS:
            return self._in_order(name, operand)
        choices = {"in": operand, "ne": [operand]}.get(name)
        if choices is not None and all(isinstance(one, str) for one in choices):
            # Text equals itself, and the value that it spells. But "null" is only text.
            spelt = [value for value in map(value_of, choices) if not isinstance(value, str | None)]
            if not any(isinstance(value, dict | list) for value in spelt):
                equal = self._just([*choices, *spelt, *_other_spellings(spelt)])
                return equal if name == "in" else ~equal
        matches = filters.matcher({"": {name: operand}})
        return np.array([matches({"": value}) for value in self._values], bool)

    def _just(self, values: Sequence[Any]) -> Mask:
        found = np.zeros(len(self._values), bool)
        found[[self._codes_of[one] for one in map(_identity, values) if one in self._codes_of]] = True
        return found

    def _in_order(self, name: str, operand: str | float) -> Mask:
        compare, bound = filters.ORDERINGS[name], _number(operand)
        passes: Mask = compare(self._numbers, bound)
        if isinstance(operand, str):
            as_text = np.isnan(self._numbers) | np.isnan(bound)
            texts = self._texts[as_text]
            # As an object, since NumPy's own texts drop a NUL at their end.
            passes[as_text] = compare(texts, np.array(operand, object)) & (texts != "")
        return passes


def grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    return array if len(array) == size else np.concatenate([array, np.zeros(size - len(array), array.dtype)])


def _identity(value: Any) -> Hashable:
    """Python alone would take true, 1 and 1.0 for one value."""
    if isinstance(value, str):
        return value
    return type(value).__name__, to_json(value) if isinstance(value, dict | list) else value


def _other_spellings(values: Sequence[Any]) -> list[float]:
    """80.0 for 80, and the reverse."""
    whole = [one for one in values if type(one) in (int, float) and _number(one) == one and one % 1 == 0]
    return [*map(int, whole), *map(float, whole)]


def _number(value: Any) -> float:
    number = filters.number_of(value)
    # By way of text, since a whole number may be too large to convert.
    return np.nan if number is None else float(str(number) if isinstance(number, int) else number)
