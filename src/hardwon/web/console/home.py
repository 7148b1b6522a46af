"""The first page: the served workspaces, or straight into the only one, or with none the Scratchpad."""

from functools import partial

from fastapi.responses import RedirectResponse
from nicegui import run, ui

from hardwon.web.console.frame import act, link, served, shell
from hardwon.web.console.parts import card, line, muted, notice, status, when


@ui.page("/", response_timeout=120)
async def home() -> RedirectResponse | None:
    if not served().folders:
        return RedirectResponse("/pad")
    if len(served().folders) == 1:
        return RedirectResponse(link(next(iter(served().folders))))
    with shell("Workflows"), ui.element().classes("tiles"):
        for one in await run.io_bound(served().states):
            with card():
                ui.link(name := str(one["name"]), link(name)).classes("subtitle")
                muted(str(one["path"]))
                if one["error"]:
                    notice(one["error"], "bad")
                    continue
                for latest in await act(partial(served().get(name).runs, 1)) or ():
                    with line():
                        status(latest["status"])
                        muted(when(latest["started"]))
    return None
