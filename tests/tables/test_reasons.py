"""A correction can have a reason, which stays with its row."""

import pytest


@pytest.fixture
def answered(project, model):
    project.triage(
        3,
        for_each={"fields": ["text"]},
        precedents={"table": "rows", "match": "text", "answer": "label", "reuse": False},
    )
    model.always({"label": "a"})
    project.run()
    return project


def reasons(project):
    return [row.get("_reason") for row in project.rows(explain=True)]


def test_reason_comes_from_a_column_or_for_the_corrected_rows_from_the_command(answered):
    sheet = answered.write("review.csv", "ID,Label,_Reason\n001,b,  It is   urgent \n002,b,\n003,a,\n")
    answered.cli("db", "upsert", "rows", sheet, "--confirm", "--reason", "House style")
    assert reasons(answered) == ["It is urgent", "House style", None]
    assert all(row.keys() == {"id", "text", "label"} for row in answered.rows())


def test_reason_is_shown_with_its_example_and_survives_a_run(answered, model):
    assert answered.cli("db", "correct", "rows", "001", "label=B", "--reason", 'Say "b"\n# always').code == 0
    answered.write("inbox.csv", "id,text\n001,message one\n004,message 4\n")
    answered.run()
    example = model.requests[-1]["messages"][1]["content"]
    assert example.startswith("""The owner's reason for the answer to this one: "Say \\"b\\" # always"\n{""")
    assert reasons(answered)[0] == 'Say "b" # always' and answered.rows()[0]["label"] == "b"


def test_reason_goes_with_an_undo_a_release_or_another_answer(answered):
    tables = answered.workspace.tables
    changes = [
        tables.correct_row("rows", key, {"label": "b"}, reason="Why")["change"]
        for key in ("001", "002", "003")
    ]
    answered.workspace.undo(changes[0])
    tables.release("rows", ["002"])
    tables.upsert("rows", [{"id": "003", "label": "a"}])
    assert reasons(answered) == [None] * 3


def test_correction_is_held_to_the_choices(answered):
    done = answered.cli("db", "correct", "rows", "001", "label=z")
    assert done.code == 2 and '"label" takes a, b' in done.err
