"""The registry's three files: where they are, and reading them."""

from pathlib import Path

from hardwon.errors import InputError
from hardwon.layout import PLAN
from hardwon.memory import knowledge
from hardwon.memory.registry import entries
from hardwon.memory.registry.entries import KINDS, Entry

FILES = tuple(kind.file for kind in KINDS.values())
LOCAL = "knowledgebase"
_USUAL = (".memory/knowledge", ".docs/knowledge")


def read_all(folder: Path) -> tuple[list[Entry], list[str]]:
    """Every entry, and what is wrong in the files, each fault with its line."""
    found, faults = list[Entry](), list[str]()
    for kind in KINDS.values():
        try:
            read = entries.read(knowledge.read(knowledge.Draft(folder), kind.file) or "", kind)
        except InputError as error:
            faults.append(str(error))
            continue
        found += read.entries
        faults += [f"{kind.file}, line {line}: {fault}" for line, fault in read.faults]
    return found, faults


def shared_registry(named: Path | None) -> Path | None:
    """The shared folder that a person means, or None where they mean a workspace's registry.

    It is the named or current folder, or one of the usual two in it or, unless it was named, above it.
    """
    start = (named or Path()).expanduser().resolve()
    for folder in [start] if named else [start, *start.parents]:
        if (folder / PLAN).exists():
            return None
        if folder.name == LOCAL and (folder.parent / PLAN).exists():
            if named:
                raise InputError(f"{folder} belongs to a workspace. Name that: -w {folder.parent}")
        elif any((folder / name).is_file() for name in FILES) and folder == start:
            return folder
        elif usual := [folder / name for name in _USUAL if (folder / name).is_dir()]:
            return usual[0].resolve()
    if named or not any(not path.name.startswith(".") for path in start.iterdir()):
        return start
    raise InputError(f"No workspace or registry is here. Name a folder for one, such as -w {_USUAL[0]}")
