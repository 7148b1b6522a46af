"""What a specific is, and the ones that have a fixed shape: links, addresses, dates and times."""

import re
import unicodedata
from collections.abc import Hashable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Specific:
    """Any one of `needs` supports it, and as the user's it supports `gives`. Text needs those very words."""

    start: int
    end: int
    needs: tuple[Hashable, ...]
    gives: tuple[Hashable, ...] = ()
    # "name", "link", "date", "time", "quotation", "number", or a measure such as "%" or "$".
    kind: str = "name"


MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTH = rf"(?:{MONTHS.replace(' ', '|')}|(?:jan|feb|mar|apr|ju[nl]|aug|sept?|oct|nov|dec)\b(?:\.(?= \d))?)"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?\b"
_SEASON = "(?:spring|summer|autumn|fall|winter)"
_QUARTERS = ("first", "second", "third", "fourth")
_LINK = re.compile(
    r"(?<![\w.+@-])(?:(?:https?://|www\.)[^\s<>()\[\]\"\u201d*]+|[\w.+-]*+@\w[\w.-]+"
    r"|(?:[\w-]++\.)+(?:com|org|net|io|ai|co|dev|app|edu|gov|fm|tv|me|ly|info|xyz|uk|de|fr|eu|ca|au)\b"
    r"(?:/[^\s<>()\[\]\"\u201d*]*)?)"
    r"|(?<![\w.,-])(?P<phone>\+\d[\d ()-]{6,18}\d"
    r"|(?:\(\d{3}\) ?|\d{3}[.-]|1-\d{3}-)\d{3}[.-]\d{4}|\d{3}-0\d{3})\b"
)
_WHEN = re.compile(
    rf"""(?<![\w$\u00a3\u20ac])(?:
    (?P<iso>\d{{4}}-\d\d-\d\d) | (?P<slashed>\d\d?[/.]\d\d?[/.]\d{{4}}|\d\d?/\d\d?/\d\d)
    | (?P<hour>[012]?\d)(?:[:.](?P<minute>[0-5]\d))?\ ?(?P<half>[ap])(?:m|\.m)
    | (?P<clock>[012]?\d:[0-5]\d) | (?P<noon>noon|midday|midnight)
    | (?P<day_first>{_DAY})\ (?:of\ )?(?P<month_last>{_MONTH})
    | (?P<month>{_MONTH})(?:\ (?:the\ )?(?P<day>{_DAY})(?![%:]|[.,]\d))?
    | (?P<weekday>{WEEKDAYS.replace(" ", "|")}|(?-i:Mon|Tues?|Wed|Thu(?:rs)?|Fri)|tues?|thurs?|fri)s?
    | q(?P<quarter>[1-4]) | (?P<nth>{"|".join(_QUARTERS)})[ -]quarter
    | (?P<relative>tomorrow|yesterday|(?<!the\ )(?:next|last)\ (?:week(?:end)?|month|quarter|year))
    | (?:next|last|this)\ (?P<season>{_SEASON})
    )\b""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_BEFORE_A_MONTH = re.compile(r"\b(?:in|by|of|since|until|from|early|late|mid|next|last)[ -]$", re.IGNORECASE)


def words_of(text: str) -> list[str]:
    """Without case or accents."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.findall(r"[^\W_]+", bare)


def links(text: str) -> Iterator[Specific]:
    for found in _LINK.finditer(text):
        written = found[0].rstrip(".,;:!?'")
        plain = re.sub(r"^(?:https?://)?(?:www\.)?", "", written.casefold()).rstrip("/")
        plain = re.sub(r"\D", "", plain) if found["phone"] else plain
        own, host = ("link", plain), ("link", plain.split("/")[0].rpartition("@")[2])
        yield Specific(found.start(), found.start() + len(written), (own,), (own, host), "link")


def dates(text: str) -> Iterator[Specific]:
    for found in _WHEN.finditer(text):
        if meant := _meant(found):
            kind = "time" if found["hour"] or found["clock"] or found["noon"] else "date"
            yield Specific(*found.span(), tuple(meant[0]), (*meant[0], *meant[1]), kind)


def _meant(found: re.Match[str]) -> tuple[list[Hashable], list[Hashable]] | None:
    """Its readings, and what else it tells."""
    if numbered := found["iso"] or found["slashed"]:
        parts = [int(one) for one in re.findall(r"\d+", numbered)]
        year, first, second = (
            parts if found["iso"] else (parts[2] + (2000 if parts[2] < 100 else 0), *parts[:2])
        )
        days = [(first, second)] if found["iso"] else [(first, second), (second, first)]
        told = [key for month, day in days for key in (("day", month, day), ("month", month))]
        return [("date", year, *day) for day in days], [*told, ("number", year)]
    if found["hour"]:
        hour, minute = int(found["hour"]) % 12, int(found["minute"] or 0)
        return [("time", hour + (12 if found["half"] in "pP" else 0), minute)], []
    if found["clock"]:
        hour, minute = map(int, found["clock"].split(":"))
        return [("time", one, minute) for one in (hour, hour + 12)], []
    if found["noon"]:
        return [("time", 0 if found["noon"].lower() == "midnight" else 12, 0)], []
    if name := found["month"] or found["month_last"]:
        month, day = [one[:3] for one in MONTHS.split()].index(name[:3].casefold()) + 1, found["day"]
        if day := day or found["day_first"]:
            return [("day", month, int(day.rstrip("stndrhSTNDRH")))], [("month", month)]
        return ([("month", month)], []) if _is_month(found) else None
    if found["quarter"] or found["nth"]:
        return [("quarter", int(found["quarter"] or _QUARTERS.index(found["nth"].casefold()) + 1))], []
    if found["season"]:
        return [found["season"].casefold()], []
    return [("when", (found["weekday"] or "")[:3].casefold() or found[0].casefold())], []


def _is_month(found: re.Match[str]) -> bool:
    """Some are words too, as "may" is, or names, as "Jan" is."""
    text, name = found.string, found["month"]
    before = text[max(0, found.start() - 8) : found.start()]
    if _BEFORE_A_MONTH.search(before) or re.match(r",? \d{4}", text[found.end() : found.end() + 6]):
        return True
    return name.casefold() in MONTHS.split() and (
        name.casefold() not in ("may", "march") or (name.istitle() and before[-2:-1].islower())
    )
