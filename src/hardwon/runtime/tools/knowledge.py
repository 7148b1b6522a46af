"""The tools for notes and learnings. Edits are small, typed and staged, never whole files."""

from typing import Annotated

from pydantic import Field

from hardwon.errors import ConflictError, InputError, RefusedError
from hardwon.ledger.rows import to_json
from hardwon.runtime import learned
from hardwon.runtime.tools.bench import Bench, Result, Tool
from hardwon.stores import knowledge
from hardwon.stores.knowledge import Edit

LONGEST_ENTRY = 2000
Entry = Annotated[str, Field(max_length=LONGEST_ENTRY)]


class Search(Tool):
    """Find notes and learnings by their words and meaning."""

    name = "search"
    query: str

    def run(self, bench: Bench) -> Result:
        root, files = bench.unit.run.workflow.root, bench.unit.grant.files
        hits, notices = bench.unit.run.index.search(self.query, 5, lambda path: files.may_read(root / path))
        found = (
            to_json([{"path": hit.path, "text": hit.text} for hit in hits]) if hits else "Nothing matches."
        )
        return {"text": "\n".join([found, *notices]), "opened": [hit.path for hit in hits]}


class NoteAdd(Tool):
    """Add one fact to the note on a topic."""

    name = "note_add"
    topic: str
    text: Entry

    def run(self, bench: Bench) -> Result:
        return stage(bench, {"store": "notes", "op": "add", "topic": self.topic, "text": self.text})


class NoteEdit(Tool):
    """Replace one fact, or words that occur once, in the note on a topic. An empty `new` removes the fact."""

    name = "note_edit"
    topic: str
    old: Entry
    new: Entry

    def run(self, bench: Bench) -> Result:
        return stage(
            bench, {"store": "notes", "op": "edit", "topic": self.topic, "old": self.old, "text": self.new}
        )


class NoteMove(Tool):
    """Move one fact, word for word, from the note on a topic to the note on another."""

    name = "note_move"
    topic: str
    text: str
    to: str

    def run(self, bench: Bench) -> Result:
        return stage(
            bench, {"store": "notes", "op": "move", "topic": self.topic, "text": self.text, "to": self.to}
        )


class LearningAdd(Tool):
    """Add one lesson on how to do something. The text of a lesson that is there already confirms it."""

    name = "learning_add"
    subject: str
    text: Entry

    def run(self, bench: Bench) -> Result:
        return stage(bench, {"store": "learnings", "op": "add", "topic": self.subject, "text": self.text})


class LearningEdit(Tool):
    """Replace one lesson, or words that occur once, under a subject. An empty `new` removes the lesson."""

    name = "learning_edit"
    subject: str
    old: Entry
    new: Entry

    def run(self, bench: Bench) -> Result:
        edit: Edit = {
            "store": "learnings",
            "op": "edit",
            "topic": self.subject,
            "old": self.old,
            "text": self.new,
        }
        return stage(bench, edit)


def stage(bench: Bench, edit: Edit) -> Result:
    # On one line, a model's text cannot open a heading or a fence, or pass for several entries.
    edit["text"] = " ".join(edit["text"].split())
    draft = bench.work.draft(bench.unit.run.workflow.root)
    if knowledge.FOLDERS[edit["store"]].split("/")[0] not in bench.unit.grant.stores:
        # Even "that is there already" would tell a write-only step what the store holds.
        knowledge.check_topic(edit["store"], edit["topic"])
        return {"text": "Staged.", "edits": [edit]}
    try:
        applied = knowledge.apply(draft, edit, learned.handed(bench.work.details))
    except (ConflictError, InputError) as error:
        raise RefusedError(f"{str(error).rstrip('.')}. Nothing was staged.") from None
    return {
        "text": f"{applied.path} has that already." if applied.repeat else f"Staged for {applied.path}.",
        "edits": [edit],
    }
