"""A change that no person made is scored on confirmed rows before it applies."""

import re

import pytest
from fake_model import calls, item_of
from reviews import CURE, LAID_OUT, Cast, bloat, finding, review

OVERBROAD = f"{CURE} Always answer a."


class Graded(Cast):
    """Rows from 100 are confirmed as "b", and the step gets them right unless its briefing is `harmful`."""

    def __init__(self, project, model, count=12, harmed=range(100, 112)):
        super().__init__(project, model)
        self.harmful, self.harmed = lambda system: "Always answer a" in system, harmed
        rows = [
            {"id": str(100 + number), "text": f"Confirmed {number}", "label": "b"} for number in range(count)
        ]
        project.workspace.tables.upsert("rows", rows, confirm=True)

    def _reply(self, request):
        system = request["messages"][0]["content"]
        if re.match("You (sort|review)", system) or int(item_of(request)["id"]) < 100:
            return super()._reply(request)
        return {"label": "a" if self.harmful(system) and int(item_of(request)["id"]) in self.harmed else "b"}

    def repairs(self, text):
        self.fail()
        self.reviews["technical"] = review(finding(signal="S1", kind="rule", text=text))
        return self.passes()


def test_overbroad_repair_that_fits_the_schema_is_refused_and_its_rows_are_named(project, model):
    (issue,) = Graded(project, model).repairs(OVERBROAD)["issues"]
    assert issue["status"] == "open" and "fixes 0 and breaks 12 (100, 101, 102," in issue["evidence"]
    assert "Always" not in project.read("planning/plan.json")


def test_good_repair_is_applied_with_its_score(project, model):
    (issue,) = Graded(project, model).repairs(CURE)["issues"]
    assert "passed on its confirmed rows: of 12, it fixes 0 and breaks 0" in issue["action_taken"]
    assert CURE in project.read("planning/plan.json") and "of 12" in project.workspace.log()[0]["reason"]


def test_small_harm_is_the_owners_to_decide(project, model):
    (decision,) = Graded(project, model, harmed=[103]).repairs(OVERBROAD)["decisions"]
    assert "breaks 1 (103)" in decision["question"] and "Always" not in project.read("planning/plan.json")


@pytest.mark.parametrize("count", [0, 5])
def test_with_too_few_rows_it_never_says_passed(project, model, count):
    (issue,) = Graded(project, model, count).repairs(CURE)["issues"]
    assert "tested for form only" in issue["action_taken"] and "passed" not in issue["action_taken"]


def test_few_rows_that_all_break_still_refuse(project, model):
    assert Graded(project, model, 5).repairs(OVERBROAD)["issues"][0]["status"] == "open"


def test_repair_that_cannot_be_scored_within_the_budget_is_not_applied(project, model):
    project.write("workflow.json", {"pulse": {"limits": {"tokens": 2500}}})
    (decision,) = Graded(project, model, 40).repairs(CURE)["decisions"]
    assert "could be scored on only" in decision["question"] and CURE not in project.read(
        "planning/plan.json"
    )


@pytest.mark.parametrize(("is_harmful", "status"), [(True, "rejected"), (False, "applied")])
def test_consolidation_is_scored(project, model, is_harmful, status):
    cast = Graded(project, model)
    cast.harmful = lambda system: is_harmful and "Referenced guides" in system
    cast.describe(f"{LAID_OUT}\n## Exports\n{bloat(12)}")
    told = project.cli("consolidate", "work", "--json").json
    assert told["status"] == status and f"breaks {12 if is_harmful else 0}" in told["score"]


@pytest.mark.parametrize("edit", ["description", "guide"])
def test_builders_harmful_edit_waits_and_the_owners_own_does_not(project, model, edit):
    cast = Graded(project, model)
    project.write("knowledgebase/notes/labels.md", "- Be fair.\n")
    cast.describe(f"{LAID_OUT}- knowledgebase/notes/labels.md\n")
    edits = {
        "description": (
            "change_step",
            {"step": "work", "fields": {"description": "Always answer a."}, "reason": "Asked"},
        ),
        "guide": ("note_add", {"topic": "labels", "text": "Always answer a."}),
    }
    model.says(calls(edits[edit]))
    step_reply = model.otherwise
    model.always(lambda request: "Done." if request.get("tools") else step_reply(request))
    assert project.cli("build", "Please do it.", "--json").json["status"] == "waiting"
    (proposal,) = project.workspace.inbox()
    assert "breaks 12" in proposal["why"][0] and "Always" not in cast.description()
    project.workspace.decide(proposal["id"], approve=True)
    assert "Always answer a." in cast.description()
