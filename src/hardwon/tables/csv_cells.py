"""Writes CSV that a spreadsheet will not run as formulas, and undoes that escaping on the way back."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from hardwon.tables.csv_header import DELIMITERS

# Apostrophes already in front count as part of the formula, which makes the escaping reversible.
# Some spreadsheets also accept the full-width signs.
_FORMULA = re.compile(
    r"'*(?!-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?\Z)(\s*[-=+@\uff0d\uff1d\uff0b\uff20]|[\t\r])"
)
# The csv module would leave other delimiters and outer spaces bare, and those do not read back the same.
_NEEDS_QUOTES = re.compile(rf'[{DELIMITERS}"\r\n]|\A\s|\s\Z')
_NEEDS_QUOTES_BETWEEN_TABS = re.compile(r'[\t"\r\n]|\A\s|\s\Z')


def to_csv(rows: Iterable[Mapping[str, Any]], delimiter: str = ",") -> str:
    """Rows as CSV, with columns in first-seen order, None as an empty cell and other non-text as JSON."""
    rows = list(rows)
    columns = list(dict.fromkeys(name for row in rows for name in row))
    table: list[Iterable[Any]] = [columns, *(map(row.get, columns) for row in rows)]
    needs_quotes = _NEEDS_QUOTES if delimiter == "," else _NEEDS_QUOTES_BETWEEN_TABS
    lines = (delimiter.join(_cell(value, needs_quotes) for value in values) + "\n" for values in table)
    return "".join(lines) if columns else ""


def unescape(cell: str) -> str:
    """The text that `to_csv` wrote as this cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _cell(value: Any, needs_quotes: re.Pattern[str]) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if _FORMULA.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if needs_quotes.search(text) else text
