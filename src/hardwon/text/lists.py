"""A list as people type one: with commas, or an entry to a line."""

import csv
import re
from collections.abc import Sequence
from typing import Any

from hardwon.errors import InputError
from hardwon.text.json_schema import text_of, value_of

_BULLET = re.compile(r"^[-*\u2022]\s+")
_WIDE_COMMAS = re.compile("[\uff0c\u3001]")
_LONGEST_LINE = 100


def list_in(text: str, like: Sequence[Any] = ()) -> list[Any]:
    """Entries are text, but for JSON, and where those of `like` are not. Letter case makes no new entry."""
    if isinstance(given := value_of(text), list):
        return given
    lines = text.strip().splitlines()
    entries = _in_line(lines[0]) if len(lines) == 1 else [_BULLET.sub("", one.strip()) for one in lines]
    distinct: dict[str, str] = {}
    for entry in filter(None, (one.strip().rstrip(",;").strip() for one in entries)):
        distinct.setdefault(entry.casefold(), entry)
    if like and not any(isinstance(one, str) for one in like):
        return [value_of(one) for one in distinct.values()]
    return list(distinct.values())


def list_as_text(entries: Sequence[Any]) -> str:
    """The plainest form that `list_in` reads back the same."""
    texts = [text_of(one) for one in entries]
    forms = [", ".join(texts), "\n".join(texts)]
    if len(forms[0]) > _LONGEST_LINE:
        forms.reverse()
    return next((form for form in forms if list_in(form, entries) == list(entries)), text_of(list(entries)))


def _in_line(line: str) -> list[str]:
    line = _WIDE_COMMAS.sub(",", line)
    delimiter = next((one for one in "\t;" if one in line), ",")
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"That is not a list: {error}.") from None
