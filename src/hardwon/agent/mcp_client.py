"""Talks to a run's MCP servers, from any thread. Each is started at its first use."""

import json
import logging
import os
import shutil
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent import futures
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, ConnectionClosedError, MCPError, SessionNotFoundError, StdioServerParameters, types
from mcp.client.oauth import OAuthError
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from hardwon.agent import mcp_sign_in
from hardwon.errors import (
    HaltError,
    HardwonError,
    InputError,
    RefusedError,
    StoppedError,
    TurnedAwayError,
    UncertainError,
)
from hardwon.ledger.rows import to_json
from hardwon.plan.servers import Server, expanded
from hardwon.secrecy import hide, redacted

Value = TypeVar("Value")
_MOST_PAGES, _SECONDS_TO_START, _LONGEST_EVENT = 200, 60, 64 << 20
_PARTS_LOOKED_FOR = 10
# The server never ran the tool. The library itself gives the other codes for an answer that it cannot read.
_REFUSALS = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)
# The library gives a server its own process group. This ends the group when the server or Hardwon has gone.
_WATCHED = '(while kill -0 $PPID && kill -0 $$; do sleep 1; done; kill -s KILL 0) <&- >&- 2>&- & exec "$@"'

logging.getLogger("mcp").addHandler(logging.NullHandler())


@dataclass
class _Link:
    client: "futures.Future[Client]" = field(default_factory=futures.Future)
    task: "futures.Future[None] | None" = None
    tools: list[dict[str, Any]] = field(default_factory=list)
    instructions: str = ""

    def drop(self) -> None:
        if self.task:
            self.task.cancel()


class Servers:
    def __init__(
        self, declared: Mapping[str, Server], root: Path, environ: Mapping[str, str], stop: threading.Event
    ) -> None:
        self._declared, self._root, self._environ, self._stop = declared, root, environ, stop
        self._links: dict[str, _Link] = {}
        self._lock, self._opened = threading.Lock(), ExitStack()
        self._portal = self._opened.enter_context(start_blocking_portal())

    def close(self) -> None:
        """The library closes each server's input, then signals its group, in a few seconds at most."""
        for link in self._links.values():
            link.drop()
        self._opened.close()

    def tools(self, server: str) -> list[dict[str, Any]]:
        """Each has "name", "description", "schema" and "read_only". Raises HaltError if it cannot start."""
        return self._link(server).tools

    def instructions(self, server: str) -> str:
        """What the server says about the use of its tools."""
        return self._link(server).instructions

    def caller(self, server: str) -> Callable[[str, dict[str, Any], float], tuple[str, bool]]:
        """Connects first, so that a server which is down is not taken for a call that may have happened.

        A call gives its text and whether the server says that it failed. It raises RefusedError if it is
        known to have done nothing, and UncertainError if there is no answer that says.
        """
        link = self._link(server)

        def call(tool: str, arguments: dict[str, Any], seconds: float) -> tuple[str, bool]:
            seconds = min(seconds, self._declared[server].seconds)
            try:
                result = self._awaited(lambda: link.client.result().call_tool(tool, arguments), seconds)
            except StoppedError:
                raise
            except OAuthError as error:
                raise TurnedAwayError(_unusable(server, error)) from None
            except TimeoutError:
                raise UncertainError(f"{server} gave no answer within {seconds:.3g} seconds.") from None
            except Exception as error:
                if isinstance(error, SessionNotFoundError):
                    link.drop()
                    raise RefusedError(f"{server} has restarted, and did nothing. Call it again.") from None
                if _never_left(error):
                    link.drop()
                    raise RefusedError(f"{server} could not be reached, and did nothing.") from None
                if isinstance(error, MCPError) and error.code in _REFUSALS:
                    raise RefusedError(error.message) from None
                # Some servers answer a session that they have lost with an ordinary error.
                is_lost = isinstance(error, ConnectionClosedError) or "session" in str(error).lower()
                if is_lost or not isinstance(error, MCPError):
                    link.drop()
                raise UncertainError(f"{server} failed: {_cause(error)}") from None
            return _text_of(result), bool(result.is_error)

        return call

    def _link(self, server: str) -> _Link:
        with self._lock:
            link = self._links.get(server)
            if link is None or (link.task and link.task.done()):
                link = self._links[server] = _Link()
                link.task = self._portal.start_task_soon(self._hold, server, link)
        while not futures.wait([link.client], 0.1).done:
            if self._stop.is_set():
                raise StoppedError("Cancelled.")
        link.client.result()
        return link

    async def _hold(self, name: str, link: _Link) -> None:
        with tempfile.TemporaryFile("w+", errors="replace") as printed:
            try:
                with anyio.fail_after(_SECONDS_TO_START) as start:
                    server = Server(**expanded(self._declared[name].model_dump(), self._environ))
                    async with self._connected(name, server, printed) as client:
                        link.instructions = (client.instructions or "").strip()
                        link.tools = await _listed(client, server)
                        start.deadline = float("inf")
                        link.client.set_result(client)
                        await anyio.sleep_forever()
            except Exception as error:
                printed.seek(0)
                with suppress(futures.InvalidStateError):
                    link.client.set_exception(HaltError(_unusable(name, error, printed.read())))

    @asynccontextmanager
    async def _connected(self, name: str, server: Server, printed: Any) -> AsyncIterator[Client]:
        # A result that fails a check here would hide that its call has happened.
        options: dict[str, Any] = {"validate_tool_results": False, "cache": None}
        if server.url:
            auth, timeout = mcp_sign_in.auth_for(self._root, server), httpx2.Timeout(30, read=None)
            async with httpx2.AsyncClient(headers=server.headers, auth=auth, timeout=timeout) as http:
                if auth:
                    http.event_hooks["request"].append(partial(_hide_token, name))
                http.event_hooks["response"].append(partial(_note_refusal, printed))
                transport = streamable_http_client(
                    server.url,
                    http_client=http,
                    max_sse_event_size=_LONGEST_EVENT,
                    keep_open_on_network_error=True,
                )
                async with Client(transport, **options) as client:
                    yield client
            return
        folder, named = (
            self._root / os.path.expanduser(server.cwd or ""),
            os.path.expanduser(str(server.command)),
        )
        if not (
            program := shutil.which(folder / named if "/" in named else named, path=server.env.get("PATH"))
        ):
            raise InputError(f"its command {named} was not found.")
        arguments = ["-c", _WATCHED, "sh", str(program), *server.args]
        parameters = StdioServerParameters(command="/bin/sh", args=arguments, env=server.env, cwd=folder)
        async with Client(stdio_client(parameters, printed), **options) as client:
            yield client

    def _awaited(self, start: Callable[[], Awaitable[Value]], seconds: float) -> Value:
        if self._stop.is_set():
            raise StoppedError("Cancelled.")
        pending, deadline = self._portal.start_task_soon(start), time.monotonic() + seconds
        try:
            while not futures.wait([pending], 0.1).done:
                if self._stop.is_set():
                    raise StoppedError("Cancelled.")
                if time.monotonic() > deadline:
                    raise TimeoutError
            return pending.result()
        finally:
            pending.cancel()


def _never_left(error: Exception) -> bool:
    """A GET that cannot connect was only to take up the answer to a call that had left."""
    cause = error.__cause__
    return isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout) and cause.request.method == "POST"


async def _hide_token(name: str, request: httpx2.Request) -> None:
    """A server may quote its token, in an error or a result."""
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    if redacted(token) == token != "":
        hide({f"token of {name}": token})


async def _note_refusal(printed: Any, response: httpx2.Response) -> None:
    """The library's error leaves out the status."""
    if response.status_code in (401, 403) and not printed.tell():
        printed.write(f'(HTTP {response.status_code}). Check the key in its "headers".')


async def _listed(client: Client, server: Server) -> list[dict[str, Any]]:
    """Each tool once, even if pages overlap or a cursor comes round again."""
    found: dict[str, dict[str, Any]] = {}
    cursors: list[str | None] = [None]
    while len(cursors) <= _MOST_PAGES:
        page = await client.list_tools(cursor=cursors[-1])
        for tool in page.tools:
            is_safe = {tool.name, "*"} & {*server.read_only} or (
                tool.annotations and tool.annotations.read_only_hint
            )
            told = {
                "description": tool.description or "",
                "schema": tool.input_schema,
                "read_only": bool(is_safe),
            }
            found.setdefault(tool.name, {"name": tool.name, **told})
        if page.next_cursor in cursors:
            return list(found.values())
        cursors.append(page.next_cursor)
    raise HardwonError(f"its list of tools has over {_MOST_PAGES} pages.")


def _text_of(result: types.CallToolResult) -> str:
    parts = []
    for part in result.content:
        inner = getattr(part, "resource", part)
        told = getattr(inner, "text", None)
        parts.append(f"[{part.type} {getattr(inner, 'uri', '')}, not shown]" if told is None else told)
    # The text should repeat the structured result, but may only sum it up.
    text, structured = "\n".join(parts), result.structured_content
    if structured is not None and not (text and _is_told(structured, text)):
        text = "\n".join([*parts, to_json(structured)])
    return text or ("It gave no reason." if result.is_error else "Done.")


def _is_told(value: Any, text: str) -> bool:
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return all(_is_told(part, text) for part in islice(parts, _PARTS_LOOKED_FOR))
    return value is None or str(value) in text or json.dumps(value) in text or to_json(value) in text


def _unusable(name: str, error: BaseException, printed: str = "") -> str:
    if isinstance(error := _innermost(error), OAuthError):
        why = mcp_sign_in.advice(name, error)
    else:
        why = f"{_cause(error)} {redacted(printed)[-600:]}".strip()
    return f'The MCP server "{name}" could not be used: {why}'


def _innermost(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def _cause(error: BaseException) -> str:
    error = _innermost(error)
    if isinstance(error, ConnectionClosedError) and error.__cause__:
        error = error.__cause__
    return str(error) or ("It did not answer in time." if isinstance(error, TimeoutError) else repr(error))
