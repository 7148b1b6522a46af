import pytest

ROUTE = {"id": "route", "type": "routing", "source": "work", "path": "result.ok"}
ASK = {"id": "ask", "type": "human_input", "question": "Ship it?", "options": ["yes", "no"]}


def visited(run):
    return [step["id"] for step in run["steps"]]


def branching(project, output, **route):
    project.plan(
        {"id": "work", "script": f"out({output!r})"},
        {**ROUTE, "routes": {"true": "left", "1": "right", "done": "end"}, **route},
        {"id": "left", "script": "", "next_step_id": "end"},
        {"id": "right", "script": ""},
    )


@pytest.mark.parametrize(
    ("value", "after"), [(True, ["left"]), (1.0, ["right"]), ("done", []), ("other", ["left"])]
)
def test_route_follows_the_value(project, value, after):
    branching(project, {"result": {"ok": value}}, default="left")
    assert visited(project.run()) == ["work", "route", *after]


@pytest.mark.parametrize(
    ("output", "route"),
    [({"result": {}}, {}), ({"result": {}}, {"default": "left"}), ({"result": {"ok": "other"}}, {})],
)
def test_missing_or_unmatched_value_takes_no_route(project, output, route):
    branching(project, output, **route)
    run = project.run(code=1)
    assert [(step["id"], step["status"]) for step in run["steps"]] == [
        ("work", "completed"),
        ("route", "failed"),
    ]


def test_loop_hands_back_later_output_and_is_bounded(project, model):
    project.plan(
        {"id": "draft", "context_dependencies": ["work"], "max_visits": 2},
        {"id": "work", "script": "out({'result': {'ok': False}, 'why': 'too long'})"},
        {**ROUTE, "routes": {"false": "draft", "true": "end"}},
    )
    model.always("A draft")
    assert "max_visits of 2" in project.run(code=1)["error"]
    assert ["too long" in request["messages"][1]["content"] for request in model.requests] == [False, True]


def test_question_waits_and_its_answer_goes_on_with_the_plan_that_the_run_began_with(
    project, model, database_url
):
    project.plan(
        {"id": "draft"},
        ASK,
        {**ROUTE, "source": "ask", "path": "", "routes": {"yes": "work", "no": "end"}},
        {"id": "work"},
    )
    model.always("Text")
    assert project.run(code=3)["status"] == project.run(command="resume", code=3)["status"] == "waiting"
    (question,) = project.cli("inbox", "--json").json
    assert "yes, no" in project.run(question["id"], "maybe", command="answer", code=2)["error"]
    project.plan({"id": "other"})
    run = project.run(question["id"], "Yes", command="answer")
    assert (visited(run), run["model_calls"]) == (["draft", "ask", "route", "work"], 2)
    assert project.workspace.inbox() == []
    project.run(question["id"], "no", command="answer", code=2)


def test_cancelled_run_leaves_the_inbox(project):
    project.plan(ASK)
    run = project.run(code=3)
    assert project.run(run["run_id"], command="cancel")["status"] == "cancelled"
    assert project.workspace.inbox() == []
    project.run(command="resume", code=2)


def test_each_enabled_group_runs_with_its_own_values_even_after_one_fails(project, model):
    groups = [
        {"name": "east", "values": {"CITY": "{{GROUP}}"}},
        {"name": "west"},
        {"name": "off", "enabled": False},
    ]
    variables = [{"name": "CITY", "value": "Oslo"}, {"name": "MOST", "value": 1}]
    project.write("variables/variables.json", {"variables": variables, "groups": groups})
    project.plan(
        {
            "id": "work",
            "description": "{{ GROUP }}: {{CITY}}",
            "validation_schema": {"maximum": "{{MOST}}"},
            "config": {"retries": 0},
        }
    )
    model.says(6, 5)
    run = project.run("--var", "MOST=5", code=1)
    assert [(step["group"], step["status"]) for step in run["steps"]] == [
        ("east", "failed"),
        ("west", "completed"),
    ]
    assert [request["messages"][0]["content"].split("\n")[0] for request in model.requests] == [
        "east: {{GROUP}}",
        "west: Oslo",
    ]


@pytest.mark.parametrize(
    "option", [["--group", "gone"], ["--step", "gone"], ["--var", "GONE=1"], ["--var", "x"], ["--model", "x"]]
)
def test_bad_option_starts_no_run(project, model, option):
    project.run(*option, code=2)
    assert project.workspace.runs() == []


def test_last_success_is_when_the_last_whole_real_run_started(project):
    project.plan({"id": "work", "script": "out(os.environ['VAR_LAST_SUCCESS_AT'])"})
    first = project.run()
    project.run("--test")
    project.run("--step", "work")
    assert project.output(first).startswith("1970")
    assert project.output(project.run()) == first["started"]


def test_single_step_takes_its_inputs_from_the_latest_run(project):
    copy = "out(json.load(open(os.environ['INPUT_FIRST'])))"
    project.plan(
        {"id": "first", "script": "out([7])"},
        {"id": "work", "script": copy, "context_dependencies": ["first"]},
    )
    project.run()
    run = project.run("--step", "work")
    assert (visited(run), project.output(run)) == (["work"], [7])


def test_failed_run_resumes_at_the_step_that_failed(project, model):
    project.plan({"id": "draft"}, {"id": "work", "script": "raise SystemExit(1)"})
    model.always("Text")
    project.run(code=1)
    project.plan({"id": "draft"}, {"id": "work", "script": ""})
    run = project.run(command="resume")
    assert (run["model_calls"], run["error"]) == (1, None)


def test_python_api_runs_two_workspaces_from_one_process(project, model, tmp_path):
    other = type(project)(tmp_path / "other %20 ?#")
    model.always({"label": "a"})
    for one in (project, other):
        one.triage(count=2)
        run = one.workspace.run()
        assert (run.status, run.model_calls, len(one.rows())) == ("completed", 2, 2)
    other.close()


def test_grant_revoked_during_a_wait_stays_revoked(project):
    write = {"id": "work", "script": "open(os.environ['WORKSPACE_DIR'] + '/out/x', 'w')"}
    project.plan(ASK, {**write, "config": {"write_paths": ["out"]}})
    project.run(code=3)
    project.plan(ASK, write, {"id": "new", "script": "", "config": {}})
    done = project.cli("answer", "1", "yes")
    assert (done.code, "keeps its own" in done.err, (project.root / "out/x").exists()) == (1, True, False)


def test_answer_that_its_table_rejects_is_asked_again(project):
    project.tables(rows={})
    project.plan({**ASK, "options": [], "save_to": "rows"})
    project.run(code=3)
    project.run("1", "yes", command="answer", code=3)
    project.run("1", '{"id": 1}', command="answer")
    assert project.rows() == [{"id": 1}]


def test_script_in_a_loop_cannot_pass_on_its_own_last_output(project):
    script = "'INPUT_WORK' in os.environ or out(1)"
    project.plan(
        {
            "id": "work",
            "script": script,
            "context_dependencies": ["work"],
            "context_output": "output.json",
            "next_step_id": "work",
        }
    )
    assert "did not write" in project.run(code=1)["error"]
