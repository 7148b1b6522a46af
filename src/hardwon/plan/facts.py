"""What the stores ask about the plan when the owner writes to them."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from hardwon.errors import InputError
from hardwon.layout import DEFAULT_GROUP, VARIABLES
from hardwon.ledger.rows import to_json
from hardwon.plan.steps import AgentStep, ScriptedStep
from hardwon.plan.variables import Variables
from hardwon.plan.workflow import load
from hardwon.tables.declarations import table_name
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
        """The schemas, in every group, of the steps that save here. One that is not sound is left out."""
        definitions = []
        with suppress(InputError):
            workflow = load(self.root)
            for group in workflow.groups([]):
                for step in workflow.plan(group, {}).steps.values():
                    as_owner = isinstance(step, ScriptedStep) and step.save_as
                    if table_name(step.save_to or "") == table and not as_owner:
                        definitions.append(to_json(step.validation_schema))
        return [schema for schema in map(_sound, dict.fromkeys(definitions)) if schema]


@lru_cache(maxsize=64)
def _sound(definition: str) -> Schema | None:
    schema = Schema(json.loads(definition))
    return None if schema.faults() else schema
