"""Commands on a whole workspace: backup, restore, move-db, prune."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from hardwon.cli.command import Call, Output, command, line
from hardwon.errors import some
from hardwon.importers.older_database.opening import open_with_older_tables, take_in_older_tables
from hardwon.plan.settings import environment
from hardwon.text.wording import counted


@command()
def backup(
    call: Call,
    archive: Annotated[Path, typer.Argument(metavar="FILE", help="A new .tar.gz file.")],
    with_runs: Annotated[bool, typer.Option("--with-runs", help="Take the runs' transcripts too.")] = False,
) -> Output:
    """Archive the workspace as it is at one moment, even while it runs. Secret files are left out."""
    from hardwon.operations.backup import back_up

    done = back_up(call.workspace._ledger, archive, with_runs=with_runs)
    notices = [f"Links are left out: {some(done['links'])}."] if done["links"] else []
    if names := done["secret_files"]:
        notices.append(f"Secret files are left out: {some(names)}.")
    if names := done["credentials"]:
        notices.append(
            f"Credentials that are written out in the settings or the plan are left out: {some(names)}."
        )
    return Output(done, lambda: line(*notices, f"Wrote {counted(done['files'], 'file')} to {archive}."))


@command()
def restore(
    call: Call,
    archive: Annotated[Path, typer.Argument(metavar="FILE")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    record_from: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the backup's workspace is now, for its record of sends."),
    ] = None,
) -> Output:
    """Make a workspace from a backup. What was sent after the backup is not sent again."""
    from hardwon.operations.backup import restore

    done = restore(archive, folder, record_from)
    told = [f"Restored {folder}, on SQLite. Put its .env back."]
    if done["record_from"]:
        told.append(
            f"It knows of {counted(done['newer_calls'], 'call')} made after the backup, from"
            f" {some(done['record_from'])}. Run nothing more there: it would not know of those."
        )
    if done["held"]:
        told += [
            *done["held"],
            "So calls with effects, and write-back, will wait in the inbox for your word.",
        ]
        if not done["record_from"]:
            told.append("If you still have the workspace, restore again with --record-from DIR.")
    return Output(done, lambda: line(*told))


@command(name="move-db")
def move_db(call: Call, to: Annotated[Literal["postgres", "sqlite"], typer.Argument()]) -> Output:
    """Move the workspace's rows and history to the PostgreSQL of HARDWON_DATABASE_URL, or back."""
    from hardwon.operations.moving import move

    root = call.folder.root
    if to == "postgres":
        take_in_older_tables(root)
    done = move(root, to, environment(root).get("HARDWON_DATABASE_URL"))
    setting = "Keep HARDWON_DATABASE_URL set" if to == "postgres" else "Unset HARDWON_DATABASE_URL"
    told = f"Moved to {to}. {setting}, and restart any server or worker. The old copy is {done['kept']}."
    return Output(done, lambda: line(told))


@command()
def prune(
    call: Call,
    days: Annotated[float, typer.Option("--older-than", metavar="DAYS", min=0)] = 30,
    keep: Annotated[int, typer.Option(min=0, max=10**9, help="The newest runs to keep anyway.")] = 10,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what it would remove.")] = False,
) -> Output:
    """Remove old runs' folders. Rows, knowledge, history and the runs' summaries stay."""
    from hardwon.operations.pruning import prune

    with closing(open_with_older_tables(call.folder.root)) as ledger:
        done = prune(ledger, days, keep, dry_run=dry_run)
    told = f"{counted(len(done['removed']), 'folder')} of runs, {done['bytes'] / 2**20:,.1f} MB."
    return Output(done, lambda: line(f"{'Would remove' if dry_run else 'Removed'} {told}"))
