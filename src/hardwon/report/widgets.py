"""Turns what a widget's source holds into what the widget shows."""

import math
from dataclasses import replace
from typing import Any

from hardwon.errors import did_you_mean
from hardwon.report.plan import Widget
from hardwon.report.rows import ListRows, Rows, TableRows, number_of
from hardwon.report.sources import WidgetError, index_of, steps_of, walk
from hardwon.tables import filters
from hardwon.tables.paging import MAX_PAGE
from hardwon.text.json_schema import text_of
from hardwon.text.wording import counted

Shown = dict[str, Any]
MAX_TEXT, MAX_COLUMNS = 100_000, 50
NO_LABEL = "(none)"
_LIMITS = {"table": 50, "bar": 20, "line": MAX_PAGE}
_EVERY = 2**31
NOTHING_YET = {"empty": "No data yet."}


def of_table(widget: Widget, rows: TableRows) -> Shown:
    """A path leads into one of the matching rows: the one that it numbers, or else the last."""
    if not (parts := steps_of(widget)):
        return _of_rows(widget, rows)
    index = index_of(parts[0])
    index, parts = (-1, parts) if index is None else (index, parts[1:])
    offset = index if index >= 0 else rows.count() + index
    found = rows.page(widget["order_by"], offset, 1)[1] if offset >= 0 else []
    if not found or (parts and parts[0] not in found[0] and rows.has(parts[0])):
        return _nothing(widget)
    rest = {name: value for name, value in widget.fields.items() if name != "order_by"}
    return _of_value(replace(widget, fields=rest, where={}), walk(widget, found[0], parts))


def of_document(widget: Widget, document: Any) -> Shown:
    """The filter applies to the first list on the path."""
    unused = [widget.where]

    def chosen(items: list[Any]) -> list[Any]:
        matches = filters.matcher(unused.pop() if unused else None)
        return [item for item in items if matches(item if isinstance(item, dict) else {"value": item})]

    value = walk(widget, document, steps_of(widget), chosen)
    return _of_value(replace(widget, where=unused.pop() if unused else {}), value)


def _of_value(widget: Widget, value: Any) -> Shown:
    if value is None or value == {} or (isinstance(value, str) and not value.strip()):
        return NOTHING_YET
    if isinstance(value, list):
        if (
            widget.kind == "text"
            and not widget.where
            and not any(isinstance(one, dict | list) for one in value)
        ):
            return _of_value(widget, "\n".join("- " + text_of(one).replace("\n", "\n  ") for one in value))
        return _of_rows(widget, ListRows(value, widget.where))
    if isinstance(value, dict):
        if widget.kind == "table" and not all(isinstance(one, dict) for one in value.values()):
            return _of_rows(widget, ListRows([value], widget.where))
        if widget.kind in ("table", "chart"):
            items = [
                {"label": name, **(one if isinstance(one, dict) else {"value": one})}
                for name, one in value.items()
            ]
            return _of_rows(widget, ListRows(items, widget.where))
        raise WidgetError(
            widget, "path", f'this is an object, so "path" must name a value in it.{did_you_mean("", value)}'
        )
    if widget.kind in ("table", "chart") or widget.where or widget.measured:
        if widget.where:
            wants = "filter"
        elif widget.measured:
            wants = widget.measure
        else:
            wants = widget.kind
        raise WidgetError(widget, "path", f'a {wants} needs a list, and this is "{text_of(value):.60}".')
    text = text_of(value)
    cut = [f"The first {MAX_TEXT:,} of {len(text):,} characters."] if len(text) > MAX_TEXT else []
    if widget.kind == "stat":
        return {"value": text[:MAX_TEXT] if cut else value, "notes": cut}
    return {"text": text[:MAX_TEXT], "notes": cut}


def _of_rows(widget: Widget, rows: Rows) -> Shown:
    if widget.kind == "text":
        raise WidgetError(
            widget, "path", 'this is a list of rows, so "path" must name a field in one, as in "0.name".'
        )
    notes = []
    for setting, name in widget.named_fields:
        if not rows.has(name):
            problem = f'No row of {widget["source"]} has "{name}".{did_you_mean(name, rows.fields)}'
            if setting not in ("filter", "columns", "order_by"):
                raise WidgetError(widget, setting, problem)
            notes.append(problem)
    if widget.kind == "stat":
        shown = _stat(widget, rows)
    elif widget["group_by"]:
        shown = _groups(widget, rows)
    else:
        shown = _table(widget, rows) if widget.kind == "table" else _points(widget, rows)
    return {**shown, "notes": [*shown.get("notes", ()), *notes]}


def _stat(widget: Widget, rows: Rows) -> Shown:
    if not widget.measured:
        return {"value": rows.count()}
    found = rows.grouped(None, widget.measure, widget.measured, "label", 1)
    notes = _left_out(found.not_numbers, widget.measured)
    if not found.groups or found.groups[0].value is None:
        return {**({"value": 0} if widget["sum"] and not notes else _nothing(widget)), "notes": notes}
    return {"value": _finite(widget, found.groups[0].value), "notes": notes}


def _groups(widget: Widget, rows: Rows) -> Shown:
    by, order_by = widget["group_by"], widget["order_by"]
    if order_by:
        name = order_by.removeprefix("-")
        column = "value" if name in ("value", widget.measure) else "label"
        order_by = f"-{column}" if order_by.startswith("-") else column
    # A line runs in the order of its labels, and keeps its end when it is too long.
    from_end = widget["type"] == "line" and not order_by
    order_by = order_by or ("-label" if from_end else "-value")
    limit = _EVERY if widget.is_whole and widget.kind == "table" else _limit(widget)
    found = rows.grouped(by, widget.measure, widget.measured, order_by, limit)
    notes = _part(len(found.groups), found.total, "groups", from_end) + _left_out(
        found.not_numbers, widget.measured
    )
    groups = [group for group in found.groups[:: -1 if from_end else 1] if group.value is not None]
    if widget["type"] == "line" and any(group.label is None for group in groups):
        groups = [group for group in groups if group.label is not None]
        notes.append(f'Rows with no "{by}" are left out.')
    points = [(group.label or NO_LABEL, _finite(widget, group.value or 0)) for group in groups]
    if widget.kind == "chart" or not points:
        return _chart(widget, points, notes)
    measure = f"{widget.measure} of {widget.measured or 'rows'}"
    listed = [{by: label, measure: value} for label, value in points]
    return {"columns": [by, measure], **_listed(widget, listed), "total": found.total, "notes": notes}


def _table(widget: Widget, rows: Rows) -> Shown:
    total, listed = rows.page(widget["order_by"], 0, _EVERY if widget.is_whole else _limit(widget))
    if not listed:
        return _nothing(widget)
    fields = widget.columns or list(dict.fromkeys(name for row in listed for name in row))
    columns = fields[:MAX_COLUMNS]
    notes = _part(len(listed), total, "rows") + _part(len(columns), len(fields), "columns")
    listed = [{name: row.get(name) for name in columns} for row in listed]
    return {"columns": columns, **_listed(widget, listed), "total": total, "notes": notes}


def _listed(widget: Widget, rows: list[dict[str, Any]]) -> Shown:
    """Where the plan names a limit, as for a top ten, the rows past it stand apart."""
    limit = int(widget["limit"] or len(rows))
    return {"rows": rows[:limit], "rest": rows[limit:]} if rows[limit:] else {"rows": rows}


def _points(widget: Widget, rows: Rows) -> Shown:
    label, value, limit = widget["label"] or "label", widget["value"] or "value", _limit(widget)
    if not (rows.has(label) and rows.has(value)):
        raise WidgetError(widget, "", 'a chart needs "group_by", or rows that have a "label" and a "value".')
    from_end = widget["type"] == "line"
    total, listed = rows.page(widget["order_by"], max(rows.count() - limit, 0) if from_end else 0, limit)
    points = [
        (NO_LABEL if row.get(label) is None else text_of(row[label]), _finite(widget, number))
        for row in listed
        if (number := number_of(row.get(value))) is not None
    ]
    return _chart(
        widget,
        points,
        _part(len(listed), total, "rows", from_end) + _left_out(len(listed) - len(points), value),
    )


def _chart(widget: Widget, points: list[tuple[str, float]], notes: list[str]) -> Shown:
    if not points:
        return {**_nothing(widget), "notes": notes}
    listed = [{"label": label, "value": value} for label, value in points]
    return {"chart": widget["type"] or "bar", "points": listed, "notes": notes}


def _nothing(widget: Widget) -> Shown:
    return {"empty": "Nothing matches the filter."} if widget.where else NOTHING_YET


def _limit(widget: Widget) -> int:
    return int(widget["limit"] or _LIMITS["table" if widget.kind == "table" else widget["type"] or "bar"])


def _part(shown: int, total: int, things: str, from_end: bool = False) -> list[str]:
    if shown >= total:
        return []
    return [f"The {'last' if from_end else 'first'} {shown:,} of {total:,} {things}."]


def _left_out(count: int, field: str | None) -> list[str]:
    if not count:
        return []
    return [f'Left out: {counted(count, "row")} whose "{field}" is not a number.']


def _finite(widget: Widget, number: float) -> float:
    if not math.isfinite(number) or abs(number) > 1e300:
        raise WidgetError(widget, widget.measure, "a number here is too large to show.")
    return int(number) if number % 1 == 0 and abs(number) < 2**53 else number
