"""A source on disk: a sheet or another file of rows, a folder or a glob of documents, or standard input."""

from collections.abc import Sequence
from pathlib import Path

from hardwon.errors import InputError
from hardwon.plan.steps import STDIN, AgentStep
from hardwon.plan.workflow import Plan
from hardwon.sources.documents.listing import Folder
from hardwon.sources.documents.rows import rows_in_folder
from hardwon.sources.items import key_fields, needed_fields
from hardwon.tables.grid import Columns
from hardwon.tables.row_files import stream_rows, stream_unnamed
from hardwon.tables.row_stream import RowStream
from hardwon.text.reading import read_bytes


def rows_in_file(
    plan: Plan, step: AgentStep, path: Path, label: str, stored: Sequence[str] = ()
) -> RowStream:
    """Headers take the spelling that the plan has for them, or that the `stored` fields have."""
    assert step.for_each
    columns = _columns(plan, step, stored)
    return stream_rows(path, columns, label, sheet=step.for_each.sheet, encoding=step.for_each.encoding)


def rows_piped_in(plan: Plan, step: AgentStep, kept: str | None, stored: Sequence[str] = ()) -> RowStream:
    """`kept` is the file in which the run has its standard input."""
    assert step.for_each
    if kept is None:
        raise InputError(f'the source "{STDIN}" is standard input, and there is none: `hardwon run < FILE`.')
    data, columns = read_bytes(plan.workflow.root / kept, kept), _columns(plan, step, stored)
    return stream_unnamed(
        data, columns, step.for_each.label, sheet=step.for_each.sheet, encoding=step.for_each.encoding
    )


def documents_in(plan: Plan, step: AgentStep, folder: Folder) -> RowStream:
    assert step.for_each
    source = step.for_each.source
    if step.for_each.sheet is not None:
        raise InputError(f'{source} is not a workbook, so it has no sheet "{step.for_each.sheet}".')
    return rows_in_folder(plan.workflow.root, folder, source, step.for_each.encoding)


def _columns(plan: Plan, step: AgentStep, stored: Sequence[str]) -> Columns:
    key = key_fields(plan, step)
    required = list(dict.fromkeys([*key, *needed_fields(step)]))
    known = [*required, *step.named_fields, *stored]
    if table := plan.table(step.save_to):
        known += [*table.declared.key, *table.schema.fields]
    return Columns(known, required, repeatable={*required} - {*key})
