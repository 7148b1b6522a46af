"""Names the findings, and folds those that were merged into one issue each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from hardwon.importers.older_database.findings import Finding, findings_of, public_id
from hardwon.importers.older_database.names import Names
from hardwon.importers.older_database.tables import CONCERNS, EVENTS, Row, Source
from hardwon.importers.older_database.values import lines, recency

NO_ACTION = "Closed before the migration. No action was recorded."


@dataclass
class Issues:
    rows: dict[str, dict[str, str | None]] = field(default_factory=dict)
    origins: list[tuple[Row, str]] = field(default_factory=list)
    # The id of each merged finding, with the issue that it is now part of.
    folded: dict[str, str] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)

    def named(self, text: str) -> str | None:
        """The issue that an old id, a finding's id or a fingerprint stands for."""
        name = self.aliases.get(public_id(text).upper())
        return self.folded.get(name, name) if name else None


def issues_of(source: Source, names: Names, reviews: Mapping[str, str], held: Iterable[str]) -> Issues:
    """`held` are the ids that pulse_issues has already."""
    found = Issues()
    groups = _by_id(findings_of(source, names), names)
    for alias in ("shown", "fingerprint", "finding_id"):
        for name, group in groups.items():
            for finding in group:
                found.aliases.setdefault(public_id(getattr(finding, alias)).upper(), name)
    found.aliases = {name.upper(): name for name in groups} | found.aliases
    found.aliases.pop("", None)
    targets = {
        name: target
        for name, group in groups.items()
        for finding in group
        if (target := found.named(finding.merged_into))
    }
    merged, deciding = defaultdict[str, list[str]](list), {}
    for name in groups:
        ends = _ends(name, targets)
        root = min(ends, key=lambda end: (groups[end][0].created, end))
        deciding[root] = [finding for end in sorted(ends) for finding in groups[end]]
        found.origins += [(finding.row, root) for finding in groups[name]]
        if name != root:
            found.folded[name] = root
            merged[root].append(name)
    for name in deciding:
        others = [(other, finding) for other in merged[name] for finding in groups[other]]
        found.rows[name] = _issue(name, groups[name], others, reviews) | _state(deciding[name])
    # A later question may be about an issue whose finding was dropped or pruned since it was taken in.
    for name in held:
        found.aliases.setdefault(name.upper(), name)
    for event in source[EVENTS]:
        fingerprint = event["fingerprint"].strip()
        if earlier := names.of(CONCERNS, fingerprint):
            found.aliases.setdefault(public_id(fingerprint).upper(), earlier)
    return found


def _by_id(findings: list[Finding], names: Names) -> dict[str, list[Finding]]:
    """Rows that store the same id are one issue. Fingerprints that only begin alike are two."""
    groups, stored, shown = defaultdict[str, list[Finding]](list), dict[str, str](), dict[str, str]()
    findings.sort(key=lambda one: (one.compact, one.key not in names.given, not one.stored, one.created))
    for finding in findings:
        # A compact row is the older program's copy of whichever finding showed its id.
        shared = None
        if finding.compact:
            shared = shown.get(finding.shown.upper())
        elif finding.stored:
            shared = stored.get(finding.shown.upper())
        if shared:
            names.given.setdefault(finding.key, shared)
        longer = public_id(finding.fingerprint.upper()) or finding.shown
        name = names.give(finding.key, finding.shown, longer)
        groups[name].append(finding)
        shown.setdefault(finding.shown.upper(), name)
        if finding.stored:
            stored.setdefault(finding.shown.upper(), name)
    return groups


def _ends(name: str, targets: Mapping[str, str]) -> list[str]:
    """Where a chain of merges leads: to one issue, or round a cycle of them."""
    path = dict[str, int]()
    while name not in path:
        path[name] = len(path)
        name = targets.get(name, name)
    return list(path)[path[name] :]


def _issue(
    name: str, own: list[Finding], merged: list[tuple[str, Finding]], reviews: Mapping[str, str]
) -> dict[str, str | None]:
    every = [*own, *(finding for _, finding in merged)]
    description = next((one.description for one in every if one.description), "No description was recorded.")
    evidence = [text for one in own for text in (one.description, one.evidence) if text != description]
    for other, finding in merged:
        evidence += [f"Merged from {other}: {finding.description}", finding.evidence]
    if own[0].shown != name:
        evidence.append(f"Shown as {own[0].shown} before the migration.")
    if own[0].merged_into and not merged:
        evidence.append(f"Was marked as merged into {own[0].merged_into}, which led to no other issue.")
    return {
        "review_id": next(filter(None, (reviews.get(one.row["review_id"]) for one in every)), None),
        "description": description,
        "evidence": lines(*evidence),
        "created_at": min((one.created for one in every if one.created), default=""),
        "updated_at": max((one.updated for one in every), key=recency),
    }


def _state(findings: list[Finding]) -> dict[str, str | None]:
    # Between a finding and its compact copy, the one that was written last knows best.
    latest = max(findings, key=lambda one: (bool(one.row["status"]), recency(one.updated), not one.compact))
    if not all(one.closed for one in findings if one.compact == latest.compact):
        return {"status": "open", "action_taken": ""}
    actions = (one.action for one in (latest, *findings) if one.action)
    return {"status": "closed", "action_taken": next(actions, NO_ACTION)}
