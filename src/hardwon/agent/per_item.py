"""The part of a briefing's knowledge that depends on the item, and on the turn."""

from dataclasses import dataclass
from typing import Any

from hardwon.agent import recall, situations
from hardwon.agent.delivery import AS_NEEDED, Delivery
from hardwon.agent.task import Task
from hardwon.memory.as_needed import Section
from hardwon.plan.guides import guides_of
from hardwon.plan.steps import AgentStep
from hardwon.sources import items
from hardwon.text.json_schema import text_of

_MOST_IN_LESSONS = 1_500


@dataclass(frozen=True)
class ForTurn:
    sections: list[Section]
    notes: recall.Recalled
    lessons: recall.Recalled


class PerItem:
    """Gives each turn what it needs and no earlier turn was given. `records` says what that was."""

    def __init__(self, task: Task[AgentStep], given: Delivery) -> None:
        self.records: list[dict[str, Any]] = []
        self._root = task.plan.workflow.root
        self._guides = [one for one in given.guides if one.delivery == AS_NEEDED]
        self._sent = set[tuple[str, Section]]()
        self._notes = recall.Recall(self._root, given.notes_to_search)
        self._lessons = recall.Recall(self._root, _lessons(task), [one["text"] for one in given.lessons])

    def for_turn(self, subject: str, context: str = "") -> ForTurn:
        """`context` bears on which instructions hold, and names no notes."""
        sections = []
        for guide in self._guides:
            for section in situations.needed(self._root, guide.text, f"{subject}\n{context}"):
                if (guide.path, section) not in self._sent:
                    self._sent.add((guide.path, section))
                    sections.append(section)
                    self._record(f"{guide.path}#{section.title}", guide.version)
        notes = self._notes.for_subject(subject)
        lessons = self._lessons.for_subject(subject, _MOST_IN_LESSONS)
        for path, version in (notes.versions | lessons.versions).items():
            self._record(path, version)
        return ForTurn(sections, notes, lessons)

    def _record(self, path: str, version: str | None) -> None:
        record = {"path": path, "delivery": "found", "version": version}
        if record not in self.records:
            self.records.append(record)


def subject_of(step: AgentStep, item: items.Item) -> str:
    """What the model is shown of an item, less the names of its fields, which every item has."""
    return words_in(items.shown(step, item.fields))


def words_in(value: Any) -> str:
    if isinstance(value, dict | list):
        return "\n".join(map(words_in, value.values() if isinstance(value, dict) else value))
    return "" if value is None else text_of(value)


def is_handed_notes(task: Task[AgentStep], given: Delivery, item: items.Item) -> bool:
    """Whether the model would be told facts on this item, which the item itself does not show."""
    notes = recall.Recall(task.plan.workflow.root, given.notes_to_search)
    return bool(notes.for_subject(subject_of(task.step, item)).texts)


def _lessons(task: Task[AgentStep]) -> dict[str, str]:
    """A file that a step names as a guide is that step's instructions, and is handed to no other."""
    if "learnings" not in task.grant.stores or "search" in task.grant.tools:
        return {}
    if not (found := recall.lessons_of(task.plan.places)):
        return {}
    named = {guide.path for step in task.plan.steps.values() for guide in guides_of(task.plan, step)}
    folders = tuple(f"{guide.path}/" for guide in task.grant.guides)
    return {path: text for path, text in found.items() if path not in named and not path.startswith(folders)}
