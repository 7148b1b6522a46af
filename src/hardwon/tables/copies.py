"""The readable files derived from the tables: a JSON copy of each, and db/README.md."""

import fcntl
import hashlib
import os
import shlex
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import sqlalchemy as sa

from hardwon.layout import CONTRACT, STATE_FOLDER, copy_of
from hardwon.ledger import schema
from hardwon.ledger.crash import crash_point
from hardwon.ledger.database import upsert
from hardwon.ledger.disk import digest, digest_of_file, place, stamp
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import last_change
from hardwon.ledger.spool import IN_A_PAGE
from hardwon.progress import say
from hardwon.tables.declarations import Table
from hardwon.text.rendering import render

SET_ASIDE = "db/.edited"
_BLOCK_BYTES = 2**18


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
        _refresh(ledger, CONTRACT, states.get(CONTRACT), version, lambda: [contract(tables)], None)


def _refresh(
    ledger: Ledger,
    path: str,
    state: sa.Row[*tuple[str, ...]] | None,
    version: str,
    rendered: Callable[[], Iterable[bytes]],
    table: str | None,
) -> None:
    def remember(**columns: str | None) -> None:
        with ledger.database.write() as connection:
            upsert(connection, schema.copies, ["path"], {"path": path, **columns})

    full = ledger.root / path
    now_stamp = stamp(full)
    if state and state.version == version and now_stamp and state.stamp == now_stamp:
        return
    found = digest_of_file(full)
    if state and state.version == version and found == state.hash:
        if now_stamp:
            remember(stamp=now_stamp)
        return
    try:
        with (
            _lock(ledger.root, "readers", fcntl.LOCK_EX | fcntl.LOCK_NB),
            tempfile.TemporaryFile(dir=ledger.root / STATE_FOLDER) as draft,
        ):
            draft.writelines(rendered())
            draft.seek(0)
            drafted = hashlib.file_digest(draft, "sha256").hexdigest()
            ours = (drafted, *((state.hash, state.previous_hash) if state else ()))
            if found is not None and found not in ours:
                _set_aside(ledger.root, path, table)
            # Both hashes are ours until the rename is known to be done.
            remember(version=None, hash=drafted, previous_hash=found, stamp=None)
            crash_point("before-copy")
            place(full, _blocks(draft))
            crash_point("after-copy")
            remember(version=version, previous_hash=None)
    except BlockingIOError:
        say(f"{path} is behind the database until a command that is running ends.")


def _rows(ledger: Ledger, table: str) -> Iterator[bytes]:
    """A JSON array with a row on each line, in parts."""
    query = sa.select(schema.rows.c.data).filter_by(table_name=table).order_by(schema.rows.c.id)
    before, ending = "[\n  ", "[]\n"
    with ledger.database.read() as connection:
        for page in connection.scalars(query.execution_options(yield_per=IN_A_PAGE)).partitions():
            yield (before + ",\n  ".join(page)).encode()
            before, ending = ",\n  ", "\n]\n"
    yield ending.encode()


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    while block := file.read(_BLOCK_BYTES):
        yield block


def _set_aside(root: Path, path: str, table: str | None) -> None:
    (root / SET_ASIDE).mkdir(exist_ok=True)
    handle, kept = tempfile.mkstemp(Path(path).suffix, f"{Path(path).stem}-", root / SET_ASIDE)
    os.close(handle)
    with (root / path).open("rb") as edited:
        place(Path(kept), _blocks(edited))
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
