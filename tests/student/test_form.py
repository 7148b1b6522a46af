import pytest

from hardwon.student.features import amount_in
from hardwon.student.form import Form
from hardwon.text.json_schema import Schema

CHOICES = {
    "$defs": {"tag": {"enum": ["x", "y", "z"]}},
    "type": "object",
    "properties": {
        "queue": {"enum": ["a", 1, True, None]},
        "urgent": {"type": "boolean"},
        "tags": {"type": "array", "items": {"$ref": "#/$defs/tag"}},
    },
    "required": ["queue"],
}


@pytest.mark.parametrize(
    "answer",
    [{"queue": 1}, {"queue": True, "tags": []}, {"queue": None, "urgent": False, "tags": ["x", "z"]}],
)
def test_every_answer_of_choices_comes_back_as_it_was(answer):
    form = Form(Schema(CHOICES), ["queue"])
    assert repr(form.answer(form.label(answer))) == repr(answer) and not form.open_fields


@pytest.mark.parametrize(
    "answer", [{}, {"queue": "b"}, {"queue": "a", "tags": ["w"]}, {"queue": 1, "tags": "x"}]
)
def test_an_answer_outside_the_choices_has_no_label(answer):
    assert Form(Schema(CHOICES), ["queue"]).label(answer) is None


@pytest.mark.parametrize(
    "part",
    [{"type": "string"}, {"type": "integer", "maximum": 3}, {"type": "array"}, {"type": "object"}, True],
)
def test_any_other_field_is_open_even_if_optional(part):
    schema = CHOICES | {"properties": CHOICES["properties"] | {"more": part}}
    assert Form(Schema(schema), ["queue"]).open_fields == ["more"]


@pytest.mark.parametrize(
    ("cell", "amount"),
    [
        ("4,000", 4000),
        ("Taxi, $4,000.50 for 2", 4000.5),
        ("4.000,50 €", 4000.5),
        ("-$12", -12),
        ("nan", None),
    ],
)
def test_amounts_are_read_as_people_write_them(cell, amount):
    assert amount_in(cell) == amount
