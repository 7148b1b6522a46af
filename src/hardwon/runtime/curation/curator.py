"""A curator: a short conversation that ends in staged edits to one store."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from hardwon.errors import InputError, RefusedError
from hardwon.guard.grant import WRITING_TOOLS
from hardwon.plan.steps import Step
from hardwon.rendering import render
from hardwon.runtime.briefing import PROMPTS, context_characters
from hardwon.runtime.commit import Work
from hardwon.runtime.conversation import Conversation
from hardwon.runtime.curation import small_model
from hardwon.runtime.curation.seat import Seat
from hardwon.runtime.tools.knowledge import stage
from hardwon.runtime.unit import Unit
from hardwon.stores import entries, knowledge
from hardwon.stores.layout import SKILL

_MOST_TOPICS = 100


class Curator:
    """A served model is given tools. The embedded one cannot chain calls, so it fills in a form instead."""

    NO_STEP = Step(id="(reorganize)")

    def __init__(self, unit: Unit[Any], store: str, job: int, work: Work) -> None:
        self.unit, self.work, self.notices = unit, work, list[str]()
        self._store, self._seat = store, Seat.beside(unit, store, job)
        self._kind: knowledge.Store = "notes" if store == "knowledgebase" else "learnings"
        self.is_small, self._room = self._seat.is_small, context_characters(self._seat) // 4

    def extract(self, instruction: str, evidence: Sequence[str]) -> None:
        for part in _parts(evidence, small_model.CHARACTERS_AT_ONCE if self.is_small else self._room):
            if not self.is_small:
                self._talk(
                    self._kind,
                    instruction,
                    self._request(part),
                    (*WRITING_TOOLS[self._store], "read_file", "search"),
                )
                continue
            conversation, form = self._talk(
                self._kind, instruction, self._evidence(part), (), small_model.FINDINGS
            )
            for found in form["findings"]:
                try:
                    draft = self.work.draft(self.unit.run.workflow.root)
                    edit = small_model.edit_for(draft, self._kind, found["topic"], found["text"], part)
                    conversation.bench.take(stage(conversation.bench, edit))
                except (InputError, RefusedError) as error:
                    self.notices.append(f'Left out "{found["text"]}": {error}')

    def reorganize(self, instruction: str) -> None:
        if not self.is_small:
            tools = ("note_move", *WRITING_TOOLS[self._store], "read_file", "search")
            self._talk("reorganize", instruction, self._request("", instruction), tools)
            return
        draft = knowledge.Draft(self.unit.run.workflow.root)
        facts = [
            (knowledge.topic_of(path), entry.text)
            for path in knowledge.paths(draft, "notes")
            for entry in entries.entries(knowledge.readable(draft, path))
        ]
        if len(facts) > small_model.MOST_FACTS_TO_SORT:
            raise InputError(
                f"The embedded model sorts up to {small_model.MOST_FACTS_TO_SORT} facts,"
                f" and there are {len(facts):,}. Name another with --model."
            )
        self.notices.append(
            "The embedded model only moves facts between topics. It rewords and removes none."
        )
        for topic, text in facts:
            conversation, form = self._talk(
                "reorganize", instruction, f"topic: {topic}\nfact: {text}", (), small_model.TOPIC
            )
            move: knowledge.Edit = {
                "store": "notes",
                "op": "move",
                "topic": topic,
                "text": text,
                "to": form["topic"],
            }
            try:
                conversation.bench.take(stage(conversation.bench, move))
            except RefusedError as error:
                self.notices.append(f'Left "{text}" where it is: {error}')

    def _talk(
        self,
        task: str,
        instruction: str,
        request: str,
        tools: tuple[str, ...],
        form: dict[str, Any] | None = None,
    ) -> tuple[Conversation, Any]:
        system = render(PROMPTS / "curator.md", task=task, instruction=instruction, tools=tools)
        examples = small_model.EXAMPLES.get(task, []) if form else []
        return self._seat.talk(self.work, system, request, tools=tools, form=form, examples=examples)

    def _request(self, evidence: str, query: str = "") -> str:
        """The evidence, after as much of the store as fits: all of it, or else what is nearest."""
        root, room, known = self.unit.run.workflow.root, self._room, {}
        draft = self.work.draft(root)
        paths = knowledge.paths(draft, self._kind)
        wanted = [SKILL, *paths] if self._kind == "learnings" else paths
        if len(paths) > _MOST_TOPICS or sum(len(draft.read(path) or b"") for path in wanted) > room:
            hits, _ = self.unit.run.index.search((query or evidence)[:2000], 20, {*wanted}.__contains__)
            wanted = [*(hit.path for hit in hits), *wanted[:_MOST_TOPICS]]
        for path in dict.fromkeys(wanted):
            if (text := knowledge.readable(draft, path)) and len(text) <= room:
                known[path], room = text, room - len(text)
        return self._evidence(evidence, known, [knowledge.topic_of(path) for path in paths])

    def _evidence(
        self, evidence: str, known: dict[str, str] | None = None, topics: Sequence[str] = ()
    ) -> str:
        listed = {"topics": topics[:_MOST_TOPICS], "more_topics": len(topics[_MOST_TOPICS:])}
        return render(
            PROMPTS / "evidence.md", step=self.unit.step.id, evidence=evidence, known=known or {}, **listed
        )


def _parts(evidence: Sequence[str], size: int) -> Iterator[str]:
    """All of the evidence, in as few parts as fit. What is too long by itself is split between sentences."""
    part = ""
    for whole in evidence:
        sentences = [whole] if len(whole) <= size else re.split(r"(?<=[.!?\n])(?=\s)", whole)
        pieces = (
            piece for one in sentences for piece in ([one] if len(one) <= size else textwrap.wrap(one, size))
        )
        for index, piece in enumerate(pieces):
            if part and len(part) + len(piece) > size:
                yield part.strip()
                part = ""
            part += piece if index else f"\n\n{piece}"
    if part.strip():
        yield part.strip()
