"""`Workspace.registry`, and a shared registry that is opened with no workflow."""

import builtins
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hardwon.errors import InputError
from hardwon.ledger import history, log, shared
from hardwon.ledger.change import OWNER, Author
from hardwon.ledger.ledger import Ledger
from hardwon.memory.registry import entries, matching, merges, writing
from hardwon.memory.registry.entries import KINDS, Entry
from hardwon.memory.registry.registry import FILES, LOCAL, read_all


def shown(entry: Entry) -> dict[str, Any]:
    named = {"id": entry.id, "kind": entry.kind.name, "title": entry.title}
    return {**named, "status": entry.status, "fields": dict(entry.fields)}


@dataclass(frozen=True)
class Registry:
    """The three files in `folder`. Entries are added and change their status, and none is removed."""

    folder: Path
    # Opened only for a write, so that reading leaves a folder as it is.
    _ledger: Callable[[], Ledger]
    _author: Author = OWNER

    @classmethod
    def at(cls, folder: Path) -> "Registry":
        return cls(folder, lambda: shared.ledger_at(folder))

    def acting_as(self, actor: str) -> "Registry":
        return replace(self, _author=Author(actor))

    def add(
        self, kind: str, title: str, fields: Mapping[str, Any] | None = None, *, supersedes: str | None = None
    ) -> dict[str, Any]:
        """A repeat of an entry gives that entry, and adds nothing."""
        new = writing.New.of(kind, title, fields or {}, supersedes)
        with self._ledger().change(self._author, f"Recorded the {new.kind.name}: {new.title}") as change:
            entry, is_repeat = writing.add(change, self._prefix, new, self._author.actor)
        return {**shown(entry), "repeat": is_repeat, "change": change.id}

    def set_status(self, entry_id: str, status: str) -> dict[str, Any]:
        entries.parse_id(entry_id)
        with self._ledger().change(self._author, f"Set the status of {entry_id}") as change:
            entry = writing.set_status(change, self._prefix, entry_id, status)
        return {**shown(entry), "change": change.id}

    def list(self, kind: str | None = None) -> builtins.list[dict[str, Any]]:
        wanted = kind and entries.kind_named(kind)
        return [shown(entry) for entry in read_all(self.folder)[0] if not wanted or entry.kind == wanted]

    def for_files(self, files: Collection[str], kind: str | None = None) -> builtins.list[dict[str, Any]]:
        """The entries in force whose area has one of these files, the closest first."""
        wanted, found = kind and entries.kind_named(kind), read_all(self.folder)[0]
        return [shown(one) for one in matching.for_files(found, files) if not wanted or one.kind == wanted]

    def search(self, query: str, *, limit: int = 5) -> builtins.list[dict[str, Any]]:
        return [*map(shown, matching.search(read_all(self.folder)[0], query, limit))]

    def faults(self) -> builtins.list[str]:
        return read_all(self.folder)[1]

    def fix(self) -> dict[str, Any]:
        """After a merge: keeps both branches' entries, and gives the later of two with one id a new one."""
        with self._ledger().change(self._author, "Mended the registry after a merge") as change:
            files = (writing.File(change, self._prefix, kind) for kind in KINDS.values())
            renamed = [{"was": was, "id": now} for file in files for was, now in merges.mend(file)]
        return {"change": change.id, "renamed": renamed, "files": history.file_diffs(change.files)}

    def import_log(
        self, path: str | Path, *, kind: str | None = None, dry_run: bool = False
    ) -> dict[str, Any]:
        """Takes in one file of entries, or a folder of them. A second import adds nothing."""
        # The importer is large, and every command loads this module.
        from hardwon.importers.decision_logs.importing import import_log

        reason = f"Imported {Path(path).name}"
        ledger = self._ledger()
        with ledger.rehearsal(self._author) if dry_run else ledger.change(self._author, reason) as change:
            told = import_log(change, self._prefix, Path(path), entries.kind_named(kind) if kind else None)
        return {"change": change.id, **told}

    def log(self, limit: int | None = None) -> builtins.list[dict[str, Any]]:
        ledger, paths = self._ledger(), [self._prefix + name for name in FILES]
        ledger.take_in_edits(paths, under=self._prefix)
        with ledger.database.read() as connection:
            found = {
                one["id"]: one for path in paths for one in log.entries(connection, log.Filter(path), limit)
            }
        return [found[number] for number in sorted(found, reverse=True)][:limit]

    def undo(self, change: int | str) -> dict[str, Any]:
        """The ids of the entries that this takes back are not given again."""
        if all(str(one["id"]) != str(change) for one in self.log()):
            raise InputError(f'The registry has no change "{change}". `hardwon registry log` lists them.')
        return shared.undo_change(self._ledger(), self._author, str(change))

    @property
    def _prefix(self) -> str:
        return "" if self._ledger().root == self.folder else f"{LOCAL}/"
