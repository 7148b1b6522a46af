"""What every command shares: -w, --json and --debug, the workspace, errors and exit codes."""

import inspect
import json
import os
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from hardwon.authoring.registry import Registry
from hardwon.cli.overview import CommandsByTask
from hardwon.errors import HardwonError, InputError, message_of
from hardwon.memory.registry.registry import shared_registry
from hardwon.progress import printable, say
from hardwon.workspace import Workspace

app = typer.Typer(
    cls=CommandsByTask,
    help="Run recurring agent workflows that keep what they learn.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

EXIT_CODES = {
    **dict.fromkeys(["failed", "cancelled", "interrupted", "running", "rejected", "declined"], 1),
    "waiting": 3,
    "proposed": 3,
}
Variables = Annotated[list[str] | None, typer.Option("--var", metavar="NAME=VALUE", help="Set a variable.")]
Model = Annotated[str | None, typer.Option(help="The model for every step, as provider:name.")]
Groups = Annotated[list[str] | None, typer.Option("--group", help="Only this group. Can be repeated.")]
# No real argument can hold this character.
_NOT_AN_OPTION = "\0"
_SHARED = {
    "workspace": (
        Annotated[
            Path | None,
            typer.Option("--workspace", "-w", help="The workspace. [default: the nearest enclosing one]"),
        ],
        None,
    ),
    "as_json": (Annotated[bool, typer.Option("--json", help="Print one JSON document.")], False),
    "debug": (Annotated[bool, typer.Option("--debug", help="Show tracebacks.")], False),
}


@dataclass(frozen=True)
class Output:
    """A command's result, and how to tell it to a person."""

    data: Any
    tell: Callable[[], object]
    exit_code: int = 0


class _TakesText(TyperCommand):
    """Lets an argument such as "-5" or "- a fact" through as text."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        marked = [_NOT_AN_OPTION + arg if re.match(r"-(\d|[^\s=]*\s)", arg) else arg for arg in args]
        return super().parse_args(ctx, marked)


class _OwnEngine(Workspace):
    """A command's process serves one workspace, so it can be the engine itself."""

    _works_in_process = True


@dataclass
class Call:
    path: Path | None

    @cached_property
    def folder(self) -> Workspace:
        """The workspace, untouched."""
        return _OwnEngine.open(self.path)

    @cached_property
    def workspace(self) -> Workspace:
        """The workspace, with its copies up to date."""
        self.refresh()
        return self.folder

    @cached_property
    def registry(self) -> Registry:
        """A shared folder needs no workflow."""
        folder = shared_registry(self.path)
        return Registry.at(folder) if folder else self.folder.registry

    def refresh(self) -> None:
        tables = self.folder.tables
        # A broken db/schema.json must not stop `log` and `undo`, which can mend it.
        with suppress(InputError):
            tables.refresh_copies()


def group(name: str, summary: str) -> typer.Typer:
    commands = typer.Typer(help=summary, no_args_is_help=True, rich_markup_mode=None)
    app.add_typer(commands, name=name)
    return commands


def command(
    parent: typer.Typer = app, name: str | None = None, takes_text: bool = False
) -> Callable[[Callable[..., Output]], None]:
    """Registers a function whose first parameter is the Call."""

    def register(function: Callable[..., Output]) -> None:
        def invoke(workspace: Path | None, as_json: bool, debug: bool, **arguments: Any) -> None:
            call = Call(workspace)
            arguments = {
                key: value.removeprefix(_NOT_AN_OPTION) if type(value) is str else value
                for key, value in arguments.items()
            }
            try:
                raise typer.Exit(_present(lambda: function(call, **arguments), as_json, debug))
            finally:
                if "folder" in vars(call):
                    call.folder.close()

        own = list(inspect.signature(function).parameters.values())[1:]
        shared = [
            inspect.Parameter(option, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=default)
            for option, (kind, default) in _SHARED.items()
        ]
        invoke.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        invoke.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
        parent.command(
            name or function.__name__, help=function.__doc__, cls=_TakesText if takes_text else None
        )(invoke)

    return register


def variables_of(arguments: Iterable[str] | None) -> dict[str, str]:
    for argument in arguments or ():
        if "=" not in argument:
            raise InputError(f'--var takes NAME=VALUE, not "{argument}".')
    return dict(argument.split("=", 1) for argument in arguments or ())


def line(*texts: str) -> None:
    for text in texts:
        print(printable(text))


def _present(produce: Callable[[], Output], as_json: bool, debug: bool) -> int:
    if debug:
        os.environ["HARDWON_DEBUG"] = "1"
    try:
        output = produce()
        if as_json:
            print(json.dumps(output.data, indent=2))
        else:
            output.tell()
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except (Exception, KeyboardInterrupt) as error:
        if debug:
            raise
        is_expected = isinstance(error, HardwonError | OSError)
        message = message_of(error) if is_expected else f"{error!r} (--debug shows where)"
        say("Interrupted." if isinstance(error, KeyboardInterrupt) else message)
        if as_json:
            print(json.dumps({"error": message}))
        return error.exit_code if isinstance(error, HardwonError) else 1
    return output.exit_code
