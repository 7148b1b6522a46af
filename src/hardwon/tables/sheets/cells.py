"""A sheet as rows of text, and how a cell's value and number format become that text."""

import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

MAX_CELLS = 50_000_000


class Row(NamedTuple):
    number: int
    cells: list[str]
    # Each merged cell that starts in this row: its column, from 0, and the number of its last row.
    merged: dict[int, int]


class Sheet(NamedTuple):
    name: str
    is_hidden: bool
    # It may leave out empty rows.
    rows: Callable[[], Iterator[Row]]


_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|.')


def as_text(value: object, number_format: str = "") -> str:
    """Dates and times are in ISO form, and numbers are not rounded, whatever the cell's format."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, datetime):
        # A sheet holds a time as a fraction of a day, which is seldom exact.
        moment = (value + timedelta(milliseconds=500)).replace(microsecond=0)
        return moment.date().isoformat() if moment.time() == time() else moment.isoformat(" ")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value < timedelta() else ""
        return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, time):
        return as_text(datetime.combine(date.min, value) - datetime.min)
    return "" if value is None else str(value)


def _number(value: float, number_format: str) -> str:
    # A sheet shows 15 digits, so that 0.1 + 0.2 is 0.3.
    is_whole = isinstance(value, int) or (value.is_integer() and abs(value) < 2**53)
    number = Decimal(int(value) if is_whole else f"{value:.15g}")
    tokens = _tokens(number_format)
    if "%" in tokens:
        return f"{number.scaleb(2):f}%"
    if is_whole and number >= 0 and tokens.count("0") > 1 and not {*tokens} & {*".,#?E@"}:
        return _in_mask(f"{number:f}", tokens)
    return f"{number:f}"


@lru_cache(maxsize=1000)
def _tokens(number_format: str) -> list[str]:
    """Of the part of a format that is for positive numbers, without its colours and padding."""
    tokens = [token for token in _TOKEN.findall(number_format) if token[0] not in "[_*"]
    return tokens[: tokens.index(";")] if ";" in tokens else tokens


def _in_mask(digits: str, tokens: list[str]) -> str:
    """A format such as 000 or "INV-"0000 is part of a code, and not a way to show an amount."""
    places = tokens.count("0")
    digits = digits.zfill(places)
    first = len(digits) - places + 1
    fill = iter([digits[:first], *digits[first:]])
    return "".join(next(fill) if token == "0" else token.removeprefix("\\").strip('"') for token in tokens)
