"""The first page: the served workflows and the way to a new one, or straight into the only one."""

from functools import partial

from fastapi.responses import RedirectResponse
from nicegui import run, ui

from hardwon.web.console.frame import act, link, served, shell
from hardwon.web.console.new_workflow import WAYS
from hardwon.web.console.parts import button, card, line, muted, notice, status, when


@ui.page("/", response_timeout=120)
async def home() -> RedirectResponse | None:
    if len(served().folders) == 1 and not served().home:
        return RedirectResponse(link(next(iter(served().folders))))
    with shell("Workflows") as main:
        if served().home:
            with main.actions:
                button("New workflow", partial(ui.navigate.to, "/new"), "add")
        with ui.element().classes("tiles") if served().folders else _ways():
            for one in await run.io_bound(served().states):
                await _tile(one)
    return None


def _ways() -> ui.element:
    muted("A workflow answers your items, one by one, and learns from what you correct. Make your first:")
    with ui.element().classes("ways") as box:
        for way, (title, icon, about) in WAYS.items():
            with ui.link(target=f"/new?way={way}").classes("card"):
                ui.icon(icon)
                ui.label(title).classes("subtitle")
                muted(about)
    return box


async def _tile(one: dict[str, str | None]) -> None:
    with card():
        ui.link(name := str(one["name"]), link(name)).classes("subtitle")
        muted(str(one["path"]))
        if one["error"]:
            notice(one["error"], "bad")
            return
        for latest in await act(partial(served().get(name).runs, 1)) or ():
            with line():
                status(latest["status"])
                muted(when(latest["started"]))
