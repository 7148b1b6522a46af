"""One document, to read, to trace line by line, and to edit."""

from functools import partial
from typing import Any

from nicegui import ui

from hardwon.layout import REPORT
from hardwon.text.front_matter import header_length
from hardwon.web.console import parts
from hardwon.web.console.frame import Live, View, act

_MOST_LINES = 1000
Lines = list[dict[str, Any]]


class Document:
    def __init__(self, view: View, path: str) -> None:
        self._view, self._path, self._documents, self._version = view, path, view.workspace.documents, ""
        with parts.card():
            with parts.line():
                parts.muted(path).classes("grow")
                self._authors = ui.switch("Who wrote each line", on_change=self.refresh).props("dense")
                ui.link("History", view.link("history", path=path))
                self._edit_button = parts.quiet_button("Edit", self._edit, "o_edit")
            with ui.element() as self._reader:
                self._live = Live(self._read, self._draw, stamp=view.workspace.version, seconds=2)
            with ui.element().classes("stack") as self._editor:
                self._field = ui.textarea().props("autogrow aria-label=Text").classes("code")
                self._conflict = ui.element().classes("stack")
                with parts.line():
                    ui.button("Save", on_click=self._save)
                    parts.quiet_button("Cancel", lambda: self._show(editing=False))
        self._show(editing=False)

    async def refresh(self) -> None:
        await self._live.refresh()

    async def _edit(self) -> None:
        if opened := await act(partial(self._documents.read, self._path)):
            self._field.value = opened["text"]
            self._start_from(opened["version"])
            self._show(editing=True)

    async def _save(self) -> None:
        text = self._field.value or ""
        if await act(partial(self._documents.save, self._path, text, version=self._version), "Saved."):
            self._show(editing=False)
            await self.refresh()
        elif (now := await act(partial(self._documents.read, self._path))) and now[
            "version"
        ] != self._version:
            with self._conflict.clear():
                parts.notice("Your text is still above. This is the file now. Bring over what should stay.")
                parts.verbatim(now["text"])
                parts.quiet_button("I have merged them", partial(self._start_from, now["version"]))

    def _start_from(self, version: str) -> None:
        self._version = version
        self._conflict.clear()

    def _show(self, editing: bool) -> None:
        self._editor.visible = editing
        self._reader.visible = self._edit_button.visible = not editing

    def _read(self) -> tuple[str, Lines]:
        text = self._documents.read(self._path)["text"]
        return text, self._view.workspace.why(self._path) if self._authors.value and text.strip() else []

    def _draw(self, both: tuple[str, Lines]) -> None:
        text, lines = both
        if lines:
            parts.table(["Line", "Text", "Written by", "When"], map(self._traced, lines[:_MOST_LINES]))
            parts.more(len(lines) - _MOST_LINES)
        elif not text.strip():
            parts.muted("It is empty. Press Edit to write it.")
        elif self._path == REPORT:
            parts.verbatim(text)
        else:
            parts.markdown("\n".join(text.split("\n")[header_length(text) :]))

    def _traced(self, line: dict[str, Any]) -> list[Any]:
        author = f"{line['actor']}, for {line['step']}" if line["step"] else line["actor"]
        change = self._view.link("history/show", change=line["change"])
        return [line["line"], line["text"], partial(ui.link, author, change), parts.when(line["time"])]
