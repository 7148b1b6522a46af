"""Finds a header row, and a CSV file's delimiter, from the names expected and the shape of the first rows."""

import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import TextIO

DELIMITERS = ",;\t|"
# Decoded text holds no NUL, so with this delimiter every row is one cell.
NO_DELIMITER = "\0"

ROWS_SEARCHED = 50
_SEP_LINE = re.compile(rf'"?sep=([{DELIMITERS}])"?[,;\t ]*$', re.IGNORECASE)


@dataclass(frozen=True)
class Record:
    """A row that is not blank, with its first and last physical line."""

    cells: list[str]
    line: int
    last_line: int

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]


@dataclass(frozen=True)
class Header:
    delimiter: str
    record: Record
    titles: list[Record]


def fold(name: str) -> str:
    """The form in which a header is compared with a field's name."""
    return name.strip().casefold()


def find_header(lines: TextIO, fields: Collection[str], required: Collection[str]) -> Header | None:
    """The reading that best explains the top of the file, or None if the file holds no cells."""
    known, needed = {fold(name) for name in (*fields, *required)}, {fold(name) for name in required}
    stated = _SEP_LINE.match(lines.readline())
    readings = []
    for delimiter in stated[1] if stated else DELIMITERS:
        records = list(islice(_records(lines, delimiter, skip=1 if stated else 0), ROWS_SEARCHED))
        if not records:
            return None
        index = _header_index(records, known, needed)
        record, below = records[index], records[index + 1 :]
        names, width = {fold(cell) for cell in record.filled}, len(record.cells)
        aligned = sum(len(row.cells) == width for row in below) / len(below) if below else not index
        score = (needed <= names, len(known & names), width > 1, aligned, -index, width)
        readings.append((score, Header(delimiter if width > 1 else NO_DELIMITER, record, records[:index])))
    return max(readings, key=lambda reading: reading[0])[1]


def header_of_sheet(top: list[Record], fields: Collection[str], required: Collection[str]) -> Header:
    known, needed = {fold(name) for name in (*fields, *required)}, {fold(name) for name in required}
    # As the sheet would be if it were saved as CSV: from its first column in use, and all rows as wide.
    left = min(next(at for at, cell in enumerate(row.cells) if cell.strip()) for row in top)
    width = max(len(row.cells) for row in top)
    even = [replace(row, cells=(row.cells + [""] * width)[left:width]) for row in top]
    index = _header_index(even, known, needed)
    return Header(NO_DELIMITER, top[index], top[:index])


def _records(lines: TextIO, delimiter: str, skip: int) -> Iterator[Record]:
    lines.seek(0)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if line > skip and "".join(cells).strip():
            yield Record(cells, line, reader.line_num)
        line = reader.line_num + 1


def _header_index(records: list[Record], known: set[str], needed: set[str]) -> int:
    names = [{fold(cell) for cell in record.filled} for record in records]
    named = max(range(len(records)), key=lambda i: (needed <= names[i], len(known & names[i])))
    matches = known & names[named]
    # One cell of data may happen to equal a field's name, so a lone match must not push aside a full row.
    widest = all(len(above) < len(names[named]) for above in names[:named])
    if len(matches) > 1 or (matches and (widest or (needed and needed <= matches))):
        return named
    return _first_row_of_table(records)


def _first_row_of_table(records: list[Record]) -> int:
    """With no name to go by, a title is a lone first cell, or narrower rows set off by a blank one."""
    widest = 0
    for index, (above, record) in enumerate(pairwise(records[:-1]), start=1):
        widest = max(widest, len(above.filled))
        lone = widest == 1 and bool(records[0].cells[0].strip())
        set_off = record.line > above.last_line + 1
        heads_table = all(len(row.cells) == len(record.cells) for row in records[index + 1 : index + 6])
        # A single row of several cells is the header, even with a blank row under it.
        if len(record.filled) > widest and heads_table and (lone or (set_off and index > 1)):
            return index
    return 0
