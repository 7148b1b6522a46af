"""Saves what a form holds, and offers to undo it."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from nicegui import ui

from hardwon.ledger.ledger import Ledger
from hardwon.web.console import parts
from hardwon.web.console.frame import View, act

Edit = Callable[[Ledger], dict[str, Any]]


class Saver:
    """Its line, where it is made, names the last change. `redraw` has what shows the settings read again."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.redraw: list[Callable[[], Awaitable[object]]] = []
        self._line = parts.line().classes("saved").props("role=status")

    async def save(self, edit: Edit) -> bool:
        # The button that was pressed may be drawn anew meanwhile.
        with self._line:
            told = await act(lambda: edit(self.view.workspace._ledger))
        if told:
            with self._line.clear():
                ui.label(f"{told['reason']}." if told["change"] else "Saved.").classes("grow")
                if told["change"]:
                    parts.small_button("Undo", partial(self._undo, told["change"]), "undo")
                parts.icon_button("Hide", self._line.clear, "close")
            await self._redraw()
        return bool(told)

    @contextmanager
    def form(self, title: str, edit: Edit) -> Iterator[ui.dialog]:
        """It stays open, with what was typed, if the edit is refused."""

        async def submit() -> None:
            if await self.save(edit):
                dialog.close()

        with parts.form(title, "Save", submit) as dialog:
            yield dialog

    async def _undo(self, change: int) -> None:
        if await act(partial(self.view.workspace.undo, change), "Undone."):
            self._line.clear()
            await self._redraw()

    async def _redraw(self) -> None:
        for one in self.redraw:
            await one()


@contextmanager
def setting(title: str, edit: Callable[[], object] | None, action: str = "Edit") -> Iterator[ui.element]:
    """A row of a card: its title, what it is set to, and its buttons, to which it gives the way."""
    with ui.element().classes("setting"):
        ui.label(title).classes("name")
        shown = ui.element().classes("stack tight")
        with parts.line() as buttons:
            if edit:
                parts.small_button(action, edit).props["aria-label"] = f"{action}: {title}"
    with shown:
        yield buttons
