"""Tools that add or set one thing, so that a model need not read and rewrite a whole text."""

from functools import partial
from typing import Any, Literal

from hardwon.builder.sections import with_section
from hardwon.builder.tools.knowledge import UpdateSoul
from hardwon.builder.tools.plan import AddStep, ChangeStep, Edit, SetReportPlan, SetVariable, UpdateStepConfig
from hardwon.builder.tools.reading import items_of
from hardwon.builder.turn import PROMPTS, Outcome, Tool, Turn
from hardwon.errors import InputError, did_you_mean, some
from hardwon.layout import REPORT, SOUL
from hardwon.memory import entries, knowledge
from hardwon.plan.steps import Access
from hardwon.tables import query
from hardwon.tables.declarations import Table, find_table
from hardwon.text.formats import Text
from hardwon.text.json_schema import form_of, text_of
from hardwon.text.markdown import section
from hardwon.text.rendering import render

_ACCESS = {"notes": "knowledgebase_access", "learnings": "learnings_access", "tables": "db_access"}


class AddRule(Tool):
    """Give a step one more rule: something that it must always or never do."""

    name = "add_rule"
    step: Text
    rule: Text

    def run(self, turn: Turn) -> Outcome:
        steps = turn.plan.workflow().raw_steps
        if self.step not in steps:
            raise InputError(f'The plan has no step "{self.step}".' + did_you_mean(self.step, steps))
        text = str(steps[self.step].get("description", ""))
        described = with_section(text, "Rules", _with_item(text, "Rules", self.rule))
        return ChangeStep(step=self.step, fields={"description": described}).run(turn)


class AddTextStep(Tool):
    """It is handed the output of the step that it comes `after`."""

    name = "add_text_step"
    id: Text
    goal: Text
    after: Text | None = None

    def run(self, turn: Turn) -> Outcome:
        inputs = f'The output of step "{self.after}".' if self.after else "None."
        handed = {"context_dependencies": [self.after]} if self.after else {}
        step = {"id": self.id, "description": _description(self.goal, inputs, "Plain text."), **handed}
        return AddStep(step=step, after=self.after, config={"tools": []}).run(turn)


class AddItemStep(Tool):
    """Its table has its id for a name, and for a key the first field that tells the source's items apart."""

    name = "add_item_step"
    id: Text
    source: Text
    goal: Text
    answer_field: Text
    choices: list[Text] = []

    def run(self, turn: Turn) -> Outcome:
        rows = [item.fields for item in items_of(turn, self.source)[0]]
        if any(self.answer_field in row for row in rows):
            raise InputError(
                f'{self.source} has a field "{self.answer_field}". Give the answer another name.'
            )
        key = _key_of(rows, self.source)
        answer = {"enum": list(dict.fromkeys(self.choices))} if self.choices else {"type": "string"}
        step = {
            "id": self.id,
            "description": _description(self.goal, "One item.", f"The field {self.answer_field}."),
            "for_each": {"source": self.source, "key": key},
            "validation_schema": form_of(**{self.answer_field: answer}),
            "save_to": self.id,
        }
        table = {"key": [key], "per_group": False, "merge": "upsert"}
        make = partial(turn.plan.add_step_with_table, step, table)
        return Edit().edit(turn, make, "Added", "add", f'the step "{self.id}" and its table')


class AddToSoul(Tool):
    """A criterion or constraint joins the others, and an objective takes the place of the old one."""

    name = "add_to_soul"
    section: Literal["success_criteria", "constraints", "objective"]
    text: Text

    def run(self, turn: Turn) -> Outcome:
        soul = turn.soul[1] if turn.soul else knowledge.read(knowledge.Draft(turn.root), SOUL) or ""
        title = self.section.replace("_", " ")
        body = self.text if self.section == "objective" else _with_item(soul, title, self.text)
        return UpdateSoul.model_validate({self.section: body}).run(turn)


class AddToReport(Tool):
    """A table's rows, or a chart of their counts by a field."""

    name = "add_to_report"
    from_table: Text
    count_by: Text | None = None

    def run(self, turn: Turn) -> Outcome:
        workflow = turn.plan.workflow()
        declared = find_table(workflow.tables, self.from_table)
        table = declared.name
        title, kind, fields = table.capitalize(), "table", f"source: db/{table}.json"
        if self.count_by:
            _require_field(turn, declared, self.count_by)
            title, kind = f"{title} by {self.count_by}", "chart"
            fields += f"\ngroup_by: {self.count_by}"
        text = workflow.snapshot.get(REPORT) or knowledge.read(knowledge.Draft(turn.root), REPORT) or ""
        added = f"## {title}\n\n```widget:{kind}\n{fields}\n```"
        return SetReportPlan(text=text if added in text else f"{text.rstrip()}\n\n{added}".lstrip()).run(turn)


class SetAccess(Tool):
    """The network is had or not, so any access but "none" grants it."""

    name = "set_access"
    step: Text
    to: Literal["notes", "learnings", "tables", "network"]
    access: Access

    def run(self, turn: Turn) -> Outcome:
        config: dict[str, Any] = (
            {"network": self.access != "none"} if self.to == "network" else {_ACCESS[self.to]: self.access}
        )
        return UpdateStepConfig(step=self.step, config=config).run(turn)


class SetRetries(Tool):
    """Of one step."""

    name = "set_retries"
    step: Text
    retries: int

    def run(self, turn: Turn) -> Outcome:
        return UpdateStepConfig(step=self.step, config={"retries": self.retries}).run(turn)


class ChangeVariable(Tool):
    """Only one that is declared: a small model makes up a variable for whatever it cannot do."""

    name = "change_variable"
    variable: Text
    value: Any

    def run(self, turn: Turn) -> Outcome:
        if self.variable not in (names := turn.plan.workflow().variable_names()):
            raise InputError(f'There is no variable "{self.variable}".' + did_you_mean(self.variable, names))
        return SetVariable(variable=self.variable, value=self.value).run(turn)


def _description(goal: str, inputs: str, output: str) -> str:
    return render(PROMPTS / "description.md", goal=goal, inputs=inputs, output=output) + "\n"


def _require_field(turn: Turn, table: Table, name: str) -> None:
    """Any name will do for a table that has neither rows nor a row_schema yet."""
    with turn.ledger.database.read() as connection:
        known = [field for row in query.sample(connection, table) for field in row.data]
    known += (table.declared.row_schema or {}).get("properties", ())
    if known and name.partition(".")[0] not in known:
        raise InputError(
            f'The table "{table.name}" has no field "{name}". It has {some(dict.fromkeys(known), 30)}.'
        )


def _key_of(rows: list[dict[str, Any]], source: str) -> str:
    for name in rows[0] if rows else ():
        if len({text_of(row[name]) for row in rows if row.get(name) not in (None, "")}) == len(rows):
            return name
    raise InputError(f"No field of {source} is filled and different in every item, so none can be its key.")


def _with_item(text: str, title: str, item: str) -> str:
    """The section's body, with this at the end of its list unless it is there."""
    body, item = section(text, title) or "", " ".join(item.split())
    return body if entries.find(body, item) else f"{body}\n- {item}"
