"""The one filter language: {field: value}, or {field: {operator: value}}."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from hardwon.errors import InputError, did_you_mean
from hardwon.ledger.rows import same
from hardwon.text.json_schema import text_of, value_of

Where = Mapping[str, Any]
_ORDERINGS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
_OPERATORS = ("ne", *_ORDERINGS, "in", "missing")
_SIGNS = {"!=": "ne", ">=": "gte", "<=": "lte", ">": "gt", "<": "lt"}
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")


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
    if name not in _ORDERINGS:
        raise InputError(
            f'The filter on "{field}" has the unknown operator "{name}".' + did_you_mean(name, _OPERATORS)
        )
    need(str | int | float, "a number or text")
    compare, bound = _ORDERINGS[name], number_of(operand)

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
