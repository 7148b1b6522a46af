"""Step settings: each step's access, what that grants, and the health of its description."""

from functools import partial
from typing import Any

from nicegui import run, ui

from hardwon.web.console import parts
from hardwon.web.console.access_form import AccessForm
from hardwon.web.console.frame import Live, View, act, page
from hardwon.web.console.graph import graph

_STORES = {"knowledgebase": "notes", "db": "tables"}
_GRANT = {
    "tools": "Tools",
    "reads_stores": "Reads the stores",
    "reads_tables": "Reads the tables",
    "writes_tables": "Writes the tables",
    "curated": "A curator writes",
    "registry": "The registry",
    "guides": "Guides",
    "read_paths": "Reads the paths",
    "write_paths": "Writes the paths",
    "secrets": "Secrets",
}


@page("steps")
async def steps(view: View, step: str | None = None) -> None:
    settings = view.workspace.steps
    outline = await run.io_bound(settings.outline)

    async def switch(event: Any) -> None:
        if event.value != outline["use_knowledgebase"]:
            await act(partial(settings.use_knowledgebase, event.value))
            ui.navigate.reload()

    with view.actions:
        ui.switch("This workflow uses notes", value=outline["use_knowledgebase"], on_change=switch)
    if not outline["steps"]:
        with parts.empty("o_account_tree", "No steps yet", "Say what the workflow should do."):
            ui.link("Open the builder", view.link("builder"))
        return
    step = step or outline["steps"][0]["id"]
    graph(outline["steps"], lambda name: view.link("steps", step=name), {})
    with ui.element().classes("split"):
        with ui.element().classes("menu"):
            for one in outline["steps"]:
                entry = ui.link(one["id"], view.link("steps", step=one["id"]))
                entry.classes("on" if one["id"] == step else "")
        with ui.element().classes("stack"):
            await _settings(view, await run.io_bound(settings.view, step), outline["use_knowledgebase"])


async def _settings(view: View, saved: dict[str, Any], uses_notes: bool) -> None:
    settings, step = view.workspace.steps, saved["id"]

    if saved["type"] == "routing":
        with parts.card(saved["title"] or step):
            parts.muted("It only picks the next step, so it has no access to set.")
            parts.table(["When", "Next"], ([way["when"], way["step"] or "end"] for way in saved["next"]))
        return

    with ui.element().classes("halves"):
        with parts.card(saved["title"] or step):
            form = AccessForm(settings, saved, uses_notes)
        with parts.card("What it may do"):
            await Live(
                lambda: settings.view(step, form.changed()), _grant, stamp=form.state, seconds=0.3
            ).refresh()
    if saved["description"]:
        with parts.card("Description"):
            if saved["type"] == "agent":
                parts.muted(f"{saved['size']:,} characters, of a budget of {saved['budget']:,}.")
            for trigger in saved["triggers"]:
                place = f"Line {trigger['line']}: " if trigger["line"] else ""
                parts.notice(f"{place}{trigger['kind'].replace('_', ' ')}: {trigger['detail']}")
            parts.markdown(saved["description"])


def _grant(told: dict[str, Any]) -> None:
    grant = told["grant"]
    grant = grant | {
        name: [_STORES.get(one, one) for one in grant[name]] for name in ("reads_stores", "curated")
    }
    said = {title: ", ".join(grant[name]) or "none" for name, title in _GRANT.items()}
    with ui.element("dl").classes("terms"):
        for title, text in (said | {"Network": "yes" if grant["network"] else "no"}).items():
            with ui.element("dt"):
                ui.label(title)
            with ui.element("dd"):
                ui.label(text)
