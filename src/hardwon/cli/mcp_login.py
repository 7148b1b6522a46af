"""Commands for remote MCP servers that need a sign-in: mcp-login, mcp-logout."""

import sys
import threading
from contextlib import closing
from typing import Annotated

import typer

from hardwon.cli.command import Call, Output, command, line
from hardwon.errors import InputError
from hardwon.plan.servers import Server
from hardwon.plan.settings import environment, hide_settings
from hardwon.plan.workflow import load
from hardwon.progress import say
from hardwon.text.wording import counted

ServerArgument = Annotated[str, typer.Argument(metavar="SERVER", help="Its name in mcp_servers.")]


@command(name="mcp-login")
def mcp_login(
    call: Call,
    name: ServerArgument,
    scopes: Annotated[
        list[str] | None, typer.Option("--scope", help="Ask for this access too. Can be repeated.")
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Sign in with a browser on another machine.")
    ] = False,
) -> Output:
    """Sign in to a remote MCP server. Runs then renew the sign-in by themselves."""
    from hardwon.agent.mcp_client import Servers
    from hardwon.agent.mcp_sign_in import sign_in

    root, server = call.folder.root, _server(call, name)
    sign_in(root, server, scopes or [], _pasted if no_browser else None)
    with closing(Servers({name: server}, root, {}, threading.Event())) as servers:
        tools = [tool["name"] for tool in servers.tools(name)]
    told = f"Signed in to {name}, which has {counted(len(tools), 'tool')}."
    return Output({"server": name, "tools": tools}, lambda: line(told))


@command(name="mcp-logout")
def mcp_logout(call: Call, name: ServerArgument) -> Output:
    """Delete the tokens of a remote MCP server, and have it revoke them."""
    from hardwon.agent.mcp_sign_in import sign_out

    done = sign_out(call.folder.root, _server(call, name))
    if not done["was_signed_in"]:
        told = f"You were not signed in to {name}."
    elif done["revoked"]:
        told = f"Signed out of {name}."
    else:
        told = f"The tokens are deleted, but {name} did not revoke them. Remove Hardwon's access there."
    return Output({"server": name, **done}, lambda: line(told))


def _server(call: Call, name: str) -> Server:
    from hardwon.agent.mcp_sign_in import remote_server

    settings, environ = load(call.folder.root).settings, environment(call.folder.root)
    hide_settings(settings, environ)
    return remote_server(name, settings.mcp_servers, environ)


def _pasted(address: str) -> str:
    say(f"Open this in any browser, and sign in:\n\n{address}\n")
    say("It ends on a page that does not load. Paste that page's address here:")
    if not (pasted := sys.stdin.readline()).strip():
        raise InputError("No address was pasted, so you are not signed in.")
    return pasted
