"""The `plan` commands: typed edits, each with a reason."""

from pathlib import Path
from typing import Annotated, Any

import typer

from hardwon.cli.command import Call, Output, command, group, line
from hardwon.cli.display import change_made, diffs, trigger_lines
from hardwon.errors import InputError
from hardwon.text.reading import parse_json, read_json, read_text

plan = group("plan", "Edit the plan. Each edit is checked before it commits.")

Reason = Annotated[str, typer.Option(help="Why. This is where a change's history goes.")]
Fields = Annotated[
    str, typer.Argument(metavar="JSON", help="An object, or a file with one. null removes a field.")
]


@command(plan)
def add(
    call: Call,
    step: Fields,
    reason: Reason,
    after: Annotated[str | None, typer.Option(help="[default: at the end]")] = None,
    script: Annotated[Path | None, typer.Option(help="A scripted step's main.py.")] = None,
) -> Output:
    """Add a step."""
    code = read_text(script) if script else None
    return _edited(call.workspace.plan.add_step(_object(step), reason=reason, after=after, script=code))


@command(plan)
def change(call: Call, step: str, fields: Fields, reason: Reason) -> Output:
    """Set fields of a step."""
    return _edited(call.workspace.plan.change_step(step, _object(fields), reason=reason))


@command(plan)
def remove(call: Call, step: str, reason: Reason) -> Output:
    """Remove a step, with its description and config."""
    return _edited(call.workspace.plan.remove_step(step, reason=reason))


@command(plan)
def move(
    call: Call,
    step: str,
    reason: Reason,
    after: Annotated[str | None, typer.Option(help="[default: first]")] = None,
) -> Output:
    """Move a step."""
    return _edited(call.workspace.plan.move_step(step, after=after, reason=reason))


@command(plan)
def config(call: Call, step: str, fields: Fields, reason: Reason) -> Output:
    """Set fields of a step's agent_configs."""
    return _edited(call.workspace.plan.set_config(step, _object(fields), reason=reason))


@command(plan)
def table(call: Call, name: str, fields: Fields, reason: Reason) -> Output:
    """Declare a table, or set fields of its declaration."""
    done = call.workspace.plan.declare_table(name, _object(fields), reason=reason)
    call.refresh()
    return _edited(done)


def _object(text: str) -> dict[str, Any]:
    value = (
        parse_json(text, "The argument") if text.lstrip().startswith(("{", "[")) else read_json(Path(text))
    )
    if not isinstance(value, dict):
        raise InputError("The fields should be a JSON object.")
    return value


def _edited(done: dict[str, Any]) -> Output:
    remarks = [
        *done["widenings"],
        *(f"Warning: {text}" for text in done["warnings"]),
        *trigger_lines(done["health"]),
    ]
    return Output(done, lambda: line(*diffs(done), *remarks, change_made(done).strip()))
