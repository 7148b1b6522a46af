"""Replies as models really write them."""

import pytest
from fake_model import Message, call, results
from project import LABEL

from hardwon.agent.answers import json_in
from hardwon.errors import InputError
from hardwon.text.json_schema import Schema

A = '{"label": "a"}'
B = '{"label": "b"}'


@pytest.mark.parametrize(
    "text",
    [
        f"Here is the result:\n{A}",
        f"Here is the result: {A} Let me know if you need more.",
        f"The answer is `{A}`.",
        f"Sure!\n\n```json\n{A}\n```\n\nIt is about billing [1], not {{other}} things.",
        f"```JSON\r\n{A}\r\n```",
        f"```json {A} ```",
        f'The item was {{"id": "001", "text": "x"}}\n\n{A}',
        f'{A}\nOnce more:\n{{"label":"A"}}',
        '{"label": "A"}',
        '{"label": " a "}',
    ],
)
def test_the_one_answer_is_read_whatever_is_around_it(text):
    assert json_in(text, Schema(LABEL)) == {"label": "a"}


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"```json\n{A}\n```\nOn reflection: {B}",
        f'Draft: {A}\nFinal: {{"label": "neither"}}',
        f"Draft:\n{A}\nFinal:\n{{'label': 'b'}}",
        f"It is not {A}, but the other one.",
        f'Here: {{"answers": [\n{A}\n, {{"lab',
        f"Here:\n[\n{A},\n]",
        'Here: {"label": "a", "label": "b"}',
        "{" * 100_000,
        '[{"a": ' * 20_000,
    ],
    ids=lambda text: text[:30],
)
def test_reply_with_no_one_answer_is_refused(text):
    with pytest.raises(InputError):
        json_in(text, Schema(LABEL))


def test_choices_are_respelled_at_any_depth_unless_two_differ_only_in_case():
    fields = {
        "tags": {"items": {"$ref": "#/$defs/tag"}},
        "maybe": {"anyOf": [{"const": "Yes"}, {"type": "null"}]},
        "unit": {"enum": ["mB", "MB"]},
        "note": {"type": "string"},
    }
    schema = Schema({"properties": fields, "$defs": {"tag": {"enum": ["billing", "Straße"]}}})
    given = {"tags": ["Billing", "STRASSE", "other"], "maybe": "yes", "unit": "mb", "note": "Billing"}
    assert schema.respelled(dict(given)) == given | {"tags": ["billing", "Straße", "other"], "maybe": "Yes"}
    assert schema.respelled({"unit": "MB"}) == {"unit": "MB"}


@pytest.mark.parametrize(
    "text",
    [
        f"It may be b:\n```json\n{B}\n```\nNo, a.\n</think>\n\n{A}",
        f"Not b.</think>{A}",
        f'Start with {{"label": and so on.\n</think>\n```json\n{A}\n```',
        f"<think>{B}</think>\nHere is the result:\n{A}",
        '{"label": "A"}',
    ],
)
def test_answer_after_thinking_is_saved_in_one_call(project, model, text):
    project.triage(count=1)
    model.says(text)
    assert (project.run()["model_calls"], project.rows()[0]["label"]) == (1, "a")


@pytest.mark.parametrize("note", ["a </think>\nb", "<think>a</think> b"])
def test_tags_inside_an_answer_stay_in_it(project, model, note):
    project.plan({"id": "work", "validation_schema": {"type": "object"}})
    model.says({"note": note})
    assert project.output(project.run()) == {"note": note}


def test_prose_is_not_cut_at_a_tag_or_json_that_it_mentions(project, model):
    project.plan({"id": "work", "validation_schema": {"type": "string"}})
    model.says(text := f"Strip the </think> tag, or `</think>`, before you parse:\n{A}")
    assert project.output(project.run()) == text


def test_two_answers_are_asked_about_again(project, model):
    project.triage(count=1)
    model.says(f"{A}\nOr rather:\n{B}", B)
    assert (project.run()["model_calls"], project.rows()[0]["label"]) == (2, "b")
    assert "more than one answer" in model.requests[1]["messages"][-1]["content"]


def test_arguments_as_an_object_call_the_tool(project, model):
    project.write("a.txt", "The text.")
    project.plan({"id": "work", "config": {"read_paths": ["a.txt"]}})
    made = call("read_file").fields
    made["tool_calls"][0]["function"]["arguments"] = {"path": "a.txt"}
    model.says(Message(made, "tool_calls"), "Done")
    project.run()
    assert "The text." in results(model.requests[1])[0]
