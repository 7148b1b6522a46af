"""Rules in code: what they decide, what that saves, and what `check` says of them."""

import pytest
from fake_model import item_of
from project import LABEL

URGENT = {"when": {"text": {"contains": "MESSAGE 1"}}, "then": {"label": "b"}, "why": "It is first."}
WITH_AMOUNT = {**LABEL, "properties": {**LABEL["properties"], "amount": {"type": "number"}}}


def labels(project):
    return [row["label"] for row in project.rows()]


def test_rule_that_settles_the_answer_saves_the_call_and_is_recorded(project, model, database_url):
    project.triage(12, rules=[URGENT])
    model.always({"label": "a"})
    run = project.run()
    assert (run["from_rules"], run["from_model"], run["calls_saved"]) == (1, 11, 1)
    assert labels(project) == ["b"] + ["a"] * 11
    origin = project.rows(explain=True)[0]["_answered"]
    assert (origin["by"], origin["rules"]) == (
        "rules",
        {"label": {"when": URGENT["when"], "why": "It is first."}},
    )


def test_rule_tests_what_the_model_extracted_and_the_first_match_wins(project, model):
    rules = [
        {"when": {"amount": {"gt": 100}}, "then": {"label": "b"}},
        {"when": {"id": "002"}, "then": {"label": "a"}},
    ]
    project.triage(2, validation_schema=WITH_AMOUNT, rules=rules)
    model.says({"label": "a", "amount": 100}, {"label": "a", "amount": 100.5})
    assert project.run()["from_model"] == 2 and labels(project) == ["a", "b"]
    assert project.rows(explain=True)[1]["_answered"]["rules"]["label"]["was"] == "a"


def test_model_is_asked_while_an_earlier_rule_depends_on_its_answer(project, model):
    project.triage(1, rules=[{"when": {"label": "a"}, "then": {"label": "a"}}, URGENT])
    model.says({"label": "a"})
    assert project.run()["model_calls"] == 1 and labels(project) == ["a"]


def test_rules_reach_saved_rows_with_no_call_but_never_a_pin(project, model):
    project.triage(3)
    model.always({"label": "a"})
    project.run()
    project.workspace.tables.confirm("rows", ["002"])
    project.triage(3, rules=[{"when": {"label": "a"}, "then": {"label": "b"}}])
    assert project.run()["model_calls"] == 0 and labels(project) == ["b", "a", "b"]
    project.triage(3)
    assert project.run()["model_calls"] == 0 and labels(project) == ["a", "a", "a"]


def test_row_that_a_removed_rule_had_settled_goes_to_the_model(project, model):
    project.triage(2, rules=[URGENT])
    model.always({"label": "a"})
    project.run()
    project.triage(2)
    project.run()
    assert labels(project) == ["a", "a"] and item_of(model.requests[-1])["id"] == "001"


def test_rule_on_a_field_that_the_model_is_not_shown_follows_that_field(project, model):
    project.triage(
        0,
        for_each={"fields": ["text"]},
        rules=[{"when": {"plan": "gold", "label": "a"}, "then": {"label": "b"}}],
    )
    model.always({"label": "a"})
    for plan, label in (("gold", "b"), ("free", "a"), ("gold", "b")):
        project.write("inbox.csv", f"id,text,plan\n1,Hello,{plan}\n")
        project.run()
        assert labels(project) == [label]
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (
            [{"when": {"txet": "x"}, "then": {"label": "a"}}],
            'nor the answer have "txet". Did you mean "text"',
        ),
        ([{"when": {"text": "x"}, "then": {"lable": "a"}}], 'no field "lable". Did you mean "label"'),
        ([{"when": {"text": "x"}, "then": {"label": "z"}}], '"z" is no valid "label"'),
        ([{"when": {"text": {"has": "x"}}, "then": {"label": "a"}}], 'unknown operator "has"'),
        ([{"when": {"text": {"contains": " "}}, "then": {"label": "a"}}], '"contains" takes words'),
        (
            [URGENT, {"when": {**URGENT["when"], "id": "1"}, "then": {"label": "a"}}],
            "rules[1] conflicts with rules[0]",
        ),
    ],
)
def test_check_names_a_faulty_rule(project, rules, words):
    project.triage(rules=rules)
    assert words in "".join(project.workspace.check()["errors"])


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("Full REFUND, now!", "refund", True),
        ("It was refunded.", "refund", False),
        ("charged\n twice", "Charged twice", True),
        ("Die STRASSE", "straße", True),
        ("我想申请退款", "退款", True),
        ("Costs $5 (or so)", "(or so)", True),
        ("A parcel", ["refund", "parcel"], True),
        (["late", "lost parcel"], "parcel", True),
        (None, "none", False),
    ],
)
def test_contains_finds_whole_words_in_any_case(project, database_url, text, words, expected):
    project.tables(rows={})
    project.workspace.tables.upsert("rows", [{"id": 1, "text": text}])
    where = {"text": {"contains": words}}
    assert len(project.rows(where=where)) == project.workspace.tables.page("rows", where)["total"] == expected
