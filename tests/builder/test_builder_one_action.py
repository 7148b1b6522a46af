"""A small model chooses one action and fills in its form, and code holds that to the request."""

import json
from dataclasses import replace

import pytest

from hardwon.agent.tools.toolbox import parsed
from hardwon.builder.menu import MENU
from hardwon.models import profiles
from hardwon.text.json_schema import Schema


@pytest.fixture
def ask(project, model, monkeypatch):
    monkeypatch.setattr(profiles, "_NEARBY", replace(profiles._NEARBY, takes_batches=False))
    project.triage(description="## Rules\n- Be brief.\n\n## Guides\n")

    def turn(message, action, *replies):
        model.says({"action": action}, *replies)
        return project.cli("build", message, "--json").json

    return turn


def test_every_example_fits_its_form_and_its_tool():
    for name, action in MENU.items():
        for filled in action.examples.values() or [{}]:
            assert not Schema(action.form).violations(filled), name
            parsed(action.tool, name, filled | action.fixed)


def test_each_action_changes_one_thing(project, ask):
    project.write("soul/soul.md", "## Objective\nSort mail.\n\n## Success Criteria\n- All sorted.\n")
    ask("Never joke.", "add_rule", {"step": "work", "rule": "Never joke."})
    ask("Say bye at the end.", "add_step", {"id": "bye", "goal": "Say bye.", "after": "work"})
    ask("Chart the labels.", "add_to_report", {"from_table": "rows", "count_by": "label"})
    ask("bye only reads tables.", "set_access", {"step": "bye", "to": "tables", "access": "read"})
    turn = ask("Also, none is late.", "add_success_criterion", {"text": "None is late."})
    work, bye = json.loads(project.read("planning/plan.json"))["steps"]
    assert work["description"] == "## Rules\n- Be brief.\n- Never joke.\n\n## Guides\n"
    assert bye["context_dependencies"] == ["work"]
    assert "group_by: label" in project.read("reports/report_plan.md")
    assert '"db_access": "read"' in project.read("planning/step_config.json")
    assert " - All sorted.\n+- None is late." in project.workspace.inbox()[0]["files"][0]["diff"]
    assert turn["reply"] == "Proposed to change the soul. That is all that was changed."


def test_the_words_of_a_request_choose_nothing(ask):
    turn = ask("Note that Acme pays late.", "unclear")
    assert turn["reply"].startswith("Nothing was changed.") and not turn["actions"]


def test_a_step_over_a_file_is_mended_and_tried_and_takes_one_yes(project, model, ask):
    project.write("leads.csv", "kind;ref;text\nx;007;héllo\nx;008;héllo\n".encode("utf-16"))
    step = {"id": "rate", "source": "leads.csv", "goal": "Rate it.", "choices": ["hot", "cold"]}
    forms = [step | {"answer_field": name} for name in ("kind", "heat")]
    turn = ask("Rate leads.csv as hot or cold.", "add_step_for_each_row", *forms, *[{"heat": "hot"}] * 2)
    assert 'has a field "kind"' in model.requests[2]["messages"][-1]["content"]
    assert "passed" in turn["reply"] and '"hot"' in turn["reply"] and not turn["changes"]
    (waiting,) = project.workspace.inbox()
    project.workspace.respond(waiting["id"], "yes")
    model.always({"heat": "cold"})
    project.run("--step", "rate")
    assert [(row["ref"], row["heat"]) for row in project.rows("rate")] == [("007", "cold"), ("008", "cold")]


@pytest.mark.parametrize(
    ("message", "action", "filled", "why"),
    [
        ("Remove the step wrok.", "remove_step", {"step": "work"}, "does not name"),
        ("Sorting: smarter.", "set_variable", {"variable": "SORTING", "value": "smarter"}, "no variable"),
        ("Use the new file.", "set_source", {"step": "work", "source": "may.xlsx"}, "does not say"),
        ("Make it smarter.", "add_rule", {"step": "work", "rule": "Weigh its urgency."}, "made up"),
        ("Chart the labels.", "add_to_report", {"from_table": "rows", "count_by": "LABELS"}, "It has label"),
        ("Don't guess.", "add_rule", {"step": "work", "rule": "Guess."}, "negation"),
        ("Acme has 5 vans.", "remember_fact", {"topic": "Acme", "text": "Acme has 3 vans."}, "numbers"),
    ],
)
def test_a_form_that_departs_from_the_request_changes_nothing(project, ask, message, action, filled, why):
    project.tables(rows={"row_schema": {"properties": {"label": {}}}})
    turn = ask(message, action, filled, filled)
    assert why in turn["reply"] and [one["refused"] for one in turn["actions"]] == [True, True]
