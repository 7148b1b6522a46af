"""An open thread of the Scratchpad: what its page shows, and the turns and changes that it asks for."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from nicegui import ui

from hardwon.errors import HardwonError
from hardwon.scratchpad.conversation import astream_conversation
from hardwon.scratchpad.threads import Threads
from hardwon.web.console import parts
from hardwon.web.console.frame import Live, act

Json = dict[str, Any]
_SECONDS_A_DRAFT = 0.1


@dataclass
class _Part:
    box: ui.element
    read: Callable[[], Any]
    draw: Callable[[Any], object]
    shown: object = field(default_factory=object)


class ThreadView:
    """The state that the chat, the sheet and the tabs of one page share."""

    def __init__(self, threads: Threads, thread: str) -> None:
        self.threads, self.thread, self.state = threads, thread, Json()
        # The older version that is being looked at.
        self.previewed: int | None = None
        # These three are of this page's own turn, while it is under way.
        self.stage, self.reply, self.draft = "", "", Json()
        self._parts: list[_Part] = []
        self._client = ui.context.client
        self.live = Live(self._read, self._take, seconds=2, in_place=True)

    def part(self, read: Callable[[], Any], draw: Callable[[Any], object]) -> ui.element:
        """A box that is drawn anew only when what it reads has changed."""
        self._parts.append(_Part(ui.element().classes("stack"), read, draw))
        return self._parts[-1].box

    def draw(self) -> None:
        for part in self._parts if self.state and not self._client.is_deleted else ():
            if (value := part.read()) != part.shown:
                part.shown = value
                with part.box.clear():
                    part.draw(value)

    @property
    def pad(self) -> Json:
        older = (one for one in self.state["versions"] if one["version"] == self.previewed)
        return self.draft or next(older, self.state["artifact"])

    @property
    def is_locked(self) -> bool:
        return bool(self.stage or self.previewed)

    def preview(self, version: int | None) -> None:
        is_older = version in [one["version"] for one in self.state["versions"][:-1]]
        self.previewed = version if is_older else None
        self.draw()

    async def change(self, call: Callable[..., object], *arguments: Any, **options: Any) -> bool:
        """Calls a method of Threads on this thread. A refusal is shown, and gives False."""
        with self._client:
            is_done = await act(lambda: [call(self.thread, *arguments, **options)])
            await self.live.refresh()
        return bool(is_done)

    async def send(self, message: str, skill: str | None = None) -> bool:
        """False if the message was not stored, so that it should stay where it was typed."""
        with self._client:
            base = self.previewed
            # A skill changes no pad, so it drops no version.
            if self.stage or (base and not skill and not await self._may_branch(base)):
                return False
            before = len(self.state["messages"])
            try:
                await self._follow(message, base, skill)
                self.previewed = base if skill else None
            except (HardwonError, OSError) as error:
                await self.live.refresh()
                if not any(one.get("status") == "failed" for one in self.state["messages"][before:]):
                    ui.notify(str(error), position="top", type="negative", multi_line=True, timeout=12_000)
                    return False
            finally:
                self.stage, self.reply, self.draft = "", "", {}
                await self.live.refresh()
                self.draw()
        return True

    async def _may_branch(self, base: int) -> bool:
        # Asked again if the history grew while the question was open.
        while True:
            head = self.state["head"]
            later = f"version {head} is" if head == base + 1 else f"versions {base + 1} to {head} are"
            if not await parts.agreed(
                f"Go on from version {base}? If the pad changes, {later} dropped.", "Go on"
            ):
                return False
            await self.live.refresh()
            if self.state["head"] == head:
                return True

    async def _follow(self, message: str, base: int | None, skill: str | None) -> None:
        self.stage, drawn = "Sending", 0.0
        self.draw()
        async for told in astream_conversation(self.threads.user, self.thread, message, base, skill_id=skill):
            if told["type"] == "status":
                self.stage = told["text"]
                if told["stage"] == "interpret":
                    await self.live.refresh()
            elif told["type"] == "reply":
                self.reply += told["delta"]
            elif told["type"] == "artifact":
                self.draft = told["artifact"]
            if not told.get("draft") or time.monotonic() > drawn + _SECONDS_A_DRAFT:
                self.draw()
                drawn = time.monotonic()

    def _read(self) -> Json:
        return self.threads.state(self.thread) | {
            "threads": self.threads.recent(),
            "skills": self.threads.skills(),
        }

    def _take(self, state: Json) -> None:
        self.state = state
        self.preview(self.previewed)
