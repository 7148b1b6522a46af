"""Moves local notes to Brain: copy, verify, repoint, and only then remove."""

import posixpath
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.errors import ConflictError, InputError, did_you_mean
from hardwon.importers.brain.references import repointed
from hardwon.layout import NOTES
from hardwon.ledger import schema, shared
from hardwon.ledger.change import Author, Change
from hardwon.ledger.crash import crash_point
from hardwon.ledger.disk import read_or_none
from hardwon.ledger.history import file_diffs
from hardwon.ledger.ledger import Ledger
from hardwon.memory import brain, knowledge
from hardwon.memory.knowledge import Draft, Files
from hardwon.memory.notes import refresh_index
from hardwon.text.reading import decode


def import_notes(
    ledger: Ledger, author: Author, root: Path, names: Sequence[str], folder: str, dry_run: bool
) -> dict[str, Any]:
    """Brain's change commits first, and a copy that is there already is no clash, so this can be repeated."""
    reason = f"Imported notes into {brain.PREFIX}{folder}/"
    with ledger.rehearsal(author) if dry_run else ledger.change(author, reason) as change:
        targets, notices = _targets(change.root, root, names, folder)
        contents = {path: change.read(path) or b"" for path in targets}
        draft, left = repointed(change.root, root, targets)
        _require_no_open_run(change, draft)
        clashes, copies = _copy(Draft(root), targets, contents)
        told = {
            "notes": [
                {"path": path, "reference": brain.reference(target)} for path, target in targets.items()
            ],
            "files": file_diffs({path: sides for path, sides in draft.files.items() if path not in targets}),
            "notices": notices + left,
            "change": None,
            "brain_change": None,
        }
        if targets and not clashes and not dry_run:
            with shared.beside(change, root) as copying:
                # Another workflow may have written there before this had the lock.
                there = Draft(root)
                clashes, copies = _copy(there, targets, contents)
                if not clashes:
                    copying.write_checked(there.files)
            told["brain_change"] = copying.id
        if clashes:
            return told | {"status": "rejected", "clashes": clashes, "files": []}
        if dry_run or not targets:
            return told | {"status": "preview" if targets else "unchanged", "clashes": []}
        crash_point("after-brain-copy")
        try:
            for target, copy in copies.items():
                if read_or_none(root / target) != copy:
                    raise ConflictError(f"{brain.reference(target)} is not on disk as it was copied.")
            for path, (before, after) in draft.files.items():
                change.require(path, contents.get(path, before))
                change.write(path, after)
        except ConflictError as error:
            cure = f" `hardwon brain undo {copying.id}` takes the copies back." if copying.id else ""
            raise ConflictError(f"{error} Every local note stays.{cure}") from None
    refresh_index(ledger)
    return told | {"status": "applied", "change": change.id, "clashes": []}


def _targets(
    workspace: Path, root: Path, names: Sequence[str], folder: str
) -> tuple[dict[str, str], list[str]]:
    """Each local note's path in Brain, and notices. Subfolders below the notes' common one are kept."""
    if not names:
        raise InputError("Name the notes to import, by topic, path or glob.")
    local, chosen, notices = knowledge.paths(Draft(workspace), "notes"), list[str](), []
    topics = {knowledge.topic_of(path): path for path in local}
    there = [path.removeprefix(f"{folder}/").removesuffix(".md") for path in brain.paths(root, folder)]
    for name in names:
        near = Path(name).resolve() if name.isprintable() else workspace
        inside = near.relative_to(workspace).as_posix() if near.is_relative_to(workspace / NOTES) else name
        pattern = knowledge.topic_of(f"{posixpath.normpath(inside)}/".replace(f"{NOTES}/", "", 1).rstrip("/"))
        if name.strip() and not pattern and NOTES in inside:
            pattern = "*"
        if found := _matching(pattern, list(topics)):
            chosen += [topics[topic] for topic in found]
        elif _matching(pattern, there) or _matching(posixpath.basename(pattern), there):
            notices.append(f'"{name}" is in Brain already, and has no local copy.')
        else:
            raise InputError(f'No note in {NOTES} matches "{name:.80}".' + did_you_mean(pattern, topics))
    common = posixpath.commonpath([posixpath.dirname(path) for path in chosen] or [NOTES])
    targets: dict[str, str] = {}
    for path in dict.fromkeys(chosen):
        target = brain.path_of(root, f"{folder}/{path.removeprefix(f'{common}/')}")
        for twin, taken in targets.items():
            if taken == target:
                raise InputError(f"{twin} and {path} would both be {brain.reference(target)}. Rename one.")
        targets[path] = target
    return targets, notices


def _matching(pattern: str, topics: list[str]) -> list[str]:
    if pattern in topics:
        return [pattern]
    if any(wildcard in pattern for wildcard in "*?["):
        return [topic for topic in topics if fnmatchcase(topic, pattern)]
    below = [topic for topic in topics if topic.startswith(f"{pattern}/")]
    slugs = [*map(knowledge.slug, pattern.split("/"))]
    return below or [topic for topic in topics if [*map(knowledge.slug, topic.split("/"))] == slugs]


def _copy(
    there: Files, targets: dict[str, str], contents: dict[str, bytes]
) -> tuple[list[dict[str, str]], dict[str, bytes]]:
    """The clashes, and what Brain must then hold. Line ends and encodings make no note a different one."""
    clashes, copies = [], {}
    for path, target in targets.items():
        text, known = decode(contents[path], path), knowledge.read(there, target)
        if known is None:
            there.write(target, contents[path])
        elif known != text:
            (diff,) = file_diffs({path: (known.encode(), text.encode())})
            shown = (
                diff["diff"].replace(path, brain.reference(target), 1) or "They differ in the last line end."
            )
            clashes.append({"path": path, "reference": brain.reference(target), "diff": shown})
        copies[target] = there.read(target) or b""
    return clashes, copies


def _require_no_open_run(change: Change, draft: Draft) -> None:
    if any(path.startswith("planning/") for path in draft.files):
        unfinished = sa.select(schema.runs.c.id).where(schema.runs.c.status.in_(["running", "waiting"]))
        if run := change.connection.scalar(unfinished.filter_by(test=False).limit(1)):
            raise InputError(
                f"Run {run} keeps its own descriptions, which name these notes. Finish or cancel it."
            )
