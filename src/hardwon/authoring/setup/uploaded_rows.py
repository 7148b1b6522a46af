"""The rows of an upload or a paste, before anything is known of what their columns mean."""

import csv
import io
from collections.abc import Collection
from contextlib import suppress

from hardwon.errors import InputError
from hardwon.tables.csv_header import fold
from hardwon.tables.grid import Columns
from hardwon.tables.row_files import SHEET_SUFFIXES, RowFile, read_rows, stream_unnamed
from hardwon.tables.sheets.workbook import sheets_of
from hardwon.tables.uploads import uploaded
from hardwon.text.archives import COMPOUND_FILE, ZIP

PASTED = "Pasted text"


def likeliest_sheet(
    name: str, content: bytes, expected: Collection[str]
) -> tuple[list[str], str | None, RowFile]:
    """A file's sheets, if it has any, and the one that seems to hold the items, with its rows.

    That has the most of the expected columns, or else the most rows: a cover or a summary often comes first.
    """
    is_workbook = name.lower().endswith(SHEET_SUFFIXES) and content.startswith((ZIP, COMPOUND_FILE))
    sheets = list(sheets_of(content, name, None)) if is_workbook else []
    found: dict[str, RowFile] = {}
    for sheet in sheets if len(sheets) > 1 else ():
        with suppress(InputError):
            found[sheet] = rows_of_file(name, content, expected, sheet)
    if not found:
        return sheets, next(iter(sheets), None), rows_of_file(name, content, expected)
    best = max(found, key=lambda one: (len(found[one].rows[0].keys() & expected), len(found[one].rows)))
    return sheets, best, found[best]


def rows_of_file(name: str, content: bytes, expected: Collection[str], sheet: str | None = None) -> RowFile:
    """The `expected` names help to find a header that has a title above it."""
    with uploaded(name, content) as path:
        return _with_rows(read_rows(path, fields=expected, label=name, sheet=sheet), name)


def has_header(text: str, expected: Collection[str]) -> bool:
    """Whether a paste is JSON, or has one of the names in its first line."""
    first = text.strip().partition("\n")[0]
    cells = first.replace(";", "\t").replace(",", "\t").split("\t")
    names = {fold(cell.strip('"')) for cell in cells}
    return first.startswith(('{"', "[{")) or first == "[" or not names.isdisjoint(map(fold, expected))


def rows_of_paste(text: str, expected: Collection[str], *, with_header: bool) -> RowFile:
    """With no header, a line is an item, and only tabs divide it, as in cells copied from a spreadsheet."""
    if with_header:
        stream = stream_unnamed(text.encode(errors="replace"), Columns(expected), PASTED)
        placed = list(stream.rows)
        read = RowFile([row for _, row in placed], [at for at, _ in placed], stream.is_text, stream.notices)
        return _with_rows(read, PASTED)
    lines = [(number, cells) for number, cells in enumerate(_cells(text), start=1) if "".join(cells).strip()]
    names = [f"Column {number + 1}" for number in range(max((len(cells) for _, cells in lines), default=0))]
    rows = [dict.fromkeys(names, "") | dict(zip(names, cells, strict=False)) for _, cells in lines]
    return _with_rows(RowFile(rows, [f"line {number}" for number, _ in lines], True, []), PASTED)


def _cells(text: str) -> list[list[str]]:
    """A spreadsheet quotes a cell that has line breaks. Any other quote is part of its text."""
    plain = [line.split("\t") for line in text.replace("\r\n", "\n").split("\n")]
    try:
        quoted = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))
    except csv.Error:
        return plain
    return quoted if any("\n" in cell for cells in quoted for cell in cells) else plain


def _with_rows(read: RowFile, label: str) -> RowFile:
    if not read.rows:
        raise InputError(f"{label} has no rows under its header.")
    return read
