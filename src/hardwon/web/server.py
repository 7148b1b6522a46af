"""Puts the API and the console behind the guard, and serves them."""

import socket
from collections.abc import Callable
from importlib.metadata import version

import uvicorn
from fastapi import APIRouter, FastAPI

from hardwon.errors import InputError
from hardwon.web import agent, api, asks, sign_in
from hardwon.web.access import HEALTH, MOST_BODY_BYTES, Access, Guard, guard_socket_events
from hardwon.web.requests import answer_errors_as_json
from hardwon.web.served import Served


def create_app(served: Served, access: Access) -> FastAPI:
    """The API alone. FastAPI's own docs pages load scripts from outside, so the console has one."""
    app = FastAPI(title="Hardwon", version=version("hardwon"), docs_url=None, redoc_url=None)
    app.state.served = served
    app.include_router(api.router)
    app.state.threads_for_asks = asks.threads_for_asks()
    app.include_router(asks.router)
    app.include_router(agent.router)
    sign_in.add_routes(app, access.people, access.cookie, access.sessions)
    # The middleware that is added last is the outermost.
    app.add_middleware(Guard, access=access, served=served)
    answer_errors_as_json(app)

    @app.get(HEALTH, tags=["Health"])
    async def health() -> dict[str, str]:
        """Needs no token."""
        return {"status": "ok"}

    return app


def serve(served: Served, access: Access, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C or SIGTERM. `announce` is given the address once the port is open."""
    from hardwon.web import console

    app = create_app(served, access)
    # Else the console would answer a program's mistyped address with a page.
    app.mount("/api", APIRouter())
    console.mount(app, served)
    guard_socket_events(access)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        why = str(error.strerror).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {why}. Try another --port or --host."
        ) from None
    if host in ("0.0.0.0", "::"):
        shown = "localhost"
    elif ":" in host:
        shown = f"[{host}]"
    else:
        shown = host
    announce(f"http://{shown}:{listener.getsockname()[1]}")
    # An access log would hold the token that the link carries.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, ws_max_size=MOST_BODY_BYTES, timeout_graceful_shutdown=3
    )
    uvicorn.Server(config).run([listener])
