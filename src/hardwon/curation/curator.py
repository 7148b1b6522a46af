"""A curator: a short conversation that ends in staged edits to one store."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from hardwon.agent.briefing import context_characters
from hardwon.agent.delivery import MOST_PER_GUIDE
from hardwon.agent.session import Conversation
from hardwon.agent.task import Unit
from hardwon.agent.tools.bench import Bench
from hardwon.agent.tools.knowledge import stage
from hardwon.curation import small_model
from hardwon.curation.seat import Seat
from hardwon.errors import InputError, RefusedError
from hardwon.guard.grant import WRITING_TOOLS
from hardwon.layout import SKILL
from hardwon.memory import brain, entries, knowledge
from hardwon.plan.steps import Step
from hardwon.run.commit import Work
from hardwon.text.rendering import render

PROMPTS = Path(__file__).with_name("prompts")
_MOST_TOPICS, _FEWEST_IN_A_NEW_NOTE = 100, 3
_BY_SUBJECT = "Put each fact in a note on its subject."


class Curator:
    """A served model is given tools. The embedded one cannot chain calls, so it fills in a form instead."""

    NO_STEP = Step(id="(reorganize)")

    def __init__(self, unit: Unit[Any], store: str, job: int, work: Work) -> None:
        self.unit, self.work, self.notices = unit, work, list[str]()
        self._store, self._seat = store, Seat.beside(unit, store, job)
        self._kind: knowledge.Store = "notes" if store == "knowledgebase" else "learnings"
        self.is_small, self._room = self._seat.is_small, context_characters(self._seat) // 4
        places = unit.plan.places
        self._brain = places.brain if self._kind == "notes" else None
        self._brain_access = self._brain and ("write" if places.writes_brain else "read")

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
                    if self._brain:
                        wanted_in = instruction if self._brain_access == "write" else ""
                        edit = small_model.beside_brain(self._brain, edit, wanted_in)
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
        for bench, topic, text, to in self._sorted(instruction, facts):
            self._move(bench, topic, text, to)

    def regroup(self, root: Path, folder: str, triggers: Sequence[str]) -> None:
        """Reorganizes one folder of Brain. Its largest notes are shown first."""
        draft, prefix = knowledge.Draft(root), brain.reference(f"{folder}/" if folder else "")
        texts = {
            brain.reference(path): knowledge.readable(draft, path) for path in brain.notes_in(root, folder)
        }
        largest = sorted(texts, key=lambda name: -len(texts[name]))
        if not self.is_small:
            request = self._evidence("", self._fitting({name: texts[name] for name in largest}), list(texts))
            instruction = f"{prefix}, where {'; '.join(triggers[:10])}"
            self._talk("regroup", instruction, request, ("note_move", "note_edit", "read_file", "search"))
            return
        facts = [
            (name.removeprefix(prefix), fact.text)
            for name in largest
            for fact in (brain.facts(texts[name]) if len(texts[name]) > MOST_PER_GUIDE else ())
        ]
        if later := facts[small_model.MOST_FACTS_TO_SORT :]:
            self.notices.append(f"{len(later):,} facts are past what the embedded model sorts at once.")
        moves = [
            (bench, topic, text, prefix + knowledge.slug(to))
            for bench, topic, text, to in self._sorted(
                _BY_SUBJECT, facts[: small_model.MOST_FACTS_TO_SORT], "regroup"
            )
        ]
        # It would give nearly every fact a note of its own.
        sizes = Counter(to for *_, to in moves)
        for bench, topic, text, to in moves:
            if to != prefix + topic and (to in texts or sizes[to] >= _FEWEST_IN_A_NEW_NOTE):
                self._move(bench, prefix + topic, text, to)

    def _sorted(
        self, instruction: str, facts: Sequence[tuple[str, str]], task: str = "reorganize"
    ) -> Iterator[tuple[Bench, str, str, str]]:
        """Each fact with its topic, and the topic that the embedded model gives it."""
        self.notices.append(
            "The embedded model only moves facts between topics. It rewords and removes none."
        )
        for topic, text in facts:
            request = text if task == "regroup" else f"topic: {topic}\nfact: {text}"
            conversation, form = self._talk(task, instruction, request, (), small_model.TOPIC)
            yield conversation.bench, topic, text, form["topic"]

    def _move(self, bench: Bench, topic: str, text: str, to: str) -> None:
        try:
            bench.take(stage(bench, {"store": "notes", "op": "move", "topic": topic, "text": text, "to": to}))
        except (InputError, RefusedError) as error:
            self.notices.append(f'Left "{text}" where it is: {error}')

    def _talk(
        self,
        task: str,
        instruction: str,
        request: str,
        tools: tuple[str, ...],
        form: dict[str, Any] | None = None,
    ) -> tuple[Conversation, Any]:
        told = {"task": task, "instruction": instruction, "tools": tools, "brain": self._brain_access}
        system = render(PROMPTS / "curator.md", most=MOST_PER_GUIDE, **told)
        examples = small_model.EXAMPLES.get(task, []) if form else []
        return self._seat.talk(self.work, system, request, tools=tools, form=form, examples=examples)

    def _request(self, evidence: str, query: str = "") -> str:
        """The evidence, after as much of the store as fits: all of it, or else what is nearest."""
        draft = self.work.draft(self.unit.run.workflow.root)
        paths = knowledge.paths(draft, self._kind)
        places = {path: (draft, path) for path in ([SKILL, *paths] if self._kind == "learnings" else paths)}
        if self._brain:
            there = knowledge.Draft(self._brain)
            places |= {brain.PREFIX + path: (there, path) for path in brain.paths(self._brain)}
        wanted, topics = list(places), [knowledge.topic_of(name) for name in places if name != SKILL]
        if (
            len(topics) > _MOST_TOPICS
            or sum(len(knowledge.readable(*one)) for one in places.values()) > self._room
        ):
            hits, _ = self.unit.run.index.search((query or evidence)[:2000], 20, places.__contains__)
            wanted = [*(hit.path for hit in hits), *wanted[:_MOST_TOPICS]]
        known = self._fitting({name: knowledge.readable(*places[name]) for name in wanted})
        return self._evidence(evidence, known, topics)

    def _fitting(self, texts: dict[str, str]) -> dict[str, str]:
        room, known = self._room, {}
        for name, text in texts.items():
            if text and len(text) <= room:
                known[name], room = text, room - len(text)
        return known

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
