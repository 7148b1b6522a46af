"""Recognizes what a spreadsheet makes of a cell that nobody touched: 007 as 7, 2024-03-04 as 3/4/24."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from hardwon.tables.csv_cells import unescape

# What a spreadsheet keeps of a cell, and of a number.
LONGEST_CELL, DIGITS_KEPT = 32_767, 15
# A column of the usual width shows this many digits of a fraction, and a CSV gets what is shown.
_DIGITS_SHOWN = 9
_DAY_ZERO = datetime(1899, 12, 30)
_CURRENCY = "[$€£¥]?"
_NUMBER = re.compile(
    rf"(?P<sign>[-+(]?){_CURRENCY} ?(?P<digits>[.,]?[0-9][0-9., ]{{0,60}}?)"
    rf"(?P<power>[eE][-+]?[0-9]{{1,3}})? ?(?P<percent>%?){_CURRENCY}\)?"
)
_FRACTION = re.compile(r"(?:([0-9]{1,9}) )?([0-9]{1,3})/([1-9][0-9]{0,2})")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE_OR_TIME = re.compile(rf"(?=.*[0-9])(?:[-0-9./:, t]|[ap]m|{_MONTH}){{3,32}}", re.IGNORECASE)
# Nothing in such a date says which of the two is the month.
_DAY_AND_MONTH = re.compile(r"([0-9]{1,2})([-./])([0-9]{1,2})(?![0-9])")
_FORMULA_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|N/A|NUM!|ERROR!)|Err:[0-9]{3}")
_INVISIBLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|_x00[01][0-9A-Fa-f]_")


class Moment(NamedTuple):
    """A date or a time, with None for each part that its text leaves out."""

    year: int | None
    month: int | None
    day: int | None
    hour: int | None
    minute: int | None
    second: int | None


def plain(text: str) -> str:
    """Without the differences that nobody can see in a cell."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def is_respelled(cell: str, written: str, day_first: bool | None = None) -> bool:
    """Whether opening and saving a file could have turned the `written` text into this other one."""
    if is_kept_as_text(cell, written):
        return True
    cell, written = plain(cell), plain(written)
    return (
        _is_same_text(cell, written)
        or _is_same_number(cell, written)
        or _is_same_moment(cell, written, day_first)
    )


def is_kept_as_text(cell: str, written: str) -> bool:
    """Whether this is the `written` text as far as a cell that is formatted as text can hold it."""
    if len(written) > LONGEST_CELL // 2 and plain(cell) == plain(cut_to_fit(written)):
        return True
    return plain(_INVISIBLE.sub("", unescape(cell))) == plain(_INVISIBLE.sub("", unescape(written)))


def puts_day_first(cells: Iterable[tuple[str, str]]) -> bool | None:
    """How a column spells dates, going by most of its cells and what was written in them. None if unclear."""
    lead = 0
    for cell, written in cells:
        found = _DAY_AND_MONTH.match(cell)
        if not found or cell == written or numbers_in(cell):
            continue
        if max(int(found[1]), int(found[3])) > 12:
            lead += 1 if int(found[1]) > 12 else -1
        else:
            lead += int(_is_same_moment(cell, written, True)) - int(_is_same_moment(cell, written, False))
    return lead > 0 if lead else None


def cut_to_fit(text: str) -> str:
    """A spreadsheet counts in UTF-16, where an emoji is two characters."""
    return text.encode("utf-16-le")[: 2 * LONGEST_CELL].decode("utf-16-le", errors="ignore")


def numbers_in(text: str) -> list[Decimal]:
    """What the text means with a decimal point, and with a decimal comma."""
    found = _NUMBER.fullmatch(text)
    if not found:
        return []
    numbers = []
    for point, group in (".,", ",."):
        if re.fullmatch(rf"([0-9]*|[0-9]{{1,3}}([{group} ][0-9]{{3}})+)([{point}][0-9]+)?", found["digits"]):
            digits = re.sub(f"[{group} ]", "", found["digits"]).replace(point, ".")
            number = Decimal(f"{'-' if found['sign'] in ('-', '(') else ''}{digits}{found['power'] or ''}")
            numbers.append(number.scaleb(-2) if found["percent"] else number)
    return list(dict.fromkeys(numbers))


def rounding_of(cell: str, number: Decimal) -> Decimal:
    """How far the number in a cell may lie from the one that the spreadsheet was given."""
    _, digits, exponent = number.as_tuple()
    assert isinstance(exponent, int)
    if "e" in cell.lower() or (exponent < 0 and len(digits) - min(number.adjusted(), 0) >= _DIGITS_SHOWN):
        return Decimal(1).scaleb(exponent)
    if not any(digits[DIGITS_KEPT:]) and len(digits) > DIGITS_KEPT:
        return Decimal(1).scaleb(number.adjusted() + 1 - DIGITS_KEPT)
    return Decimal(0)


def is_float(number: Decimal) -> bool:
    """Whether a program that holds numbers as floats could have printed this one."""
    return number in (Decimal(float(number)), Decimal(repr(float(number))))


@lru_cache(maxsize=2**14)
def moment_in(text: str, day_first: bool = False) -> Moment | None:
    if not _DATE_OR_TIME.fullmatch(text) or text.isdecimal():
        return None
    from dateutil.parser import parse

    day_first = day_first and bool(_DAY_AND_MONTH.match(text))
    try:
        # A part that follows the default was not in the text.
        one, other = (
            parse(text, default=default, dayfirst=day_first, ignoretz=True).timetuple()[:6]
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2, 1, 1, 1))
        )
    except (ValueError, ArithmeticError):
        return None
    return Moment(*(part if part == again else None for part, again in zip(one, other, strict=True)))


def _is_same_text(cell: str, written: str) -> bool:
    if cell in ("TRUE", "FALSE"):
        return cell == written.upper()
    if _FORMULA_ERROR.fullmatch(cell):
        return written.startswith(("=", "+", "-", "@"))
    if written.isascii():
        return False
    # Saved in an encoding that lacks some of its letters, or opened in the wrong one.
    if "?" in cell and re.fullmatch(_with_letters_lost(written), cell):
        return True
    return cell == plain(written.encode().decode("cp1252", errors="ignore"))


def _with_letters_lost(text: str) -> str:
    """A pattern. A run of letters is matched without backtracking, however long the text is."""
    parts = re.split(r"([^\x00-\x3e\x40-\x7f]+)", text)
    return "".join(
        f"[?{part}]{{{len(part)},{2 * len(part)}}}+" if place % 2 else re.escape(part)
        for place, part in enumerate(parts)
    )


def _is_same_number(cell: str, written: str) -> bool:
    # No spreadsheet adds zeros or a plus in front, so the owner did.
    if re.match(r"\+|0[0-9]", cell):
        return False
    shown, given = numbers_in(cell), numbers_in(written)
    if fraction := _FRACTION.fullmatch(written):
        given = [Decimal(fraction[1] or 0) + Decimal(fraction[2]) / Decimal(fraction[3])]
    # 1.234 for 1,234 is a correction of what the mark means, as is 1234 for the fraction 1.234.
    if len(given) > 1 and ("." in written or len(shown) > 1):
        shown, given = shown[:1], given[:1]
    return any(
        number == was or abs(number - was) < rounding_of(cell, number) or _is_nearest_float(number, was)
        for number in shown
        for was in given
    )


def _is_nearest_float(number: Decimal, was: Decimal) -> bool:
    return len(was.as_tuple().digits) > DIGITS_KEPT and number in (
        Decimal(float(was)),
        Decimal(repr(float(was))),
        Decimal(f"{was:.{DIGITS_KEPT}g}"),
    )


def _is_same_moment(cell: str, written: str, day_first: bool | None) -> bool:
    if numbers := numbers_in(cell):
        return any(
            _is_serial_of(number, moment_in(written, one)) for number in numbers for one in (False, True)
        )
    shown, given = _DAY_AND_MONTH.match(cell), _DAY_AND_MONTH.match(written)
    if shown and given and shown[2] == given[2]:
        # Spelled alike, so that a day and a month that changed places were corrected.
        orders = [(False, False)] if (int(shown[1]), int(shown[3])) == (int(given[1]), int(given[3])) else []
    else:
        of_cell = (False, True) if day_first is None else (day_first,)
        orders = [(one, other) for one in of_cell for other in (False, True)]
    has_century = bool(re.search("[0-9]{4}", cell))
    return any(_agree(moment_in(cell, one), moment_in(written, other), has_century) for one, other in orders)


def _is_serial_of(number: Decimal, given: Moment | None) -> bool:
    """A date that has lost its format shows as the number of days that a spreadsheet counts."""
    if given is None or given.year is None or not 0 < number < 100_000:
        return False
    counted = _DAY_ZERO + timedelta(seconds=round(number * 86_400))
    return _agree(Moment(*counted.timetuple()[:6]), given, has_century=True)


def _agree(shown: Moment | None, given: Moment | None, has_century: bool) -> bool:
    """A spreadsheet adds this year, the first of the month or midnight, and hides seconds."""
    if shown is None or given is None:
        return False
    if not has_century and shown.year and given.year and shown.year % 100 == given.year % 100:
        shown = shown._replace(year=given.year)
    return (
        given.year in (None, shown.year)
        and (shown.month, shown.day or 1) == (given.month, given.day or 1)
        and (shown.hour or 0, shown.minute or 0) == (given.hour or 0, given.minute or 0)
        and shown.second in (None, given.second or 0)
    )
