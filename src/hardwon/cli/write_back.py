"""The command for write-back."""

from typing import Annotated, Any

import typer

from hardwon.cli.command import Call, Output, command, line
from hardwon.cli.display import table
from hardwon.errors import InputError
from hardwon.text.wording import counted


@command(name="write-back")
def write_back(
    call: Call,
    send: Annotated[bool, typer.Option("--send", help="Try now the changes that wait.")] = False,
    all_rows: Annotated[
        bool, typer.Option("--all", help="Send every row as it is now, old ones too.")
    ] = False,
    target: Annotated[
        int | None,
        typer.Option(min=0, help="With --all: only to this one, by its place in write_back, from 0."),
    ] = None,
) -> Output:
    """Show how many changes of rows have been written back, and how many wait."""
    if target is not None and not all_rows:
        raise InputError("--target goes with --all.")
    outbox = call.workspace.write_back
    if all_rows:
        found = outbox.send_all_rows(target)
    elif send:
        found = outbox.send()
    else:
        found = outbox.status()
    headings = ["target", "table", "sent", "waiting", "failed"]
    rows = ([*(one[name] for name in headings), " ".join(one["errors"])] for one in found)
    is_unsent = (send or all_rows) and any(one["waiting"] for one in found)
    empty = 'Nothing is written back. See "write_back" in workflow.json.'
    return Output(found, lambda: table([*headings, "why"], rows, empty), int(is_unsent))


def answered_delivery(done: dict[str, Any]) -> Output:
    """For `answer`. A retry that leaves anything unsent has failed."""
    changes = counted(done["deliveries"], "change")
    if done["answer"] == "drop":
        return Output(done, lambda: line(f"Dropped {changes}."))
    waiting = sum(one["waiting"] for one in done["targets"] if one["target"] == done["write_back"])
    outcome = f"Still unsent: {waiting:,}. See `hardwon inbox`." if waiting else "Nothing is left to send."
    return Output(done, lambda: line(f"Tried {changes} again. {outcome}"), int(bool(waiting)))
