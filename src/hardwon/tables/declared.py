"""Keeps the stored rows in line with db/schema.json as it is edited."""

from collections.abc import Callable

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.layout import TABLES, copy_of
from hardwon.ledger import schema
from hardwon.ledger.change import EXTERNAL
from hardwon.ledger.disk import read_or_none
from hardwon.ledger.ledger import Ledger
from hardwon.progress import say
from hardwon.tables import copies, merge
from hardwon.tables.declarations import Table, parse_tables
from hardwon.tables.query import sample
from hardwon.tables.row_files import read_rows
from hardwon.text.reading import read_json
from hardwon.text.wording import counted


class Declared:
    def __init__(self, ledger: Ledger, default_group: Callable[[], str | None]) -> None:
        self._ledger, self._default_group = ledger, default_group
        self._loaded: tuple[bytes | None, dict[str, Table]] = (None, {})

    def tables(self) -> dict[str, Table]:
        """The declarations as they are on disk now, with the stored rows brought in line."""
        path = self._ledger.root / TABLES
        content = read_or_none(path)
        if content != self._loaded[0]:
            tables = {} if content is None else parse_tables(read_json(path, TABLES))
            adopted = copies.derived_files(self._ledger)
            for table in tables.values():
                self._rekey(table)
                if copy_of(table.name) not in adopted:
                    self._import_first_file(table)
            self._loaded = (content, tables)
        return self._loaded[1]

    def _rekey(self, table: Table) -> None:
        with self._ledger.database.read() as connection:
            if all(merge.is_stored_by(table, row.key) for row in sample(connection, table)):
                return
        with self._ledger.change(EXTERNAL, f"The key of {table.name} changed in {TABLES}") as change:
            merge.rekey(change, table)

    def _import_first_file(self, table: Table) -> None:
        path = copy_of(table.name)
        with self._ledger.change(EXTERNAL, f"Imported {path} when its table was declared") as change:
            if change.connection.scalar(sa.select(schema.copies.c.path).filter_by(path=path)):
                return
            content = read_or_none(self._ledger.root / path)
            if content and content.strip():
                read = read_rows(self._ledger.root / path, label=path)
                try:
                    merge.write_as_owner(change, table, read.rows, self._default_group(), places=read.places)
                except InputError as error:
                    raise InputError(f"{path} cannot be imported into its new table: {error}") from None
            copies.adopt(change.connection, path, content)
        if change.id:
            say(f'Imported {counted(len(read.rows), "row")} from {path} into the new table "{table.name}".')
