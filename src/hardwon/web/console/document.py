"""One document, to read, to trace line by line, and to edit."""

from functools import partial
from typing import Any, NamedTuple

from nicegui import ui

from hardwon.layout import REPORT, SKILL, SOUL
from hardwon.text.front_matter import header_length
from hardwon.web.console import parts
from hardwon.web.console.editor import Editor
from hardwon.web.console.frame import Live, View, act

_MOST_LINES = 1000


class _Read(NamedTuple):
    text: str
    version: str
    lines: list[dict[str, Any]]
    # The change that removed it, if it is gone.
    removal: dict[str, Any] | None


class Document:
    def __init__(self, view: View, path: str) -> None:
        self._view, self._path, self._documents = view, path, view.workspace.documents
        with parts.card():
            with parts.line():
                parts.muted(path).classes("grow")
                self._authors = ui.switch("Who wrote each line", on_change=self.refresh).props("dense")
                ui.link("History", view.link("history", path=path))
                with parts.line() as self._buttons:
                    self._delete_button = parts.quiet_button("Delete", self._delete, "o_delete")
                    parts.quiet_button("Edit", lambda: editor.open(), "o_edit")
            with ui.element() as self._reader:
                self._live = Live(self._read, self._draw, stamp=view.workspace.version, seconds=2)
            editor = Editor(self._documents, path, self._show)
        self._version, self._delete_button.visible = "", False

    async def refresh(self) -> None:
        await self._live.refresh()

    async def _show(self, editing: bool) -> None:
        if not editing:
            await self.refresh()
        self._reader.visible = self._buttons.visible = not editing

    async def _delete(self) -> None:
        version = self._version
        if await parts.agreed(f"Delete {self._path}? History keeps its text.", "Delete it"):
            await act(partial(self._documents.save, self._path, "", version=version), "Deleted.")
            await self.refresh()

    async def _restore(self, change: int) -> None:
        await act(partial(self._view.workspace.undo, change), "Restored.")
        await self.refresh()

    def _read(self) -> _Read:
        workspace, now = self._view.workspace, self._documents.read(self._path)
        lines = workspace.why(self._path) if self._authors.value and now["text"].strip() else []
        removals = [] if now["version"] else workspace.log(self._path, limit=1)
        return _Read(now["text"], now["version"], lines, next(iter(removals), None))

    def _draw(self, read: _Read) -> None:
        self._version = read.version
        self._delete_button.visible = self._authors.visible = bool(read.version)
        if read.lines:
            parts.table(["Line", "Text", "Written by", "When"], map(self._traced, read.lines[:_MOST_LINES]))
            parts.more(len(read.lines) - _MOST_LINES)
        elif read.removal:
            self._draw_removal(read.removal)
        elif not read.version and self._path not in (SOUL, REPORT, SKILL):
            parts.empty("o_search_off", "There is no such file", "Press Edit to write it.")
        elif not read.text.strip():
            parts.muted("Nothing is written here yet. Press Edit to write it.")
        elif self._path == REPORT:
            parts.verbatim(read.text)
        else:
            parts.markdown("\n".join(read.text.split("\n")[header_length(read.text) :]))

    def _draw_removal(self, change: dict[str, Any]) -> None:
        with parts.empty("o_delete", "This was deleted", f"{change['actor']} · {parts.when(change['time'])}"):
            ui.link("See the change", self._view.link("history/show", change=change["id"]))
            # An undo takes back the whole change, so a wider one is looked at first.
            if change["files"] == [self._path] and not change["rows"]:
                parts.quiet_button("Restore it", partial(self._restore, change["id"]), "undo")

    def _traced(self, line: dict[str, Any]) -> list[Any]:
        author = f"{line['actor']}, for {line['step']}" if line["step"] else line["actor"]
        change = self._view.link("history/show", change=line["change"])
        return [line["line"], line["text"], partial(ui.link, author, change), parts.when(line["time"])]
