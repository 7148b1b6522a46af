"""Where a chart's bars, points and ticks go, in percent of its box, and how figures are written."""

import math
from dataclasses import dataclass
from typing import Any

from hardwon.text.json_schema import text_of

_STEPS = 4


@dataclass(frozen=True)
class Line:
    points: list[tuple[float, float]]
    # From the top down, evenly spaced.
    ticks: list[str]
    zero: float


def figure(value: Any) -> str:
    """A number with thousands marked and at most two decimals, or three digits if it is small."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return text_of(value)
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.2f}".rstrip("0").rstrip(".") if 1 <= abs(value) < 1e15 else f"{value:.3g}"


def bars(values: list[float]) -> list[tuple[float, float]]:
    """Each bar's start and length. They grow from zero, to the left for a negative value."""
    low, high = min(0, *values), max(0, *values)
    span = (high - low) or 1
    return [(round((min(one, 0) - low) / span * 100, 2), round(abs(one) / span * 100, 2)) for one in values]


def line(values: list[float]) -> Line:
    low, high = min(0, *values), max(0, *values)
    rough = max((high - low) / _STEPS, 1e-300) if high > low else 1
    if all(isinstance(one, int) for one in values):
        rough = max(rough, 1)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough * (1 - 1e-9))
    bottom = math.floor(low / step)
    top = max(math.ceil(high / step), bottom + 1)

    def height(value: float) -> float:
        return round((top - value / step) / (top - bottom) * 100, 2)

    across = [round(n / (len(values) - 1) * 100, 2) for n in range(len(values))] if values[1:] else [50]
    ticks = [figure(n * step) for n in range(top, bottom - 1, -1)]
    return Line(list(zip(across, map(height, values), strict=True)), ticks, height(0))
