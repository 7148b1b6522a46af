import json
import os
import threading

import pytest
from fake_model import Message, Raw, call, calls, results
from project import LABEL


def sent(request):
    return "\n".join(message["content"] or "" for message in request["messages"])


def test_answer_is_the_output_and_reaches_the_next_step(project, model):
    project.plan(
        {"id": "draft"}, {"id": "work", "context_dependencies": ["draft"], "validation_schema": LABEL}
    )
    model.says("A draft with ``` and {{BRACES}}", 'Here:\n```json\n{"label": "a"}\n```')
    run = project.run()
    assert (project.folder(run, "draft") / "output.md").read_text() == "A draft with ``` and {{BRACES}}"
    assert "````\nA draft with ``` and {{BRACES}}\n````" in model.requests[1]["messages"][1]["content"]
    assert project.output(run) == {"label": "a"}
    assert (run["status"], run["model_calls"], run["tokens"]) == ("completed", 2, 220)


def test_a_path_from_the_top_of_one_of_the_read_paths_is_found_there(project, model):
    files = {
        "a/src/x.py": "X",
        "a/src/.env": "hidden",
        "a/both.txt": "A",
        "b/both.txt": "B",
        "c/y.txt": "hidden",
    }
    for name, text in files.items():
        project.write(name, text)
    project.plan({"id": "work", "config": {"read_paths": ["a", "b"]}})
    reads = [("read_file", {"path": one}) for one in ("src/x.py", "src/.env", "both.txt", "../c/y.txt")]
    model.says(calls(("list_files", {"path": "src"}), *reads), "Done")
    project.run()
    listed, found, secret, twice, outside = results(model.requests[-1])
    assert (listed, found) == ("a/src/x.py (1 bytes)", "[This is a/src/x.py.]\nX")
    assert secret.startswith("Refused") and outside.startswith("Refused") and "no such file" in twice


def test_phases_are_turns_of_one_conversation(project, model):
    phases = [{"id": "think", "message": "Think."}, {"id": "decide", "message": "Decide."}]
    project.plan({"id": "work", "items": phases, "validation_schema": LABEL, "config": {"tools": []}})
    model.says("Thoughts", {"label": "b"})
    project.run()
    assert [message["content"] for message in model.requests[1]["messages"][1:]] == [
        "Think.",
        "Thoughts",
        "Decide.",
    ]
    assert ["response_format" in request for request in model.requests] == [False, True]


def test_prose_and_cut_off_json_are_shown_to_the_model_for_repair(project, model):
    project.plan({"id": "work", "validation_schema": LABEL})
    model.says("It is a, I think.", Message({"content": '{"lab'}, "length"), {"label": "a"})
    assert project.output(project.run()) == {"label": "a"}
    assert "not valid JSON" in model.requests[1]["messages"][-1]["content"]
    assert "cut off" in model.requests[2]["messages"][-1]["content"]


def test_failed_step_leaves_stores_unchanged_and_every_attempt_logged(project, model):
    project.tables(rows={})
    project.plan({"id": "work", "validation_schema": LABEL})
    model.says(call("db_upsert", table="rows", rows=[{"id": 1}]))
    model.always({"label": "wrong"})
    run = project.run(code=1)
    logs = [json.loads(path.read_text()) for path in sorted((project.folder(run) / "logs").iterdir())]
    assert (run["status"], project.rows()) == ("failed", [])
    assert [(log["attempt"], len(log["calls"]), '"wrong"' in log["verdict"]) for log in logs] == [
        (1, 2, True),
        (2, 1, True),
        (3, 1, True),
    ]
    assert logs[0]["calls"][0] == {"input_tokens": 100, "output_tokens": 10, "usd": 0}


def test_next_run_is_told_the_last_verdict_until_the_step_passes(project, model):
    project.plan({"id": "work", "validation_schema": LABEL})
    model.always({"label": "wrong"})
    first, _ = project.run(code=1), project.run(code=1)
    assert "label must be one of" in sent(model.requests[3])
    project.run(first["run_id"], command="resume", code=1)
    assert len(list((project.folder(first) / "logs").iterdir())) == 6
    model.always({"label": "a"})
    project.run()
    project.run()
    assert "wrong" not in sent(model.requests[-1])


def test_row_that_the_table_rejects_is_repaired(project, model):
    project.tables(rows={})
    project.plan({"id": "work", "save_to": "db/rows.json"})
    model.says([{"name": "no key"}], [{"id": 1}])
    project.run()
    assert 'the key "id" is missing' in model.requests[1]["messages"][-1]["content"]
    assert project.rows() == json.loads(project.read("db/rows.json")) == [{"id": 1}]


def test_turn_that_offers_tools_carries_no_response_format(project, model):
    project.plan({"id": "work", "validation_schema": LABEL})
    model.says({"label": "a"})
    project.run()
    assert model.requests[0]["tools"] and "response_format" not in model.requests[0]


def test_endless_search_is_stopped_by_default_and_unknown_usage_is_not_zero(project, model):
    model.usage = None
    model.always(lambda request: call("read_file", path=f"missing-{len(request['messages'])}.md"))
    run = project.run(code=1)
    assert (run["model_calls"], run["tokens"], run["usd"]) == (30, None, 0)
    assert "limit of 30 turns" in run["error"]
    assert "unknown  $0" in project.cli("show", run["run_id"]).out


def test_repeated_call_is_warned_then_stopped(project, model):
    model.always(call("list_files", path=""))
    run = project.run(code=1)
    assert ["Warning" in text for text in results(model.requests[-1])] == [False, False, True, True]
    assert "Stopped a loop" in run["error"]


def test_many_different_upserts_in_one_turn_all_run_and_commit_together(project, model):
    project.tables(rows={})
    model.says(calls(*(("db_upsert", {"table": "rows", "rows": [{"id": n}]}) for n in range(18))), "Done")
    project.run()
    assert len(project.rows()) == 18
    assert [entry["rows"] for entry in project.workspace.log("rows")] == [{"rows": 18}]


def test_providers_message_is_shown_when_a_200_holds_an_error(project, model):
    model.always(Raw({"error": {"message": "Upstream is out of capacity"}}, headers={"Retry-After": "0"}))
    assert "Upstream is out of capacity" in project.run(code=1)["error"]
    assert len(model.requests) <= 5


def test_rate_limit_is_waited_out(project, model):
    model.says(Raw({"error": {"message": "Slow down"}}, 429, {"Retry-After": "0"}), "Done")
    assert project.run()["model_calls"] == 1


def test_token_limit_stops_a_run_that_resumes_once_it_is_raised(project, model):
    project.triage(count=10)
    project.write("workflow.json", {"limits": {"tokens": 600}})
    model.always({"label": "a"})
    run = project.run(code=1)
    assert 0 < run["tokens"] <= 600 and "limits.tokens" in run["error"]
    project.write("workflow.json", {})
    assert project.run(command="resume")["model_calls"] == len(project.rows()) == 10


def test_token_limit_holds_when_the_server_reports_no_usage(project, model):
    project.triage(count=50, config={"tools": [], "limits": {"tokens": 600}})
    model.usage = None
    model.always({"label": "a"})
    assert project.run(code=1)["model_calls"] < 10


@pytest.mark.parametrize("limit", ["usd", "usd_per_day"])
def test_spending_limit_stops_a_run(project, model, limit):
    os.environ |= {"OPENROUTER_BASE_URL": model.url, "OPENROUTER_API_KEY": "test"}
    project.triage(count=10)
    project.write("workflow.json", {"limits": {limit: 1}})
    model.usage["cost"] = 0.25
    model.always({"label": "a"})
    run = project.run("--model", "openrouter:openai/gpt-4o", code=1)
    assert (run["usd"], f"limits.{limit} " in run["error"]) == (1.0, True)
    again = project.run("--model", "openrouter:openai/gpt-4o", code=1)
    assert again["model_calls"] == {"usd": 4, "usd_per_day": 0}[limit]


def test_time_limit_ends_a_call_that_hangs(project, model):
    project.plan({"id": "work", "config": {"limits": {"seconds": 0.3}}})
    released = threading.Event()
    model.always(lambda _: str(released.wait(60)))
    assert "time limit of 0.3 seconds" in project.run(code=1)["error"]
    released.set()


def test_model_is_chosen_by_flag_then_step_then_environment_then_settings(project, model):
    def chosen(**options):
        return project.workspace.prompt("work", **options)["model"]

    del os.environ["HARDWON_MODEL"]
    assert chosen() == "local:HuggingFaceTB/SmolLM3-3B"
    project.write("workflow.json", {"model": "compat:settings"})
    assert chosen() == "compat:settings"
    project.write(".env", "HARDWON_MODEL=compat:environment\n")
    assert chosen() == "compat:environment"
    project.plan({"id": "work", "config": {"model": "compat:step"}})
    assert (chosen(), chosen(model="compat:flag")) == ("compat:step", "compat:flag")


def test_prompt_is_exactly_what_is_sent(project, model):
    project.triage(count=1, config={})
    model.says({"label": "a"})
    shown = project.cli("prompt", "work", "--json").json
    project.run()
    assert shown["messages"] == model.requests[0]["messages"]
    assert [tool["name"] for tool in shown["tools"]] == [
        tool["function"]["name"] for tool in model.requests[0]["tools"]
    ]


def editing(project, path, content, answer):
    def reply(_):
        project.write(path, content)
        return answer

    return reply


def test_hand_edit_of_a_document_during_the_step_survives(project, model):
    before = json.dumps({"total": 1, "gap": 0, "note": "old"}, indent=2) + "\n"
    project.write("db/summary.json", before)
    project.plan({"id": "work", "save_to": "db/summary.json"})
    model.says(
        editing(
            project, "db/summary.json", before.replace("old", "mine"), {"total": 2, "gap": 0, "note": "old"}
        )
    )
    project.run()
    assert json.loads(project.read("db/summary.json")) == {"total": 2, "gap": 0, "note": "mine"}
    model.says(editing(project, "db/summary.json", {"total": 9}, {"total": 3}))
    assert "db/summary.json was changed" in project.run(code=1)["error"]
    assert json.loads(project.read("db/summary.json")) == {"total": 9}


def test_hand_edit_of_a_file_that_the_step_has_read_survives(project, model):
    project.write("out/report.md", "old")
    project.plan({"id": "work", "config": {"write_paths": ["out"]}})
    overwrite = call("write_file", path="out/report.md", content="new")
    model.says(
        call("read_file", path="out/report.md"), editing(project, "out/report.md", "mine", overwrite), "Done"
    )
    project.run()
    assert "changed since you read it" in results(model.requests[-1])[1]
    assert project.read("out/report.md") == "mine"


@pytest.mark.parametrize("rule", ["upsert", "replace"])
def test_owners_edit_of_a_row_during_the_step_survives(project, model, rule):
    project.tables(rows={"merge": rule})
    project.workspace.tables.upsert("rows", [{"id": 1, "v": "seed"}])
    project.plan({"id": "work", "save_to": "rows"})
    model.says(
        lambda _: (
            project.workspace.tables.upsert("rows", [{"id": 1, "v": "mine"}])
            and {"id": 1, "v": "seed", "x": 1}
        )
    )
    project.run()
    assert project.rows() == [{"id": 1, "v": "mine", "x": 1}]


def test_same_call_once_in_each_phase_is_no_loop(project, model):
    project.plan({"id": "work", "items": [{"id": str(n), "message": "Look."} for n in range(6)]})
    model.says(*[call("list_files", path=""), "Seen"] * 6)
    assert project.run()["model_calls"] == 12


def test_filtered_answers_count_toward_the_limit(project, model):
    project.triage(count=50, config={"tools": [], "limits": {"tokens": 600}})
    model.always(Message({"content": "Half an"}, "content_filter"))
    run = project.run(code=1)
    assert run["model_calls"] < 10 and "limits.tokens" in run["error"]


@pytest.mark.parametrize(
    ("tool", "bad", "good"),
    [
        ("read_file", {"path": "missing.txt"}, {"path": "soul/soul.md"}),
        ("write_file", {"path": "planning/plan.json", "content": ""}, {"path": "a.txt", "content": ""}),
        ("write_file", {"path": "a.txt"}, {"path": "a.txt", "content": ""}),
        ("shell", {"command": "exit 1"}, {"command": "exit 0"}),
    ],
)
def test_must_call_takes_only_a_call_that_succeeded(project, model, tool, bad, good):
    project.plan({"id": "work", "config": {"tools": [tool], "must_call": [tool]}})
    project.write("soul/soul.md", "## Objective\nWork.\n")
    model.says(call(tool, **bad), "Done", call(tool, **good), "Really done")
    run = project.run()
    assert f"No call of {tool} succeeded" in model.requests[2]["messages"][-1]["content"]
    assert (project.folder(run) / "output.md").read_text() == "Really done"
