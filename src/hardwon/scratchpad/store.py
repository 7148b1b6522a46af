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
from hardwon.scratchpad.grounding import Evidence
from hardwon.scratchpad.migration import to_format_2
from hardwon.scratchpad.pad import Pad
from hardwon.scratchpad.settings import LONGEST_ID

FORMAT = 2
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
# `role` is "user" or "assistant". Threads from format 1 also have "edit", which is no part of the chat.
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
    sa.Column("grounds", sa.JSON, nullable=False),
)
tabs = _table(
    "tabs", sa.Column("artifact", sa.JSON, nullable=False), sa.Column("grounds", sa.JSON, nullable=False)
)
memories = _table("memories", sa.Column("text", sa.Text, nullable=False), key=("user",))
spend = _table("spend", sa.Column("usd", sa.Double, nullable=False), key=("day",))


@contextmanager
def transaction(path: Path, *, writing: bool = False) -> Iterator[sa.Connection]:
    path.parent.mkdir(parents=True, exist_ok=True)
    engine = sqlite_engine(path.parent, path.name)
    try:
        with engine.connect() as connection:
            stored = _format(connection)
            if stored > FORMAT:
                raise InputError(f"{path} was stored by a newer Hardwon. Upgrade Hardwon to open it.")
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writing or stored < FORMAT else "BEGIN")
            make_private(path.parent, path.name)
            # Another process may have done it while this one waited for the lock.
            if stored < FORMAT and (stored := _format(connection)) < FORMAT:
                (to_format_2 if stored else _metadata.create_all)(connection)
                connection.exec_driver_sql(f"PRAGMA user_version = {FORMAT}")
            yield connection
            connection.commit()
    except sa.exc.DBAPIError as error:
        raise HardwonError(f"The Scratchpad's database ({path}) failed: {error.orig}") from error
    finally:
        engine.dispose()


def _format(connection: sa.Connection) -> int:
    return int(connection.exec_driver_sql("PRAGMA user_version").scalar_one())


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

    def touch(self) -> None:
        if not self.update(threads, updated=now()):
            self.add(threads, title="", updated=now(), summary="", summarized=0)

    def say(self, role: str, text: str, **details: Any) -> int:
        self.touch()
        return self.add(messages, role=role, text=text, time=now(), details=details)

    def head(self) -> tuple[int, Pad]:
        """The latest version's number, which is 0 before the first, and its pad."""
        latest = self.connection.execute(
            self.select(versions).order_by(None).order_by(versions.c.id.desc())
        ).first()
        return (latest.version, Pad.from_json(latest.pad, latest.grounds)) if latest else (0, Pad())

    def pad_at(self, version: int) -> Pad:
        numbers = list(self.connection.scalars(self.select(versions).with_only_columns(versions.c.version)))
        if type(version) is not int or version not in numbers:
            kept = f"versions {numbers[0]} to {numbers[-1]}" if numbers else "no versions yet"
            raise InputError(f"base_version {version!r:.30} is out of range: this pad has {kept}.")
        found = self.connection.execute(self.select(versions).filter_by(version=version)).one()
        return Pad.from_json(found.pad, found.grounds)

    def keep(self, pad: Pad, after: int, made_by: str, most: int) -> None:
        """The pad becomes the version after that one. Later ones go, and so do the oldest past the cap."""
        if self.remove(versions, versions.c.version > after):
            self._disown(after)
        self.remove(versions, versions.c.version <= after + 1 - most)
        shown, grounds = pad.within_limits().as_json(), pad.grounds()
        self.add(versions, version=after + 1, time=now(), made_by=made_by, pad=shown, grounds=grounds)
        self.touch()
        self.update(threads, title=pad.title)

    def _disown(self, after: int) -> None:
        """Later numbers will be given to other texts, so nothing may go on naming them."""
        for tab in self.all(tabs):
            if (tab.artifact["version"] or 0) > after:
                self.update(tabs, tabs.c.id == tab.id, artifact=tab.artifact | {"version": None})
        for one in self.all(messages):
            if one.details.get("status") == "failed" and one.details.get("base_version", 0) > after:
                self.update(messages, messages.c.id == one.id, details=one.details | {"base_dropped": True})

    def state(self) -> dict[str, Any]:
        shown = self.select(versions).with_only_columns(*versions.c["version", "time", "made_by", "pad"])
        stored = self.connection.execute(shown).all()
        kept = [
            {"version": one.version, "time": one.time, "made_by": one.made_by, **one.pad} for one in stored
        ]
        head, pad = (stored[-1].version, stored[-1].pad) if stored else (0, Pad().as_json())
        built = self.connection.execute(self.select(tabs).with_only_columns(tabs.c.id, tabs.c.artifact))
        derived = [{"id": one.id, **one.artifact} for one in built]
        return {"artifact": pad, "versions": kept, "head": head, "derived": derived}

    def remembered(self) -> list[str]:
        return list(
            self.connection.scalars(
                sa.select(memories.c.text).filter_by(user=self.user).order_by(memories.c.id)
            )
        )

    def evidence(self) -> Evidence:
        asked = [question for one in self.all(tabs) for question in one.artifact["open_questions"]]
        choices = (one.details.get("choice", {}) for one in self.all(messages))
        angles = [option for one in choices if "recommended" in one for option in one["options"]]
        return Evidence(self.remembered(), [*(one.partition(": ")[2] for one in asked), *angles])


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
