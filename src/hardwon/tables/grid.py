"""Turns the cells under a header, of a CSV file or of a sheet, into rows with names."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from hardwon.errors import InputError, some
from hardwon.tables.csv_cells import unescape
from hardwon.tables.csv_header import Header, fold
from hardwon.tables.row_stream import PlacedRow

_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum):?", re.IGNORECASE)


class MissingColumnError(InputError):
    """The header lacks a column that is required."""


@dataclass(frozen=True)
class Columns:
    """What a reader expects of a header."""

    # Headers take the spelling of these.
    fields: Collection[str] = ()
    # These must be there, and only once, unless they are `repeatable`.
    required: Collection[str] = ()
    repeatable: Collection[str] = ()


class Grid:
    def __init__(self, header: Header, columns: Columns, label: str, unit: str) -> None:
        """`unit` is the file's word for a place: "line" or "row"."""
        self._header, self._label, self._unit = header, label, unit
        self.names = _column_names(header, columns, f"{label}, {unit} {header.record.line}")
        self.notices = [
            f'{label}, {unit} {title.line}: skipped "{" ".join(title.filled)[:60]}",'
            " which is above the header."
            for title in header.titles
        ]

    def rows(self, records: Iterable[tuple[int, list[str]]]) -> Iterator[PlacedRow]:
        """Each record has its line, and at least a cell for each name. After the last, it adds notices."""
        names, label, unit = self.names, self._label, self._unit
        width, heading = len(names), self._header.record.cells
        is_plain = all(names) and len({*names}) == width
        count, place = 0, ""
        row: dict[str, str] = {}
        repeats: list[int] = []
        unnamed: dict[int, int] = {}
        for line, cells in records:
            if cells == heading and width > 1:
                repeats.append(line)
                continue
            if is_plain and len(cells) == width:
                row = dict(zip(names, cells, strict=False))
            else:
                row = _joined(names, cells)
                for column, cell in enumerate(cells):
                    if (column >= width or not names[column]) and cell.strip():
                        unnamed.setdefault(column + 1, line)
            count += 1
            place = f"{unit} {line}"
            yield place, row

        self.notices += [
            f"{label}: skipped column {column}, which has no name but has a value on {unit} {line}."
            for column, line in unnamed.items()
        ]
        if repeats:
            self.notices.append(f"{label}, {unit} {some(repeats)}: skipped a repeat of the header.")
        if count > 1 and _TOTAL.fullmatch(first := next(iter(row.values()), "").strip()):
            self.notices.append(
                f'{label}, {place}: "{first}" is read as a row. If it sums the others, remove it.'
            )


def _joined(names: list[str], cells: list[str]) -> dict[str, str]:
    """Columns that share a name, as an issue tracker's comments do, make one field with a line for each."""
    row: dict[str, str] = {}
    for name, cell in zip(names, cells, strict=False):
        if not row.get(name, "").strip():
            row[name] = cell
        elif cell.strip():
            row[name] += f"\n{cell}"
    row.pop("", None)
    return row


def _column_names(header: Header, columns: Columns, place: str) -> list[str]:
    """A name for each cell of the header, which is "" for a column that has none."""
    known = {*columns.fields, *columns.required}
    spelling = {fold(name): name for name in sorted(known)}
    found = [unescape(cell.strip()) for cell in header.record.cells]
    names = [name if name in known else spelling.get(fold(name), name) for name in found]
    if missing := [f'"{name}"' for name in columns.required if name not in names]:
        shown = some((f'"{name[:60]}"' for name in found if name), 20)
        raise MissingColumnError(
            f"{place}: no column is named {' or '.join(missing)}. The headers found are {shown}."
        )
    single = {*columns.required} - {*columns.repeatable}
    first: dict[str, int] = {}
    for column, name in enumerate(names, start=1):
        if name in single and first.setdefault(name, column) != column:
            raise InputError(
                f'{place}: columns {first[name]} and {column} are both named "{name}". Rename one.'
            )
    return names
