"""Brain: a tree of notes that workflows share. A decision in it is kept once, and updated in place."""

import re
from datetime import UTC, datetime
from pathlib import Path

from hardwon.errors import ConflictError, InputError
from hardwon.stores import entries, knowledge
from hardwon.stores.knowledge import Applied, Edit, Files
from hardwon.stores.layout import files_under

PREFIX = "brain:"
_DECISION = re.compile(
    r"Decision on (?P<subject>[^:]{1,200}): (?P<text>.+?)(?: \(decided by .+, [\d-]{10}\))?", re.I
)


def is_reference(topic: str) -> bool:
    return topic.strip().startswith(PREFIX)


def reference(path: str) -> str:
    return PREFIX + path.removesuffix(".md")


def paths(root: Path) -> list[str]:
    return sorted(path.removeprefix("./") for path in files_under(root, ".") if path.endswith(".md"))


def path_of(root: Path, topic: str) -> str:
    """The note's path within Brain: the one that exists in any spelling, or a new one. It cannot leave."""
    *folders, name = parts = topic.strip().removeprefix(PREFIX).removesuffix(".md").split("/")
    odd = not topic.isprintable() or "\\" in topic or len(topic.encode()) > 250
    if odd or not all(knowledge.slug(part) and part[0] not in "._" for part in parts):
        raise InputError(
            f'"{topic:.80}" is no note of Brain\'s. A reference is like {PREFIX}company/pricing.'
        )
    path = "/".join(parts) + ".md"
    if not (root / path).exists():
        folder = "/".join(folders if root.joinpath(*folders).is_dir() else map(knowledge.slug, folders))
        siblings = sorted(one.stem for one in (root / folder).glob("*.md"))
        stem = next((one for one in siblings if knowledge.slug(one) == knowledge.slug(name)), None)
        path = f"{folder}/{stem or knowledge.slug(name)}.md".lstrip("/")
    if (root / path).resolve() != root / path:
        raise InputError(f"{reference(path)} is a link, which could lead out of Brain.")
    return path


def decision(subject: str, text: str) -> str:
    """The statement that `apply` takes for a decision."""
    statement = f"Decision on {' '.join(subject.split())}: {' '.join(text.split())}"
    if ":" in subject or not _DECISION.fullmatch(statement):
        raise InputError("A decision needs a short subject with no colon, and a text.")
    return statement


def apply(files: Files, edit: Edit, decided_by: str) -> Applied:
    """Safe to repeat, since it commits before the change that brought it."""
    path, text = path_of(files.root, edit["topic"]), edit["text"].strip().removeprefix("- ")
    before = knowledge.read(files, path)
    if "\0" in text or (edit["op"] == "add" and not text):
        raise InputError("The text is empty, or holds a NUL character.")
    if edit["op"] == "add":
        if said := _DECISION.fullmatch(" ".join(text.split())):
            return _decide(files, path, said, decided_by)
        if known := entries.find(before or "", text):
            return Applied(path, known, repeat=True)
        _append(files, path, text)
    elif edit["op"] != "edit" or before is None:
        raise ConflictError(f"{reference(path)} does not exist" if before is None else "Brain takes no move")
    elif text and entries.find(before, text) and edit["old"] not in before:
        return Applied(path, text, repeat=True)
    else:
        knowledge.write(
            files, path, _restamped(before, entries.edited(before, edit["old"], text), decided_by)
        )
    return Applied(path, text)


def _decide(files: Files, path: str, said: re.Match[str], decided_by: str) -> Applied:
    statement, subject = _stamped(said, decided_by), entries.words(said["subject"])
    for place in dict.fromkeys([path, *paths(files.root), *files.files]):
        text = knowledge.readable(files, place)
        for entry in entries.entries(text) if "decision on" in text.lower() else ():
            if (known := _DECISION.fullmatch(entry.text)) and entries.words(known["subject"]) == subject:
                if entries.signature(known["text"]) == entries.signature(said["text"]):
                    return Applied(place, entry.text, repeat=True)
                lines = text.split("\n")
                lines[entry.start : entry.end] = [f"- {statement}"]
                knowledge.write(files, place, "\n".join(lines))
                return Applied(place, statement)
    _append(files, path, statement)
    return Applied(path, statement)


def _restamped(before: str, after: str, decided_by: str) -> str:
    """Whoever changes a decision's words has decided it."""
    known, lines = {entry.text for entry in entries.entries(before)}, after.split("\n")
    for entry in reversed(entries.entries(after)):
        if entry.text not in known and (said := _DECISION.fullmatch(entry.text)):
            lines[entry.start : entry.end] = [f"- {_stamped(said, decided_by)}"]
    return "\n".join(lines)


def _stamped(said: re.Match[str], decided_by: str) -> str:
    stamp = f"(decided by {' '.join(decided_by.split())}, {datetime.now(UTC):%Y-%m-%d})"
    return f"Decision on {said['subject']}: {said['text']} {stamp}"


def _append(files: Files, path: str, text: str) -> None:
    before = knowledge.read(files, path)
    knowledge.write(files, path, entries.added(f"# {Path(path).stem}\n" if before is None else before, text))
