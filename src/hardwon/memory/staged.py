"""Staged edits to notes and learnings: seeing what they would give, and committing them."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hardwon.agent import sharing
from hardwon.errors import ConflictError, InputError
from hardwon.ledger.change import Change
from hardwon.memory import knowledge, learnings


def handed(details: dict[str, Any]) -> list[str]:
    """The notes whose text a unit was given or has opened."""
    attached = [one["path"] for one in details.get("handed", ()) if one["delivery"] == "attached"]
    seen = (*attached, *details.get("opened", ()))
    return [path for path in seen if path.startswith("knowledgebase/") and path.endswith(".md")]


class Staged:
    """The files as a growing stage would leave them. Each edit is applied once."""

    def __init__(self) -> None:
        self._files: dict[str, tuple[bytes | None, bytes | None]] = {}
        self._applied = 0

    def draft(self, root: Path, stage: Sequence[Any], seen: Collection[str] = ()) -> knowledge.Draft:
        files = knowledge.Draft(root)
        files.files = self._files
        for edit in stage[self._applied :]:
            with suppress(ConflictError, InputError):
                if "store" in edit and "brain" not in edit:
                    knowledge.apply(files, edit, seen)
        self._applied, files.files = len(stage), dict(self._files)
        return files


def commit(change: Change, stage: Sequence[Any], seen: Collection[str], *, whole: bool = False) -> list[str]:
    """Apply each edit to its file as it is now. One that does not fit is a notice, or if `whole` an error."""
    notices = []
    for edit in (edit for edit in stage if "store" in edit and "brain" not in edit):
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
    return notices + sharing.write_brain(change, stage, whole)
