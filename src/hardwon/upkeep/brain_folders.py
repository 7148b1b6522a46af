"""The triggers of Brain's folders, and the repeats in them that code can remove by itself."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hardwon.agent.delivery import MOST_PER_GUIDE
from hardwon.errors import InputError, some
from hardwon.ledger import shared
from hardwon.ledger.database import SHARED_FILE
from hardwon.memory import brain, knowledge
from hardwon.memory.knowledge import Draft, Files
from hardwon.text.markdown import blocks
from hardwon.upkeep.freshness import last_written, stale_since
from hardwon.upkeep.measures import Trigger

MOST_IN_A_FOLDER = 40_000
FOCUS = "knowledge_design"
# The kinds that curation acts on. The others are for a person to look at.
CURABLE = ("oversized", "repeated")


@dataclass(frozen=True)
class Repeat:
    """Lines of a note that the note `kept_in` says too, or has decided later."""

    path: str
    start: int
    end: int
    text: str = field(compare=False)
    kept_in: str = field(compare=False)


def name_of(folder: str) -> str:
    return f"{brain.PREFIX}{folder}/" if folder else brain.PREFIX


def folder_named(name: str) -> str:
    return name.removeprefix(brain.PREFIX).rstrip("/")


def triggers(root: Path, under: str = "") -> list[Trigger]:
    """Each has a folder for its subject."""
    written, draft = {}, Draft(root)
    if os.access(root / SHARED_FILE, os.W_OK):
        with shared.ledger_at(root).database.read() as connection:
            written = last_written(connection, root)
    folders: dict[str, dict[str, str]] = {}
    found: list[tuple[str, str, str]] = []
    for path in brain.paths(root, under):
        folder, name = posixpath.dirname(path), brain.reference(path)
        try:
            text = folders.setdefault(folder, {})[path] = knowledge.read(draft, path) or ""
        except (InputError, OSError) as error:
            found.append(("unreadable", folder, str(error)))
            continue
        if len(text) > MOST_PER_GUIDE:
            found.append(
                ("oversized", folder, f"{name} has {len(text):,} characters, over {MOST_PER_GUIDE:,}")
            )
        if brain.facts(text) and (since := stale_since(root / path, written.get(path))):
            found.append(("stale", folder, f"{name} is unchanged since {since:%Y-%m-%d}"))
    decided: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for folder, texts in folders.items():
        if (size := sum(map(len, texts.values()))) > MOST_IN_A_FOLDER:
            found.append(
                ("oversized", folder, f"its notes have {size:,} characters, over {MOST_IN_A_FOLDER:,}")
            )
        repeated = _repeats(texts)
        found += [("repeated", folder, f'{brain.reference(one.path)}: "{one.text:.100}"') for one in repeated]
        going = {(one.path, one.start) for one in repeated}
        for path, text in texts.items():
            for one in (one for one in brain.decisions(text) if (path, one.start) not in going):
                decided.setdefault(one.subject, []).append((path, one.said["subject"]))
    for places in (places for places in decided.values() if len(places) > 1):
        where = some(brain.reference(path) for path, _ in places)
        found.append(("decided_twice", posixpath.dirname(places[0][0]), f"on {places[0][1]}, in {where}"))
    return [Trigger(kind, name_of(folder), detail, focus=FOCUS) for kind, folder, detail in found]


def remove_repeats(files: Files, folder: str) -> list[str]:
    """Says what it removed. A note whose fact stays in another now goes on there."""
    texts = {path: knowledge.readable(files, path) for path in brain.notes_in(files.root, folder)}
    repeated = _repeats(texts)
    for path in dict.fromkeys(one.path for one in repeated):
        gone = {line for one in repeated if one.path == path for line in range(one.start, one.end)}
        lines = (line for number, line in enumerate(texts[path].split("\n")) if number not in gone)
        knowledge.write(files, path, "\n".join(lines))
    for one in (one for one in repeated if one.kept_in != one.path):
        brain.continue_in(files, one.path, one.kept_in)
    return [
        f'Removed from {brain.reference(one.path)}, as {brain.reference(one.kept_in)} covers it: "{one.text}"'
        for one in repeated
    ]


def _repeats(texts: dict[str, str]) -> list[Repeat]:
    return list(dict.fromkeys([*_older_decisions(texts), *_equal_facts(texts)]))


def _older_decisions(texts: dict[str, str]) -> Iterator[Repeat]:
    """Of two that differ, one goes only if both are dated and it is the older."""
    by_subject: dict[tuple[str, ...], list[tuple[str, brain.Decision]]] = {}
    for path, text in texts.items():
        for one in brain.decisions(text):
            by_subject.setdefault(one.subject, []).append((path, one))
    for copies in by_subject.values():
        home, kept = max(copies, key=lambda copy: copy[1].said["date"] or "")
        for path, one in (copy for copy in copies if copy[1] is not kept):
            is_older = one.said["date"] and one.said["date"] < kept.said["date"]
            is_whole = any((one.start, one.end) == (block.start, block.end) for block in blocks(texts[path]))
            if is_whole and (is_older or one.said["text"] == kept.said["text"]):
                yield Repeat(path, one.start, one.end, one.said[0], home)


def _equal_facts(texts: dict[str, str]) -> Iterator[Repeat]:
    """Equal words may be different facts: in two lists, as numbered steps, or in notes on two subjects."""
    unscoped: dict[str, list[Repeat]] = {}
    for path, text in texts.items():
        decided, in_list, is_scoped = {one.start for one in brain.decisions(text)}, set[str](), False
        facts = {fact.start for fact in brain.facts(text)}
        for block in blocks(text):
            if block.kind != "item" or block.source.lstrip()[0].isdigit():
                is_plain = not brain.subheadings(text, block) and block.start not in facts
                in_list, is_scoped = set(), not is_plain
            elif block.start not in decided:
                here = Repeat(path, block.start, block.end, block.text, path)
                if block.text in in_list:
                    yield here
                elif not is_scoped:
                    unscoped.setdefault(block.text, []).append(here)
                in_list.add(block.text)
    for fact, copies in (pair for pair in unscoped.items() if len(pair[1]) > 1):
        named = (one for one in copies if knowledge.mentions(fact, Path(one.path).stem))
        if home := next(named, None):
            yield from (
                Repeat(one.path, one.start, one.end, fact, home.path) for one in copies if one != home
            )
