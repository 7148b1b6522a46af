"""Tables and figures for a person to read."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hardwon.cli.command import line
from hardwon.progress import printable
from hardwon.text.json_schema import text_of

_MOST_ROWS_IN_A_BOX = 500


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]], empty: str = "") -> None:
    """Boxed and wrapped on a terminal. Elsewhere a line a row, with nothing cut."""
    cells = [[printable("" if cell is None else text_of(cell)) for cell in row] for row in rows]
    if not cells:
        line(empty)
        return
    if not sys.stdout.isatty() or len(cells) > _MOST_ROWS_IN_A_BOX:
        cells = [list(headings), *([cell.replace("\n", "\\n") for cell in row] for row in cells)]
        widths = [min(max(map(len, column)), 60) for column in zip(*cells, strict=True)]
        line(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))
        return
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(Text(printable(heading)), overflow="fold") for heading in headings)
    boxed = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in cells:
        boxed.add_row(*map(Text, row))
    Console().print(boxed)


def amount(usage: Mapping[str, Any], name: str) -> str:
    """Tokens or cost. What is not known is never shown as zero."""
    form = "${:.4f}" if name == "usd" else "{:,}"
    if usage[name] is not None:
        return form.format(usage[name]) if usage[name] or name != "usd" else "$0"
    return f"over {form.format(usage[f'{name}_at_least'])}" if usage.get(f"{name}_at_least") else "unknown"


def short_time(stored: str) -> str:
    return stored[:19].replace("T", " ")


def change_made(done: Mapping[str, Any]) -> str:
    return f" This is change {done['change']}." if done["change"] else " Nothing changed."


def diffs(done: Mapping[str, Any]) -> list[str]:
    return [f"{file['diff']}\n" for file in done.get("files", ())]


def waits(proposal: str | None) -> str:
    return f"Nothing has changed yet. `hardwon answer {proposal} yes` applies it."


def trigger_lines(triggers: Iterable[Mapping[str, Any]]) -> list[str]:
    places = ((one, f", line {one['line']}" if one["line"] else "") for one in triggers)
    return [f"{one['subject']}{place}: {one['kind']}: {one['detail']}" for one, place in places]
