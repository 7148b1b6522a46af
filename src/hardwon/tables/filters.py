"""The one filter language: {field: value}, or {field: {operator: value}}."""

import operator
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from hardwon.errors import InputError, did_you_mean
from hardwon.ledger.rows import same, to_json
from hardwon.text.json_schema import text_of, value_of

Where = Mapping[str, Any]
ORDERINGS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
_OPERATORS = ("ne", *ORDERINGS, "in", "missing", "contains")
_SIGNS = {"!=": "ne", ">=": "gte", "<=": "lte", ">": "gt", "<": "lt"}
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")


# Scripts that put no spaces between words: Thai, Lao, Myanmar, Khmer, Japanese and Chinese.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W{_UNSPACED}]"
_WORD = re.compile(rf"{_LETTER}+|(?=([{_UNSPACED}]{{2}}))")
_PHRASES = {
    "ne": "is not",
    "gt": "is over",
    "gte": "is at least",
    "lt": "is under",
    "lte": "is at most",
    "in": "is one of",
    "contains": "contains",
}


def matcher(where: Where | None) -> Callable[[Mapping[str, Any]], bool]:
    """A test for rows. Raises InputError for a filter that is not in the language."""
    if where is not None and not isinstance(where, Mapping):
        raise InputError('A filter is an object, such as {"size": {"gte": 50}}.')
    tests = [
        (field, _test(field, name, operand))
        for field, condition in (where or {}).items()
        for name, operand in _conditions(field, condition)
    ]
    return lambda row: all(test(row.get(field)) for field, test in tests)


def from_arguments(arguments: Iterable[str]) -> dict[str, Any]:
    """A filter from `K=V`, `K!=V`, `K>=V` and the like, or from the filter's own JSON."""
    conditions: dict[str, list[Any]] = {}
    for argument in arguments:
        whole = value_of(argument)
        if not isinstance(whole, dict):
            parts = re.fullmatch(r"([^=<>]+?)(!=|>=|<=|=|>|<)(.*)", argument, re.DOTALL)
            if not parts or argument.lstrip().startswith("{"):
                raise InputError(f'--where takes FIELD=VALUE or a JSON filter, not "{argument}".')
            field, sign, text = parts.groups()
            value = value_of(text)
            if sign in ("=", "!=") and not isinstance(value, dict | list | None):
                value = text
            whole = {field.strip(): {_SIGNS[sign]: value} if sign in _SIGNS else value}
        for field, condition in whole.items():
            conditions.setdefault(field, []).append(condition)
    return {field: _combined(field, given) for field, given in conditions.items()}


def ordered(rows: list[Any], order_by: str, data: Callable[[Any], Mapping[str, Any]]) -> list[Any]:
    """Sort by a field, or by "-field" for largest first. Rows without it come last."""
    field = order_by.removeprefix("-")

    def rank(row: Any) -> tuple[bool, float, str]:
        number = number_of(data(row)[field])
        return (True, 0, text_of(data(row)[field])) if number is None else (False, number, "")

    having = sorted(
        (row for row in rows if data(row).get(field) is not None), key=rank, reverse=field != order_by
    )
    return having + [row for row in rows if data(row).get(field) is None]


def in_words(where: Where) -> str:
    told = []
    for field, condition in where.items():
        for name, operand in condition.items() if isinstance(condition, Mapping) else [("is", condition)]:
            if name == "missing":
                told.append(f"{field} is {'empty' if operand else 'given'}")
            else:
                told.append(f"{field} {_PHRASES.get(name, name)} {to_json(operand)}")
    return " and ".join(told)


def words_in(text: str) -> list[str]:
    """In a script with no spaces, each two characters in a row stand for a word."""
    return [found[0] or found[1] for found in _WORD.finditer(unicodedata.normalize("NFKC", text))]


def _as_whole_words(phrase: str) -> str:
    words = _folded(phrase).split()
    before = f"(?<!{_LETTER})" if re.match(_LETTER, words[0][0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, words[-1][-1]) else ""
    return before + r"\s+".join(map(re.escape, words)) + after


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _texts_in(value: Any) -> list[str]:
    members = value if isinstance(value, list) else [value]
    return [text_of(one) for one in members if isinstance(one, str | int | float)]


def _combined(field: str, given: list[Any]) -> Any:
    if len(given) == 1:
        return given[0]
    pairs = [pair for one in given for pair in (one.items() if isinstance(one, dict) else [("in", [one])])]
    if len(dict(pairs)) < len(pairs):
        raise InputError(
            f'--where tests "{field}" twice in one way. For either value: {field}=\'{{"in": [...]}}\'.'
        )
    return dict(pairs)


def _conditions(field: str, condition: Any) -> Iterable[tuple[str, Any]]:
    if not isinstance(condition, Mapping):
        return [("in", [condition])]
    if not condition:
        raise InputError(f'The filter on "{field}" names no operator. They are: {", ".join(_OPERATORS)}.')
    return condition.items()


def _test(field: str, name: str, operand: Any) -> Callable[[Any], bool]:
    def need(kind: Any, words: str) -> None:
        if not isinstance(operand, kind):
            raise InputError(f'In the filter on "{field}", "{name}" takes {words}.')

    if name == "ne":
        return lambda value: not _equal(value, operand)
    if name == "in":
        need(list | tuple, "a list")
        return lambda value: any(_equal(value, choice) for choice in operand)
    if name == "missing":
        need(bool, "true or false")
        return lambda value: (value is None or value == "") == operand
    if name == "contains":
        phrases = operand if isinstance(operand, list | tuple) else [operand]
        if not phrases or not all(isinstance(one, str) and one.strip() for one in phrases):
            raise InputError(f'In the filter on "{field}", "contains" takes words, or a list of them.')
        pattern = re.compile("|".join(map(_as_whole_words, phrases)))
        return lambda value: any(pattern.search(_folded(text)) for text in _texts_in(value))
    if name not in ORDERINGS:
        raise InputError(
            f'The filter on "{field}" has the unknown operator "{name}".' + did_you_mean(name, _OPERATORS)
        )
    need(str | int | float, "a number or text")
    compare, bound = ORDERINGS[name], number_of(operand)

    def in_order(value: Any) -> bool:
        if bound is not None and (number := number_of(value)) is not None:
            return bool(compare(number, bound))
        return isinstance(value, str) and isinstance(operand, str) and value != "" and compare(value, operand)

    return in_order


def _equal(one: Any, other: Any) -> bool:
    """A CSV cell or a command-line value is text, so "80" equals 80. "080" does not."""
    if isinstance(one, str) == isinstance(other, str):
        return same(one, other)
    text, value = (one, other) if isinstance(one, str) else (other, one)
    return value is not None and same(value_of(text), value)


def number_of(value: Any) -> float | None:
    if isinstance(value, str):
        return float(value) if _NUMBER.fullmatch(value) else None
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None
