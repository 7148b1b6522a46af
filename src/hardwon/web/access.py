"""The one guard before every route, page and socket: host, origin, token and size."""

import hashlib
import hmac
import ipaddress
import os
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import quote

from filelock import FileLock
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hardwon.errors import InputError
from hardwon.machine import data_folder

MOST_BODY_BYTES = 10 * 2**20
HEALTH = "/healthz"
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


@dataclass(frozen=True)
class Access:
    """`hosts` are the names that it answers to besides loopback's. "0.0.0.0" or "::" admits any address."""

    token: str
    hosts: Collection[str] = ()

    @property
    def cookie(self) -> tuple[str, str]:
        """Not the token itself, which a browser would send to every port of the host."""
        mark = hmac.new(self.token.encode(), b"console", hashlib.sha256).hexdigest()
        return f"hardwon_{mark[:8]}", mark[8:]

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
        name, value = self.cookie
        return same(request.cookies.get(name, ""), value)


def same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or (scope["type"] == "http" and scope["path"] == HEALTH):
            return await self._app(scope, receive, send)
        answer = self._own_answer(HTTPConnection(scope))
        if scope["type"] == "websocket":
            # Closed before it is accepted, a socket gets 403.
            return await (send({"type": "websocket.close"}) if answer else self._app(scope, receive, send))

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

        return await self._app(scope, replay, send_with_headers)

    def _own_answer(self, request: HTTPConnection) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._access.knows_host(host):
            return _refusal(403, "This server does not answer to that host name. See --allow-host.")
        if origin is not None and origin.lower() not in (f"http://{host.lower()}", f"https://{host.lower()}"):
            return _refusal(403, "Requests from other origins are refused.")
        is_page = request.scope.get("method") == "GET" and not request.scope["path"].startswith("/api/")
        if is_page and same(request.query_params.get("token", ""), self._access.token):
            return self._signed_in(request)
        if self._access.is_owner(request):
            return None
        challenge = {"WWW-Authenticate": "Bearer"}
        if is_page and "text/html" in request.headers.get("accept", ""):
            return PlainTextResponse("Open the link that `hardwon serve` printed.", 401, challenge)
        return JSONResponse({"error": "Send the server's token as `Authorization: Bearer`."}, 401, challenge)

    def _signed_in(self, request: HTTPConnection) -> Response:
        """The token leaves the address bar, and a cookie takes its place."""
        rest = request.url.remove_query_params("token").query
        response = RedirectResponse(
            "/" + quote(request.scope["path"].lstrip("/")) + f"?{rest}" * bool(rest), 303
        )
        response.set_cookie(*self._access.cookie, httponly=True, secure=request.url.scheme == "https")
        return response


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
