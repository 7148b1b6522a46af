"""Brings a database to the current format, in one transaction and never without a backup."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa

from hardwon.errors import HardwonError, InputError
from hardwon.ledger.backup import back_up
from hardwon.ledger.crash import crash_point
from hardwon.ledger.schema import FORMAT, VERSION_TABLE
from hardwon.ledger.scrub import LAST_FORMAT_WITH_CREDENTIALS, scrub
from hardwon.progress import say

# PostgreSQL cuts a name off at 63 bytes, and a backup's name must keep its ending.
_LONGEST_STEM = 36
# What the migrations make of an empty SQLite file. A test holds the two to each other.
NEW_SQLITE = Path(__file__).with_name("migrations") / "new_sqlite.sql"


def stored_format(connection: sa.Connection) -> int:
    """0 for a database that has none of Hardwon's tables."""
    if not sa.inspect(connection).has_table(VERSION_TABLE):
        return 0
    stored = str(connection.scalar(sa.text(f"SELECT version_num FROM {VERSION_TABLE}")) or 0)
    if not stored.isdecimal() or int(stored) > FORMAT:
        raise InputError(
            f"This workspace was stored in format {stored} by a newer Hardwon, and this one reads formats"
            f" up to {FORMAT}. Upgrade Hardwon to open it. Nothing was changed."
        )
    return int(stored)


def upgrade_file(connection: sa.Connection, root: Path, file: Path, backups: Path) -> None:
    """Commits the caller's write transaction on SQLite. After a kill, the next try finds the same backup."""
    found, kept = stored_format(connection), None
    if not sa.inspect(connection).has_table(VERSION_TABLE):
        # Loading Alembic and running every migration would take ten times as long.
        for statement in NEW_SQLITE.read_text().split(";\n\n"):
            connection.exec_driver_sql(statement)
    if 0 < found < FORMAT:
        with _refusing_on_failure(str(file), found, f"Check that {backups} is writable and has room"):
            kept = str(back_up(file, backups))
    _finish(connection, root, found, kept)


def upgrade_schema(connection: sa.Connection, root: Path, schema: str) -> None:
    """Commits the caller's write transaction on PostgreSQL. The backup and the upgrade commit together."""
    connection.execute(sa.schema.CreateSchema(schema, if_not_exists=True))
    found, kept = stored_format(connection), None
    if 0 < found < FORMAT:
        cure = "Check that the server has room, and that this role may create a schema"
        with _refusing_on_failure(f"The schema {schema}", found, cure):
            kept = f"the schema {_back_up_schema(connection, schema, found)}"
    _finish(connection, root, found, kept)


def apply_migrations(connection: sa.Connection, up_to: str = "head") -> None:
    """Changes Hardwon's own tables in the caller's transaction. The backup is the caller's to make."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "hardwon.ledger:migrations")
    command.upgrade(config, up_to)


def _finish(connection: sa.Connection, root: Path, found: int, kept: str | None) -> None:
    crash_point("after-backup")
    if stored_format(connection) < FORMAT:
        apply_migrations(connection)
    if 0 < found <= LAST_FORMAT_WITH_CREDENTIALS:
        scrub(connection, root)
    crash_point("after-upgrade")
    connection.commit()
    if kept:
        say(f"Upgraded the database from format {found} to {FORMAT}. As it was, it is in {kept}.")
    crash_point("after-migration")


def _back_up_schema(connection: sa.Connection, schema: str, found: int) -> str:
    """A sibling schema that can take this one's place. The migrations give it its indexes and triggers."""
    backup = f"{schema[:_LONGEST_STEM]}_format{found}_{datetime.now(UTC):%Y%m%d_%H%M%S}"
    connection.execute(sa.schema.CreateSchema(backup))
    connection.execute(sa.select(sa.func.set_config("search_path", backup, True)))
    apply_migrations(connection, str(found))
    connection.execute(sa.select(sa.func.set_config("search_path", schema, True)))

    reflected = sa.MetaData()
    reflected.reflect(connection, schema=backup)
    tables = [table for table in reflected.sorted_tables if table.name != VERSION_TABLE]
    quote = connection.dialect.identifier_preparer.quote
    # An older worker may still be running. It can read on, but writes nothing that the backup would lack.
    names = ", ".join(quote(table.name) for table in tables)
    connection.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")
    for table in tables:
        _copy_rows(connection, schema, table)
        crash_point("during-backup")
    for sequence in sa.inspect(connection).get_sequence_names(backup):
        carry = sa.text(f"SELECT setval(:copy, last_value, is_called) FROM {quote(sequence)}")
        connection.execute(carry, {"copy": f"{quote(backup)}.{quote(sequence)}"})
    return backup


def _copy_rows(connection: sa.Connection, schema: str, copy: sa.Table) -> None:
    columns = copy.columns.keys()
    original = sa.table(copy.name, *map(sa.column, columns), schema=schema)
    connection.execute(sa.insert(copy).from_select(columns, sa.select(original)))
    count = sa.select(sa.func.count())
    if connection.scalar(count.select_from(copy)) != connection.scalar(count.select_from(original)):
        raise HardwonError(f"The copy of {copy.name} is not whole.")


@contextmanager
def _refusing_on_failure(database: str, found: int, cure: str) -> Iterator[None]:
    refusal = (
        f"{database} is in format {found}, and could not be backed up for the upgrade to format {FORMAT}."
        " Nothing was changed."
    )
    try:
        yield
    except HardwonError as error:
        raise HardwonError(f"{refusal} {error}") from error
    except (OSError, sqlite3.Error, sa.exc.DBAPIError) as error:
        cause = error.orig if isinstance(error, sa.exc.DBAPIError) else error
        first_line = str(cause).partition("\n")[0]
        raise HardwonError(f"{refusal} The backup failed with: {first_line}. {cure}.") from error
