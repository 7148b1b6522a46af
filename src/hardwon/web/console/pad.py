"""The Scratchpad's page, with the user's threads and memory."""

from functools import partial
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

from fastapi.responses import RedirectResponse
from nicegui import run, ui

from hardwon.errors import HardwonError
from hardwon.scratchpad.threads import Threads
from hardwon.web.console import parts
from hardwon.web.console.frame import Live, act, shell, visitor
from hardwon.web.console.pad_chat import chat
from hardwon.web.console.pad_editor import Editor
from hardwon.web.console.pad_sheet import Sheet, Tabs, handovers
from hardwon.web.console.pad_thread import Json, ThreadView


@ui.page("/pad", response_timeout=120)
async def pad(thread: str = "") -> RedirectResponse | None:
    with shell("Scratchpad", section="pad") as main:
        try:
            threads = await run.io_bound(Threads, visitor().user or "")
            if not thread:
                recent = await run.io_bound(threads.recent)
                return RedirectResponse(_link(recent[0]["id"] if recent else _unused([])))
        except (HardwonError, OSError) as error:
            parts.notice(str(error), "bad")
            return None
        ui.add_css(Path(__file__).with_name("pad.css").read_text())
        ui.add_head_html(f"<script>{Path(__file__).with_name('pad.js').read_text()}</script>")
        view = ThreadView(threads, thread)
        editor = Editor(view)
        with main.threads:
            view.part(lambda: view.state["threads"], partial(_threads, thread)).classes(remove="stack")
        with main.actions:
            parts.quiet_button("Memory", partial(_memory, threads))
            parts.quiet_button("Delete", partial(_delete, view, editor))
            parts.quiet_button("New Thread", lambda: ui.navigate.to(_link(_unused(threads.recent()))), "add")
        with ui.element().classes("thread-view"):
            chat(view)
            with ui.element().classes("stack"):
                Sheet(view, editor)
                handovers(view)
                Tabs(view)
        await view.live.refresh()
    return None


def _link(thread: str) -> str:
    return "/pad?" + urlencode({"thread": thread})


def _unused(recent: list[Json]) -> str:
    """It is the same until it is used, so New Thread leads back to what was typed there and not sent."""
    used = {one["id"] for one in recent}
    return next(name for number in count(1) if (name := f"pad-{number}") not in used)


def _threads(current: str, recent: list[Json]) -> None:
    for one in recent:
        entry = ui.link(one["title"] or parts.when(one["updated"]), _link(one["id"]))
        if one["id"] == current:
            entry.props("aria-current=page")


async def _delete(view: ThreadView, editor: Editor) -> None:
    is_agreed = await parts.agreed(
        "Delete this thread, with its pad and tabs? It cannot be undone.", "Delete"
    )
    if is_agreed and await view.change(view.threads.delete):
        editor.close()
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
