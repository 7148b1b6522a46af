"""One page of rows under review. They keep their places while the owner works, whatever she does to them."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from nicegui import run, ui

from hardwon.errors import ConflictError, HardwonError
from hardwon.tables.declarations import item_name
from hardwon.tables.merge import REASON
from hardwon.text.json_schema import text_of
from hardwon.text.wording import counted
from hardwon.web.console import parts, row_forms
from hardwon.web.console.drafts import Draft
from hardwon.web.console.frame import Live, View, act
from hardwon.web.console.row_query import RowQuery, link_to_rows

Json = dict[str, Any]
_PAGE, _LONGEST_CELL = 50, 600
_NO_PAGE: Json = {"rows": [], "total": 0, "key": [], "fields": [], "answers": [], "version": 0}


class _Grid(ui.element, component="grid.js"):
    """Selection and editing happen in the browser, so that a key never waits for the server."""


@dataclass(frozen=True)
class _Done:
    change: int
    what: str
    # None where it may have touched any row.
    keys: list[str] | None


class Review:
    """Reads and writes take turns, in the order of her gestures."""

    def __init__(self, view: View, query: RowQuery) -> None:
        self._view, self._tables, self.table = view, view.workspace.tables, query.table
        # What she has asked for last, and what the rows are of. They differ after a filter was refused.
        self.asked = self.query = query
        self.page: Json = _NO_PAGE | {"choices": {}, "list_choices": {}}
        self._nothing, self._turn, self._lock = "", 0, asyncio.Lock()
        # The table's latest change, as last heard.
        self._newest = 0
        self._done: list[_Done] = []
        # Of the page's rows: those that were written since it was read, and those that are no more.
        self._touched: set[str] = set()
        self._gone: set[str] = set()
        self._fault = parts.notice("", "bad")
        self._grid = _Grid()
        self._grid.props["store"] = Draft(f"cells of {self.table}").name
        handlers: dict[str, Callable[[Any], Awaitable[object]]] = {
            "confirm": lambda key: self._confirm([key]),
            "confirm_page": self._confirm_page,
            "pick": self._pick,
            "correct": self._correct,
            "open": self._open,
            "delete": lambda event: self.delete(event["keys"]),
            "undo": lambda _: self._undo(),
            "sort": self._sort,
            "previous": partial(self._move, lambda: self.query.offset - _PAGE),
            "next": partial(self._move, self._after),
            "refresh": lambda _: self.load(self.query),
        }
        for name, handle in handlers.items():
            self._grid.on(name, partial(_with_arguments, handle))
        self._grid.on("find", lambda event: ui.navigate.to(link_to_rows(view, self.table, [event.args])))
        Live(partial(self._tables.version, self.table), self._hear, seconds=2)

    @property
    def total(self) -> int:
        return int(self.page["total"]) - len(self._gone)

    def row(self, key: str) -> Json | None:
        return next((row for row in self._rows if row["key"] == key), None)

    async def load(self, query: RowQuery | None = None) -> None:
        self.asked = query or self.asked
        asked = self.asked
        async with self._lock:
            await self._load(lambda: asked)

    async def write(self, what: str, keys: list[str] | None, write: Callable[[], Json]) -> Json | None:
        """Afterwards those rows, or with None all, are shown as they are stored, even if it was refused."""
        async with self._lock:
            return await self._write(what, keys, write)

    async def delete(self, keys: Sequence[str]) -> bool:
        shown = {row["key"]: row["data"] for row in self._rows if row["key"] in keys}
        which = f"the row {item_name(*shown)}" if len(shown) == 1 else counted(len(shown), "row")
        question = f"Delete {which}? A run answers any item anew that is still in its source."
        if not shown or not await parts.agreed(question, "Delete"):
            return False
        delete = partial(self._tables.delete_rows, self.table, shown)
        return bool(await self.write(f"deleting {which}", [*shown], delete))

    @property
    def _rows(self) -> list[Json]:
        return [row for row in self.page["rows"] if row["key"] not in self._gone]

    def _read(self, query: RowQuery) -> Json:
        subset = query.subset(self._view.workspace)
        read = partial(self._tables.page, self.table, **subset, order_by=query.order or None, limit=_PAGE)
        page = read(offset=query.offset)
        if page["rows"] or not query.offset:
            return page | {"offset": query.offset}
        # The address is of a page that has emptied since.
        last = max(page["total"] - 1, 0) // _PAGE * _PAGE
        return read(offset=last) | {"offset": last}

    async def _load(self, wanted: Callable[[], RowQuery]) -> None:
        def read() -> tuple[RowQuery, Json]:
            query = wanted()
            return query, self._read(query)

        try:
            if not (found := await run.io_bound(read)):
                return
        except (HardwonError, OSError) as error:
            self._fault.text = str(error)
        else:
            self.query, self.page = replace(found[0], offset=found[1]["offset"]), found[1]
            self._fault.text, self._nothing = "", self.query.why_none(self.page["choices"])
            self._done, self._touched, self._gone = [], set(), set()
            if self._turn:
                with self._grid:
                    ui.navigate.history.replace(self.query.link(self._view))
                self._grid.run_method("restart")
        self._turn += 1
        self._show()

    def _hear(self, version: int) -> None:
        self._newest = version
        # During her own write the page is behind for a moment, which is no news.
        if not self._lock.locked():
            self._grid.props["news"] = self._has_news

    @property
    def _has_news(self) -> bool:
        return self._newest > self.page["version"] and not self._fault.text

    async def _move(self, offset: Callable[[], int], turn: int) -> None:
        async with self._lock:
            if turn == self._turn:
                await self._load(lambda: replace(self.query, offset=max(offset(), 0)))

    def _after(self) -> int:
        """Rows may have left their places or the filter since they were read, and later ones moved up."""
        if self._tables.version(self.table) == self.page["version"] and not self._touched:
            return self.query.offset + _PAGE
        now = self._read(self.query)
        shown, keys = ([row["key"] for row in one["rows"]] for one in (self.page, now))
        return int(now["offset"]) + first_unseen(shown, self._touched, keys)

    async def _sort(self, name: str) -> None:
        order = {name: f"-{name}", f"-{name}": ""}.get(self.query.order, name)
        await self.load(replace(self.asked, order=order, offset=0))

    async def _confirm(self, keys: Sequence[str]) -> None:
        async with self._lock:
            await self._confirm_rows([row for row in self._rows if row["key"] in keys])

    async def _confirm_page(self, turn: int) -> None:
        async with self._lock:
            if turn == self._turn:
                await self._confirm_rows([row for row in self._rows if not self._is_confirmed(row)])

    async def _confirm_rows(self, rows: list[Json]) -> None:
        if shown := {row["key"]: row["data"] for row in rows}:
            confirm = partial(self._tables.confirm_rows, self.table, shown)
            await self._write(f"confirming {counted(len(shown), 'row')}", [*shown], confirm)

    async def _pick(self, event: Json) -> None:
        key, name = event["key"], event["name"]
        async with self._lock:
            if row := self.row(key):
                choices = {text_of(one): one for one in self.page["choices"].get(name, ())}
                value = choices.get(event["choice"], event["choice"])
                pick = partial(self._tables.correct, self.table, key, name, value, was=row["data"].get(name))
                await self._write(f"the {name} of {item_name(key)}", [key], pick)

    async def _correct(self, edit: Json) -> None:
        key, name, text = edit["key"], edit["name"], edit["text"]

        def correct() -> Json:
            if not (row := self.row(key)):
                raise ConflictError("That row is no longer on this page, so your edit was not saved.")
            if name == REASON:
                return self._tables.edit_row(self.table, key, {}, was={}, reason=text)
            if (now := _cell(row, name)["text"]) != edit["was"]:
                raise ConflictError(
                    f'"{name}" has changed since you began, to "{now:.100}". Nothing was changed.'
                )
            return self._tables.correct(self.table, key, name, text, was=row["data"].get(name))

        what = f"the {'reason' if name == REASON else name} of {item_name(key)}"
        self._grid.run_method("settle", edit["id"], bool(await self.write(what, [key], correct)))

    async def _open(self, key: str) -> None:
        async with self._lock:
            if row := self.row(key):
                row_forms.edit(self._view, self, row)

    async def _undo(self) -> None:
        async with self._lock:
            if not self._done:
                return
            last = self._done.pop()

            def undo() -> Json:
                return self._view.workspace.undo(last.change)

            if await self._write("", last.keys, undo):
                ui.notify(f"Undid {last.what}.", position="top", timeout=2000)
                self._grid.run_method("point", next(iter(last.keys or ()), None))

    async def _write(self, what: str, keys: list[str] | None, write: Callable[[], Json]) -> Json | None:
        """One with no `what` is not offered to Undo. A result's "key" names a row that it has made."""

        def tried() -> Json:
            is_current = self._tables.version(self.table) == self.page["version"]
            done = write()
            if is_current:
                self.page["version"] = self._tables.version(self.table)
            return done

        with self._grid.client:
            done = await act(tried)
            made = done and done.get("key")
            if keys is None:
                await self._load(lambda: self.query)
            else:
                keys = [made] if made else keys
                await self._read_again(keys, may_add=bool(made))
        if done and done["change"] and what:
            self._done.append(_Done(done["change"], what, keys))
        self._show()
        if made:
            self._grid.run_method("point", made)
        return done

    async def _read_again(self, keys: list[str], may_add: bool) -> None:
        if not keys or not (
            found := await act(partial(self._tables.page, self.table, keys=keys, limit=len(keys)))
        ):
            return
        stored = {row["key"]: row for row in found["rows"]}
        shown = {row["key"]: row for row in self.page["rows"]}
        new = [row for key, row in stored.items() if key not in shown and may_add]
        self.page["rows"] = [*new, *(stored.get(key, row) for key, row in shown.items())]
        self.page["total"] += len(new)
        self.page["fields"] = list(dict.fromkeys([*self.page["fields"], *found["fields"]]))
        self._touched.update(keys)
        self._gone = (self._gone | (shown.keys() & keys)) - stored.keys()

    def _is_confirmed(self, row: Json) -> bool:
        answers = [name for name in self.page["answers"] if name in row["data"]]
        return bool(row["pinned"]) and set(answers) <= set(row["pinned"])

    def _show(self) -> None:
        page, rows, query = self.page, self._rows, self.query
        last = query.offset + len(rows)
        order = "" if query.order else ", the least certain first"
        # Lists, since the page's own code gives a meaning to some names of an object's fields.
        columns = [
            {
                "name": name,
                "editable": name not in page["key"],
                "answer": name in page["answers"],
                "choices": [text_of(choice) for choice in page["choices"].get(name, ())],
                "order": {name: "ascending", f"-{name}": "descending"}.get(query.order),
            }
            for name in page["fields"]
        ]
        self._grid.props.update(
            columns=columns,
            rows=[self._shown(row) for row in rows],
            turn=self._turn,
            count=f"{query.offset + 1:,} to {last:,} of {self.total:,}{order}" if rows else "",
            nothing="These rows are deleted." if self._gone else self._nothing,
            undoes=f"Undo {self._done[-1].what}" if self._done else "",
            news=self._has_news,
            back=query.offset > 0,
            forth=last < self.total,
        )

    def _shown(self, row: Json) -> Json:
        return {
            "key": row["key"],
            "name": item_name(row["key"]),
            "why": row["why"],
            "reason": row["reason"],
            "pinned": bool(row["pinned"]),
            "confirmed": self._is_confirmed(row),
            "cells": [_cell(row, name) for name in self.page["fields"]],
        }


def first_unseen(shown: Sequence[str], touched: Collection[str], now: Sequence[str]) -> int:
    """Where the next page starts among the keys that are `now` in the place of those `shown`."""
    start = max((at for at, key in enumerate(now) if key in shown and key not in touched), default=0)
    return next((at for at in range(start, len(now)) if now[at] not in shown), len(now))


async def _with_arguments(handle: Callable[[Any], Awaitable[object]], event: Any) -> None:
    await handle(event.args)


def _cell(row: Json, name: str) -> Json:
    text = "" if row["data"].get(name) is None else text_of(row["data"][name])
    is_cut = len(text) > _LONGEST_CELL
    if is_cut:
        text = text[:_LONGEST_CELL] + "…"
    return {"text": text, "cut": is_cut, "pinned": name in row["pinned"]}
