"""The command that takes in an older program's Pulse records: migrate."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from hardwon.cli.command import Call, Output, command, line
from hardwon.errors import HardwonError, InputError, some
from hardwon.ledger.database import SQLITE_FILE
from hardwon.text.wording import counted
from hardwon.workspace import Workspace

_VERDICTS = {
    "migrated": "Migrated.",
    "preview": "This is a preview. Nothing changed.",
    "current": "Up to date.",
    "no-legacy": "No legacy Pulse tables.",
}


@command()
def migrate(
    call: Call,
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[DIR]...", help="Workspaces, in place of the usual one.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the counts, and change nothing.")] = False,
    drop_legacy: Annotated[
        bool, typer.Option("--drop-legacy", help="Then drop the legacy Pulse tables. A backup keeps them.")
    ] = False,
) -> Output:
    """Take an older database's reviews, issues and decisions into Pulse's tables, after a backup."""
    told = [_one(folder, dry_run, drop_legacy) for folder in folders or [call.folder.root]]
    failed = sum(one["status"] == "failed" for one in told)
    total = [f"{counted(len(told), 'workspace')}, {failed:,} failed."] if len(told) > 1 else []
    return Output(told, lambda: line(*(text for one in told for text in _lines(one)), *total), min(failed, 1))


def _one(folder: Path, dry_run: bool, drop_legacy: bool) -> dict[str, Any]:
    from hardwon.importers.older_database import migration

    try:
        done = asdict(migration.migrate(_root(folder), dry_run=dry_run, drop_legacy=drop_legacy))
    # Whatever went wrong with one workspace, the others still get their turn.
    except Exception as error:
        if os.environ.get("HARDWON_DEBUG") and not isinstance(error, HardwonError):
            raise
        known = isinstance(error, HardwonError | OSError)
        done = {"status": "failed", "error": str(error) if known else f"{error!r} (--debug shows where)"}
    return {"workspace": str(folder), **done}


def _root(folder: Path) -> Path:
    """An older program's folder counts as a workspace, whatever else it lacks."""
    if (folder / SQLITE_FILE).exists():
        return folder
    if not folder.is_dir() or (folder / Path(SQLITE_FILE).name).exists():
        raise InputError(f"{folder} is not a workspace. Name the folder that holds {SQLITE_FILE}.")
    return Workspace.open(folder).root


def _lines(told: dict[str, Any]) -> list[str]:
    verdict = f"{told['workspace']}: {_VERDICTS.get(told['status']) or 'Failed. ' + told['error']}"
    if told["status"] not in ("migrated", "preview"):
        return [verdict]
    facts = {
        "Added": _counts(told["added"]),
        "Updated": any(told["updated"].values()) and _counts(told["updated"]),
        "Folded into other issues": told["merged"] and counted(told["merged"], "merged finding"),
        "Left out, as retired": ", ".join(f"{name} ({rows:,})" for name, rows in told["retired"].items()),
        "Changed on both sides, and kept as they are here": some(told["kept"]),
        "Renamed, as Pulse needs the name": ", ".join(f"{a} to {b}" for a, b in told["renamed"].items()),
        "Would drop" if told["status"] == "preview" else "Dropped": ", ".join(told["dropped"]),
        "Backup": told["backup"],
    }
    return [verdict, *(f"  {label}: {fact}" for label, fact in facts.items() if fact)]


def _counts(numbers: dict[str, int]) -> str:
    return ", ".join(counted(number, kind.removesuffix("s")) for kind, number in numbers.items())
