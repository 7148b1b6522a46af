"""A curator: a few short sessions that end in staged edits to one store."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from hardwon.agent.assistant import Assistant
from hardwon.agent.delivery import MOST_PER_GUIDE
from hardwon.agent.tools.context import ToolContext
from hardwon.agent.tools.knowledge import stage_edit
from hardwon.agent.tools.toolbox import GrantedTools
from hardwon.curation import merging, statements
from hardwon.errors import InputError, RefusedError
from hardwon.guard.grant import WRITING_TOOLS, curators_grant
from hardwon.layout import SKILL
from hardwon.ledger.journal import TaskKey
from hardwon.ledger.rows import to_json
from hardwon.memory import brain, entries, knowledge
from hardwon.memory.stage import Stage
from hardwon.plan.places import Places
from hardwon.plan.workflow import open_index
from hardwon.text.rendering import render
from hardwon.text.wording import counted

PROMPTS = Path(__file__).with_name("prompts")
# What stands for the step in work that is about none.
NO_STEP = "(reorganize)"
_MOST_TOPICS, _FEWEST_IN_A_NEW_NOTE = 100, 3
_BY_SUBJECT = "Put each fact in a note on its subject."


def key_for(visit: TaskKey, store: str) -> TaskKey:
    """What a curator's calls are recorded under."""
    return visit.of_item(to_json({"curator": store}))


class Curator:
    """A model that chains tools is given them. Any other fills in a form, and code makes the edits."""

    def __init__(
        self, assistant: Assistant, places: Places, store: str, stage: Stage, step: str = NO_STEP
    ) -> None:
        self.stage, self.notices = stage, list[str]()
        self._assistant, self._places, self._store, self._step = assistant, places, store, step
        self._kind: knowledge.Store = "notes" if store == "knowledgebase" else "learnings"
        self._has_tools, self._room = assistant.profile.chains_tools, assistant.context_characters // 4
        self._brain = places.brain if self._kind == "notes" else None
        self._brain_access = self._brain and ("write" if places.writes_brain else "read")
        self._index = cache(partial(open_index, places.root))

    def extract(self, instruction: str, evidence: Sequence[str]) -> None:
        since = len(self.stage.edits)
        self._find(instruction, evidence)
        if self._kind == "notes":
            self.notices += merging.merge(self._assistant, self.stage, self._places.root, since)

    def _find(self, instruction: str, evidence: Sequence[str]) -> None:
        for part in _parts(evidence, self._room if self._has_tools else statements.CHARACTERS_AT_ONCE):
            if self._has_tools:
                tools = (*WRITING_TOOLS[self._store], "read_file", "search")
                self._work(self._kind, instruction, self._request(part), tools)
                continue
            for found in self._findings(instruction, part):
                try:
                    draft = self.stage.draft(self._places.root)
                    edit = statements.edit_for(draft, self._kind, found["topic"], found["text"], part)
                    if self._brain:
                        wanted_in = instruction if self._brain_access == "write" else ""
                        edit = statements.beside_brain(self._brain, edit, wanted_in)
                    self._stage(edit)
                except (InputError, RefusedError) as error:
                    self.notices.append(f'Left out "{found["text"]}": {error}')

    def _findings(self, instruction: str, evidence: str) -> list[dict[str, str]]:
        """Such a model may end its list early, so the rows that it passed over are shown once more."""

        def ask(text: str) -> list[dict[str, str]]:
            return [
                *self._fill(self._kind, instruction, self._evidence(text), statements.FINDINGS)["findings"]
            ]

        found = ask(evidence)
        rest = statements.passed_over(evidence, [one["text"] for one in found])
        return found + ask(rest) if rest and self._kind == "notes" else found

    def reorganize(self, instruction: str) -> None:
        if self._has_tools:
            tools = ("note_move", *WRITING_TOOLS[self._store], "read_file", "search")
            self._work("reorganize", instruction, self._request("", instruction), tools)
            return
        draft = knowledge.Draft(self._places.root)
        facts = [
            (knowledge.topic_of(path), entry.text)
            for path in knowledge.paths(draft, "notes")
            for entry in entries.entries(knowledge.readable(draft, path))
        ]
        if len(facts) > statements.MOST_FACTS_TO_SORT:
            raise InputError(
                f"The embedded model sorts up to {statements.MOST_FACTS_TO_SORT} facts,"
                f" and there are {len(facts):,}. Name another with --model."
            )
        for topic, text, to in self._sorted(instruction, facts):
            self._move(topic, text, to)

    def regroup(self, root: Path, folder: str, triggers: Sequence[str]) -> None:
        """Reorganizes one folder of Brain. Its largest notes are shown first."""
        draft, prefix = knowledge.Draft(root), brain.reference(f"{folder}/" if folder else "")
        texts = {
            brain.reference(path): knowledge.readable(draft, path) for path in brain.notes_in(root, folder)
        }
        largest = sorted(texts, key=lambda name: -len(texts[name]))
        if self._has_tools:
            request = self._evidence("", self._fitting({name: texts[name] for name in largest}), list(texts))
            instruction = f"{prefix}, where {'; '.join(triggers[:10])}"
            self._work("regroup", instruction, request, ("note_move", "note_edit", "read_file", "search"))
            return
        facts = [
            (name.removeprefix(prefix), fact.text)
            for name in largest
            for fact in (brain.facts(texts[name]) if len(texts[name]) > MOST_PER_GUIDE else ())
        ]
        if later := facts[statements.MOST_FACTS_TO_SORT :]:
            self.notices.append(
                f"{counted(len(later), 'fact is', 'facts are')} past what the embedded model sorts at once."
            )
        moves = [
            (topic, text, prefix + knowledge.slug(to))
            for topic, text, to in self._sorted(
                _BY_SUBJECT, facts[: statements.MOST_FACTS_TO_SORT], "regroup"
            )
        ]
        # It would give nearly every fact a note of its own.
        sizes = Counter(to for *_, to in moves)
        for topic, text, to in moves:
            if to != prefix + topic and (to in texts or sizes[to] >= _FEWEST_IN_A_NEW_NOTE):
                self._move(prefix + topic, text, to)

    def _sorted(
        self, instruction: str, facts: Sequence[tuple[str, str]], task: str = "reorganize"
    ) -> Iterator[tuple[str, str, str]]:
        """Each fact with its topic, and the topic that the embedded model gives it."""
        self.notices.append(
            "The embedded model only moves facts between topics. It rewords and removes none."
        )
        for topic, text in facts:
            request = text if task == "regroup" else f"topic: {topic}\nfact: {text}"
            yield topic, text, self._fill(task, instruction, request, statements.TOPIC)["topic"]

    def _move(self, topic: str, text: str, to: str) -> None:
        try:
            self._stage({"store": "notes", "op": "move", "topic": topic, "text": text, "to": to})
        except (InputError, RefusedError) as error:
            self.notices.append(f'Left "{text}" where it is: {error}')

    def _stage(self, edit: knowledge.Edit) -> None:
        context = self._context(())
        context.take(stage_edit(context, edit))

    def _work(self, task: str, instruction: str, request: str, tools: tuple[str, ...]) -> None:
        self._assistant.work(
            self._system(task, instruction, tools), request, GrantedTools(self._context(tools))
        )

    def _fill(self, task: str, instruction: str, request: str, form: dict[str, Any]) -> Any:
        examples = statements.EXAMPLES.get(task, [])
        return self._assistant.fill(self._system(task, instruction, ()), request, form, examples)

    def _system(self, task: str, instruction: str, tools: tuple[str, ...]) -> str:
        told = {"task": task, "instruction": instruction, "tools": tools, "brain": self._brain_access}
        return render(PROMPTS / "curator.md", most=MOST_PER_GUIDE, **told)

    def _context(self, tools: tuple[str, ...]) -> ToolContext:
        return ToolContext(
            step_id=self._step,
            grant=curators_grant(self._places, self._store, self._assistant.folder, tools),
            places=self._places,
            stage=self.stage,
            deadline=self._assistant.deadline(),
            index=self._index,
            room=self._room,
        )

    def _request(self, evidence: str, query: str = "") -> str:
        """The evidence, after as much of the store as fits: all of it, or else what is nearest."""
        draft = self.stage.draft(self._places.root)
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
            hits, _ = self._index().search((query or evidence)[:2000], 20, places.__contains__)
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
            PROMPTS / "evidence.md", step=self._step, evidence=evidence, known=known or {}, **listed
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
