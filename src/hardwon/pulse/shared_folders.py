"""Architecture's findings on Brain's folders. Code makes them, so they cost no model call."""

from collections.abc import Iterator
from typing import Any

from hardwon.ledger.disk import digest, read_or_none
from hardwon.memory import brain
from hardwon.plan.workflow import fingerprint
from hardwon.pulse.findings import Finding, Pass, Repair, bullets
from hardwon.upkeep import brain_folders, health

_PROBLEMS = {
    "curate": "It has grown too large, or repeats itself.",
    "review": "It has notes to review: stale, unreadable, or with a decision that is stored twice.",
}


def mark(current: Pass, subject: str) -> str:
    """Changes with the folder's notes, and with what Pulse may do there."""
    places, folder = health.brain_of(current.workflow), brain_folders.folder_named(subject)
    files = [places.brain / path for path in brain.notes_in(places.brain, folder)] if places.brain else []
    return fingerprint([places.writes_brain, {file.name: digest(read_or_none(file)) for file in files}])


def findings(current: Pass, subject: str, triggers: list[dict[str, Any]], forced: bool) -> Iterator[Finding]:
    """With "read" access, Pulse only reports."""
    is_new = forced or mark(current, subject) not in current.seen.get("curated", {}).get(subject, ())
    may_curate = health.brain_of(current.workflow).writes_brain and is_new
    for need, problem in _PROBLEMS.items():
        if own := [one for one in triggers if _need(one) == need]:
            details = bullets(f"{one['kind']}: {one['detail']}" for one in own[:10])
            cure = ""
            if need == "curate" and not may_curate:
                cure = f"`hardwon brain curate {subject}` can mend that.\n"
            yield Finding(
                subject,
                problem,
                details,
                cause_of(own[0]),
                by_code=True,
                repair=Repair("curate", subject) if need == "curate" and may_curate else None,
                question=f"{subject} {problem}\n{details}\n{cure}Should this be pursued?",
            )


def cause_of(trigger: dict[str, Any]) -> str:
    return f"health:{trigger['subject']}:{_need(trigger)}"


def _need(trigger: dict[str, Any]) -> str:
    return "curate" if trigger["kind"] in brain_folders.CURABLE else "review"
