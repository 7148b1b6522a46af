"""The one guard before every route, page and socket: host, origin, who it is, their reach, and size."""

import hashlib
import hmac
import inspect
import ipaddress
import os
import re
import secrets
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qs, quote

from filelock import FileLock
from starlette.datastructures import MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hardwon.errors import InputError
from hardwon.machine import data_folder
from hardwon.scratchpad.threads import LOCAL_USER
from hardwon.web.asks import has_token_of_step
from hardwon.web.cutting_off import while_signed_in
from hardwon.web.doors import AUTH, invitation, not_signed_in, only_for_the_owner
from hardwon.web.people import COOKIE, People, Visitor, listed
from hardwon.web.served import Served
from hardwon.web.sessions import Sessions

MOST_BODY_BYTES = 10 * 2**20
HEALTH, AGENT, _SOCKET = "/healthz", "/agent", "/_nicegui_ws/"
_PROXY_HEADER = "x-hardwon-proxy-secret"
_SIGN_IN, _SIGN_OUT = (f"{AUTH}/login", f"{AUTH}/callback"), f"{AUTH}/logout"
_OWNERS_SESSION_SECONDS = 90 * 24 * 3600
# All that a signed-in user reaches. Under /_nicegui/<version> are the library's scripts and styles.
_SCRATCHPAD = re.compile(rf"/pad/?|{AGENT}|{AUTH}/me|/favicon\.ico|{_SOCKET}.*|/_nicegui/\d[^/]*/.*")
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_HEADERS = {
    # Vue compiles its templates in the page, which takes inline scripts and eval.
    "Content-Security-Policy": "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval';"
    " style-src 'self' 'unsafe-inline'; img-src 'self' data:; object-src 'none'; base-uri 'none';"
    " form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def own_token() -> str:
    """HARDWON_TOKEN, or else one that is made once for this user."""
    if given := os.environ.get("HARDWON_TOKEN", "").strip():
        if not (given.isascii() and given.isprintable()):
            raise InputError("HARDWON_TOKEN must be printable ASCII, since it travels in a header.")
        return given
    path = data_folder() / "token"
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if not path.read_text().strip():
            path.write_text(secrets.token_urlsafe(24))
        return path.read_text().strip()


def agent_origins() -> list[str]:
    origins = [one.removesuffix("/") for one in listed("HARDWON_CORS_ORIGINS")]
    for one in origins:
        if not re.fullmatch(r"https?://[\w.:\[\]-]+", one):
            raise InputError(
                f'HARDWON_CORS_ORIGINS takes origins, as http://localhost:3000, not "{one:.80}".'
            )
    return origins


@dataclass(frozen=True)
class Access:
    """`hosts` are the names that it answers to besides loopback's. "0.0.0.0" or "::" admits any address.

    `origins` may call the AG-UI endpoint from a browser. With no `people`, there is only the owner.
    """

    token: str
    hosts: Collection[str] = ()
    origins: Collection[str] = ()
    people: People | None = None

    @cached_property
    def cookie(self) -> str:
        """Its name. A browser sends it to every port of the host, so it holds a session and not the token."""
        return f"hardwon_{hmac.new(self.token.encode(), b'console', hashlib.sha256).hexdigest()[:8]}"

    @cached_property
    def sessions(self) -> Sessions:
        """The owner's."""
        return Sessions(self.token, _OWNERS_SESSION_SECONDS)

    def knows_host(self, header: str) -> bool:
        name, _, port = header.lower().rpartition(":")
        name = name if name and port.isdecimal() else header.lower()
        if name in _LOOPBACK or name.strip("[]") in (host.lower() for host in self.hosts):
            return True
        try:
            # Another site can point its own name at this server, but not an address.
            ipaddress.ip_address(name.strip("[]"))
        except ValueError:
            return False
        return bool({"0.0.0.0", "::"}.intersection(self.hosts))

    def is_owner(self, request: HTTPConnection) -> bool:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return same(bearer.strip(), self.token)
        return self.cookie in request.cookies and self.sessions.is_open(request.cookies[self.cookie])

    def visitor(self, request: HTTPConnection) -> Visitor | None:
        if self.people and _PROXY_HEADER in request.headers:
            return Visitor(None) if same(request.headers[_PROXY_HEADER], self.people.secret) else None
        is_owner = self.is_owner(request)
        signed_in = self.people and self.people.signed_in(request.cookies.get(COOKIE, ""), is_owner)
        return signed_in or (Visitor(LOCAL_USER, is_owner=True) if is_owner else None)


def same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


class Guard:
    """Whatever is behind it finds the Visitor as `request.user`. An ask with its step's token has none."""

    def __init__(self, app: ASGIApp, access: Access, served: Served) -> None:
        self._app, self._access, self._served = app, access, served
        self._across_origins = CORSMiddleware(
            self._guarded,
            allow_origins=list(access.origins),
            allow_methods=["POST"],
            allow_headers=["*"],
            allow_credentials=True,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or (scope["type"] == "http" and scope["path"] == HEALTH):
            return await self._app(scope, receive, send)
        scope["user"] = self._access.visitor(request := HTTPConnection(scope))
        return await (self._across_origins if self._is_invited(request) else self._guarded)(
            scope, receive, send
        )

    def _is_invited(self, request: HTTPConnection) -> bool:
        return (
            request.scope["path"] == AGENT
            and request.headers.get("origin") in self._access.origins
            and self._access.knows_host(request.headers.get("host", ""))
        )

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        answer = self._own_answer(request, await has_token_of_step(self._served, request))
        app = self._app
        if request.user and request.cookies and scope["path"] not in (_SIGN_OUT, *_SIGN_IN):
            app = while_signed_in(app, lambda: self._access.visitor(request) == scope["user"])
        if scope["type"] == "websocket":
            # Closed before it is accepted, a socket gets 403.
            return await (send({"type": "websocket.close"}) if answer else app(scope, receive, send))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        body = None if answer else await _body(receive)
        if body is None:
            answer = answer or _refusal(413, f"A request's body may have {MOST_BODY_BYTES >> 20} MB.")
            return await answer(scope, receive, send_with_headers)

        async def replay() -> Message:
            return body.pop(0) if body else await receive()

        return await app(scope, replay, send_with_headers)

    def _own_answer(self, request: HTTPConnection, may_ask: bool) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._access.knows_host(host):
            return _refusal(403, "This server does not answer to that host name. See --allow-host.")
        is_own = origin is None or origin.lower() in (f"http://{host.lower()}", f"https://{host.lower()}")
        if not (is_own or self._is_invited(request)):
            return _refusal(403, "Requests from other origins are refused.")
        path, people = request.scope["path"], self._access.people
        is_page = request.scope.get("method") == "GET" and not path.startswith("/api/")
        if is_page and same(request.query_params.get("token", ""), self._access.token):
            return self._signed_in(request)
        if may_ask or path == _SIGN_OUT or (people and path in _SIGN_IN):
            return None
        if request.user:
            return _out_of_reach(request)
        if _wants_a_page(request):
            if people and path in ("/", "/pad"):
                return invitation(401, "Jot down ideas, rework them, and build things from them.")
            return not_signed_in(has_sign_in=bool(people))
        why = "Send the server's token as `Authorization: Bearer`."
        if people:
            why += f" The Scratchpad also takes a sign-in, or the secret as {_PROXY_HEADER}."
        return JSONResponse({"error": why}, 401, {"WWW-Authenticate": "Bearer"})

    def _signed_in(self, request: HTTPConnection) -> Response:
        """The token leaves the address bar, and a cookie takes its place."""
        rest = request.url.remove_query_params("token").query
        path = "/" + quote(request.scope["path"].lstrip("/"))
        response = RedirectResponse(f"{path}?{rest}" if rest else path, 303)
        access = self._access
        # Opening the link again keeps the session, so that signing out ends it for every tab.
        if not access.sessions.is_open(request.cookies.get(access.cookie, "")):
            is_secure = request.url.scheme == "https"
            response.set_cookie(access.cookie, access.sessions.begin(), httponly=True, secure=is_secure)
        return response


def _out_of_reach(request: HTTPConnection) -> Response | None:
    visitor, path = request.user, request.scope["path"]
    if visitor.user is None:
        return None if path == AGENT else _refusal(403, f"The proxy's secret opens only {AGENT}.")
    if path.startswith(_SOCKET) and (sessions := request.query_params.getlist("sid")):
        from nicegui import core

        # A socket that polls is many requests, which must all come from the one who opened it.
        opened = [core.sio.environ[one] for one in sessions if one in core.sio.environ]
        if any(one["asgi.scope"]["user"] != visitor for one in opened):
            return _refusal(403, "That socket is someone else's.")
    if visitor.is_owner or _SCRATCHPAD.fullmatch(path):
        return None
    if path == "/":
        return RedirectResponse("/pad")
    if _wants_a_page(request):
        return only_for_the_owner()
    return _refusal(403, "Signing in opens only the Scratchpad.")


def _wants_a_page(request: HTTPConnection) -> bool:
    return request.scope.get("method") == "GET" and "text/html" in request.headers.get("accept", "")


def guard_socket_events(access: Access) -> None:
    """NiceGUI takes a message's word for which page it is about. The page must be the sender's own."""
    from nicegui import Client, core
    from socketio.exceptions import ConnectionRefusedError  # type: ignore[import-untyped]

    def guarded(event: str, handle: Callable[..., Any]) -> Callable[..., Any]:
        async def checked(sid: str, data: dict[str, Any], *rest: Any) -> Any:
            is_opening = event == "connect"
            named = parse_qs(data["QUERY_STRING"]).get("client_id", []) if is_opening else [data["client_id"]]
            pages = [Client.instances[one] for one in named if one in Client.instances]
            # Asked anew, since a sign-in may end while its socket is open.
            opened = core.sio.get_environ(sid)
            sender = opened and access.visitor(HTTPConnection(opened["asgi.scope"]))
            if sender and all(page.request.user == sender for page in pages):
                result = handle(sid, data, *rest)
                return await result if inspect.isawaitable(result) else result
            if is_opening:
                # At these words the browser loads the page again.
                raise ConnectionRefusedError("Implicit handshake failed")
            await core.sio.disconnect(sid)
            return False

        return checked

    for event, handle in list(core.sio.handlers["/"].items()):
        if event != "disconnect":
            core.sio.on(event, guarded(event, handle))


async def _body(receive: Receive) -> list[Message] | None:
    """Its parts, or None as soon as it is too large."""
    parts: list[Message] = []
    size = 0
    while not parts or parts[-1].get("more_body"):
        parts.append(await receive())
        if (size := size + len(parts[-1].get("body", b""))) > MOST_BODY_BYTES:
            return None
    return parts


def _refusal(status: int, why: str) -> Response:
    return JSONResponse({"error": why}, status)
