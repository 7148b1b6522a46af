"""Whether an answer is the confirmed one. Each kind of value is compared in a way that suits it."""

import math
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

from hardwon.ledger.rows import same
from hardwon.tables.choices import listed
from hardwon.tables.filters import number_of, words_in
from hardwon.text.json_schema import Schema, text_of

WAYS = {
    "choice": "the same choice",
    "number": "the same number, however it is written",
    "date": "the same day or moment, however it is written",
    "list": "the same members, in any order",
    "object": "the same in each of its fields",
    "text": (
        "the same but for case, spacing and punctuation; past 6 words, 60% of the words shared,"
        " with the same numbers and no negation lost or added"
    ),
}
_MOST_WORDS_IN_A_VALUE, _SHARE_OF_WORDS = 6, 0.6
_NEGATION = re.compile(r"\b(?:no|not|never|none|cannot|without)\b|n['\u2019]t\b")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)*")
_DATE_FORMS = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%Y/%m/%d", "%d.%m.%Y")


def kind_of(schema: Schema, part: Any) -> str:
    """One of WAYS, for a part of the schema."""
    if listed(schema, part):
        return "choice"
    part = _resolved(schema, part)
    types = part["type"] if isinstance(part.get("type"), list) else [part.get("type")]
    if part.get("format") in ("date", "date-time"):
        return "date"
    kinds = {"number": "number", "integer": "number", "array": "list", "object": "object"}
    return next((kinds[name] for name in types if name in kinds), "text")


def agrees(schema: Schema, part: Any, truth: Any, answer: Any) -> bool:
    if truth in (None, "") or answer in (None, ""):
        return truth in (None, "") and answer in (None, "")
    kind, part = kind_of(schema, part), _resolved(schema, part)
    if kind == "choice" or same(truth, answer):
        return same(truth, answer)
    if isinstance(truth, list) and isinstance(answer, list):
        return _same_members(schema, part.get("items"), truth, answer)
    if isinstance(truth, dict) and isinstance(answer, dict):
        parts = part.get("properties", {})
        return all(
            agrees(schema, parts.get(name), truth.get(name), answer.get(name)) for name in truth | answer
        )
    # Text such as "007" is a code, and no number.
    if kind == "number" or not (isinstance(truth, str) and isinstance(answer, str)):
        one, other = number_of(truth), number_of(answer)
        return one is not None and other is not None and math.isclose(one, other, rel_tol=1e-9)
    if (moment := _moment(truth)) and (given := _moment(answer)):
        return _same_time(moment, given)
    return _same_text(text_of(truth), text_of(answer))


def _resolved(schema: Schema, part: Any) -> dict[str, Any]:
    """Past a reference, and past the null of a value that may be null."""
    if isinstance(part, dict) and "$ref" in part:
        part = schema.target(part["$ref"])
    if isinstance(part, dict):
        either = [one for one in part.get("anyOf") or part.get("oneOf") or () if one != {"type": "null"}]
        part = either[0] if len(either) == 1 else part
    return part if isinstance(part, dict) else {}


def _same_members(schema: Schema, part: Any, truth: list[Any], answer: list[Any]) -> bool:
    left = list(answer)
    for member in truth:
        place = next((place for place, one in enumerate(left) if agrees(schema, part, member, one)), None)
        if place is None:
            return False
        del left[place]
    return not left


def _moment(text: str) -> date | None:
    """A day and a month that could be either way round, as in 03/04/2026, are compared as text."""
    plain = " ".join(text.replace(",", " ").split())
    if re.match(r"\d{4}-\d\d-\d\d", plain):
        with suppress(ValueError):
            return date.fromisoformat(plain) if len(plain) == 10 else datetime.fromisoformat(plain)
    for form in _DATE_FORMS:
        with suppress(ValueError):
            return datetime.strptime(plain, form).date()
    return None


def _same_time(one: date, other: date) -> bool:
    if isinstance(one, datetime) and isinstance(other, datetime):
        return one.replace(tzinfo=one.tzinfo or UTC) == other.replace(tzinfo=other.tzinfo or UTC)
    return one.toordinal() == other.toordinal()


def _same_text(truth: str, answer: str) -> bool:
    one, other = (unicodedata.normalize("NFKC", text).casefold() for text in (truth, answer))
    if sorted(_NUMBER.findall(one)) != sorted(_NUMBER.findall(other)):
        return False
    wanted, given = words_in(one), words_in(other)
    if len(wanted) <= _MOST_WORDS_IN_A_VALUE:
        return wanted == given if wanted else one.split() == other.split()
    shared = (Counter(wanted) & Counter(given)).total()
    is_negated_alike = bool(_NEGATION.search(one)) == bool(_NEGATION.search(other))
    return is_negated_alike and 2 * shared / (len(wanted) + len(given)) >= _SHARE_OF_WORDS
