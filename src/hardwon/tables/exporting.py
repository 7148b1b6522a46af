"""Writes a table's rows in the format that a file's name asks for, and never over the owner's edits."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import sqlalchemy as sa

from hardwon.errors import ConflictError, InputError
from hardwon.ledger.disk import digest, digest_of_file, place
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import Row, last_change, to_json
from hardwon.ledger.schema import rows as stored_rows
from hardwon.tables import certainty, exchanged
from hardwon.tables.csv_cells import to_csv
from hardwon.tables.exchanged import Exchange
from hardwon.tables.fields import Fields
from hardwon.tables.merge import Data
from hardwon.tables.paging import Subset, rows_of
from hardwon.tables.query import select
from hardwon.tables.workbook import to_workbook

FORMATS = ("xlsx", "csv", "tsv", "json", "jsonl")
_OTHER_SUFFIXES = {"": "csv", "txt": "csv", "tab": "tsv", "ndjson": "jsonl"}


@dataclass(frozen=True)
class Export:
    content: bytes
    rows: list[Data]
    as_of: int
    notices: list[str]

    def exchange(self, path: Path | None) -> Exchange:
        columns = list(dict.fromkeys(name for row in self.rows for name in row))
        return Exchange(str(path) if path else None, digest(self.content), self.as_of, True, columns)


def format_of(path: Path) -> str:
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in (*FORMATS, *_OTHER_SUFFIXES):
        raise InputError(
            f"{path}: a table is exported as .xlsx, .csv, .tsv, .json or .jsonl. Name the file so, or say"
            " which with --format."
        )
    return _OTHER_SUFFIXES.get(suffix, suffix)


def waiting_spot_checks(rows: list[Row], fields: Fields) -> list[Row]:
    return [row for row in rows if "spot_check" in row.origin and certainty.waiting(row, fields.answers)]


def render(ledger: Ledger, fields: Fields, form: str, subset: Subset) -> Export:
    if form not in FORMATS:
        raise InputError(f'A table is exported as {", ".join(FORMATS)}, not as "{form}".')
    with ledger.database.read() as connection:
        as_of, stored = last_change(connection, fields.table.name), _chosen(connection, fields, subset)
        is_steady = as_of == last_change(connection, fields.table.name)
    if not is_steady:
        # An import goes by the rows as of that change, so none may slip in between.
        with ledger.database.write() as connection:
            as_of = last_change(connection, fields.table.name)
            stored = _chosen(connection, fields, subset)
    rows = [exchanged.cells_of(row) if subset.spot_checks or form == "xlsx" else row.data for row in stored]
    if form == "xlsx":
        content, notices = to_workbook(fields, rows, as_of)
        return Export(content, rows, as_of, notices)
    return Export(_as_text(rows, form), rows, as_of, [])


def save(ledger: Ledger, table: str, export: Export, path: Path | None, force: bool = False) -> None:
    """Remembers the export, and puts it at the path if there is one."""
    if path and path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / f'{table}.xlsx'}.")
    if path and path.exists() and not path.is_file():
        # A pipe or a device, which has nothing to lose.
        path.write_bytes(export.content)
        path = None
    target = path and path.resolve()
    with ledger.database.write() as connection:
        found = digest_of_file(target) if target and not force else None
        is_safe = found in (None, digest(b""), digest(export.content))
        if found and not is_safe and not exchanged.holds_nothing_new(connection, found):
            raise ConflictError(
                f"{path} may hold edits that were not imported, so it stays as it is. Import it with"
                f" `hardwon db upsert {table} FILE`, name another file, or overwrite it with --force."
            )
        exchanged.remember(connection, table, export.exchange(target))
        if target:
            try:
                place(target, export.content)
            except OSError as error:
                raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _chosen(connection: sa.Connection, fields: Fields, subset: Subset) -> list[Row]:
    """Oldest first."""
    if replace(subset, where=None) == Subset():
        return select(connection, fields.table, subset.where)
    found = subset.selection(
        connection, fields.table.name, fields.answers, extra=[stored_rows.c.key.label("key")]
    )
    keys = connection.scalars(found.select(found.rows.c.key).order_by(found.rows.c.id)).all()
    return [row for _, row in rows_of(connection, fields.table.name, keys)]


def _as_text(rows: list[Data], form: str) -> bytes:
    if form == "json":
        return (json.dumps(rows, indent=2, ensure_ascii=False) + "\n").encode()
    if form == "jsonl":
        return "".join(to_json(row) + "\n" for row in rows).encode()
    text = to_csv(rows, "," if form == "csv" else "\t")
    # Excel takes the file for UTF-8 only if it starts with the mark.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")
