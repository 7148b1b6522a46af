"""Reads the JSON text of rows inside the database. All that differs between the two is here."""

import glob
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import sqlalchemy as sa

from hardwon.ledger.rows import to_json

Sql = sa.ColumnElement[Any]
SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
_NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
# PostgreSQL's numbers end somewhere, and it answers one past that with an error.
_LONGEST_NUMBER, _HUGE_EXPONENT = 5000, r"([eE][-+]?)0*[1-9][0-9]{3,}$"
# PostgreSQL refuses JSON that holds a NUL, and SQLite cuts the text there. So NUL and the character after it
# are read as pairs, which keeps texts apart and in order. SQLite's paths cannot hold an escaped quote.
_RESPELT = (
    ("\\\\", r"\u005c"),
    (r"\"", r"\u0022"),
    (r"\u0001", r"\u0001\u0002"),
    (r"\u0000", r"\u0001\u0001"),
)
_SQLITE_KINDS = {
    "text": "string",
    "integer": "number",
    "real": "number",
    "true": "boolean",
    "false": "boolean",
}


def encoded(text: str) -> str:
    """Text as the database sees it in a row."""
    return text.replace("\1", "\1\2").replace("\0", "\1\1")


def decoded(text: str) -> str:
    return re.sub("\1([\1\2])", lambda pair: chr(ord(pair[1]) - 1), text)


@dataclass(frozen=True)
class Cell:
    """One field of a row. `kind` is its JSON type, and "null" where the row lacks it."""

    kind: Sql
    text: Sql
    # Of a number, or of text that spells one.
    number: Sql


class Reader:
    def __init__(self, connection: sa.Connection) -> None:
        self._is_sqlite = connection.dialect.name == "sqlite"

    def document(self, column: Sql, names: Sequence[str] = ()) -> Sql:
        """A column of JSON text, made fit to read these names from."""
        respelt = column
        for old, new in _RESPELT:
            respelt = sa.func.replace(respelt, old, new)
        sign = "\\" if any("\\" in to_json(name) for name in names) else r"\u000"
        return sa.case((self.holds(column, sign), respelt), else_=column)

    def holds(self, text: Sql, part: str) -> Sql:
        return (sa.func.instr if self._is_sqlite else sa.func.strpos)(text, part) > 0

    def text_at(self, document: Sql, *names: str) -> Sql:
        if self._is_sqlite:
            return sa.func.json_extract(document, _path(names))
        return sa.func.json_extract_path_text(sa.cast(document, sa.JSON), *map(encoded, names))

    def members(self, document: Sql, name: str) -> sa.TableValuedAlias:
        """The texts in a list, as a table with the column `value`."""
        if self._is_sqlite:
            return sa.func.json_each(document, _path([name])).table_valued("value")
        listed = sa.func.json_extract_path(sa.cast(document, sa.JSON), name)
        return sa.func.json_array_elements_text(listed).table_valued("value")

    def parts(self, document: Sql, name: str) -> tuple[Sql, Sql]:
        """A field's type and value, which `cell` takes once a subquery has worked them out."""
        if self._is_sqlite:
            kind = sa.func.json_type(document, _path([name]))
        else:
            kind = sa.func.json_typeof(sa.func.json_extract_path(sa.cast(document, sa.JSON), encoded(name)))
        return sa.func.coalesce(kind, "null"), self.text_at(document, name)

    def cell(self, kind: Sql, value: Sql) -> Cell:
        text: Sql = sa.type_coerce(value, sa.Text)
        if self._is_sqlite:
            bare = sa.func.trim(text, SPACES, type_=sa.Text)
            # Regular expressions run in Python here, so few texts may get as far as one.
            spelt = sa.case(
                (_glob(text, "*[A-DF-Za-df-z]*"), None),
                (_glob(text, "[0-9]*") & ~_glob(text, "*[^0-9]*"), sa.cast(text, sa.Numeric)),
                (bare.regexp_match(_NUMBER), sa.cast(bare, sa.Numeric)),
            )
            number = sa.case({"integer": value, "real": value, "text": spelt}, value=kind)
            text = sa.case((kind.in_(["true", "false"]), kind), else_=sa.cast(value, sa.Text))
            return Cell(sa.case(_SQLITE_KINDS, value=kind, else_=kind), text, number)
        bare = sa.func.btrim(text, SPACES, type_=sa.Text)
        number = sa.case(
            (kind == "number", sa.cast(text, sa.Numeric)),
            (
                bare.regexp_match(_NUMBER) & (sa.func.length(text) <= _LONGEST_NUMBER),
                sa.cast(sa.func.regexp_replace(bare, _HUGE_EXPONENT, r"\1999"), sa.Numeric),
            ),
        )
        return Cell(kind, text.collate("C"), number)

    def text_cell(self, text: Sql) -> Cell:
        return self.cell(sa.literal("text" if self._is_sqlite else "string"), text)

    def trimmed(self, text: Sql) -> Sql:
        return (sa.func.trim if self._is_sqlite else sa.func.btrim)(text, SPACES)

    def mentions(self, column: Sql, wanted: str) -> Sql:
        """Whether any value, at any depth, holds this text in either case. Names of fields do not count."""
        document = self.document(column)
        if self._is_sqlite:
            nodes = sa.func.json_tree(document).table_valued("type", "atom")
            text: Sql = sa.case((nodes.c.type.in_(["true", "false"]), nodes.c.type), else_=nodes.c.atom)
        else:
            # Imported here, so that a workspace on SQLite does not load this dialect.
            from sqlalchemy.dialects.postgresql import JSONB, JSONPATH

            leaves = sa.cast('strict $.** ? (@.type() != "object" && @.type() != "array")', JSONPATH)
            found = sa.func.jsonb_path_query(sa.cast(document, JSONB), leaves).column_valued()
            text = found.op("#>>")(sa.literal_column("'{}'"))
        in_a_value = sa.exists().where(self._like(text, encoded(wanted))).correlate(column.table)
        # A look at the unparsed text rules out most rows.
        return sa.case((self._like(column, to_json(wanted)[1:-1]), in_a_value), else_=False)

    def _like(self, text: Sql, wanted: str) -> Sql:
        """Both databases may know the cases of ASCII alone, so each letter's are spelt out."""
        plain = glob.escape if self._is_sqlite else re.escape
        cases = _cases()
        pattern = "".join(
            f"[{cases[one.casefold()]}]" if one.casefold() in cases else plain(one) for one in wanted
        )
        return _glob(text, f"*{pattern}*") if self._is_sqlite else text.op("~", is_comparison=True)(pattern)


def _glob(text: Sql, pattern: str) -> Sql:
    return text.op("GLOB", is_comparison=True)(pattern)


def _path(names: Sequence[str]) -> str:
    quoted = [to_json(name)[1:-1] for name in names]
    for old, new in _RESPELT:
        quoted = [name.replace(old, new) for name in quoted]
    return "$" + "".join(f'."{name}"' for name in quoted)


@cache
def _cases() -> dict[str, str]:
    cases: dict[str, str] = {}
    for letter in map(chr, range(0x1F000)):
        if letter.swapcase() != letter or letter.istitle():
            cases[letter.casefold()] = cases.get(letter.casefold(), "") + letter
    return cases
