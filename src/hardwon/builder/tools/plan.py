"""The tools for steps, tables, variables and the report plan."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from hardwon.builder.turn import Outcome, Tool, Turn, changed
from hardwon.text.formats import Text


class Edit(Tool):
    reason: str = ""

    def edit(
        self, turn: Turn, make: Callable[..., dict[str, Any]], past: str, verb: str, what: str
    ) -> Outcome:
        earlier = turn.plan.proposal if turn.plan.held() else None
        done = make(reason=turn.reason(self.reason))
        turn.supersede(earlier)
        remarks = [
            *done["widenings"],
            *(f"Warning: {text}" for text in done["warnings"]),
            *(f"Health of {one['subject']}: {one['detail']}" for one in done["health"]),
        ]
        return changed(done, past, verb, what, remarks)


class AddStep(Edit):
    """Add a step, at the end or after another. `step` has the step's fields, `config` its settings, and
    `script` is the Python of a scripted step."""

    name = "add_step"
    step: dict[str, Any]
    after: str | None = None
    config: dict[str, Any] | None = None
    script: str | None = None

    def run(self, turn: Turn) -> Outcome:
        make = partial(
            turn.plan.add_step, self.step, after=self.after, config=self.config, script=self.script
        )
        return self.edit(turn, make, "Added", "add", f'the step "{self.step.get("id")}"')


class ChangeStep(Edit):
    """Set fields of a step. Each is replaced whole, so read the step first. null removes a field."""

    name = "change_step"
    step: Text
    fields: dict[str, Any]

    def run(self, turn: Turn) -> Outcome:
        make = partial(turn.plan.change_step, self.step, self.fields)
        return self.edit(turn, make, "Changed", "change", f'the {_names(self.fields)} of step "{self.step}"')


class SetSource(Edit):
    """Have a step run once for each item of a source: a file, sheet, folder, glob, table or step, or an
    https or imaps address. `key` names the fields that identify an item."""

    name = "set_source"
    step: Text
    source: Text
    key: list[Text] | None = None
    sheet: Text | None = None
    fetch: dict[str, Any] | None = None

    def run(self, turn: Turn) -> Outcome:
        earlier = turn.plan.workflow().raw_steps.get(self.step, {}).get("for_each") or {}
        given = self.model_dump(exclude={"step", "reason"}, exclude_none=True)
        # How the old source was read does not carry over to another, least of all its credentials.
        own = () if earlier.get("source") == self.source else ("sheet", "encoding", "fetch")
        for_each = {name: value for name, value in earlier.items() if name not in own} | given
        make = partial(turn.plan.change_step, self.step, {"for_each": for_each})
        return self.edit(turn, make, "Set", "set", f'the source of step "{self.step}"')


class MoveStep(Edit):
    """Put a step after another, or with null, first."""

    name = "move_step"
    step: Text
    after: str | None

    def run(self, turn: Turn) -> Outcome:
        place = f'to after "{self.after}"' if self.after else "to the start"
        make = partial(turn.plan.move_step, self.step, after=self.after)
        return self.edit(turn, make, "Moved", "move", f'the step "{self.step}" {place}')


class RemoveStep(Edit):
    """Remove a step, with its description and settings. Its script and rows stay."""

    name = "remove_step"
    step: Text

    def run(self, turn: Turn) -> Outcome:
        make = partial(turn.plan.remove_step, self.step)
        return self.edit(turn, make, "Removed", "remove", f'the step "{self.step}"')


class UpdateStepConfig(Edit):
    """Set some of a step's settings, and leave the rest. null puts one back to its default."""

    name = "update_step_config"
    step: Text
    config: dict[str, Any]

    def run(self, turn: Turn) -> Outcome:
        make = partial(turn.plan.set_config, self.step, self.config)
        return self.edit(turn, make, "Set", "set", f'the {_names(self.config)} of step "{self.step}"')


class SetDbSchema(Edit):
    """Declare a table, or change it. `key` identifies a row, and may be empty only with append or replace.
    `per_group` keeps each group's rows apart. `writers` are the only steps that may write it."""

    name = "set_db_schema"
    table: Text
    key: list[Text]
    per_group: bool
    merge: Literal["upsert", "append", "replace"]
    description: str | None = None
    row_schema: dict[str, Any] | None = None
    writers: list[Text] | None = None

    def run(self, turn: Turn) -> Outcome:
        fields = self.model_dump(exclude={"table", "reason"}, exclude_unset=True)
        make = partial(turn.plan.declare_table, self.table, fields)
        return self.edit(turn, make, "Declared", "declare", f'the table "{self.table}"')


class WriteScript(Edit):
    """Replace the whole Python script of a scripted step."""

    name = "write_script"
    step: Text
    code: Text

    def run(self, turn: Turn) -> Outcome:
        make = partial(turn.plan.write_script, self.step, self.code)
        return self.edit(turn, make, "Wrote", "write", f'the script of step "{self.step}"')


class SetVariable(Edit):
    """Declare a variable or set its value, or remove it. Never put a key or password in one."""

    name = "set_variable"
    variable: Text
    value: Any = None
    description: str = ""
    remove: bool = False

    def run(self, turn: Turn) -> Outcome:
        fields = self.model_dump(include={"value", "description"}, exclude_unset=True)
        return _set_entry(self, turn, "variable", self.variable, None if self.remove else fields)


class SetGroup(Edit):
    """Add, change or remove a group. A run goes through the plan once for each enabled group, with its
    `values` in place of the variables' own."""

    name = "set_group"
    group: Text
    values: dict[str, Any] = {}
    enabled: bool = True
    remove: bool = False

    def run(self, turn: Turn) -> Outcome:
        fields = self.model_dump(include={"values", "enabled"}, exclude_unset=True)
        return _set_entry(self, turn, "group", self.group, None if self.remove else fields)


class SetReportPlan(Edit):
    """Replace the whole of reports/report_plan.md. One with a fault is refused."""

    name = "set_report_plan"
    text: Text

    def run(self, turn: Turn) -> Outcome:
        make = partial(turn.plan.write_report, self.text.rstrip() + "\n")
        return self.edit(turn, make, "Wrote", "write", "the report plan")


def _set_entry(tool: Edit, turn: Turn, kind: str, name: str, fields: dict[str, Any] | None) -> Outcome:
    past, verb = ("Removed", "remove") if fields is None else ("Set", "set")
    return tool.edit(
        turn, partial(turn.plan.set_entry, f"{kind}s", name, fields), past, verb, f'the {kind} "{name}"'
    )


def _names(fields: dict[str, Any]) -> str:
    return ", ".join(fields) or "fields"
