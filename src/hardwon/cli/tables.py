"""The `db` commands."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from hardwon.cli import display
from hardwon.cli.command import Call, Output, command, group, line
from hardwon.errors import InputError
from hardwon.tables.filters import from_arguments, in_words
from hardwon.tables.merge import REASON
from hardwon.tables.row_files import to_csv
from hardwon.text.wording import counted

db = group("db", "Read, correct and export the tables.")

Keys = Annotated[list[str], typer.Argument(metavar="KEY...", help="A key of several parts is written a,b.")]
Fields = Annotated[list[str] | None, typer.Option("--field", help="Only this field. Can be repeated.")]
Group = Annotated[str | None, typer.Option(help="The rows' group, in a per-group table.")]
Where = Annotated[
    list[str] | None, typer.Option(metavar="K=V", help="Also K!=V, K>V, K<=V, or a JSON filter.")
]


class Format(StrEnum):
    CSV = "csv"
    JSON = "json"


@command(db)
def upsert(
    call: Call,
    table: str,
    file: Path,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Pin every value, making the rows precedents.")
    ] = False,
    group: Group = None,
    reason: Annotated[
        str | None, typer.Option(help="Why, for the log and for each corrected row with no _reason.")
    ] = None,
) -> Output:
    """Merge the rows of a CSV, JSON or JSONL file into a table."""
    done = call.workspace.tables.upsert_file(table, file, confirm=confirm, group=group, reason=reason)
    call.refresh()
    counts = ", ".join(f"{done[name]:,} {name}" for name in ("added", "updated", "unchanged", "pinned"))
    return Output(done, lambda: line(*done["notices"], f"{counts}.{display.change_made(done)}"))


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
    """Pin rows as they are, making them precedents."""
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
) -> Output:
    """Export a table as CSV or JSON. With no table, refresh every db/<table>.json."""
    tables = call.workspace.tables
    if table is None:
        if where or form == Format.CSV:
            raise InputError("Name the table to export: hardwon db export TABLE [FILE]")
        paths = tables.refresh_copies()
        return Output({"files": paths}, lambda: line(*paths or ["No table is declared in db/schema.json."]))
    rows = tables.query(table, from_arguments(where or ()), spot_checks=spot_checks)
    if spot_checks:
        rows = [{**row, REASON: ""} for row in rows]
    as_json = form == Format.JSON or (form is None and file is not None and file.suffix.lower() == ".json")
    text = json.dumps(rows, indent=2, ensure_ascii=False) + "\n" if as_json else to_csv(rows)
    if file is None:
        return Output(rows, lambda: _print_export(text))
    # Excel takes a CSV for UTF-8 only if it starts with the mark.
    file.write_bytes(text.encode("utf-8" if as_json or text.isascii() else "utf-8-sig"))
    return Output(
        {"files": [str(file)], "rows": len(rows)},
        lambda: line(f"Wrote {counted(len(rows), 'row')} to {file}."),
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
