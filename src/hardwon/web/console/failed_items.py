"""The items that a step failed to answer, which the owner can answer by hand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from nicegui import run, ui

from hardwon.text.json_schema import text_of
from hardwon.text.wording import counted
from hardwon.web.console import parts, row_forms
from hardwon.web.console.frame import Live, View, act, page

Json = dict[str, Any]
_FEW, _PAGE, _LONGEST_TEXT = 3, 50, 200


@dataclass
class _NoRows:
    """Takes the place of a page of rows, for the form."""

    table: str
    page: Json

    async def write(self, what: str, keys: list[str] | None, write: Callable[[], Json]) -> Json | None:
        return await act(write, "Saved. History can undo it.")


@page("tables/failed")
async def failed(view: View, table: str, offset: int = 0) -> None:
    view.title.text = f"Failed items of {table}"
    with view.actions:
        ui.link("Back to the table", view.link("tables", table=table))
    rows = _NoRows(table, await run.io_bound(partial(view.workspace.tables.page, table, keys=[])) or {})

    def links(found: Json) -> None:
        if not found["total"]:
            parts.empty("o_task_alt", "No failed items", "Every item has an answer, or was dismissed.")
        with parts.line():
            if offset > 0:
                ui.link("Previous", view.link("tables/failed", table=table, offset=max(offset - _PAGE, 0)))
            if offset + _PAGE < found["total"]:
                ui.link("Next", view.link("tables/failed", table=table, offset=offset + _PAGE))

    await _listed(view, rows, max(offset, 0), _PAGE, links)


async def first_few(view: View, rows: row_forms.Rows) -> None:
    def link(found: Json) -> None:
        if found["total"] > _FEW:
            ui.link(f"Show all {found['total']:,} failed items", view.link("tables/failed", table=rows.table))

    await _listed(view, rows, 0, _FEW, link)


async def _listed(
    view: View, rows: row_forms.Rows, offset: int, limit: int, end: Callable[[Json], None]
) -> None:
    tables = view.workspace.tables

    async def dismiss(item: Json) -> None:
        await rows.write(
            f"dismissing {item['item']}", [], partial(tables.dismiss_failed, rows.table, [item["id"]])
        )
        await live.refresh()

    def draw(found: Json) -> None:
        if found["items"]:
            with parts.card(f"{counted(found['total'], 'item')} failed") as card:
                card.classes("failed")
                parts.muted("The next run tries again, unless you answer first.")
                for item in found["items"]:
                    one(item)
        end(found)

    def one(item: Json) -> None:
        texts = (text_of(value) for name, value in item["data"].items() if name not in rows.page["key"])
        with parts.line().classes("item"):
            with ui.element().classes("grow"):
                ui.label(f"{item['item']}: {_start(' · '.join(texts))}").classes("start")
                parts.muted(_start(item["error"])).classes("start")
            parts.small_button("Answer by hand", partial(row_forms.answer, view, rows, item, live.refresh))
            parts.small_button("Dismiss", partial(dismiss, item))

    live = Live(partial(tables.failed, rows.table, offset=offset, limit=limit), draw, seconds=2)
    await live.refresh()


def _start(text: str) -> str:
    start = " ".join(text[:_LONGEST_TEXT].split())
    return f"{start}…" if len(text) > _LONGEST_TEXT else start
