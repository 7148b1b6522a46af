"""Gathers what the older tables say about each finding."""

from collections import defaultdict
from dataclasses import dataclass

from hardwon.importers.older_database.names import Names
from hardwon.importers.older_database.tables import CONCERNS, DETAILS, FIXED, FIXES, ISSUES, Row, Source
from hardwon.importers.older_database.values import (
    is_closed,
    lines,
    member,
    moment,
    parsed,
    plain,
    recency,
    word,
)

_PLACE = {"step_id": "Step", "phase": "Phase"}
_COMPLETED = ("completed", "complete", "done", "succeeded", "success", "applied", "fixed", "verified")
_CAME_TO_NOTHING = ("failed", "blocked", "abandoned", "cancelled", "interrupted", "reverted", "rolled_back")


@dataclass(frozen=True)
class Finding:
    key: str
    row: Row
    # The id that users saw, and whether it was stored or came from the fingerprint.
    shown: str
    stored: bool
    description: str
    evidence: str
    action: str
    created: str
    updated: str
    fingerprint: str = ""
    finding_id: str = ""
    merged_into: str = ""
    compact: bool = False

    @property
    def closed(self) -> bool:
        return is_closed(self.row["status"])


def public_id(text: str) -> str:
    text = text.strip()
    if not text:
        return ""
    bare = text[len("PUL-") :] if text.upper().startswith("PUL-") else text
    return f"PUL-{bare}"


def findings_of(source: Source, names: Names) -> list[Finding]:
    details = defaultdict[str, list[Row]](list)
    for detail in sorted(source[DETAILS], key=lambda row: recency(row["updated_at"])):
        details[detail["fingerprint"]].append(detail)
    fixes = _last_fixes(source)
    # Details whose concern is gone still describe a finding, and nothing says that it is closed.
    alone = details.keys() - {concern["fingerprint"] for concern in source[CONCERNS]}
    concerns = [*source[CONCERNS], *(defaultdict(str, fingerprint=one) for one in sorted(alone))]
    return [
        *(_finding(row, details[row["fingerprint"]], fixes, names) for row in concerns),
        *(_compact(row, names) for row in source[ISSUES]),
    ]


def _finding(concern: Row, details: list[Row], fixes: dict[str, str], names: Names) -> Finding:
    fingerprint = concern["fingerprint"].strip()
    key = names.key(CONCERNS, fingerprint or concern["text"])
    latest = details[-1] if details else defaultdict(str)
    description = lines(concern["text"]) or member(latest["detail_json"], "summary")
    place = " ".join(f"{label}: {concern[name]}." for name, label in _PLACE.items() if concern[name])
    told = [text for detail in details for text in _told(detail["detail_json"]) if text != description]
    times = [concern["first_seen_at"], concern["last_seen_at"], concern["resolved_at"], latest["updated_at"]]
    return Finding(
        key,
        concern,
        shown=public_id(concern["issue_id"]) or f"PUL-{(fingerprint or key)[:8].upper()}",
        stored=bool(concern["issue_id"].strip()),
        description=description,
        evidence=lines(place, *told),
        action=lines(concern["resolution_note"]) or fixes.get(fingerprint, ""),
        created=moment(*times),
        updated=moment(max(times, key=recency)),
        fingerprint=fingerprint,
        finding_id=latest["finding_id"],
        merged_into=member(latest["detail_json"], "merged_into_issue_id").strip(),
    )


def _told(detail: str) -> list[str]:
    value = parsed(detail)
    if isinstance(value, dict):
        return [plain(value.get("summary")), plain(value.get("evidence"))]
    return [plain(value)]


def _compact(issue: Row, names: Names) -> Finding:
    key = names.key(ISSUES, issue["id"])
    return Finding(
        key,
        issue,
        shown=public_id(issue["id"]) or f"PUL-{key[:8].upper()}",
        stored=True,
        description=lines(issue["description"]),
        evidence=plain(parsed(issue["evidence"])),
        action=lines(issue["action_taken"]),
        created=moment(issue["created_at"], issue["updated_at"]),
        updated=moment(issue["updated_at"], issue["created_at"]),
        compact=True,
    )


def _last_fixes(source: Source) -> dict[str, str]:
    """The summary of each fingerprint's last completed fix."""
    completed = {
        fix["attempt_id"]: fix
        for fix in source[FIXES]
        # An attempt that timed out or broke has an end time too, so the time counts only by itself.
        if word(fix["status"]) in _COMPLETED or (fix["completed_at"] and not word(fix["status"]))
    }
    links = [
        link
        for link in source[FIXED]
        if link["attempt_id"] in completed and word(link["disposition"]) not in _CAME_TO_NOTHING
    ]
    links.sort(key=lambda link: recency(completed[link["attempt_id"]]["completed_at"]))
    return {
        link["fingerprint"].strip(): summary
        for link in links
        if (summary := lines(completed[link["attempt_id"]]["summary"], link["summary"]))
    }
