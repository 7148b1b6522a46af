"""The Gate, and what each reviewer finds."""

import re

import pytest
import sqlalchemy as sa
from reviews import LAID_OUT, bloat, finding, review, states

from hardwon import HardwonError
from hardwon.inbox import decisions
from hardwon.ledger.schema import pulse_decisions, pulse_issues, pulse_reviews
from hardwon.pulse import records

BLOATED = f"{LAID_OUT}\n## Exports\n{bloat(200)}"
SOUL = "## Objective\nSort mail.\n\n## Success Criteria\n- Nine in ten are right.\n"


def test_quiet_workflow_costs_no_call(cast, project, model):
    project.run()
    told = cast.passes()
    assert (states(told), told["reviews"], len(model.requests)) == ({}, [], 3)
    assert all(one["why"] for one in told["gate"])
    assert project.cli("pulse", "metrics", "--json").json[0]["largest_size"] == len(LAID_OUT)


def test_drift_is_due_once_after_an_edit_and_sees_the_diff(cast, project):
    cast.passes()
    project.write("planning/plan.json", project.read("planning/plan.json").replace("Label it.", "Tag it."))
    assert states(project.cli("pulse", "run", "--dry-run", "--json").json) == {"drift": "due"}
    assert states(cast.passes()) == {"drift": "due"} and "Label it." in cast.asked[0][1]
    assert states(cast.passes()) == {}


def schema(*labels, name="label"):
    return {"type": "object", "properties": {name: {"enum": list(labels)}}, "required": [name]}


def test_code_finds_disagreements_and_sees_them_mended(cast, project):
    def plan(labels, name="label"):
        project.plan(
            {"id": "sort", "description": LAID_OUT, "validation_schema": schema(*labels, name=name)},
            {"id": "pick", "type": "routing", "source": "sort", "path": "label", "routes": {"a": "tell"}},
            {"id": "tell", "description": LAID_OUT + "\nQuote `label`.", "context_dependencies": ["sort"]},
        )

    plan("a")
    cast.passes()
    plan("ab")
    (issue,) = cast.passes()["issues"]
    assert issue["description"] == 'Step "pick": "sort" can give b, for which there is no route.'
    plan("a", name="queue")
    cast.passes()
    assert sorted(one["description"] for one in cast.pulse.issues("open")) == [
        'Step "pick": It routes on "label", which is not in the schema of "sort".',
        'Step "tell": It names the field "label", which no step around it gives any more.',
    ]
    plan("a")
    cast.passes()
    assert cast.pulse.issues("open") == []


def test_schema_that_its_table_refuses_is_flagged(cast, project):
    cast.passes()
    project.tables(rows={"row_schema": schema("a")})
    assert 'allows "label" to be b' in cast.passes()["issues"][0]["description"]


def test_bloat_is_consolidated_and_measured(cast, project):
    cast.describe(BLOATED)
    project.workspace.plan.set_config("work", {"tools": ["read_file"]}, reason="Guides")
    project.run()
    told = cast.passes()
    assert told["gate"][2]["focus"] == ["prompt_design"]
    (issue,) = told["issues"]
    assert issue["status"] == "closed" and "Consolidated" in issue["action_taken"]
    assert told["metrics"]["largest_size"] < 1000 < len(BLOATED)
    project.run("--redo")
    later = cast.passes()
    assert [later["metrics"][f"validation_rate_{side}"] for side in ("before", "after")] == [1, 1]
    assert [one["consolidations_applied"] for one in cast.pulse.metrics()] == [0, 1] and states(later) == {}


def test_consolidation_that_cannot_be_tested_is_one_decision(cast, project):
    project.triage(
        count=0, description=f"{LAID_OUT}\n## Exports\n{bloat(40)}\nOn 2025-01-02 we measured 4 timeouts."
    )
    cast.passes()
    (waiting,) = project.workspace.inbox()
    assert waiting["kind"] == "decision" and "cannot be tested" in waiting["question"]
    assert cast.pulse.decide(waiting["issue_id"], "yes")["issue_status"] == "closed"
    assert "report 39" in project.read("learnings/_global/references/work-as-needed.md")


def test_drift_defers_architecture_twice_and_only_for_its_step(cast, project):
    cast.passes()
    cast.describe(BLOATED)
    cast.reviews["drift"] = review(finding("It contradicts the soul."))
    seen = [cast.passes() for _ in range(3)]
    assert [states(told)["architecture"] for told in seen] == ["deferred", "deferred", "due"]
    assert "kept away from work" in seen[2]["reviews"][0]["summary"]
    other = {
        "id": "other",
        "description": LAID_OUT + "\n## Exports\n" + bloat(440, 400) + "\nWe measured it.",
    }
    project.workspace.plan.add_step(other | {"validation_schema": schema("a")}, reason="More")
    assert cast.passes()["metrics"]["consolidations_applied"] == 1
    assert project.workspace.health()["sizes"]["work"] == len(BLOATED)


def test_stale_lesson_is_removed_only_with_a_yes(cast, project, monkeypatch):
    from hardwon.ledger.change import Author
    from hardwon.memory import learnings

    project.workspace.learnings.add("paging", "The export tool does not work.")
    with project.workspace._ledger.change(Author("step:work", step="work"), "Learned") as change:
        learnings.confirm(change, "The export tool does not work.")
    monkeypatch.setattr(learnings, "STALE_AFTER_DAYS", -1)
    told = cast.passes()
    assert told["gate"][2]["focus"] == ["learning_quality"] and len(project.workspace.learnings.list()) == 1
    cast.pulse.decide(told["decisions"][0]["id"], "approve")
    cast.passes()
    assert project.workspace.learnings.list() == []


def test_strategic_review_compares_outcomes_and_only_proposes(cast, project):
    project.triage(count=20, description=LAID_OUT)
    project.write("soul/soul.md", SOUL)
    project.run()
    project.workspace.tables.upsert(
        "rows", [{"id": f"{n:03}", "label": "ab"[n > 12]} for n in range(1, 21)], confirm=True
    )
    proposal = finding("Labels overlap.", kind="rule", text="Prefer b.")
    cast.reviews["strategic"] = review(proposal, assumptions=["Two labels are enough."])
    told = cast.passes()
    evidence = dict(cast.asked)["strategic"]
    assert "8 of 20 reviewed answers were corrected" in evidence and "Nine in ten" in evidence
    assert "label: a -> b" in dict(cast.asked)["technical"]
    assert "Assumption challenged: Two labels are enough." in told["reviews"][-1]["summary"]
    assert len(told["decisions"]) == 2 and "Prefer b." not in cast.description()


def test_jump_in_cost_is_reported(cast, project, model):
    for _ in range(3):
        project.run("--redo")
    model.usage = {"prompt_tokens": 5000, "completion_tokens": 10, "total_tokens": 5010}
    project.run("--redo")
    assert "5,010 tokens an answer. The median before it was 110" in cast.passes()["issues"][0]["evidence"]


def test_retries_are_a_cause_like_failures(cast, project, model):
    model.says(*[{"label": "AA"}, {"label": "a"}] * 3)
    project.run()
    assert "needs retries" in cast.passes()["issues"][0]["description"]


@pytest.mark.parametrize(
    ("wording", "is_named"),
    [
        ("Amounts are written as cents where euro prices are expected.", True),
        ("Amounts are written as cents where the table expects euro prices.", False),
    ],
)
def test_one_cause_worded_two_ways_by_two_reviewers_is_one_issue(cast, project, wording, is_named):
    project.write("soul/soul.md", SOUL)
    cast.reviews["drift"] = review(finding("The step saves prices in cents, but the table expects euros."))
    cast.reviews["strategic"] = lambda asked: review(
        finding(wording, same_as=re.findall(r"PUL-\w+", asked["messages"][-1]["content"])[0] * is_named),
        finding("Nobody ever reads the weekly digest."),
    )
    cast.passes("--reviewer", "plan_drift", "--reviewer", "strategic")
    cents, digest = sorted(cast.pulse.issues(), key=lambda issue: "digest" in issue["description"])
    assert "Amounts are written as cents" in cents["evidence"] and "saves prices" in cents["description"]
    assert sorted(one["issue_id"] for one in cast.pulse.decisions()) == sorted([cents["id"], digest["id"]])
    assert project.cli("pulse", "close", digest["id"], "Dropped the digest.").code == 0
    assert [one["issue_id"] for one in project.workspace.inbox()] == [cents["id"]]


def test_database_holds_the_rules(ledger):
    with ledger.database.write() as connection:
        columns = {"pulse_run_id": "p", "status": "completed", "summary": "", "evidence": ""}
        review_id = records.add_review(connection, reviewer_type="technical_review", **columns)
        for issue_id in ("PUL-1", "PUL-2"):
            records.report(connection, issue_id, review_id, "A fault.", "Seen.")
        records.ask(connection, "PUL-1", records.Question("Mend it?"))
        decisions.close_issue(connection, "PUL-2", "Mended.")
    for refused in (
        sa.update(pulse_reviews).values(reviewer_type="goal_advisor"),
        sa.update(pulse_issues).filter_by(id="PUL-2").values(action_taken=" "),
        sa.update(pulse_issues).filter_by(id="PUL-2").values(status="fixing"),
        sa.update(pulse_issues).filter_by(id="PUL-2").values(id="2"),
        sa.update(pulse_issues).filter_by(id="PUL-1").values(status="closed", action_taken="Done."),
        sa.delete(pulse_issues).filter_by(id="PUL-1"),
        sa.update(pulse_decisions).values(issue_id="PUL-2"),
        sa.update(pulse_decisions).values(issue_id="PUL-3"),
        sa.update(pulse_decisions).values(status="answered"),
    ):
        with pytest.raises(HardwonError, match="The database"), ledger.database.write() as connection:
            connection.execute(refused)
