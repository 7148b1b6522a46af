"""Small typed edits to notes and learnings, which code applies to the files as they are by then."""

import codecs
import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal, NotRequired, Protocol, TypedDict

from hardwon.errors import ConflictError, InputError
from hardwon.layout import AUTHORED, NOTES, REFERENCES, SKILL, files_under
from hardwon.ledger.change import located
from hardwon.ledger.disk import read_or_none
from hardwon.memory import entries
from hardwon.text.reading import decode

Store = Literal["notes", "learnings"]
FOLDERS: dict[Store, str] = {"notes": NOTES, "learnings": REFERENCES}
SKILL_HEADER = "---\nname: global\ndescription: How the steps of this workflow are best done.\n---\n"
_PLAIN_WORDS = 'Use a few plain words, such as "pricing".'


class Edit(TypedDict):
    """As it is stored. `forget` takes a path, and removes what the file said: its bytes, as Latin-1."""

    store: Store
    op: Literal["add", "edit", "move", "forget"]
    topic: str
    text: str
    old: NotRequired[str]
    to: NotRequired[str]
    # The folder, for an edit to a note in Brain.
    brain: NotRequired[str]


@dataclass(frozen=True)
class Applied:
    path: str
    # The entry as the file has it now, and whether it was there before.
    text: str
    repeat: bool = False


class Files(Protocol):
    """A change, or a draft of one."""

    root: Path
    files: dict[str, tuple[bytes | None, bytes | None]]

    def read(self, path: str) -> bytes | None: ...

    def write(self, path: str, content: bytes | None) -> None: ...


class Draft:
    """The files with edits made in memory only."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[str, tuple[bytes | None, bytes | None]] = {}

    def read(self, path: str) -> bytes | None:
        return self.files[path][1] if path in self.files else read_or_none(located(self.root, path))

    def write(self, path: str, content: bytes | None) -> None:
        self.files[path] = (self.files[path][0] if path in self.files else self.read(path), content)


def apply(files: Files, edit: Edit, handed: Collection[str] = ()) -> Applied:
    """`handed` are files that the edit's author was given, whose facts are no news under any topic."""
    store, text = edit["store"], edit["text"]
    path = edit["topic"] if edit["op"] == "forget" else path_of(files, store, edit["topic"])
    if edit["op"] == "add":
        return _add(files, store, path, edit["topic"], text, handed)
    if edit["op"] == "forget":
        _forget(files, path, text.encode("latin-1"))
        return Applied(path, "")
    before = read(files, path)
    if before is None:
        raise ConflictError(f"{path} does not exist")
    if edit["op"] == "move":
        return _move(files, store, path, before, edit)
    write(files, path, entries.edited(before, edit["old"], text))
    return Applied(path, text)


def forgetting(root: Path) -> list[Edit]:
    """Edits that remove every note as it is now, and spare what is added before they apply."""
    draft = Draft(root)
    return [
        {"store": "notes", "op": "forget", "topic": path, "text": (draft.read(path) or b"").decode("latin-1")}
        for path in paths(draft, "notes")
    ]


def path_of(files: Files, store: Store, topic: str) -> str:
    """The file for a topic or subject: the one that exists under that name in any spelling, or a new one."""
    folder, name = FOLDERS[store], check_topic(store, topic)
    if store == "learnings" and name == "SKILL":
        return SKILL
    if files.read(f"{folder}/{name}.md") is not None:
        return f"{folder}/{name}.md"
    if re.search(r"[/\\]", name):
        raise InputError(f'"{topic}" cannot name a new file in {folder}. {_PLAIN_WORDS}')
    usual = f"{folder}/{slug(name)}.md"
    if files.read(usual) is not None:
        return usual
    return next((path for path in paths(files, store) if slug(topic_of(path)) == slug(name)), usual)


def check_topic(store: Store, topic: str) -> str:
    """The topic as a name within its folder. One that could leave it, or names another store, is refused."""
    name = topic.strip().removeprefix(f"{FOLDERS[store]}/").removesuffix(".md")
    name = "SKILL" if f"{name}.md" == SKILL else name
    odd = not name.isprintable() or len(name.encode()) > 200 or name.startswith("brain:") or not slug(name)
    if odd or any(not part or part[0] in "._" for part in re.split(r"[/\\]", name)):
        raise InputError(f'"{topic:.80}" cannot name a file in {FOLDERS[store]}. {_PLAIN_WORDS}')
    return name


def paths(files: Files, store: Store) -> list[str]:
    folder = FOLDERS[store]
    edited = {path: sides[1] for path, sides in files.files.items() if path.startswith(f"{folder}/")}
    known = {*(path for path in files_under(files.root, folder) if path.endswith(".md")), *edited}
    return sorted(path for path in known if edited.get(path, b"") is not None)


def topic_of(path: str) -> str:
    return path.removeprefix(f"{NOTES}/").removeprefix(f"{REFERENCES}/").removesuffix(".md")


@lru_cache(maxsize=50_000)
def slug(topic: str) -> str:
    kept = (
        c if unicodedata.category(c)[0] in "LNM" or c in "+#" else " "
        for c in unicodedata.normalize("NFC", topic)
    )
    return "-".join("".join(kept).lower().split())


def mentions(text: str, name: str) -> bool:
    """As whole words, whatever their case and punctuation."""
    return f"-{slug(name)}-" in f"-{slug(text)}-"


def read(files: Files, path: str) -> str | None:
    content = files.read(path)
    return None if content is None else decode(content, path)


def readable(files: Files, path: str) -> str:
    """For a look through many files, which one that is not text must not stop. `health` reports those."""
    try:
        return read(files, path) or ""
    except InputError:
        return ""


def authored(files: Files) -> dict[str, str]:
    """The text of each file that may name a note, by path."""
    return {
        path: readable(files, path)
        for top in (*AUTHORED, "knowledgebase", "learnings")
        for path in files_under(files.root, top)
        if (files.root / path).stat().st_size < 2**20
    }


def _add(files: Files, store: Store, path: str, topic: str, text: str, handed: Iterable[str]) -> Applied:
    text = re.sub(r"\A\s*[-*+]\s+", "", text.replace("\r\n", "\n").replace("\r", "\n")).strip()
    if not text or "\0" in text:
        raise InputError("There is no text to add." if not text else "The text holds a NUL character.")
    # "Based in Oslo" is news under another topic. "Acme is based in Oslo" is not.
    named = [one for one in handed if {*slug(topic_of(one)).split("-")} & {*slug(text).split("-")}]
    others = [SKILL, *paths(files, store)] if store == "learnings" else named
    for candidate in dict.fromkeys([path, *others]):
        if known := entries.find(readable(files, candidate), text):
            return Applied(candidate, known, repeat=True)
    _append(files, store, path, topic, text)
    return Applied(path, text)


def _append(files: Files, store: Store, path: str, topic: str, text: str) -> None:
    before = read(files, path)
    start = SKILL_HEADER if path == SKILL else f"# {' '.join(topic_of(topic).split())}\n"
    write(files, path, entries.added(start if before is None else before, text))
    if store == "learnings" and before is None and path != SKILL:
        link = f"[{topic_of(path)}](references/{topic_of(path)}.md)"
        if link not in (read(files, SKILL) or ""):
            _append(files, store, SKILL, "", link)


def _move(files: Files, store: Store, path: str, before: str, edit: Edit) -> Applied:
    target, entry = path_of(files, store, edit["to"]), entries.whole(before, edit["text"])
    if entry is None:
        raise ConflictError(f"{path} has no such entry")
    if target != path:
        write(files, path, entries.edited(before, entry.text, ""))
        there = read(files, target)
        if not entries.find(there or "", entry.text):
            start = f"# {edit['to']}\n" if there is None else there
            gap = (
                "\n"
                if entry.kind == "item" and start.rstrip().split("\n")[-1].startswith(("- ", "  "))
                else "\n\n"
            )
            write(files, target, start.rstrip("\n") + gap + entry.source + "\n")
    return Applied(target, entry.text)


def _forget(files: Files, path: str, then: bytes) -> None:
    if files.read(path) in (then, None):
        files.write(path, None)
        return
    now = read(files, path) or ""
    known, lines = {entry.text for entry in entries.entries(decode(then, path))}, now.split("\n")
    for entry in reversed(entries.entries(now)):
        if entry.text in known:
            del lines[entry.start : entry.end]
    write(files, path, "\n".join(lines))


def is_empty_note(path: str, text: str) -> bool:
    return path.startswith(NOTES) and bool(re.fullmatch(r"\s*(# .*\s*)?", text))


def write(files: Files, path: str, text: str) -> None:
    """Keeps the file's line ends and byte-order mark. A note with nothing left but its title goes."""
    was = files.read(path) or b""
    if is_empty_note(path, text):
        files.write(path, None)
        return
    as_utf8 = was.decode(errors="ignore")
    if not as_utf8.isascii() and as_utf8.encode() != was and b"\0" not in was:
        raise InputError(
            f"{path} mixes UTF-8 with another encoding, and saving it would garble it. Save it as UTF-8."
        )
    content = text.replace("\n", "\r\n" if b"\r" in was else "\n").encode(errors="replace")
    if was.startswith(codecs.BOM_UTF8):
        content = codecs.BOM_UTF8 + content
    files.write(path, content)
