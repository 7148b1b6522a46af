"""Facts, one Markdown file a topic: `Workspace.notes`, and the index that code derives from them."""

import json
from contextlib import suppress
from typing import Any, Protocol, TypedDict

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.layout import NOTES, NOTES_INDEX, files_under
from hardwon.ledger import schema
from hardwon.ledger.change import OWNER, Author
from hardwon.ledger.database import upsert
from hardwon.ledger.disk import digest, place, read_or_none
from hardwon.ledger.ledger import Ledger
from hardwon.memory import brain, knowledge
from hardwon.text.reading import decode

_SUMMARY_CHARACTERS = 160
# The parser holds about 2 kB for each fact. One that straddles two pieces is counted twice.
_LINES_AT_A_TIME = 20_000


class Shared(Protocol):
    """Where a topic with Brain's prefix goes."""

    def acting_as(self, actor: str) -> "Shared": ...

    def add(
        self, reference: str, text: str, *, replaces: str | None = None, reason: str | None = None
    ) -> dict[str, Any]: ...

    def read(self, reference: str) -> str: ...


class Notes:
    def __init__(self, ledger: Ledger, shared: Shared | None = None, author: Author = OWNER) -> None:
        self._ledger, self._shared, self._author = ledger, shared, author

    def acting_as(self, actor: str) -> "Notes":
        return Notes(self._ledger, self._shared and self._shared.acting_as(actor), Author(actor))

    def add(
        self, topic: str, text: str, *, replaces: str | None = None, reason: str | None = None
    ) -> dict[str, Any]:
        """Add a fact, unless the note has it. The fact that it `replaces` stays in history."""
        if self._shared and brain.is_reference(topic):
            return self._shared.add(topic, text, replaces=replaces, reason=reason)
        with self._ledger.change(self._author, reason or f"Noted a fact on {topic}") as change:
            applied = knowledge.apply(change, edit_for(topic, text, replaces))
        refresh_index(self._ledger)
        return {"change": change.id, "path": applied.path}

    def read(self, topic: str) -> str:
        if self._shared and brain.is_reference(topic):
            return self._shared.read(topic)
        draft = knowledge.Draft(self._ledger.root)
        text = knowledge.read(draft, knowledge.path_of(draft, "notes", topic))
        if text is None:
            raise InputError(f'There is no note on "{topic}". `hardwon note list` lists them.')
        return text

    def list(self) -> list[dict[str, Any]]:
        """Each note's topic, path, size, number of facts and opening words."""
        self._ledger.take_in_edits(files_under(self._ledger.root, NOTES), [NOTES_INDEX], under=NOTES)
        return refresh_index(self._ledger)


def edit_for(topic: str, text: str, replaces: str | None) -> knowledge.Edit:
    edit: knowledge.Edit = {"store": "notes", "op": "add", "topic": topic, "text": text}
    return (
        edit if replaces is None else edit | {"op": "edit", "old": replaces, "text": " ".join(text.split())}
    )


class NoteOutline(TypedDict):
    """What a listing says of a note: its number of facts, its size and its opening words."""

    facts: int
    bytes: int
    summary: str


def described(content: bytes, path: str) -> NoteOutline:
    """A file that is not text is still listed, with no facts."""
    count, summary = 0, ""
    with suppress(InputError):
        lines = decode(content, path).split("\n")
        for start in range(0, len(lines), _LINES_AT_A_TIME):
            facts = brain.facts("\n".join(lines[start : start + _LINES_AT_A_TIME]))
            count, summary = count + len(facts), summary or (facts[0].text if facts else "")
    return {"facts": count, "bytes": len(content), "summary": summary[:_SUMMARY_CHARACTERS]}


def refresh_index(ledger: Ledger) -> list[dict[str, Any]]:
    """Bring `_index.json` in line with the notes in history. Only those that changed are read."""
    files, path = schema.files.c, ledger.root / NOTES_INDEX
    with ledger.database.write() as connection:
        content, known = read_or_none(path), {}
        if content and digest(content) == connection.scalar(
            sa.select(schema.copies.c.hash).filter_by(path=NOTES_INDEX)
        ):
            known = {(topic["path"], topic["version"]): topic for topic in json.loads(content)["topics"]}
        query = sa.select(files.path, files.committed_hash).where(files.committed_hash.is_not(None))
        notes = connection.execute(
            query.where(files.path.startswith(f"{NOTES}/"), files.path.endswith(".md"))
        ).all()
        topics = [
            known.get((note, version[:12])) or _topic(connection, note, version[:12])
            for note, version in sorted(notes)
        ]
        lines = ",\n  ".join(json.dumps(topic, ensure_ascii=False) for topic in topics)
        rendered = (f'{{"topics": [\n  {lines}\n]}}\n' if topics else '{"topics": []}\n').encode()
        if (rendered != content or not known) and (topics or content):
            place(path, rendered)
            upsert(connection, schema.copies, ["path"], {"path": NOTES_INDEX, "hash": digest(rendered)})
    return topics


def _topic(connection: sa.Connection, path: str, version: str) -> dict[str, Any]:
    content = connection.scalar(sa.select(schema.files.c.content).filter_by(path=path)) or b""
    return {"topic": knowledge.topic_of(path), "path": path, **described(content, path), "version": version}
