"""The Scratchpad's database. Every row has its user, and every query names one."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock

from hardwon.errors import HardwonError, InputError
from hardwon.ledger.database import sqlite_engine
from hardwon.ledger.privacy import make_private
from hardwon.ledger.schema import now
from hardwon.scratchpad.pad import Pad
from hardwon.scratchpad.settings import LONGEST_ID

FORMAT = 1
_metadata = sa.MetaData()


def _table(name: str, *columns: sa.Column[Any], key: tuple[str, ...] = ("user", "thread")) -> sa.Table:
    own = [sa.Column(one, sa.Text, nullable=False) for one in key]
    serial = sa.Column("id", sa.Integer, primary_key=True)
    return sa.Table(
        name, _metadata, serial, *own, *columns, sa.Index(f"ix_{name}", *key), sqlite_autoincrement=True
    )


threads = _table(
    "threads",
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("updated", sa.Text, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
    # The id of the last message that the summary covers.
    sa.Column("summarized", sa.Integer, nullable=False),
)
# `role` is "user", "assistant", or "edit" for what the user wrote into the pad by hand.
messages = _table(
    "messages",
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("time", sa.Text, nullable=False),
    sa.Column("details", sa.JSON, nullable=False),
)
versions = _table(
    "versions",
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("time", sa.Text, nullable=False),
    sa.Column("made_by", sa.Text, nullable=False),
    sa.Column("pad", sa.JSON, nullable=False),
)
tabs = _table("tabs", sa.Column("artifact", sa.JSON, nullable=False))
memories = _table("memories", sa.Column("text", sa.Text, nullable=False), key=("user",))
spend = _table("spend", sa.Column("usd", sa.Double, nullable=False), key=("day",))


@contextmanager
def transaction(path: Path, *, writing: bool = False) -> Iterator[sa.Connection]:
    path.parent.mkdir(parents=True, exist_ok=True)
    engine = sqlite_engine(path.parent, path.name)
    try:
        with engine.connect() as connection:
            stored = connection.exec_driver_sql("PRAGMA user_version").scalar_one()
            if stored > FORMAT:
                raise InputError(f"{path} was stored by a newer Hardwon. Upgrade Hardwon to open it.")
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writing or not stored else "BEGIN")
            make_private(path.parent, path.name)
            if not stored:
                _metadata.create_all(connection)
                connection.exec_driver_sql(f"PRAGMA user_version = {FORMAT}")
            yield connection
            connection.commit()
    except sa.exc.DBAPIError as error:
        raise HardwonError(f"The Scratchpad's database ({path}) failed: {error.orig}") from error
    finally:
        engine.dispose()


def checked_id(name: str, value: str) -> str:
    if not isinstance(value, str) or not value.strip() or len(value) > LONGEST_ID or not value.isprintable():
        raise InputError(f"{name} should be text of 1 to {LONGEST_ID} characters, with no control character.")
    return value


@dataclass(frozen=True)
class Rows:
    """One thread's rows, within a transaction."""

    connection: sa.Connection
    user: str
    thread: str

    def select(self, table: sa.Table) -> sa.Select[Any]:
        return sa.select(table).filter_by(user=self.user, thread=self.thread).order_by(table.c.id)

    def all(self, table: sa.Table) -> list[sa.Row[Any]]:
        return list(self.connection.execute(self.select(table)))

    def add(self, table: sa.Table, **values: Any) -> int:
        entry = sa.insert(table).values(user=self.user, thread=self.thread, **values)
        return int(self.connection.scalar(entry.returning(table.c.id)) or 0)

    def update(self, table: sa.Table, *conditions: Any, **values: Any) -> int:
        own = sa.update(table).filter_by(user=self.user, thread=self.thread)
        return self.connection.execute(own.where(*conditions).values(**values)).rowcount

    def remove(self, table: sa.Table, *conditions: Any) -> int:
        own = sa.delete(table).filter_by(user=self.user, thread=self.thread)
        return self.connection.execute(own.where(*conditions)).rowcount

    def say(self, role: str, text: str, **details: Any) -> int:
        if not self.update(threads, updated=now()):
            self.add(threads, title="", updated=now(), summary="", summarized=0)
        return self.add(messages, role=role, text=text, time=now(), details=details)

    def head(self) -> tuple[int, Pad]:
        """The latest version's number, which is 0 before the first, and its pad."""
        latest = self.connection.execute(
            self.select(versions).order_by(None).order_by(versions.c.id.desc())
        ).first()
        return (latest.version, Pad(**latest.pad)) if latest else (0, Pad())

    def pad_at(self, version: int) -> Pad:
        numbers = list(self.connection.scalars(self.select(versions).with_only_columns(versions.c.version)))
        if type(version) is not int or version not in numbers:
            kept = f"versions {numbers[0]} to {numbers[-1]}" if numbers else "no versions yet"
            raise InputError(f"base_version {version!r:.30} is out of range: this pad has {kept}.")
        return Pad(**self.connection.execute(self.select(versions).filter_by(version=version)).one().pad)

    def keep(self, pad: Pad, after: int, made_by: str, most: int) -> None:
        """The pad becomes the version after that one. Later ones go, and so do the oldest past the cap."""
        self.remove(versions, (versions.c.version > after) | (versions.c.version <= after + 1 - most))
        self.add(versions, version=after + 1, time=now(), made_by=made_by, pad=pad.within_limits().as_json())
        self.update(threads, title=pad.title)

    def state(self) -> dict[str, Any]:
        kept = [
            {"version": one.version, "time": one.time, "made_by": one.made_by, **one.pad}
            for one in self.all(versions)
        ]
        head, pad = self.head()
        derived = [{"id": one.id, **one.artifact} for one in self.all(tabs)]
        return {"artifact": pad.as_json(), "versions": kept, "head": head, "derived": derived}

    def remembered(self) -> list[str]:
        return list(
            self.connection.scalars(
                sa.select(memories.c.text).filter_by(user=self.user).order_by(memories.c.id)
            )
        )

    def given(self) -> list[str]:
        """What the user has vouched for: hand edits, memories, and what each turn that ended well gave."""
        own = [
            one.details.get("gives", one.text)
            for one in self.all(messages)
            if one.role == "edit" or one.details.get("status") == "done"
        ]
        return [*own, *self.remembered()]


@dataclass(frozen=True)
class Address:
    database: Path
    user: str
    thread: str

    def __post_init__(self) -> None:
        checked_id("user_id", self.user)
        checked_id("conversation_id", self.thread)

    @contextmanager
    def rows(self, *, writing: bool = False) -> Iterator[Rows]:
        with transaction(self.database, writing=writing) as connection:
            yield Rows(connection, self.user, self.thread)

    def in_turn(self) -> AbstractContextManager[object]:
        """Turns on one thread wait for each other, across processes. No id becomes part of a path."""
        name = hashlib.sha256(f"{self.user}\n{self.thread}".encode()).hexdigest()[:32]
        return FileLock(self.database.with_name("locks") / name)
