"""What the report says of a table's answers: how right they are, and the items that got none."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa

from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import fetch
from hardwon.plan.workflow import load
from hardwon.report.plan import Widget
from hardwon.report.sources import WidgetError
from hardwon.report.widgets import Shown
from hardwon.run import trial
from hardwon.run.accuracy import of_steps
from hardwon.tables import failed, filters
from hardwon.tables.accuracy import headline
from hardwon.tables.declarations import item_name
from hardwon.text.wording import counted

_MOST_LISTED = 50


def accuracy(ledger: Ledger, widget: Widget, table: str) -> Shown:
    """Of the step that it names, or else of the first that answers items in the table."""
    workflow = load(ledger.root)
    options = trial.usual_options(ledger, workflow)
    steps = of_steps(ledger, options.plans(workflow)[options.groups[0]], widget["step"] or None)
    told = next((one for one in steps if one["table"] == table), None)
    if told is None:
        step = f'The step "{widget["step"]}" does not answer' if widget["step"] else "No step answers"
        raise WidgetError(widget, "step", f'{step} items in "{table}", so it has no accuracy.')
    figure, why = headline(told["weeks"], len(told["spot_checks"]))
    return {"value": figure, "notes": [why, *filter(None, [told["fell"]])]}


@dataclass(frozen=True)
class Failures:
    name: str
    items: list[failed.Failure]
    # Those of them that have no row, so that no count of rows has them.
    rowless: list[failed.Failure]

    @classmethod
    def of(cls, connection: sa.Connection, table: str) -> Self:
        items = list(failed.listed(connection, table))
        rows = fetch(connection, table, (one.key for one in items if one.key))
        rowless = {one.key or one.name: one for one in items if one.key not in rows}
        return cls(table, items, list(rowless.values()))

    def counted_into(self, widget: Widget, shown: Shown) -> Shown:
        """A count of the rows that lack something has the failed items too. Any other says it has not."""
        matches = filters.matcher(widget.where)
        if not (count := sum(matches(one.data) for one in self.rowless)):
            return shown
        tests = widget.where.values()
        is_of_lack = any(isinstance(one, Mapping) and one.get("missing") is True for one in tests)
        items, notes = counted(count, "failed item"), shown.get("notes", ())
        if {"yes": True, "no": False}.get(widget["failed"].lower(), is_of_lack):
            return {"value": shown["value"] + count, "notes": [*notes, f"Includes {items}."]}
        return {**shown, "notes": [*notes, f"Leaves out {items}."]}

    def table(self, whole: bool) -> Shown:
        listed = self.items if whole else self.items[:_MOST_LISTED]
        total = len(self.items)
        return {
            "type": "table",
            "line": 0,
            "title": f"Not answered in {self.name}",
            "columns": ["item", "step", "why"],
            "rows": [{"item": item_name(one.item), "step": one.step, "why": one.error} for one in listed],
            "total": total,
            "notes": [f"The first {len(listed):,} of {total:,} items."] if len(listed) < total else [],
        }
