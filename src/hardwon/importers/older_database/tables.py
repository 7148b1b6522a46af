"""The older program's tables: which are there, whether they have changed, and their rows."""

import hashlib
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from hardwon.errors import HardwonError, some

STAMP = "stamp"

AUDIT = "pulse_module_audit"
CONCERNS = "run_concerns"
DETAILS = "pulse_finding_details"
EVENTS = "pulse_finding_events"
FIXES = "pulse_fix_attempts"
FIXED = "pulse_fix_attempt_findings"
INPUTS = "report_human_inputs"
# The older program's last versions kept compact tables under the names that are now ours.
REVIEWS, ISSUES, DECISIONS = "legacy_pulse_reviews", "legacy_pulse_issues", "legacy_pulse_decisions"
# Without this column, such a table is the user's own.
_COMPACT = {REVIEWS: "reviewer_type", ISSUES: "description", DECISIONS: "question"}
_BOOKKEEPING = (
    "pulse_fix_verifications",
    "pulse_module_result_history",
    "pulse_module_state",
    "pulse_review_focus_history",
    "pulse_review_focus_state",
    "pulse_review_log",
    "pulse_review_notes",
    "pulse_review_recovery",
)
_SOURCES = (AUDIT, CONCERNS, DETAILS, EVENTS, FIXES, FIXED, INPUTS, *_COMPACT)
_WATCHED = {
    AUDIT: {"recorded_at": "max"},
    CONCERNS: {"status": "group_concat", "last_seen_at": "max", "resolved_at": "max"},
    DETAILS: {"updated_at": "max"},
    EVENTS: {"recorded_at": "max"},
    FIXES: {"status": "group_concat", "completed_at": "max"},
    INPUTS: {"status": "group_concat", "created_at": "max", "answered_at": "max"},
}
_NOT_NAMES = re.compile(r"'[^']*'|--[^\n]*|/\*.*?\*/", re.DOTALL)

# Every value is text, and a NULL or an absent column reads as "".
Row = defaultdict[str, str]
Source = dict[str, list[Row]]


def present(database: sqlite3.Connection) -> dict[str, str]:
    """The legacy tables in this file, each with the name that it has at the moment."""
    names = _names(database)
    found = {table: table for table in (*_SOURCES, *_BOOKKEEPING) if table in names}
    if "hw_imported" not in names:
        found |= {table: name for table in _COMPACT if (name := table.removeprefix("legacy_")) in names}
    return found


def has_news(database: sqlite3.Connection) -> bool:
    """Whether there may be rows to take in. Every open asks, so this reads no row into Python."""
    if not present(database):
        return False
    if "hw_imported" not in _names(database):
        return True
    stamp = database.execute("SELECT fingerprint FROM hw_imported WHERE source = ?", [STAMP]).fetchone()
    return bool(stamp != (outline(database),))


def outline(database: sqlite3.Connection) -> str:
    """A hash that changes when a row is added, or a status or a latest time changes."""
    seen = []
    for table, name in present(database).items():
        if table in _SOURCES:
            columns, summaries = _columns(database, name), _WATCHED.get(table, {})
            parts = [f"CAST({how}({one}) AS BLOB)" for one, how in summaries.items() if one in columns]
            watched = ", ".join(parts) or "NULL"
            seen.append((table, database.execute(f"SELECT count(*), {watched} FROM {name}").fetchone()))
    return hashlib.sha256(repr(seen).encode()).hexdigest()


def read(database: sqlite3.Connection) -> Source:
    source: Source = {table: [] for table in _SOURCES}
    for table, name in _understood(database).items():
        if table in source:
            source[table] = rows_of(database, name)
    return source


def rows_of(database: sqlite3.Connection, table: str) -> list[Row]:
    with _undecoded(database):
        found = database.execute(f"SELECT * FROM {table}")
        names = [column[0].lower() for column in found.description]
        return [defaultdict(str, zip(names, map(text_of, row), strict=True)) for row in found]


def text_of(value: object) -> str:
    """A value as text that can be stored, with any other bytes spelled out."""
    if not isinstance(value, bytes):
        value = ("" if value is None else str(value)).encode(errors="backslashreplace")
    return value.decode(errors="backslashreplace").replace("\0", "\\x00")


def set_aside(database: sqlite3.Connection) -> dict[str, str]:
    """Frees the names that format 3 needs. Returns the new name of each table that had one."""
    renamed = {name: table for table, name in present(database).items() if name != table}
    for name, table in renamed.items():
        rename = f"ALTER TABLE {name} RENAME TO {table}"
        try:
            database.execute(rename)
        except sqlite3.OperationalError:
            # A rename rewrites the views and triggers that use the name, and one broken view stops it.
            database.execute("PRAGMA legacy_alter_table=ON")
            database.execute(rename)
            database.execute("PRAGMA legacy_alter_table=OFF")
        for index in ("ix_pulse_reviews_created_at", "ix_pulse_decisions_issue_id"):
            database.execute(f"DROP INDEX IF EXISTS {index}")
    return renamed


def droppable(database: sqlite3.Connection) -> list[str]:
    """The tables that hold nothing but Pulse's records."""
    return sorted(_understood(database).keys() - {INPUTS})


def drop(database: sqlite3.Connection, sources: set[str]) -> None:
    """Drops those tables, and the human inputs that came from these sources."""
    for source in sources:
        database.execute(f"DELETE FROM {INPUTS} WHERE CAST(source AS TEXT) = ?", [source])
    for table in droppable(database):
        database.execute(f"DROP TABLE {table}")


def refuse_if_used(database: sqlite3.Connection, dropped: list[str]) -> None:
    """SQLite drops a table that a view, trigger or foreign key needs, and fails only when that is used."""
    if not dropped:
        return
    going = {*dropped, *(name for table, name in present(database).items() if table in dropped)}
    listing = "SELECT type, name, lower(tbl_name), sql FROM sqlite_master WHERE type != 'index' ORDER BY name"
    uses = []
    for kind, name, owner, sql in database.execute(listing).fetchall():
        pattern = r"\breferences\W+(\w+)" if kind == "table" else r"\w+"
        if owner not in going:
            needed = going.intersection(re.findall(pattern, _NOT_NAMES.sub(" ", sql).lower()))
            uses += [f'the {kind} "{name}" uses {table}' for table in sorted(needed)]
    if uses:
        raise HardwonError(
            f"The legacy tables are still needed: {some(uses, 5, '; ')}."
            " Change or drop what uses them, or leave out --drop-legacy."
        )


def _understood(database: sqlite3.Connection) -> dict[str, str]:
    return {
        table: name
        for table, name in present(database).items()
        if table not in _COMPACT or _COMPACT[table] in _columns(database, name)
    }


def _names(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT lower(name) FROM sqlite_master WHERE type='table'")}


def _columns(database: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in database.execute("SELECT lower(name) FROM pragma_table_info(?)", [table])}


@contextmanager
def _undecoded(database: sqlite3.Connection) -> Iterator[None]:
    # The driver would refuse a whole table for one value that is not UTF-8.
    database.text_factory = bytes
    try:
        yield
    finally:
        database.text_factory = str
