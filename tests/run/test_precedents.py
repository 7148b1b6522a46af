"""Examples, and items that repeat a confirmed row. With the real embedder."""

import json

import pytest
from fake_model import item_of
from project import LABEL

PRECEDENTS = {"table": "rows", "match": "text", "answer": ["label"]}
CONFIRMED = {
    "a": [
        "I forgot my password",
        "I need to reset my password",
        "My password is not working",
        "I cannot remember my login password",
        "How do I get a new password?",
    ],
    "b": [
        "My parcel has not arrived",
        "Where is my parcel?",
        "The parcel is late",
        "I am still waiting for my package",
        "When will my package be delivered?",
    ],
}


@pytest.fixture
def taught(project, model):
    def prepare(*texts, confirm=True, **step):
        project.triage(for_each={"fields": ["text"]}, **{"precedents": PRECEDENTS, **step})
        rows = [
            {"id": f"{label}{n}", "text": text, "label": label}
            for label, some in CONFIRMED.items()
            for n, text in enumerate(some)
        ]
        project.workspace.tables.upsert("rows", rows, confirm=confirm)
        project.write("inbox.csv", "id,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(texts)))

    model.always({"label": "a"})
    return prepare


def answered(project, key):
    (row,) = project.rows(where={"id": key}, explain=True)
    return row["label"], row["_answered"]


def test_a_few_confirmed_rows_are_too_little_to_go_by(project, model, taught):
    taught("My parcel still has not come", "What is the boiling point of nitrogen?")
    run = project.run()
    assert (run["model_calls"], run["from_precedents"], run["steps"][0]["student"]["on"]) == (2, 0, False)
    assert "needs at least 229 more answers" in run["steps"][0]["notices"][-1]
    assert project.run()["skipped"] == 2


def test_answer_that_goes_against_its_precedents_is_reviewed_first(project, taught):
    taught(
        "I have lost my password", "My parcel still has not come", precedents={**PRECEDENTS, "reuse": False}
    )
    project.run()
    against, along = project.workspace.tables.page("rows", unconfirmed=True)["rows"]
    assert (against["data"]["id"], along["data"]["id"]) == ("1", "0")
    assert against["certainty"] < 0.5 < along["certainty"] and 'suggest label "b"' in against["why"]


def test_without_reuse_the_nearest_go_to_the_model_as_earlier_turns(project, model, taught):
    taught("My parcel still has not come", precedents={**PRECEDENTS, "reuse": False, "count": 2})
    shown = project.workspace.prompt("work")["messages"]
    project.run()
    turns = model.requests[0]["messages"]
    assert [turn["role"] for turn in turns] == ["system", "user", "assistant", "user", "assistant", "user"]
    assert [json.loads(turn["content"]) for turn in turns[3:5]] == [
        {"text": "My parcel has not arrived"},
        {"label": "b"},
    ]
    assert shown == turns


def test_seeded_rows_and_the_models_own_answers_are_never_precedents(project, model, taught):
    taught("Where is my parcel?", confirm=False)
    project.run()
    project.write("inbox.csv", "id,text\nnew,Where is my parcel?\n")
    project.run()
    assert [len(request["messages"]) for request in model.requests] == [2, 2]


def test_one_correction_answers_the_same_message_next_time(project, model, taught):
    taught("Where is my parcel?", confirm=False)
    project.run()
    project.workspace.tables.upsert("rows", [{"id": "0", "label": "b"}])
    project.write("inbox.csv", "id,text\nsame,where is my  PARCEL?\nother,I forgot my password\n")
    assert project.run()["model_calls"] == 1
    assert (answered(project, "same")[0], item_of(model.requests[-1])) == (
        "b",
        {"text": "I forgot my password"},
    )


def test_precedents_that_disagree_leave_it_to_the_model(project, taught):
    taught("Where is my parcel?")
    project.workspace.tables.upsert(
        "rows", [{"id": "x", "text": "Where is my parcel?", "label": "a"}], confirm=True
    )
    run = project.run()
    assert run["model_calls"] == 1
    assert any("contradict each other" in one and "b1 and x" in one for one in run["steps"][0]["notices"])


def test_no_answer_is_reused_that_lacks_a_required_field(project, model, taught):
    taught("Where is my parcel?", validation_schema={**LABEL, "required": ["label", "reason"]})
    model.always({"label": "b", "reason": "It is late."})
    assert project.run()["model_calls"] == 1
    assert project.rows(where={"id": "0"})[0]["reason"] == "It is late."


def test_precedent_whose_answer_left_the_schema_is_not_used(project, taught):
    taught("Where is my parcel?")
    project.write("planning/plan.json", project.read("planning/plan.json").replace('["a", "b"]', '["a"]'))
    run = project.run()
    assert (run["model_calls"], "5 confirmed rows are not used" in run["steps"][0]["notices"][0]) == (1, True)


def test_test_run_goes_to_the_model_even_where_precedents_would_do(project, taught):
    taught("Where is my parcel?")
    assert project.run("--test")["model_calls"] == 1
