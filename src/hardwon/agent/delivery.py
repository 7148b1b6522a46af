"""What a step is handed from the knowledge layers, and the record of it."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.agent import recall
from hardwon.agent.task import Task
from hardwon.errors import InputError
from hardwon.guard.grant import Grant
from hardwon.layout import SKILL, SOUL, files_under
from hardwon.ledger.disk import digest
from hardwon.memory import as_needed, knowledge, learnings
from hardwon.memory.soul import read_soul
from hardwon.plan.steps import AgentStep
from hardwon.text.reading import read_text

MOST_PER_GUIDE, MOST_IN_GUIDES = 4_000, 12_000
MOST_IN_SKILL = 20_000
_MOST_IN_LESSONS = 2_000
_MOST_FROM_A_FOLDER = 50
# So few notes are not worth a search, which could miss one.
_FEW_NOTES = 1_200
AS_NEEDED = "as needed"


@dataclass(frozen=True)
class Handed:
    """`delivery` is "attached", "as needed", "listed", "missing" or "withheld"."""

    path: str
    delivery: str
    text: str = ""
    size: str = ""
    version: str | None = None
    why: str = ""

    def record(self) -> dict[str, Any]:
        return {"path": self.path, "delivery": self.delivery, "version": self.version}


@dataclass
class Delivery:
    soul: dict[str, str]
    guides: list[Handed]
    skill: Handed | None = None
    other_skills: list[learnings.Skill] = field(default_factory=list)
    lessons: list[dict[str, Any]] = field(default_factory=list)
    lessons_left_out: int = 0
    # The notes that every item is handed, and the text of those among which an item's own are looked for.
    notes: list[Handed] = field(default_factory=list)
    notes_to_search: dict[str, str] = field(default_factory=dict)
    records: list[dict[str, Any]] = field(default_factory=list)


def deliver(connection: sa.Connection, task: Task[AgentStep]) -> Delivery:
    """What is the same for every item."""
    grant, step, root = task.grant, task.step.id, task.grant.files.workspace
    given = Delivery(read_soul(root), guides(grant))
    if not can_wait(task.step, grant):
        given.guides = [
            replace(one, delivery="attached") if one.delivery == AS_NEEDED else one for one in given.guides
        ]
    if "knowledgebase" in grant.stores and "search" not in grant.tools:
        _notes(given, recall.notes_of(task.plan.places), task.step.description)
    handed = [_file(root / SOUL, SOUL, "attached")] if given.soul else []
    if "learnings" in grant.stores:
        attached = {guide.path for guide in given.guides if guide.delivery == "attached"}
        for path in learnings.skill_paths(root):
            skill = learnings.load_skill(root, path)
            if path != SKILL:
                if "read_file" in grant.tools:
                    given.other_skills.append(skill)
            elif skill.body and path not in attached:
                given.skill = _file(
                    root / path,
                    path,
                    "attached" if len(skill.body) <= MOST_IN_SKILL else "listed",
                    skill.body,
                )
                handed.append(given.skill)
        _own_lessons(given, learnings.lessons(connection, root, learned_only=True), step, attached | {SKILL})
        handed += [
            _file(root / path, path, "excerpt")
            for path in dict.fromkeys(one["path"] for one in given.lessons)
        ]
    given.records = [one.record() for one in (*handed, *given.guides, *given.notes)]
    return given


def can_wait(step: AgentStep, grant: Grant) -> bool:
    """Whether a section can be held back: the step can open it, or its messages show all that it meets."""
    return "read_file" in grant.tools or (not grant.tools and bool(step.for_each or step.inputs))


def guides(grant: Grant) -> list[Handed]:
    """In the order named: attached whole while they fit, else listed. A folder stands for its files."""
    found, room = dict[str, Handed](), MOST_IN_GUIDES
    for guide in grant.guides:
        if guide.refusal:
            found[guide.path] = Handed(guide.path, "withheld", why=guide.refusal)
            continue
        files = {guide.path: guide.file}
        if guide.file.is_dir() or guide.drafts.keys() - {guide.path}:
            below = (name.removeprefix("./") for name in files_under(guide.file, "."))
            files = {
                f"{guide.path}/{name}": guide.file / name
                for name in below
                if Path(name).name != "_index.json"
            }
        paths = sorted({*files, *guide.drafts})
        for path in (path for path in paths[:_MOST_FROM_A_FOLDER] if path not in found):
            one = (
                _drafted(path, guide.drafts[path])
                if path in guide.drafts
                else _file(files[path], path, "attached")
            )
            if as_needed.is_marked(one.text):
                found[path] = replace(one, delivery=AS_NEEDED)
                continue
            if len(one.text) > min(room, MOST_PER_GUIDE):
                one = Handed(path, "listed", size=one.size, version=one.version)
            room -= len(one.text)
            found[path] = one
        if more := paths[_MOST_FROM_A_FOLDER:]:
            found[guide.path] = Handed(f"{guide.path}/", "listed", size=f"{len(more):,} more files")
    return list(found.values())


def shortfalls(grant: Grant, reads_by_tool: bool) -> list[str]:
    """What a step names and will not get."""
    notices = []
    for guide in guides(grant):
        if guide.delivery in ("missing", "withheld"):
            why = f": {guide.why}" if guide.why else ""
            notices.append(f"The guide {guide.path} is {guide.delivery}{why}.")
        elif guide.delivery == "listed" and reads_by_tool and not {"read_file", "shell"} & {*grant.tools}:
            notices.append(
                f"The guide {guide.path} ({guide.size}) is too long to attach, and the step has no read_file."
            )
    return notices


def _file(file: Path, path: str, delivery: str, text: str | None = None) -> Handed:
    if not file.is_file():
        return Handed(path, "missing")
    try:
        text = read_text(file, path) if text is None else text
    except InputError:
        return Handed(path, "listed", size=f"{file.stat().st_size:,} bytes, not text")
    return Handed(path, delivery, text, f"{len(text):,} characters", str(digest(file.read_bytes()))[:12])


def _drafted(path: str, text: str) -> Handed:
    return Handed(path, "attached", text, f"{len(text):,} characters", str(digest(text.encode()))[:12])


def _notes(given: Delivery, notes: dict[str, str], description: str) -> None:
    """Every item is handed all the notes if they are few, and else those whose topic the description has."""
    sent = {guide.path for guide in given.guides if guide.delivery in ("attached", AS_NEEDED)}
    notes = {path: text for path, text in notes.items() if path not in sent}
    are_few, room = sum(map(len, notes.values())) <= _FEW_NOTES, recall.BUDGET
    for path, text in notes.items():
        if len(text) <= room and (are_few or knowledge.mentions(description, recall.topic_of(path))):
            given.notes.append(Handed(path, "attached", text, version=recall.version_of(text)))
            room -= len(text)
        else:
            given.notes_to_search[path] = text


def _own_lessons(given: Delivery, learned: list[dict[str, Any]], step: str, attached: set[str]) -> None:
    """A step is told what it learned itself, most recently confirmed first, without having to look it up."""
    own = [lesson for lesson in learned if step in lesson["steps"] and lesson["path"] not in attached]
    room = _MOST_IN_LESSONS
    for lesson in sorted(own, key=lambda lesson: lesson["confirmed"], reverse=True):
        room -= len(lesson["text"])
        if room >= 0:
            given.lessons.append(lesson)
    # In the files' order, so that confirming a lesson does not change the prompt.
    given.lessons.sort(key=own.index)
    given.lessons_left_out = len(own) - len(given.lessons)
