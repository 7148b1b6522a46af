"""What Pulse repairs by itself, what it asks about, and what becomes of the answers."""

import json
import threading
from dataclasses import replace

import pytest
from fake_model import Raw, calls, results
from reviews import CURE, LAID_OUT, Cast, finding, review, states

from hardwon import InputError
from hardwon.ledger import claims
from hardwon.ledger.leases import Lease
from hardwon.models import profiles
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
    assert (
        'label must be one of "a", "b", but it is "AA"' in cast.asked[0][1]
        and "Be brief." in cast.asked[0][1]
    )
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
    assert project.run()["status"] == "completed"


def test_approved_diff_is_applied_at_once(cast, project):
    (decision,) = proposes(cast, kind="change", text='{"max_visits": 9}')["decisions"]
    # Another step's edit is to the same file, and is no reason to ask again.
    project.workspace.plan.add_step({"id": "more", "description": LAID_OUT}, reason="More")
    assert "is closed. Applied the approved diff" in project.cli("answer", decision["id"], "yes").out
    work, more = json.loads(project.read("planning/plan.json"))["steps"]
    assert (work["max_visits"], more["id"], project.workspace.inbox()) == (9, "more", [])
    assert decision["id"] in cast.pulse.issues()[0]["action_taken"]
    assert [one["answer"] for one in cast.pulse.decisions()] == ["approve"]


def test_approved_diff_on_a_changed_step_is_asked_again(cast, project):
    (first,) = proposes(cast, kind="rule", text=CURE, replaces="Be brief.")["decisions"]
    cast.describe(LAID_OUT.replace("Label it.", "Label each."))
    assert project.run("decide", first["id"], "approve", command="pulse")["answer"] == "withdrawn"
    (second,) = cast.pulse.decisions("pending")
    assert second["issue_id"] == first["issue_id"] and "changed since" in second["question"]
    assert CURE not in cast.description()
    project.cli("pulse", "decide", second["id"], "approve")
    assert CURE in cast.description() and "Label each." in cast.description()


def test_approved_diff_that_breaks_confirmed_rows_is_shown_with_its_score(cast, project, model):
    project.triage(count=12, description=LAID_OUT)
    project.run()
    project.workspace.tables.upsert("rows", project.rows(), confirm=True)
    cast.reviews["drift"] = review(finding(kind="rule", text="Prefer b."))
    (first,) = cast.passes("--reviewer", "plan_drift")["decisions"]
    model.always(lambda asked: {"label": "b" if "Prefer b." in asked["messages"][0]["content"] else "a"})
    done = project.run("decide", first["id"], "approve", command="pulse")
    assert done["issue_status"] == "open" and "breaks 12" in done["outcome"]
    (second,) = cast.pulse.decisions("pending")
    assert "breaks 12" in second["question"] and "Prefer b." not in cast.description()
    assert project.run("decide", second["id"], "approve", command="pulse")["issue_status"] == "closed"
    assert "Prefer b." in cast.description()


@pytest.mark.parametrize("is_closed", [False, True])
def test_approval_during_a_pass_is_applied_by_a_pass_or_reads_withdrawn(cast, project, is_closed):
    (decision,) = proposes(cast, kind="change", text='{"max_visits": 9}')["decisions"]
    with Lease(project.workspace._ledger.database) as lease, claims.held(lease, passes.CLAIM):
        assert "under way" in project.cli("pulse", "decide", decision["id"], "approve").out
    if is_closed:
        cast.pulse.close(decision["issue_id"], "Did it another way.")
    cast.passes()
    assert cast.pulse.decisions()[0]["answer"] == ("withdrawn" if is_closed else "approve")
    assert ("max_visits" in project.read("planning/plan.json")) != is_closed


def test_reviewer_looks_at_runs_rows_scores_and_files_and_can_change_nothing(cast, project, model):
    project.run()
    project.workspace.tables.upsert("rows", [{"id": "001", "label": "b"}], confirm=True)
    project.write(".env", "KEY=hush")
    looks = [("show_run", {}), ("read_rows", {"table": "rows", "limit": 1}), ("score", {"step": "work"})]
    looks += [("read_file", {"path": path}) for path in ("inbox.csv", ".env")]
    model.says(calls(*looks, ("note_add", {"topic": "a", "text": "b"})))
    assert cast.passes("--reviewer", "technical")["status"] == "completed"
    run, rows, score, file, secret, write = results(model.requests[-1])
    assert 'message 1"}\nAnswer: {"label": "a"}' in run and "The owner confirmed label" in rows
    assert "right on 0 of 1" in score and "message 3" in file
    assert secret.startswith("Refused") and "no tool" in write


def test_reviewer_is_told_each_test_and_tries_again(cast, project):
    def repair(text):
        return {"kind": "rule", "text": text, "moves": "", "replaces": ""}

    replies = iter(
        [review(finding(signal="S1", kind="rule", text="Try harder.")), repair("Hm."), repair(CURE)]
    )
    cast.fail()
    cast.reviews["technical"] = lambda _: next(replies)
    assert CURE in cast.passes()["issues"][0]["action_taken"]
    assert cast.asked[2][1].count('Answer: {"label": "AA"}') == 2 and "Try harder." in cast.asked[2][1]
    assert "Try harder." not in cast.description() and "Hm." not in cast.description()


def test_repair_is_tested_without_the_hint_that_only_a_failed_item_gets(cast, model):
    play = model.otherwise
    model.always(lambda asked: {"label": "a"} if "last try at this" in str(asked) else play(asked))
    assert proposes(cast, kind="rule", text="Try harder.")["issues"][0]["status"] == "open"


def test_edit_that_the_owner_makes_during_a_review_stays(cast, project):
    def meanwhile(_):
        cast.describe(LAID_OUT.replace("Label it.", "Label each."))
        return review(finding(signal="S1", kind="rule", text=CURE))

    cast.fail()
    cast.reviews["technical"] = meanwhile
    cast.passes()
    assert CURE in cast.description() and "Label each." in cast.description()


@pytest.mark.parametrize(("answer", "status"), [(-40, "closed"), (0.4, "open")])
def test_small_model_is_told_the_demand_and_may_not_make_a_number_up(
    project, model, monkeypatch, answer, status
):
    monkeypatch.setattr(profiles, "_NEARBY", replace(profiles._NEARBY, weighs_evidence=False))
    project.triage(description=LAID_OUT, validation_schema={"properties": {"paid": {"maximum": 1}}})

    def reply(asked):
        system = asked["messages"][0]["content"]
        if "one new rule" in system:
            return {"rule": "Again, paid must be at most 1."}
        return {"paid": answer if "paid must be at most 1." in system else 40}

    model.always(reply)
    project.run(code=1)
    told = project.run("run", command="pulse")
    assert told["issues"][0]["status"] == status
    assert ["0.4 in place of 40" in one["question"] for one in told["decisions"]] == [True] * (
        status == "open"
    )


@pytest.mark.parametrize(("answer", "status"), [("elm.example", "closed"), ("See Elm", "open"), ("", "open")])
def test_repair_that_dodges_a_ban_with_other_text_is_asked_about(project, model, answer, status):
    schema = {"properties": {"site": {"not": {"pattern": "^https://"}}}}
    project.triage(count=1, description=LAID_OUT, validation_schema=schema)
    repair = finding(signal="S1", kind="rule", text=CURE)

    def reply(asked):
        system, last = (asked["messages"][place]["content"] for place in (0, -1))
        if system.startswith("You review"):
            return finding()["repair"] if "was not kept" in last else review(repair)
        return {"site": answer if CURE in system else "https://Elm.example"}

    model.always(reply)
    project.run(code=1)
    told = project.run("run", command="pulse")
    assert told["issues"][0]["status"] == status
    assert any("which is other text" in one["question"] for one in told["decisions"]) == (status == "open")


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
    assert "seconds" in told["reviews"][0]["summary"] and second == ["held"]
    assert [one["status"] for one in told["issues"]] == ["open"]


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
