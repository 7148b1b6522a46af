"""`score`: the real step on confirmed rows, with their answers hidden and nothing saved."""

import json

import pytest
from fake_model import Raw, call, item_of, results
from orders import Orders, truth, usual
from project import LABEL

from hardwon import InputError
from hardwon.scoring.matching import agrees
from hardwon.text.json_schema import Schema

PRECEDENTS = {"table": "rows", "match": "text", "answer": "label"}


def confirm(project, *pairs):
    rows = [
        {"id": str(number), "text": text, "label": label} for number, (text, label) in enumerate(pairs, 1)
    ]
    project.workspace.tables.upsert("rows", rows, confirm=True)


def test_score_counts_right_rows_and_fields_and_saves_nothing(database_url, project, model):
    orders = Orders(project, model)
    items = orders.reviewed(20)
    version, last = project.workspace.version(), project.workspace.show("last")
    told = project.run(command="score")
    (current,) = told["candidates"]
    missed = [item["id"] for item in items if usual(item) != truth(item)]
    assert (told["step"], told["rows"], current["name"]) == ("work", 20, "current")
    assert (current["right"], current["of"], current["model_calls"]) == (20 - len(missed), 20, 20)
    assert [miss["key"] for miss in current["missed"]] == missed
    assert current["low"] < current["accuracy"] < current["high"]
    urgent = sum(item["plan"] == "enterprise" for item in items)
    assert current["fields"]["priority"] == 1 - urgent / 20
    assert {"field": "priority", "confirmed": "urgent", "answered": "normal", "rows": urgent} in current[
        "confusions"
    ]
    assert all(item_of(request).keys() == {"id", "plan", "amount", "text"} for request in model.requests)
    assert (project.workspace.version(), project.workspace.runs()) == (version, [last])


def test_candidates_are_compared_and_an_unchanged_one_costs_nothing(project, model, tmp_path):
    orders = Orders(project, model)
    items = orders.reviewed(24)
    wrong = [item["id"] for item in items if usual(item) != truth(item)]

    def reply(request):
        item = item_of(request)
        if request["model"] == "sloppy" and item["id"] == next(
            one["id"] for one in items if one["id"] not in wrong
        ):
            return {"queue": "manager", "priority": "urgent"}
        return truth(item) if "House rules" in request["messages"][0]["content"] else usual(item)

    model.always(reply)
    (better := tmp_path / "better.md").write_text("House rules apply.")
    asked = ("--model", "compat:sloppy", "--description", better)
    _, sloppy, described = project.run(*asked, command="score")["candidates"]
    assert (sloppy["fixed"], len(sloppy["broke"]), sloppy["within_chance"]) == ([], 1, True)
    assert (described["fixed"], described["broke"], described["within_chance"]) == (wrong, [], False)
    assert len(model.requests) == 72
    again = project.cli("score", *asked, "--min", 0.9)
    assert (again.code, len(model.requests)) == (1, 72) and "That is beyond chance" in again.out
    assert project.cli("score", "--min", 0.3).code == 0
    change = project.workspace.plan.change_step("work", {"description": "House rules apply."}, reason="Mine")[
        "change"
    ]
    now, before = project.workspace.score(before=change)["candidates"]
    assert (now["accuracy"], before["broke"], len(model.requests)) == (1, wrong, 72)


def test_own_answer_and_its_repeats_are_hidden_from_examples_and_the_student(project, model):
    project.triage(0, precedents=PRECEDENTS)
    confirm(project, ("My card is lost", "b"), ("my  CARD is lost", "b"), ("What are the fees?", "a"))
    model.always({"label": "a"})
    (current,) = project.workspace.score()["candidates"]
    assert (current["right"], current["model_calls"]) == (1, 3)
    for request in model.requests[:2]:
        assert [turn["content"] for turn in request["messages"] if turn["role"] == "assistant"] == [
            '{"label": "a"}'
        ]


def test_tools_cannot_read_the_answer_and_their_writes_are_dropped(project, model):
    project.triage(0, config={})
    confirm(project, ("One", "b"), ("one", "b"), ("Two", "a"))
    turns = [
        call("db_query", table="rows"),
        call("read_file", path="db/rows.json"),
        call("db_upsert", table="rows", rows=[{"id": "9"}]),
    ]
    model.always(lambda request: [*turns, {"label": "a"}][len(results(request))])
    project.cli("score")
    rows, file, _ = results(model.requests[3])
    assert [row["id"] for row in json.loads(rows)] == ["3"] and file.startswith("Refused")
    assert len(project.rows()) == 3


def test_failing_model_leaves_errors_and_what_was_paid_for_is_kept(project, model):
    project.triage(0, config={"tools": [], "retries": 0})
    confirm(project, *((f"Message {number}", "a") for number in range(4)))
    model.says(
        {"label": "a"},
        Raw({"error": {"message": "Bad request"}}, 400),
        Raw({"error": {"message": "Bad request"}}, 400),
        {"label": "z"},
        {"label": "a"},
    )
    (first,) = project.workspace.score()["candidates"]
    assert (first["right"], first["of"], first["errors"]) == (2, 3, 1) and "Bad request" in first["error"]
    model.always({"label": "a"})
    (second,) = project.workspace.score()["candidates"]
    assert (second["right"], second["of"], second["model_calls"]) == (3, 4, 1)


def test_spent_budget_stops_all_candidates_cleanly(project, model):
    project.triage(0)
    project.write("workflow.json", {"limits": {"tokens": 600}})
    confirm(project, *((f"Message {number}", "a") for number in range(12)))
    model.always({"label": "a"})
    told = project.run("--model", "compat:other", command="score", code=1)
    first, second = told["candidates"]
    assert (
        "token limit of 600" in told["stopped"]
        and 0 < first["of"] == first["right"] == len(model.requests) < 12
    )
    assert (second["of"], second["accuracy"], second["errors"]) == (0, None, 12)


def test_rows_that_look_mislabelled_are_pointed_out_and_left_alone(project, model):
    project.triage(0, precedents=PRECEDENTS)
    lost = [(f"I lost my card {where}", "a") for where in ("today", "at work", "abroad", "again")]
    confirm(
        project,
        *lost,
        ("I lost my card at home", "b"),
        ("What are the fees?", "b"),
        ("what are the fees?", "a"),
    )
    model.always({"label": "a"})
    assert [one["key"] for one in project.workspace.score()["suspects"]] == ["5", "6", "7"]
    assert project.rows()[4]["label"] == "b"


def test_limit_takes_the_same_random_rows_and_unfit_rows_are_named(project, model):
    project.triage(0, validation_schema={"properties": {"label": {"enum": ["a", "retired"]}}})
    confirm(project, *((f"Message {number}", "a") for number in range(9)), ("Old", "retired"))
    project.triage(0)
    model.always({"label": "a"})
    told = project.workspace.score(limit=4)
    assert told["rows"] == 4 and 'no longer answer label "retired"' in told["notices"][0]
    assert project.workspace.score(limit=6)["candidates"][0]["model_calls"] == 2


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({}, "has no confirmed rows"),
        ({"validation_schema": {"type": "array", "items": LABEL}}, "No step can have confirmed rows"),
        ({"config": {"tools": ["shell"], "network": True}}, "withholds its network"),
    ],
)
def test_step_that_cannot_be_scored_says_why(project, model, step, words):
    project.triage(0, **step)
    with pytest.raises(InputError, match=words):
        project.workspace.score()
    assert not model.requests


@pytest.mark.parametrize(
    ("part", "confirmed", "answered", "expected"),
    [
        ({"type": "number"}, "12.50", 12.5, True),
        ({"type": "number"}, 12.5, 12.51, False),
        ({"type": "string"}, "007", "7", False),
        ({"type": "string"}, "2026-03-04", "4 March 2026", True),
        ({"type": "string"}, "2026-03-04", "2026-04-03", False),
        ({"type": "string"}, "2026-03-04T10:00:00+01:00", "2026-03-04T09:00:00Z", True),
        ({"type": "array"}, ["a", "B"], ["b", "a"], True),
        ({"type": "array"}, ["a", "a"], ["a"], False),
        ({"enum": ["a", "A"]}, "a", "A", False),
        ({"type": "string"}, "Acme, Inc.", "ACME Inc", True),
        ({"type": "string"}, "Acme Inc", "Acme Ltd", False),
        (
            {"type": "string"},
            "The customer wants the broken wheel replaced",
            "Customer wants a broken wheel replaced soon",
            True,
        ),
        (
            {"type": "string"},
            "The customer wants the broken wheel replaced",
            "The customer wants the broken wheel not replaced",
            False,
        ),
        (
            {"type": "string"},
            "Refund of 20 euros for the late parcel",
            "Refund of 200 euros for the late parcel",
            False,
        ),
        ({"type": ["string", "null"]}, "", None, True),
    ],
)
def test_each_kind_of_value_is_compared_in_its_own_way(part, confirmed, answered, expected):
    assert agrees(Schema({"properties": {"x": part}}), part, confirmed, answered) == expected
