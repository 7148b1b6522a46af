"""What Pulse repairs by itself, what it asks about, and what becomes of the answers."""

import json
import threading

import pytest
from fake_model import Raw
from reviews import CURE, LAID_OUT, Cast, finding, review, states

from hardwon import InputError
from hardwon.ledger import claims
from hardwon.ledger.leases import Lease
from hardwon.pulse import passes

GUIDE = "learnings/_global/references/work.md"


def proposes(cast, **repair):
    cast.fail()
    cast.reviews["technical"] = review(finding(signal="S1", **repair))
    return cast.passes()


def test_failure_is_repaired_tested_and_closed(project, model, database_url):
    cast = Cast(project, model)
    told = proposes(cast, kind="rule", text=CURE)
    (issue,) = told["issues"]
    assert (issue["status"], issue["review_id"]) == ("closed", told["reviews"][0]["id"])
    assert issue["id"].startswith("PUL-") and CURE in issue["action_taken"]
    assert "'AA' is not one of" in cast.asked[0][1] and "Be brief." in cast.asked[0][1]
    assert f"- Be brief.\\n- {CURE}" in project.read("planning/plan.json")
    change = project.workspace.log()[0]
    assert change["actor"] == "pulse" and "3 failed" in change["reason"]
    assert project.rows() == [] and project.run()["from_model"] == 3
    assert cast.passes()["model_calls"] == 0


@pytest.mark.parametrize(("kind", "path"), [("technique", GUIDE), ("fact", "knowledgebase/notes/work.md")])
def test_repair_goes_to_a_guide_that_the_step_names(cast, project, kind, path):
    told = proposes(cast, kind=kind, text=CURE)
    assert told["issues"][0]["status"] == "closed" and CURE in project.read(path)
    assert CURE not in project.read("planning/plan.json") and f"- {path}" in project.read(
        "planning/plan.json"
    )
    project.workspace.undo(told["pulse_run_id"])
    assert not (project.root / path).exists()


def test_repair_moves_the_text_that_it_touches(cast, project):
    cast.describe(LAID_OUT + "\n## Spelling\nCopy the label from the list.\n")
    told = proposes(cast, kind="technique", text=CURE, moves="Copy the label from the list.")
    assert told["issues"][0]["status"] == "closed"
    assert "## Spelling\n\nCopy the label from the list." in project.read(GUIDE)
    assert "Copy the label" not in project.read("planning/plan.json")


def test_repair_that_fails_its_test_is_not_kept(cast, project):
    before = project.read("planning/plan.json")
    told = proposes(cast, kind="technique", text="Try harder.")
    (issue,) = told["issues"]
    assert (issue["status"], issue["action_taken"], told["decisions"]) == ("open", "", [])
    assert "did not keep it" in issue["evidence"]
    assert project.read("planning/plan.json") == before and not (project.root / GUIDE).exists()
    cast.broken = False
    run = project.run()
    told = cast.passes()
    assert run["run_id"] in told["issues"][0]["action_taken"] and told["model_calls"] == 0


def test_repair_is_tried_on_the_items_that_failed(cast, project, model):
    project.triage(count=9, description=LAID_OUT)
    play = model.otherwise
    model.always(
        lambda asked: {"label": "AA"} if "message 8" in asked["messages"][1]["content"][-40:] else play(asked)
    )
    project.run(code=1)
    cast.reviews["technical"] = review(finding(signal="S1", kind="rule", text="Try harder."))
    assert cast.passes()["issues"][0]["status"] == "open"


@pytest.mark.parametrize(
    ("repair", "why"),
    [
        ({"kind": "change", "text": '{"agent_configs": {"tools": ["shell"]}}'}, "may now use shell"),
        ({"kind": "change", "text": '{"validation_schema": {"type": "object"}}'}, "validation schema"),
        ({"kind": "change", "text": '{"max_visits": 9}'}, "how the step behaves"),
        ({"kind": "soul", "text": "Capitals are fine."}, "changes the soul"),
        ({"kind": "rule", "text": CURE, "replaces": "Be brief."}, "drops or bends"),
        ({"kind": "technique", "text": CURE, "moves": "Be brief."}, "moves a rule"),
    ],
)
def test_unsafe_repair_becomes_a_decision_with_its_diff(cast, project, repair, why):
    told = proposes(cast, **repair)
    (waiting,) = project.workspace.inbox()
    assert why in waiting["question"] and waiting["files"][0]["diff"].startswith("---")
    assert (waiting["issue_id"], told["issues"][0]["status"]) == (told["issues"][0]["id"], "open")
    assert all(change["actor"] != "pulse" for change in project.workspace.log())
    assert waiting["files"][0]["diff"] in project.cli("pulse", "decisions").out


def test_script_repair_is_asked_about_and_applied(cast, project):
    project.plan({"id": "work", "script": "raise KeyError('total')"})
    project.run(code=1)
    cast.reviews["technical"] = review(finding(signal="S1", kind="script", text="print('mended')\n"))
    (decision,) = cast.passes()["decisions"]
    assert "KeyError: 'total'" in decision["question"]
    cast.pulse.decide(decision["id"], "approve")
    cast.passes()
    assert project.run()["status"] == "completed"


def test_approved_diff_is_applied_first_in_the_next_pass(cast, project):
    (decision,) = proposes(cast, kind="change", text='{"max_visits": 9}')["decisions"]
    assert "stays open" in project.cli("answer", decision["id"], "yes").out
    assert "max_visits" not in project.read("planning/plan.json") and project.workspace.inbox() == []
    # Another step's edit is to the same file, and is no reason to ask again.
    project.workspace.plan.add_step({"id": "more", "description": LAID_OUT}, reason="More")
    cast.reviews["drift"] = lambda _: review() if "max_visits" in project.read("planning/plan.json") else "no"
    told = cast.passes()
    assert decision["id"] in told["issues"][0]["action_taken"] and states(told) == {"drift": "due"}
    assert [step["id"] for step in json.loads(project.read("planning/plan.json"))["steps"]] == [
        "work",
        "more",
    ]


def test_approved_diff_on_a_changed_step_is_asked_again(cast, project):
    (first,) = proposes(cast, kind="rule", text=CURE, replaces="Be brief.")["decisions"]
    cast.pulse.decide(first["id"], "approve")
    cast.describe(LAID_OUT.replace("Label it.", "Label each."))
    (second,) = cast.passes()["decisions"]
    assert second["issue_id"] == first["issue_id"] and "changed since" in second["question"]
    assert CURE not in cast.description()
    cast.pulse.decide(second["id"], "approve")
    cast.passes()
    assert CURE in cast.description() and "Label each." in cast.description()


def test_rejection_closes_the_issue_and_is_remembered(cast, project):
    (decision,) = proposes(cast, kind="change", text='{"max_visits": 9}')["decisions"]
    with pytest.raises(InputError, match="approve, reject"):
        cast.pulse.decide(decision["id"], "maybe")
    assert project.cli("pulse", "decide", decision["id"], "reject").code == 0
    assert project.cli("pulse", "decide", decision["id"], "approve").code == 2
    again = cast.fail()
    told = cast.passes()
    (issue,) = cast.pulse.issues()
    assert issue["status"] == "closed" and issue["action_taken"].startswith("Rejected by the owner")
    assert again["run_id"] in issue["evidence"] and told["decisions"] == []


def test_fault_that_comes_back_reopens_its_issue_without_the_old_approval(cast, project):
    (decision,) = proposes(cast, kind="change", text='{"max_visits": 9}')["decisions"]
    cast.pulse.decide(decision["id"], "approve")
    cast.passes()
    cast.fail()
    cast.reviews["technical"] = review()
    cast.passes()
    told = cast.passes()
    (issue,) = cast.pulse.issues()
    assert issue["status"] == "open" and "It came back after" in issue["evidence"]
    assert (told["applied"], told["decisions"]) == ([], [])


@pytest.mark.parametrize(
    "reply",
    [
        "Looks fine to me!",
        {"summary": "x"},
        review(finding(step="ghost")),
        Raw({"error": {"message": "down"}}, 500),
    ],
)
def test_reviewer_that_answers_nonsense_fails_stays_due_and_closes_nothing(cast, project, reply):
    proposes(cast)
    cast.broken = False
    project.run()
    cast.reviews["technical"] = reply
    told = cast.passes("--reviewer", "technical", code=1)
    assert [one["status"] for one in told["reviews"]] == ["failed"]
    assert [one["status"] for one in cast.pulse.issues()] == ["open"]
    assert states({"gate": cast.pulse.gate()}) == {"technical": "due"}


def test_slow_reviewer_times_out_and_a_second_pass_is_refused(cast, project):
    project.write("workflow.json", {"pulse": {"limits": {"seconds": 1}}})
    cast.fail()
    release, second = threading.Event(), []

    def slow(_):
        with project.workspace._ledger.database.read() as connection:
            assert claims.taken(connection, project.root, [passes.CLAIM])
        second.append("held")
        release.wait(30)
        return review()

    cast.reviews["technical"] = slow
    told = cast.passes(code=1)
    release.set()
    assert "seconds" in told["reviews"][0]["summary"] and second == ["held"] and told["issues"] == []


def test_two_passes_never_overlap(cast, project):
    cast.passes()
    with Lease(project.workspace._ledger.database) as lease, claims.held(lease, passes.CLAIM):
        second = project.start("pulse", "run")
        assert "Another pass" in second.communicate()[1] and second.returncode == 1


def test_pulse_has_its_own_limit_which_covers_its_tests(cast, project, model):
    project.write("workflow.json", {"pulse": {"limits": {"tokens": 5000}}})
    cast.fail()
    model.usage = {"prompt_tokens": 4900, "completion_tokens": 10, "total_tokens": 4910}
    cast.reviews["technical"] = review(finding(signal="S1", kind="rule", text=CURE))
    told = cast.passes()
    assert told["model_calls"] == 1 and "pulse.limits.tokens" in told["issues"][0]["evidence"]
    assert "pulse.limits.tokens" not in json.dumps(project.run(code=1))


def test_pass_runs_from_python(cast):
    cast.fail()
    cast.reviews["technical"] = review(finding(signal="S1", kind="rule", text=CURE))
    told = cast.pulse.run()
    assert (told["status"], told["model_calls"], told["issues"][0]["status"]) == ("completed", 4, "closed")
