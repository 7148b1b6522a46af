"""The tools for notes, learnings and the registry. Edits are small, typed and staged, never whole files."""

from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field

from hardwon.agent import sharing
from hardwon.agent.tools.context import Result, StepContext, Tool, ToolContext
from hardwon.errors import ConflictError, InputError, RefusedError
from hardwon.ledger.rows import to_json
from hardwon.memory import brain, knowledge
from hardwon.memory.knowledge import Edit
from hardwon.memory.registry import matching, registry, writing
from hardwon.memory.registry.entries import parse_id
from hardwon.plan.places import REGISTRY_PREFIX

LONGEST_ENTRY = 2000
Entry = Annotated[str, Field(max_length=LONGEST_ENTRY)]


class Search(Tool):
    """Find notes, learnings and the registry's entries by their words and meaning."""

    name = "search"
    read_only = True
    query: str

    def run(self, context: ToolContext) -> Result:
        grant, places = context.grant, context.places
        entries = registry.read_all(grant.registry)[0] if grant.registry else []

        def may_read(path: str) -> bool:
            """The registry is searched entry by entry."""
            with suppress(InputError):
                file = places.file(path)
                is_entries = file.parent == places.registry and file.name in registry.FILES
                return not is_entries and not path.startswith(REGISTRY_PREFIX) and grant.files.may_read(file)
            return False

        hits, notices = context.index().search(self.query, 5, may_read)
        found = [{"path": hit.path, "text": hit.text} for hit in hits]
        found += [{"id": one.id, "text": one.source} for one in matching.search(entries, self.query, 5)]
        text = "\n".join([to_json(found) if found else "Nothing matches.", *notices])
        return {"text": text, "opened": [hit.path for hit in hits]}


class RegistryAdd(Tool):
    """Record a decision (fields: Context, Decision, Consequences), a pattern (Category, Rule, Example,
    Counter-example) or a pitfall (Area, which is its files' paths, Issue, Impact, Resolution, Prevention).
    `supersedes` is the id of an entry that it replaces."""

    name = "registry_add"
    kind: Literal["decision", "pattern", "pitfall"]
    title: str
    fields: dict[str, str] = {}
    supersedes: str | None = None

    def run(self, context: StepContext) -> Result:
        edit = sharing.entry_edit(context.task, self.kind, self.title, self.fields, self.supersedes)
        new, folder = writing.New.of(**edit["entry"]), context.grant.registry
        known = [one for one in registry.read_all(folder)[0] if one.kind == new.kind] if folder else []
        if folder and new.supersedes and parse_id(new.supersedes)[1] not in (one.number for one in known):
            raise RefusedError(f"The registry has no {new.supersedes}. Nothing was staged.")
        repeat = not new.supersedes and writing.repeated(new, known)
        return {"text": f"{repeat.id} has that already." if repeat else "Staged.", "edits": [edit]}


class Editing(Tool):
    """A step stages the edit. The builder offers the same tools, and commits it at once."""

    def edit(self) -> Edit:
        raise NotImplementedError

    def run(self, context: ToolContext) -> Result:
        return stage_edit(context, self.edit())


class NoteAdd(Editing):
    """Add one fact to the note on a topic."""

    name = "note_add"
    topic: str
    text: Entry

    def edit(self) -> Edit:
        return {"store": "notes", "op": "add", "topic": self.topic, "text": self.text}


class NoteEdit(Editing):
    """Replace one fact, or words that occur once, in the note on a topic. An empty `new` removes the fact."""

    name = "note_edit"
    topic: str
    old: Entry
    new: Entry

    def edit(self) -> Edit:
        return {"store": "notes", "op": "edit", "topic": self.topic, "old": self.old, "text": self.new}


class NoteMove(Editing):
    """Move one fact, word for word, from the note on a topic to the note on another."""

    name = "note_move"
    topic: str
    text: str
    to: str

    def edit(self) -> Edit:
        return {"store": "notes", "op": "move", "topic": self.topic, "text": self.text, "to": self.to}


class LearningAdd(Editing):
    """Add one lesson on how to do something. The text of a lesson that is there already confirms it."""

    name = "learning_add"
    subject: str
    text: Entry

    def edit(self) -> Edit:
        return {"store": "learnings", "op": "add", "topic": self.subject, "text": self.text}


class LearningEdit(Editing):
    """Replace one lesson, or words that occur once, under a subject. An empty `new` removes the lesson."""

    name = "learning_edit"
    subject: str
    old: Entry
    new: Entry

    def edit(self) -> Edit:
        return {"store": "learnings", "op": "edit", "topic": self.subject, "old": self.old, "text": self.new}


def stage_edit(context: ToolContext, edit: Edit) -> Result:
    # On one line, a model's text cannot open a heading or a fence, or pass for several entries.
    edit["text"] = " ".join(edit["text"].split())
    if edit["store"] == "notes" and brain.is_reference(edit["topic"]):
        return _stage_in_brain(context, edit)
    draft = context.stage.draft(context.root)
    if knowledge.FOLDERS[edit["store"]].split("/")[0] not in context.grant.stores:
        # Even "that is there already" would tell a write-only step what the store holds.
        knowledge.check_topic(edit["store"], edit["topic"])
        return {"text": "Staged.", "edits": [edit]}
    try:
        applied = knowledge.apply(draft, edit, context.stage.notes_seen)
    except (ConflictError, InputError) as error:
        raise RefusedError(f"{str(error).rstrip('.')}. Nothing was staged.") from None
    return {
        "text": f"{applied.path} has that already." if applied.repeat else f"Staged for {applied.path}.",
        "edits": [edit],
    }


def _stage_in_brain(context: ToolContext, edit: Edit) -> Result:
    places = context.places
    if not places.brain or not places.writes_brain:
        raise RefusedError('This workflow may not write Brain. Use a topic without "brain:".')
    edit["brain"], draft = str(places.brain), knowledge.Draft(places.brain)
    brain.path_of(places.brain, edit["topic"])
    if "knowledgebase" not in context.grant.stores:
        return {"text": "Staged.", "edits": [edit]}
    for earlier in (one for one in context.stage.edits if "brain" in one):
        with suppress(ConflictError, InputError):
            brain.apply(draft, earlier, "a step")
    try:
        applied = brain.apply(draft, edit, "a step")
    except ConflictError as error:
        raise RefusedError(f"{str(error).rstrip('.')}. Nothing was staged.") from None
    place = brain.reference(applied.path)
    return {
        "text": f"{place} has that already." if applied.repeat else f"Staged for {place}.",
        "edits": [edit],
    }
