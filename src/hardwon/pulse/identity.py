"""Decides which issue a finding belongs to, so that one root cause is one issue however it is worded."""

from contextlib import suppress
from typing import Any

from hardwon.errors import HardwonError
from hardwon.inbox.decisions import REJECTED
from hardwon.layout import STATE_FOLDER
from hardwon.pulse.findings import WORKFLOW, Finding, Pass

# The cosine above which two accounts of a fault in one step are taken for the same fault. Different
# faults in one step reach 0.73, and a wrong merge hides a fault where a missed one only repeats it.
_ALIKE = 0.75


def description_of(finding: Finding) -> str:
    return f"{_prefix(finding.subject)}{finding.problem}"


def issue_of(current: Pass, finding: Finding, issues: dict[str, dict[str, Any]]) -> str | None:
    """By the cause that code found, by the reviewer's own word, or else by meaning."""
    causes, prefix = current.seen.setdefault("causes", {}), _prefix(finding.subject)
    if (earlier := causes.get(finding.cause)) in issues:
        return str(earlier)
    # A rejection silences an issue for good, so no model may put what code found under one.
    eligible = {
        issue["id"]: issue
        for issue in issues.values()
        if issue["status"] == "open" or (issue["action_taken"].startswith(REJECTED) and not finding.by_code)
    }
    for issue_id in eligible:
        if issue_id.upper() == finding.same_as.strip().upper():
            return str(issue_id)
    # What code tells apart is different, however alike it reads.
    kind = finding.cause.split(":")[0]
    distinct = {issue for cause, issue in causes.items() if finding.by_code and cause.startswith(f"{kind}:")}
    candidates = {
        issue["id"]: issue["description"].removeprefix(prefix)
        for issue in eligible.values()
        if issue["description"].startswith(prefix) and issue["id"] not in distinct
    }
    if candidates:
        from hardwon.search.embedder import embed

        # With no embedder to be had, a second issue is better than a lost finding.
        with suppress(HardwonError):
            texts = [finding.problem, *candidates.values()]
            vectors = embed(texts, current.ledger.root / STATE_FOLDER / "search")
            likeness, nearest = max(zip(vectors[1:] @ vectors[0], candidates, strict=True))
            return str(nearest) if likeness >= _ALIKE else None
    return None


def _prefix(subject: str) -> str:
    return f"{subject}: " if subject == WORKFLOW or "/" in subject else f'Step "{subject}": '
