"""Opens a workbook of any format, and gives the rows of its sheets."""

from collections.abc import Iterator
from itertools import chain

from hardwon.errors import InputError, did_you_mean
from hardwon.tables.csv_header import Record, fold
from hardwon.tables.sheets.cells import MAX_CELLS, Sheet
from hardwon.text.archives import COMPOUND_FILE, naming_damage, open_archive, require_unlocked

_KIND = "a spreadsheet"


def sheets_of(data: bytes, label: str, name: str | None) -> dict[str, Iterator[Record]]:
    """The rows that are not blank, by sheet: of the one named, or else of each visible one with any."""
    with naming_damage(label, _KIND):
        sheets = _sheets(data, label)
    chosen = [one for one in sheets if not one.is_hidden] if name is None else [_named(sheets, name, label)]
    found: dict[str, Iterator[Record]] = {}
    for sheet in chosen:
        records = _records(sheet, label)
        if first := next(records, None):
            found[sheet.name] = chain([first], records)
    return found


def _sheets(data: bytes, label: str) -> list[Sheet]:
    """By what the file holds, whatever it is called. Each format's library is slow to import."""
    require_unlocked(data, label)
    if data.startswith(COMPOUND_FILE):
        from hardwon.tables.sheets import xls

        return xls.sheets(data, label)
    archive = open_archive(data, label)
    if "content.xml" in archive.namelist():
        from hardwon.tables.sheets import ods

        return ods.sheets(archive, label)
    from hardwon.tables.sheets import xlsx

    if sheets := xlsx.sheets(data, label):
        return sheets
    raise ValueError("no sheet was found in it")


def _named(sheets: list[Sheet], name: str, label: str) -> Sheet:
    for sheet in sorted(sheets, key=lambda sheet: sheet.name != name):
        if fold(sheet.name) == fold(name):
            return sheet
    raise InputError(f'{label} has no sheet "{name}".' + did_you_mean(name, [one.name for one in sheets]))


def _records(sheet: Sheet, label: str) -> Iterator[Record]:
    """A cell that is merged down over several rows stands in each of them."""
    # By column: the text, and the last row that it covers.
    spans: dict[int, tuple[str, int]] = {}
    count = 0
    with naming_damage(label, _KIND):
        for number, cells, merged in sheet.rows():
            count += len(cells) or 1
            if count > MAX_CELLS:
                raise InputError(f"{label} has more than {MAX_CELLS:,} cells. Split it into smaller files.")
            while cells and not cells[-1].strip():
                cells.pop()
            if not cells:
                continue
            spans = {column: span for column, span in spans.items() if span[1] >= number}
            for column, (text, _) in spans.items():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
            spans |= {column: (cells[column], last) for column, last in merged.items() if column < len(cells)}
            yield Record(cells, number, number)
