"""An open thread of the Scratchpad: what its page shows, and the turns and changes that it asks for."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from nicegui import events, ui

from hardwon.errors import HardwonError
from hardwon.scratchpad.conversation import astream_conversation
from hardwon.scratchpad.threads import Threads
from hardwon.scratchpad.turn import Sent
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
        # The text that is selected in the pad, and where it starts.
        self.selection = Json()
        self._turns = 0
        self._parts: list[_Part] = []
        self._client = ui.context.client
        self.live = Live(self._read, self._take, seconds=2, in_place=True)
        ui.on("selected", self._select)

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

    def unselect(self) -> None:
        self.selection = {}
        self.draw()

    def sent(self, message: str, skill: str | None = None) -> Sent:
        """The message, with what the page shows as it is sent."""
        selection = {} if skill else self.selection
        return Sent(message, self.previewed, skill, selection.get("text"), selection.get("start", 0))

    async def say(self, message: str, skill: str | None = None) -> None:
        await self.send(self.sent(message, skill))

    async def send(self, sent: Sent) -> bool:
        """False if the message was not stored, so that it should go back to where it was typed."""
        with self._client:
            base = sent.base_version
            # A skill changes no pad, so it drops no version.
            if base and base < self.state["head"] and not sent.skill_id and not await self._may_branch(base):
                return False
            before, self.selection = len(self.state.get("messages", ())), {}
            latest = self.state.get("versions", [])[-1:]
            self._turns += 1
            try:
                final = await self._follow(sent)
                # After a question or a skill, the page stays at that version.
                self.previewed = base if final["versions"][-1:] == latest else None
            except (HardwonError, OSError) as error:
                await self.live.refresh()
                stored = (one for one in self.state["messages"][before:] if one.get("status") == "failed")
                if sent.message not in (one["text"] for one in stored):
                    ui.notify(str(error), position="top", type="negative", multi_line=True, timeout=12_000)
                    return False
            finally:
                self._turns -= 1
                await self.live.refresh()
                self.stage, self.reply, self.draft = "Sending" if self._turns else "", "", {}
                self.draw()
        return True

    def _select(self, event: events.GenericEventArguments) -> None:
        self.selection = event.args if event.args["text"].strip() and not self.draft else {}
        self.draw()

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

    async def _follow(self, sent: Sent) -> Json:
        """Shows the turn as it goes, and gives its last event."""
        self.stage, drawn, options = self.stage or "Sending", 0.0, asdict(sent)
        self.draw()
        async for told in astream_conversation(
            self.threads.user, self.thread, options.pop("message"), **options
        ):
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
        return told

    def _read(self) -> Json:
        return self.threads.state(self.thread) | {
            "threads": self.threads.recent(),
            "skills": self.threads.skills(),
        }

    def _take(self, state: Json) -> None:
        self.state = state
        if self.selection and self.selection["text"] not in self.pad["body"]:
            self.selection = {}
        self.preview(self.previewed)
