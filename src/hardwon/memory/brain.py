"""Brain: a tree of notes that workflows share. A decision in it is kept once, and updated in place."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from hardwon.errors import ConflictError, InputError
from hardwon.layout import files_under
from hardwon.memory import entries, knowledge
from hardwon.memory.knowledge import Applied, Draft, Edit, Files
from hardwon.text.markdown import Block, blocks

PREFIX = "brain:"
_DECISION = re.compile(
    r"Decision on (?P<subject>[^:]{1,200}): (?P<text>.+?)(?: \(decided by .+, (?P<date>[\d-]{10})\))?", re.I
)
_CONTINUED = re.compile(rf"Continued in ({PREFIX}\S+)\.")


@dataclass(frozen=True)
class Decision:
    """An entry's first paragraph, lines `start` up to `end`. What is nested below it is not the decision."""

    subject: tuple[str, ...]
    said: re.Match[str]
    start: int
    end: int


def is_reference(topic: str) -> bool:
    return topic.strip().startswith(PREFIX)


def reference(path: str) -> str:
    return PREFIX + path.removesuffix(".md")


def plain_reference(path: str) -> str:
    """In one word, so that running text shows where it ends."""
    return PREFIX + "/".join(map(knowledge.slug, path.removesuffix(".md").split("/")))


def paths(root: Path, folder: str = "") -> list[str]:
    """The notes in a folder and below it."""
    return sorted(
        path.removeprefix("./") for path in files_under(root, folder or ".") if path.endswith(".md")
    )


def notes_in(root: Path, folder: str) -> list[str]:
    """The folder's own, and none of those below it."""
    return [path for path in paths(root, folder) if posixpath.dirname(path) == folder]


def path_of(root: Path, topic: str) -> str:
    """The note's path within Brain: the one that exists in any spelling, or a new one. It cannot leave."""
    return _located(root, topic.strip().removesuffix(".md"), ".md")


def folder_of(root: Path, name: str) -> str:
    return _located(root, name.strip().rstrip("/"), "")


def decision(subject: str, text: str) -> str:
    """The statement that `apply` takes for a decision."""
    statement = f"Decision on {' '.join(subject.split())}: {' '.join(text.split())}"
    if ":" in subject or not _DECISION.fullmatch(statement):
        raise InputError("A decision needs a short subject with no colon, and a text.")
    return statement


def decisions(text: str) -> Iterator[Decision]:
    for entry in entries.entries(text) if "decision on" in text.lower() else ():
        head = re.split(r"\n\s*(?:\n|[-*+] |\d+[.)] )", entry.source)[0]
        if said := _DECISION.fullmatch(" ".join(head.split()).lstrip("-*+ ")):
            subject = tuple(entries.words(said["subject"]))
            yield Decision(subject, said, entry.start, entry.start + head.count("\n") + 1)


def overruled(files: Files, statement: str) -> list[str]:
    """The decisions that adding this statement would take the place of, less their stamps."""
    known = (one.said for new in decisions(statement) for _, one in _on_subject(files, new.subject))
    return [f"Decision on {said['subject']}: {said['text']}" for said in known]


def facts(text: str) -> list[Block]:
    """A note's entries, less those that only say where it goes on."""
    return [entry for entry in entries.entries(text) if not _CONTINUED.fullmatch(entry.text)]


def continue_in(files: Files, path: str, target: str) -> None:
    """Other workflows may name a note, so it says where the facts that left it went."""
    text, line = knowledge.read(files, path) or "", f"Continued in {plain_reference(target)}."
    if line not in map(str.rstrip, text.split("\n")):
        knowledge.write(files, path, _inserted(text, line, ()))


def continuations(root: Path, path: str) -> list[str]:
    """The notes that a note goes on in, and those that they do. None lies outside its own folder."""
    found, draft = [path], Draft(root)
    for one in found:
        for line in knowledge.readable(draft, one).split("\n"):
            with suppress(InputError):
                target = (named := _CONTINUED.fullmatch(line.rstrip())) and path_of(root, named[1])
                if target and target not in found and is_within(target, posixpath.dirname(one)):
                    found.append(target)
    return found[1:]


def is_within(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def apply(files: Files, edit: Edit, decided_by: str) -> Applied:
    """Safe to repeat, since it commits before the change that brought it. No edit removes a note."""
    path = path_of(files.root, edit["topic"])
    text = re.sub(r"\A\s*[-*+]\s+", "", re.sub(r"\r\n?", "\n", edit["text"])).strip()
    before = knowledge.read(files, path)
    if "\0" in text or (edit["op"] == "add" and not text):
        raise InputError("The text is empty, or holds a NUL character.")
    if edit["op"] == "add":
        if said := _DECISION.fullmatch(" ".join(text.split())):
            return _decide(files, path, said, decided_by)
        if known := entries.find(before or "", text):
            return Applied(path, known, repeat=True)
        _append(files, path, text)
    elif before is None:
        raise ConflictError(f"{reference(path)} does not exist")
    elif edit["op"] == "move":
        return _move(files, path, before, text, edit["to"])
    elif (
        text and entries.find(before, text) and " ".join(edit["old"].split()) not in " ".join(before.split())
    ):
        return Applied(path, text, repeat=True)
    else:
        _edit(files, path, before, entries.edited(before, edit["old"], text), decided_by)
    return Applied(path, text)


def subheadings(text: str, block: Block) -> tuple[str, ...]:
    """The headings that a block stands under, less the note's title."""
    first = next((one for one in blocks(text) if one.level), None)
    has_title = first is not None and first.level == 1
    return block.headings[1:] if has_title else block.headings


def _located(root: Path, name: str, suffix: str) -> str:
    parts = name.removeprefix(PREFIX).split("/")
    odd = not name.isprintable() or "\\" in name or len(name.encode()) > 250
    if odd or not all(knowledge.slug(part) and part[0] not in "._" for part in parts):
        raise InputError(f'"{name:.80}" is no note of Brain\'s. A reference is like {PREFIX}company/pricing.')
    place = root
    for part, ending in zip(parts, [*[""] * (len(parts) - 1), suffix], strict=True):
        if not (place / (part + ending)).exists():
            names = sorted(one.name.removesuffix(ending) for one in place.glob(f"[!._]*{ending}"))
            part = next((one for one in names if knowledge.slug(one) == knowledge.slug(part)), None) or (
                knowledge.slug(part)
            )
        place /= part + ending
        if place.is_symlink():
            raise InputError(
                f"{reference(name.removeprefix(PREFIX))} is a link, which could lead out of Brain."
            )
        if not ending and place.is_file():
            raise InputError(f"{PREFIX}{place.relative_to(root)} is a file, not a folder.")
    return place.relative_to(root).as_posix()


def _on_subject(files: Files, subject: tuple[str, ...]) -> list[tuple[str, Decision]]:
    # Looking through a draft keeps a change from taking every note into history.
    view = Draft(files.root)
    view.files = files.files
    return [
        (place, one)
        for place in dict.fromkeys([*paths(files.root), *files.files])
        for one in decisions(knowledge.readable(view, place))
        if one.subject == subject
    ]


def _decide(files: Files, path: str, said: re.Match[str], decided_by: str) -> Applied:
    """A subject that hand edits have stored twice is updated in both places, so that neither misleads."""
    statement = _stamped(said, decided_by)
    known = _on_subject(files, tuple(entries.words(said["subject"])))
    if not known:
        _append(files, path, statement)
        return Applied(path, statement)
    if all(entries.signature(one.said["text"]) == entries.signature(said["text"]) for _, one in known):
        return Applied(known[0][0], known[0][1].said[0], repeat=True)
    for place, one in reversed(known):
        knowledge.write(files, place, _replaced(knowledge.read(files, place) or "", one, statement))
    return Applied(known[0][0], statement)


def _edit(files: Files, path: str, before: str, after: str, decided_by: str) -> None:
    """Whoever changes a decision's words has decided it."""
    known, now = {one.said[0] for one in decisions(before)}, list(decisions(after))
    for one in (one for one in reversed(now) if one.said[0] not in known):
        had = _on_subject(files, one.subject)
        if had and sum(other.subject == one.subject for other in now) > sum(at == path for at, _ in had):
            raise ConflictError(f"The decision on {one.said['subject']} is in {reference(had[0][0])} already")
        after = _replaced(after, one, _stamped(one.said, decided_by))
    knowledge.write(files, path, after)


def _move(files: Files, path: str, before: str, text: str, to: str) -> Applied:
    """Word for word, and under the headings that it had."""
    entry = entries.whole(before, text)
    if entry is None or entry not in facts(before) or not is_reference(to):
        raise ConflictError(
            f"{reference(path)} has no such fact" if is_reference(to) else f'"{to}" is not in Brain'
        )
    if (target := path_of(files.root, to)) != path:
        above, lines = subheadings(before, entry), before.split("\n")
        left = "\n".join(lines[: entry.start] + lines[entry.end :])
        knowledge.write(files, path, _without_empty(left, entry.headings, len(above)))
        there = knowledge.read(files, target) or _title(target)
        if all((one.text, subheadings(there, one)) != (entry.text, above) for one in facts(there)):
            knowledge.write(files, target, _inserted(there, entry.source, above))
    return Applied(target, entry.text)


def _without_empty(text: str, headings: tuple[str, ...], most: int) -> str:
    """Less the innermost of these headings, as far as nothing stands under them any more."""
    for depth in range(len(headings), len(headings) - most, -1):
        under, lines = (
            [one for one in blocks(text) if one.headings[:depth] == headings[:depth]],
            text.split("\n"),
        )
        if len(under) == 1:
            parts = (
                "\n".join(lines[: under[0].start]).rstrip(),
                "\n".join(lines[under[0].end :]).strip("\n"),
            )
            text = "\n\n".join(filter(None, parts)) + "\n"
    return text


def _inserted(text: str, source: str, above: tuple[str, ...]) -> str:
    """At the end of what stands directly under these subheadings, which are added if the note lacks them."""
    lines, last = text.split("\n"), None
    for block in blocks(text):
        if subheadings(text, block) == above:
            last = block
    if last is None and above:
        titles = [f"{'#' * level} {title}" for level, title in enumerate(above, 2)]
        return "\n\n".join([text.rstrip("\n"), *titles, source]) + "\n"
    at = last.end if last else next((block.start for block in blocks(text)), len(lines))
    gap = "\n" if last and last.kind == "item" and source.startswith("- ") else "\n\n"
    head, rest = "\n".join(lines[:at]).rstrip("\n"), "\n".join(lines[at:]).strip("\n")
    before = head + gap if head else ""
    after = f"\n\n{rest}" if rest else ""
    return f"{before}{source}{after}\n"


def _replaced(text: str, old: Decision, statement: str) -> str:
    lines = text.split("\n")
    lines[old.start : old.end] = [lines[old.start][: lines[old.start].lower().index("decision")] + statement]
    return "\n".join(lines)


def _stamped(said: re.Match[str], decided_by: str) -> str:
    stamp = f"(decided by {' '.join(decided_by.split())}, {datetime.now(UTC):%Y-%m-%d})"
    return f"Decision on {said['subject']}: {said['text']} {stamp}"


def _title(path: str) -> str:
    return f"# {Path(path).stem}\n"


def _append(files: Files, path: str, text: str) -> None:
    knowledge.write(files, path, entries.added(knowledge.read(files, path) or _title(path), text))
