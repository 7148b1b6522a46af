"""Writes rows as an .xlsx file for review: text stays text, and an answer has a drop-down of choices."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hardwon.errors import InputError, some
from hardwon.tables.fields import Fields
from hardwon.tables.merge import REASON, Data
from hardwon.tables.respelling import DIGITS_KEPT, LONGEST_CELL, cut_to_fit
from hardwon.text.json_schema import text_of

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_MESSAGE = 1_048_575, 16_384, 255
_NARROWEST, _WIDEST, _ROWS_MEASURED = 12, 70, 200
_CHOICES = "_choices"
# A property of the document, which Excel and LibreOffice keep when they save it.
_STAMP = "Hardwon export"
_PLAIN_CHOICE = re.compile(r"(?!(?i:true|false)\Z)[^\W\d][\w &/.-]*(?<! )")


def to_workbook(fields: Fields, rows: Sequence[Data], as_of: int) -> tuple[bytes, list[str]]:
    """The file, and notices of what did not fit."""
    named = [*fields.table.key, *(name for row in rows for name in row), *fields.answers]
    columns = [*(name for name in dict.fromkeys(named) if name != REASON), REASON]
    if len(rows) > _MOST_ROWS or len(columns) > _MOST_COLUMNS:
        raise InputError(
            f"A sheet holds {_MOST_ROWS:,} rows of {_MOST_COLUMNS:,} columns, and this is {len(rows):,} of"
            f" {len(columns):,}. Export a .csv, or fewer rows with --where."
        )
    writer = _Writer(fields, columns)
    return writer.write(rows, as_of), writer.notices()


def stamp_of(path: Path, table: str) -> int | None:
    """The change as of which this table was exported to this file, if the file says."""
    try:
        with zipfile.ZipFile(path) as archive:
            name = "docProps/custom.xml" if path.suffix.lower() != ".ods" else "meta.xml"
            with archive.open(name) as part:
                properties = part.read(2**20).decode(errors="replace")
    except (zipfile.BadZipFile, KeyError, OSError, RuntimeError, zlib.error):
        return None
    found = re.search(rf">{re.escape(table)} as of change ([0-9]{{1,18}})<", properties)
    return int(found[1]) if found else None


class _Writer:
    def __init__(self, fields: Fields, columns: list[str]) -> None:
        from xlsxwriter import Workbook

        self._fields, self._columns, self._file = fields, columns, io.BytesIO()
        self._book = Workbook(self._file, {"constant_memory": True})
        # The format "@" also keeps what she types as text.
        self._text = self._book.add_format({"num_format": "@", "valign": "top", "text_wrap": True})
        self._general = self._book.add_format({"valign": "top"})
        self._cut: list[str] = []

    def write(self, rows: Sequence[Data], as_of: int) -> bytes:
        table = self._fields.table.name
        self._book.set_custom_property(_STAMP, f"{table} as of change {as_of}")
        # Excel keeps the name "History" for itself.
        sheet = self._book.add_worksheet(table[:31] if table.lower() not in ("history", _CHOICES) else "rows")
        heading = {"bold": True, "num_format": "@", "bottom": 1}
        usual = self._book.add_format(heading | {"bg_color": "#EEEEEE"})
        hers = self._book.add_format(heading | {"bg_color": "#FFF2CC"})
        for column, name in enumerate(self._columns):
            values = [row[name] for row in rows[:_ROWS_MEASURED] if row.get(name) is not None]
            longest = max(len(text_of(value)) for value in (name, *values))
            width = _WIDEST // 2 if name == REASON else min(max(longest + 4, _NARROWEST), _WIDEST)
            is_text = not values or any(_is_text(value) for value in values)
            sheet.set_column(column, column, width, self._text if is_text else self._general)
            self._write_text(
                sheet, 0, column, name, hers if name in (*self._fields.answers, REASON) else usual
            )
        for number, row in enumerate(rows, start=1):
            for column, name in enumerate(self._columns):
                self._write_value(sheet, number, column, row.get(name))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), len(self._columns) - 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        self._offer_choices(sheet, max(len(rows), 1))
        self._book.close()
        return self._file.getvalue()

    def notices(self) -> list[str]:
        if not self._cut:
            return []
        return [
            f"A cell holds {LONGEST_CELL:,} characters, so these are cut: {some(self._cut)}."
            " An import keeps the whole text, unless you edit them."
        ]

    def _write_value(self, sheet: Any, row: int, column: int, value: Any) -> None:
        if value is None or value == "":
            return
        if _is_text(value):
            self._write_text(sheet, row, column, text_of(value), self._text)
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value, self._general)
        else:
            sheet.write_number(row, column, value, self._general)

    def _write_text(self, sheet: Any, row: int, column: int, text: str, style: Any) -> None:
        if len(text) > LONGEST_CELL // 2 and (shorter := cut_to_fit(text)) != text:
            text = shorter
            self._cut.append(f"{self._columns[column]} in row {row + 1}")
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for markup of its own. In pieces it is escaped.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
        else:
            sheet.write_string(row, column, text, style)

    def _offer_choices(self, sheet: Any, last_row: int) -> None:
        offered = self._fields.list_choices | self._fields.choices
        listed: list[list[Any]] = []
        for column, name in enumerate(self._columns):
            if not (values := offered.get(name)):
                continue
            names = ", ".join(map(text_of, values))
            is_plain = all(isinstance(one, str) and _PLAIN_CHOICE.fullmatch(one) for one in values)
            source: Any = values
            # A list within the rule is short, and has no way to escape a comma.
            if not is_plain or len(names) > _LONGEST_MESSAGE:
                start = sum(map(len, listed)) + 1
                source = f"={_CHOICES}!$A${start}:$A${start + len(values) - 1}"
                listed.append(values)
            rule = {"validate": "list", "source": source}
            if name in self._fields.choices:
                rule["error_message"] = "Choose one from the list."
            else:
                rule |= {"show_error": False, "input_message": "Choose one, or type several with commas."}
            sheet.data_validation(1, column, last_row, column, rule)
        if listed:
            hidden = self._book.add_worksheet(_CHOICES)
            hidden.hide()
            for row, value in enumerate(one for values in listed for one in values):
                self._write_value(hidden, row, 0, value)


def _is_text(value: object) -> bool:
    """Also what a sheet has no type for, and a whole number that it would round."""
    if isinstance(value, int):
        return len(str(abs(value))) > DIGITS_KEPT
    return not isinstance(value, float)
