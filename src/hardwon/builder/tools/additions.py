"""Tools that add one thing and leave the rest, so that a model need not read and rewrite a whole text."""

from typing import Literal

from hardwon.builder.sections import with_section
from hardwon.builder.tools.knowledge import UpdateSoul
from hardwon.builder.tools.plan import AddStep, ChangeStep, SetReportPlan
from hardwon.builder.turn import PROMPTS, Outcome, Tool, Turn
from hardwon.errors import InputError, did_you_mean
from hardwon.layout import REPORT, SOUL
from hardwon.memory import entries, knowledge
from hardwon.tables.declarations import find_table
from hardwon.text.formats import Text
from hardwon.text.markdown import section
from hardwon.text.rendering import render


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
    """Add a step that writes one text. It is handed the output of the step that it comes `after`."""

    name = "add_text_step"
    id: Text
    goal: Text
    after: Text | None = None

    def run(self, turn: Turn) -> Outcome:
        description = render(PROMPTS / "description.md", goal=self.goal, earlier=self.after) + "\n"
        handed = {"context_dependencies": [self.after]} if self.after else {}
        step = {"id": self.id, "description": description, **handed}
        return AddStep(step=step, after=self.after, config={"tools": []}).run(turn)


class AddToSoul(Tool):
    """Propose one more success criterion or constraint for the whole workflow, or a new objective."""

    name = "add_to_soul"
    section: Literal["success_criteria", "constraints", "objective"]
    text: Text

    def run(self, turn: Turn) -> Outcome:
        soul = turn.soul[1] if turn.soul else knowledge.read(knowledge.Draft(turn.root), SOUL) or ""
        title = self.section.replace("_", " ")
        body = self.text if self.section == "objective" else _with_item(soul, title, self.text)
        return UpdateSoul.model_validate({self.section: body}).run(turn)


class AddToReport(Tool):
    """Show a table in the report: as a chart of counts by the field `group_by`, or else as rows."""

    name = "add_to_report"
    table: Text
    group_by: Text | None = None

    def run(self, turn: Turn) -> Outcome:
        workflow = turn.plan.workflow()
        table = find_table(workflow.tables, self.table).name
        title, kind, fields = table.capitalize(), "table", f"source: db/{table}.json"
        if self.group_by:
            title, kind, fields = (
                f"{title} by {self.group_by}",
                "chart",
                f"{fields}\ngroup_by: {self.group_by}",
            )
        text = workflow.snapshot.get(REPORT) or knowledge.read(knowledge.Draft(turn.root), REPORT) or ""
        added = f"## {title}\n\n```widget:{kind}\n{fields}\n```"
        return SetReportPlan(text=text if added in text else f"{text.rstrip()}\n\n{added}".lstrip()).run(turn)


def _with_item(text: str, title: str, item: str) -> str:
    """The section's body, with this at the end of its list unless it is there."""
    body, item = section(text, title) or "", " ".join(item.split())
    return body if entries.find(body, item) else f"{body}\n- {item}"
