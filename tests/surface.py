"""What Hardwon promises to programs: commands, options, Python names and routes.

`make reference` runs this file, which rewrites the command reference and adds to the pinned list.
"""

import inspect
import typing
from pathlib import Path

import typer

import hardwon
from hardwon.cli import app
from hardwon.cli.overview import EXAMPLE_LINES, TASKS

ROOT = Path(__file__).parents[1]
PINNED, REFERENCE = ROOT / "tests/surface.txt", ROOT / "docs/reference.md"
SHARED = {"workspace", "as_json", "debug", "help"}


def commands(group=None, above=()):
    group = group or typer.main.get_command(app)
    for name, command in sorted(group.commands.items()):
        if hasattr(command, "commands"):
            yield from commands(command, (*above, name))
        else:
            yield " ".join((*above, name)), command


def reference():
    lines = ["# Command reference", "", "This page is generated from the code, by `make reference`."]
    lines += ["Every command also takes [the shared options](commands.md).", "", "```sh"]
    lines += [*EXAMPLE_LINES, "```"]
    every = list(commands())
    for task, names in TASKS.items():
        lines += ["", f"## {task}", "", "| Command | Does |", "|---|---|"]
        lines += [row(name, command) for top in names for name, command in every if name.split()[0] == top]
    return "\n".join(lines) + "\n"


def row(name, command):
    usage, told = [name], [" ".join(command.help.split())]
    for one in (one for one in command.params if one.name not in SHARED):
        word = (one.metavar or one.name).strip("[].").upper()
        if one.param_type_name == "option":
            word = one.opts[0] + f" {word}" * (not one.is_flag)
        word += "..." * (one.nargs == -1)
        usage.append(word if one.required else f"[{word}]")
        told += [f"`{word.split()[0]}`: {one.help}"] if one.help else []
    cells = (f"`{' '.join(usage)}`", "<br>".join(text.replace("<", "&lt;") for text in told))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def promises():
    """A line for each thing that a program may count on, positions and being optional included."""
    for name, command in commands():
        yield f"command {name}"
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        yield from (f"command {name}: argument {place}" for place, _ in enumerate(arguments, 1))
        options = (one for one in command.params if one not in arguments and one.name not in SHARED)
        yield from (f"command {name}: {flag}" for one in options for flag in one.opts)
    for name in hardwon.__all__:
        yield from python(name, getattr(hardwon, name))
    from hardwon.web.access import Access
    from hardwon.web.served import Served
    from hardwon.web.server import create_app

    for path, methods in create_app(Served(), Access("token")).openapi()["paths"].items():
        yield from (f"route {method.upper()} {path}" for method in methods)


def python(name, thing):
    yield f"python {name}"
    if inspect.isroutine(thing):
        given = [one for one in inspect.signature(thing).parameters.values() if one.name != "self"]
        for place, one in enumerate(given, 1):
            position = "" if one.kind == one.KEYWORD_ONLY else f" at {place}"
            yield f"python {name}: {one.name}{position}" + " optional" * (one.default is not one.empty)
    elif inspect.isclass(thing) and not issubclass(thing, Exception):
        for inner in sorted({*vars(thing), *getattr(thing, "__annotations__", ())}):
            if not inner.startswith("_"):
                yield from python(f"{name}.{inner}", member(thing, inner))


def member(owner, name):
    """For a part of a Workspace, its class."""
    found = getattr(owner, name, None)
    getter = getattr(found, "fget", None) or getattr(found, "func", None)
    if getter is None:
        return found
    from hardwon.builder.builder import Builder

    kind = typing.get_type_hints(getter, localns={"Builder": Builder})["return"]
    return kind if owner is hardwon.Workspace else None


if __name__ == "__main__":
    REFERENCE.write_text(reference())
    earlier = PINNED.read_text().splitlines() if PINNED.exists() else []
    PINNED.write_text("".join(f"{line}\n" for line in sorted({*earlier, *promises()})))
