"""The `db` commands."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from hardwon.cli import display
from hardwon.cli.command import Call, Output, command, group, line
from hardwon.errors import InputError
from hardwon.progress import say
from hardwon.tables.filters import from_arguments, in_words
from hardwon.tables.merge import REASON
from hardwon.text.json_schema import text_of
from hardwon.text.wording import counted

db = group("db", "Read, correct and export the tables.")

_LISTED = 20

Keys = Annotated[list[str], typer.Argument(metavar="KEY...", help="A key of several parts is written a,b.")]
Fields = Annotated[list[str] | None, typer.Option("--field", help="Only this field. Can be repeated.")]
Group = Annotated[str | None, typer.Option(help="The rows' group, in a per-group table.")]
Where = Annotated[
    list[str] | None, typer.Option(metavar="K=V", help="Also K!=V, K>V, K<=V, or a JSON filter.")
]


class Format(StrEnum):
    XLSX = "xlsx"
    CSV = "csv"
    TSV = "tsv"
    JSON = "json"
    JSONL = "jsonl"


@command(db)
def upsert(
    call: Call,
    table: str,
    file: Path,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Pin every answer, making the rows precedents.")
    ] = False,
    group: Group = None,
    reason: Annotated[
        str | None, typer.Option(help="Why, for the log and for each corrected row with no _reason.")
    ] = None,
    force: Annotated[
        bool,
        typer.Option("--force", help="Take keys and cells as written, even if they look damaged or old."),
    ] = False,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Which sheet of a workbook.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what it would do.")] = False,
) -> Output:
    """Merge the rows of a sheet, or of a CSV, TSV, JSON or JSONL file, into a table."""
    done = call.workspace.tables.upsert_file(
        table, file, confirm=confirm, group=group, reason=reason, force=force, sheet=sheet, dry_run=dry_run
    )
    call.refresh()
    exit_code = (1 if done["change"] else InputError.exit_code) if done["refused"] else 0
    return Output(done, lambda: _tell_import(file, done, dry_run), exit_code)


@command(db, takes_text=True)
def correct(
    call: Call,
    table: str,
    key: Annotated[str, typer.Argument(help="A key of several parts is written a,b.")],
    values: Annotated[list[str], typer.Argument(metavar="FIELD=VALUE...")],
    reason: Annotated[str, typer.Option(help="Why. It is shown with the row, and helps `learn`.")] = "",
    group: Group = None,
) -> Output:
    """Correct a row's answer, and pin it."""
    if bare := [one for one in values if "=" not in one]:
        raise InputError(f'A correction is FIELD=VALUE, not "{bare[0]}".')
    given = dict(one.split("=", 1) for one in values)
    done = call.workspace.tables.correct_row(table, key, given, reason=reason, group=group)
    call.refresh()
    return Output(done, lambda: line(f"Corrected the row {key}.{display.change_made(done)}"))


@command(db)
def confirm(call: Call, table: str, keys: Keys, fields: Fields = None, group: Group = None) -> Output:
    """Pin rows' answers as they are, making them precedents."""
    done = call.workspace.tables.confirm(table, keys, fields=fields or (), group=group)
    return Output(done, lambda: line(f"Confirmed {counted(done['rows'], 'row')}.{display.change_made(done)}"))


@command(db)
def release(call: Call, table: str, keys: Keys, fields: Fields = None, group: Group = None) -> Output:
    """Lift the pins of rows, so that steps may change them."""
    done = call.workspace.tables.release(table, keys, fields=fields or (), group=group)
    return Output(done, lambda: line(f"Released {counted(done['rows'], 'row')}.{display.change_made(done)}"))


@command(db)
def query(
    call: Call,
    table: str,
    where: Where = None,
    order_by: Annotated[str | None, typer.Option(help="A field, or -field for largest first.")] = None,
    limit: Annotated[int | None, typer.Option(min=0, help="The most rows to print.")] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add how each row was answered, and its pins.")
    ] = False,
) -> Output:
    """Print the matching rows."""
    rows = call.workspace.tables.query(
        table, from_arguments(where or ()), order_by=order_by, limit=limit, explain=explain
    )

    def tell() -> None:
        shown = (
            [
                {**row, "_answered": _how(row["_answered"]), "_pinned": ", ".join(row["_pinned"])}
                for row in rows
            ]
            if explain
            else rows
        )
        fields = list(dict.fromkeys(name for row in shown for name in row))
        display.table(fields, ([row.get(name) for name in fields] for row in shown), "No rows match.")

    return Output(rows, tell)


@command(db)
def export(
    call: Call,
    table: Annotated[str | None, typer.Argument()] = None,
    file: Annotated[Path | None, typer.Argument(help="[default: standard output]")] = None,
    where: Where = None,
    form: Annotated[
        Format | None, typer.Option("--format", help="[default: by the file's name, else csv]")
    ] = None,
    spot_checks: Annotated[
        bool, typer.Option("--spot-checks", help="Only the spot checks that wait, with a column for reasons.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite a file whose edits were not imported.")
    ] = False,
) -> Output:
    """Export a table as .xlsx, CSV, TSV, JSON or JSONL. With no table, refresh every db/<table>.json."""
    tables = call.workspace.tables
    if table is None:
        if where or form not in (None, Format.JSON):
            raise InputError("Name the table to export: hardwon db export TABLE [FILE]")
        paths = tables.refresh_copies()
        return Output({"files": paths}, lambda: line(*paths or ["No table is declared in db/schema.json."]))
    matching = from_arguments(where or ())
    if file:
        done = tables.export(table, file, where=matching, format=form, spot_checks=spot_checks, force=force)
        return Output(
            done, lambda: line(*done["notices"], f"Wrote {counted(done['rows'], 'row')} to {file}.")
        )
    if form == Format.XLSX:
        raise InputError(f"A workbook needs a file: hardwon db export {table} {table}.xlsx")
    content = tables.export_bytes(table, form or Format.CSV, where=matching, spot_checks=spot_checks)
    rows = tables.query(table, matching, spot_checks=spot_checks)
    if spot_checks:
        rows = [{**row, REASON: ""} for row in rows]
    return Output(rows, lambda: _print_export(content.decode("utf-8-sig")))


def _tell_import(file: Path, done: dict[str, Any], dry_run: bool) -> None:
    corrections, refused = done["corrections"], done["refused"]
    for one in corrections[:_LISTED]:
        was, now = (" ".join(text_of(one[side]).split()) for side in ("was", "now"))
        line(f"{one['key']}: {one['field']} {was:.60} -> {now:.60}")
    if len(corrections) > _LISTED:
        line(f"And {counted(len(corrections) - _LISTED, 'more correction')}.")
    line(*done["notices"])
    for one in refused[:_LISTED]:
        say(f"{file}, {one['place']} is refused: {one['why']}")
    if len(refused) > _LISTED:
        say(f"And {len(refused) - _LISTED:,} more, which --json lists.")
    merged = ", ".join(f"{done[name]:,} {name}" for name in ("added", "updated", "unchanged"))
    line(
        f"{merged}. {done['confirmed']:,} confirmed, {done['corrected']:,} corrected,"
        f" {len(refused):,} refused, {counted(len(done['ignored']), 'cell')} ignored."
        + (" Nothing was saved." if dry_run else display.change_made(done))
    )


def _how(origin: dict[str, Any]) -> str:
    rules = [f"rule: {in_words(how['when'])}" for how in origin.get("rules", {}).values()]
    ways = [] if origin["by"] == "rules" else [_who(origin)]
    return "; ".join(dict.fromkeys([*ways, *rules]))


def _who(origin: dict[str, Any]) -> str:
    if origin["by"] == "precedents":
        # A confidence that comes with no "trust" was never calibrated.
        sure = (
            f" ({min(origin['confidence'], 0.99):.0%} sure)" if {"trust", "confidence"} <= {*origin} else ""
        )
        return f"student, like {', '.join(origin['precedents'])}{sure}"
    if origin.get("asked") == "audit":
        return "model, as an audit"
    return str(origin["by"])


def _print_export(text: str) -> None:
    """A terminal gets only what is safe to show. A pipe gets the text as it is."""
    if sys.stdout.isatty():
        line(text)
    else:
        sys.stdout.write(text)
