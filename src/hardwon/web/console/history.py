"""The ledger: changes, their diffs, and undo."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import ui

from hardwon.ledger.rows import same
from hardwon.text.json_schema import text_of
from hardwon.web.console import parts
from hardwon.web.console.frame import Live, View, act, page
from hardwon.web.console.wording import in_words

_PAGE, _MOST_ROWS, _LONGEST_SEARCH = 50, 100, 200
_KINDS = {"build": "A turn of the builder", "pulse": "A pass of Pulse", "ask": "An ask"}


@page("history")
async def history(
    view: View, path: str | None = None, run: str | None = None, search: str = "", number: int = 1
) -> None:
    number, search = min(max(number, 1), 10**9), search.strip()[:_LONGEST_SEARCH]
    here = partial(view.link, "history", path=path, run=run, search=search or None)

    def draw(told: dict[str, Any]) -> None:
        if told["entries"]:
            with parts.card():
                change_table(view, told["entries"], path=path, search=search or None)
                _pages(here, number, told["total"])
        elif number > 1:
            with parts.empty("o_history", "There is no such page", "The list is shorter than that."):
                ui.link("Newest", here())
        elif search:
            parts.empty(
                "o_search", "Nothing matches", "Search looks at rows' keys, files, reasons and authors."
            )
        else:
            parts.empty("o_history", "No changes", "Every write to a store appears here, and can be undone.")

    if path or run:
        view.title.text = f"History of {path}" if path else "Changes of a run"
    with view.actions:
        if path or run:
            ui.link("All history", view.link("history"))
        if run:
            parts.quiet_button("Undo the whole run", partial(_undo_run, view, run), "undo")
    field = ui.input(placeholder="Search by a row's key, a file, a reason or an author", value=search)
    field.props("type=search clearable aria-label=Search")
    field.on("keydown.enter", lambda: ui.navigate.to(here(search=field.value or None)), [])
    field.on("clear", lambda: ui.navigate.to(here(search=None)), [])
    read = partial(
        view.workspace.log_by_run, path, run=run, search=search, offset=(number - 1) * _PAGE, limit=_PAGE
    )
    await Live(read, draw, stamp=view.workspace.version, seconds=2).refresh()


def _pages(here: Callable[..., str], number: int, total: int) -> None:
    last = math.ceil(total / _PAGE)
    if last > 1:
        with parts.line():
            parts.muted(f"Page {number:,} of {last:,}").classes("grow")
            for name, target in {
                "Newest": 1,
                "Newer": number - 1,
                "Older": number + 1,
                "Oldest": last,
            }.items():
                if target != number and 1 <= target <= last:
                    ui.link(name, here(number=target))


def change_table(view: View, changes: list[dict[str, Any]], **narrowed: str | None) -> None:
    """An entry that stands for several changes of a run opens those, `narrowed` as this list is."""

    def row(one: dict[str, Any]) -> list[Any]:
        if (count := one.get("count", 1)) > 1:
            title, touched = _kind_of(one["run"]), f"{count:,} changes"
            target = view.link("history", run=one["run"], **narrowed)
        else:
            title, touched = in_words(one["reason"].split("\n")[0][:200]), _touched(one)
            target = view.link("history/show", change=one["id"])

        def name() -> None:
            with parts.line():
                if count == 1:
                    parts.muted(str(one["id"]))
                ui.link(title, target).classes("undone" if one["undone_by"] else "")
                if one["undone_by"]:
                    parts.status("undone")

        return [name, touched, one["actor"], parts.when(one["time"])]

    parts.table(["Change", "Touched", "By", "When"], map(row, changes))


def _kind_of(run: str) -> str:
    return _KINDS.get(run.partition("-")[0], f"Run {run}")


def _touched(change: dict[str, Any]) -> str:
    rows = [
        f"{table}: {change['first_rows'][table]}" + (f" and {count - 1:,} more" if count > 1 else "")
        for table, count in change["rows"].items()
    ]
    files = change["files"]
    return ", ".join([*rows, *(files if len(files) <= 3 else [f"{len(files):,} files"])])


async def _undo(view: View, what: str) -> None:
    if done := await act(partial(view.workspace.undo, what)):
        if done["change"]:
            ui.navigate.to(view.link("history/show", change=done["change"]))
        else:
            ui.notify("There was nothing left to undo.")


async def _undo_run(view: View, run: str) -> None:
    if await parts.agreed(f"Undo every change of {run}? Later changes stay.", "Undo them"):
        await _undo(view, run)


@page("history/show")
async def change(view: View, change: str) -> None:
    def draw(told: dict[str, Any]) -> None:
        with view.actions.clear():
            if told["undone_by"]:
                parts.status("undone")
                ui.link(f"by change {told['undone_by']}", view.link("history/show", change=told["undone_by"]))
            else:
                if told["run"]:
                    parts.quiet_button("Undo its whole run", partial(_undo_run, view, told["run"]))
                parts.button("Undo", partial(_undo, view, change), "undo")
        parts.muted(" · ".join(filter(None, [told["actor"], parts.when(told["time"]), told["run"]])))
        ui.label(in_words(told["reason"])).classes("text")
        parts.diffs(told["files"])
        if told["rows"]:
            with parts.card("Rows"):
                edits = (edit for row in told["rows"][:_MOST_ROWS] for edit in _edits(row))
                parts.table(["Table", "Row", "Field", "Before", "After", ""], edits)
                parts.more(len(told["rows"]) - _MOST_ROWS)

    view.title.text = f"Change {change}"
    await Live(partial(view.workspace.diff, change), draw, stamp=view.workspace.version, seconds=3).refresh()


def _edits(row: dict[str, Any]) -> list[list[Any]]:
    before, after, name = (
        row["before"] or {},
        row["after"] or {},
        ", ".join(map(text_of, row["key"].values())),
    )
    marks = dict.fromkeys(row["pinned"], "pinned") | dict.fromkeys(row["released"], "released")
    return [
        [row["table"], name, field, before.get(field), after.get(field), marks.get(field)]
        for field in before | after
        if field in marks or not same(before.get(field), after.get(field))
    ] or [[row["table"], name, "", "", "", "answered again, the same"]]
