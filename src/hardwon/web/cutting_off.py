"""Ends an open socket or stream when its session ends, before another word is sent on it."""

import asyncio
from collections.abc import Callable

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SECONDS_BETWEEN_LOOKS = 1


class _Line:
    """One connection. Once it is cut, whatever the app sends is dropped."""

    def __init__(self, scope: Scope, receive: Receive, send: Send, is_open: Callable[[], bool]) -> None:
        self._scope, self._receive, self._send, self._is_open = scope, receive, send, is_open
        self._has_begun = self._is_over = False

    async def send(self, message: Message) -> None:
        if await self.holds():
            self._has_begun = True
            is_last_part = message["type"] == "http.response.body" and not message.get("more_body")
            self._is_over = is_last_part or message["type"] == "websocket.close"
            await self._send(message)

    async def holds(self) -> bool:
        if not self._is_over and not self._is_open():
            self._is_over = True
            if self._scope["type"] == "websocket":
                await self._send({"type": "websocket.close"})
            elif self._has_begun:
                await self._send({"type": "http.response.body"})
            else:
                await JSONResponse({"error": "You were signed out."}, 401)(
                    self._scope, self._receive, self._send
                )
        return not self._is_over

    async def watch(self) -> None:
        """A page that is told nothing new must learn of it too."""
        while await self.holds():
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)


def while_signed_in(app: ASGIApp, is_open: Callable[[], bool]) -> ASGIApp:
    async def served(scope: Scope, receive: Receive, send: Send) -> None:
        line = _Line(scope, receive, send, is_open)
        watching = asyncio.create_task(line.watch())
        try:
            await app(scope, receive, line.send)
        finally:
            watching.cancel()

    return served
