"""Reads reports/report_plan.md into sections of widgets. A fault stays with its widget, and has a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hardwon.errors import InputError, did_you_mean
from hardwon.layout import NOTES, NOTES_INDEX, REPORT, TABLES
from hardwon.report.conditions import arguments
from hardwon.tables import filters
from hardwon.tables.paging import MAX_PAGE, Measure
from hardwon.text.front_matter import header_length
from hardwon.text.markdown import Block, blocks
from hardwon.text.reading import read_text

MAX_PLAN_BYTES, MAX_WIDGETS, MAX_SIDE_BY_SIDE = 200_000, 100, 6
_COMMON, _MEASURES = ("source", "path", "filter", "title"), ("count", "sum", "mean")
_FIELDS = {
    "text": (*_COMMON, "order_by"),
    "stat": (*_COMMON, *_MEASURES, "order_by", "failed"),
    "chart": (*_COMMON, *_MEASURES, "type", "group_by", "label", "value", "order_by", "limit"),
    "accuracy": ("source", "title", "step"),
    "table": (*_COMMON, *_MEASURES, "group_by", "columns", "order_by", "limit"),
}
_OPENING = re.compile(r"([\s>*+-]*|\s*\d+[.)]\s+)(`{3,}|~{3,})\s*widget\s*:\s*(.*?)\s*", re.IGNORECASE)
_SOURCE = re.compile(rf"db(/[^./\\][^/\\]*)+\.json|{NOTES}(/[^./\\][^/\\]*)+\.md|{re.escape(NOTES_INDEX)}")


@dataclass
class Widget:
    """`kind` is "text", "stat", "chart", "table", "accuracy", or "prose" for the plan's own words."""

    kind: str
    line: int
    fields: dict[str, str] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    where: dict[str, Any] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    # In an export, where a table has every row.
    is_whole: bool = False

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def at(self, name: str, problem: object) -> str:
        return f"{REPORT}, line {self.lines.get(name, self.line)}: {problem}"

    def fault(self, line: int, problem: object) -> None:
        self.faults.append(f"{REPORT}, line {line}: {problem}")

    @property
    def measure(self) -> Measure:
        if self["sum"]:
            return "sum"
        return "mean" if self["mean"] else "count"

    @property
    def measured(self) -> str | None:
        return self["sum"] or self["mean"] or None

    @property
    def columns(self) -> list[str]:
        names = (_unquoted(name) for name in re.findall(r'\s*"[^"]*"|[^,]+', self["columns"].strip("[]")))
        return list(dict.fromkeys(filter(None, names)))

    @property
    def named_fields(self) -> list[tuple[str, str]]:
        """The fields of rows that it names, each after the setting that does."""
        named = [(name, self[name]) for name in ("group_by", "sum", "mean", "label", "value") if self[name]]
        if self["order_by"] and not self["group_by"]:
            named.append(("order_by", self["order_by"].removeprefix("-")))
        return [*named, *(("columns", one) for one in self.columns), *(("filter", one) for one in self.where)]


@dataclass
class Section:
    title: str
    rows: list[list[Widget]] = field(default_factory=list)


@dataclass
class ReportPlan:
    title: str
    sections: list[Section]

    @property
    def widgets(self) -> list[Widget]:
        return [
            one for section in self.sections for row in section.rows for one in row if one.kind != "prose"
        ]


def read(root: Path) -> str | None:
    """The plan's text, if there is one."""
    path = root / REPORT
    if path.resolve() != path:
        raise InputError(f"{REPORT} is reached through a link, so it is not read.")
    if not path.exists():
        return None
    _check_size(path.stat().st_size)
    return read_text(path, REPORT)


def parse(text: str) -> ReportPlan:
    """Raises InputError only for a plan that is past a limit."""
    _check_size(len(text))
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines, plan, start = text.split("\n"), ReportPlan("", [Section("")]), header_length(text)

    def keep_prose(end: int) -> None:
        if prose := "\n".join(lines[start:end]).strip("\n").rstrip():
            plan.sections[-1].rows.append([Widget("prose", start + 1, {"text": prose})])

    for index, block in enumerate(blocks(text)):
        is_title = block.level == 1 and index == 0
        is_comment = block.kind == "html" and re.fullmatch(r"\s*<!--.*-->\s*", block.source, re.DOTALL)
        row = [] if is_comment else list(_widgets(block))
        if row or is_title or is_comment or block.level == 2:
            keep_prose(block.start)
            start = block.end
        if is_title:
            plan.title = block.headings[-1]
        elif block.level == 2:
            plan.sections.append(Section(block.headings[-1]))
        elif row:
            plan.sections[-1].rows.append(row)
    keep_prose(len(lines))
    if len(widgets := plan.widgets) > MAX_WIDGETS:
        raise InputError(widgets[MAX_WIDGETS].at("", f"a report has {MAX_WIDGETS} widgets at most."))
    plan.sections = [section for section in plan.sections if section.rows]
    return plan


def _check_size(size: int) -> None:
    if size > MAX_PLAN_BYTES:
        raise InputError(f"{REPORT} is over the limit of {MAX_PLAN_BYTES // 1000} kB.")


def _widgets(block: Block) -> Iterator[Widget]:
    numbered = list(enumerate(block.source.replace("\xa0", " ").split("\n"), block.start + 1))
    (first, top), *body = numbered
    if block.kind != "code" or not re.match(" {0,3}[`~]", top):
        for line in (line for line, text in numbered if _OPENING.fullmatch(text)):
            yield _broken(
                line, "a widget starts at the margin, after an empty line, and in no list or quote."
            )
        return
    if not (opening := _OPENING.fullmatch(top)):
        return
    kind = opening[3].lower()
    if (
        not body
        or not body[-1][1].strip().startswith(opening[2])
        or any(_OPENING.fullmatch(text) for _, text in body)
    ):
        yield _broken(first, f"this widget is not closed. End it with a line of {opening[2]}.")
        return
    body = [(line, text.strip()) for line, text in body[:-1] if text.strip() and text.strip()[0] != "#"]
    if kind != "row":
        yield _widget(kind, first, body)
    elif not 0 < len(body) <= MAX_SIDE_BY_SIDE:
        yield _broken(first, f"a row holds 1 to {MAX_SIDE_BY_SIDE} widgets, and this has {len(body)}.")
    else:
        for line, text in body:
            kind, *parts = (part.strip().replace("\\|", "|") for part in re.split(r"(?<!\\)\|", text))
            kind = kind.lower().lstrip("-*+").strip().removeprefix("widget:").strip()
            if ":" in kind or kind == "row":
                yield _broken(
                    line, 'each line of a row is like "- chart | source: db/sales.json | path: totals".'
                )
            else:
                yield _widget(kind, line, [(line, part) for part in parts if part])


def _broken(line: int, problem: str) -> Widget:
    widget = Widget("text", line)
    widget.fault(line, problem)
    return widget


def _widget(kind: str, first: int, settings: list[tuple[int, str]]) -> Widget:
    if kind not in _FIELDS:
        return _broken(
            first, f'there is no widget "{kind:.60}".' + did_you_mean(kind[:60], [*_FIELDS, "row"])
        )
    widget, conditions = Widget(kind, first), list[str]()
    for line, text in settings:
        name, colon, value = text.partition(":")
        name, value = name.strip().lower(), _unquoted(value)
        if not colon and name != "count":
            widget.fault(line, f'"{text:.60}" should be "field: value".')
        elif name not in _FIELDS[kind]:
            widget.fault(
                line, f'a {kind} has no field "{name:.60}".' + did_you_mean(name[:60], _FIELDS[kind])
            )
        elif name in widget.fields and name != "filter":
            widget.fault(line, f'"{name}" is given twice.')
        elif not value and name not in ("count", "path"):
            widget.fault(line, f'"{name}" needs a value.')
        else:
            widget.fields[name], widget.lines[name] = value.lower() if name == "type" else value, line
            if name == "filter":
                try:
                    tests = [*conditions, *arguments(value)]
                    widget.where = filters.from_arguments(tests)
                    filters.matcher(widget.where)
                    conditions = tests
                except InputError as error:
                    widget.fault(line, str(error).replace("--where", "a filter"))
    if widget["source"]:
        widget.fields["source"] = widget["source"].removeprefix("./")
    elif not widget.faults:
        widget.fault(first, 'the field "source" is missing.')
    widget.faults += [widget.at(*fault) for fault in _faults(widget)]
    return widget


def _faults(widget: Widget) -> Iterator[tuple[str, str]]:
    source, measures = widget["source"], [name for name in _MEASURES if name in widget.fields]
    if source and (not _SOURCE.fullmatch(source) or not source.isprintable() or source.lower() == TABLES):
        allowed = f"a table or document (db/NAME.json), a note ({NOTES}/TOPIC.md) or {NOTES_INDEX}"
        yield "source", f'the source "{source:.100}" is refused. A source is {allowed}.'
    elif source.endswith(".md") and (widget.kind != "text" or widget.where):
        yield "source", "a note is shown by widget:text, with no filter."
    if widget["type"] not in ("", "bar", "line"):
        yield "type", f'the type of a chart is "bar" or "line", not "{widget["type"]:.60}".'
    if widget["limit"] and not (
        re.fullmatch("[0-9]{1,9}", widget["limit"]) and 0 < int(widget["limit"]) <= MAX_PAGE
    ):
        yield "limit", f"the limit is a number from 1 to {MAX_PAGE}."
    if widget["count"].lower() not in ("", "true", "yes", "rows", "*"):
        yield "count", '"count" counts rows, and takes no field. A filter chooses the rows.'
    if widget["failed"].lower() not in ("", "yes", "no"):
        yield "failed", '"failed" is "yes" to count the items that failed too, or else "no".'
    elif widget["failed"] and (widget.measured or widget["path"]):
        yield "failed", '"failed" goes only with a count of rows.'
    if len(measures) > 1:
        yield measures[1], 'give just one of "count", "sum" and "mean".'
    if widget["group_by"]:
        if widget["order_by"].removeprefix("-") not in (
            "",
            "label",
            "value",
            widget["group_by"],
            widget.measure,
        ):
            yield "order_by", 'groups are ordered by "label" or "value", with "-" for largest first.'
        for name in ("label", "value", "columns"):
            if widget[name]:
                yield (
                    name,
                    f'"{name}" does not go with "group_by", which takes "count", "sum" or "mean".',
                )
    elif measures and widget.kind != "stat":
        yield measures[0], f'"{measures[0]}" needs "group_by" here. For one figure, use widget:stat.'


def _unquoted(text: str) -> str:
    quoted = re.fullmatch(r'"([^"]*)"|\'([^\']*)\'', text.strip())
    return quoted[0][1:-1] if quoted else text.strip()
