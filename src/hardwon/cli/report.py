"""The `report` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from hardwon.cli import display
from hardwon.cli.command import Call, Output, command, line
from hardwon.errors import HardwonError, InputError
from hardwon.layout import REPORT
from hardwon.report import charts
from hardwon.report.page import cell, page

_BAR_WIDTH = 30


@command()
def report(
    call: Call,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write one self-contained page.")] = None,
) -> Output:
    """Show the report: the stores as they are now, with no model call."""
    built = call.folder.report(whole=html is not None)
    if built is None:
        has_plan = (call.folder.root / REPORT).exists()
        why = "There is no report yet: " + (
            "its sources have no data." if has_plan else f"it needs {REPORT}."
        )
        if html:
            raise HardwonError(f"{why} {html} was not written.")
        return Output(None, lambda: line(why))
    if html is None:
        return Output(built, lambda: _tell(built))
    try:
        html.write_bytes(page(built).encode(errors="replace"))
    except OSError as error:
        raise InputError(f"{html} cannot be written: {error.strerror}.") from None
    faults = [
        one["error"] for part in built["sections"] for row in part["rows"] for one in row if "error" in one
    ]
    return Output(built, lambda: line(*faults, f"Wrote {html}."))


def _tell(built: dict[str, Any]) -> None:
    line(built["title"], "=" * len(built["title"]))
    for section in built["sections"]:
        if section["title"]:
            line("", section["title"], "-" * len(section["title"]))
        was_figure = False
        for widget in (widget for row in section["rows"] for widget in row):
            is_figure = "value" in widget
            if not (is_figure and was_figure):
                line("")
            _tell_widget(widget)
            was_figure = is_figure


def _tell_widget(widget: dict[str, Any]) -> None:
    if "value" in widget:
        line(f"{widget['title']}: {charts.figure(widget['value'])}")
    elif widget.get("title"):
        line(widget["title"])
    if "rows" in widget:
        display.table(widget["columns"], ([cell(value) for value in row.values()] for row in widget["rows"]))
    if "points" in widget:
        values = [point["value"] for point in widget["points"]]
        labels = [" ".join(cell(point["label"]).split()) for point in widget["points"]]
        figures = [charts.figure(value) for value in values]
        left, right = min(max(map(len, labels)), 40), max(map(len, figures))
        for label, figure, place in zip(labels, figures, charts.bars(values), strict=True):
            start, length = (round(percent * _BAR_WIDTH / 100) for percent in place)
            line(f"{label:<{left}}  {figure:>{right}}  {' ' * start}{'█' * length}".rstrip())
    line(
        *(widget[name].strip() for name in ("text", "error", "empty") if name in widget),
        *widget.get("notes", ()),
    )
