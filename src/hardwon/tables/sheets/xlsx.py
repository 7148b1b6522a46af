"""The sheets of an .xlsx file."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

import openpyxl
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.escape import unescape

from hardwon.errors import InputError
from hardwon.tables.sheets.cells import Row, Sheet, as_text

_MERGED = re.compile(rb"mergeCell ref=[\"']([A-Z]+\d+):[A-Z]+(\d+)")
# A formula that gave empty text has the type "str". One with no type and no value was never worked out.
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?: s="\d+"| t="n")*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_BLOCK_BYTES, _OVERLAP_BYTES = 2**20, 2**14

# It warns of each feature that it would lose in saving, and nothing is saved here.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


def sheets(data: bytes, label: str) -> list[Sheet]:
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    return [
        Sheet(sheet.title, sheet.sheet_state != "visible", partial(_rows, sheet, label))
        for sheet in book.worksheets
    ]


def _rows(sheet: Any, label: str) -> Iterator[Row]:
    merged: dict[int, dict[int, int]] = defaultdict(dict)
    for block in _blocks(sheet):
        for first, last_row in _MERGED.findall(block):
            row, column = coordinate_to_tuple(first.decode())
            merged[row][column - 1] = int(last_row)
        if b"<f" in block and (formula := _UNCALCULATED.search(block)):
            raise InputError(
                f"{label}, cell {formula[1].decode()}: the file has a formula but not its result."
                " Open it in a spreadsheet program and save it."
            )
    # Some programs state a wrong size, and the rows past it would be lost.
    sheet.reset_dimensions()
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        yield Row(number, [_text(cell) for cell in cells], merged.get(number, {}))


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if not isinstance(value, str):
        return as_text(value, cell.number_format)
    if "_x" in value:
        value = unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return as_text(value)


def _blocks(sheet: Any) -> Iterator[bytes]:
    """The sheet's XML, for the two things that openpyxl does not tell of a sheet that it streams."""
    with sheet._get_source() as xml:
        block = b""
        while more := xml.read(_BLOCK_BYTES):
            block = block[-_OVERLAP_BYTES:] + more
            yield block
