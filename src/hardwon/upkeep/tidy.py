"""Retires the places that older workflows kept knowledge in, and keeps whatever real content they hold."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hardwon.errors import InputError
from hardwon.layout import NOTES, PLAN, files_under
from hardwon.memory import entries, knowledge
from hardwon.memory.knowledge import Files
from hardwon.text.front_matter import split
from hardwon.text.json_schema import text_of
from hardwon.text.reading import parse_json
from hardwon.text.wording import counted

_METADATA = re.compile(r"\.gitkeep|\.keep|\.DS_Store|[._]?(learning_?)?(meta(data)?|freshness)\.json")
_SLASHES = re.compile(r"[\\/]+")
_FOLDED = [f"knowledgebase/{folder}{name}.md" for name in ("context", "rules") for folder in ("", f"{name}/")]
_GRAPH, _GRAPH_INDEX = "knowledgebase/graph.json", "knowledgebase/index.json"
_BOOKKEEPING = {"version", "updated_at", "created_at", "last_updated"}


@dataclass
class Tidied:
    done: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


def tidy(files: Files) -> Tidied:
    told, root = Tidied(), files.root
    authored = {path: _SLASHES.sub("/", text) for path, text in knowledge.authored(files).items()}

    def users(
        name: str, among: tuple[str, ...] = ("planning", "code", "reports", "variables", "soul")
    ) -> list[str]:
        return [path for path, text in authored.items() if path.startswith(among) and name in text]

    def unused(path: str, blocking: list[str]) -> bool:
        if blocking:
            told.kept.append(f"{path} stays, because {blocking[0]} names it.")
        return not blocking

    for folder in _step_folders(root):
        inside = list(_all_files(root, folder))
        if not all(_is_metadata(files, path) for path in inside):
            told.kept.append(f"{folder}/ stays, because it holds more than metadata.")
        elif inside and unused(f"{folder}/", users(folder)):
            for path in inside:
                files.write(path, None)
            told.done.append(f"Remove {folder}/, which holds only metadata.")
    for path in [path for store in ("knowledgebase", "learnings") for path in files_under(root, store)]:
        if (
            path.endswith("/_freshness.json")
            and files.read(path) is not None
            and unused(path, users("_freshness.json"))
        ):
            files.write(path, None)
            told.done.append(f"Remove {path}, which nothing reads.")
    if files.read(_GRAPH) is not None and unused(_GRAPH, users("graph.json")):
        _retire_graph(files, told)
    for path in (path for path in _FOLDED if files.read(path) is not None):
        rewritable = users(path, (PLAN, "planning/steps/", "knowledgebase", "learnings"))
        # A step that names the folder would be handed the file no longer.
        its_folder = re.compile(rf"{Path(path).parent}/?(?![\w./-])")
        by_folder = [
            user for user, text in authored.items() if user.startswith("planning") and its_folder.search(text)
        ]
        others = [user for user in users(path) if user not in rewritable] + users(Path(path).name, ("code",))
        if path.count("/") > 1:
            others += by_folder
        if unused(path, others):
            target = _fold(files, path)
            for user in rewritable:
                if text := knowledge.readable(files, user):
                    knowledge.write(
                        files, user, re.sub(r"[\\/]+".join(map(re.escape, path.split("/"))), target, text)
                    )
            repointed = f", and repoint {', '.join(rewritable)}" if rewritable else ""
            told.done.append(f"Fold {path} into {target}{repointed}.")
    return told


def remove_emptied_folders(root: Path, removed: list[str]) -> None:
    for path in removed:
        for folder in list(Path(path).parents)[:-2]:
            if (root / folder).is_dir() and not any((root / folder).iterdir()):
                (root / folder).rmdir()


def _step_folders(root: Path) -> list[str]:
    found = (root / "learnings").glob("[!_.]*")
    return sorted(f"learnings/{path.name}" for path in found if path.is_dir() and not path.is_symlink())


def _all_files(root: Path, folder: str) -> Iterator[str]:
    for where, folders, names in os.walk(root / folder):
        links = (name for name in folders if Path(where, name).is_symlink())
        yield from (Path(where, name).relative_to(root).as_posix() for name in (*names, *links))


def _is_metadata(files: Files, path: str) -> bool:
    try:
        if _METADATA.fullmatch(Path(path).name):
            return files.read(path) is not None
        fields, body = split(knowledge.read(files, path) or "", path)
    except InputError:
        return False
    return not body.strip() and fields.keys() <= {"name"}


def _fold(files: Files, path: str) -> str:
    """Word for word. A note of that name stays as it is, since joining the two would mix their headings."""
    names = (
        f"{NOTES}/{Path(path).stem}{f'-{number}' if number > 1 else ''}.md" for number in range(1, 10**6)
    )
    content = files.read(path)
    target = next(name for name in names if files.read(name) in (None, content))
    files.write(target, content)
    files.write(path, None)
    return target


def _retire_graph(files: Files, told: Tidied) -> None:
    try:
        graph = parse_json(knowledge.read(files, _GRAPH) or "{}", _GRAPH)
        facts = list(_facts(graph))
    except (InputError, TypeError, AttributeError, KeyError):
        told.kept.append(f"{_GRAPH} stays, because it is not a graph of entities and relationships.")
        return
    by_topic: dict[str, list[str]] = {}
    for topic, fact in facts:
        by_topic.setdefault(knowledge.slug(topic)[:40] or "graph", []).append(" ".join(fact.split()))
    existing = {knowledge.slug(knowledge.topic_of(path)): path for path in knowledge.paths(files, "notes")}
    for topic, some in by_topic.items():
        path = existing.get(topic, f"{NOTES}/{topic}.md")
        text = knowledge.read(files, path) or f"# {topic}\n"
        new = [fact for fact in dict.fromkeys(some) if fact not in text]
        if new:
            knowledge.write(
                files, path, entries.added(text, new[0]) + "".join(f"- {fact}\n" for fact in new[1:])
            )
    files.write(_GRAPH, None)
    if b"entity_count" in (files.read(_GRAPH_INDEX) or b""):
        files.write(_GRAPH_INDEX, None)
    keeping = (
        f", keeping its {counted(len(facts), 'fact')} in {counted(len(by_topic), 'note')}" if facts else ""
    )
    told.done.append(f"Retire {_GRAPH}{keeping}.")


def _facts(graph: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """One line for each entity and relationship, with every field that is not bookkeeping."""

    def details(thing: dict[str, Any], *told: str) -> str:
        own = [
            (name, value)
            for name, value in thing.items()
            if name not in (*told, "properties", "created_at", "updated_at")
        ]
        fields = [*own, *thing.get("properties", {}).items()]
        listed = "; ".join(f"{name}: {text_of(value)}" for name, value in fields)
        return f" ({listed})" if listed else ""

    if any(graph[name] for name in graph.keys() - {"entities", "relationships", *_BOOKKEEPING}):
        raise KeyError
    labels = {entity["id"]: str(entity.get("label") or entity["id"]) for entity in graph.get("entities", ())}
    uses = Counter(labels.values())
    labels = {key: label if uses[label] == 1 else f"{label} {key}" for key, label in labels.items()}
    for entity in graph.get("entities", ()):
        yield labels[entity["id"]], labels[entity["id"]] + details(entity, "label")
    for link in graph.get("relationships", ()):
        one, other = (labels.get(link[end], str(link[end])) for end in ("from", "to"))
        yield one, f"{one} {link['type']} {other}" + details(link, "id", "from", "to", "type")
