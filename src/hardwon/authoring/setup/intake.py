"""What a step takes as its items, and which column of an upload may be which of their fields."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from hardwon.authoring import columns
from hardwon.authoring.setup.saving import usual_plan
from hardwon.layout import AUTHORED, RUNS, STORES
from hardwon.plan.fetch import is_address
from hardwon.plan.steps import STDIN, AgentStep, ForEach
from hardwon.plan.workflow import Plan, Workflow
from hardwon.sources.items import key_fields, needed_fields
from hardwon.tables.grid import Columns
from hardwon.tables.row_files import stream_rows

WRITABLE = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")


@dataclass(frozen=True)
class Intake:
    step: str
    group: str
    # As a message names it.
    source: str
    key: list[str]
    # The fields that the step needs of an item. With none, the model is shown all of it.
    needed: list[str]
    answers: list[str]
    table: str | None
    # Why no item can be added to the source, if that is so.
    obstacle: str
    is_remote: bool

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys([*self.key, *self.needed, *self.answers]))


def intakes(workflow: Workflow) -> list[Intake]:
    """One for each step and source that does not come from the workflow itself."""
    found: dict[tuple[str, str], Intake] = {}
    for plan in (usual_plan(workflow, group) for group in workflow.groups([])):
        for step, each in steps_with_sources(plan):
            found.setdefault((step.id, each.source), _intake(plan, step, each))
    return list(found.values())


def steps_with_sources(plan: Plan) -> Iterator[tuple[AgentStep, ForEach]]:
    for step in (one for one in plan.steps.values() if isinstance(one, AgentStep)):
        if (each := step.for_each) and each.source not in plan.steps and not plan.table(each.source):
            yield step, each


def guess_mapping(intake: Intake, rows: list[dict[str, Any]]) -> dict[str, str | None]:
    """For each field, its column: by name, then by a like name, and for a key or a text by its cells."""
    free = {_bare(name): name for name in reversed(columns.names_of(rows))}
    mapping = {field: free.pop(_bare(field), None) for field in intake.fields}
    for field in (field for field, column in mapping.items() if column is None):
        if near := difflib.get_close_matches(_bare(field), free, n=1, cutoff=0.8):
            mapping[field] = free.pop(near[0])
    taken = [column for column in mapping.values() if column]
    if len(intake.key) == 1 and not mapping[intake.key[0]]:
        mapping[intake.key[0]] = key = columns.guess_key(rows, taken)
        taken += filter(None, [key])
    texts = [field for field in intake.needed if field not in intake.key]
    if texts and not any(mapping[field] for field in texts):
        rest = [{name: row.get(name) for name in free.values() if name not in taken} for row in rows]
        mapping[texts[0]] = next(iter(columns.guess_shown(rest, None, []) if rest[0] else ()), None)
    return mapping


def _intake(plan: Plan, step: AgentStep, each: ForEach) -> Intake:
    table, key, root = plan.table(step.save_to), key_fields(plan, step), plan.workflow.root
    is_own_row = table and table.declared.key == key and step.output_schema.definition.get("type") != "array"
    obstacle = _obstacle(root, each.source, each.encoding)
    needed = needed_fields(step)
    if not each.fields and not obstacle and (root / each.source).exists():
        first = next(stream_rows(root / each.source, Columns(step.named_fields), each.source).rows, None)
        needed += [name for name in (first[1] if first else ()) if name not in key]
    return Intake(
        step.id,
        plan.group,
        each.label,
        key,
        list(dict.fromkeys([*needed, *each.where])),
        [name for name in step.reviewed_fields if name not in key] if key and is_own_row else [],
        table.name if table else None,
        obstacle,
        is_address(each.source),
    )


def _obstacle(root: Path, source: str, encoding: str | None) -> str:
    """An upload goes only into a plain file of rows, in a part of the workflow's folder that is for data."""
    if is_address(source) or source == STDIN:
        return "They are fetched for each run, so none is added here."
    path, parts = root / source, PurePosixPath(source).parts
    if not parts or path.suffix.lower() not in WRITABLE or re.search(r"[*?\[]", source) or encoding:
        return (
            "Hardwon does not write to a folder, a workbook or a file of another encoding. Add to it there."
        )
    is_inside = not source.startswith(("/", "~")) and path.resolve() == path
    if not is_inside or parts[0] in (*AUTHORED, *STORES, RUNS) or any(one.startswith(".") for one in parts):
        return "It is not among this workflow's own data, so Hardwon does not write to it. Add to it there."
    return ""


def _bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()) or name
