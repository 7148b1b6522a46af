"""Commands on the ledger: log, diff, undo."""

from typing import Annotated, Any

import typer

from hardwon.cli.command import Call, Output, command, line
from hardwon.cli.display import diffs, short_time, table
from hardwon.errors import some
from hardwon.inbox import proposals
from hardwon.ledger.rows import to_json
from hardwon.text.wording import counted


@command()
def log(
    call: Call,
    path: Annotated[str | None, typer.Argument(help="A file or folder of the workspace, or a table.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="The most changes to list.")] = None,
    search: Annotated[
        str | None, typer.Option(help="Words to find in a reason, an actor, a path or a row's key.")
    ] = None,
    run: Annotated[str | None, typer.Option(help="Only the changes of the run with this id.")] = None,
) -> Output:
    """List changes, newest first."""
    entries = call.workspace.log(path, limit=limit, run=run, search=search)

    def touched(entry: dict[str, Any]) -> str:
        rows = (
            f"{name} ({entry['first_rows'][name] if count == 1 else counted(count, 'row')})"
            for name, count in entry["rows"].items()
        )
        return some([*entry["files"], *rows], 3)

    def reason(entry: dict[str, Any]) -> str:
        return str(entry["reason"].split("\n")[0]) + _undone(entry)

    rows = ([e["id"], short_time(e["time"]), e["actor"], reason(e), touched(e)] for e in entries)
    return Output(
        entries, lambda: table(["id", "time (UTC)", "actor", "reason", "changed"], rows, "No changes.")
    )


@command()
def diff(call: Call, change: Annotated[str, typer.Argument(metavar="ID")]) -> Output:
    """Show what a change did, or what a proposal would do."""
    if proposals.is_id(change):
        held = call.workspace.proposal(change)
        return Output(
            held, lambda: line(f"{held['question']} ({held['status']})\n", *diffs(held), *held["why"])
        )
    told = call.workspace.diff(change)

    def tell() -> None:
        run = f", in run {told['run']}" if told["run"] else ""
        line(
            f"Change {told['id']} by {told['actor']} at {short_time(told['time'])} UTC{run}: {told['reason']}"
            + _undone(told)
        )
        line(*(f"\n{file['diff']}" for file in told["files"]))
        for row in told["rows"]:
            before, after = row["before"] or {}, row["after"] or {}
            line(f"\n{row['table']} {to_json(row['key'])}")
            for name in {**before, **after}:
                sides = [
                    (sign, to_json(side[name]))
                    for sign, side in zip("-+", (before, after), strict=True)
                    if name in side
                ]
                if len(sides) == 1 or sides[0][1] != sides[1][1]:
                    line(*(f"{sign} {name}: {value}" for sign, value in sides))
            line(*(f"  {what}: {', '.join(row[what])}" for what in ("pinned", "released") if row[what]))

    return Output(told, tell)


@command()
def undo(
    call: Call, change: Annotated[str, typer.Argument(metavar="ID", help="A change's id, or a run's.")]
) -> Output:
    """Reverse a change, or all of a run's, keeping later ones."""
    done = call.workspace.undo(change)
    call.refresh()
    told = []
    if done["change"]:
        told.append(f"Undid {counted(len(done['undone']), 'change')}, as change {done['change']}.")
    told += [
        f"Undid {counted(len(ids), 'change')} in {folder}." for folder, ids in done.get("shared", {}).items()
    ]
    return Output(done, lambda: line(*told or ["Nothing to undo: it changed nothing, or is undone already."]))


def _undone(entry: dict[str, Any]) -> str:
    return f" (undone by {entry['undone_by']})" if entry["undone_by"] else ""
