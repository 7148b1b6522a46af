"""Holds the three tables, as they were written, against the source's own rows."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator

from hardwon.errors import HardwonError, some
from hardwon.importers.older_database import tables
from hardwon.importers.older_database.intake import Intake
from hardwon.importers.older_database.tables import (
    AUDIT,
    CONCERNS,
    DECISIONS,
    DETAILS,
    INPUTS,
    ISSUES,
    REVIEWS,
    Row,
)
from hardwon.importers.older_database.values import is_closed, is_pending, is_pulses, member, reviewer


def validate(database: sqlite3.Connection, source: tables.Source, intake: Intake) -> None:
    """Every source row must be accounted for. Only a row that was changed here may differ from its source."""
    reviews, issues, decisions = (
        {row["id"]: row for row in tables.rows_of(database, target.name)} for target in intake.targets
    )
    faults = [
        *_reviews(source, intake, reviews),
        *_issues(source, intake, issues),
        *_decisions(source, intake, decisions, issues),
    ]
    if faults:
        raise HardwonError(f"The migrated rows do not match their source: {some(faults, 5, '; ')}.")


def _reviews(source: tables.Source, intake: Intake, stored: dict[str, Row]) -> Iterator[str]:
    homes = {id(row): name for row, name in intake.reviews.origins}
    for table, module, status, summary in (
        (AUDIT, "module", "result", "reason"),
        (REVIEWS, "reviewer_type", "status", "summary"),
    ):
        rows = [row for row in source[table] if reviewer(row[module])]
        shared = Counter(homes.get(id(row)) for row in rows)
        for row in rows:
            name = homes.get(id(row), "")
            if name in intake.targets[0].ours:
                continue
            review = stored.get(name, defaultdict(str))
            found = [review[column] for column in ("pulse_run_id", "reviewer_type", "status", "summary")]
            expected = [row["pulse_run_id"], reviewer(row[module]), row[status], row[summary]]
            if shared[name] != 1 or found != expected:
                yield f'the {row[module]} of pass "{row["pulse_run_id"]}" is missing'


def _issues(source: tables.Source, intake: Intake, stored: dict[str, Row]) -> Iterator[str]:
    homes = {id(row): name for row, name in intake.issues.origins}
    merged = {
        row["fingerprint"] for row in source[DETAILS] if member(row["detail_json"], "merged_into_issue_id")
    }
    copied = {homes.get(id(row)) for row in source[ISSUES]}
    closed = defaultdict[str, list[bool]](list)
    for table, label, text in ((CONCERNS, "fingerprint", "text"), (ISSUES, "id", "description")):
        for row in source[table]:
            name = homes.get(id(row), "")
            if name in intake.targets[1].ours:
                continue
            issue = stored.get(name)
            if not issue or row[text].strip() not in f"{issue['description']}\n{issue['evidence']}":
                yield f"the finding {row[label]} is missing"
            elif row["fingerprint"] not in merged:
                closed[name].append(is_closed(row["status"]))
    found = {row["fingerprint"] for row, _ in intake.issues.origins}
    yield from (
        f"the finding {row['fingerprint']} is missing"
        for row in source[DETAILS]
        if row["fingerprint"] not in found
    )
    # A compact copy may be older or newer than its finding, and details alone have no status.
    sharing = Counter(name for _, name in intake.issues.origins)
    doubtful = copied | {name for row, name in intake.issues.origins if not row["status"]}
    unsure = {name for name in doubtful if name and sharing[name] > 1}
    for name, states in closed.items():
        if name not in unsure and all(states) != (stored[name]["status"] == "closed"):
            yield f"{name} should not be {stored[name]['status']}"


def _decisions(
    source: tables.Source, intake: Intake, stored: dict[str, Row], issues: dict[str, Row]
) -> Iterator[str]:
    homes = {id(row): name for name, decision in intake.decisions.items() for row in decision.origins}
    for row in (*filter(is_pulses, source[INPUTS]), *source[DECISIONS]):
        name = homes.get(id(row), "")
        if name in intake.targets[2].ours:
            continue
        decision = stored.get(name)
        if not decision or row["question"].strip() not in decision["question"]:
            yield f"the decision {row['id']} is missing"
            continue
        pending = all(map(is_pending, intake.decisions[name].origins))
        issue = issues.get(decision["issue_id"])
        if pending != (decision["status"] == "pending"):
            yield f"the decision {name} should not be {decision['status']}"
        elif not issue or (pending and issue["status"] != "open"):
            yield f"the decision {name} has no open issue"
