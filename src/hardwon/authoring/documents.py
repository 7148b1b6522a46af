"""`Workspace.documents`: the prose that an owner edits whole. A save names the version that it began from."""

import re
from typing import Any

from hardwon.errors import ConflictError, InputError
from hardwon.layout import REPORT, SOUL, files_under
from hardwon.ledger.change import OWNER
from hardwon.ledger.disk import digest
from hardwon.ledger.ledger import Ledger
from hardwon.memory import knowledge, soul
from hardwon.memory.notes import refresh_index
from hardwon.text.front_matter import split

_STORES = ("knowledgebase", "learnings")
_IN_A_STORE = re.compile(rf"(?:{'|'.join(_STORES)})(?:/[^./\\][^/\\]{{0,199}}){{1,8}}(?<=\.md)")


class Documents:
    """The soul, the report plan, notes and learnings. One that is not there has the version ""."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def paths(self) -> list[str]:
        found = (path for store in _STORES for path in files_under(self._ledger.root, store))
        return sorted(filter(_IN_A_STORE.fullmatch, found))

    def read(self, path: str) -> dict[str, str]:
        draft = knowledge.Draft(self._ledger.root)
        # Text and version must come from one read.
        draft.write(path, content := draft.read(_checked(path)))
        return {"path": path, "text": knowledge.read(draft, path) or "", "version": digest(content) or ""}

    def save(
        self, path: str, text: str, *, version: str, reason: str | None = None, may_delete: bool = True
    ) -> dict[str, Any]:
        """Raises ConflictError if the file has changed since that version. Blank text removes it."""
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if re.search("[\0\ud800-\udfff]", text):
            raise InputError("The text holds a NUL character or half of a surrogate pair.")
        if _checked(path).endswith("/SKILL.md"):
            split(text, path)
        deletes = not text.strip() or knowledge.is_empty_note(path, text)
        if deletes and not may_delete:
            raise InputError("There is no text to save. To remove it all, cancel, and press Delete.")
        did = "Deleted" if deletes else "Edited"
        with self._ledger.change(OWNER, reason or f"{did} {path}") as change:
            if (digest(change.read(path)) or "") != version:
                raise ConflictError(f"{path} has changed since you opened it, so it was not saved.")
            if deletes:
                change.write(path, None)
            else:
                knowledge.write(change, path, text)
            saved = digest(change.read(path)) or ""
        refresh_index(self._ledger)
        warnings = soul.faults(self._ledger.root) if path == SOUL else []
        return {"change": change.id, "path": path, "version": saved, "warnings": warnings}


def _checked(path: str) -> str:
    is_plain = path.isprintable() and all(len(part.encode()) <= 200 for part in path.split("/"))
    if path not in (SOUL, REPORT) and not (is_plain and _IN_A_STORE.fullmatch(path)):
        raise InputError(f'"{path:.100}" is not the soul, the report plan, a note or a learning.')
    return path
