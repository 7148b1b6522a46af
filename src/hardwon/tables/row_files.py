"""Reads the rows of a CSV, JSON or JSONL file as people save it, and says where each row came from."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from hardwon.errors import InputError, some
from hardwon.ledger.disk import digest
from hardwon.tables.csv_cells import to_csv, unescape
from hardwon.tables.csv_header import NO_DELIMITER, Header, find_header, fold
from hardwon.tables.row_stream import PlacedRow, RowStream, numbered
from hardwon.text.reading import MAX_FILE_BYTES, parse_json, read_utf8

__all__ = ["RowFile", "read_rows", "stream_rows", "to_csv"]

_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
# Rows pasted from a chat come wrapped in one.
_CODE_FENCE = re.compile(rb"\s*```\w*\n(.*\n)```\s*", re.DOTALL)
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum):?", re.IGNORECASE)


@dataclass(frozen=True)
class RowFile:
    """A whole `RowStream`, in memory."""

    rows: list[dict[str, Any]]
    places: Sequence[str]
    """For each row, "line 7" (where it starts), or "row 7" in a JSON array."""
    is_text: bool
    notices: list[str]


def read_rows(
    path: Path, *, fields: Collection[str] = (), required: Collection[str] = (), label: str | None = None
) -> RowFile:
    stream = stream_rows(path, fields=fields, required=required, label=label)
    rows, places = [], []
    for place, row in stream.rows:
        rows.append(row)
        places.append(place)
    return RowFile(rows, places, stream.is_text, stream.notices)


def stream_rows(
    path: Path, *, fields: Collection[str] = (), required: Collection[str] = (), label: str | None = None
) -> RowStream:
    """The file's rows. CSV headers take the spelling of `fields`, and must include `required`."""
    label = label or str(path)
    suffix = path.suffix.lower()
    if suffix in _SPREADSHEETS:
        raise InputError(f'{label} is a spreadsheet. Save the sheet as "CSV UTF-8" and use that file.')
    if suffix not in (".csv", ".tsv", ".json", ".jsonl", ".ndjson"):
        raise InputError(f"{label}: rows are read from files named .csv, .tsv, .json, .jsonl or .ndjson.")
    data = read_utf8(path, label)
    if fenced := _CODE_FENCE.fullmatch(data):
        data = b"\n" * data.count(b"\n", 0, fenced.start(1)) + fenced[1]
    if suffix in (".csv", ".tsv"):
        return _csv_stream(data, label, fields, required)
    # An array of rows is no JSONL, whatever the file is called.
    is_one_value = suffix == ".json" or re.match(rb"\s*\[\s*\{", data)
    values = _json_values(data, label) if is_one_value else _jsonl_values(data, label)
    return RowStream(_objects(values, label), version=digest(data))


def _lines(data: bytes) -> TextIO:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="\n")


def _json_values(data: bytes, label: str) -> Iterator[tuple[str, Any]]:
    value = parse_json(data.decode(), label)
    yield from numbered(value if isinstance(value, list) else [value])


def _jsonl_values(data: bytes, label: str) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(_lines(data), start=1):
        if line.strip():
            yield f"line {number}", parse_json(line.removesuffix("\n"), label, first_line=number)


def _objects(values: Iterable[tuple[str, Any]], label: str) -> Iterator[PlacedRow]:
    for place, value in values:
        if not isinstance(value, dict):
            kind = "an array" if isinstance(value, list) else "a single value"
            raise InputError(f'{label}, {place}: a row must be an object such as {{"id": 1}}, not {kind}.')
        yield place, value


def _csv_stream(data: bytes, label: str, fields: Collection[str], required: Collection[str]) -> RowStream:
    csv.field_size_limit(MAX_FILE_BYTES)
    header = find_header(_lines(data), fields, required)
    if header is None:
        return RowStream(iter(()), is_text=True)
    names = _column_names(header, label, fields, required)
    notices = [
        f'{label}, line {title.line}: skipped "{" ".join(title.filled)[:60]}", which is above the header.'
        for title in header.titles
    ]
    # The same bytes give other rows where other `fields` lead to another header, or another spelling of it.
    version = repr((digest(data), header.delimiter, header.record.line, names))
    return RowStream(_csv_rows(data, label, header, names, notices), True, notices, version)


def _csv_rows(
    data: bytes, label: str, header: Header, names: list[str], notices: list[str]
) -> Iterator[PlacedRow]:
    """After the last row, it adds to `notices`."""
    width, named, escaped = len(names), all(names), b"'" in data
    count, place = 0, ""
    row: dict[str, str] = {}
    short: list[int] = []
    repeats: list[int] = []
    unnamed: dict[int, int] = {}

    lines, above = _lines(data), header.record.line - 1
    for _ in range(above):
        lines.readline()
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    next_line = header.record.line
    try:
        heading = next(reader)
        next_line = above + reader.line_num + 1
        for cells in reader:
            line, next_line = next_line, above + reader.line_num + 1
            if not (cells and (cells[0].strip() or "".join(cells).strip())):
                continue
            if cells == heading and width > 1:
                repeats.append(line)
                continue
            if len(cells) < width:
                if any(names[len(cells) :]):
                    short.append(line)
                cells += [""] * (width - len(cells))
            elif len(cells) > width and "".join(cells[width:]).strip():
                raise InputError(
                    f"{label}, line {line}: {len(cells)} cells, but the header on line {header.record.line} "
                    f"has {width}. Put double quotes around a cell that holds {header.delimiter!r}."
                )
            if escaped:
                cells = [unescape(cell) if cell[:1] == "'" else cell for cell in cells]
            row = dict(zip(names, cells, strict=False))
            if not named:
                del row[""]
                for column, name in enumerate(names):
                    if not name and cells[column].strip():
                        unnamed.setdefault(column + 1, line)
            count += 1
            place = f"line {line}"
            yield place, row
    except csv.Error:
        raise InputError(
            f"{label}, line {next_line}: a cell opens with a double quote but does not end with one. "
            'Close it, and write a quote inside the cell as "".'
        ) from None

    notices += [
        f"{label}: skipped column {column}, which has no name but has a value on line {line}."
        for column, line in unnamed.items()
    ]
    if short:
        notices.append(f"{label}, line {some(short)}: fewer cells than the header; the rest are left empty.")
    if repeats:
        notices.append(f"{label}, line {some(repeats)}: skipped a repeat of the header.")
    if count > 1 and _TOTAL.fullmatch(first := next(iter(row.values()), "").strip()):
        notices.append(f'{label}, {place}: "{first}" is read as a row. If it sums the others, remove it.')
    if header.delimiter == NO_DELIMITER and b'"' not in data and re.search(rb"[,;\t]", data):
        notices.append(f"{label}: the header has one column, so each line is read whole, as one cell.")


def _column_names(
    header: Header, label: str, fields: Collection[str], required: Collection[str]
) -> list[str]:
    """A name for each cell of the header, which is "" for a column that has none."""
    known = {*fields, *required}
    spelling = {fold(name): name for name in sorted(known)}
    found = [unescape(cell.strip()) for cell in header.record.cells]
    names = [name if name in known else spelling.get(fold(name), name) for name in found]
    place = f"{label}, line {header.record.line}"
    if missing := [f'"{name}"' for name in required if name not in names]:
        shown = some((f'"{name[:60]}"' for name in found if name), 20)
        raise InputError(
            f"{place}: no column is named {' or '.join(missing)}. The headers found are {shown}."
        )
    first: dict[str, int] = {}
    for column, name in enumerate(names, start=1):
        if name and first.setdefault(name, column) != column:
            raise InputError(
                f'{place}: columns {first[name]} and {column} are both named "{name}". Rename one.'
            )
    return names
