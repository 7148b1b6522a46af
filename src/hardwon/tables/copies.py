"""The readable files derived from the tables: a JSON copy of each, and db/README.md."""

import fcntl
import os
import shlex
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from hardwon.layout import CONTRACT, copy_of
from hardwon.ledger import schema
from hardwon.ledger.crash import crash_point
from hardwon.ledger.database import STATE_FOLDER, upsert
from hardwon.ledger.disk import digest, place, read_or_none, stamp
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import last_change
from hardwon.progress import say
from hardwon.tables.declarations import Table
from hardwon.text.rendering import render

SET_ASIDE = "db/.edited"


def derived_files(ledger: Ledger) -> set[str]:
    with ledger.database.read() as connection:
        return set(connection.scalars(sa.select(schema.copies.c.path)))


def adopt(connection: sa.Connection, path: str, content: bytes | None) -> None:
    """Take over a file whose rows are in the database now, so that a refresh may replace it."""
    upsert(connection, schema.copies, ["path"], {"path": path, "hash": digest(content)})


def contract(tables: Mapping[str, Table]) -> bytes:
    return (render(Path(__file__).with_name("contract.md"), tables=tables.values()) + "\n").encode()


@contextmanager
def kept_in_place(root: Path) -> Iterator[None]:
    """No copy is replaced meanwhile. The kernel grants a file by inode, so a command would lose it."""
    with _lock(root, "readers", fcntl.LOCK_SH):
        yield


def refresh(ledger: Ledger, tables: Mapping[str, Table]) -> None:
    """Bring the derived files up to date. One that was edited by hand is set aside first."""
    if not tables:
        return
    with _lock(ledger.root, "refresh", fcntl.LOCK_EX):
        with ledger.database.read() as connection:
            states = {state.path: state for state in connection.execute(sa.select(schema.copies))}
            versions = {name: str(last_change(connection, name)) for name in tables}
        for name in tables:
            path = copy_of(name)
            _refresh(ledger, path, states.get(path), versions[name], partial(_rows, ledger, name), name)
        version = str(digest(repr(list(tables.values())).encode()))
        _refresh(ledger, CONTRACT, states.get(CONTRACT), version, partial(contract, tables), None)


def _refresh(
    ledger: Ledger,
    path: str,
    state: sa.Row[*tuple[str, ...]] | None,
    version: str,
    rendered: Callable[[], bytes],
    table: str | None,
) -> None:
    def remember(**columns: str | None) -> None:
        with ledger.database.write() as connection:
            upsert(connection, schema.copies, ["path"], {"path": path, **columns})

    full = ledger.root / path
    now_stamp = stamp(full)
    if state and state.version == version and now_stamp and state.stamp == now_stamp:
        return
    on_disk = read_or_none(full)
    found = digest(on_disk)
    if state and state.version == version and found == state.hash:
        if now_stamp:
            remember(stamp=now_stamp)
        return
    try:
        with _lock(ledger.root, "readers", fcntl.LOCK_EX | fcntl.LOCK_NB):
            content = rendered()
            ours = (digest(content), *((state.hash, state.previous_hash) if state else ()))
            if on_disk is not None and found not in ours:
                _set_aside(ledger.root, path, on_disk, table)
            # Both hashes are ours until the rename is known to be done.
            remember(version=None, hash=digest(content), previous_hash=found, stamp=None)
            crash_point("before-copy")
            place(full, content)
            crash_point("after-copy")
            remember(version=version, previous_hash=None)
    except BlockingIOError:
        say(f"{path} is behind the database until a command that is running ends.")


def _rows(ledger: Ledger, table: str) -> bytes:
    query = sa.select(schema.rows.c.data).filter_by(table_name=table).order_by(schema.rows.c.id)
    with ledger.database.read() as connection:
        rows = ",\n  ".join(connection.scalars(query))
    return (f"[\n  {rows}\n]\n" if rows else "[]\n").encode()


def _set_aside(root: Path, path: str, content: bytes, table: str | None) -> None:
    (root / SET_ASIDE).mkdir(exist_ok=True)
    handle, kept = tempfile.mkstemp(Path(path).suffix, f"{Path(path).stem}-", root / SET_ASIDE)
    os.close(handle)
    place(Path(kept), content)
    cure = (
        f"Import it with: hardwon db upsert {table} {shlex.quote(kept)}"
        if table
        else "Edit db/schema.json instead."
    )
    say(f"{path} is for reading only, and was edited. Your version is set aside as {kept}. {cure}")


@contextmanager
def _lock(root: Path, name: str, mode: int) -> Iterator[None]:
    with (root / STATE_FOLDER / f"copies-{name}.lock").open("a+") as file:
        fcntl.flock(file, mode)
        yield
