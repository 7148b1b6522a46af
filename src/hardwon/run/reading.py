"""Reads the source that a for_each names, unless the check before the run has read the very same.

The check leaves its items in a file, since the engine may be another process. There is one such file for each
step and group. The step takes it away, and uses it only if the source has not changed meanwhile.
"""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path

from hardwon.agent import outputs
from hardwon.agent.task import Task
from hardwon.errors import InputError
from hardwon.guard import nofollow
from hardwon.guard.paths import in_scratch, readable_path
from hardwon.layout import STATE_FOLDER, shown
from hardwon.ledger.spool import Spool
from hardwon.plan.fetch import is_address
from hardwon.plan.steps import STDIN, AgentStep
from hardwon.plan.workflow import fingerprint
from hardwon.run.fetching import fetched_items
from hardwon.sources.documents.listing import Folder
from hardwon.sources.files import documents_in, rows_in_file, rows_piped_in
from hardwon.sources.items import Items, emptiness, keyed, version_of
from hardwon.sources.step_outputs import rows_in_output
from hardwon.tables.declarations import Table
from hardwon.tables.query import known_fields, matching
from hardwon.tables.row_stream import PlacedRow, RowStream, numbered

_FIRST_SEGMENT = 1
# The items that a check has read, by group and step.
Checked = Mapping[tuple[str, str], Items]


def read_items(task: Task[AgentStep]) -> tuple[Items, list[str]]:
    """All the source's items, and notices of anything in it that was not read."""
    assert task.step.for_each
    if is_address(task.step.for_each.source):
        fetched = fetched_items(task)
        return fetched, fetched.notices
    source = _source(task)
    items = _take_checked(task, source)
    if items is None:
        items = keyed(task.plan, task.step, source)
    return items, [*items.notices, *emptiness(task.step, items)]


def leave_for_run(root: Path, run_id: str, checked: Checked) -> None:
    for (group, step), items in checked.items():
        heading = json.dumps(
            {"run": run_id, "python": sys.version, "version": items.version, "notices": items.notices}
        )
        content = chain([f"{heading}\n".encode()], items.spool.as_bytes())
        nofollow.write_bytes(_checked_file(root, group, step), content)


def _take_checked(task: Task[AgentStep], source: RowStream) -> Items | None:
    path = _checked_file(task.run.workflow.root, task.plan.group, task.step.id)
    with ExitStack() as opened:
        try:
            file = opened.enter_context(path.open("rb"))
            heading = json.loads(file.readline())
        except (OSError, ValueError):
            return None
        if heading["run"] != task.run.id:
            return None
        path.unlink(missing_ok=True)
        version = version_of(task.plan, task.step, source)
        if version is None or version != heading["version"]:
            return None
        # The file is not made to outlast a power cut or an upgrade, nor for a worker with another Python.
        if task.run.segment.number != _FIRST_SEGMENT or heading["python"] != sys.version:
            return None
        opened.pop_all()
    return Items(Spool(file=file), source.is_text, heading["notices"], version)


def _checked_file(root: Path, group: str, step: str) -> Path:
    return (root / STATE_FOLDER).resolve() / "checked" / fingerprint([group, step])


def _source(task: Task[AgentStep]) -> RowStream:
    plan, step = task.plan, task.step
    assert step.for_each
    source = step.for_each.source
    if source in plan.steps:
        return _from_output(task, source)
    if table := plan.table(source):
        return RowStream(_from_table(task, table))
    if source == STDIN:
        return rows_piped_in(plan, step, task.run.options.stdin, _stored_fields(task))
    folder = Folder.of(plan, source)
    path = folder.path if folder else readable_path(plan, source)
    if task.scratch and (written := in_scratch(task.scratch, plan.workflow.root, path)).exists():
        path = _plain_file(written)
    if folder:
        return documents_in(plan, step, replace(folder, path=path))
    return rows_in_file(plan, step, path, source, _stored_fields(task))


def _from_table(task: Task[AgentStep], table: Table) -> Iterator[PlacedRow]:
    assert task.step.for_each
    with task.run.ledger.database.read() as connection:
        rows = matching(connection, table, task.step.for_each.where, task.plan.group)
        yield from numbered(row.data for row in rows)


def _from_output(task: Task[AgentStep], source: str) -> RowStream:
    found = outputs.as_inputs(task, [source])
    if source not in found:
        raise InputError(f'Step "{source}" has given no output yet, so there are no items. Run it first.')
    output, path = found[source], task.output_of(source)
    if isinstance(output, str) and path.suffix.lower() in (".csv", ".tsv", ".jsonl"):
        label = shown(task.plan.workflow.root, path)
        return rows_in_file(task.plan, task.step, _plain_file(path), label, _stored_fields(task))
    return rows_in_output(task.plan, task.step, source, output)


def _stored_fields(task: Task[AgentStep]) -> list[str]:
    table = task.plan.table(task.step.save_to)
    with task.run.ledger.database.read() as connection:
        return known_fields(connection, table) if table else []


def _plain_file(path: Path) -> Path:
    """A step may have left a link here."""
    if path.resolve() != path:
        raise InputError(f"{path} is a link that a step left, and Hardwon does not follow those.")
    return path
