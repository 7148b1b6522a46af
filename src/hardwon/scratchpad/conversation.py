"""The Scratchpad's two entry points."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from hardwon.scratchpad.settings import Settings
from hardwon.scratchpad.store import Address
from hardwon.scratchpad.turn import Sent, Turn


def run_conversation(
    user_id: str,
    conversation_id: str,
    user_message: str,
    base_version: int | None = None,
    *,
    skill_id: str | None = None,
    selection: str | None = None,
    selection_start: int = 0,
    model: str | None = None,
) -> dict[str, Any]:
    """One turn. `skill_id` builds with that skill, as its button does.

    `selection` is the text of the pad to expand or tighten. Where the pad has it twice, the one nearest to
    `selection_start` is meant.

    Gives `assistant_message`, `artifact`, `versions`, `head`, `derived`, `plan` and `choice`. Raises
    HardwonError if it fails, and then the message is kept and the pad is as it was.
    """
    settings = Settings.read(model)
    turn = Turn(settings, Address(settings.database, user_id, conversation_id), None)
    return turn.take(Sent(user_message, base_version, skill_id, selection, selection_start))


async def astream_conversation(
    user_id: str,
    conversation_id: str,
    user_message: str,
    base_version: int | None = None,
    *,
    skill_id: str | None = None,
    selection: str | None = None,
    selection_start: int = 0,
    model: str | None = None,
) -> AsyncIterator[dict[str, Any]]:
    """The same as events, whose "type" is status, artifact, reply, ui_choice and last final.

    The turn goes on to its end even if nobody listens any more.
    """
    settings, loop = Settings.read(model), asyncio.get_running_loop()
    events: asyncio.Queue[dict[str, Any] | Exception] = asyncio.Queue()

    def tell(event: dict[str, Any] | Exception) -> None:
        # The listener's loop may have closed.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(events.put_nowait, event)

    def take() -> None:
        try:
            tell(
                {
                    "type": "final",
                    **turn.take(Sent(user_message, base_version, skill_id, selection, selection_start)),
                }
            )
        except Exception as error:
            tell(error)

    turn = Turn(settings, Address(settings.database, user_id, conversation_id), tell)
    threading.Thread(target=take, name="scratchpad-turn").start()
    while not isinstance(event := await events.get(), Exception):
        # A listener that lags is spared the drafts that are out of date already.
        if not event.get("draft") or events.empty():
            yield event
        if event["type"] == "final":
            return
    raise event
