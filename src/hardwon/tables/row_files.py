"""Reads the rows of a CSV, JSON or JSONL file as people save it, and says where each row came from."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.errors import InputError, some
from hardwon.tables.csv_cells import to_csv, unescape
from hardwon.tables.csv_header import NO_DELIMITER, Header, find_header, fold
from hardwon.text.reading import MAX_FILE_BYTES, parse_json, read_text

__all__ = ["RowFile", "read_rows", "to_csv"]

_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
# Rows pasted from a chat come wrapped in one.
_CODE_FENCE = re.compile(r"\s*```\w*\n(.*\n)```\s*", re.DOTALL)
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum):?", re.IGNORECASE)


@dataclass(frozen=True)
class RowFile:
    rows: list[dict[str, Any]]
    places: Sequence[str]
    """For each row, "line 7" (where it starts), or "row 7" in a JSON array."""
    is_text: bool
    """Whether the format has no types, so that every value is a string."""
    notices: list[str]
    """Sentences on what was skipped or assumed. Each names the file."""


def read_rows(
    path: Path, *, fields: Collection[str] = (), required: Collection[str] = (), label: str | None = None
) -> RowFile:
    """The file's rows. CSV headers take the spelling of `fields`, and must include `required`."""
    label = label or str(path)
    suffix = path.suffix.lower()
    if suffix in _SPREADSHEETS:
        raise InputError(f'{label} is a spreadsheet. Save the sheet as "CSV UTF-8" and use that file.')
    if suffix not in (".csv", ".tsv", ".json", ".jsonl", ".ndjson"):
        raise InputError(f"{label}: rows are read from files named .csv, .tsv, .json, .jsonl or .ndjson.")
    text = read_text(path, label)
    if fenced := _CODE_FENCE.fullmatch(text):
        text = "\n" * text.count("\n", 0, fenced.start(1)) + fenced[1]
    if suffix in (".csv", ".tsv"):
        return _csv_rows(text, label, fields, required)
    # An array of rows is no JSONL, whatever the file is called.
    if suffix == ".json" or re.match(r"\s*\[\s*\{", text):
        value = parse_json(text, label)
        values = value if isinstance(value, list) else [value]
        return _json_rows(values, [f"row {number}" for number in range(1, len(values) + 1)], label)
    # Not splitlines(), which also breaks at characters that JSON allows inside a string.
    lines = {number: line for number, line in enumerate(text.split("\n"), start=1) if line.strip()}
    values = [parse_json(line, label, first_line=number) for number, line in lines.items()]
    return _json_rows(values, [f"line {number}" for number in lines], label)


def _json_rows(values: list[Any], places: list[str], label: str) -> RowFile:
    for value, place in zip(values, places, strict=True):
        if not isinstance(value, dict):
            kind = "an array" if isinstance(value, list) else "a single value"
            raise InputError(f'{label}, {place}: a row must be an object such as {{"id": 1}}, not {kind}.')
    return RowFile(values, places, is_text=False, notices=[])


def _csv_rows(text: str, label: str, fields: Collection[str], required: Collection[str]) -> RowFile:
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = io.StringIO(text)
    header = find_header(lines, fields, required)
    if header is None:
        return RowFile([], [], is_text=True, notices=[])
    names = _column_names(header, label, fields, required)
    width, named, escaped = len(names), all(names), "'" in text
    rows: list[dict[str, Any]] = []
    places: list[str] = []
    short: list[int] = []
    repeats: list[int] = []
    unnamed: dict[int, int] = {}

    lines.seek(0)
    above = header.record.line - 1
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
            rows.append(row)
            places.append(f"line {line}")
    except csv.Error:
        raise InputError(
            f"{label}, line {next_line}: a cell opens with a double quote but does not end with one. "
            'Close it, and write a quote inside the cell as "".'
        ) from None

    notices = [
        f'{label}, line {title.line}: skipped "{" ".join(title.filled)[:60]}", which is above the header.'
        for title in header.titles
    ]
    notices += [
        f"{label}: skipped column {column}, which has no name but has a value on line {line}."
        for column, line in unnamed.items()
    ]
    if short:
        notices.append(f"{label}, line {some(short)}: fewer cells than the header; the rest are left empty.")
    if repeats:
        notices.append(f"{label}, line {some(repeats)}: skipped a repeat of the header.")
    if len(rows) > 1 and _TOTAL.fullmatch(first := next(iter(rows[-1].values()), "").strip()):
        notices.append(
            f'{label}, {places[-1]}: "{first}" is read as a row. If it sums the others, remove it.'
        )
    if header.delimiter == NO_DELIMITER and '"' not in text and any(mark in text for mark in ",;\t"):
        notices.append(f"{label}: the header has one column, so each line is read whole, as one cell.")
    return RowFile(rows, places, is_text=True, notices=notices)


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
