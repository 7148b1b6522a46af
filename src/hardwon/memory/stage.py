"""Writes that wait for a commit: seeing what they would give, and committing those to knowledge."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from hardwon.errors import ConflictError, InputError
from hardwon.ledger import shared
from hardwon.ledger.change import Change
from hardwon.memory import brain, knowledge, learnings
from hardwon.memory.registry import writing
from hardwon.memory.registry.entries import RECORDED_BY
from hardwon.memory.registry.registry import LOCAL

# JSON, so that the journal can hold it: rows for a "table", an edit to a "store", or a "registry" entry.
StagedEdit = dict[str, Any]


@dataclass
class Stage:
    edits: list[Any] = field(default_factory=list)
    # What their writer was handed, with each file's version and delivery, and what it has opened itself.
    handed: list[dict[str, Any]] = field(default_factory=list)
    opened: set[str] = field(default_factory=set)
    # The newest change when the writer began. It cannot have weighed the owner's later ones.
    since: int = 0
    _files: dict[str, tuple[bytes | None, bytes | None]] = field(default_factory=dict)
    _applied: int = 0

    @property
    def notes_seen(self) -> list[str]:
        return notes_among(self.handed, self.opened)

    def take_back(self, since: int) -> list[Any]:
        """Removes the edits from this one on, and gives them."""
        taken, self.edits = self.edits[since:], self.edits[:since]
        self._files, self._applied = {}, 0
        return taken

    def draft(self, root: Path) -> knowledge.Draft:
        """The files as the edits so far would leave them. Each edit is applied once."""
        files = knowledge.Draft(root)
        files.files = self._files
        for edit in filter(_is_local_knowledge, self.edits[self._applied :]):
            with suppress(ConflictError, InputError):
                knowledge.apply(files, edit, self.notes_seen)
        self._applied, files.files = len(self.edits), dict(self._files)
        return files


def notes_among(handed: Sequence[dict[str, Any]], opened: Collection[str]) -> list[str]:
    """The notes whose text a writer was given or has opened."""
    seen = [one["path"] for one in handed if one["delivery"] in ("attached", "found")] + sorted(opened)
    return [path for path in seen if path.startswith("knowledgebase/") and path.endswith(".md")]


def commit_knowledge(
    change: Change, edits: Sequence[Any], seen: Collection[str] = (), *, whole: bool = False
) -> list[str]:
    """Applies each edit to its file as it is. One that does not fit is a notice, or if `whole` an error."""
    notices = []
    for edit in filter(_is_local_knowledge, edits):
        try:
            applied = knowledge.apply(change, edit, seen)
        except (ConflictError, InputError) as error:
            problem = (
                f'An edit to "{edit["topic"]}" in the {edit["store"]} does not fit: {str(error).rstrip(".")}.'
            )
            if whole:
                raise ConflictError(f"{problem} Nothing was changed.") from None
            notices.append(f"{problem} It was left out.")
            continue
        if edit["store"] == "learnings" and applied.text:
            learnings.confirm(change, applied.text)
    return notices + _commit_to_brain(change, edits, whole)


def commit_entries(change: Change, edits: Sequence[StagedEdit]) -> dict[str, list[str]]:
    """Adds the staged entries to their registry. Gives the ids of those "added" and of "repeats"."""
    told: dict[str, list[str]] = {"added": [], "repeats": []}
    entries = (edit for edit in edits if "registry" in edit)
    for folder, in_folder in groupby(entries, lambda edit: Path(edit["registry"])):
        is_local = folder == change.root / LOCAL
        with nullcontext(change) if is_local else shared.beside(change, folder) as there:
            for edit in in_folder:
                by, prefix = f"{edit['by']} (run {change.author.run})", f"{LOCAL}/" if is_local else ""
                entry, is_repeat = writing.add(there, prefix, writing.New.of(**edit["entry"]), by)
                # After a crash between the two commits, a step meets its own entry.
                is_own = not is_repeat or entry.field(RECORDED_BY) == " ".join(by.split())
                told["added" if is_own else "repeats"].append(entry.id)
    return {name: list(dict.fromkeys(ids)) for name, ids in told.items()}


def _commit_to_brain(change: Change, edits: Sequence[Any], whole: bool) -> list[str]:
    notices = []
    of_brain = (edit for edit in edits if "brain" in edit)
    for folder, in_folder in groupby(of_brain, lambda edit: Path(edit["brain"])):
        with shared.beside(change, folder) as there:
            for edit in in_folder:
                try:
                    brain.apply(there, edit, f"{change.author.actor} of {change.root.name}")
                except (ConflictError, InputError) as error:
                    if whole:
                        raise ConflictError(f"{str(error).rstrip('.')}. Nothing was changed.") from None
                    notices.append(f"An edit to {edit['topic']} was left out: {str(error).rstrip('.')}.")
    return notices


def _is_local_knowledge(edit: Any) -> bool:
    return "store" in edit and "brain" not in edit
