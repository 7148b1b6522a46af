import threading

import pytest
from fake_model import Raw, call, item_of
from project import LABEL

from hardwon.ledger.change import OWNER
from hardwon.ledger.rows import scan


@pytest.fixture(autouse=True)
def labels_everything(model):
    model.always({"label": "a"})


def test_rows_are_items_plus_answers_and_a_rerun_costs_only_what_is_new(project, model, database_url):
    project.triage()
    first = project.run()
    assert (
        project.rows()
        == project.output(first)
        == [{"id": f"00{n}", "text": f"message {n}", "label": "a"} for n in (1, 2, 3)]
    )
    again = project.run()
    assert (again["model_calls"], again["calls_saved"], again["skipped"], project.output(again)) == (
        0,
        3,
        3,
        [],
    )
    project.write(
        "inbox.csv", "\ufeffInbox\r\n\r\nID; Text\r\n001;message 1\r\n;\r\n002;changed\r\n004;new\r\n"
    )
    project.run()
    assert [item_of(request)["id"] for request in model.requests[3:]] == ["002", "004"]


def test_item_is_data_in_the_user_turn_and_is_never_expanded(project, model):
    project.triage()
    project.write("inbox.csv", "id,text\n1,{{GROUP}} {% raw %}\n")
    project.run()
    system, user = model.requests[0]["messages"]
    assert ("GROUP" in system["content"], user["content"]) == (
        False,
        '{"id": "1", "text": "{{GROUP}} {% raw %}"}',
    )


def test_edited_description_spends_nothing_until_redo(project):
    project.triage()
    project.run()
    project.triage(description="Newer, in run {{RUN_ID}}.")
    run = project.run()
    assert (run["model_calls"], run["steps"][0]["outdated"]) == (0, 3)
    assert "3 saved rows were answered under older instructions" in run["steps"][0]["notices"][0]
    assert project.run("--redo")["model_calls"] == 3
    assert project.run()["steps"][0]["outdated"] == 0


def test_only_a_variable_that_the_step_uses_makes_items_new(project):
    project.write(
        "variables/variables.json",
        {"variables": [{"name": "USED", "value": "1"}, {"name": "OTHER", "value": "1"}]},
    )
    project.triage(description="For {{USED}}.")
    project.run()
    assert [project.run("--var", given)["model_calls"] for given in ("OTHER=2", "USED=2")] == [0, 3]


def test_saved_answer_that_no_longer_fits_is_answered_again_unless_the_owner_fixed_it(project, model):
    project.triage()
    model.says({"label": "b"})
    project.run()
    project.workspace.tables.upsert("rows", [{"id": "002", "label": "b"}])
    project.triage(validation_schema={**LABEL, "properties": {"label": {"enum": ["b"]}}})
    model.always({"label": "b"})
    project.run()
    assert [item_of(request)["id"] for request in model.requests[3:]] == ["003"]


def test_field_that_the_model_is_not_shown_is_saved_and_kept_current_for_free(project, model):
    project.triage(for_each={"fields": ["text"], "where": {"age": {"gte": 10}}})
    project.write("inbox.csv", "id,text,age\n1,hello,10\n2,young,9\n")
    project.run()
    project.write("inbox.csv", "id,text,age\n1,hello,11\n")
    assert project.run()["model_calls"] == 0
    assert [item_of(request) for request in model.requests] == [{"text": "hello"}]
    assert project.rows() == [{"id": "1", "text": "hello", "age": "11", "label": "a"}]


def test_answer_wins_a_clash_but_cannot_take_another_items_row(project, model):
    project.triage(count=2)
    model.says({"label": "a"}, {"label": "b", "text": "tidied", "id": "001"})
    project.run()
    assert project.rows() == [
        {"id": "001", "text": "message 1", "label": "a"},
        {"id": "002", "text": "tidied", "label": "b"},
    ]


def test_list_answer_gives_a_row_each_and_an_empty_one_is_remembered(project, model):
    project.triage(count=2, table={"key": ["id", "tag"]}, validation_schema={"type": "array"})
    model.says([{"tag": "x"}, {"tag": "y"}], [])
    project.run()
    assert [(row["id"], row["tag"]) for row in project.rows()] == [("001", "x"), ("001", "y")]
    assert project.run()["model_calls"] == 0


def test_table_can_be_its_own_source_without_undoing_an_edit_made_meanwhile(project, model):
    project.triage(for_each={"source": "db/rows.json"})
    project.workspace.tables.upsert("rows", [{"id": 1, "text": "old"}])

    def edit(_):
        project.workspace.tables.upsert("rows", [{"id": 1, "text": "mine"}])
        return {"label": "a"}

    model.says(edit)
    project.run()
    assert project.rows() == [{"id": 1, "text": "mine", "label": "a"}]
    assert [project.run()["model_calls"] for _ in range(2)] == [1, 0]


def test_planning_step_feeds_a_to_do_list(project, model):
    project.plan(
        {"id": "plan", "validation_schema": {"type": "object"}},
        {"id": "work", "for_each": {"source": "plan"}},
    )
    model.says({"tasks": ["wash", "dry"]}, "Washed", "Dried")
    assert project.output(project.run()) == [
        {"value": "wash", "answer": "Washed"},
        {"value": "dry", "answer": "Dried"},
    ]


def test_bad_item_does_not_stop_the_rest_and_resume_tries_only_it(project, model):
    project.triage()
    model.always(lambda request: {"label": "wrong" if item_of(request)["id"] == "002" else "a"})
    run = project.run(code=1)
    assert "1 of 3 items failed: 002" in run["error"]
    assert [row["id"] for row in project.rows()] == ["001", "003"]
    model.always({"label": "b"})
    run = project.run(command="resume")
    assert ([row["label"] for row in project.output(run)], run["model_calls"]) == (["a", "b", "a"], 6)


def test_model_that_never_gives_a_valid_answer_saves_nothing(project, model):
    project.triage()
    model.always("No idea")
    assert (project.run(code=1)["failed"], project.rows()) == (3, [])


@pytest.mark.parametrize(("status", "calls"), [(401, 1), (503, 5)])
def test_broken_server_is_not_tried_for_every_item(project, model, status, calls):
    project.triage(count=50)
    model.always(Raw({"error": {"message": "Not today"}}, status, {"Retry-After": "0"}))
    run = project.run(code=1)
    assert (run["model_calls"], "Not today" in run["error"]) == (calls, True)


def test_duplicate_and_missing_keys_are_reported_with_their_lines_before_any_call(project, model):
    project.triage()
    project.write("inbox.csv", "id,text\n1,a\n1,b\n,c\n")
    error = project.run(code=2)["error"]
    assert "inbox.csv, line 3: duplicate key" in error and "line 4" in error and not model.requests


def test_lanes_run_side_by_side_up_to_the_concurrency(project, model):
    project.triage(count=8, for_each={"concurrency": 4})
    together = threading.Barrier(4, timeout=60)
    model.always(lambda _: {"label": "ab"[together.wait() % 2]})
    assert [row["id"] for row in project.output(project.run())] == [f"00{n}" for n in range(1, 9)]


def test_only_items_that_pass_commit_their_tool_writes(project, model):
    project.triage(count=2, config={"retries": 0})
    project.tables(rows={}, extra={})
    write = [call("db_upsert", table="extra", rows=[{"id": n}]) for n in (1, 2)]
    model.says(write[0], "Not JSON", write[1], {"label": "a"})
    project.run(code=1)
    assert project.rows("extra") == [{"id": 2}]


def test_test_run_sends_three_items_saved_or_not_and_commits_nothing(project, model):
    project.triage(count=5)
    project.run()
    model.always({"label": "b"})
    log = project.workspace.log()
    run = project.run("--test")
    assert (run["model_calls"], [row["label"] for row in project.output(run)]) == (3, ["b"] * 3)
    assert ({row["label"] for row in project.rows()}, project.workspace.log()) == ({"a"}, log)


def test_rows_saved_by_a_failed_run_reach_the_next_step_in_the_next_run(project, model):
    project.triage()
    work = {"id": "work", "for_each": {"source": "inbox.csv"}, "validation_schema": LABEL, "save_to": "rows"}
    pass_on = "out([row['id'] for row in json.load(open(os.environ['INPUT_WORK']))])"
    project.plan(
        {**work, "config": {"retries": 0}},
        {"id": "next", "script": pass_on, "context_dependencies": ["work"]},
    )
    model.says({"label": "a"}, "Not JSON")
    project.run(code=1)
    assert [project.output(project.run(), "next") for _ in range(2)] == [["001", "002", "003"], []]


@pytest.mark.parametrize("status", [400, 500])
def test_items_that_always_fail_do_not_block_new_ones(project, model, status):
    project.triage(count=5)
    refusal = Raw({"error": {"message": "Filtered"}}, status)
    model.always(lambda request: refusal if item_of(request)["id"] < "006" else {"label": "a"})
    project.run(code=1)
    project.triage(count=7)
    project.run(code=1)
    assert [row["id"] for row in project.rows()] == ["006", "007"]


def test_new_answer_retires_the_rows_of_the_old_one_unless_pinned(project, model):
    project.triage(count=1, table={"key": ["id", "tag"]}, validation_schema={"type": "array"})
    model.says([{"tag": "x"}, {"tag": "y"}], [{"tag": "z"}])
    project.run()
    project.workspace.tables.confirm("rows", [["001", "y"]])
    project.run("--redo")
    assert [row["tag"] for row in project.rows()] == ["y", "z"]


def test_item_that_its_table_rejects_costs_no_call(project, model):
    project.triage(table={"row_schema": {"properties": {"size": {"type": "number"}}}})
    project.write("inbox.csv", "id,size\n1,n/a\n2,5\n")
    assert "does not fit the row_schema" in project.run(code=1)["error"]
    assert (len(model.requests), project.rows()) == (1, [{"id": "2", "size": 5, "label": "a"}])


def test_mistyped_filter_field_is_an_error(project):
    project.triage(for_each={"where": {"txet": "x"}})
    assert 'Did you mean "text"' in project.run(code=2)["error"]


def test_output_with_several_lists_is_not_guessed_at(project, model):
    project.plan(
        {"id": "plan", "validation_schema": {"type": "object"}},
        {"id": "work", "for_each": {"source": "plan"}},
    )
    model.says({"tasks": [1], "risks": [2]})
    assert "several lists (tasks, risks)" in project.run(code=1)["error"]


def test_item_whose_row_is_gone_is_answered_again(project, model, database_url):
    project.triage(count=3)
    project.run()
    with project.workspace._ledger.change(OWNER, "Removed") as change:
        key, row = list(scan(change.connection, "rows"))[1]
        change.put_rows("rows", [(key, row, None)])
    assert (project.run()["model_calls"], len(project.rows())) == (1, 3)


def test_item_that_shows_the_model_nothing_is_pointed_out(project):
    project.triage(for_each={"source": "inbox.json", "fields": ["text"]})
    project.write("inbox.json", [{"id": 1, "text": "Hello"}, {"id": 2, "txet": "Hello"}])
    assert project.run()["steps"][0]["notices"] == ["These items have no field that the model is shown: 2."]
