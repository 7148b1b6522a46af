"""Conversations that outgrow the model's context."""

import json
from itertools import pairwise

import pytest
from fake_model import Raw, call, calls

OVERFLOW = Raw({"error": {"message": "This model's maximum context length is 8192 tokens."}}, 400)


@pytest.fixture
def reads(project):
    project.write("big.txt", "".join(f"line {n}\n" for n in range(40_000)))
    project.plan({"id": "work", "config": {"read_paths": ["big.txt"]}})
    return [
        calls(("read_file", {"path": "big.txt", "offset": n * 20_000}), reasoning_content=f"Thought {n}.")
        for n in range(12)
    ]


def test_no_turn_is_rewritten_and_no_thinking_follows_other_turns_than_its_own(project, model, reads):
    model.says(*reads, "Done")
    project.run()
    sent = [request["messages"] for request in model.requests]
    fresh = [now for before, now in pairwise(sent) if now[: len(before)] != before]
    assert 1 <= len(fresh) <= 4
    for turns in fresh:
        assert turns[:2] == sent[0] and [turn["role"] for turn in turns[2:]] == ["assistant", "user"]
        assert "Thought" not in json.dumps(turns)
        assert '"offset":0' in turns[3]["content"].replace(" ", "")


def test_overflow_makes_room_and_goes_on(project, model, reads):
    model.says(*reads[:3], OVERFLOW, reads[3], "Done")
    project.run()
    refused, again = (len(json.dumps(request["messages"])) for request in model.requests[3:5])
    assert again < refused / 2


def test_later_instructions_are_kept_whole(project, model, reads):
    phase = "Now keep to this rule. " * 50
    project.plan(
        {
            "id": "work",
            "items": [{"id": "one", "message": "Begin."}, {"id": "two", "message": phase}],
            "config": {"read_paths": ["big.txt"]},
        }
    )
    model.says("Begun.", *reads, "Done")
    project.run()
    assert phase.strip() in model.requests[-1]["messages"][3]["content"]


def test_item_that_does_not_fit_fails_alone_and_names_the_setting(project, model):
    project.triage(count=2)
    model.says(OVERFLOW, {"label": "a"})
    assert '"context" in "models"' in project.run(code=1)["error"]
    assert (len(model.requests), len(project.rows())) == (2, 1)


@pytest.mark.parametrize("text", ["word " * 3000, "包裹没有送到" * 1000])
def test_prompt_beyond_a_known_context_is_not_sent_to_be_cut(project, model, text):
    project.triage()
    project.write("inbox.csv", f"id,text\n1,{text}\n")
    project.write("workflow.json", {"models": {"compat:fake": {"context": 2048}}})
    assert "takes 2,048" in project.run(code=1)["error"] and not model.requests


def test_answer_to_a_prompt_that_was_cut_to_the_context_is_not_saved(project, model):
    project.triage(count=1)
    project.write("workflow.json", {"models": {"compat:fake": {"context": 2048}}})
    model.usage["prompt_tokens"] = 2047
    model.says({"label": "a"})
    assert "its server cut the prompt" in project.run(code=1)["error"] and not project.rows()


def test_doctor_tries_a_model(project, model):
    def checks(code):
        found = project.run("--model", "compat:fake", command="doctor", code=code)["checks"]
        return {one["name"]: (one["status"], one["detail"]) for one in found}

    model.usage["cost"] = 0.001
    look_up = call("look_up_code", locker="A")
    model.says("Hello.", {"colour": "green"}, look_up, lambda request: request["messages"][-1]["content"])
    found = checks(0)
    assert [found[name][0] for name in ("plain call", "structured answer", "tool call")] == ["ok"] * 3
    assert "32,000 tokens, assumed" in found["context"][1] and "4 calls cost $0.004" in found["price"][1]

    model.says("Hello.", "Green.", "The code is 1.")
    found = checks(1)
    assert found["structured answer"][0] == "error" and "did not call the tool" in found["tool call"][1]

    model.says(Raw({"error": {"message": "Wrong key"}}, 401))
    assert "HARDWON_API_KEY" in checks(1)["plain call"][1] and len(model.requests) == 8
