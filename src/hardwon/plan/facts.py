"""What the stores ask about the plan when the owner writes to them."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hardwon.errors import InputError
from hardwon.formats import parse
from hardwon.plan.steps import AgentStep
from hardwon.plan.variables import Variables
from hardwon.plan.workflow import load
from hardwon.stores.declarations import table_name
from hardwon.stores.layout import DEFAULT_GROUP, VARIABLES
from hardwon.text import read_json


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
