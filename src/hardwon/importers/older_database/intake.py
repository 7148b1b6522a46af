"""Works out which rows to write, so that the source's changes arrive and the changes made here stay."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from itertools import count, takewhile

from hardwon.importers.older_database.decisions import Decision, decisions_of
from hardwon.importers.older_database.issues import issues_of
from hardwon.importers.older_database.names import Names, short_hash
from hardwon.importers.older_database.reviews import reviews_of
from hardwon.importers.older_database.tables import Source

Record = dict[str, str | None]
# These change together or not at all.
_STATE = ("status", "action_taken", "answer", "answered_at")
_DISMISSED = "The question was dismissed."


class Target:
    """One of the three tables, as it is and as it will be.

    hw_imported has "<table> id <source key>" for each id given, and "<table> row <id>" for hashes of
    what the source said last time. Against those, a difference is either the source's or ours.
    """

    def __init__(self, name: str, database: sqlite3.Connection | None) -> None:
        self.name = name
        self.before: dict[str, Record] = {}
        self._noted: dict[str, str] = {}
        if database:
            found = database.execute(f"SELECT * FROM {name}")
            columns = [column[0] for column in found.description]
            self.before = {row[0]: dict(zip(columns[1:], row[1:], strict=True)) for row in found}
            self._noted = dict(database.execute("SELECT source, fingerprint FROM hw_imported"))
        self.rows = dict(self.before)
        self.names = Names(self._notes("id"), self.before)
        self._said: dict[str, dict[str, str]] = {k: json.loads(v) for k, v in self._notes("row").items()}
        # Rows that were changed or deleted here, and those of them that the source changed too.
        self.ours, self.conflicts = set[str](), set[str]()

    def offer(self, name: str, record: Record) -> None:
        """Takes each part of the record that the source changed and nobody here did."""
        last, said = self._said.get(name), _hashes(record)
        self._said[name] = (last or {}) | said
        if last is None:
            self.rows[name] = record
            return
        held = _hashes(self.rows.get(name, {}))
        news = {part for part in said if said[part] != last.get(part)}
        ours = {part for part in said if held.get(part) not in (last.get(part), said[part])}
        if ours:
            self.ours.add(name)
        if (ours & news) - {"updated_at"}:
            self.conflicts.add(name)
        if name in self.rows:
            taken = {column: value for column, value in record.items() if _part(column) in news - ours}
            self.rows[name] = self.rows[name] | taken

    def changed(self) -> dict[str, Record]:
        return {name: row for name, row in self.rows.items() if row != self.before.get(name)}

    def new_notes(self) -> list[tuple[str, str]]:
        notes = {f"{self.name} id {key}": name for key, name in self.names.given.items()}
        notes |= {f"{self.name} row {name}": json.dumps(said) for name, said in self._said.items()}
        return [(key, note) for key, note in notes.items() if note != self._noted.get(key)]

    def insert(self, database: sqlite3.Connection) -> None:
        for name, row in self.rows.items():
            if name not in self.before:
                statement = f"INSERT INTO {self.name} (id, {', '.join(row)}) VALUES (?, {_marks(len(row))})"
                database.execute(statement, [name, *row.values()])

    def update(self, database: sqlite3.Connection, status: str | None = None) -> None:
        for name, row in self.changed().items():
            if name in self.before and status in (None, row["status"]):
                statement = f"UPDATE {self.name} SET ({', '.join(row)}) = ({_marks(len(row))}) WHERE id = ?"
                database.execute(statement, [*row.values(), name])

    def _notes(self, kind: str) -> dict[str, str]:
        start = f"{self.name} {kind} "
        return {key.removeprefix(start): note for key, note in self._noted.items() if key.startswith(start)}


class Intake:
    """Reads, and writes nothing until told to. `database` is None if it lacks our tables as yet."""

    def __init__(self, source: Source, database: sqlite3.Connection | None) -> None:
        self.targets = [Target(f"pulse_{kind}", database) for kind in ("reviews", "issues", "decisions")]
        reviews, issues, decisions = self.targets
        self.reviews = reviews_of(source, reviews.names)
        for name, record in self.reviews.rows.items():
            reviews.offer(name, record)
        known = {old: name for old, name in self.reviews.renamed.items() if name in reviews.rows}
        self.issues = issues_of(source, issues.names, known, issues.before)
        for name, record in self.issues.rows.items():
            issues.offer(name, record)
        for name in self.issues.folded.keys() & issues.before.keys():
            issues.offer(
                name, {"status": "closed", "action_taken": f"Merged into {self.issues.folded[name]}."}
            )
        self.decisions = decisions_of(source, decisions.names, self.issues)
        for name, decision in self.decisions.items():
            decisions.offer(name, decision.row)
            if name in decisions.rows:
                decisions.rows[name] = decisions.rows[name] | {"issue_id": self._home(name, decision)}
                self._close_if_dismissed(name, decision)
        self._hold_open()

    def write(self, database: sqlite3.Connection) -> None:
        reviews, issues, decisions = self.targets
        reviews.insert(database)
        reviews.update(database)
        # The triggers want an issue open before its question is asked, and answered before it closes.
        issues.insert(database)
        issues.update(database, "open")
        decisions.insert(database)
        decisions.update(database)
        issues.update(database, "closed")

    def _home(self, name: str, decision: Decision) -> str:
        """The issue that a decision is filed under. A pending one needs an issue that is open."""
        _, issues, decisions = self.targets
        row = decisions.rows[name]
        for issue in (row.get("issue_id"), decision.issue):
            if issue in issues.rows and (
                row["status"] != "pending" or issues.rows[issue]["status"] == "open"
            ):
                return str(issue)
        wanted = decision.issue or decision.wanted
        if not wanted:
            why = "it had no issue"
        elif wanted in issues.rows:
            why = f"its issue {wanted} was closed"
        else:
            why = f"its issue {wanted} was missing"
        key = next(key for key in _own_keys(name) if key not in issues.names.given)
        issue = issues.names.give(key, f"PUL-{key[:8].upper()}")
        issues.rows[issue] = {
            "review_id": None,
            "description": row["question"],
            "evidence": f"Made in the migration for decision {name}, as {why}.",
            "status": "closed" if decision.dismissed else "open",
            "action_taken": _DISMISSED if decision.dismissed else "",
            "created_at": row["created_at"],
            "updated_at": row["answered_at"] or row["created_at"],
        }
        return issue

    def _close_if_dismissed(self, name: str, decision: Decision) -> None:
        """An issue that was made only to hold a question ends when the older program dismisses that."""
        _, issues, decisions = self.targets
        row, waited = decisions.rows[name], decisions.before.get(name, {}).get("status") == "pending"
        if not (decision.dismissed and waited and row["status"] == "answered"):
            return
        issue = str(row["issue_id"])
        if issue in takewhile(bool, map(issues.names.given.get, _own_keys(name))):
            closed = {"status": "closed", "action_taken": _DISMISSED, "updated_at": row["answered_at"]}
            issues.rows[issue] = issues.rows[issue] | closed

    def _hold_open(self) -> None:
        """An issue that the source closed stays open while a question asked here waits on it."""
        _, issues, decisions = self.targets
        for row in decisions.rows.values():
            name = str(row["issue_id"])
            if row["status"] == "pending" and issues.rows[name]["status"] == "closed":
                issues.rows[name] = issues.rows[name] | {"status": "open", "action_taken": ""}
                issues.ours.add(name)
                issues.conflicts.add(name)


def _own_keys(decision: str) -> Iterator[str]:
    """The keys of the issues that are made for a decision, in the order of their use."""
    return (short_hash("decision", decision, number) for number in count())


def _hashes(record: Mapping[str, str | None]) -> dict[str, str]:
    state = {"status": [record.get(column) for column in _STATE]} if record else {}
    parts = {column: value for column, value in record.items() if column not in _STATE}
    return {part: short_hash(value) for part, value in {**parts, **state}.items()}


def _part(column: str) -> str:
    return "status" if column in _STATE else column


def _marks(number: int) -> str:
    return ", ".join("?" * number)
