"""The command for coding assistants: mcp."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from hardwon.authoring.registry import Registry
from hardwon.cli.command import Call, Output, command, line
from hardwon.errors import InputError
from hardwon.memory.registry.registry import shared_registry
from hardwon.workspace import Workspace

_SKILL = "knowledge-persistence/SKILL.md"


@command()
def mcp(
    call: Call,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Offer no tool that writes or runs.")
    ] = False,
    skills: Annotated[
        Path | None,
        typer.Option("--install-skill", metavar="DIR", help="Put the Agent Skill in this folder, and stop."),
    ] = None,
) -> Output:
    """Serve the registry, notes and runs to a coding assistant, over stdio."""
    if skills:
        return _install(skills / _SKILL)
    from hardwon.mcp_server.server import serve

    with suppress(KeyboardInterrupt):
        if folder := shared_registry(call.path):
            serve(Registry.at(folder), None, read_only)
        else:
            with closing(Workspace.open(call.path)) as workspace:
                serve(workspace.registry, workspace, read_only)
    return Output(None, lambda: None)


def _install(target: Path) -> Output:
    content = (Path(__file__).parents[1] / "mcp_server" / _SKILL).read_bytes()
    if target.exists() and target.read_bytes() != content:
        raise InputError(f"{target} is there, and differs. Remove it to have it written anew.")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content)
    return Output({"files": [str(target)]}, lambda: line(f"Wrote {target}."))
