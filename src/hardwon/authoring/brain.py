"""`Workspace.brain`: the shared notes that workflow.json names."""

import builtins
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hardwon.errors import InputError
from hardwon.importers.brain.importing import import_notes
from hardwon.layout import SETTINGS
from hardwon.ledger import log, shared
from hardwon.ledger.change import OWNER, Author
from hardwon.ledger.ledger import Ledger
from hardwon.memory import brain, knowledge
from hardwon.memory.notes import described, edit_for
from hardwon.models.names import check_name
from hardwon.plan.workflow import places_of
from hardwon.run.launcher import Launcher
from hardwon.upkeep.brain_curation import curate


@dataclass(frozen=True)
class Brain:
    """The owner may write while the workflow's access is "read". Any other actor needs "write".

    A reference is like "brain:company/pricing", and its prefix may be left off.
    """

    _launcher: Launcher
    _author: Author = OWNER

    @property
    def _ledger(self) -> Ledger:
        return self._launcher.ledger

    def acting_as(self, actor: str) -> "Brain":
        return replace(self, _author=Author(actor))

    def list(self, folder: str | None = None) -> builtins.list[dict[str, Any]]:
        """Each note's reference, size, number of facts and opening words."""
        root = self._root()
        return [
            {"topic": brain.reference(path), "path": path, **described((root / path).read_bytes(), path)}
            for path in brain.paths(root, _existing(root, folder))
        ]

    def read(self, reference: str) -> str:
        root = self._root()
        text = knowledge.read(knowledge.Draft(root), brain.path_of(root, reference))
        if text is None:
            raise InputError(f'Brain has no note "{reference}". `hardwon brain list` lists them.')
        return text

    def add(
        self, reference: str, text: str, *, replaces: str | None = None, reason: str | None = None
    ) -> dict[str, Any]:
        """Add a fact, unless the note has it. Its "change" is one of Brain's, not of the workspace."""
        edit = edit_for(reference, text, replaces)
        return self._apply(edit, reason or f"Noted a fact on {reference}", self._author.actor)

    def decide(self, reference: str, subject: str, text: str, *, by: str | None = None) -> dict[str, Any]:
        """A subject that any note has a decision on is updated there, whatever the reference."""
        if by is not None and not (by.strip() and " ".join(by.split()).isprintable()):
            raise InputError("Say who decided, in printable text.")
        edit = edit_for(reference, brain.decision(subject, text), None)
        return self._apply(edit, f"Decided on {subject}", by or self._author.actor)

    def import_notes(self, notes: Sequence[str], *, to: str, dry_run: bool = False) -> dict[str, Any]:
        """Move local notes, named by topic, path or glob, to a folder. A clash is "rejected", with diffs."""
        root, chosen = self._root(to_write=not dry_run), [notes] if isinstance(notes, str) else notes
        return import_notes(self._ledger, self._author, root, chosen, brain.folder_of(root, to), dry_run)

    def curate(
        self, folder: str | None = None, *, dry_run: bool = False, model: str | None = None
    ) -> dict[str, Any]:
        """Act on the triggers of a folder and those below it, or of all."""
        root = self._root(to_write=not dry_run)
        if model:
            check_name(model)
        author = Author("curator:brain") if self._author == OWNER else self._author
        asked = (str(root), author.actor, _existing(root, folder), model, dry_run)
        return self._launcher.result_of(curate, *asked, if_killed="The curation was killed.")

    def log(self, limit: int | None = None) -> builtins.list[dict[str, Any]]:
        """Changes by every workflow, and hand edits, newest first."""
        if not (root := self._root()).exists():
            return []
        (ledger := shared.ledger_at(root)).take_in_edits(brain.paths(root))
        with ledger.database.read() as connection:
            return log.entries(connection, log.Filter(), limit)

    def undo(self, change: int | str) -> dict[str, Any]:
        root = self._root(to_write=True)
        if all(str(one["id"]) != str(change) for one in self.log()):
            raise InputError(f'Brain has no change "{change}". `hardwon brain log` lists them.')
        return shared.undo_change(shared.ledger_at(root), self._author, str(change))

    def _apply(self, edit: knowledge.Edit, reason: str, decided_by: str) -> dict[str, Any]:
        root = self._root(to_write=True)
        with shared.ledger_at(root).change(self._author, f"{reason} ({self._ledger.root.name})") as change:
            applied = brain.apply(change, edit, decided_by)
        return {"change": change.id, "path": brain.reference(applied.path), "repeat": applied.repeat}

    def _root(self, *, to_write: bool = False) -> Path:
        places = places_of(self._ledger.root)
        if not places.brain:
            raise InputError(
                "This workflow has no access to Brain, so its steps cannot name or read a note there."
                f' Set "brain": {{"path": "../brain", "access": "read"}} in {SETTINGS}.'
            )
        if to_write and self._author != OWNER and not places.writes_brain:
            raise InputError(f'This workflow may only read Brain. See "brain" in {SETTINGS}.')
        return places.brain


def _existing(root: Path, name: str | None) -> str:
    folder = brain.folder_of(root, name) if name and name != brain.PREFIX else ""
    if folder and not (root / folder).is_dir():
        raise InputError(f'Brain has no folder "{name}". `hardwon brain list` lists its notes.')
    return folder
