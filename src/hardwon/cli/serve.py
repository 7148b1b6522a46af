"""The command that opens the console and the HTTP API: serve."""

import os
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote, urlsplit

import typer

from hardwon.cli.command import Call, Output, command, line
from hardwon.errors import InputError
from hardwon.layout import PLAN
from hardwon.progress import say

if TYPE_CHECKING:
    from hardwon.web.served import Served


@command()
def serve(
    call: Call,
    folders: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[DIR]...", help="Workspaces, or an empty folder for new ones."),
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8765,
    allowed: Annotated[
        list[str] | None, typer.Option("--allow-host", help="A name to answer to. Can be repeated.")
    ] = None,
) -> Output:
    """Open the web console, the Scratchpad and the HTTP API, and run the schedules."""
    from hardwon.schedules.watch import watching
    from hardwon.web import server
    from hardwon.web.access import Access, agent_origins, own_token
    from hardwon.web.people import People

    people = People.read()
    public = urlsplit(people.redirect_uri).hostname if people else None
    access = Access(own_token(), [host, *(allowed or ()), *filter(None, [public])], agent_origins(), people)

    def announce(address: str) -> None:
        # A token that the owner chose stays out of logs.
        token = "<HARDWON_TOKEN>" if os.environ.get("HARDWON_TOKEN", "").strip() else quote(access.token)
        say(f"The console is at {address}/?token={token}")
        if people:
            say(
                people.lack or f"Others sign in at {people.redirect_uri.removesuffix('api/auth/callback')}pad"
            )

    with closing(_served(call, folders or [])) as served, suppress(KeyboardInterrupt):
        if not served.home and all(one["error"] for one in served.states()):
            raise InputError("There is no workspace to serve.")
        with watching(served.folders.values()) as watch_too:
            served.on_made = watch_too
            server.serve(served, access, host, port, announce)
    return Output({"status": "stopped"}, lambda: line("Stopped."))


def _served(call: Call, folders: list[Path]) -> "Served":
    from hardwon.web.served import MADE_HERE, Served

    if len(folders) == 1 and (only := folders[0].expanduser()).is_dir():
        is_empty = all(entry.name.startswith(".") for entry in only.iterdir())
        if is_empty or ((only / MADE_HERE).exists() and not (only / PLAN).exists()):
            return Served.at(only)
    if folders:
        return Served.of(folders)
    try:
        root = call.folder.root
    except InputError:
        if call.path:
            raise
        say("Workflows that you make in the console are kept in this folder.")
        return Served.at(Path.cwd())
    return Served.of([root])
