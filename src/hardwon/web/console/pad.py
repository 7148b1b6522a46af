"""The Scratchpad's page, with the user's threads and memory."""

import secrets
from functools import partial
from urllib.parse import urlencode

from fastapi.responses import RedirectResponse
from nicegui import run, ui

from hardwon.errors import HardwonError
from hardwon.scratchpad.threads import Threads
from hardwon.web.console import parts
from hardwon.web.console.frame import Live, act, shell, visitor
from hardwon.web.console.pad_chat import chat
from hardwon.web.console.pad_sheet import Sheet, Tabs, handovers
from hardwon.web.console.pad_thread import Json, ThreadView


@ui.page("/pad", response_timeout=120)
async def pad(thread: str = "") -> RedirectResponse | None:
    with shell("Scratchpad", section="pad") as main:
        try:
            threads = await run.io_bound(Threads, visitor().user or "")
            if not thread:
                recent = await run.io_bound(threads.recent)
                return RedirectResponse(_link(recent[0]["id"] if recent else None))
        except (HardwonError, OSError) as error:
            parts.notice(str(error), "bad")
            return None
        view = ThreadView(threads, thread)
        with main.threads:
            view.part(lambda: view.state["threads"], partial(_threads, thread)).classes(remove="stack")
        with main.actions:
            parts.quiet_button("Memory", partial(_memory, threads))
            parts.quiet_button("Delete", partial(_delete, view))
            parts.quiet_button("New Thread", lambda: ui.navigate.to(_link(None)), "add")
        with ui.element().classes("thread-view"):
            chat(view)
            with ui.element().classes("stack"):
                Sheet(view)
                handovers(view)
                Tabs(view)
        await view.live.refresh()
    return None


def _link(thread: str | None) -> str:
    return "/pad?" + urlencode({"thread": thread or secrets.token_hex(4)})


def _threads(current: str, recent: list[Json]) -> None:
    for one in recent:
        entry = ui.link(one["title"] or parts.when(one["updated"]), _link(one["id"]))
        if one["id"] == current:
            entry.props("aria-current=page")


async def _delete(view: ThreadView) -> None:
    is_agreed = await parts.agreed(
        "Delete this thread, with its pad and tabs? It cannot be undone.", "Delete"
    )
    if is_agreed and await view.change(view.threads.delete):
        ui.navigate.to("/pad")


async def _memory(threads: Threads) -> None:
    async def forget(text: str) -> None:
        await act(partial(threads.forget, text))
        await live.refresh()

    def draw(remembered: list[str]) -> None:
        for text in remembered:
            with parts.line():
                ui.label(text).classes("text grow")
                parts.small_button("Forget", partial(forget, text))
        if not remembered:
            ui.label("Nothing is remembered yet.")

    with ui.context.client.content, ui.dialog(value=True) as dialog, parts.card("Memory"):
        parts.muted("Say \u201cRemember that I\u2026\u201d, and all of your threads will know it.")
        live = Live(threads.memory, draw, seconds=5)
        with parts.line():
            parts.quiet_button("Close", dialog.close)
    await live.refresh()
    await dialog
    dialog.delete()
