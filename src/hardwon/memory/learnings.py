"""How-to: the workflow's skill, and when each of its lessons was last confirmed."""

import hashlib
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.layout import SKILL, files_under
from hardwon.ledger import provenance, schema
from hardwon.ledger.change import OWNER, Change
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import INTERNAL, Row, fetch, scan, to_json
from hardwon.ledger.runs import IS_NO_ASK
from hardwon.memory import entries, knowledge
from hardwon.text.front_matter import split
from hardwon.text.reading import read_text

STALE_AFTER_DAYS, STALE_AFTER_RUNS = 30, 20
_CONFIRMATIONS = f"{INTERNAL}lessons"
_LINK = re.compile(r"\[[^\]]*\]\(references/[^)]*\)")


@dataclass(frozen=True)
class Skill:
    path: str
    name: str
    description: str
    body: str


def load_skill(root: Path, path: str) -> Skill:
    """Raises InputError, with the file and line, for a broken header."""
    return _parsed_skill(read_text(root / path, path), path)


@lru_cache(maxsize=64)
def _parsed_skill(text: str, path: str) -> Skill:
    """Every item's briefing has the skills, and YAML is slow to read."""
    fields, body = split(text, path)
    name = str(fields.get("name") or Path(path).parent.name)
    return Skill(path, name, " ".join(str(fields.get("description", "")).split()), body.strip())


def skill_paths(root: Path) -> list[str]:
    return sorted(path for path in files_under(root, "learnings") if path.endswith("/SKILL.md"))


def confirm(change: Change, text: str) -> None:
    """Record that a lesson has just proved right. Its text is its identity, so it may move between files."""
    key, author = _key(text), change.author
    before = fetch(change.connection, _CONFIRMATIONS, [key]).get(key)
    steps = sorted({*(before.data["steps"] if before else ()), *filter(None, [author.step])})
    change.put_rows(_CONFIRMATIONS, [(key, before, Row({"time": schema.now(), "steps": steps}))])


def lessons(connection: sa.Connection, root: Path, *, learned_only: bool = False) -> list[dict[str, Any]]:
    """Every lesson. Only one that a step learned goes stale: what the owner wrote needs no proof."""
    confirmed = {key: row.data for key, row in scan(connection, _CONFIRMATIONS)}
    if learned_only and not confirmed:
        return []
    draft, found, fresh_since = knowledge.Draft(root), [], _fresh_since(connection)
    for path in (SKILL, *knowledge.paths(draft, "learnings")):
        written = (
            {}
            if learned_only
            else {line["line"]: line["time"] for line in provenance.lines_of(connection, path)[0]}
        )
        for entry in entries.entries(knowledge.readable(draft, path)):
            record = confirmed.get(_key(entry.text), {"time": written.get(entry.start + 1), "steps": []})
            if not _LINK.fullmatch(entry.text) and (record["steps"] or not learned_only):
                stale = bool(record["steps"]) and record["time"] < fresh_since
                place = {"subject": "SKILL" if path == SKILL else knowledge.topic_of(path), "path": path}
                found.append(
                    {
                        **place,
                        "text": entry.text,
                        "confirmed": record["time"],
                        "steps": record["steps"],
                        "stale": stale,
                    }
                )
    return found


class Learnings:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def add(self, subject: str, text: str) -> dict[str, Any]:
        """Add a lesson, or confirm it if it is there."""
        with self._ledger.change(OWNER, f"Confirmed a lesson on {subject}") as change:
            applied = knowledge.apply(
                change, {"store": "learnings", "op": "add", "topic": subject, "text": text}
            )
            confirm(change, applied.text)
        return {"change": change.id, "path": applied.path}

    def remove(self, subject: str, text: str) -> dict[str, Any]:
        with self._ledger.change(OWNER, f"Removed a lesson on {subject}") as change:
            edit: knowledge.Edit = {
                "store": "learnings",
                "op": "edit",
                "topic": subject,
                "old": text,
                "text": "",
            }
            if not entries.whole(
                knowledge.readable(change, knowledge.path_of(change, "learnings", subject)), text
            ):
                raise InputError(f'"{subject}" has no such lesson. `hardwon learning list` lists them.')
            applied = knowledge.apply(change, edit)
        return {"change": change.id, "path": applied.path}

    def list(self, *, stale: bool = False) -> list[dict[str, Any]]:
        with self._ledger.database.read() as connection:
            return [
                lesson for lesson in lessons(connection, self._ledger.root) if lesson["stale"] or not stale
            ]


def _fresh_since(connection: sa.Connection) -> str:
    runs = sa.select(schema.runs.c.started).filter_by(status="completed", test=False).where(IS_NO_ASK)
    by_runs = connection.scalar(
        runs.order_by(schema.runs.c.started.desc()).offset(STALE_AFTER_RUNS - 1).limit(1)
    )
    return max(by_runs or "", (datetime.now(UTC) - timedelta(STALE_AFTER_DAYS)).isoformat())


def _key(text: str) -> str:
    return to_json({"lesson": hashlib.sha256(" ".join(entries.words(text)).encode()).hexdigest()[:24]})
