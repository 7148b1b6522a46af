"""The sheets of an .xls file."""

import io
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

import xlrd

from hardwon.tables.sheets.cells import Row, Sheet, as_text
from hardwon.text.archives import locked


def sheets(data: bytes, label: str) -> list[Sheet]:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise locked(label) from None
        raise
    return [Sheet(sheet.name, bool(sheet.visibility), partial(_rows, sheet)) for sheet in book.sheets()]


def _rows(sheet: Any) -> Iterator[Row]:
    merged: dict[int, dict[int, int]] = defaultdict(dict)
    for top, bottom, left, _ in sheet.merged_cells:
        merged[top][left] = bottom
    for index in range(sheet.nrows):
        yield Row(index + 1, [_text(sheet.book, cell) for cell in sheet.row(index)], merged.get(index, {}))


def _text(book: Any, cell: Any) -> str:
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return as_text(bool(cell.value))
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code[cell.value])
    if cell.ctype not in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return as_text(cell.value)
    number_format = book.format_map[book.xf_list[cell.xf_index].format_key].format_str or ""
    if cell.ctype == xlrd.XL_CELL_NUMBER:
        return as_text(cell.value, number_format)
    if cell.value < 1 or "[h" in number_format.lower():
        return as_text(timedelta(days=cell.value))
    return as_text(xlrd.xldate_as_datetime(cell.value, book.datemode))
