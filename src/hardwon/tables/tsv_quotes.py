"""Whether the double quotes in a tab-separated file wrap its cells or are part of their text.

Spreadsheets write such files with CSV's quoting, and databases and scripts with none.
"""

import csv
import re
from collections.abc import Callable, Iterator

from hardwon.errors import InputError
from hardwon.tables.csv_header import Header

_WRAPPED = re.compile(r'"((?:[^"]|"")*+)"')
_NEEDS_WRAPPING = re.compile(r'[",;|]|^\s|\s$|^$')


def quoting_of(lines: Callable[[], Iterator[str]], header: Header, label: str) -> tuple[bool, list[str]]:
    """Whether quotes wrap cells, and a notice if it could be either. `lines` start at the header."""
    width, start = len(header.record.cells), header.record.line
    if '"' in next(lines()):
        return True, []
    # The first line of each kind of cell.
    bare = needless = doubled = None
    for number, line in enumerate(lines(), start):
        cells = [cell.lstrip(" ") for cell in line.removesuffix("\n").split("\t")]
        if line.strip() and len(cells) != width:
            return True, _swallowed_rows(lines(), header, label)
        for cell in (cell for cell in cells if '"' in cell):
            if not (wrapped := _WRAPPED.fullmatch(cell)):
                bare = bare or number
            elif '"' in wrapped[1]:
                doubled = doubled or number
            elif not _NEEDS_WRAPPING.search(wrapped[1]):
                needless = needless or number
    if not bare:
        doubt = (
            f"{label}, line {needless}: the double quotes around a cell could be part of its text."
            ' They are left out. To keep them, write the cell as """text""".'
        )
        return True, [doubt] if needless and not doubled else []
    if not (span := next(_cells_over_lines(lines(), header), None)):
        return False, []
    doubt = f"{label}, lines {span[0]} to {span[1]} could be rows whose text has double quotes, or one cell."
    if doubled:
        raise InputError(f"{doubt} Save the file as CSV or as a spreadsheet.")
    return False, [f"{doubt} They are read as rows."]


def _swallowed_rows(lines: Iterator[str], header: Header, label: str) -> list[str]:
    """With lines of other widths, the file is taken to have quoting, but no row may vanish by that."""
    for first, last, text in _cells_over_lines(lines, header):
        if any("\t" in line for line in text.split("\n")[1:]):
            return [
                f"{label}, lines {first} to {last} could be rows whose text has double quotes, or one quoted"
                " cell. They are read as one cell, since other lines of the file are not whole rows."
            ]
    return []


def _cells_over_lines(lines: Iterator[str], header: Header) -> Iterator[tuple[int, int, str]]:
    """Each row that quoting would spread over several lines: the first, the last, and the row's text."""
    reader = csv.reader(lines, delimiter="\t", skipinitialspace=True, strict=True)
    first = header.record.line
    try:
        for cells in reader:
            last = header.record.line + reader.line_num - 1
            if last > first:
                yield first, last, " ".join(cells)
            first = last + 1
    except csv.Error:
        return
