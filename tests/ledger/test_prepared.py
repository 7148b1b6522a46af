"""A prepared statement gives what SQLAlchemy would."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest
import sqlalchemy as sa

from hardwon.errors import HardwonError
from hardwon.ledger.database import Database
from hardwon.ledger.prepared import Prepared
from hardwon.ledger.schema import runs

ADD = Prepared(sa.insert(runs))


@pytest.fixture
def opened(tmp_path: Path) -> Iterator[Database]:
    with closing(Database(tmp_path)) as database:
        yield database


def run_named(name: str) -> dict[str, Any]:
    state = {"status": "failed", "started": "", "segment": 1, "test": True, "cancel_requested": False}
    return {"id": name, **state, "options": {"é": [1.5, None]}, "snapshot": None, "error": "a\0b\ud800"}


@pytest.mark.parametrize("names", [[], ["a"], ["c", "a", "missing"]])
def test_values_are_stored_and_read_as_sqlalchemy_does_it(opened: Database, names: list[str]) -> None:
    named = runs.c.id.in_(sa.bindparam("names", expanding=True))
    query = sa.select(runs).where(named, runs.c.status == "failed").order_by(runs.c.id).limit(5)
    with opened.write() as connection:
        ADD.run(connection, run_named("a"), run_named("b"))
        connection.execute(sa.insert(runs), run_named("c"))
    with opened.read() as connection:
        found = [row._asdict() for row in Prepared(query, among="names").each(connection, {"names": names})]
        expected = [row._asdict() for row in connection.execute(query, {"names": names})]
        stored = connection.exec_driver_sql("SELECT DISTINCT test, options, snapshot, error FROM hw_runs")
        assert len(stored.all()) == 1
    assert repr(found) == repr(expected)


def test_a_failed_statement_undoes_its_transaction(opened: Database) -> None:
    with pytest.raises(HardwonError, match="UNIQUE"), opened.write() as connection:
        ADD.run(connection, run_named("a"), run_named("a"))
    with opened.write() as connection:
        assert Prepared(sa.select(runs)).first(connection, {}) is None
