"""A new SQLite file is made from a script, which must give what the migrations give."""

import re
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from hardwon.ledger.database import Database
from hardwon.ledger.schema import FORMAT, VERSION_TABLE
from hardwon.ledger.upgrade import NEW_SQLITE, apply_migrations

HEADING = "-- Written by `python tests/ledger/test_new_file.py`, from the migrations.\n"


def script_of(connection: sa.Connection) -> str:
    made = connection.exec_driver_sql("SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY rowid")
    statements = [re.sub(r" +\n", "\n", sql) for sql in made.scalars()]
    version = connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar_one()
    return HEADING + ";\n\n".join([*statements, f"INSERT INTO {VERSION_TABLE} VALUES ('{version}');\n"])


def script_of_the_migrations() -> str:
    engine = sa.create_engine("sqlite://", poolclass=sa.NullPool)
    with engine.begin() as connection:
        apply_migrations(connection, str(FORMAT))
        return script_of(connection)


def test_a_new_file_is_what_the_migrations_would_make(tmp_path: Path) -> None:
    with closing(Database(tmp_path)) as database, database.read() as connection:
        made = script_of(connection)
    assert sorted(made.split(";\n\n")) == sorted(script_of_the_migrations().split(";\n\n")), HEADING


if __name__ == "__main__":
    NEW_SQLITE.write_text(script_of_the_migrations())
