"""What the stores ask about the plan when the owner writes to them."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from hardwon.errors import InputError
from hardwon.layout import DEFAULT_GROUP, VARIABLES
from hardwon.ledger.rows import to_json
from hardwon.plan.steps import AgentStep, ScriptedStep, Step
from hardwon.plan.variables import Variables
from hardwon.plan.workflow import load
from hardwon.tables.declarations import Table, table_name
from hardwon.tables.fields import Fields
from hardwon.text.formats import parse
from hardwon.text.json_schema import Schema
from hardwon.text.reading import read_json


@dataclass(frozen=True)
class Facts:
    root: Path

    def default_group(self) -> str | None:
        """None where the workflow has groups of its own, so that a row must say which is its."""
        path = self.root / VARIABLES
        has_groups = path.exists() and parse(Variables, read_json(path, VARIABLES), VARIABLES).groups
        return None if has_groups else DEFAULT_GROUP

    def fields_of(self, table: str) -> list[str]:
        """The fields that the steps which use this table name. A plan that does not load names none."""
        names: list[str] = []
        with suppress(InputError):
            workflow = load(self.root)
            for step in workflow.plan(workflow.groups([])[0], {}).steps.values():
                used = [step.save_to]
                if isinstance(step, AgentStep) and step.for_each:
                    used += [step.for_each.source, step.precedents.table if step.precedents else None]
                if table in (table_name(name) for name in used if name):
                    names += step.named_fields
        return names

    def answers_to(self, table: str) -> list[Schema]:
        """The schemas, in every group, of the steps that answer here. One that is not sound is left out."""
        return _schemas(self._answering(table))

    def fields_of_table(self, table: Table) -> Fields:
        steps = self._answering(table.name)
        has_items = any(_has_items(step) and step.output_schema.fields for step in steps)
        return Fields(table, _schemas(steps), has_items)

    def _answering(self, table: str) -> list[Step]:
        """A script that saves here before any for_each does is what brings the items, and no answers."""
        found: list[Step] = []
        with suppress(InputError):
            workflow = load(self.root)
            for group in workflow.groups([]):
                steps = workflow.plan(group, {}).steps.values()
                saving = [step for step in steps if table_name(step.save_to or "") == table]
                first = next((place for place, step in enumerate(saving) if _has_items(step)), 0)
                found += [
                    step
                    for place, step in enumerate(saving)
                    if not (isinstance(step, ScriptedStep) and (step.save_as or place < first))
                ]
        return found


def _has_items(step: Step) -> bool:
    return isinstance(step, AgentStep) and step.for_each is not None


def _schemas(steps: list[Step]) -> list[Schema]:
    definitions = dict.fromkeys(to_json(step.validation_schema) for step in steps)
    return [schema for schema in map(_sound, definitions) if schema]


@lru_cache(maxsize=64)
def _sound(definition: str) -> Schema | None:
    schema = Schema(json.loads(definition))
    return None if schema.faults() else schema
