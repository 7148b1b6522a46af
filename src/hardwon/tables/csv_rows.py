"""The rows of a CSV or TSV file."""

import csv
import io
import re
from collections.abc import Iterator
from typing import TextIO

from hardwon.errors import InputError, some
from hardwon.ledger.disk import digest
from hardwon.tables.csv_cells import unescape
from hardwon.tables.csv_header import NO_DELIMITER, Header, find_header
from hardwon.tables.grid import Columns, Grid
from hardwon.tables.row_stream import RowStream
from hardwon.tables.tsv_quotes import quoting_of
from hardwon.text.reading import MAX_FILE_BYTES
from hardwon.text.wording import counted


def lines_of(data: bytes, skip: int = 0) -> TextIO:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="\n")
    for _ in range(skip):
        lines.readline()
    return lines


def csv_stream(data: bytes, label: str, columns: Columns) -> RowStream:
    csv.field_size_limit(MAX_FILE_BYTES)
    header = find_header(lines_of(data), columns.fields, columns.required)
    if header is None:
        return RowStream(iter(()), is_text=True)
    grid, has_quoting = Grid(header, columns, label, "line"), True
    if header.delimiter == "\t" and b'"' in data:
        has_quoting, doubts = quoting_of(lambda: lines_of(data, header.record.line - 1), header, label)
        grid.notices += doubts
    # The same bytes give other rows where other fields lead to another header, or another spelling of it.
    version = repr((digest(data), header.delimiter, header.record.line, grid.names))
    records = _records(data, label, header, grid, has_quoting)
    return RowStream(grid.rows(records), True, grid.notices, version)


def _records(
    data: bytes, label: str, header: Header, grid: Grid, has_quoting: bool
) -> Iterator[tuple[int, list[str]]]:
    width, escaped, above = len(grid.names), b"'" in data, header.record.line - 1
    short: list[int] = []
    reader = csv.reader(
        lines_of(data, above),
        delimiter=header.delimiter,
        quoting=csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    next_line = header.record.line
    try:
        next(reader)
        next_line = above + reader.line_num + 1
        for cells in reader:
            line, next_line = next_line, above + reader.line_num + 1
            if not (cells and (cells[0].strip() or "".join(cells).strip())):
                continue
            if len(cells) < width:
                if any(grid.names[len(cells) :]):
                    short.append(line)
                cells += [""] * (width - len(cells))
            elif len(cells) > width and "".join(cells[width:]).strip():
                raise InputError(
                    f"{label}, line {line}: {counted(len(cells), 'cell')}, but the header on line"
                    f" {header.record.line} has {width}."
                    f" Put double quotes around a cell that holds {header.delimiter!r}."
                )
            if escaped and cells != header.record.cells:
                cells = [unescape(cell) if cell[:1] == "'" else cell for cell in cells]
            yield line, cells
    except csv.Error:
        raise InputError(
            f"{label}, line {next_line}: a cell opens with a double quote but does not end with one. "
            'Close it, and write a quote inside the cell as "".'
        ) from None

    if short:
        grid.notices.append(
            f"{label}, line {some(short)}: fewer cells than the header; the rest are left empty."
        )
    if header.delimiter == NO_DELIMITER and b'"' not in data and re.search(rb"[,;\t]", data):
        grid.notices.append(f"{label}: the header has one column, so each line is read whole, as one cell.")
