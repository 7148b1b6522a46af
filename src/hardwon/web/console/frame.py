"""What every page shares: the frame, and the ways to call a workspace without holding up the server."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar
from urllib.parse import quote, urlencode

from nicegui import app, run, ui

from hardwon.errors import HardwonError
from hardwon.web.console.parts import notice, refuse
from hardwon.web.console.progress import Indicator
from hardwon.web.console.wording import in_words
from hardwon.web.people import Visitor
from hardwon.web.served import Served
from hardwon.workspace import Workspace

Value = TypeVar("Value")
SECTIONS = {
    "": ("Report", "o_insights"),
    "inbox": ("Inbox", "o_inbox"),
    "items": ("Items", "o_list_alt"),
    "runs": ("Runs", "o_play_circle"),
    "tables": ("Tables", "o_table_chart"),
    "trust": ("Trust", "o_verified"),
    "knowledge": ("Knowledge", "o_menu_book"),
    "steps": ("Steps", "o_account_tree"),
    "builder": ("Builder", "o_forum"),
    "settings": ("Settings", "o_settings"),
    "pulse": ("Pulse", "o_monitor_heart"),
    "history": ("History", "o_history"),
}
# The daily work comes first. A gap sets off what shapes the workflow, and then its upkeep.
_AFTER_A_GAP = ("knowledge", "pulse")
# A view that is slow to read is read less often, so that it takes this share of a core at most.
_BUSY_SHARE = 0.2


def served() -> Served:
    workspaces: Served = app.state.served
    return workspaces


def visitor() -> Visitor:
    here: Visitor = ui.context.client.request.user
    return here


@dataclass(frozen=True)
class View:
    """The workspace that a page is about. `actions` is the space beside its title."""

    name: str
    workspace: Workspace
    title: ui.label
    actions: ui.element

    def link(self, section: str = "", **query: object) -> str:
        return link(self.name, section, **query)


def link(name: str, section: str = "", **query: object) -> str:
    given = urlencode({key: value for key, value in query.items() if value is not None})
    address = f"/w/{quote(name)}"
    if section:
        address += f"/{section}"
    if given:
        address += f"?{given}"
    return address


def page(path: str) -> Callable[[Callable[..., Awaitable[None]]], None]:
    """Registers a workspace's page. Its function takes the View, then its query's parameters."""
    section = path.split("/")[0]

    def register(build: Callable[..., Awaitable[None]]) -> None:
        async def framed(workspace: str, **query: Any) -> None:
            with shell(SECTIONS[section][0], workspace, section) as main:
                try:
                    opened = await run.io_bound(served().get, workspace)
                    _count_inbox(main.badge, opened)
                    await main.running.refresh()
                    await build(View(workspace, opened, main.title, main.actions), **query)
                except (HardwonError, OSError) as error:
                    notice(str(error), "bad")

        first, *own = inspect.signature(build).parameters.values()
        framed.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [first.replace(name="workspace", annotation=str), *own]
        )
        ui.page(f"/w/{{workspace}}/{path}".rstrip("/"), response_timeout=120)(framed)

    return register


class _Main(ui.element):
    title: ui.label
    actions: ui.element
    badge: ui.label
    running: "Live[Any]"
    # In the navigation, under the Scratchpad's link.
    threads: ui.element


def shell(title: str, workspace: str | None = None, section: str = "") -> _Main:
    """The navigation and the heading. Gives the element that takes the page's content."""
    ui.page_title(" · ".join(filter(None, [title, workspace, "Hardwon"])))
    with ui.element().classes("shell"):
        workspace = workspace if workspace in served().folders else None
        badge, threads, indicator = _navigation(workspace, section)
        main = _Main().classes("page")
    with main:
        read = partial(_running, workspace) if visitor().is_owner else list
        main.running = Live(read, indicator.show, seconds=2)
    with main, ui.element("header"):
        main.title = ui.label(title).classes("title").props("role=heading aria-level=1")
        main.actions, main.badge = ui.element().classes("line"), badge
    main.threads = threads
    return main


def _navigation(workspace: str | None, current: str) -> tuple[ui.label, ui.element, Indicator]:
    here = visitor()
    with ui.element("nav"):
        ui.link("Hardwon", "/").classes("brand")
        badge = ui.label().classes("count")
        if workspace:
            ui.label(workspace).classes("workspace")
        for section, (title, icon) in SECTIONS.items() if workspace else ():
            with ui.link(target=link(workspace or "", section)) as entry:
                entry.classes("on" if section == current else "")
                entry.classes("apart" if section in _AFTER_A_GAP else "")
                ui.icon(icon)
                ui.label(title)
            if section == "inbox":
                badge.move(entry)
        if here.is_owner and (served().home or len(served().folders) > 1 or not workspace):
            with ui.link(target="/").classes("apart" if workspace else "" if current else "on"):
                ui.icon("o_folder_open")
                ui.label("Workflows")
        with ui.link(target="/pad").classes("on apart" if current == "pad" else "apart"):
            ui.icon("o_edit_note")
            ui.label("Scratchpad")
        threads = ui.element().classes("threads")
        indicator = Indicator()
        with ui.element().classes("foot"):
            if here.is_owner:
                ui.link("HTTP API", "/docs").classes("aside")
            if here.email:
                ui.label(here.email).classes("workspace")
            ui.link("Sign out", "/api/auth/logout").classes("sign-out")
    return badge, threads, indicator


def _running(workspace: str | None) -> list[tuple[str, dict[str, Any]]]:
    """The runs at work in that workspace, or with none in all, each with the address of its page."""
    found = []
    for name in [workspace] if workspace else list(served().folders):
        # A workspace's own pages say why it cannot be read.
        with suppress(HardwonError, OSError):
            found += [
                (link(name, "runs/show", run=one["run_id"]), one) for one in served().get(name).running()
            ]
    return found


def _count_inbox(badge: ui.label, workspace: Workspace) -> None:
    async def count() -> None:
        # The inbox's own page says why it cannot be read.
        with suppress(HardwonError, OSError):
            badge.text = str(len(await run.io_bound(workspace.inbox)) or "")

    ui.timer(3, count)


async def act(call: Callable[[], Value], done: str = "") -> Value | None:
    """Do what the owner asked, in a thread. A refusal is shown, and gives None."""
    client = ui.context.client
    try:
        result = await run.io_bound(call)
    except (HardwonError, OSError) as error:
        with client:
            refuse(in_words(str(error)))
        return None
    warnings = result.get("warnings", []) if isinstance(result, dict) else []
    with client:
        for message in filter(None, [done, *warnings]):
            ui.notify(
                in_words(message), multi_line=message != done, timeout=2000 if message == done else 8000
            )
    return result


class Live(Generic[Value]):
    """A part of a page that is read again and again, and drawn anew when it has changed.

    With `stamp`, it is read only when that gives something new.
    """

    def __init__(
        self,
        read: Callable[[], Value],
        draw: Callable[[Value], object],
        *,
        stamp: Callable[[], object] | None = None,
        seconds: float = 1,
        in_place: bool = False,
    ) -> None:
        self._read, self._draw, self._stamp, self._seconds = read, draw, stamp, seconds
        self._in_place, self._turn = in_place, asyncio.Lock()
        self._shown = self._stamped = object()
        self._box = ui.element().classes("stack")
        self._timer = ui.timer(seconds, self._poll, immediate=False)

    async def refresh(self) -> "Live[Value]":
        self._stamped = object()
        await self._poll()
        return self

    async def _poll(self) -> None:
        async with self._turn:
            began = time.monotonic()
            try:
                stamp = await run.io_bound(self._stamp or object)
                if stamp == self._stamped:
                    return
                value: Any = await run.io_bound(self._read)
                self._stamped = stamp
            except (HardwonError, OSError) as error:
                value, self._stamped = _Fault(str(error)), object()
            self._timer.interval = max(self._seconds, (time.monotonic() - began) / _BUSY_SHARE)
            if value != self._shown and not self._box.is_deleted:
                if not self._in_place or isinstance(value, _Fault) or isinstance(self._shown, _Fault):
                    self._box.clear()
                self._shown = value
                with self._box:
                    if isinstance(value, _Fault):
                        notice(value.why, "bad")
                    else:
                        self._draw(value)


@dataclass(frozen=True)
class _Fault:
    why: str
