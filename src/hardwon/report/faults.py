"""What `check` can tell of the report from the files alone, with no database."""

from pathlib import Path

from hardwon.errors import InputError, did_you_mean
from hardwon.layout import NOTES_INDEX, REPORT
from hardwon.plan.facts import Facts
from hardwon.plan.workflow import Workflow
from hardwon.report import plan, sources, widgets
from hardwon.report.plan import Widget
from hardwon.tables.declarations import Table, table_name


def faults(root: Path, workflow: Workflow | None) -> tuple[list[str], list[str]]:
    """Errors and warnings. A plan in the workflow's snapshot stands in for the file."""
    errors: list[str] = []
    warnings: list[str] = []
    try:
        drafted = workflow.snapshot.get(REPORT) if workflow else None
        parsed = plan.parse((plan.read(root) or "") if drafted is None else drafted)
    except InputError as error:
        return [str(error)], []
    for widget in parsed.widgets:
        errors += widget.faults
        if widget.faults or not workflow or widget["source"] == NOTES_INDEX:
            continue
        try:
            if table := workflow.tables.get(table_name(widget["source"])):
                warnings += _doubts(widget, table, Facts(root).fields_of(table.name))
            elif widget.kind == "accuracy":
                errors.append(widget.at("source", "accuracy is that of the answers in a table."))
            elif (value := sources.read(root, widget, workflow)) is not None:
                widgets.of_document(widget, value)
            elif widget["source"].endswith(".md"):
                warnings.append(widget.at("source", f"the note {widget['source']} is not there yet."))
        except InputError as error:
            errors.append(str(error))
    return errors, warnings


def _doubts(widget: Widget, table: Table, planned: list[str]) -> list[str]:
    """Rows may have fields that nothing declares, so only what looks like a slip is doubted."""
    if widget.kind == "text" and not sources.steps_of(widget):
        raise sources.WidgetError(widget, "", 'text from a table needs a "path", which names its field.')
    known = [*table.key, *table.schema.fields, *planned]
    is_closed = table.schema.definition.get("additionalProperties") is False
    return [
        widget.at(setting, f'"{table.name}" declares no field "{name}".{hint}')
        for setting, name in ([] if widget["path"] else widget.named_fields)
        if name not in known and ("Did you mean" in (hint := did_you_mean(name, known)) or is_closed)
    ]
