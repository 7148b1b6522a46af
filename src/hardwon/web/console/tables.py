"""Tables: the page where the owner corrects and confirms answers."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from nicegui import run, ui

from hardwon.errors import HardwonError
from hardwon.report.conditions import arguments
from hardwon.tables.filters import from_arguments
from hardwon.text.json_schema import text_of
from hardwon.web.console import parts
from hardwon.web.console.frame import Live, View, act, page

_PAGE, _LONGEST_CELL = 50, 2000


class _Grid(ui.element, component="grid.js"):
    """Selection and editing happen in the browser, so that a key never waits for the server."""


@page("tables")
async def tables(view: View, table: str | None = None) -> None:
    declared = await run.io_bound(view.workspace.tables.list)
    if not declared:
        with parts.empty("o_table_chart", "No tables", "Steps save their rows in tables."):
            ui.link("Ask the builder for one", view.link("builder"))
        return
    table = table or declared[0]["name"]
    with view.actions.classes("choices"):
        for one in declared:
            entry = ui.link(f"{one['name']} · {one['rows']:,}", view.link("tables", table=one["name"]))
            entry.classes("on" if one["name"] == table else "")
    await _Review(view, table).load()


class _Review:
    """One page of rows. They keep their places while the owner works, however their certainty changes."""

    def __init__(self, view: View, table: str) -> None:
        self._view, self._table, self._tables = view, table, view.workspace.tables
        self._offset, self._order, self._version = 0, "", 0
        self._page: dict[str, Any] = {"rows": [], "total": 0}
        self._changes: list[tuple[int, list[dict[str, Any]]]] = []
        self._touched: set[str] = set()
        self._turn = asyncio.Lock()
        restart = partial(self._go_to, 0)
        with parts.line():
            self._search = ui.input(placeholder="Search", on_change=restart).classes("grow")
            self._search.props("debounce=250 aria-label=Search")
            self._filter = ui.input(placeholder="Filter, such as size>=50; queue=returns").classes("grow")
            self._filter.props("aria-label=Filter").on("keydown.enter", restart)
            self._unconfirmed = ui.switch("Unconfirmed only", on_change=restart).props("dense")
            self._news = parts.quiet_button("Show new rows", lambda: self.load(), "refresh")
            ui.button("Confirm this page", icon="done_all", on_click=self._confirm_page)
        self._fault = parts.notice("", "bad")
        self._grid = _Grid()
        self._grid.props["rows"], self._grid.props["columns"] = [], []
        for event, handle in {"confirm": self._confirm, "correct": self._correct, "sort": self._sort}.items():
            self._grid.on(event, handle)
        self._grid.on("undo", self._undo)
        with parts.line():
            self._count = parts.muted("").classes("grow")
            self._back = parts.quiet_button("Previous", lambda: self._go_to(self._offset - _PAGE))
            self._on = parts.quiet_button("Next", lambda: self.load(self._after))
        parts.muted("Keys: ↑ ↓ move · Enter confirms · E edits · 1 to 9 pick an answer · U undoes")
        Live(view.workspace.version, self._hear, seconds=2)

    def _read(self) -> dict[str, Any]:
        self._version = self._view.workspace.version()
        return self._tables.page(
            self._table,
            from_arguments(arguments(self._filter.value or "")),
            search=self._search.value or "",
            order_by=self._order or None,
            unconfirmed=bool(self._unconfirmed.value),
            offset=self._offset,
            limit=_PAGE,
        )

    async def load(self, move: Callable[[], int] | None = None) -> None:
        """`move` gives a new offset, once the writes before it are done."""
        async with self._turn:
            offset = self._offset
            try:
                self._offset = max(await run.io_bound(move), 0) if move else offset
                self._page, self._fault.text = await run.io_bound(self._read), ""
                self._changes.clear()
                self._touched.clear()
            except (HardwonError, OSError) as error:
                self._offset, self._fault.text = offset, str(error)
            self._news.visible = False
            self._show()

    def _hear(self, version: int) -> None:
        self._news.visible = version > self._version

    async def _go_to(self, offset: int) -> None:
        await self.load(lambda: offset)

    def _after(self) -> int:
        """Rows changed here may have left their places, or the filter, and later ones have moved up."""
        if not self._touched:
            return self._offset + _PAGE
        shown, now = ([row["key"] for row in one["rows"]] for one in (self._page, self._read()))
        return self._offset + first_unseen(shown, self._touched, now)

    async def _sort(self, event: Any) -> None:
        name = self._page["fields"][event.args]
        self._order = {name: f"-{name}", f"-{name}": ""}.get(self._order, name)
        await self._go_to(0)

    async def _confirm(self, event: Any) -> None:
        await self._confirm_rows([row for row in self._page["rows"] if row["key"] == event.args])

    async def _confirm_page(self) -> None:
        await self._confirm_rows([row for row in self._page["rows"] if not self._is_confirmed(row)])

    async def _confirm_rows(self, rows: list[dict[str, Any]]) -> None:
        await self._write(
            rows, lambda: self._tables.confirm_rows(self._table, {row["key"]: row["data"] for row in rows})
        )

    async def _correct(self, event: Any) -> None:
        name = self._page["fields"][event.args["column"]]
        given = event.args.get("text")
        value = self._page["choices"][name][event.args["choice"]] if given is None else given
        rows = [row for row in self._page["rows"] if row["key"] == event.args["key"]]
        correct = partial(self._tables.correct, self._table, event.args["key"], name, value)
        await self._write(rows, lambda: correct(was=rows[0]["data"].get(name)))

    async def _undo(self) -> None:
        if self._changes:
            change, rows = self._changes.pop()
            await self._write(rows, lambda: self._view.workspace.undo(change) | {"change": None})

    async def _write(self, rows: list[dict[str, Any]], write: Callable[[], dict[str, Any]]) -> None:
        """Afterwards the rows are shown as they are stored, whether or not the write was refused."""
        async with self._turn:
            if not rows:
                return
            if (done := await act(write)) and done["change"]:
                self._changes.append((done["change"], rows))
                if done["change"] == self._version + 1:
                    self._version += 1
            stored = await act(partial(self._tables.rows_by_key, self._table, [row["key"] for row in rows]))
            for row in rows:
                self._touched.add(row["key"])
                row.update((stored or {}).get(row["key"], {}))
            self._show()

    def _is_confirmed(self, row: dict[str, Any]) -> bool:
        answers = [name for name in self._page["answers"] if name in row["data"]]
        return bool(row["pinned"]) and set(answers) <= set(row["pinned"])

    def _show(self) -> None:
        page, shown = self._page, len(self._page["rows"])
        fields = page.get("fields", [])
        # Lists, since the page's own code gives a meaning to some names of an object's fields.
        self._grid.props["columns"] = [
            {
                "name": name,
                "editable": name not in page["key"],
                "answer": name in page["answers"],
                "choices": [text_of(choice) for choice in page["choices"].get(name, ())],
                "order": {name: "ascending", f"-{name}": "descending"}.get(self._order),
            }
            for name in fields
        ]
        self._grid.props["rows"] = [
            {
                "key": row["key"],
                "why": row["why"],
                "confirmed": self._is_confirmed(row),
                "cells": [_cell(row, name) for name in fields],
            }
            for row in page["rows"]
        ]
        order = "" if self._order else ", the least certain first"
        first = self._offset + 1
        last = self._offset + shown
        self._count.text = f"{first:,} to {last:,} of {page['total']:,}{order}" if shown else ""
        self._back.enabled, self._on.enabled = self._offset > 0, self._offset + shown < page["total"]


def first_unseen(shown: Sequence[str], touched: Collection[str], now: Sequence[str]) -> int:
    """Where the next page starts among the keys that are `now` in the place of those `shown`."""
    start = max((at for at, key in enumerate(now) if key in shown and key not in touched), default=0)
    return next((at for at in range(start, len(now)) if now[at] not in shown), len(now))


def _cell(row: dict[str, Any], name: str) -> dict[str, Any]:
    text = "" if row["data"].get(name) is None else text_of(row["data"][name])
    is_cut = len(text) > _LONGEST_CELL
    if is_cut:
        text = text[:_LONGEST_CELL] + "…"
    return {"text": text, "cut": is_cut, "pinned": name in row["pinned"]}
