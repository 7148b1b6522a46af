"""No finding is lost, repeated or settled on too little evidence."""

import pytest
from fake_model import item_of
from reviews import CURE, LAID_OUT, Cast, bloat, finding, killed_at, review

from hardwon.pulse.findings import subject_in
from hardwon.pulse.passes import run_pass

SOUL = "## Objective\nSort mail.\n\n## Success Criteria\n- Nine in ten are right.\n"


def repaired(cast):
    cast.fail()
    cast.reviews["technical"] = review(finding(signal="S1", kind="rule", text=CURE))
    return cast.passes()


def drifts(cast, *findings):
    cast.reviews["drift"] = review(*findings)
    return cast.passes("--reviewer", "plan_drift")


def test_rereading_old_runs_does_not_reopen_a_repaired_issue(project, model, database_url):
    cast = Cast(project, model)
    repaired(cast)
    cast.reviews["technical"] = review()
    assert cast.passes("--reviewer", "technical")["issues"] == []
    cast.describe(LAID_OUT)
    cast.fail()
    assert [one["status"] for one in cast.passes("--reviewer", "technical")["issues"]] == ["open"]


def test_rereading_old_corrections_does_not_reopen_a_closed_issue(cast, project):
    project.triage(count=20, description=LAID_OUT)
    project.write("soul/soul.md", SOUL)
    project.run()
    rows = [{"id": f"{n:03}", "label": "b"} for n in range(1, 21)]
    project.workspace.tables.upsert("rows", rows, confirm=True)
    (issue,) = cast.passes()["issues"]
    cast.pulse.close(issue["id"], "Gave it a stronger model.")
    assert cast.passes("--reviewer", "strategic")["issues"] == []


def test_repair_that_the_owner_undid_is_asked_about(cast, project):
    project.workspace.undo(repaired(cast)["pulse_run_id"])
    (decision,) = repaired(cast)["decisions"]
    assert "taken out" in decision["question"] and CURE not in cast.description()


def test_repair_is_asked_about_when_the_items_that_failed_are_gone(cast, project):
    cast.fail()
    cast.broken = False
    project.write("inbox.csv", "id,text\n900,another\n")
    cast.reviews["technical"] = review(finding(signal="S1", kind="rule", text="Try harder."))
    (decision,) = cast.passes()["decisions"]
    assert "no longer there" in decision["question"] and "Try harder." not in cast.description()


def test_yes_to_a_question_is_not_asked_again_and_lets_a_diff_follow(cast):
    (first,) = drifts(cast, finding())["decisions"]
    cast.pulse.decide(first["id"], "yes")
    assert drifts(cast, finding())["decisions"] == []
    drifts(cast, finding(kind="rule", text=CURE))
    (waiting,) = cast.pulse.waiting()
    assert waiting["issue_id"] == first["issue_id"] and CURE in waiting["files"][0]["diff"]


def test_proposal_whose_repair_does_not_fit_is_still_asked_about(cast):
    told = drifts(cast, finding(kind="script", text="print(1)"))
    assert len(told["decisions"]) == 1 and "has no script" in told["issues"][0]["evidence"]


def test_reviewer_cannot_bury_a_failure_under_a_rejected_issue(cast):
    (decision,) = drifts(cast, finding("Its tone is too dry."))["decisions"]
    cast.pulse.decide(decision["id"], "reject")
    cast.fail()
    cast.reviews["technical"] = review(finding(signal="S1", same_as=decision["issue_id"]))
    cast.passes()
    (issue,) = cast.pulse.issues("open")
    assert "It fails" in issue["description"]


def test_reviewer_can_name_the_issue_that_it_found_again(cast):
    first, again = "It reads only the first page of the export.", "Pagination is ignored."
    (issue,) = drifts(cast, finding(first))["issues"]
    drifts(cast, finding(again, same_as=issue["id"].lower()))
    assert [one["status"] for one in cast.pulse.issues()] == ["open"] and len(cast.pulse.decisions()) == 1


def test_subject_may_be_a_file_with_a_colon_in_its_name():
    assert subject_in("health:knowledgebase/notes/a:b.md:") == "knowledgebase/notes/a:b.md"
    assert subject_in("drift:work:checked field a:b") == "work"


ODD = "a\0b [/bold] \x1b[2J {{ghost}}"


@pytest.mark.parametrize(
    "odd",
    [
        finding(ODD, same_as=ODD),
        *(finding(signal="S1", kind=kind, text=ODD) for kind in ("rule", "technique", "soul", "change")),
        *(
            finding(signal="S1", kind="change", text=text)
            for text in (
                '{"description": 5, "for_each": []}',
                '{"type": ["x"], "validation_schema": 3}',
                '{"agent_configs": {"tools": 7, "limits": []}}',
                '{"type": "scripted", "description": null}',
            )
        ),
    ],
)
def test_odd_finding_is_recorded_and_changes_nothing(project, model, database_url, odd):
    cast = Cast(project, model)
    cast.fail()
    cast.reviews["technical"] = review(odd) | {"summary": ODD}
    done = project.cli("pulse", "run")
    assert "--debug" not in done.err and len(cast.pulse.reviews()) == 1, done.err
    assert done.code == 0 and len(cast.pulse.issues()) >= 1
    assert all(change["actor"] != "pulse" for change in project.workspace.log())
    for command in ("reviews", "issues", "decisions"):
        listed = project.cli("pulse", command)
        assert listed.code == 0 and "\x1b" not in done.out + listed.out


def test_failure_from_before_an_approved_diff_does_not_reopen_its_issue(cast):
    cast.fail()
    cast.reviews["technical"] = review(finding(signal="S1", kind="rule", text=CURE, replaces="Be brief."))
    (decision,) = cast.passes()["decisions"]
    cast.fail()
    cast.pulse.decide(decision["id"], "approve")
    assert cast.passes()["model_calls"] == 0 and cast.pulse.issues("open") == []


def test_kill_just_after_a_repair_loses_no_finding(project, model, database_url):
    cast = Cast(project, model)
    cast.fail()
    cast.reviews["technical"] = review(
        finding(signal="S1", kind="rule", text=CURE), finding("Nobody reads it.")
    )
    with killed_at("after-commit"):
        run_pass(project.workspace._ledger, None, [])
    cast.reviews["technical"] = review()
    for _ in range(2):
        (repaired,), (other,) = cast.pulse.issues("closed"), cast.pulse.issues("open")
        assert CURE in repaired["action_taken"] and "Nobody reads it." in other["description"]
        cast.passes()
    assert CURE in cast.description()


def test_findings_that_fit_nowhere_are_open_issues(cast, monkeypatch):
    monkeypatch.setattr("hardwon.pulse.identity._ALIKE", 2)
    cast.fail()
    many = [finding(f"Fault {number}.") for number in range(12)]
    twice = [finding(signal="S1"), finding("It is slow too.", signal="S1")]
    cast.reviews["technical"] = review(*twice, finding("It is lost.", step="ghost"), *many)
    told = cast.passes()
    described = [one["description"] for one in cast.pulse.issues("open")]
    assert len(described) == 15 and len(told["decisions"]) == 11
    assert 'The workflow: About "ghost", which is no step: It is lost.' in described


def test_rarer_faults_of_a_step_are_an_issue_too(cast, project, model):
    names = list("abcde")
    project.triage(count=5, validation_schema={"properties": {name: {"type": "string"} for name in names}})
    play = model.otherwise
    model.always(lambda asked: {names[int(item_of(asked)["id"]) - 1]: 1})
    project.run(code=1)
    model.always(play)
    told = " ".join(one["evidence"] for one in cast.passes()["issues"])
    assert all(f"{name} must be text" in told for name in names)


def test_consolidation_keeps_its_issue_though_the_pass_died_after_its_commit(cast, project):
    cast.describe(f"{LAID_OUT}\n## Exports\n{bloat(12)}\nOn 2026-03-02 the export was observed to fail.\n")
    with killed_at("after-commit"):
        run_pass(project.workspace._ledger, None, [])
    cast.passes()
    (issue,), change = cast.pulse.issues(), project.workspace.log()[0]
    assert change["run"].startswith("pulse-") and f"as change {change['id']}." in issue["action_taken"]
    assert issue["status"] == "closed"
