"""A CSV, JSON or JSONL file as a source."""

from collections.abc import Sequence
from pathlib import Path

from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan
from hardwon.sources.items import key_fields, needed_fields
from hardwon.tables.grid import Columns
from hardwon.tables.row_files import stream_rows
from hardwon.tables.row_stream import RowStream


def rows_in_file(
    plan: Plan, step: AgentStep, path: Path, label: str, stored: Sequence[str] = ()
) -> RowStream:
    """Headers take the spelling that the plan has for them, or that the `stored` fields have."""
    assert step.for_each
    required = list(dict.fromkeys([*key_fields(plan, step), *needed_fields(step)]))
    known = [*required, *step.named_fields, *stored]
    if table := plan.table(step.save_to):
        known += [*table.declared.key, *table.schema.fields]
    columns = Columns(known, required, repeatable={*required} - {*key_fields(plan, step)})
    return stream_rows(path, columns, label, sheet=step.for_each.sheet, encoding=step.for_each.encoding)
