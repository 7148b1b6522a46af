"""What `run --estimate` foretells, beside what the run then takes."""

import pytest

from hardwon.models.client import estimate_usd

PRICED = "openai:gpt-4o-mini"


def test_estimate_calls_nothing_and_leaves_out_saved_and_ruled_items(project, model):
    project.triage(3)
    model.always({"label": "a"})
    project.run()
    project.triage(10, rules=[{"when": {"id": "010"}, "then": {"label": "b"}}])
    model.requests.clear()
    need = project.workspace.estimate()
    assert (need["items"], need["model_calls"], need["usd"]) == (7, 6, 0)
    assert not model.requests and len(project.workspace.runs()) == 1
    assert project.workspace.estimate(redo=True)["model_calls"] == 9
    assert project.run()["model_calls"] == 6
    after = project.workspace.estimate()
    assert [after[name] for name in ("items", "model_calls", "tokens", "usd")] == [0, 0, 0, 0]


def test_tokens_come_from_the_briefing_and_are_priced(project, model):
    project.triage(500, description="Label it. " * 300)
    need = project.workspace.estimate(model=PRICED)
    sent = sum(len(one["content"]) for one in project.workspace.prompt("work")["messages"]) / 3
    assert need["model_calls"] == 500
    assert need["tokens"] == pytest.approx(500 * (sent + 100), rel=0.01)
    assert need["usd"] == pytest.approx(500 * estimate_usd(PRICED, round(sent), 100), rel=0.01)


def test_repairs_of_the_last_run_are_expected_again(project, model):
    project.triage(1)
    model.says({"label": "neither"}, {"label": "a"})
    project.run()
    project.triage(6)
    assert project.workspace.estimate()["model_calls"] == 10


def test_items_that_repeat_a_confirmed_row_cost_nothing(project, model):
    precedents = {"table": "rows", "match": ["text"], "answer": ["label"]}
    project.triage(2, for_each={"fields": ["text"]}, precedents=precedents)
    project.write("inbox.csv", "id,text\n001,Where is my card?\n002,Something else\n")
    confirmed = {"id": "900", "text": "Where is my card?", "label": "b"}
    project.workspace.tables.upsert("rows", [confirmed], confirm=True)
    model.always({"label": "a"})
    assert project.workspace.estimate()["model_calls"] == project.run()["from_model"] == 1
