"""Reads the rows of a sheet, or of a CSV, JSON or JSONL file, as people save it, each with its place."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from hardwon.errors import InputError, some
from hardwon.ledger.disk import digest
from hardwon.tables.csv_cells import to_csv
from hardwon.tables.csv_header import ROWS_SEARCHED, Record, header_of_sheet
from hardwon.tables.csv_rows import csv_stream, lines_of
from hardwon.tables.grid import Columns, Grid, MissingColumnError
from hardwon.tables.row_stream import PlacedRow, RowStream, numbered
from hardwon.tables.sheets.workbook import sheets_of
from hardwon.text.archives import COMPOUND_FILE, ZIP
from hardwon.text.reading import as_utf8, parse_json, read_bytes

__all__ = [
    "ROW_SUFFIXES",
    "SHEET_SUFFIXES",
    "RowFile",
    "read_rows",
    "stream_rows",
    "stream_unnamed",
    "to_csv",
]

SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
ROW_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", *SHEET_SUFFIXES)
# Rows pasted from a chat come wrapped in one.
_CODE_FENCE = re.compile(rb"\s*```\w*\n(.*\n)```\s*", re.DOTALL)


@dataclass(frozen=True)
class RowFile:
    """A whole `RowStream`, in memory."""

    rows: list[dict[str, Any]]
    places: Sequence[str]
    """For each row, "line 7" (where it starts), or "row 7" in a sheet or a JSON array."""
    is_text: bool
    notices: list[str]


def read_rows(
    path: Path,
    *,
    fields: Collection[str] = (),
    required: Collection[str] = (),
    label: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> RowFile:
    columns = Columns(fields, required)
    stream = stream_rows(path, columns, label or str(path), sheet=sheet, encoding=encoding)
    rows, places = [], []
    for place, row in stream.rows:
        rows.append(row)
        places.append(place)
    return RowFile(rows, places, stream.is_text, stream.notices)


def stream_rows(
    path: Path, columns: Columns, label: str, *, sheet: str | None = None, encoding: str | None = None
) -> RowStream:
    suffix = path.suffix.lower()
    if suffix in (".xlsb", ".numbers"):
        raise InputError(f"{label}: {suffix} files are not read. Save it as .xlsx, and use that file.")
    if suffix not in ROW_SUFFIXES:
        raise InputError(f"{label}: rows are read from files named {', '.join(ROW_SUFFIXES)}.")
    return _stream(read_bytes(path, label), suffix, columns, label, sheet, encoding)


def stream_unnamed(
    data: bytes, columns: Columns, label: str, *, sheet: str | None = None, encoding: str | None = None
) -> RowStream:
    """For what has no file name to tell its format, such as standard input."""
    suffix = ".xlsx" if data.startswith((ZIP, COMPOUND_FILE)) else ""
    return _stream(data, suffix, columns, label, sheet, encoding)


def _stream(
    data: bytes, suffix: str, columns: Columns, label: str, sheet: str | None, encoding: str | None
) -> RowStream:
    if suffix in SHEET_SUFFIXES and (data.startswith((ZIP, COMPOUND_FILE)) or b"\0" in data[:2] or not data):
        return _sheet_stream(data, label, columns, sheet)
    if sheet is not None:
        raise InputError(f'{label} is not a workbook, so it has no sheet "{sheet}".')
    data, notices = as_utf8(data, label, encoding)
    stream = _text_stream(data, suffix, label, columns)
    stream.notices[:0] = notices
    return replace(stream, version=stream.version and repr((stream.version, notices)))


def _text_stream(data: bytes, suffix: str, label: str, columns: Columns) -> RowStream:
    if fenced := _CODE_FENCE.fullmatch(data):
        data = b"\n" * data.count(b"\n", 0, fenced.start(1)) + fenced[1]
    suffix = suffix or _suffix_for(data)
    # Many programs give a spreadsheet's name to a CSV file or to a web page.
    if suffix in SHEET_SUFFIXES and re.match(rb"\s*<", data):
        raise InputError(f"{label} is a web page or XML, not a workbook. Open it, and save it as .xlsx.")
    if suffix in (".csv", ".tsv", *SHEET_SUFFIXES):
        return csv_stream(data, label, columns)
    # An array of rows is no JSONL, whatever the file is called.
    is_one_value = suffix == ".json" or re.match(rb"\s*\[\s*\{", data)
    values = _json_values(data, label) if is_one_value else _jsonl_values(data, label)
    return RowStream(_objects(values, label), version=digest(data))


def _suffix_for(data: bytes) -> str:
    if re.match(rb"\s*\{.*\} *\n\s*\{", data):
        return ".jsonl"
    return ".json" if re.match(rb"\s*(\{|\[\s*[{\]])", data) else ".csv"


def _sheet_stream(data: bytes, label: str, columns: Columns, sheet: str | None) -> RowStream:
    """Of the first sheet that has the required columns, since a cover or a summary often comes before it."""
    sheets, faults = sheets_of(data, label, sheet), []
    for name, records in sheets.items():
        try:
            stream = _records_stream(records, label, columns)
        except MissingColumnError as error:
            faults.append(error)
            continue
        if others := [f'"{other}"' for other in sheets if other != name]:
            stream.notices.insert(0, f'{label}: read the sheet "{name}", and not {some(others)}.')
        return replace(stream, version=repr((digest(data), name, others, stream.version)))
    if faults:
        raise faults[0]
    return RowStream(iter(()), is_text=True)


def _records_stream(records: Iterator[Record], label: str, columns: Columns) -> RowStream:
    top = list(islice(records, ROWS_SEARCHED))
    header = header_of_sheet(top, columns.fields, columns.required)
    grid = Grid(header, columns, label, "row")
    below = chain(top[len(header.titles) + 1 :], records)
    rows = grid.rows((one.line, one.cells + [""] * (len(grid.names) - len(one.cells))) for one in below)
    return RowStream(rows, True, grid.notices, repr((header.record.line, grid.names)))


def _json_values(data: bytes, label: str) -> Iterator[tuple[str, Any]]:
    value = parse_json(data.decode(), label)
    yield from numbered(value if isinstance(value, list) else [value])


def _jsonl_values(data: bytes, label: str) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines_of(data), start=1):
        if line.strip():
            yield f"line {number}", parse_json(line.removesuffix("\n"), label, first_line=number)


def _objects(values: Iterable[tuple[str, Any]], label: str) -> Iterator[PlacedRow]:
    for place, value in values:
        if not isinstance(value, dict):
            kind = "an array" if isinstance(value, list) else "a single value"
            raise InputError(f'{label}, {place}: a row must be an object such as {{"id": 1}}, not {kind}.')
        yield place, value
