"""Builds the report from its plan and the stores as they are now."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.layout import NOTES, NOTES_INDEX, copy_of, files_under
from hardwon.ledger.ledger import Ledger
from hardwon.memory.notes import Notes
from hardwon.plan.facts import Facts
from hardwon.plan.workflow import Workflow, load
from hardwon.report import answers, plan, sources, widgets
from hardwon.report.plan import Widget
from hardwon.report.rows import TableRows
from hardwon.report.widgets import Shown
from hardwon.tables.declarations import table_name
from hardwon.tables.tables import Tables


def build(ledger: Ledger, *, whole: bool = False) -> dict[str, Any] | None:
    """The title, and sections of rows of widgets. None with no plan, or no data in any of its sources."""
    try:
        if (text := plan.read(ledger.root)) is None:
            return None
        parsed = plan.parse(text)
    except InputError as error:
        parsed = plan.ReportPlan("", [plan.Section("", [[Widget("text", 1, faults=[str(error)])]])])
    with ledger.database.read() as connection:
        stores = _Stores(ledger, connection)
        sections = [
            {
                "title": section.title,
                "rows": [[stores.show(replace(one, is_whole=whole)) for one in row] for row in section.rows],
            }
            for section in parsed.sections
        ]
        if failures := stores.failed_items(whole):
            sections.append({"title": "Failed items", "rows": [[one] for one in failures]})
        # A broken widget may be the very one that would have shown the data.
        if not stores.gave_data and not (stores.gave_error and stores.hold_anything()):
            return None
    name = stores.workflow.settings.name if stores.workflow else None
    return {"title": parsed.title or name or ledger.root.name, "sections": sections}


class _Stores:
    def __init__(self, ledger: Ledger, connection: sa.Connection) -> None:
        self._ledger, self._connection, self._root = ledger, connection, ledger.root
        self._read: dict[str, Any] = {}
        self._failures: dict[str, answers.Failures] = {}
        self.gave_data = self.gave_error = False

    @cached_property
    def workflow(self) -> Workflow | None:
        """A fault in the plan of steps is no reason to hide the data."""
        with suppress(InputError):
            return load(self._root)
        return None

    def show(self, widget: Widget) -> Shown:
        if widget.kind == "prose":
            return {"type": "prose", "line": widget.line, "text": widget["text"]}
        try:
            shown: Shown = {"error": "\n".join(widget.faults)} if widget.faults else self._content(widget)
        except sources.WidgetError as error:
            shown = {"error": str(error)}
        except InputError as error:
            shown = {"error": widget.at("source", error)}
        self.gave_error |= "error" in shown
        title = widget["title"] or _title(widget)
        kind = "stat" if widget.kind == "accuracy" else widget.kind
        return {"type": kind, "line": widget.line, "title": title, "notes": [], **shown}

    def failed_items(self, whole: bool) -> list[Shown]:
        """A table of them, for each table that the widgets have shown."""
        return [one.table(whole) for one in self._failures.values() if one.items]

    def hold_anything(self) -> bool:
        tables = {}
        with suppress(InputError):
            tables = self._tables
        files = {*sources.documents(self._root), *files_under(self._root, NOTES)}
        return bool(files - {NOTES_INDEX, *map(copy_of, tables)}) or any(
            one["rows"] for one in tables.values()
        )

    @cached_property
    def _tables(self) -> dict[str, dict[str, Any]]:
        return {one["name"]: one for one in Tables(self._ledger, Facts(self._root)).list()}

    def _content(self, widget: Widget) -> Shown:
        source = widget["source"]
        if source.startswith("db/") and (table := self._tables.get(table_name(source))):
            if source not in self._failures:
                self._failures[source] = answers.Failures.of(self._connection, table["name"])
            failures = self._failures[source]
            self.gave_data |= bool(table["rows"] or failures.items)
            if widget.kind == "accuracy":
                return answers.accuracy(self._ledger, widget, table["name"])
            shown = self._of_table(widget, table)
            return failures.counted_into(widget, shown) if _is_count(widget) else shown
        if widget.kind == "accuracy":
            raise sources.WidgetError(widget, "source", "accuracy is that of the answers in a table.")
        if source not in self._read:
            self._read[source] = (
                self._index() if source == NOTES_INDEX else sources.read(self._root, widget, self.workflow)
            )
        if (value := self._read[source]) is None:
            return widgets.NOTHING_YET
        self.gave_data |= _holds_data(value)
        if source == NOTES_INDEX and not widget["path"]:
            value = value["topics"]
        return widgets.of_document(widget, value)

    def _of_table(self, widget: Widget, table: dict[str, Any]) -> Shown:
        source = widget["source"]
        if not table["rows"]:
            is_zero = widget.kind == "stat" and not (widget["path"] or widget["mean"])
            return {"value": 0} if is_zero else widgets.NOTHING_YET
        if source not in self._read:
            self._read[source] = [*table["fields"], *Facts(self._root).fields_of(table["name"])]
        return widgets.of_table(
            widget, TableRows(self._connection, table["name"], widget.where, self._read[source])
        )

    def _index(self) -> dict[str, Any]:
        return {"topics": Notes(self._ledger).list()}


def _is_count(widget: Widget) -> bool:
    return widget.kind == "stat" and not (widget["path"] or widget.measured)


def _holds_data(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_data, value.values()))
    return bool(value.strip()) if isinstance(value, str) else value not in (None, [])


def _title(widget: Widget) -> str:
    """For a widget that has none. A text needs none."""
    if widget.faults or widget.kind == "text":
        return ""
    if widget.kind == "accuracy":
        return "Accuracy"
    named = [part for part in sources.steps_of(widget) if sources.index_of(part) is None]
    source = "notes" if widget["source"] == NOTES_INDEX else widget["source"].rpartition("/")[2]
    subject = named[-1] if named else source.removesuffix(".json")
    if widget.measured:
        subject = f"{'total' if widget['sum'] else 'mean'} {widget.measured}"
    title: str = (f"{subject} by {widget['group_by']}" if widget["group_by"] else subject).replace("_", " ")
    title = title[:1].upper() + title[1:]
    if not widget.where:
        return title
    is_simple = len(widget.where) == 1 and not widget["filter"].startswith("{")
    return f"{title} ({widget['filter']})" if is_simple else f"{title} (filtered)"
