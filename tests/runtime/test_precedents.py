"""With the real embedder."""

import json

import numpy as np
import pytest
from fake_model import item_of
from project import LABEL

from hardwon.runtime.backtest import Lookup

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


def test_close_item_is_answered_from_precedents_and_a_strange_one_by_the_model(project, model, taught):
    taught("My parcel still has not come", "What is the boiling point of nitrogen?")
    run = project.run()
    label, how = answered(project, "0")
    assert (label, how["by"], how["precedents"][0]) == ("b", "precedents", "b0")
    assert answered(project, "1")[1]["by"] == "model"
    assert (run["model_calls"], run["from_precedents"], run["calls_saved"]) == (1, 1, 1)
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
    assert project.run()["model_calls"] == 1


def test_reuse_validates_the_answer_fields_alone(project, taught):
    taught("Where is my parcel?", validation_schema={**LABEL, "required": ["label", "reason"]})
    assert [project.run()["model_calls"] for _ in range(2)] == [0, 0]


def test_precedent_whose_answer_left_the_schema_is_not_used(project, taught):
    taught("Where is my parcel?", validation_schema={**LABEL, "properties": {"label": {"enum": ["a"]}}})
    run = project.run()
    assert (run["model_calls"], "5 confirmed rows are not used" in run["steps"][0]["notices"][0]) == (1, True)


def test_test_run_goes_to_the_model_even_where_precedents_would_do(project, taught):
    taught("Where is my parcel?")
    assert project.run("--test")["model_calls"] == 1


def test_backtest_trusts_answers_that_follow_meaning_and_not_those_that_do_not():
    chance = np.random.default_rng(0)
    centres, kinds = chance.normal(size=(4, 64)), np.arange(200) % 4
    vectors = (centres[kinds] + chance.normal(size=(200, 64))).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    def share_trusted(answers):
        lookup = Lookup(vectors[:100], answers)
        return np.mean([lookup.judge(vector).confidence >= 0.7 for vector in vectors[100:]])

    assert share_trusted(kinds[:100]) > 0.85
    assert share_trusted(chance.permutation(kinds[:100])) == 0
