"""The Run button, and the form that starts a run with options."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from nicegui import ui

from hardwon.text.json_schema import text_of
from hardwon.web.console import parts
from hardwon.web.console.frame import View, act


def run_button(view: View) -> None:
    async def start(**options: Any) -> None:
        if not button.enabled:
            return
        button.disable()
        if started := await act(partial(view.workspace.run, **options, wait=False)):
            ui.navigate.to(view.link("runs/show", run=started.run_id))
        else:
            button.enable()

    async def choose() -> None:
        if outline := await act(view.workspace.steps.outline):
            _options(outline, start)

    parts.quiet_button("Run with options", choose, "o_tune")
    button = ui.button("Run", icon="play_arrow", on_click=lambda: start())


def _options(outline: dict[str, Any], start: Callable[..., Awaitable[None]]) -> None:
    """The form stays open if the run is refused."""

    async def submit() -> None:
        if outline["groups"] and not groups.value:
            ui.notify("Choose at least one group.", position="top")
            return
        await start(
            groups=groups.value,
            # One that is left as it is keeps each group's own value.
            variables={name: field.value for name, field in fields.items() if field.value != usual[name]},
            step=step.value,
            model=(model.value or "").strip() or None,
            test=test.value,
            redo=redo.value,
        )

    usual = {
        one["name"]: "" if one["value"] is None else text_of(one["value"]) for one in outline["variables"]
    }
    with parts.form("Run with options", "Start", submit):
        enabled = [name for name, on in outline["groups"].items() if on]
        groups = ui.select(list(outline["groups"]), label="Groups", multiple=True, value=enabled)
        groups.visible = bool(outline["groups"])
        fields = {name: ui.input(name, value=text) for name, text in usual.items()}
        for one in outline["variables"]:
            fields[one["name"]].props["hint"] = one["description"] or None
        step = ui.select([one["id"] for one in outline["steps"]], label="Only this step", clearable=True)
        model = ui.input("Model", placeholder="provider:name")
        test = ui.checkbox("Test run: three items, and nothing is saved")
        redo = ui.checkbox("Answer saved items again")
