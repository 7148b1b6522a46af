"""The sheets of an .ods file, streamed: the libraries for it hold a whole file, or drop merged cells."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from defusedxml.ElementTree import iterparse

from hardwon.errors import InputError
from hardwon.tables.sheets.cells import Row, Sheet, as_text

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")
# A number that is shown as a code, such as 007 or INV-0042, and not as an amount.
_CODE = re.compile(r"[^\d.,]*0\d[\d -]*|\d+(?:-\d+)+|[^\W\d]+-\d+")
_MOST_COLUMNS, _MOST_ROWS, _MOST_SPACES = 2**14, 2**20, 1000


def sheets(archive: ZipFile, label: str) -> list[Sheet]:
    found: list[Sheet] = []
    hidden = set()
    with archive.open("content.xml") as xml:
        for _, element in iterparse(xml):
            if element.tag == f"{_STYLE}style":
                if any(part.get(f"{_TABLE}display") == "false" for part in element):
                    hidden.add(element.get(f"{_STYLE}name"))
            elif element.tag == f"{_TABLE}table-row":
                element.clear()
            elif element.tag == f"{_TABLE}table":
                name, is_hidden = (
                    element.get(f"{_TABLE}name", ""),
                    element.get(f"{_TABLE}style-name") in hidden,
                )
                found.append(Sheet(name, is_hidden, partial(_rows, archive, len(found), label)))
    return found


def _rows(archive: ZipFile, index: int, label: str) -> Iterator[Row]:
    passed, number = 0, 1
    with archive.open("content.xml") as xml:
        for _, element in iterparse(xml):
            if element.tag == f"{_TABLE}table":
                passed += 1
                if passed > index:
                    return
            elif element.tag == f"{_TABLE}table-row":
                if passed == index:
                    row, times = _row(element, number), int(element.get(f"{_TABLE}number-rows-repeated", 1))
                    if row.cells and number + times - 1 > _MOST_ROWS:
                        raise InputError(f"{label} has more than {_MOST_ROWS:,} rows.")
                    for copy in range(times if row.cells else 0):
                        yield Row(number + copy, [*row.cells], row.merged)
                    number += times
                element.clear()


def _row(element: Element, number: int) -> Row:
    row, column = Row(number, [], {}), 0
    for cell in element:
        times = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if cell.tag == f"{_TABLE}table-cell" and (text := _text(cell)):
            if column + times > _MOST_COLUMNS:
                raise ValueError(f"more than {_MOST_COLUMNS:,} columns")
            row.cells.extend([""] * (column - len(row.cells)) + [text] * times)
            if spanned := cell.get(f"{_TABLE}number-rows-spanned"):
                row.merged[column] = number + int(spanned) - 1
        column += times
    return row


def _text(cell: Element) -> str:
    shown = "\n".join(_words(paragraph) for paragraph in cell.iterfind(f"{_TEXT}p"))
    kind = cell.get(f"{_OFFICE}value-type")
    if kind == "float" and shown in ("TRUE", "FALSE"):
        return shown
    if kind in ("float", "currency", "percentage") and not _CODE.fullmatch(shown):
        return as_text(float(cell.attrib[f"{_OFFICE}value"]), "0%" if kind == "percentage" else "")
    if kind == "date":
        return as_text(datetime.fromisoformat(cell.attrib[f"{_OFFICE}date-value"]))
    if kind == "time" and (parts := _DURATION.fullmatch(cell.attrib[f"{_OFFICE}time-value"])):
        span = timedelta(hours=int(parts[2]), minutes=int(parts[3]), seconds=float(parts[4]))
        return as_text(-span if parts[1] else span)
    if kind == "boolean":
        return as_text(cell.get(f"{_OFFICE}boolean-value") == "true")
    return as_text(shown or cell.get(f"{_OFFICE}string-value"))


def _words(element: Element) -> str:
    if element.tag == f"{_TEXT}s":
        return " " * min(int(element.get(f"{_TEXT}c", 1)), _MOST_SPACES)
    if element.tag == f"{_TEXT}tab":
        return "\t"
    if element.tag == f"{_TEXT}line-break":
        return "\n"
    return (element.text or "") + "".join(_words(part) + (part.tail or "") for part in element)
