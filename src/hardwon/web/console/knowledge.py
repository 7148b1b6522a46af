"""The soul, notes and learnings: browse, search, edit, and see who wrote each line."""

from functools import partial
from typing import Any

from nicegui import ui

from hardwon.layout import REPORT, SKILL, SOUL
from hardwon.memory.knowledge import topic_of
from hardwon.web.console import note_requests, parts
from hardwon.web.console.document import Document
from hardwon.web.console.frame import Live, View, page

_MOST_LISTED = 200
_TITLES = {SOUL: "Soul", REPORT: "Report plan", SKILL: "Skill"}


@page("knowledge")
async def knowledge(view: View, path: str = SOUL, query: str = "") -> None:
    def draw_menu(paths: list[str]) -> None:
        shelves = {
            "Workflow": [SOUL, REPORT],
            "Notes": [one for one in paths if one.startswith("knowledgebase/")],
            "Learnings": [one for one in paths if one.startswith("learnings/")],
        }
        for shelf, files in shelves.items():
            ui.label(shelf).classes("shelf")
            for one in files[:_MOST_LISTED]:
                entry = ui.link(_title(one), view.link("knowledge", path=one))
                entry.classes("on" if one == path and not query else "")
            if files:
                parts.more(len(files) - _MOST_LISTED)
            else:
                parts.muted("None yet")

    def draw_hits(hits: list[Any]) -> None:
        if not hits:
            parts.empty("o_search", "Nothing matches", "Search looks in notes and learnings.")
        for hit in hits:
            with parts.card():
                ui.link(_title(hit.path), view.link("knowledge", path=hit.path)).classes("subtitle")
                ui.label(hit.text).classes("text")

    with view.actions:
        note_requests.buttons(view)
    await note_requests.progress(view)
    with ui.element().classes("split"):
        with ui.element().classes("menu"):
            field = ui.input(placeholder="Search", value=query).props("type=search aria-label=Search")
            field.on("keydown.enter", lambda: ui.navigate.to(view.link("knowledge", query=field.value)))
            await Live(view.workspace.documents.paths, draw_menu, seconds=2).refresh()
        with ui.element().classes("stack"):
            if query.strip():
                await Live(
                    partial(view.workspace.search, query, limit=20), draw_hits, stamp=view.workspace.version
                ).refresh()
            else:
                await Document(view, path).refresh()


def _title(path: str) -> str:
    return _TITLES.get(path) or topic_of(path).removeprefix("knowledgebase/").removeprefix("learnings/")
