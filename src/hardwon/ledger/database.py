"""Opens a workspace's database, on SQLite or PostgreSQL, and hands out its transactions."""

import os
import shutil
import sqlite3
import threading
import uuid
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from filelock import BaseFileLock, FileLock

from hardwon.errors import DISK_IS_FULL, HardwonError, InputError
from hardwon.layout import BACKUPS, RUNS, STATE_FOLDER
from hardwon.ledger.disk import place
from hardwon.ledger.prepared import Prepared, driver
from hardwon.ledger.privacy import make_private, private_folder
from hardwon.ledger.schema import FORMAT
from hardwon.ledger.spool import json_text
from hardwon.ledger.upgrade import stored_format, upgrade_file, upgrade_schema
from hardwon.progress import say

SQLITE_FILE = "db/db.sqlite"
SCHEMA_NAME_FILE = "db/.postgres-schema"
SHARED_FILE = f"{STATE_FOLDER}/ledger.sqlite"
# A shared folder has no db/, and this is the one place in it that steps and Git do not see.
SHARED_BACKUPS = f"{STATE_FOLDER}/.backups"
_PROGRAM = uuid.uuid4().hex[:16]
_BUSY_SECONDS, _SECONDS_BETWEEN_TRIES = 120, 0.25
_MOST_IDLE_CONNECTIONS, _LEAST_FREE_BYTES = 16, 2**20
Value = TypeVar("Value")


class OutageError(HardwonError):
    """The connection to PostgreSQL was refused or cut. A transaction that it cut may have committed."""


class Database:
    """One workspace's database, at the current format."""

    def __init__(self, root: Path, url: str | None = None, file: str = SQLITE_FILE) -> None:
        self._writer, self._file = threading.Lock(), file if file == SQLITE_FILE else str(root / file)
        self.root, self._url, self._is_out = root, url, False
        self._give_up: threading.Event | None = None
        (root / file).parent.mkdir(exist_ok=True)
        with open_lock(root):
            if file == SQLITE_FILE:
                make_private(root, "db", RUNS)
            self.schema = _postgres_schema(root) if url else None
            self._engine = _postgres(url, self.schema) if url else sqlite_engine(root, file)
            # SQLite drops a connection's cached pages when another has written, so writers keep to one.
            self._writers_engine = self._engine if url else sqlite_engine(root, file)
            try:
                self._bring_up_to_date(file)
                if not url:
                    self._use_write_ahead_log()
                    make_private(root, file, f"{file}-wal", f"{file}-shm")
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._engine.dispose()
        self._writers_engine.dispose()

    def read(self) -> AbstractContextManager[sa.Connection]:
        """A connection that waits for no writer. What it changes is rolled back."""
        return self._connection(self._engine)

    @contextmanager
    def write(self, *, sync: bool = True) -> Iterator[sa.Connection]:
        """A transaction that holds the workspace's lock across threads, processes and machines.

        Without `sync`, SQLite's commit survives a kill, and a power cut only once another is synced.
        """
        # Threads queue here, because SQLite's own waiting is a series of ever longer sleeps.
        with self._writer, self._connection(self._writers_engine) as connection:
            if self.schema:
                lock = sa.func.pg_advisory_xact_lock(zlib.crc32(self.schema.encode()))
                connection.execute(sa.select(lock))
            else:
                if connection.info.get("sync", True) != sync:
                    driver(connection).execute(f"PRAGMA synchronous={'FULL' if sync else 'NORMAL'}")
                    connection.info["sync"] = sync
                connection.begin()
                driver(connection).execute("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    @contextmanager
    def patient(self, give_up: threading.Event) -> Iterator[None]:
        """Within the block, every thread waits for a server that is down, until `give_up`."""
        earlier, self._give_up = self._give_up, give_up
        try:
            yield
        finally:
            self._give_up = earlier

    def retried(self, work: Callable[[], Value]) -> Value:
        """While patient, work that an outage cuts off starts again. It must be safe to repeat."""
        while True:
            try:
                return work()
            except OutageError:
                if not self._waited():
                    raise

    def another_engine(self) -> sa.Engine:
        """A pool of its own on the same PostgreSQL, outside the workspace's schema."""
        return _postgres(self._url or "", None)

    @contextmanager
    def _connection(self, engine: sa.Engine) -> Iterator[sa.Connection]:
        try:
            with self._connected(engine) as connection:
                yield connection
        except (sa.exc.DBAPIError, sqlite3.Error) as error:
            where = "HARDWON_DATABASE_URL" if self.schema else self._file
            cause = error.orig if isinstance(error, sa.exc.DBAPIError) else error
            kind = OutageError if self._is_outage(error) else HardwonError
            # SQLite tells of a full disk as a mere "disk I/O error" at times.
            is_full = not self.schema and shutil.disk_usage(self.root).free < _LEAST_FREE_BYTES
            hint = f". {DISK_IS_FULL}" if is_full else ""
            raise kind(f"The database ({where}) failed: {cause}{hint}") from error

    def _connected(self, engine: sa.Engine) -> sa.Connection:
        while True:
            try:
                connection = engine.connect()
            except sa.exc.DBAPIError as error:
                if not self._is_outage(error) or not self._waited():
                    raise
                if not self._is_out:
                    self._is_out = True
                    say(f"Waiting for the database: {str(error.orig).splitlines()[0]}")
            else:
                self._is_out = False
                return connection

    def _waited(self) -> bool:
        give_up = self._give_up
        return give_up is not None and not give_up.wait(_SECONDS_BETWEEN_TRIES)

    def _is_outage(self, error: Exception) -> bool:
        if not self.schema or not isinstance(error, sa.exc.DBAPIError):
            return False
        # Class 08 is the connection's, and 57P a server that is stopping. A refused connection has no code,
        # and neither has a statement that the driver would not send.
        code = getattr(error.orig, "sqlstate", None) or ("" if error.statement else "08")
        is_cut = isinstance(error, sa.exc.OperationalError) and code.startswith(("08", "57P"))
        return is_cut or error.connection_invalidated

    def _use_write_ahead_log(self) -> None:
        with self.read() as connection:
            # The mode is stored in the file, so it is set only once an older file has its backup.
            connection.exec_driver_sql("PRAGMA journal_mode=WAL").close()

    def _bring_up_to_date(self, file: str) -> None:
        with self.read() as connection:
            if stored_format(connection) == FORMAT:
                return
        with self.write() as connection:
            if self.schema:
                upgrade_schema(connection, self.root, self.schema)
            else:
                backups = BACKUPS if file == SQLITE_FILE else SHARED_BACKUPS
                upgrade_file(connection, self.root, self.root / file, self.root / backups)


def open_lock(root: Path) -> BaseFileLock:
    """Processes that open a workspace together take turns to create or migrate it."""
    return FileLock(private_folder(root, STATE_FOLDER) / "open.lock")


def upsert(connection: sa.Connection, table: sa.Table, key: Sequence[str], *rows: Mapping[str, Any]) -> None:
    """Insert rows, or update the given columns of those whose key is there already."""
    if rows:
        _upsert(connection.dialect.name, table, tuple(key), tuple(rows[0])).run(connection, *rows)


@cache
def _upsert(dialect: str, table: sa.Table, key: tuple[str, ...], columns: tuple[str, ...]) -> Prepared:
    statement = getattr(sa.dialects, dialect).insert(table)
    updates = {name: statement.excluded[name] for name in columns if name not in key}
    return Prepared(statement.on_conflict_do_update(index_elements=key, set_=updates))


def sqlite_engine(root: Path, file: str = SQLITE_FILE) -> sa.Engine:
    if (root / SCHEMA_NAME_FILE).exists() and not (root / SQLITE_FILE).exists():
        raise InputError(
            "This workspace keeps its rows in PostgreSQL. Set HARDWON_DATABASE_URL, or delete"
            f" {SCHEMA_NAME_FILE} to start a new history in SQLite."
        )
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(root / file)),
        connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
        # A connection beyond the pool's size is closed after one use, and the next must read the schema anew.
        pool_size=_MOST_IDLE_CONNECTIONS,
        max_overflow=-1,
        pool_use_lifo=True,
        json_serializer=json_text,
    )

    @sa.event.listens_for(engine, "connect")
    def make_durable(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA synchronous=FULL")

    return engine


def has_schema(url: str, name: str) -> bool:
    engine = _postgres(url, None)
    try:
        return sa.inspect(engine).has_schema(name)
    except sa.exc.DBAPIError as error:
        raise OutageError(f"The database (HARDWON_DATABASE_URL) failed: {error.orig}") from error
    finally:
        engine.dispose()


def _postgres_schema(root: Path) -> str:
    """The name is kept in the folder, so it survives a move and is the same on every machine."""
    path = root / SCHEMA_NAME_FILE
    if not path.exists():
        if (root / SQLITE_FILE).exists():
            raise InputError(
                f"HARDWON_DATABASE_URL is set, but this workspace keeps its rows in {SQLITE_FILE}."
                " Unset the variable for this workspace, or move it with `hardwon move-db postgres`."
            )
        place(path, f"hardwon_{uuid.uuid4().hex[:16]}\n".encode())
    return path.read_text().strip()


def process_name() -> str:
    """What PostgreSQL knows this process's connections by. Forks of one program must differ in it."""
    return f"hardwon-{_PROGRAM}-{os.getpid()}"


def _postgres(url: str, schema: str | None) -> sa.Engine:
    if not url.startswith(("postgres://", "postgresql://", "postgresql+psycopg://")):
        raise InputError("HARDWON_DATABASE_URL must start with postgresql://.")
    try:
        address = sa.make_url(url).set(drivername="postgresql+psycopg")
    except (ValueError, sa.exc.ArgumentError):
        raise InputError("HARDWON_DATABASE_URL is not of the form postgresql://user@host:port/db.") from None
    named = {"application_name": process_name()}
    engine = sa.create_engine(
        address,
        connect_args=named,
        pool_pre_ping=True,
        pool_timeout=_BUSY_SECONDS,
        json_serializer=json_text,
    )
    if not schema:
        return engine

    @sa.event.listens_for(engine, "connect")
    def enter_schema(connection: Any, _: object) -> None:
        connection.execute("SELECT set_config('search_path', %s, false)", [schema])
        connection.commit()

    return engine
