"""Limits in dollars hold however a price becomes known."""

import json
import os
import threading

import pytest
from fake_model import Message, Raw

from hardwon.agent import budget

UNLISTED = "openrouter:acme/unlisted"


@pytest.fixture
def hosted(project, model):
    os.environ |= {"OPENROUTER_BASE_URL": model.url, "OPENROUTER_API_KEY": "test", "HARDWON_MODEL": UNLISTED}
    project.write("workflow.json", {"limits": {"usd": 1}})
    model.always({"label": "a"})
    return model


@pytest.mark.parametrize(("name", "lanes"), [(UNLISTED, 1), (UNLISTED, 8), ("compat:gateway", 1)])
def test_one_dollar_buys_two_calls_of_forty_cents_and_resumes_when_raised(project, hosted, name, lanes):
    project.triage(count=12, for_each={"concurrency": lanes})
    hosted.usage["cost"] = 0.4
    run = project.run("--model", name, code=1)
    assert (len(hosted.requests), run["usd"], "limits.usd " in run["error"]) == (2, 0.8, True)
    # As in a new process.
    budget._seen.clear()
    assert project.run(command="resume", code=1)["model_calls"] == 2
    project.write("workflow.json", {"limits": {"usd": 4.8}})
    assert (project.run(command="resume")["usd"], len(project.rows())) == (4.8, 12)


def test_calls_in_flight_pass_the_limit_by_at_most_one_call_once_a_cost_is_known(project, model):
    project.triage(count=40, for_each={"concurrency": 4})
    project.write("workflow.json", {"limits": {"usd": 3}})
    model.usage["cost"] = 0.4
    everyone = threading.Barrier(4, timeout=60)
    model.says(*[lambda _: (everyone.wait(), {"label": "a"})[1]] * 4)
    model.always({"label": "a"})
    assert project.run(code=1)["usd"] == 2.8


def test_one_dear_call_does_not_stop_a_run_that_can_afford_the_rest(project, hosted):
    project.triage(count=12, for_each={"concurrency": 8})

    def costing(usd):
        def reply(_):
            hosted.usage = hosted.usage | {"cost": usd}
            return {"label": "a"}

        return reply

    hosted.says(costing(0.3))
    hosted.always(costing(0.01))
    assert project.run()["usd"] == 0.41


def test_spent_day_lets_no_new_run_call_a_gateway(project, hosted):
    project.triage(count=5)
    project.write("workflow.json", {"limits": {"usd_per_day": 1}})
    hosted.usage["cost"] = 0.4
    for _ in range(2):
        assert "limits.usd_per_day" in project.run("--model", "compat:gateway", code=1)["error"]
    assert len(hosted.requests) == 2


def test_hosted_model_with_no_price_stops_after_one_call_and_names_the_setting(project, hosted):
    project.triage(count=12)
    unknown = project.workspace.estimate()
    assert unknown["usd"] is None and "is not known" in unknown["notices"][0]
    run = project.run(code=1)
    assert "usd_per_million" in run["error"] and (len(hosted.requests), len(project.rows())) == (1, 1)
    project.write("workflow.json", {"models": {UNLISTED: {"usd_per_million": {"input": 1, "output": 10}}}})
    estimate = project.cli("run", "--estimate", "--json").json
    assert estimate["usd"] == pytest.approx((estimate["tokens"] + 9 * 10 * 11) / 1e6)
    assert project.run(command="resume")["usd_at_least"] == pytest.approx(11 * 0.0002)


def test_unknown_price_is_not_learned_anew_by_each_step(project, hosted):
    project.plan({"id": "first"}, {"id": "second"})
    done = project.cli("run")
    assert (done.code, len(hosted.requests)) == (1, 1) and "no known price" in done.err


def test_local_model_is_free_and_says_so(project, model):
    project.triage(count=2)
    project.write("workflow.json", {"limits": {"usd": 0}})
    model.always({"label": "a"})
    done = project.cli("run", "--model", "compat:mine", "--json")
    assert done.json["usd"] == 0 and done.err.count("compat:mine is local, so its calls count as free") == 1


def test_replies_that_broke_off_count_toward_the_limit(project, hosted):
    project.triage(count=1)
    hosted.usage["cost"] = 0.4
    hosted.always(Message({"content": '{"lab'}, "error"))
    run = project.run(code=1)
    assert (len(hosted.requests), run["usd"], "limits.usd " in run["error"]) == (2, 0.8, True)


def test_cost_beside_an_error_and_in_a_header_is_counted(project, model):
    project.triage(count=1)
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": '{"label": "a"}'},
        "finish_reason": "stop",
    }
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "usage": model.usage}
    failed = choice | {"finish_reason": "error", "error": {"code": 502, "message": "Provider disconnected"}}
    model.says(
        Raw(body | {"choices": [failed], "usage": model.usage | {"cost": 0.25}}),
        Raw(body | {"choices": [choice]}, headers={"x-litellm-response-cost": "0.5"}),
    )
    assert project.run()["usd"] == 0.75


def test_builder_stops_at_the_reported_cost(project, hosted):
    hosted.usage["cost"] = 0.4
    hosted.always(Message({"content": "Half"}, "error"))
    turn = project.cli("build", "Try it", "--json").json
    assert (turn["usd"], "limits.usd " in turn["error"]) == (0.8, True)


@pytest.mark.parametrize(
    ("models", "error"),
    [
        ({"gpt-5": {}}, "must be written provider:name"),
        ({"openai:gpt-5": {"contxt": 1}}, 'Did you mean "context"?'),
        ({"openai:gpt-5": {"usd_per_million": {"input": 1}}}, '"output" is missing'),
        ({"openai:gpt-5": {"usd_per_million": {"input": 1, "output": 1, "cache_red": 1}}}, '"cache_read"?'),
        ({"openai:gpt-5": {"reasoning": "hard"}}, "'medium'"),
    ],
)
def test_wrong_statement_is_named(project, model, models, error):
    project.write("workflow.json", json.dumps({"models": models}))
    done = project.cli("check")
    assert done.code and error in " ".join((done.out + done.err).split())
