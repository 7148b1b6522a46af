"""A verdict says what was expected and what came."""

import pytest

from hardwon.text.json_schema import Schema


@pytest.mark.parametrize(
    ("schema", "value", "told"),
    [
        ({"type": ["integer", "null"]}, "5 kg", 'be a whole number or null, but it is "5 kg"'),
        ({"enum": ["a", 1]}, "A", 'be one of "a", 1, but it is "A"'),
        ({"maximum": 5}, 9, "be at most 5, but it is 9"),
        ({"not": {"minimum": 1}}, 40, "be less than 1, but it is 40"),
        ({"not": {"exclusiveMaximum": 0}}, -1, "be at least 0, but it is -1"),
        ({"exclusiveMinimum": 0}, 0, "be a positive number, but it is 0"),
        ({"maxLength": 1}, "éé", 'have at most 1 character, but it has 2: "éé"'),
        ({"minItems": 2}, [1], "have at least 2 items, but it has 1: [1]"),
        ({"uniqueItems": True}, [1, 1], "list each item only once, but it is [1, 1]"),
        ({"pattern": r"^INV\-"}, "7", 'start with "INV-", but it is "7"'),
        ({"pattern": "^[a-z_]+$"}, "A", 'have only lowercase letters and "_", but it is "A"'),
        ({"pattern": "^[^,]*$"}, "a,", 'have no ",", but it is "a,"'),
        ({"pattern": r"^\d{4}$"}, "7", r'match the regular expression ^\d{4}$, but it is "7"'),
        ({"not": {"pattern": "[^0-9]"}}, "a", 'have only digits, but it is "a"'),
        ({"not": {"pattern": "[a-f]"}}, "a", 'not match the regular expression [a-f], but it is "a"'),
        ({"not": {"pattern": r"\.$"}}, "a.", 'not end with ".", but it is "a."'),
        ({"not": {"const": ""}}, "", 'not be "", but it is ""'),
        ({"anyOf": [{"type": "null"}, {"minimum": 3}]}, 1, "be null, or be at least 3, but it is 1"),
        ({"items": False}, [1], 'fit the schema {"items": false}, but it is [1]'),
    ],
)
def test_a_demand_is_said_with_the_value_that_broke_it(schema, value, told):
    assert Schema({"properties": {"size": schema}}).violations({"size": value}) == [f"size must {told}"]


def test_each_missing_or_unknown_field_is_named_once():
    row = {"required": ["a", "b"], "properties": {"a": {}, "b": {}}, "additionalProperties": False}
    schema = Schema({"properties": {"rows": {"items": row}}})
    assert schema.violations({"rows": [{"c": 1}]}) == [
        "rows[0].a must be given, but it is missing",
        "rows[0].b must be given, but it is missing",
        "rows[0].c must be left out, but it is 1",
    ]
    assert schema.unmet({"rows": [{"a": 1}]})[0].as_rule == "rows[].b must be given."
    assert Schema({"type": "object"}).violations("x" * 5000)[0].startswith("the value must be an object")
