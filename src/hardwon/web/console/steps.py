"""Step settings: each step's access, what that grants, and the health of its description."""

from functools import partial
from typing import Any

from nicegui import run, ui

from hardwon.web.console import parts
from hardwon.web.console.frame import Live, View, act, page
from hardwon.web.console.graph import graph

_MODES = {"none": "No access", "read": "Read", "write": "Write", "read-write": "Read and write"}
_ACCESS = {
    "db_access": "Tables",
    "knowledgebase_access": "Notes",
    "learnings_access": "Learnings",
    "registry_access": "Registry",
}
_METHODS = {"agent": "A curator, after the step", "direct": "The step itself"}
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
    settings, step, form = view.workspace.steps, saved["id"], dict(saved["config"])

    if saved["type"] == "routing":
        with parts.card(saved["title"] or step):
            parts.muted("It only picks the next step, so it has no access to set.")
            parts.table(["When", "Next"], ([way["when"], way["step"] or "end"] for way in saved["next"]))
        return

    def changed() -> dict[str, Any]:
        return {name: value for name, value in form.items() if value != saved["config"][name]}

    async def save() -> None:
        if await act(partial(settings.save, step, changed(), version=saved["version"]), "Saved."):
            saved.update(await run.io_bound(settings.view, step))

    def only_with_write(field: Any, name: str, access: str) -> None:
        field.bind_value(form, name).bind_visibility_from(form, access, lambda mode: "write" in mode)

    with ui.element().classes("halves"):
        with parts.card(saved["title"] or step):
            for name, title in _ACCESS.items():
                ui.select(_MODES, label=title).bind_value(form, name)
                if name == "knowledgebase_access":
                    if not uses_notes:
                        parts.muted("Notes are switched off for the whole workflow.")
                    contribution = ui.textarea("What it should contribute to the notes").props("autogrow")
                    only_with_write(contribution, "knowledgebase_contribution", name)
                    only_with_write(
                        ui.select(_METHODS, label="Written by"), "knowledgebase_write_method", name
                    )
                if name == "learnings_access":
                    objective = ui.textarea("What a curator should learn from it").props("autogrow")
                    only_with_write(objective, "learning_objective", name)
            with parts.line():
                ui.button("Save", on_click=save).bind_enabled_from(
                    form, "db_access", lambda _: bool(changed())
                )
        with parts.card("What it may do"):
            read = Live(lambda: settings.view(step, changed()), _grant, stamp=lambda: dict(form), seconds=0.3)
            await read.refresh()
    if saved["description"]:
        with parts.card("Description"):
            if saved["type"] == "agent":
                parts.muted(f"{saved['size']:,} characters, of a budget of {saved['budget']:,}.")
            for trigger in saved["triggers"]:
                place = f"Line {trigger['line']}: " if trigger["line"] else ""
                parts.notice(f"{place}{trigger['kind']}: {trigger['detail']}")
            parts.markdown(saved["description"])


def _grant(told: dict[str, Any]) -> None:
    grant = told["grant"]
    rows = [[title, ", ".join(grant[name]) or "none"] for name, title in _GRANT.items()]
    parts.table([], [*rows, ["Network", "yes" if grant["network"] else "no"]])
