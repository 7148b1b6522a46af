"""Commands on the registry of decisions, patterns and pitfalls."""

from pathlib import Path
from typing import Annotated, Any

import typer

from hardwon.cli.command import Call, Output, command, group, line
from hardwon.cli.display import change_made, diffs, short_time, table
from hardwon.errors import InputError
from hardwon.progress import say
from hardwon.text.wording import counted

registry = group("registry", "Record and read decisions, patterns and pitfalls.")
Kind = Annotated[str, typer.Argument(help="decision, pattern or pitfall")]


@command(registry, takes_text=True)
def add(
    call: Call,
    kind: Kind,
    title: str,
    fields: Annotated[
        list[str] | None, typer.Option("--field", metavar="NAME=TEXT", help="Can be repeated.")
    ] = None,
    supersedes: Annotated[str | None, typer.Option(metavar="ID", help="The entry that it replaces.")] = None,
) -> Output:
    """Record an entry, unless it is there already."""
    given: dict[str, str] = {}
    for field in fields or ():
        name, sign, text = field.partition("=")
        if not sign or name in given:
            raise InputError(f'--field takes NAME=TEXT, once for each name. It was given "{field:.60}".')
        given[name] = text
    done = call.registry.add(kind, title, given, supersedes=supersedes)
    return Output(
        done, lambda: line(f"{done['id']} has that already." if done["repeat"] else f"Added {done['id']}.")
    )


@command(registry, "list")
def list_entries(
    call: Call,
    kind: Annotated[str | None, typer.Argument(help="decision, pattern or pitfall")] = None,
    files: Annotated[
        list[str] | None, typer.Option("--file", help="Only those in force for this file. Can be repeated.")
    ] = None,
) -> Output:
    """List the entries, and report any that is malformed."""
    found = call.registry.for_files(files, kind) if files else call.registry.list(kind)
    for fault in call.registry.faults():
        say(f"Warning: {fault}")
    rows = ([one["id"], one["status"].split("\n")[0], one["title"]] for one in found)
    return Output(found, lambda: table(["id", "status", "title"], rows, "No entries."))


@command(registry, takes_text=True)
def status(call: Call, entry: Annotated[str, typer.Argument(metavar="ID")], status: str) -> Output:
    """Change an entry's status, such as to "Superseded by ADR-002"."""
    done = call.registry.set_status(entry, status)
    return Output(done, lambda: line(f"{done['id']}: {done['status']}.{change_made(done)}"))


@command(registry)
def check(call: Call) -> Output:
    """Report malformed entries, merge conflicts and ids that are used twice."""
    faults = call.registry.faults()
    return Output(
        {"ok": not faults, "faults": faults}, lambda: line(*faults or ["No faults."]), int(bool(faults))
    )


@command(registry)
def fix(call: Call) -> Output:
    """After a git merge, keep both branches' entries, and part those that took one id."""
    done = call.registry.fix()
    renamed = [
        f"The later {one['was']} is now {one['id']}. Check what refers to it." for one in done["renamed"]
    ]
    return Output(done, lambda: line(*diffs(done), *renamed, change_made(done).strip()))


@command(registry, "import")
def import_log(
    call: Call,
    path: Path,
    kind: Annotated[
        str | None, typer.Option(help="What entries with no id are. [default: by the file]")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what it would add.")] = False,
) -> Output:
    """Take in a log of decisions, patterns or pitfalls: one file, or a folder of them."""
    done = call.registry.import_log(path, kind=kind, dry_run=dry_run)
    added = f"{'Would add' if dry_run else 'Added'} {len(done['added']):,}"
    added += f"; {len(done['known']):,} were there already."
    skipped = (f"Skipped {one['path']}: {one['why']}" for one in done["skipped"])
    return Output(done, lambda: line(*skipped, *done["notices"], added))


@command(registry)
def log(call: Call) -> Output:
    """List the registry's changes, newest first."""
    return listed(call.registry.log())


@command(registry)
def undo(call: Call, change: Annotated[str, typer.Argument(metavar="ID")]) -> Output:
    """Reverse one of the registry's changes. Its ids are not given again."""
    return undone(call.registry.undo(change))


def listed(changes: list[dict[str, Any]]) -> Output:
    rows = (
        [one["id"], short_time(one["time"]), one["actor"], one["reason"].split("\n")[0]] for one in changes
    )
    return Output(changes, lambda: table(["id", "time (UTC)", "actor", "reason"], rows, "No changes."))


def undone(done: dict[str, Any]) -> Output:
    return Output(done, lambda: line(f"Undid {counted(len(done['undone']), 'change')}.{change_made(done)}"))
