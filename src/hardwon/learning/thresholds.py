"""Rounds a threshold as far as the evidence allows, since people's rules have round numbers."""

import math
from collections.abc import Collection, Sequence

_OPPOSITE = {"gt": "lt", "gte": "lte"}


def rounded(
    test: str, bound: float, fixed: Sequence[float], against: Sequence[float], named: Collection[float]
) -> dict[str, float]:
    """A filter's test that parts the values in the same way. `named` are numbers from the owner's reasons."""
    if test == "lte":
        mirrored = [[-one for one in numbers] for numbers in (fixed, against, named)]
        return {_OPPOSITE[name]: -value for name, value in rounded("gte", -bound, *mirrored).items()}
    # A value that is against the rule, and on the bound itself, must stay out.
    lowest = min(one for one in fixed if one >= bound)
    outside = max((one for one in against if one < lowest), default=None)
    inside = min(one for one in fixed if outside is None or one > outside)
    if outside is None:
        return {"gte": _plain(inside)}
    threshold = min((one for one in named if outside <= one <= inside), default=None)
    if threshold is None:
        threshold = _roundest(outside, inside)
    return {"gte" if threshold == inside else "gt": _plain(threshold)}


def _roundest(low: float, high: float) -> float:
    """The number between them that has the fewest digits, and of several, the nearest to the middle."""
    exponent = math.floor(math.log10(max(abs(low), abs(high)))) + 1
    while True:
        for step in (10.0**exponent, 10.0**exponent / 2, 10.0**exponent / 4):
            multiple = round(round((low + high) / 2 / step) * step, 2 - exponent)
            if low <= multiple <= high:
                return multiple
        exponent -= 1


def _plain(number: float) -> float:
    return int(number) if number == int(number) else number
