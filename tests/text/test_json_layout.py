"""An edit of a JSON file changes the lines that it must, and no others."""

import difflib
import json
import random

import pytest

from hardwon.authoring.init import TEMPLATES
from hardwon.text.json_layout import rewritten

PLAN = """{
\t"steps": [
\t\t{"id": "a",   "max_visits": 3, "title": "caf\\u00e9", "share": 1.50},

\t\t{
\t\t\t"id": "b",
\t\t\t"tools": [ "x", "y" ]
\t\t}
\t]
}"""


def added_lines(edit, text=PLAN):
    value = json.loads(text)
    edit(value["steps"])
    after = rewritten(text, value)
    assert json.dumps(json.loads(after)) == json.dumps(value)
    return [line[2:] for line in difflib.ndiff(text.split("\n"), after.split("\n")) if line[0] == "+"]


def test_one_number_is_one_line_with_its_spelling_kept():
    assert added_lines(lambda steps: steps[0].update(max_visits=4)) == [
        '\t\t{"id": "a",   "max_visits": 4, "title": "caf\\u00e9", "share": 1.50},'
    ]


def test_what_is_added_follows_its_neighbours():
    assert added_lines(lambda steps: steps[1]["tools"].append("z")) == ['\t\t\t"tools": [ "x", "y", "z" ]']
    assert added_lines(lambda steps: steps[1].update(once={"a": [1]}))[1:] == ['\t\t\t"once": {"a": [1]}']
    assert added_lines(lambda steps: steps.pop(0)) == []


def test_a_moved_step_keeps_its_text():
    value = json.loads(PLAN)
    value["steps"].reverse()
    assert '{"id": "a",   "max_visits": 3, "title": "caf\\u00e9", "share": 1.50}\n\t]' in rewritten(
        PLAN, value
    )


@pytest.mark.parametrize("style", [{"indent": 4}, {"indent": "\t"}, {}, {"separators": (",", ":")}])
def test_a_file_that_a_program_wrote_stays_in_its_style(style):
    before = {"steps": [{"id": "a", "tools": []}, {"id": "b", "x": 1}]}
    after = {"steps": [{"id": "n", "y": {"z": [1, 2]}}, {"id": "a", "tools": ["t"]}, {"id": "b", "x": True}]}
    assert rewritten(json.dumps(before, **style), after) == json.dumps(after, **style)


def test_any_edit_of_any_template_gives_the_value_asked_for():
    chance = random.Random(1)

    def varied(value):
        if chance.random() < 0.05:
            return chance.choice([None, 1, True, 'a", :]\n', [], {}, [{"k": [1]}], {"é": {}}])
        if isinstance(value, list):
            items = [varied(one) for one in value * chance.choice([1, 1, 2]) if chance.random() > 0.1]
            return chance.sample(items, len(items))
        if isinstance(value, dict):
            kept = {key: varied(one) for key, one in value.items() if chance.random() > 0.1}
            return kept | chance.choice([{}, {"new": {"a": "b" * 200}}])
        return value

    for file in sorted(TEMPLATES.rglob("*.json")):
        text = file.read_text()
        assert rewritten(text, json.loads(text)) == text
        for value in (varied(json.loads(text)) for _ in range(5)):
            assert json.dumps(json.loads(rewritten(text, value))) == json.dumps(value)


def test_plan_edits_and_step_settings_keep_the_layout(project):
    plan = '\ufeff{"steps": [\r\n  {"id": "work", "max_visits": 3,\r\n   "description": "Do it."}\r\n]}\r\n'
    config = '{"steps": [\n    {"step_id": "work", "agent_configs": {"retries": 1}}\n]}'
    files = project.write("planning/plan.json", plan), project.write("planning/step_config.json", config)
    project.workspace.plan.change_step("work", {"max_visits": 4}, reason="More")
    steps = project.workspace.steps
    steps.save("work", {"retries": 2}, version=steps.view("work")["version"])
    assert [file.read_bytes().decode() for file in files] == [
        plan.replace("3", "4"),
        config.replace("1", "2"),
    ]


def test_a_diff_shows_only_the_line_of_a_long_description_that_changed(project):
    text = "".join(f"- Rule {n} is in C:\\notes.\n" for n in range(40))
    project.plan({"id": "work", "description": text})
    edited = text.replace("Rule 20", "Law 20")
    (file,) = project.workspace.plan.change_step("work", {"description": edited}, reason="Worded")["files"]
    assert [line for line in file["diff"].split("\n")[2:] if line[0] in "+-"] == [
        r"-- Rule 20 is in C:\\notes.\n",
        r"+- Law 20 is in C:\\notes.\n",
    ]
